"""JSON under the nesting limit, and checked access to the objects in it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

from . import limits
from .errors import ChatError
from .message import as_text

_NOT_ASCII = re.compile(rb"[\x80-\xff]+")


def parse_json_line(line: str, place: str) -> Any:
    """Decode one line of JSON. Errors start with `place`."""
    try:
        return _loads(line.removeprefix("\ufeff"), place)
    except json.JSONDecodeError as error:
        raise ChatError(
            f"{place}: not valid JSON ({error.msg}: column {error.pos + 1}); write one whole object a line"
        ) from None


def parse_json(data: bytes, name: str) -> object:
    """Decode a whole JSON document in UTF-8."""
    with suppress(json.JSONDecodeError):
        return _loads(_escaped(data), name)
    try:  # Escapes shift the columns, so the error comes from the text as it is.
        return _loads(data.decode(), name)
    except json.JSONDecodeError as error:
        raise ChatError(
            f"{name}, line {error.lineno}: not valid JSON ({error.msg}: column {error.colno}); "
            "repair the file or export it again"
        ) from None


def _escaped(data: bytes) -> str:
    """The same JSON in ASCII. With one emoji in a string, each of its letters would take four bytes."""
    escaped, done = bytearray(), 0
    view = memoryview(data)
    for run in _NOT_ASCII.finditer(data):
        escaped += view[done : run.start()]
        escaped += json.dumps(run[0].decode())[1:-1].encode()
        done = run.end()
    escaped += view[done:]
    return escaped.decode()


def _loads(text: str, place: str) -> object:
    too_deep = f"{place}: the JSON is nested over the limit of {limits.JSON_DEPTH} levels; flatten it"
    try:
        value = json.loads(text, strict=False)
    except json.JSONDecodeError:
        raise
    except RecursionError:
        raise ChatError(too_deep) from None
    except ValueError:
        raise ChatError(f"{place}: a JSON number has too many digits; write it as a string") from None
    if isinstance(value, dict | list) and _is_deeper(value, limits.JSON_DEPTH):
        raise ChatError(too_deep)
    return value


def _is_deeper(value: dict[str, object] | list[object], levels: int) -> bool:
    children = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_deeper(c, levels - 1) for c in children if isinstance(c, (dict, list)))


def first_entries(document: object) -> list[dict[str, object]]:
    """The first objects of an array, or of a document's "messages", by which exports are recognised."""
    entries = document.get("messages") if isinstance(document, dict) else document
    return [entry for entry in entries[:50] if isinstance(entry, dict)] if isinstance(entries, list) else []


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
    def drain(cls, values: object, place: str, noun: str) -> Iterator["Node"]:
        """Like `each`, but empty the array on the way, so that messages can reuse its memory."""
        for at, node in enumerate(cls.each(values, place, noun)):
            cast(list[object], values)[at] = None
            yield node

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

    def label(self, key: str) -> str:
        """An id, of which a blank one is none."""
        return self.text(key).strip()

    def child(self, key: str) -> "Node":
        """The object in a field."""
        return self.of(self.fields.get(key) or {}, self.place)

    def children(self, key: str, noun: str) -> Iterator["Node"]:
        """The objects in a field's array, each called `noun` in errors."""
        return self.each(self.fields.get(key) or [], self.place, noun)
