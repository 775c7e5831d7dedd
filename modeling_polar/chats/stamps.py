"""One written date and time, taken apart. Which number is the day is left to `times`."""

import re
import warnings
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo

DATE = r"\d{1,4}[./年년-] ?\d{1,2}[./月월-] ?\d{1,4}"
CLOCK = r"\d{1,2}(?:[:.]| h )\d\d(?:[:.]\d\d(?:[.,]\d{1,9})?)?"
ORDERS = ("dmy", "mdy", "ymd")

_LONGEST = 80
_DATE = re.compile(rf"(?<![\d:]){DATE}(?![\d:])")
_CLOCK = re.compile(rf"(?<!\d){CLOCK}(?!\d)")
_NUMBER = re.compile(r"\d+")
_ZONE = re.compile(r"(?:UTC|GMT)? ?([+-]\d\d:?\d\d)|\b(?:UTC|GMT|Z)\b")
_NOISE = re.compile(
    r"\b(?:[A-Z]{1,3}T|(?i:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}|at|um|uhr|om|klo?|à|às|г|ч|น))\b"
    r"|[\W日일T]"
)
_THAI_ERA = 543

# For each word that marks a part of the day, the first of the twelve hours it can stand for.
_FIRST_HOUR = {
    word: hour
    for hour, words in {
        0: "am vorm morgens vormittags fm öö sa pg πμ дп ص 上午 凌晨 清晨 早上 午前 오전 "
        "damanhã damadrugada delamañana delamadrugada inthemorning",
        11: "mittags 中午 noon",
        12: "pm nachm nachmittags abends em ös ch ptg μμ пп م 下午 傍晚 晚上 午後 오후 "
        "datarde danoite delatarde delanoche intheafternoon intheevening",
        18: "nachts atnight night",
    }.items()
    for word in words.split()
}


@dataclass(frozen=True, slots=True)
class Stamp:
    """A time of day and a date, either of which may be missing. `day` may be three numbers as written."""

    day: date | tuple[int, int, int] | None
    clock: time | None

    def resolve(self, order: str) -> datetime | time | None:
        """The moment this stands for when dates are written in `order`; None if there is no such day."""
        if self.day is None:
            return self.clock
        day = to_date(self.day, order) if isinstance(self.day, tuple) else self.day
        return datetime.combine(day, self.clock or time()) if day else None


def to_date(numbers: tuple[int, int, int], order: str) -> date | None:
    """The date that three numbers spell in `order`, if they spell one."""
    year, month, day = (numbers[order.index(field)] for field in "ymd")
    if year < 100:
        year += 2000 if year < 70 else 1900
    elif 2500 < year < 2700:
        year -= _THAI_ERA
    try:
        return date(year, month, day) if year >= 1900 else None
    except ValueError:
        return None


def parse_stamp(text: str) -> Stamp | None:
    """Take a written date, time or both apart. None if any of it is not understood."""
    text = " ".join(text.split())
    if not text or len(text) > _LONGEST:
        return None
    try:
        if text[:4].isdigit() and text[4:5] == "-" and text[-1].isdigit():
            moment = datetime.fromisoformat(text)
            return Stamp(moment.date(), moment.timetz())
    except ValueError:
        pass
    try:
        return _parse_numeric(text) or _parse_with_month_name(text)
    except (ValueError, ArithmeticError):
        return None


def _parse_numeric(text: str) -> Stamp | None:
    day: date | tuple[int, int, int] | None = None
    if found := _DATE.search(text):
        first, second, third = map(int, _NUMBER.findall(found[0]))
        day = (first, second, third) if first < 100 else to_date((first, second, third), "ymd")
        if day is None:
            raise ValueError(text)
        text = f"{text[: found.start()]} {text[found.end() :]}"
    if not (found := _CLOCK.search(text)):
        return Stamp(day, None) if day and not _NOISE.sub("", text) else None

    before, after = text[: found.start()], text[found.end() :]
    zone: tzinfo | None = None
    if offset := _ZONE.search(after):
        zone = datetime.strptime(offset[1], "%z").tzinfo if offset[1] else UTC
        after = after.replace(offset[0], "")
    hour, minute, *rest = _NUMBER.findall(found[0])
    hours = int(hour)
    if word := _NOISE.sub("", f"{before} {after}").lower():
        if word not in _FIRST_HOUR:
            return None
        if hours <= 12:
            hours = (_FIRST_HOUR[word] + (hours - _FIRST_HOUR[word]) % 12) % 24
    seconds, fraction = [*rest, "0", "0"][:2]
    return Stamp(day, time(hours, int(minute), int(seconds), int(fraction.ljust(6, "0")[:6]), zone))


def _parse_with_month_name(text: str) -> Stamp | None:
    if not re.search("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", text, re.IGNORECASE):
        return None
    from dateutil import parser

    # The parser fills gaps from its default, so two defaults expose a date that is incomplete.
    with warnings.catch_warnings(action="ignore"):
        one, other = (parser.parse(text, default=datetime(2000 + n, n, n)) for n in (1, 3))
    one.utcoffset()  # Raises ValueError for an offset of a day or more.
    return Stamp(one.date(), one.timetz()) if one == other else None
