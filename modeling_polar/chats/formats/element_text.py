"""Element's "Export chat" as plain text, whose lines start like those of WhatsApp on Android."""

import re

from ..message import Message
from ..source import Source
from ..stamps import parse_stamp
from .blocks import Opening, read_blocks
from .quotes import Quotes

_HEADER = re.compile(r"(\S.{5,40}?\d[:.]\d\d[:.]\d\d(?:\s?[^\s\d-]{1,6}){0,2}) - ")
_SPEAKER = re.compile(r'([^"]{1,300}?): |\* (\S+) ')
_USER = r"@[^\s:]{1,255}:[^\s<>\")]{1,255}"
_REPLY = re.compile(rf'<({_USER})(?: "(.{{1,40}}?)")?> ')
# These events give a reason or an address after a colon.
_EVENT = re.compile(r" (?:left the room|rejected the invitation|(?:removed|kicked|banned|withdrew) \S)")
_SIGN = re.compile(rf"{_USER}| the room\b|^\* ")


def parse_line(line: str) -> Opening | None:
    """The message or event that starts on this line, if one does."""
    header = _HEADER.match(line)
    if not header or not (stamp := parse_stamp(header[1])) or not stamp.day:
        return None
    body = line[header.end() :]
    speaker = _SPEAKER.match(body)
    if not speaker or _EVENT.search(speaker[0]):
        return Opening(header[1], None, body)
    if body.startswith("* "):
        return Opening(header[1], *body[2:].partition(" ")[::2])
    return Opening(header[1], speaker[1], body[speaker.end() :])


def shows_element(line: str) -> bool:
    """Whether a line has what WhatsApp's lack: a Matrix id, an event in "the room" or an action."""
    opening = parse_line(line)
    if not opening:
        return False
    return bool(
        _REPLY.match(opening.text) or _SIGN.search(opening.speaker or opening.text) or " - * " in line[:60]
    )


def read(source: Source) -> list[Message]:
    """Read an export. A reply starts with its parent's author and first words."""
    messages = read_blocks(source, parse_line)
    quotes = Quotes()
    for message in messages:
        if message["speaker"] and (reply := _REPLY.match(message["text"] + " ")):
            message["reply_to"] = quotes.find(reply[2] or "")
            message["text"] = message["text"][reply.end() :]
        quotes.add(message)
    quotes.report(source.name)
    return messages
