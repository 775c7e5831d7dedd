"""Timestamps in ISO 8601, with the order of day and month decided once per file."""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, time
from itertools import pairwise
from typing import TYPE_CHECKING

from .errors import ChatError, quoted, warn, warn_once
from .stamps import ORDERS, THAI_SHORT_YEARS, Stamp, parse_stamp, to_date

if TYPE_CHECKING:
    from .message import Message

EARLIEST_UNIX_TIME = 100_000_000

_UNIX_TIME = re.compile(r"\d{9,19}(?:\.\d{1,9})?")
_DIGITS_OF_A_DATE = (8, 12, 14, 17)
# Seconds may date from 1973 on, and finer units from 1990 on. All end in 2100.
_EARLIEST_FINE_TIME, _LATEST_UNIX_TIME = 631_152_000, 4_102_444_800
_PENDING = "?"
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def to_timestamp(value: object, place: str) -> str | None:
    """One value that stands alone: a date or time object, Unix time, or text that has a single reading."""
    if value is None or value == "" or value != value:
        return None
    # A caller's own clock may count seconds from any start.
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < EARLIEST_UNIX_TIME:
        value = datetime.fromtimestamp(math.floor(value), UTC)
    stamp = _to_stamp(value)
    readings = {stamp.resolve(order) for order in ("dmy", "mdy")} if stamp else set()
    moments = [moment for moment in readings if moment is not None]
    if len(moments) != 1:
        raise ChatError(
            f"{place}: the timestamp {quoted(value)} is {'ambiguous' if moments else 'not a time'}; "
            "write it like 2025-03-14T21:05:00"
        )
    return _iso(moments[0])


class Times:
    """Reads a file's times one by one. Dates such as 05/06/24 stay pending until all have been seen."""

    def __init__(self, name: str, date_order: str | None) -> None:
        self._name, self._order = name, date_order
        self._examples: dict[tuple[int, int, int], object] = {}
        self._unread: list[str] = []
        self._last = ""

    def read(self, value: object) -> str | None:
        """A timestamp that is final once its message has passed through `settle`."""
        if not (stamp := _to_stamp(value)):
            if value not in (None, ""):
                self._unread.append(quoted(value))
            return None
        day, written = stamp.day, _iso(stamp.clock or time())
        if isinstance(day, tuple):
            self._examples.setdefault(day, value)
            written = f"{_pending(day)}T{written}"
        elif day:
            written = f"{day}T{written}"
        if written != self._last:
            self._last = written
        return self._last

    def settle(self, messages: Sequence["Message"]) -> None:
        """Decide the order of day and month, and report in one warning the times that can't be read."""
        order = self._order or _infer_order(self._examples, self._name)
        days = {_pending(numbers): to_date(numbers, order) for numbers in self._examples}
        misfits = [quoted(value) for numbers, value in self._examples.items() if not days[_pending(numbers)]]
        if misfits and self._order:
            raise ChatError(
                f"{self._name}: the date {misfits[0]} doesn't fit --date-order {order}; "
                "choose another order, or leave the flag out"
            )
        for message in messages if days else ():
            pending, _, clock = (message["timestamp"] or "").partition("T")
            if pending in days:
                message["timestamp"] = f"{days[pending]}T{clock}" if days[pending] else None
        year = order.index("y")
        thai = [
            quoted(value) for numbers, value in self._examples.items() if numbers[year] in THAI_SHORT_YEARS
        ]
        warn_once(self._name, "two-digit years from 50 to 70 were read as Buddhist years", thai)
        problem = "times that can't be read are left empty (write them like 2025-03-14 21:05)"
        warn_once(self._name, problem, self._unread + misfits)
        self._examples, self._unread = {}, []


def parse_timestamp(timestamp: str) -> datetime | time:
    """The moment, or the time of day, in a message's `timestamp`."""
    return datetime.fromisoformat(timestamp) if "T" in timestamp else time.fromisoformat(timestamp)


def _pending(numbers: tuple[int, int, int]) -> str:
    return _PENDING + "/".join(map(str, numbers))


def _to_stamp(value: object) -> Stamp | None:
    if isinstance(value, str):
        if not _UNIX_TIME.fullmatch(value := value.strip()):
            return parse_stamp(value)
        value = int(value.partition(".")[0])
    if isinstance(value, int | float) and not isinstance(value, bool):
        if not 0 <= value < 1e20:
            return None
        digits = str(int(value))
        if len(digits) in _DIGITS_OF_A_DATE and (stamp := parse_stamp(digits)):
            return stamp
        value = _from_unix_time(int(value))
    if isinstance(value, datetime):
        return Stamp(value.date(), value.timetz())
    if isinstance(value, date):
        return Stamp(value, None)
    return Stamp(None, value) if isinstance(value, time) else None


def _from_unix_time(number: int) -> datetime | None:
    """Seconds since 1970, or milli-, micro- or nanoseconds, told apart by size."""
    earliest = EARLIEST_UNIX_TIME
    while number >= 1e11:
        number, earliest = number // 1000, _EARLIEST_FINE_TIME
    return datetime.fromtimestamp(number, UTC) if earliest <= number < _LATEST_UNIX_TIME else None


def _iso(moment: datetime | time) -> str:
    whole_milliseconds = moment.microsecond and not moment.microsecond % 1000
    return moment.isoformat(timespec="milliseconds" if whole_milliseconds else "auto")


def _infer_order(written: Mapping[tuple[int, int, int], object], name: str) -> str:
    """The order that fits most dates. Among equals, the one that keeps the chat in sequence and short."""
    if not written:
        return ORDERS[0]
    readings = {order: [day for numbers in written if (day := to_date(numbers, order))] for order in ORDERS}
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
            value
            for numbers, value in written.items()
            if to_date(numbers, best) != to_date(numbers, rivals[0])
        )
        warn(
            name,
            f"dates such as {quoted(example)} are ambiguous and were read {_ORDER_NAMES[best]}; "
            f"settle it with --date-order {best} or --date-order {rivals[0]}",
        )
    return best
