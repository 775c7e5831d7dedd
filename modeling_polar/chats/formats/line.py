"""LINE's "Export chat history": a line for each day, and under it lines of time, name and text."""

import re
from collections.abc import Iterator

from ..errors import warn
from ..message import Message
from ..source import Line, Source
from ..stamps import DATE, DAY_PART
from . import transcript
from .blocks import Opening, join_blocks, with_neighbours

_DAY = re.compile(rf"[^\d\t:]{{0,12}}({DATE})[^\d\t:]{{0,16}}")
_CLOCK = rf"(?:[^\W\d]{{2}}\s?)?\d{{1,2}}[:.]\d\d(?:[^\S\t]?{DAY_PART})?"
_TABBED = re.compile(rf"({_CLOCK})\t(?:([^\t]*)\t)?")
# The desktop program parts the three by spaces, so a name's end can't be seen.
_SPACED = re.compile(rf"({_CLOCK}) ([^\s<*:-][^\s:]*)(?: |$)")


def recognises(head: list[Line]) -> bool:
    """Whether a file starts with LINE's title, or with a day and a message."""
    first, second = (line for _, line in [*head, head[0]][:2])
    if first.startswith("[LINE]"):
        return any(_DAY.fullmatch(line) for _, line in head[:5])
    if not _DAY.fullmatch(first) or transcript.parse_line(second):
        return False
    ends_in_weekday = not first.rstrip()[-1].isdigit()
    return bool(_TABBED.match(second) or (ends_in_weekday and _SPACED.match(second)))


def read(source: Source) -> list[Message]:
    """Read a chat. A message of several lines stands in double quotes, with its own doubled."""
    is_tabbed = any(_TABBED.match(line) for _, line in source.head)
    messages = list(join_blocks(source, _lines(source, _TABBED if is_tabbed else _SPACED)))
    for message in messages:
        text = message["text"]
        if is_tabbed and "\n" in text and text[0] == text[-1] == '"':
            message["text"] = text[1:-1].replace('""', '"')
    if not is_tabbed:
        warn(
            source.name, "the file has no tabs, so each name is taken to be one word; export it from a phone"
        )
    return messages


def _lines(source: Source, layout: re.Pattern[str]) -> Iterator[tuple[int, Opening | str]]:
    today = ""
    for index, above, line, below in with_neighbours(source.lines()):
        day = _DAY.fullmatch(line.strip())
        if (
            day
            and (not today or not above.strip() or layout.match(above))
            and (layout.match(below) or not today)
        ):
            today = day[1]
        elif header := layout.match(line):
            yield index, Opening(f"{today} {header[1]}", header[2], line[header.end() :])
        else:
            yield index, line
