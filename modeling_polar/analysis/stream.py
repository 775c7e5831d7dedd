"""`Stream` and `analyze`: one code path, so that a live chat and its log get the same analysis."""

import dataclasses
import threading
import warnings
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from .._files import StrPath
from ..chats import ChatError, ChatWarning, Message, to_message
from ..chats.events import who_joined
from ..chats.placeholders import is_placeholder
from ..models.reply_tracker import ReplyTracker
from ..runtime.downloads import check_torch
from .bots import for_bot
from .channel import Channel, Turn
from .ids import Numbering
from .language import UNKNOWN
from .shared import DEFAULT_REPLIES, shared_replies, shared_roles
from .state import Entry, damage_reported, read_state, write_state
from .types import Analysis

if TYPE_CHECKING:
    from .roles import RoleFinder

MAX_CHANNELS = 10_000
# Roles are sought in this much of a message: about 500 lines of a log.
MAX_ROLE_CHARACTERS = 20_000
LANGUAGES = ("en", "zh")
# A state holds this text's vector, by which the encoder that made its other vectors is known again.
_PROBE = "Which model reads this line?"

# For each language, the analyses that still lack their frames, each with its context and its own turn.
_RoleWork = dict[str, list[tuple[Analysis, list[Turn]]]]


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
        if language not in (None, *LANGUAGES) and not roles_model:
            raise ValueError(
                f"no starter knows the language {language!r}; choose en or zh, or give a roles model"
            )
        if only != "replies":
            check_torch("finding roles")
        self._only, self._language, self._device, self._int8 = only, language, device, int8
        self._bot = [bot] if isinstance(bot, str) else list(bot or ())
        self._replies_model = str(replies_model or DEFAULT_REPLIES)
        self._roles_model = str(roles_model) if roles_model else None
        self._linker = shared_replies(self._replies_model, device, int8)
        self._own_roles = (
            shared_roles(roles_model, device, int8) if roles_model and only != "replies" else None
        )
        self._channels: OrderedDict[str | None, Channel] = OrderedDict()
        self._numbering = Numbering()
        self._lock = threading.Lock()
        self._warned = False

    def push(self, message: Mapping[str, Any]) -> Analysis:
        """The analysis of the next message. A bad one raises `ChatError`, and the stream can go on."""
        return self._analyze([message])[0]

    def extend(self, messages: Iterable[Mapping[str, Any]]) -> Iterator[Analysis]:
        """Like `push` for each message, but faster. Batches start small, so the first results come soon."""
        remaining, size = iter(messages), 16
        while batch := list(islice(remaining, size)):
            yield from self._analyze(batch)
            size = min(2 * size, 1024 if self._only == "replies" else 256)

    def edit(self, id: str, text: str, channel: str | None = None) -> None:
        """Let later messages see a message's new text. An unknown id raises `ChatError`."""
        with self._lock:
            home, message = self._find(id, text, channel)
            if home.tracker.known[message["id"]].deleted:
                raise ChatError(f"message {id}: it was deleted, so it cannot be edited")
            home.edit(message["id"], message["text"])

    def delete(self, id: str, channel: str | None = None) -> None:
        """Forget a message's text. Its id stays taken. An unknown id raises `ChatError`."""
        with self._lock:
            home, message = self._find(id, "", channel)
            home.delete(message["id"])

    def save(self, path: StrPath) -> None:
        """Write all that the stream remembers, and its options, to a file that only its owner can read."""
        self._save(path)

    @classmethod
    def load(cls, path: StrPath, **options: Any) -> Self:
        """The stream that `save` or `polar stream --state` left in a file. `options` replace its own."""
        return cls._restore(path, *read_state(path), options)

    def _save(self, path: StrPath, journal: Sequence[Entry] = ()) -> None:
        names = ("only", "bot", "replies_model", "roles_model", "language", "device", "int8")
        with self._lock:
            snapshot = {
                "options": {name: getattr(self, f"_{name}") for name in names},
                "probe": self._linker.encode([_PROBE]).vectors[0],
                "window": self._linker.settings["window"],
                "numbering": dataclasses.asdict(self._numbering),
                "channels": [[name, channel.to_state()] for name, channel in self._channels.items()],
            }
            write_state(path, snapshot, journal)

    @classmethod
    def _restore(cls, path: StrPath, snapshot: Entry, journal: list[Entry], options: dict[str, Any]) -> Self:
        with damage_reported(path):
            options = snapshot["options"] | options
        stream = cls(**options)
        with damage_reported(path):
            stored, own = snapshot["probe"], stream._linker.encode([_PROBE]).vectors[0]
            # The cosine between a model's vectors in int8 and in fp32 is about 0.99.
            alike = stored.shape == own.shape and stored @ own > 0.95 * (stored @ stored * (own @ own)) ** 0.5
            if not alike or snapshot["window"] != stream._linker.settings["window"]:
                raise ChatError(
                    f"{path}: the state was made with another reply model "
                    f"({snapshot['options']['replies_model']}, as it was then); use that one, or a new file"
                )
            stream._numbering = Numbering(**snapshot["numbering"])
            for name, state in snapshot["channels"]:
                stream._channels[name] = Channel.from_state(stream._linker, state)
                stream._channels[name].tracker.reader.bot = stream._bot
            for entry in journal:
                if "message" in entry:
                    stream._link([entry["message"]])
                if "numbering" in entry:
                    stream._numbering = Numbering(**entry["numbering"])
        return stream

    def _find(self, id: str, text: str, channel: str | None) -> tuple[Channel, Message]:
        """The channel that knows an id, and the arguments as a message would have them."""
        record = {"id": id, "text": text, "channel": channel, "kind": "system"}
        message = to_message(record, "", f"message {id}")
        home = self._channels.get(message.get("channel"))
        if home is None or message["id"] not in home.tracker.known:
            where = "without a channel" if channel is None else f"in the channel {channel}"
            raise ChatError(f"message {id}: the stream knows no message with this id {where}")
        return home, message

    def _analyze(self, records: Sequence[object]) -> list[Analysis]:
        return self._add_roles(*self._link(records)[1:])

    def _link(
        self, records: Sequence[object], place: str | None = None
    ) -> tuple[list[Message], list[Analysis], _RoleWork]:
        """All that changes the stream. Nothing does if a record is refused."""
        results: dict[int, Analysis] = {}
        work: _RoleWork = defaultdict(list)
        with self._lock:
            numbering = dataclasses.replace(self._numbering)
            messages = [numbering.next_message(record, place) for record in records]
            by_channel: dict[str | None, list[Message]] = defaultdict(list)
            for message in messages:
                by_channel[message.get("channel")].append(message)
            for name, own in by_channel.items():
                _check_ids(own, self._channels.get(name))
            self._numbering = numbering
            for name, own in by_channel.items():
                channel = self._channel(name)
                links = channel.tracker.link([_with_newcomer(message) for message in own])
                for message, link in zip(own, links, strict=True):
                    results[id(message)] = self._describe(message, link, channel, work)
        return messages, [results[id(message)] for message in messages], work

    def _channel(self, name: str | None) -> Channel:
        if name not in self._channels:
            self._channels[name] = Channel(ReplyTracker(self._linker, self._bot))
            if len(self._channels) > MAX_CHANNELS:
                self._channels.popitem(last=False)
        self._channels.move_to_end(name)
        return self._channels[name]

    def _describe(
        self,
        message: Message,
        link: dict[str, Any],
        channel: Channel,
        work: _RoleWork,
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
            analysis |= {"frames": [], "implied_frames": [], "resolved_text": message["text"]}
        if message["kind"] == "system":
            return analysis

        if self._only == "replies" and self._replies_model != "replies-en":
            return analysis  # that starter alone is known to read one language
        has_words = not is_placeholder(message["text"]) and any(map(str.isalpha, message["text"]))
        language = self._language or channel.language.detect(message["text"] * has_words)
        is_foreign = language == UNKNOWN and not self._own_roles
        if is_foreign:
            self._warn_of_language(message)
        if self._only == "replies":
            return analysis
        *context, turn = channel.add(linked)
        if is_foreign:
            analysis.setdefault("left_out", []).append("roles: no starter knows this language")
        elif has_words:
            if len(turn["text"]) > MAX_ROLE_CHARACTERS:
                turn["text"] = turn["text"][:MAX_ROLE_CHARACTERS]
                analysis.setdefault("left_out", []).append(
                    f"roles: only the first {MAX_ROLE_CHARACTERS:,} characters were read"
                )
            work[language].append((analysis, [*context, turn]))
        return analysis

    def _roles(self, language: str) -> "RoleFinder":
        return self._own_roles or shared_roles(f"roles-{language}", self._device, self._int8)

    def _add_roles(self, analyses: list[Analysis], work: _RoleWork) -> list[Analysis]:
        for language, items in work.items():
            results = self._roles(language).find([turns for _, turns in items])
            for (analysis, _), result in zip(items, results, strict=True):
                analysis["frames"] = result["frames"]
                analysis["implied_frames"] = result["implied_frames"]
                analysis["resolved_text"] = result["resolved_text"] + analysis["text"][MAX_ROLE_CHARACTERS:]
                if "left_out" in result:
                    analysis.setdefault("left_out", []).extend(result["left_out"])
        return analyses

    def _warn_of_language(self, message: Message) -> None:
        if not self._warned:
            self._warned = True
            warnings.warn(
                f"message {message['id']} seems to be in a language that no starter knows the roles of (they "
                "know English and Chinese). Such messages get no roles, and their reply links may be less "
                "sure. Set --language if this is wrong, or give --roles-model.",
                ChatWarning,
                stacklevel=2,
            )


def _with_newcomer(message: Message) -> Mapping[str, Any]:
    """Someone who has joined can be addressed before they write."""
    return {**message, "mentions": [name]} if (name := who_joined(message)) else message


def _check_ids(messages: Sequence[Message], channel: Channel | None) -> None:
    seen = set()
    for message in messages:
        if message["id"] in seen or (channel and message["id"] in channel.tracker.known):
            raise ChatError(f"message {message['id']}: its channel already has a message with this id")
        seen.add(message["id"])


def analyze(messages: Iterable[Mapping[str, Any]], **options: Any) -> list[Analysis]:
    """The analysis of each message of a chat, such as `read_chat` returns. `options` are `Stream`'s."""
    if isinstance(messages, str | Path | Mapping):
        raise ChatError("analyze takes a list of messages; for a file, call analyze(read_chat(path))")
    return list(Stream(**options).extend(messages))
