"""Tables for spreadsheets: who did what with a row per frame, or a row per message."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from .._files import StrPath, atomic_write
from .fields import Analysis
from .frames import Frame, frames_of
from .text import clip, one_line

_ROLE_COLUMNS = ("who", "what", "other", "when", "where", "why", "how")
COLUMNS = (
    *("timestamp", "speaker", "addressee"),
    *("who", "action", "negated", "what", "other", "when", "where", "why", "how", "details"),
    *("from_earlier", "confidence", "text", "left_out", "channel", "thread", "message"),
    *("implied_from", "resolved_text"),
)
MESSAGE_COLUMNS = (
    *("id", "channel", "timestamp", "kind", "speaker", "text", "resolved_text", "act", "act_score"),
    *("thread", "reply_to", "reply_score", "reply_source", "addressee", "addressee_score"),
    *("for_bot", "for_bot_reason", "left_out"),
)

# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA_START = re.compile(r"(^|;)(?=[\s\"\u200b-\u200f\ufeff]*[=+\-@\uff1d\uff0b\uff0d\uff20])")
# Spreadsheets keep 15 digits, which would round Slack's and Discord's ids.
_LONG_NUMBER = re.compile(r"(?:\d\.?){16,}")
_CELL_LIMIT = 16_000  # Excel holds 32,767 UTF-16 units in a cell.
_BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel reads the file in the local code page.


def write_csv(analyses: Iterable[Analysis], path: StrPath) -> None:
    """Write a row per frame to `path`, atomically. No cell runs as a spreadsheet formula."""
    _write_rows(_frame_rows(analyses), COLUMNS, path)


def write_messages_csv(analyses: Iterable[Analysis], path: StrPath) -> None:
    """Like `write_csv`, with a row per message."""
    _write_rows(map(_message_cells, analyses), MESSAGE_COLUMNS, path)


def _write_rows(rows: Iterable[dict[str, str]], columns: Sequence[str], path: StrPath) -> None:
    with atomic_write(path) as file:
        file.write(_BYTE_ORDER_MARK)
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def _frame_rows(analyses: Iterable[Analysis]) -> Iterator[dict[str, str]]:
    texts: dict[str | None, dict[str | None, str]] = defaultdict(dict)
    for analysis in analyses:
        in_channel, context = texts[analysis.get("channel")], _message_cells(analysis)
        in_channel[analysis.get("id")] = analysis.get("text") or ""
        for frame in frames_of(analysis, in_channel.get):
            yield context | {"message": context["id"]} | _cells(_frame_fields(frame))


def _message_cells(analysis: Analysis) -> dict[str, str]:
    fields = {column: analysis.get(column) for column in MESSAGE_COLUMNS}
    fields["left_out"] = " | ".join(fields["left_out"] or ())
    return _cells({column: None if value is None else str(value) for column, value in fields.items()})


def _frame_fields(frame: Frame) -> dict[str, str | None]:
    arguments = frame.summary()
    scores = [part.score for part in (frame.predicate, *arguments) if part.score is not None]
    return {
        **{column: " | ".join(a.value for a in arguments if a.label == column) for column in _ROLE_COLUMNS},
        "action": frame.action,
        "negated": "yes" if frame.negated else "no",
        "details": " | ".join(f"{a.label}: {a.value}" for a in arguments if a.label not in _ROLE_COLUMNS),
        "from_earlier": " | ".join(f"{a.label}: message {a.message}" for a in arguments if a.earlier),
        "implied_from": frame.predicate.message if frame.predicate.earlier else None,
        "confidence": f"{min(scores):.2f}" if scores else None,
    }


def _cells(fields: dict[str, str | None]) -> dict[str, str]:
    return {column: _cell(value or "") for column, value in fields.items()}


def _cell(value: str) -> str:
    """`value` on one line, with an apostrophe wherever a spreadsheet must take it as text."""
    text = clip(one_line(value), _CELL_LIMIT)
    return f"'{text}" if _LONG_NUMBER.fullmatch(text) else _FORMULA_START.sub(r"\1'", text)
