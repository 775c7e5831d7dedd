"""Make other people's text safe to show."""

import re

# Controls other than tab and line feed, line separators, bidi overrides and isolates, lone surrogates.
_HIDDEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W\d_\u3040-\u30ff\u4e00-\u9fff]+")


def visible(text: str) -> str:
    """Spell out each character that could drive a terminal or reorder text. Lines are kept."""
    return _HIDDEN.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """`visible`, with each run of white space as one space."""
    return " ".join(visible(text).split())


def clip(text: str, limit: int) -> str:
    """`text` in at most `limit` characters, ending in an ellipsis if it was cut."""
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def word_count(text: str) -> int:
    """Each Chinese or Japanese character counts as a word."""
    return len(_WORD.findall(text))


def counted(number: int, noun: str) -> str:
    """For instance "1 thread" or "1,200 threads"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
