"""JSON under the nesting limit, and checked access to the objects in it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from . import limits
from .errors import ChatError
from .message import as_text


def parse_json_line(line: str, place: str) -> Any:
    """Decode one line of JSON. Errors start with `place`."""
    try:
        return _loads(line.removeprefix("\ufeff"), place)
    except json.JSONDecodeError as error:
        raise ChatError(
            f"{place}: not valid JSON ({error.msg}: column {error.pos + 1}); write one whole object a line"
        ) from None


def parse_json(text: str, name: str) -> Any:
    """Decode a whole JSON document."""
    try:
        return _loads(text, name)
    except json.JSONDecodeError as error:
        raise ChatError(
            f"{name}, line {error.lineno}: not valid JSON ({error.msg}: column {error.colno}); "
            "repair the file or export it again"
        ) from None


def _loads(text: str, place: str) -> Any:
    too_deep = f"{place}: the JSON is nested over the limit of {limits.JSON_DEPTH} levels; flatten it"
    try:
        value = json.loads(text, strict=False)
    except json.JSONDecodeError:
        raise
    except RecursionError:
        raise ChatError(too_deep) from None
    except ValueError:
        raise ChatError(f"{place}: a JSON number has too many digits; write it as a string") from None
    level = [value]
    for _ in range(limits.JSON_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return value
        level = [child for item in containers for child in (item.values() if type(item) is dict else item)]
    raise ChatError(too_deep)


@dataclass(frozen=True, slots=True)
class Node:
    """A JSON object and its place. A missing field is empty; one of the wrong type is a `ChatError`."""

    fields: dict[str, Any]
    place: str

    @classmethod
    def of(cls, value: object, place: str) -> "Node":
        """Wrap a value that has to be an object."""
        if not isinstance(value, dict):
            raise ChatError(f"{place}: expected a JSON object; check the file, and --format if you gave it")
        return cls(value, place)

    @classmethod
    def each(cls, values: object, place: str, noun: str) -> Iterator["Node"]:
        """Wrap the objects in a value that has to be an array."""
        if not isinstance(values, list):
            raise ChatError(f"{place}: expected a {noun} list; check the file, and --format if you gave it")
        for number, value in enumerate(values, 1):
            yield cls.of(value, f"{place}, {noun} {number}")

    def text(self, *keys: str) -> str:
        """The first of these fields that is not empty."""
        return next(filter(None, (as_text(self.fields.get(key), key, self.place) for key in keys)), "")

    def child(self, key: str) -> "Node":
        """The object in a field."""
        return self.of(self.fields.get(key) or {}, self.place)

    def children(self, key: str, noun: str) -> Iterator["Node"]:
        """The objects in a field's array, each called `noun` in errors."""
        return self.each(self.fields.get(key) or [], self.place, noun)
