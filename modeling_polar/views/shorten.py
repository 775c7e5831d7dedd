"""Shorten a phrase to a width in terminal cells without losing its negation."""

from rich.cells import cell_len, set_cell_size

from .negation import NEGATION

_AFTER_NEGATION = 12


def shorten(text: str, width: int) -> str:
    """Cut `text` to about `width` cells. Each negation past the cut stays, with what it negates."""
    if cell_len(text) <= width:
        return text
    end = _cut(text, 0, width - 1)
    kept = text[:end]
    for match in NEGATION.finditer(text):
        if match.end() < end:
            continue
        start, stop = max(end, match.start()), _cut(text, match.end(), _AFTER_NEGATION)
        kept += text[end:stop] if not text[end:start].strip() else f"… {text[start:stop]}"
        end = max(end, stop)
    return kept + ("…" if end < len(text) else "")


def _cut(text: str, start: int, width: int) -> int:
    """The index at most `width` cells past `start`, at the end of a word if one is near."""
    piece = set_cell_size(text[start : start + width], width).rstrip()
    end = start + len(piece)
    if end < len(text) and text[end] != " " and (space := piece.rfind(" ")) >= width // 3:
        return start + space
    return end
