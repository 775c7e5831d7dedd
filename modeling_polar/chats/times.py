"""Timestamps in ISO 8601, with the order of day and month decided once per file."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from itertools import pairwise

from .errors import ChatError, quoted, warn, warn_once
from .stamps import ORDERS, Stamp, parse_stamp, to_date

_UNIX_TIME = re.compile(r"\d{9,19}(?:\.\d{1,9})?")
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def to_timestamp(value: object, place: str) -> str | None:
    """One value that stands alone: a date or time object, Unix time, or text that has a single reading."""
    if value is None or value == "" or value != value:
        return None
    stamp = _to_stamp(value)
    readings = {stamp.resolve(order) for order in ("dmy", "mdy")} if stamp else set()
    moments = [moment for moment in readings if moment is not None]
    if len(moments) != 1:
        raise ChatError(
            f"{place}: the timestamp {quoted(value)} is {'ambiguous' if moments else 'not a time'}; "
            "write it like 2025-03-14T21:05:00"
        )
    return _iso(moments[0])


def to_timestamps(values: Sequence[object], name: str, date_order: str | None) -> list[str | None]:
    """All of a file's times. Those that can't be read become None, under one warning."""
    stamps = [_to_stamp(value) for value in values]
    written = [
        (stamp.day, value)
        for stamp, value in zip(stamps, values, strict=True)
        if stamp and isinstance(stamp.day, tuple)
    ]
    if date_order is None:
        date_order = _infer_order(written, name)
    else:
        for numbers, value in written:
            if to_date(numbers, date_order) is None:
                raise ChatError(
                    f"{name}: the date {quoted(value)} doesn't fit --date-order {date_order}; "
                    "choose another order, or leave the flag out"
                )
    moments = [stamp.resolve(date_order) if stamp else None for stamp in stamps]
    unread = [
        quoted(value)
        for value, moment in zip(values, moments, strict=True)
        if moment is None and value not in (None, "")
    ]
    warn_once(name, "times that can't be read are left empty (write them like 2025-03-14 21:05)", unread)
    return [None if moment is None else _iso(moment) for moment in moments]


def parse_timestamp(timestamp: str) -> datetime | time:
    """The moment, or the time of day, in a message's `timestamp`."""
    return datetime.fromisoformat(timestamp) if "T" in timestamp else time.fromisoformat(timestamp)


def _to_stamp(value: object) -> Stamp | None:
    if isinstance(value, str):
        if not _UNIX_TIME.fullmatch(value.strip()):
            return parse_stamp(value)
        value = float(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        value = _from_unix_time(value)
    if isinstance(value, datetime):
        return Stamp(value.date(), value.timetz())
    if isinstance(value, date):
        return Stamp(value, None)
    return Stamp(None, value) if isinstance(value, time) else None


def _from_unix_time(number: float) -> datetime | None:
    """Seconds since 1970, or milli-, micro- or nanoseconds, told apart by size."""
    if not 0 <= number < 1e20:
        return None
    while number >= 1e11:
        number /= 1000
    return datetime.fromtimestamp(math.floor(number), UTC)


def _iso(moment: datetime | time) -> str:
    whole_milliseconds = moment.microsecond and not moment.microsecond % 1000
    return moment.isoformat(timespec="milliseconds" if whole_milliseconds else "auto")


def _infer_order(written: Sequence[tuple[tuple[int, int, int], object]], name: str) -> str:
    """The order that fits most dates. Among equals, the one that keeps the chat in sequence and short."""
    if not written:
        return ORDERS[0]
    distinct = list(dict.fromkeys(numbers for numbers, _ in written))
    readings = {order: [day for numbers in distinct if (day := to_date(numbers, order))] for order in ORDERS}
    most = max(map(len, readings.values()))
    if not most:
        return ORDERS[0]

    def strain(order: str) -> tuple[int, int]:
        days = readings[order]
        return sum(a > b for a, b in pairwise(days)), (max(days) - min(days)).days

    best, *others = sorted((order for order in ORDERS if len(readings[order]) == most), key=strain)
    # Nearly every dd/mm/yy date is also a yy/mm/dd date, so that rare order is no rival unless it wins.
    if rivals := [order for order in others if order != "ymd" and readings[order] != readings[best]]:
        example = next(
            value for numbers, value in written if to_date(numbers, best) != to_date(numbers, rivals[0])
        )
        warn(
            name,
            f"dates such as {quoted(example)} are ambiguous and were read {_ORDER_NAMES[best]}; "
            f"settle it with --date-order {best} or --date-order {rivals[0]}",
        )
    return best
