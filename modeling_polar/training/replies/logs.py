"""Labelled logs from corpora and from users' chats, as the reply linker trains on them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from torch import Tensor

from datasets_scripts import Irc
from datasets_scripts.logs import ROOM, log_message
from datasets_scripts.rows import LogMessage, LogRow

from ...chats import Message, read_chat
from ...metrics.reply_scores import gold_addressees
from ...models.reply_cues import CueReader, Cues, is_system
from ..corpora import builder_rows, corpus_rows, is_corpus


def is_chat_file(name: str) -> bool:
    """Whether `name` is someone's own chat, and not a corpus or files in the IRC corpus's format."""
    path, endings = Path(name), (".raw.txt", ".ascii.txt", ".annotation.txt")
    in_irc_format = any(path.rglob("*.annotation.txt")) if path.is_dir() else path.name.endswith(endings)
    return not (is_corpus(name) or in_irc_format)


def read_reply_rows(name: str, split: str = "test") -> list[LogRow]:
    """Logs from a corpus, from files in the IRC corpus's format, or from a chat with replies or threads."""
    if is_chat_file(name):
        channels = defaultdict(list)
        for message in read_chat(name):
            channels[message.get("channel") or Path(name).name].append(message)
        return [{"id": key, "bot": None, "messages": _chat_labels(own)} for key, own in channels.items()]
    rows = corpus_rows(name, split) if is_corpus(name) else builder_rows(Irc, Path(name), split)
    if rows and "messages" not in rows[0]:
        raise ValueError(f"{name} is not a corpus of chat logs; see the corpora in docs/replies.md")
    unlabelled = log_message(None, "")
    return [
        {"id": row["id"], "bot": row.get("bot"), "messages": [unlabelled | one for one in row["messages"]]}
        for row in rows
    ]


def _chat_labels(messages: Sequence[Message]) -> list[LogMessage]:
    """Platforms mark only some replies, so the rest are unknown. A reply to itself opens a thread."""
    place = {message["id"]: index for index, message in enumerate(messages)}
    labelled = []
    for index, message in enumerate(messages):
        parent = place.get(message["reply_to"] or "", len(messages))
        parents = [parent] if parent <= index else []
        one = log_message(message["speaker"], message["text"], parents=parents, topic=message.get("thread"))
        one["timestamp"], one["kind"] = message["timestamp"], message["kind"]
        labelled.append(one)
    return labelled


def has_label(message: LogMessage) -> bool:
    return bool(message["parents"] or message["topic"] or message["addressees"] or message["acts"])


def labels_openers(parents: Sequence[Sequence[int]]) -> bool:
    """Whether a log's labels say where threads open, and not only which replies answer what."""
    return any(index in own for index, own in enumerate(parents) if index)


def addressees_of(messages: Sequence[LogMessage]) -> list[list[str]]:
    """The log's own addressees or else, where its links are complete, those that the links imply."""
    parents = [message["parents"] for message in messages]
    if any(message["addressees"] for message in messages) or not labels_openers(parents):
        return [message["addressees"] for message in messages]
    implied = gold_addressees([message["speaker"] for message in messages], parents)
    return [[implied[index] or ROOM] if index in implied else [] for index in range(len(messages))]


@dataclass
class Log:
    """The spoken messages of a log. In each list of labels, an empty entry is unknown.

    Args:
        parents: indices here, any of which is right.
        guesses: a teacher's probabilities for the candidates of messages that have no `parents`.
        can_open: False where only replies are labelled, so that nothing is learned about new threads.
    """

    cues: list[Cues]
    parents: list[list[int]]
    addressees: list[list[str]]
    acts: list[list[str]]
    can_open: bool = True
    bot: str | None = None
    guesses: dict[int, Tensor] = field(default_factory=dict)
    embeddings: Tensor | None = None

    @cached_property
    def threads(self) -> list[int]:
        threads: list[int] = []
        for number, own in enumerate(self.parents):
            parent = number - int(self.guesses[number].argmax()) if number in self.guesses else number
            parent = own[0] if own else parent
            threads.append(threads[parent] if parent < number else number)
        return threads

    def labelled(self) -> list[int]:
        labels = zip(self.parents, self.addressees, self.acts, strict=True)
        return [index for index, own in enumerate(labels) if any(own) or index in self.guesses]


def prepare_log(row: LogRow, window: int, *, whole: bool = False) -> Log:
    """The log from `window` messages before its first label, or the `whole` of it."""
    messages, reader = row["messages"], CueReader([row["bot"]] if row["bot"] else [])
    spoken = [index for index, message in enumerate(messages) if not is_system(message)]
    first = next((place for place, index in enumerate(spoken) if has_label(messages[index])), len(spoken))
    start = 0 if whole else max(first - window, 0)
    for index in spoken[:start]:
        reader.remember(str(messages[index]["speaker"]))
    place = {index: number for number, index in enumerate(spoken[start:])}
    kept = [messages[index] for index in place]
    cues = [reader.read(message) for message in kept]

    parents = [[place[parent] for parent in message["parents"] if parent in place] for message in kept]
    for number, message in enumerate(kept):
        if message["topic"] is not None and not parents[number]:
            earlier = range(number - 1, max(number - window, 0) - 1, -1)
            parents[number] = [n for n in earlier if kept[n]["topic"] == message["topic"]] or [number]
    addressees = addressees_of(messages)
    acts = [message["acts"] for message in kept]
    return Log(
        cues, parents, [addressees[index] for index in place], acts, labels_openers(parents), row["bot"]
    )
