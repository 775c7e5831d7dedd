"""`Stream` and `analyze`: one code path, so that a live chat and its log get the same analysis."""

import threading
import warnings
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ..chats import ChatError, ChatWarning, Message, to_message
from ..models.reply_tracker import ReplyTracker
from .bots import for_bot
from .channel import Channel, Turn
from .language import UNKNOWN
from .shared import shared_replies, shared_roles
from .types import Analysis

if TYPE_CHECKING:
    from .roles import RoleFinder

MAX_CHANNELS = 10_000
# Roles are sought in this much of a message: about 500 lines of a log.
MAX_ROLE_CHARACTERS = 20_000
_LANGUAGES = ("en", "zh")


class Stream:
    """Analyses messages as they arrive. Channels are kept apart, and several threads may push at once.

    Args:
        only: "replies" skips roles. "roles" leaves out the reply fields, though it still links inside.
        bot: a bot's name, or all of its names; adds `for_bot` and `for_bot_reason`.
        replies_model, roles_model: a folder or Hub id to use in place of the starters.
        language: "en" or "zh"; by default it is detected as the chat goes.
        device: a torch device; by default the CPU.
        int8: run the models through ONNX Runtime in int8: faster, and a little less exact.
    """

    def __init__(
        self,
        *,
        only: str | None = None,
        bot: str | Sequence[str] | None = None,
        replies_model: str | Path | None = None,
        roles_model: str | Path | None = None,
        language: str | None = None,
        device: str | None = None,
        int8: bool = False,
    ) -> None:
        if only not in (None, "replies", "roles"):
            raise ValueError(f'only is {only!r}; choose "replies" or "roles"')
        if language not in (None, *_LANGUAGES) and not roles_model:
            raise ValueError(
                f"no starter knows the language {language!r}; choose en or zh, or give a roles model"
            )
        self._only, self._language = only, language
        self._bot = [bot] if isinstance(bot, str) else list(bot or ())
        self._linker = shared_replies(replies_model or "replies-en", device, int8)
        self._load_roles = partial(shared_roles, device=device, int8=int8)
        self._own_roles = self._load_roles(roles_model) if roles_model and only != "replies" else None
        self._channels: OrderedDict[str | None, Channel] = OrderedDict()
        self._lock = threading.Lock()
        self._count = 0
        self._warned = False

    def push(self, message: Mapping[str, Any]) -> Analysis:
        """The analysis of the next message. A bad one raises `ChatError`, and the stream can go on."""
        return self._analyze([message])[0]

    def extend(self, messages: Iterable[Mapping[str, Any]]) -> Iterator[Analysis]:
        """Like `push` for each message, but faster. Batches start small, so the first results come soon."""
        remaining, size = iter(messages), 16
        while batch := list(islice(remaining, size)):
            yield from self._analyze(batch)
            size = min(2 * size, 1024 if self._only == "replies" else 128)

    def _analyze(self, records: Sequence[Mapping[str, Any]]) -> list[Analysis]:
        by_channel: dict[str | None, list[Message]] = defaultdict(list)
        with self._lock:
            first, self._count = self._count, self._count + len(records)
            messages = [to_message(record, str(n), f"message {n}") for n, record in enumerate(records, first)]
            for message in messages:
                by_channel[message.get("channel")].append(message)
            channels = {name: self._channel(name) for name in sorted(by_channel, key=str)}

        results: dict[int, Analysis] = {}
        work: dict[str, list[tuple[Analysis, list[Turn]]]] = defaultdict(list)
        with ExitStack() as locks:
            for name, channel in channels.items():
                locks.enter_context(channel.lock)
                _check_ids(by_channel[name], channel)
            for name, channel in channels.items():
                for message, link in zip(
                    by_channel[name], channel.tracker.link(by_channel[name]), strict=True
                ):
                    results[id(message)] = self._describe(message, link, channel, work)
        for language, items in work.items():
            self._add_roles(language, items)
        return [results[id(message)] for message in messages]

    def _channel(self, name: str | None) -> Channel:
        if name not in self._channels:
            self._channels[name] = Channel(ReplyTracker(self._linker))
            if len(self._channels) > MAX_CHANNELS:
                self._channels.popitem(last=False)
        self._channels.move_to_end(name)
        return self._channels[name]

    def _describe(
        self,
        message: Message,
        link: dict[str, Any],
        channel: Channel,
        work: dict[str, list[tuple[Analysis, list[Turn]]]],
    ) -> Analysis:
        """Everything but the frames, for which the message joins `work`."""
        linked = {**message, **link}
        fields = dict(message) if self._only == "roles" else linked
        if self._bot:
            known = channel.tracker.known
            parent = known.get(message["reply_to"] or "")
            fields |= for_bot(
                self._bot, message, parent.speaker if parent else None, known[message["id"]].audience
            )
        analysis = cast(Analysis, fields)
        if self._only != "replies":
            analysis["frames"] = []
        if message["kind"] == "system":
            return analysis

        language = self._language or channel.language.detect(message["text"])
        if language == UNKNOWN and not self._own_roles:
            self._warn_of_language(message)
        if self._only == "replies":
            return analysis
        if language == UNKNOWN and not self._own_roles:
            channel.add(linked, 0)
            analysis.setdefault("left_out", []).append("roles: no starter knows this language")
            return analysis
        *context, turn = channel.add(linked, self._roles(language).context_turns)
        if len(turn["text"]) > MAX_ROLE_CHARACTERS:
            turn["text"] = turn["text"][:MAX_ROLE_CHARACTERS]
            analysis.setdefault("left_out", []).append(
                f"roles: only the first {MAX_ROLE_CHARACTERS:,} characters were read"
            )
        if any(character.isalpha() for character in turn["text"]):
            work[language].append((analysis, [*context, turn]))
        return analysis

    def _roles(self, language: str) -> "RoleFinder":
        return self._own_roles or self._load_roles(f"roles-{language}")

    def _add_roles(self, language: str, items: list[tuple[Analysis, list[Turn]]]) -> None:
        results = self._roles(language).find([turns for _, turns in items])
        for (analysis, _), result in zip(items, results, strict=True):
            analysis["frames"] = result["frames"]
            if "left_out" in result:
                analysis.setdefault("left_out", []).extend(result["left_out"])

    def _warn_of_language(self, message: Message) -> None:
        if not self._warned:
            self._warned = True
            warnings.warn(
                f"message {message['id']} seems to be in a language that no starter knows (they know "
                "English and Chinese). Such messages get no roles, and their reply links rest on speakers, "
                "times and names. Set --language if this is wrong, or give --roles-model.",
                ChatWarning,
                stacklevel=2,
            )


def _check_ids(messages: Sequence[Message], channel: Channel) -> None:
    seen = set()
    for message in messages:
        if message["id"] in seen or message["id"] in channel.tracker.known:
            raise ChatError(f"message {message['id']}: its channel already has a message with this id")
        seen.add(message["id"])


def analyze(messages: Iterable[Mapping[str, Any]], **options: Any) -> list[Analysis]:
    """The analysis of each message of a chat, such as `read_chat` returns. `options` are `Stream`'s."""
    if isinstance(messages, str | Path | Mapping):
        raise ChatError("analyze takes a list of messages; for a file, call analyze(read_chat(path))")
    return list(Stream(**options).extend(messages))
