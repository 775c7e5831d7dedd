"""The chat file that Zoom saves with a meeting or a recording."""

import re

from ..message import Message
from ..source import Source
from ..stamps import DATE
from .blocks import Opening, read_blocks

_STAMP = rf"((?:{DATE} )?\d{{1,2}}:\d\d:\d\d)"
_SAVED = re.compile(rf"{_STAMP}\s{{1,4}}From\s{{1,4}}([^:]{{1,200}}):")
_RECORDED = re.compile(rf"{_STAMP}\t([^\t:]{{1,100}}):(?:\s|$)")
_RECIPIENT = re.compile(r"\s[Tt]o\s")
_PRIVATE = re.compile(r"\((?:direct message|privately)\)", re.IGNORECASE)


def parse_line(line: str) -> Opening | None:
    """The message that starts on this line, if one does. Its speaker may read "Ana to Bo"."""
    header = _SAVED.match(line) or _RECORDED.match(line)
    return Opening(header[1], header[2].strip(), line[header.end() :]) if header else None


def read(source: Source) -> list[Message]:
    """Read a chat. The recipient of a direct message becomes its mention."""
    messages = read_blocks(source, parse_line, indent="\t")
    for message in messages:
        if message["speaker"] and len(parts := _RECIPIENT.split(message["speaker"])) > 1:
            message["speaker"] = " to ".join(parts[:-1]).strip()
            if _PRIVATE.search(parts[-1]):
                message["mentions"] = [_PRIVATE.sub("", parts[-1]).strip()]
    return messages
