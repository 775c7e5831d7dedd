"""Acts by rule, for analyses that were saved without them or made by a model that has none."""

import re

GUESS_SCORE = 0.5
GUESSED = (
    "These analyses have no acts, so questions and promises are guessed from question marks and a few "
    "English words. For a better report, analyse the chat again with the default reply model."
)

_LINK = re.compile(r"https?://\S+")
_QUESTION_MARK = re.compile("[?？؟]")
_PROMISE = re.compile(
    r"\b(?:i['\u2019]ll|i will(?! not)|i can(?!['\u2019]t| not)|let me(?! know)|will do)\b", re.I
)


def guess_act(text: str, follows_question: bool) -> str:
    """`follows_question` says that the message replies to someone else's question."""
    if _PROMISE.search(text):
        return "offer"
    if _QUESTION_MARK.search(_LINK.sub("", text)):
        return "question"
    return "answer" if follows_question else "statement"
