"""Reads multi-party conversations from a corpus name, a corpus's files, or a user's own chat."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from datasets_scripts import CorpusError, Hu, IrcThreads, Molweni, Ouchi
from datasets_scripts.conversation_rows import ConversationBuilder, address_turns, select_turns
from datasets_scripts.corpus import CorpusBuilder, Row
from datasets_scripts.logs import LogBuilder

from ...chats import Message, read_chat
from ...models.text_mentions import addressed_names, strip_address
from ..corpora import CORPORA, corpus_rows, is_corpus

# A name links a message to that person's latest one, if it is among this many before it.
MENTION_REACH = 50

_SIGNATURES: dict[type[CorpusBuilder], re.Pattern[bytes]] = {
    Molweni: re.compile(rb'"edus"\s*:'),
    Hu: re.compile(rb'"(ctx_spk|ctx_adr|relation_at)"\s*:'),
    Ouchi: re.compile(rb'\A\W*\{\s*"(train|dev|valid|validation|test)"\s*:'),
}


def read_conversations(
    source: str | Path, split: str, max_turns: int = 7, first: int | None = None
) -> tuple[list[Row], Counter[str]]:
    """The conversations of `corpus:split` or of a path, and what was left out, by reason.

    `split` applies where the source names none. What is no known corpus is read as a chat, and cut into
    conversations of `max_turns`. With `first`, reading stops after that many.
    """
    source = str(source)
    if is_corpus(source) and not Path(source).is_dir():
        name, _, named_split = source.partition(":")
        corpus = CORPORA["irc-threads" if name == "irc" else name]
        if issubclass(corpus.builder, LogBuilder):
            return _log_conversations(corpus_rows(source, split), max_turns, first)
        if not issubclass(corpus.builder, ConversationBuilder):
            raise CorpusError(f"{name} has no addressees; use irc, molweni, hu or ouchi-5, -10 or -15")
        folder = str(Path(root) / corpus.folder) if (root := os.environ.get("POLAR_DATA")) else None
        builder, split = corpus.builder(data_dir=folder, config_name=corpus.config), named_split or split
    elif kind := _recognise(Path(source)):
        builder = kind(data_dir=source)
        if builder.splits() == ["test"] and kind is not Ouchi:
            split = "test"  # a lone file or folder of logs serves whichever purpose it is given for
    else:
        messages = read_chat(source)
        events = Counter("system lines" for message in messages if message["kind"] == "system")
        return chat_conversations(messages, max_turns)[:first], events
    if split not in builder.splits():
        raise CorpusError(f"{source}: no {split} split; it has {', '.join(builder.splits()) or 'none'}")
    rows = [dict(row) for row in islice(builder.rows(split), first)]
    return rows, +builder.dropped


def chat_conversations(messages: Sequence[Message], max_turns: int = 7) -> list[Row]:
    """A conversation for each message of a chat, linked by platform replies and by names, which are removed.

    A linked message comes after the turns before it in its thread; any other, after those in its channel.
    """
    channels = defaultdict(list)
    for message in messages:
        if message["speaker"] is not None:
            channels[message.get("channel", "")].append(message)
    return [row for name, part in channels.items() for row in _channel_rows(name, part, max_turns)]


def _log_conversations(
    logs: Sequence[Row], max_turns: int, first: int | None
) -> tuple[list[Row], Counter[str]]:
    """The conversations of three turns or more in a corpus of whole logs. Each topic counts as a channel."""
    channels = defaultdict(list)
    dropped: Counter[str] = Counter()
    for log in logs:
        for index, message in enumerate(log["messages"]):
            if message["speaker"] is None:
                dropped["system lines"] += 1
                continue
            ids = {"id": str(index), "reply_to": str(max(message["parents"], default=index))}
            channels[f"{log['id']}:{message['topic'] or ''}"].append(message | ids)

    def rows() -> Iterator[Row]:
        for name, messages in channels.items():
            for row in _channel_rows(name, messages, max_turns):
                if len(row["turns"]) > 2:
                    yield row
                else:
                    dropped["fewer than three turns"] += 1

    return list(islice(rows(), first)), dropped


def _channel_rows(channel: str, messages: list[Message], max_turns: int) -> Iterator[Row]:
    places: dict[str | None, int] = {}
    parents, bare = [], []
    for index, message in enumerate(messages):
        latest = {str(messages[i]["speaker"]): i for i in range(index)[-MENTION_REACH:]}
        named = [*message.get("mentions", ()), *addressed_names(message["text"], latest)]
        mentioned = (latest[name] for name in named if name in latest and name != message["speaker"])
        parents.append(places.get(message["reply_to"], next(mentioned, -1)))
        bare.append(
            {"speaker": message["speaker"], "text": strip_address(message["text"], {*latest, *named})}
        )
        places[message["id"]] = index
    turns = address_turns(bare, parents)
    threads: list[list[int]] = []  # for each message, the list that its whole thread shares
    for index, parent in enumerate(parents):
        threads.append(threads[parent] if parent >= 0 else [])
        threads[index].append(index)
        window = threads[index][-max_turns:] if parent >= 0 else range(index + 1)[-max_turns:]
        yield {
            "id": f"{channel}:{messages[index]['id']}".removeprefix(":"),
            "thread": f"{channel}:{threads[index][0]}",
            "turns": select_turns(turns, window),
        }


def _recognise(path: Path) -> type[CorpusBuilder] | None:
    if not path.exists():
        raise CorpusError(f"{path}: no such file, folder or corpus")
    if path.is_file():
        annotation = path.with_name(f"{path.name.rsplit('.', 2)[0]}.annotation.txt")
        return IrcThreads if annotation.exists() else _by_content(path)
    if any(path.glob("*.annotation.txt")) or any(path.glob("*/*.annotation.txt")):
        return IrcThreads
    kind = next(filter(None, map(_by_content, filter(Path.is_file, sorted(path.glob("*.json*"))))), None)
    if kind is Ouchi:
        raise CorpusError(f"{path}: the Ouchi corpus has a file for each length; name one, such as 5.json")
    return kind


def _by_content(path: Path) -> type[CorpusBuilder] | None:
    with path.open("rb") as file:
        start = file.read(65536)
    return next((kind for kind, signature in _SIGNATURES.items() if signature.search(start)), None)
