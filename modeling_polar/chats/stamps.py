"""One written date and time, taken apart. Which number is the day is left to `times`."""

import re
import warnings
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from functools import lru_cache

DATE = r"\d{1,4}[./年년-] ?\d{1,2}[./月월-] ?\d{1,4}"
CLOCK = r"\d{1,2}(?:[:.]| h )\d\d(?:[:.]\d\d(?:[.,]\d{1,9})?)?"
DAY_PART = r"(?:[AaPp]\.?\s?[Mm]\b\.?|vorm\.|nachm\.)"
ORDERS = ("dmy", "mdy", "ymd")

_LONGEST = 120
_DATE = re.compile(rf"(?<![\d:]){DATE}(?![\d:])")
_CLOCK = re.compile(rf"(?<!\d){CLOCK}(?!\d)")
_NUMBER = re.compile(r"\d+")
_COMPACT = re.compile(
    r"((?:19|20|25)\d\d)(\d\d)(\d\d)(?:[T _-]?(\d\d):?(\d\d)(?::?(\d\d)\.?(\d{3})?)?)?(?!\d)"
)
_UNITS = re.compile(r"(\d{1,2}) ?[時时시] ?(\d{1,2}) ?[分분](?: ?(\d{1,2}) ?[秒초])?")
# An offset follows a zone's letters or a time of day. JavaScript adds the zone's name in brackets.
_ZONE = re.compile(
    r"(?:\(?(?<![A-Za-z])(?:UTC|(?!OCT|SEPT)[A-Z]{2,3}T)"
    r"|(?P<clock>\d(?::|T\d{4}| \d\d?\.)[\d:.,]++(?: ?[AaPp][Mm])?)) ?"
    r"(?P<sign>[+−-])(?P<hours>\d{1,2})(?::?(?P<minutes>\d\d))?(?![\d:])\)?(?: \([^\d()]*\))?"
    r"|(?<![A-Za-z])(?:UTC|GMT|Z)(?![A-Za-z])"
)
_NOISE = re.compile(
    r"\b(?:[A-Z]{1,3}T|(?i:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}|at|um|uhr|om|klo?|à|às|г|ч|น"
    r"|a las?|alle(?: ore)?|в|pukul|เวลา))\b"
    r"|(?:星期|周|週)[一二三四五六日天]|[月火水木金土日]曜日|[월화수목금토일]요일|\([月火水木金土日월화수목금토일]\)"
    r"|[\W日일T]"
)
_THAI_ERA = 543
# Written with two digits, these would lie in the future, and are what Thai phones write for 2007 to 2027.
THAI_SHORT_YEARS = range(50, 71)

# English, German, Spanish, French, Italian, Portuguese, Dutch, Indonesian, Russian and Thai.
_MONTHS = (
    "january januar enero janvier gennaio janeiro januari января มกราคม มค",
    "february februar febrero février febbraio fevereiro februari февраля กุมภาพันธ์ กพ",
    "march märz marzo mars março maart mrt maret марта มีนาคม มีค",
    "april abril avril aprile апреля เมษายน เมย",
    "may mai mayo maggio maio mei мая พฤษภาคม พค",
    "june juni junio juin giugno junho июня มิถุนายน มิย",
    "july juli julio juillet luglio julho июля กรกฎาคม กค",
    "august agosto août augustus agustus августа สิงหาคม สค",
    "september septiembre septembre settembre setembro сентября กันยายน กย",
    "october oktober octubre octobre ottobre outubro октября ตุลาคม ตค",
    "november noviembre novembre novembro ноября พฤศจิกายน พย",
    "december dezember diciembre décembre dicembre dezembro desember декабря ธันวาคม ธค",
)
_MONTH = {
    name[:length]: number
    for number, names in enumerate(_MONTHS, 1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"
}
_NAMED_DATES = (
    re.compile(
        r"\D*(?P<day>\d{1,2})\.? (?:de )?(?P<month>[^\s\d,]+),? (?:de |พ\.ศ\. )?(?P<year>\d{4})(?!\d)"
    ),
    re.compile(r"(?:\D* )?(?P<month>[^\s\d,]+) (?P<day>\d{1,2}),? (?P<year>\d{4})(?!\d)"),
)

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
    if year in THAI_SHORT_YEARS:
        year += 2500
    elif year < 100:
        year += 2000 if year < 70 else 1900
    year = _common_era(year)
    try:
        return date(year, month, day) if year >= 1900 else None
    except ValueError:
        return None


@lru_cache(maxsize=256)
def parse_stamp(text: str) -> Stamp | None:
    """Take a written date, time or both apart. None if any of it is not understood."""
    text = " ".join(text.split())
    if not text or len(text) > _LONGEST:
        return None
    try:
        if text[:4].isdigit() and text[4:5] == "-" and text[-1].isdigit() and text < "25":
            moment = datetime.fromisoformat(text)
            return Stamp(moment.date(), moment.timetz())
    except ValueError:
        pass
    try:
        text, zone = _split_zone(text)
        stamp = _parse_numeric(_in_usual_spelling(text)) or _parse_with_month_name(text)
    except (ValueError, ArithmeticError):
        return None
    return Stamp(stamp.day, stamp.clock.replace(tzinfo=zone)) if stamp and stamp.clock and zone else stamp


def _common_era(year: int) -> int:
    return year - _THAI_ERA if 2500 < year < 2700 else year


def _in_usual_spelling(text: str) -> str:
    """Rewrite 20250314210500, 14. März 2025 and 21時05分 with numbers and separators."""
    if compact := _COMPACT.match(text):
        year, month, day, hour, minute, second, fraction = compact.groups("00")
        return f"{year}-{month}-{day} {hour}:{minute}:{second}.{fraction:0<3} {text[compact.end() :]}"
    for spelling in _NAMED_DATES:
        if (named := spelling.match(text)) and (
            number := _MONTH.get(named["month"].replace(".", "").lower())
        ):
            text = f"{named['year']}-{number:02}-{named['day']:0>2} {text[named.end() :]}"
            break
    return _UNITS.sub(lambda clock: f" {clock[1]}:{clock[2]:0>2}:{clock[3] or 0:0>2} ", text)


def _split_zone(text: str) -> tuple[str, timezone | None]:
    """Take the offset out. dateutil would read GMT+8 as POSIX does, eight hours behind."""
    if not (found := _ZONE.search(text)):
        return text, None
    offset = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
    rest = f"{text[: found.start()]}{found['clock'] or ''} {text[found.end() :]}"
    return rest, timezone(offset if found["sign"] == "+" else -offset)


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
    hour, minute, *rest = _NUMBER.findall(found[0])
    hours = int(hour)
    if word := _NOISE.sub("", f"{before} {after}").lower():
        if word not in _FIRST_HOUR:
            return None
        if hours <= 12:
            hours = (_FIRST_HOUR[word] + (hours - _FIRST_HOUR[word]) % 12) % 24
    seconds, fraction = [*rest, "0", "0"][:2]
    return Stamp(day, time(hours, int(minute), int(seconds), int(fraction.ljust(6, "0")[:6])))


def _parse_with_month_name(text: str) -> Stamp | None:
    if not re.search("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", text, re.IGNORECASE):
        return None
    from dateutil import parser

    # The parser fills gaps from its default, so two defaults expose a date that is incomplete.
    with warnings.catch_warnings(action="ignore"):
        one, other = (parser.parse(text, default=datetime(2000 + n, n, n)) for n in (1, 3))
    one.utcoffset()  # Raises ValueError for an offset of a day or more.
    return Stamp(one.date().replace(_common_era(one.year)), one.timetz()) if one == other else None
