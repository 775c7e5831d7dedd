"""How readers refuse a file, or report what they made of a doubtful one."""

import warnings
from collections.abc import Sequence


class ChatError(ValueError):
    """Input that can't be read. The message is one line: place, cause and remedy."""


class ChatWarning(UserWarning):
    """Input that was read, but with a guess or a repair that the user should know of."""


def warn(place: str, problem: str) -> None:
    """Issue a `ChatWarning` about a file, or a place in it."""
    warnings.warn(f"{place}: {problem}", ChatWarning, stacklevel=2)


def warn_once(name: str, problem: str, cases: Sequence[str]) -> None:
    """Sum up all cases of one problem, if there are any, in a single warning."""
    if cases:
        warn(name, f"{problem}: {listed(cases)}")


def listed(items: Sequence[str], shown: int = 3) -> str:
    """Name the first few items and count the rest."""
    rest = len(items) - shown
    return ", ".join(items[:shown]) + (f" and {rest:,} more" if rest > 0 else "")


def quoted(value: object, width: int = 40) -> str:
    """Show a user's value briefly, with line breaks and control characters escaped."""
    if isinstance(value, str):
        return repr(value if len(value) <= width else value[:width] + "…")
    short = isinstance(value, float | None) or (isinstance(value, int) and abs(value) < 10**width)
    return repr(value) if short else f"of type {type(value).__name__}"
