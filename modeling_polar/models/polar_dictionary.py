"""Chinese verbs by dictionary. The role corpora label few kinds of verb, so models miss everyday ones."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from .text_words import CLAUSE_ENDS, HAN

# Helping verbs, and greetings that the dictionary lists as verbs.
_NO_PREDICATES = "要 会 能 可以 可能 应该 得 没 没有 请 是不是 收到 再见 拜拜 谢 抱歉"
_NO_PREDICATE = frozenset(_NO_PREDICATES.split())
_HAN = re.compile(f"[{HAN}]")


def dictionary_verbs(words: Sequence[str], found: Collection[int]) -> Iterator[int]:
    """The verbs of each clause that has no node of `found`. `words` has "" for a speaker token."""
    for between, group in groupby(
        range(len(words)), lambda node: not words[node] or words[node][0] in CLAUSE_ENDS
    ):
        clause = list(group)
        if not between and not any(node in found for node in clause):
            verbs = [node for node in clause if _is_verb(words[node])]
            # Many words are nouns too. One that opens its clause straight before a verb is the subject.
            yield from verbs[verbs[:2] == [clause[0], clause[0] + 1] and len(words[clause[0]]) > 1 :]


def _is_verb(word: str) -> bool:
    if not _HAN.match(word) or word in _NO_PREDICATE:
        return False
    try:
        import rjieba
    except ImportError as error:
        raise ImportError("Chinese text needs a dictionary: pip install rjieba") from error
    return [tag for _, tag in rjieba.tag(word)] == ["v"]
