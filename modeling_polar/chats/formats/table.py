"""CSV and TSV with a header row, under any of the usual separators."""

import csv
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from .. import limits
from ..errors import ChatError, listed, quoted, warn, warn_once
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

    @property
    def is_complete(self) -> bool:
        """Whether it names both a speaker and a text column."""
        return all(field in self.columns for field in _REQUIRED)


def find_header(
    source: Source, find: Callable[[tuple[str, ...]], dict[str, int]] = find_fields
) -> Header | None:
    """The first row that names a speaker and a text column, or else a top row that names one of them."""
    partial = None
    for rank, (index, line) in enumerate(source.head[:_TITLE_LINES]):
        if len(line) > _LONGEST_HEADER or "\r" in line:
            continue
        for separator in _SEPARATORS:
            cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]
            if len(cells) < 2 or ": " in cells[0]:
                continue
            header = Header(index, separator, cells, find(tuple(cells)))
            if header.is_complete:
                return header
            if rank == 0 and any(field in header.columns for field in _REQUIRED):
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


def rows(source: Source, header: Header) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line and fields. A row with too few cells is an event that has only a text."""
    width = len(header.cells)
    rejoined, short = [], []
    for index, cells in _cells(source, header):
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
        fields = {name: cells[at] for name, at in header.columns.items() if at < len(cells)}
        if not all(field in fields for field in _REQUIRED):
            short.append(line)
            fields = {"kind": "system", "text": header.separator.join(cells)}
        yield index, fields
    warn_once(source.name, "cells past the last column were joined to the text", rejoined)
    warn_once(source.name, "rows with too few cells are kept as system messages", short)


def _records(source: Source, header: Header) -> Iterator[Record]:
    unnamed = []
    for index, row in rows(source, header):
        fields: dict[str, Any] = dict(row)
        is_event = fields.pop("kind", "").strip().lower() == "system"
        if not is_event and not fields["speaker"].strip():
            unnamed.append(f"line {index + 1}")
            is_event = True
        fields["kind"] = "system" if is_event else "message"
        fields["mentions"] = fields.get("mentions", "").replace(";", ",").split(",")
        for key in ("id", "reply_to"):
            fields[key] = _whole_number(fields.get(key, "").strip())
        yield Record(fields, str(index), source.place(index))
    warn_once(source.name, "rows with no speaker are kept as system messages", unnamed)


def _cells(source: Source, header: Header) -> Iterator[_Row]:
    """Each row's cells, with the line it starts on. Many programs write tables with no quoting at all."""
    try:
        swallowing = _stray_quote(source, header)
    except ChatError:
        if header.separator != "\t":
            raise
    else:
        if swallowing is None:
            return ((index, cells) for index, cells, _ in _quoted_rows(source, header))
        warn(source.place(swallowing), "a double quote would join whole rows, so all quotes are read as text")
    return (
        (index, line.split(header.separator)) for index, line in islice(source.lines(), header.line + 1, None)
    )


def _stray_quote(source: Source, header: Header) -> int | None:
    """The first line on which a quoted cell takes in what are rows of their own, unless quoting is in use."""
    separator, width, column = header.separator, len(header.cells), header.columns["speaker"]
    speakers = set()
    suspects: list[tuple[int, set[str]]] = []
    is_in_use = False
    for index, cells, lines in _quoted_rows(source, header):
        speakers.update(cells[column : column + 1])
        split = [line.split(separator) for line in lines if line.strip()]
        has_quoted_cell = any(cell[:1] == '"' == cell[1:][-1:] for raw in split[:1] for cell in raw)
        if (
            len(split) > 1
            and not has_quoted_cell
            and all(len(raw) == width or (len(raw) > width and separator != "\t") for raw in split)
        ):
            suspects.append((index, {raw[column] for raw in split[1:]}))
        elif len(lines) > 1 or any('""' in line or (separator != "\t" and '"' in line) for line in lines):
            is_in_use = True
    # A comma in a text is common and a tab is not, so rows with commas must also name a known speaker.
    stray = (index for index, names in suspects if separator == "\t" or not names.isdisjoint(speakers))
    return None if is_in_use else next(stray, None)


def _quoted_rows(source: Source, header: Header) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each row's first line, its cells, and the lines that it spans."""
    start, spanned = header.line + 1, []

    def lines() -> Iterator[str]:
        for _, line in islice(source.lines(), header.line + 1, None):
            spanned.append(line)
            yield line + "\n"

    # The module's limit is global, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    is_spaced = f"{header.separator} " in dict(source.head)[header.line]
    try:
        for cells in csv.reader(lines(), delimiter=header.separator, skipinitialspace=is_spaced, strict=True):
            yield start, cells, spanned.copy()
            start += len(spanned)
            spanned.clear()
    except csv.Error:
        raise ChatError(
            f"{source.place(start)}: the row's quoting is broken; put double quotes around the whole cell, "
            "and double any inside it"
        ) from None


def _whole_number(cell: str) -> str:
    """Data frames write a column of ids as 3.0 once it has a gap."""
    whole = cell.removesuffix(".0")
    return whole if whole.isdigit() else cell
