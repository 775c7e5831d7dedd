"""A stream's state as a file of JSON lines: a snapshot, and then a journal of what came after it.

`Stream.save` writes the snapshot alone. `polar stream` also appends to the journal, because a snapshot for
each message would cost as much as the stream remembers.
"""

import base64
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .._files import StrPath, atomic_write
from ..chats import ChatError

_FORMAT = "modeling-polar stream"
VERSION = 1

Entry = dict[str, Any]


def write_state(path: StrPath, snapshot: Mapping[str, Any], journal: Sequence[Entry] = ()) -> None:
    """Replace the file at once. Only its owner may read it, as it holds messages."""
    with atomic_write(path, private=True) as file:
        file.writelines(map(entry_line, [{"format": _FORMAT, "version": VERSION, **snapshot}, *journal]))


def entry_line(entry: Entry) -> str:
    return json.dumps(entry, default=_from_array, separators=(",", ":")) + "\n"


def read_state(path: StrPath) -> tuple[Entry, list[Entry]]:
    """The snapshot and the journal. A last entry that a killed process left half written never counted."""
    with Path(path).open("rb") as file, damage_reported(path):
        snapshot = json.loads(file.readline(), object_hook=_to_array)
        if snapshot["format"] != _FORMAT:
            raise ValueError("another format")
        if snapshot["version"] > VERSION:
            raise ChatError(
                f"{path}: the state has format {snapshot['version']}, and this code reads formats up to "
                f"{VERSION}: upgrade modeling-polar"
            )
        return snapshot, [dict(json.loads(line)) for line in file if line.endswith(b"\n")]


@contextmanager
def damage_reported(path: StrPath) -> Iterator[None]:
    try:
        yield
    except ChatError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ChatError(
            f"{path}: not a stream's state, or a damaged one; restore it, or name a new file to start afresh"
        ) from error


def _from_array(array: np.ndarray) -> Entry:
    return {"$array": [array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()]}


def _to_array(value: Entry) -> object:
    if not isinstance(value.get("$array"), list):
        return value
    dtype, shape, content = value["$array"]
    return np.frombuffer(base64.b64decode(content), dtype).reshape(shape)
