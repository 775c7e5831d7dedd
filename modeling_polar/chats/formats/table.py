"""CSV and TSV with a header row, under any of the usual separators."""

import csv
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from .. import limits
from ..errors import ChatError, listed, quoted, warn_once
from ..message import Message
from ..source import Source
from .fields import Record, find_fields, to_messages

_SEPARATORS = ",;\t|"
_TITLE_LINES = 30
_LONGEST_HEADER = 20_000
_REQUIRED = ("speaker", "text")

_Row = tuple[int, list[str]]


class Header(NamedTuple):
    """A header row: its zero-based line, its separator, its cells and the column of each field."""

    line: int
    separator: str
    cells: list[str]
    columns: dict[str, int]


def find_header(source: Source) -> Header | None:
    """The first row that names a speaker and a text column, or else a top row that names one of them."""
    partial = None
    for rank, (index, line) in enumerate(islice(source.filled_lines(), _TITLE_LINES)):
        if len(line) > _LONGEST_HEADER or "\r" in line:
            continue
        for separator in _SEPARATORS:
            cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]
            if len(cells) < 2 or ": " in cells[0]:
                continue
            header = Header(index, separator, cells, find_fields(tuple(cells)))
            found = sum(field in header.columns for field in _REQUIRED)
            if found == len(_REQUIRED):
                return header
            if found and rank == 0:
                partial = header
    return partial


def read(source: Source) -> list[Message]:
    """Read the rows below the header. Titles above it, blank rows and repeats of it are passed over."""
    header = find_header(source)
    if header is None:
        raise ChatError(f'{source.name}: no header row; add one that names a "speaker" and a "text" column')
    for field in _REQUIRED:
        if field not in header.columns:
            raise ChatError(
                f"{source.place(header.line)}: no {field} column among "
                f'{listed([quoted(cell) for cell in header.cells], 10)}; name one "{field}"'
            )
    return to_messages(_records(source, header), source)


def _records(source: Source, header: Header) -> Iterator[Record]:
    width = len(header.cells)
    rejoined, short, unnamed = [], [], []
    for index, cells in _rows(source, header):
        stripped = [cell.strip() for cell in cells]
        if not any(stripped) or stripped == header.cells:
            continue
        line = f"line {index + 1}"
        if any(stripped[width:]):
            if header.columns["text"] != width - 1:
                raise ChatError(
                    f"{source.place(index)}: {len(cells)} cells under {width} columns; "
                    f"put double quotes around text that holds {quoted(header.separator)}"
                )
            cells[width - 1 :] = [header.separator.join(cells[width - 1 :])]
            rejoined.append(line)
        fields: dict[str, Any] = {name: cells[at] for name, at in header.columns.items() if at < len(cells)}
        if not all(field in fields for field in _REQUIRED):
            short.append(line)
            fields = {"kind": "system", "text": header.separator.join(cells)}
        is_event = fields.pop("kind", "").strip().lower() == "system"
        if not is_event and not fields["speaker"].strip():
            unnamed.append(line)
            is_event = True
        fields["kind"] = "system" if is_event else "message"
        fields["mentions"] = fields.get("mentions", "").replace(";", ",").split(",")
        for key in ("id", "reply_to"):
            fields[key] = _whole_number(fields.get(key, "").strip())
        yield Record(fields, str(index), source.place(index))
    warn_once(source.name, "cells past the last column were joined to the text", rejoined)
    warn_once(source.name, "rows with too few cells are kept as system messages", short)
    warn_once(source.name, "rows with no speaker are kept as system messages", unnamed)


def _rows(source: Source, header: Header) -> list[_Row]:
    """Each row's cells, with the line it starts on."""
    first = header.line + 1
    lines = source.lines[first:]
    # The module's limit is global, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    reader = csv.reader(
        (line + "\n" for line in lines),
        delimiter=header.separator,
        skipinitialspace=f"{header.separator} " in source.lines[header.line],
        strict=True,
    )
    rows, start = [], first
    try:
        for cells in reader:
            rows.append((start, cells))
            start = first + reader.line_num
    except csv.Error:
        if header.separator == "\t":  # Many programs write TSV with no quoting at all.
            return [(index, line.split("\t")) for index, line in enumerate(lines, first)]
        raise ChatError(
            f"{source.place(start)}: the row's quoting is broken; put double quotes around the whole cell, "
            "and double any inside it"
        ) from None
    return rows


def _whole_number(cell: str) -> str:
    """Data frames write a column of ids as 3.0 once it has a gap."""
    whole = cell.removesuffix(".0")
    return whole if whole.isdigit() else cell
