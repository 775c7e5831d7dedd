"""WhatsApp's "Export chat" text, from Android and iOS in any locale."""

import re

from ..message import Message
from ..source import Source
from ..stamps import CLOCK, DATE, DAY_PART
from .blocks import Opening, read_blocks
from .whatsapp_events import MARK, mark_events

_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_DATE_FIRST = rf"{DATE}[^\d\]]{{1,16}}{CLOCK}"
_STAMP = rf"(?:{_DATE_FIRST}[^\d\]:–-]{{0,20}}?|{CLOCK}[^\d\]]{{1,10}}{DATE})"
# Until 2017, iOS wrote a colon after the time, and no brackets.
_HEADER = re.compile(
    rf"\[(?P<ios>{_STAMP})\] ?|(?P<old_ios>{_DATE_FIRST}(?:\s?{DAY_PART})?): "
    rf"|(?P<android>{_STAMP})\s[-–](?:\s|$)"
)
# A quotation mark before the colon shows an event, such as a new group name with a colon in it.
_SPEAKER = re.compile(r'((?:[^:："“„«]|["“][^:："“”]{1,30}["”]){1,80})[:：]')
_MENTION = re.compile("@\u2068([^\u2068\u2069]{1,80})\u2069")


def parse_line(line: str, style: str | None = None) -> Opening | None:
    """The message or event that starts on this line, if one does, in any style or in the one given."""
    plain = _DIRECTION_MARKS.sub("", line)
    header = _HEADER.match(plain)
    if not header or style not in (None, header.lastgroup):
        return None
    stamp, body = header[header.lastgroup or 0], plain[header.end() :]
    speaker = _SPEAKER.match(body)
    if not speaker or body.startswith("//", speaker.end()):
        return Opening(stamp, None, body)
    text = _after_colon(line, plain[: header.end() + speaker.end()]).removeprefix(" ")
    return Opening(stamp, speaker[1], text)


def is_opening(line: str) -> bool:
    """Whether this line shows an export. "2025-03-14 10:00 PM: hi" may also be a transcript's."""
    opening = parse_line(line)
    return bool(opening and (opening.speaker or _style(line) != "old_ios"))


def read(source: Source) -> list[Message]:
    """Read an export. A header in another system's style is pasted text, and opens no message."""
    style = next(filter(None, (_style(line) for _, line in source.lines())), None)
    messages = read_blocks(source, lambda line: parse_line(line, style))
    mark_events(messages, is_ios=style != "android")
    for message in messages:
        if style != "android" and message["text"].startswith(MARK):
            message["text"] = message["text"].replace(MARK, "").strip()
        if names := _MENTION.findall(message["text"]):
            message["mentions"] = list(dict.fromkeys(" ".join(name.split()) for name in names))
            message["text"] = _MENTION.sub(r"@\1", message["text"])
    return messages


def _after_colon(line: str, prefix: str) -> str:
    """The untouched rest of `line` after `prefix`, which ends in a colon and has lost its marks."""
    colon = prefix[-1]
    return line.split(colon, prefix.count(colon))[-1]


def _style(line: str) -> str | None:
    header = _HEADER.match(_DIRECTION_MARKS.sub("", line))
    return header.lastgroup if header else None
