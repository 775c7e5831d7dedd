"""Bytes to text."""

import codecs

from .errors import ChatError, quoted, warn

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
# What Windows and spreadsheets save in, likeliest first: short files often fit several equally well.
_CANDIDATES = [
    *("utf_16_le", "utf_16_be", "cp1252", "gb18030", "cp1251", "cp932", "cp949"),
    *("cp950", "cp1250", "cp1254", "cp1253", "cp1255", "cp1256"),
]
# UTF-16 can pass for UTF-8, but then has a zero byte for every space and line end.
_ZERO_SHARE = 0.05


def decode(data: bytes, name: str, encoding: str | None) -> str:
    """Decode by `encoding`, else by byte-order mark, else as UTF-8, else by a guess that is reported."""
    stated = encoding or next((codec for mark, codec in _MARKS.items() if data.startswith(mark)), None)
    if stated is None and data.count(0) > max(2, _ZERO_SHARE * len(data)):
        return _guess(data, name)
    try:
        return data.decode(stated or "utf-8").lstrip("\ufeff")
    except LookupError:
        raise ChatError(f"--encoding {quoted(stated)} is unknown; use a name like utf-8 or cp1252") from None
    except ValueError as error:
        if stated is None:
            return _guess(data, name)
        where = f" at byte {error.start:,}" if isinstance(error, UnicodeDecodeError) else ""
        raise ChatError(f"{name}: not valid {stated}{where}; name its encoding with --encoding") from None


def _guess(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    guesses = [
        (match.chaos, -match.coherence, _CANDIDATES.index(codec), codec)
        for match in from_bytes(data, cp_isolation=_CANDIDATES, preemptive_behaviour=False)
        for codec in match.could_be_from_charset
        if codec in _CANDIDATES
    ]
    if not guesses:
        raise ChatError(f"{name}: not text in a known encoding; if it is a chat, name one with --encoding")
    codec = min(guesses)[-1]
    warn(name, f"the encoding is not stated and was guessed to be {codec}; settle it with --encoding")
    return decode(data, name, codec)
