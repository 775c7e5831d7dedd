"""WhatsApp's "Export chat" text, from Android and iOS in any locale."""

import re

from ..message import Message
from ..source import Source
from ..stamps import CLOCK, DATE
from .blocks import Opening, read_blocks

_MARK = "\u200e"
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_STAMP = rf"(?:{DATE}[^\d\]]{{1,16}}{CLOCK}[^\d\]:–-]{{0,20}}?|{CLOCK}[^\d\]]{{1,10}}{DATE})"
_HEADER = re.compile(rf"\[(?P<ios>{_STAMP})\] ?|(?P<android>{_STAMP})\s[-–](?:\s|$)")
# A quotation mark before the colon shows an event, such as a new group name with a colon in it.
_SPEAKER = re.compile(r'((?:[^:："“„«]|["“][^:："“”]{1,30}["”]){1,80})[:：]')
_NOT_AN_EVENT = re.compile(r"omitted|deleted|https?://|^<|^POLL:")
_MENTION = re.compile("@\u2068([^\u2068\u2069]{1,80})\u2069")


def parse_line(line: str) -> Opening | None:
    """The message or event that starts on this line, if one does."""
    plain = _DIRECTION_MARKS.sub("", line)
    header = _HEADER.match(plain)
    if not header:
        return None
    stamp, body = header["ios"] or header["android"], plain[header.end() :]
    speaker = _SPEAKER.match(body)
    if not speaker or body.startswith("//", speaker.end()):
        return Opening(stamp, None, body)
    text = _after_colon(line, plain[: header.end() + speaker.end()]).removeprefix(" ")
    # iOS puts events under a name, with a mark before the text. Attachments have one before the date too.
    if header["ios"] and text.startswith(_MARK):
        text = text.replace(_MARK, "")
        if not line.startswith(_MARK) and not _NOT_AN_EVENT.search(text):
            return Opening(stamp, None, text)
    return Opening(stamp, speaker[1], text)


def read(source: Source) -> list[Message]:
    """Read an export. A header in the other system's style is pasted text, and opens no message."""
    bracketed = next((_is_bracketed(line) for line in source.lines if parse_line(line)), False)
    messages = read_blocks(
        source, lambda line: parse_line(line) if _is_bracketed(line) == bracketed else None
    )
    for message in messages:
        if names := _MENTION.findall(message["text"]):
            message["mentions"] = list(dict.fromkeys(" ".join(name.split()) for name in names))
            message["text"] = _MENTION.sub(r"@\1", message["text"])
    return messages


def _after_colon(line: str, prefix: str) -> str:
    """The untouched rest of `line` after `prefix`, which ends in a colon and has lost its marks."""
    colon = prefix[-1]
    return line.split(colon, prefix.count(colon))[-1]


def _is_bracketed(line: str) -> bool:
    return _DIRECTION_MARKS.sub("", line[:8]).startswith("[")
