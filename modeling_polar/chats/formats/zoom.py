"""The chat file that Zoom saves with a meeting or a recording."""

import re

from ..message import Message
from ..source import Source
from ..stamps import DATE
from .blocks import Opening, read_blocks

_STAMP = rf"((?:{DATE} )?\d{{1,2}}:\d\d:\d\d)"
_SAVED = re.compile(rf"{_STAMP}\s{{1,4}}From\s{{1,4}}([^:]{{1,200}}):")
_RECORDED = re.compile(rf"{_STAMP} ?\t([^\t:]{{1,100}})(?::?\t|: |:$)")
_ROUTE = re.compile(r"(.+)\s[Tt]o\s(.+)")
_PRIVATE = re.compile(r"\((?:direct message|privately)\)", re.IGNORECASE)


def parse_line(line: str) -> Opening | None:
    """The message that starts on this line, if one does. A direct message mentions its recipient."""
    if header := _SAVED.match(line):
        route = _ROUTE.match(header[2])
        speaker, recipient = route.groups() if route else (header[2], "")
        mentions = (_PRIVATE.sub("", recipient).strip(),) if _PRIVATE.search(recipient) else ()
        return Opening(header[1], speaker, line[header.end() :], mentions)
    header = _RECORDED.match(line)
    return Opening(header[1], header[2], line[header.end() :]) if header else None


def read(source: Source) -> list[Message]:
    """Read a chat. Zoom indents the lines of a message with a tab."""
    return read_blocks(source, parse_line, indent="\t")
