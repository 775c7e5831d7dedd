"""Splits raw text into words as the role corpora do, keeping each word's place in the text."""

import re
import unicodedata
from collections.abc import Iterator

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
FIRST_PERSON = frozenset(["i", "me", "my", "mine", "myself", "我", "我的", "我自己", "俺", "本人"])
SECOND_PERSON = frozenset(["you", "u", "your", "yours", "yourself", "你", "你的", "你自己", "您"])
CLAUSE_ENDS = frozenset(".,;:!?…。，；：！？")
_LETTER = rf"(?:[^\W{HAN}]|[\u0300-\u036f])"
_WORD = re.compile(
    rf"(?P<han>[{HAN}](?:[{HAN}]|(?<=第)\d+)*|\d+[年月日号届岁点分万亿][{HAN}]*)"
    r"|(?:https?://|www\.)[!-~]*[a-z0-9/]"
    rf"|{_LETTER}+?(?=n['’]t\b)|n['’]t\b|(?<=\w)['’](?:s|m|d|re|ve|ll)\b"
    rf"|{_LETTER}+(?:(?:[./@]|(?<=\d)[:,](?=\d)){_LETTER}+)*"
    r"|(?P<mark>\S)(?P=mark)*",
    re.IGNORECASE,
)


def split_words(text: str) -> list[tuple[int, int]]:
    """The start and end of each word. Chinese is cut by jieba, and "don't" becomes "do" and "n't"."""
    spans: list[tuple[int, int]] = []
    for match in _WORD.finditer(text):
        if match["han"]:
            spans += _chinese(match["han"], match.start())
        elif unicodedata.category(match[0][0]) not in ("Cf", "Cc", "Mn", "Cs"):
            spans.append(match.span())
    return spans


def _chinese(run: str, start: int) -> Iterator[tuple[int, int]]:
    try:
        import rjieba
    except ImportError as error:
        raise ImportError("Chinese text needs a word splitter: pip install rjieba") from error
    begin = start
    for word in rjieba.cut(run):
        start += len(word)
        if not word.isdecimal() and word != "第":  # a number stays with its unit, as in 2009年
            yield begin, start
            begin = start
    if begin < start:
        yield begin, start
