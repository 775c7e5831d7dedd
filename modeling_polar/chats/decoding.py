"""A file's bytes in UTF-8, which takes less memory than its text: one emoji quadruples a string."""

import codecs

from .errors import ChatError, quoted, warn

_MARKED = ["utf_8", "utf_16", "utf_32"]
_UNICODE = [*_MARKED, "utf_16_le", "utf_16_be"]
# What Windows and spreadsheets save in. With cp1250, French chats go wrong.
_LEGACY = ["gb18030", "cp932", "cp950", "euc_kr", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"]


def to_utf8(data: bytes, name: str, encoding: str | None) -> bytes:
    """Convert from `encoding`, or else from the one that charset-normalizer finds. A guess is reported."""
    if not encoding:
        data, encoding = _guess(data, name)
    try:
        text = data.decode(encoding)
    except LookupError:
        raise ChatError(
            f"--encoding {quoted(encoding)} is unknown; use a name like utf-8 or cp1252"
        ) from None
    except ValueError as error:
        at = error.start if isinstance(error, UnicodeDecodeError) else 0
        raise ChatError(
            f"{_place(data, at, name)}: not valid {encoding} at byte {at:,}; repair that line, "
            "or give the encoding that the file was saved in with --encoding"
        ) from None
    if codecs.lookup(encoding).name == "utf-8":
        return data.removeprefix(codecs.BOM_UTF8).removeprefix(codecs.BOM_UTF8)
    return text.lstrip("\ufeff").encode(errors="replace")


def _guess(data: bytes, name: str) -> tuple[bytes, str]:
    from charset_normalizer import from_bytes

    # Left a choice, the library takes a short UTF-8 chat that is full of emoji for Chinese or Russian.
    sound = _sound_utf8(data, name)
    candidates = _UNICODE if sound else _UNICODE + _LEGACY
    matches = from_bytes(sound or data, cp_isolation=candidates, preemptive_behaviour=False)
    # A line or two of Chinese can fit Korean's encoding just as well, so a tie goes to Chinese.
    match = min(sorted(matches, key=lambda match: match.encoding != "gb18030"), default=None)
    encoding = match.encoding if match else "utf-8"
    if match and encoding not in _MARKED:
        warn(name, f"the encoding is not stated and was guessed to be {encoding}; settle it with --encoding")
    return sound or data, encoding


def _sound_utf8(data: bytes, name: str) -> bytes | None:
    """The data, if it is UTF-8. Bad bytes are replaced, as long as they don't outnumber its sound letters."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        text = data.decode(errors="replace")
        if 2 * text.count("\ufffd") > len(text) - len(text.encode("ascii", "ignore")):
            return None
        warn(_place(data, error.start, name), "bytes that are not UTF-8, here first, became U+FFFD")
        return text.encode()
    return data


def _place(data: bytes, at: int, name: str) -> str:
    line = data.count(b"\n", 0, at) + 1
    return f"{name}, line {line}"
