"""What the terminal and the page say under a message: what it borrows, and what went unread."""

import re

from .fields import Analysis, is_unsure
from .text import clip, one_line, word_count

NO_ROLES = "Who did what is found only in English and Chinese, so it is missing in other languages"

_FOREIGN = "roles: no starter knows this language"
_LONG_FOR_REPLIES = re.compile(r"replies: only the first (\d+) tokens were read")
_LONG_FOR_ROLES = re.compile(r"roles: only the first (\S+) characters were read")
# Such a word is an address or a hash. Its span is whole, though the model read only its start.
_LONG_WORD = re.compile(r"roles: only the start of the word at .*")
_NOT_PROSE = re.compile(r"```.*?```|https?://\S+", re.DOTALL)
_CONTEXT = 40


def resolved_note(analysis: Analysis) -> str:
    """The stretch of `resolved_text` around its additions; nothing if it adds none."""
    text, resolved = analysis.get("text") or "", analysis.get("resolved_text")
    if not resolved or resolved == text:
        return ""
    same_start = _common_length(text, resolved)
    same_end = _common_length(text[same_start:][::-1], resolved[::-1])
    start, end = max(same_start - _CONTEXT, 0), len(resolved) - same_end + _CONTEXT
    return clip(one_line("…" * (start > 0) + resolved[start:end] + "…" * (end < len(resolved))), 300)


def _common_length(text: str, longer: str) -> int:
    return next((at for at, (a, b) in enumerate(zip(text, longer, strict=False)) if a != b), len(text))


def lacks_roles(analysis: Analysis) -> bool:
    """Whether its language has no role model. That is worth saying once, and not under each message."""
    return _FOREIGN in (analysis.get("left_out") or ())


def unread_notes(analysis: Analysis) -> list[str]:
    """`left_out` in plain words, less the parts that change nothing that is shown."""
    return list(filter(None, (_unread_note(part, analysis) for part in analysis.get("left_out") or ())))


def _unread_note(part: str, analysis: Analysis) -> str:
    if part == _FOREIGN or _LONG_WORD.fullmatch(part):
        return ""
    if match := _LONG_FOR_ROLES.fullmatch(part):
        return f"Actions were sought only in the first {match[1]} characters."
    if not (match := _LONG_FOR_REPLIES.fullmatch(part)):
        return f"Not read: {one_line(part)}"
    text = analysis.get("text") or ""
    if text.rstrip().endswith(("?", "？")) and analysis.get("act") not in (None, "question", "request"):
        return "Only the start of this long message was read, so its last question is not counted."
    # Most cuts fall in an address or a pasted log, which would have told the model no more.
    is_guess = analysis.get("reply_to") is not None and is_unsure(analysis.get("reply_score"))
    if is_guess and word_count(_NOT_PROSE.sub(" ", text)) > int(match[1]):
        return "Only the start of this long message was read, so it may answer another one."
    return ""
