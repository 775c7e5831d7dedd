"""What plain-text formats share: a message starts on a line of a known shape, and runs on to the next."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..message import Message, new_message
from ..source import Line, Source


class Opening(NamedTuple):
    """The parts of a message's first line. An event has no speaker."""

    stamp: str | None
    speaker: str | None
    text: str
    mentions: tuple[str, ...] = ()
    channel: str | None = None


def read_blocks(
    source: Source, parse_line: Callable[[str], Opening | None], indent: str = ""
) -> list[Message]:
    """Read messages that may span lines, less their `indent`. A title above the first becomes an event."""
    lines = ((index, parse_line(line) or line.removeprefix(indent)) for index, line in source.lines())
    return list(join_blocks(source, lines))


def join_blocks(source: Source, lines: Iterable[tuple[int, Opening | str]]) -> Iterator[Message]:
    """Join each opening with the plain lines below it."""
    start, opening = 0, None
    parts: list[str] = []

    def finished(opening: Opening) -> Message:
        return new_message(
            source.place(start),
            str(start),
            " ".join((opening.speaker or "").split()),
            "\n".join(part.rstrip(" \t") for part in parts).strip(),
            source.times.read(opening.stamp),
            mentions=opening.mentions,
            channel=opening.channel,
        )

    for index, line in lines:
        if isinstance(line, Opening):
            if opening:
                yield finished(opening)
            start, opening, parts = index, line, [line.text]
        elif opening:
            parts.append(line)
        elif line.strip():
            start, opening, parts = index, Opening(None, None, line), [line]
    if opening:
        yield finished(opening)


def with_neighbours(lines: Iterable[Line]) -> Iterator[tuple[int, str, str, str]]:
    """Each line's number, the line above it, itself and the line below. Past the ends they are empty."""
    above, current = "", None
    for line in lines:
        if current:
            yield current[0], above, current[1], line[1]
            above = current[1]
        current = line
    if current:
        yield current[0], above, current[1], ""
