"""What plain-text formats share: a message starts on a line of a known shape, and runs on to the next."""

from collections.abc import Callable
from typing import NamedTuple

from ..message import Message, new_message
from ..source import Source


class Opening(NamedTuple):
    """The parts of a message's first line. An event has no speaker."""

    stamp: str | None
    speaker: str | None
    text: str
    mentions: tuple[str, ...] = ()


def read_blocks(
    source: Source, parse_line: Callable[[str], Opening | None], indent: str = ""
) -> list[Message]:
    """Read messages that may span lines, less their `indent`. A title above the first becomes an event."""
    blocks: list[tuple[int, Opening, list[str]]] = []
    for index, line in enumerate(source.lines):
        if opening := parse_line(line):
            blocks.append((index, opening, [opening.text]))
        elif blocks:
            blocks[-1][2].append(line.removeprefix(indent))
        elif line.strip():
            blocks.append((index, Opening(None, None, line), [line]))
    timestamps = source.timestamps([opening.stamp for _, opening, _ in blocks])
    return [
        new_message(
            source.place(index),
            str(index),
            " ".join((opening.speaker or "").split()),
            "\n".join(line.rstrip(" \t") for line in lines).strip(),
            timestamp,
            mentions=opening.mentions,
        )
        for (index, opening, lines), timestamp in zip(blocks, timestamps, strict=True)
    ]
