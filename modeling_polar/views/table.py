"""Who did what, as a CSV table with a row per frame."""

import csv
import re
from collections.abc import Iterable

from .._files import StrPath, atomic_write
from .fields import Analysis
from .frames import Frame, frames_of
from .text import clip, one_line

_ROLE_COLUMNS = ("who", "what", "other", "when", "where", "why", "how")
COLUMNS = (
    *("timestamp", "speaker", "addressee"),
    *("who", "action", "negated", "what", "other", "when", "where", "why", "how", "details"),
    *("from_earlier", "confidence", "text", "left_out", "channel", "thread", "message"),
)

# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA_START = re.compile(r"(^|;)(?=[\s\"\u200b-\u200f\ufeff]*[=+\-@\uff1d\uff0b\uff0d\uff20])")
# Spreadsheets keep 15 digits, which would round Slack's and Discord's ids.
_LONG_NUMBER = re.compile(r"(?:\d\.?){16,}")
_CELL_LIMIT = 16_000  # Excel holds 32,767 UTF-16 units in a cell.
_BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel reads the file in the local code page.


def write_csv(analyses: Iterable[Analysis], path: StrPath) -> None:
    """Write a row per frame to `path`, atomically. No cell runs as a spreadsheet formula."""
    with atomic_write(path) as file:
        file.write(_BYTE_ORDER_MARK)
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        for analysis in analyses:
            context = _cells(_message_fields(analysis))
            writer.writerows(context | _cells(_frame_fields(frame)) for frame in frames_of(analysis))


def _message_fields(analysis: Analysis) -> dict[str, str | None]:
    copied = ("timestamp", "speaker", "addressee", "text", "channel", "thread")
    return {
        **{column: analysis.get(column) for column in copied},
        "left_out": " | ".join(analysis.get("left_out") or ()),
        "message": analysis.get("id"),
    }


def _frame_fields(frame: Frame) -> dict[str, str | None]:
    arguments = frame.summary()
    scores = [part.score for part in (frame.predicate, *arguments) if part.score is not None]
    return {
        **{column: " | ".join(a.value for a in arguments if a.label == column) for column in _ROLE_COLUMNS},
        "action": frame.action,
        "negated": "yes" if frame.negated else "no",
        "details": " | ".join(f"{a.label}: {a.value}" for a in arguments if a.label not in _ROLE_COLUMNS),
        "from_earlier": " | ".join(f"{a.label}: message {a.message}" for a in arguments if a.earlier),
        "confidence": f"{min(scores):.2f}" if scores else None,
    }


def _cells(fields: dict[str, str | None]) -> dict[str, str]:
    return {column: _cell(value or "") for column, value in fields.items()}


def _cell(value: str) -> str:
    """`value` on one line, with an apostrophe wherever a spreadsheet must take it as text."""
    text = clip(one_line(value), _CELL_LIMIT)
    return f"'{text}" if _LONG_NUMBER.fullmatch(text) else _FORMULA_START.sub(r"\1'", text)
