"""A decoded file, in the shapes that readers ask for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .json_values import parse_json
from .times import to_timestamps


@dataclass
class Source:
    """A file's text, the name it goes by in errors, and the user's choice of date order."""

    name: str
    text: str
    date_order: str | None = None

    @cached_property
    def lines(self) -> list[str]:
        """Lines end at LF or CRLF. A lone CR ends them only in a file that has no LF."""
        if "\n" not in self.text:
            return self.text.split("\r")
        return [line.rstrip("\r") for line in self.text.split("\n")]

    @cached_property
    def json(self) -> Any:
        """The text as one JSON document."""
        return parse_json(self.text, self.name)

    def filled_lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, with their zero-based numbers."""
        return ((index, line) for index, line in enumerate(self.lines) if line.strip())

    def place(self, index: int) -> str:
        """A zero-based line as errors name it, counting from one like an editor."""
        return f"{self.name}, line {index + 1}"

    def timestamps(self, values: Sequence[object]) -> list[str | None]:
        """All of this file's times in ISO 8601."""
        return to_timestamps(values, self.name, self.date_order)
