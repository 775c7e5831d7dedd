"""The message type, and its construction from readers' and users' values."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Literal, NotRequired, TypedDict, cast

from . import limits
from .errors import ChatError, quoted
from .times import to_timestamp

_SURROGATE = re.compile("[\ud800-\udfff]")


class Message(TypedDict):
    """One chat message or event, as a plain dict. An event has the kind "system" and no speaker."""

    id: str
    speaker: str | None
    text: str
    timestamp: str | None
    reply_to: str | None
    kind: Literal["message", "system"]
    channel: NotRequired[str]
    mentions: NotRequired[list[str]]
    thread: NotRequired[str]


class _SharedKeys:
    """The attribute dicts of one class share their keys, and so take half the memory of other dicts."""


def new_message(
    place: str,
    id: str,
    speaker: str | None,
    text: str,
    timestamp: str | None = None,
    *,
    reply_to: str | None = None,
    channel: str | None = None,
    mentions: Iterable[str] = (),
    thread: str | None = None,
) -> Message:
    """Build a message that is within the length limit and can be encoded. No speaker means an event."""
    if len(text) > limits.MESSAGE_CHARACTERS:
        raise ChatError(
            f"{place}: the message has {len(text):,} characters, over the limit of "
            f"{limits.MESSAGE_CHARACTERS:,}; shorten or split it"
        )
    message = cast(Message, vars(_SharedKeys()))
    message["id"] = _encodable(id)
    message["speaker"] = _name(speaker) if speaker else None
    message["text"] = _encodable(text)
    message["timestamp"] = timestamp
    message["reply_to"] = _encodable(reply_to) if reply_to else None
    message["kind"] = "message" if speaker else "system"
    if channel := (channel or "").strip():
        message["channel"] = _name(channel)
    if names := list(dict.fromkeys(map(_name, mentions))):
        message["mentions"] = names
    if thread:
        message["thread"] = _name(thread)
    return message


def make_event(message: Message, text: str) -> None:
    """Turn what was read as speech into an event."""
    message["speaker"], message["text"], message["kind"] = None, text, "system"
    message.pop("mentions", None)


def to_message(record: object, default_id: str, place: str) -> Message:
    """Validate and normalise a user's mapping, of which only `speaker` and `text` are required.

    Unknown keys are ignored, and `reply_to` is not looked up. Errors start with `place`.
    """
    if not isinstance(record, Mapping):
        raise ChatError(f'{place}: a message must be an object like {{"speaker": "ana", "text": "hi"}}')

    def label(key: str) -> str:
        return as_text(record.get(key), key, place).strip()

    kind = label("kind").lower() or "message"
    if kind not in ("message", "system"):
        raise ChatError(f'{place}: "kind" is {quoted(kind)}; use "message" or "system"')
    if kind == "message" and not label("speaker"):
        raise ChatError(f'{place}: the message has no "speaker"; add one, or set "kind" to "system"')
    if record.get("text") is None:
        raise ChatError(f'{place}: the message has no "text"; add it, even if empty')
    mentions = record.get("mentions") or []
    if not isinstance(mentions, list | tuple):
        raise ChatError(f'{place}: "mentions" must be a list of speakers')
    return new_message(
        place,
        label("id") or default_id,
        label("speaker") if kind == "message" else None,
        as_text(record["text"], "text", place),
        to_timestamp(record.get("timestamp"), place),
        reply_to=label("reply_to"),
        channel=label("channel"),
        mentions=filter(None, (as_text(name, "mentions", place).strip() for name in mentions)),
        thread=label("thread"),
    )


def as_text(value: object, key: str, place: str) -> str:
    """A string or number as a string. Null is empty, as is the NaN that data frames put for it."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value).removesuffix(".0")
    raise ChatError(f'{place}: "{key}" must be a string or a number, not a {type(value).__name__}')


@lru_cache(maxsize=4096)
def _name(name: str) -> str:
    """One string for all messages that bear a name."""
    return _encodable(name)


def _encodable(text: str) -> str:
    """Replace lone surrogates one for one, so that offsets into the text still hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
