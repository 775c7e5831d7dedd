"""Find negation in English and Chinese, so that a summary never says the opposite of its message."""

import re

_ENGLISH = (
    r"\b(?:not|never|cannot|no longer|\w*n['\u2019]t"
    r"|(?:do|does|did|is|are|was|were|has|have|had|ca|wo|could|would|should)nt)\b"
)
# The look-arounds rule out words that merely hold the character, such as 不错 and 特别.
_CHINESE = (
    r"(?:(?<!不得)不(?![错少过但仅管断久得])|没有?|从未|尚未|并未|无法"
    r"|(?<![特分区告个性级类差识辨派])别(?![人的]))"
)
# Questions such as 是不是 and 有没有 deny nothing.
_QUESTION = re.compile(r"(\w{1,2})[不没]\1")

NEGATION = re.compile(
    rf"{_ENGLISH}|\b(?:no|none|nobody|nothing|nowhere|neither|nor|without)\b|{_CHINESE}", re.IGNORECASE
)
_BEFORE = re.compile(
    rf"(?:{_ENGLISH}(?:\s+(?:really|even|ever|yet|quite|actually|be|been))*\s+"
    rf"|{_CHINESE}(?:是很|怎么|[太大很会能想要再曾用]){{0,2}}\s*)\Z",
    re.IGNORECASE,
)
_AFTER = re.compile(r"n['\u2019]t\b|\s+(?:not|never)\b(?!\s+(?:to|only|just)\b)", re.IGNORECASE)
_COPULAS = frozenset({"am", "is", "are", "was", "were", "'m", "'s", "'re"})
_REACH = 40


def negation_beside(text: str, start: int, end: int) -> tuple[int, int] | None:
    """The span of a negation that touches the predicate `text[start:end]`.

    Some role sets, the Chinese one among them, have no label for negation.
    """
    window = max(0, start - _REACH)
    if match := _BEFORE.search(text, window, start):
        questions = _QUESTION.finditer(text, window, end)
        if not any(question.start() < match.start() < question.end() for question in questions):
            return match.start(), match.start() + len(match[0].rstrip())
    if text[start:end].lower().replace("\u2019", "'") in _COPULAS and (match := _AFTER.match(text, end)):
        return match.end() - len(match[0].lstrip()), match.end()
    return None
