"""The parts of an analysis that every view reads alike."""

import math
import re
from collections.abc import Mapping
from string import ascii_uppercase
from typing import Any

Analysis = Mapping[str, Any]
Key = tuple[str | None, str | None]

CONFIDENT = 0.6
"""Scores below this are shown as unsure."""

_TIMESTAMP = re.compile(r"(?P<day>\d{4}-\d\d-\d\d)?[T ]?(?P<time>\d\d?:\d\d)?")


def key(analysis: Analysis, message_id: str | None) -> Key:
    """Identify a message that `analysis` names. Ids are unique only within a channel."""
    return analysis.get("channel"), message_id


def thread_key(analysis: Analysis) -> Key | None:
    """Identify the message's thread, if it is in one."""
    thread = analysis.get("thread")
    return None if thread is None or is_system(analysis) else key(analysis, thread)


def thread_label(number: int) -> str:
    """A, B, ..., Z, AA, AB, ... for 0, 1, ..."""
    rest, letter = divmod(number, len(ascii_uppercase))
    return (thread_label(rest - 1) if rest else "") + ascii_uppercase[letter]


def is_system(analysis: Analysis) -> bool:
    """Whether this is a join, a call or another event."""
    return analysis.get("kind") == "system"


def is_unsure(score: float | None) -> bool:
    """Whether a model gave this score with little confidence."""
    return score is not None and score < CONFIDENT


def rounded_down(score: float | None) -> float | None:
    """To a whole percent, so that an unsure score stays unsure. JSON has no NaN."""
    return math.floor(score * 100 + 1e-9) / 100 if score is not None and math.isfinite(score) else None


def day_and_time(analysis: Analysis) -> tuple[str, str]:
    """The date and the hour and minute, each empty where the timestamp lacks it."""
    match = _TIMESTAMP.match(analysis.get("timestamp") or "")
    return (match["day"] or "", match["time"] or "") if match else ("", "")


def bot_note(analysis: Analysis) -> str:
    """Say that the message is probably meant for the bot, and why; otherwise nothing."""
    probability = analysis.get("for_bot") or 0.0
    if not probability >= 0.5:
        return ""
    reason = analysis.get("for_bot_reason")
    return f"for bot {probability:.0%}" + (f", {reason}" if reason else "")
