"""A file's content, in the shapes that readers ask for."""

import io
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from .json_values import parse_json
from .times import Times

_HEAD_LINES = 200
_HEAD_WIDTH = 65_536

Line = tuple[int, str]


class Source:
    """A file's content in UTF-8, the name it goes by in errors, and the reader of its times."""

    def __init__(self, name: str, data: bytes, date_order: str | None = None) -> None:
        self.name = name
        self.data = data if b"\n" in data else data.replace(b"\r", b"\n")
        self.times = Times(name, date_order)

    def lines(self) -> Iterator[Line]:
        """Lines with their zero-based numbers. A lone CR ends them only in a file that has no LF."""
        return enumerate(line.decode().rstrip("\r\n") for line in io.BytesIO(self.data))

    def filled_lines(self) -> Iterator[Line]:
        """The lines that are not blank."""
        return ((index, line) for index, line in self.lines() if line.strip())

    @cached_property
    def head(self) -> list[Line]:
        """The first lines that are not blank, from which the format is told."""
        return [(index, line[:_HEAD_WIDTH]) for index, line in islice(self.filled_lines(), _HEAD_LINES)]

    @cached_property
    def json(self) -> object:
        """The content as one JSON document."""
        return parse_json(self.data, self.name)

    def place(self, index: int) -> str:
        """A zero-based line as errors name it, counting from one like an editor."""
        return f"{self.name}, line {index + 1}"
