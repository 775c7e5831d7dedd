"""For models without a pointer: tells by rule that a set reply, such as "will do", takes over a verb."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from .polar_nodes import REPLY, NodeReference
from .text_words import CLAUSE_ENDS, HAN

_HELPER = r"(do|does|did|will|wo|can|ca|have|has|am|is|are|was)( ?n't| not)?"
_ECHO = re.compile(
    rf"will do|(all |already )?done|on it|me (too|neither)|same( here)?|(so|neither|nor) {_HELPER} i|"
    r"我 ?也 ?(是|一样)|(已经 ?)?(搞定|办好|弄好) ?了?"
)
_ANSWER = re.compile(
    rf"yes( please)?|yeah|yep|no|nope|not yet|sure|of course|(i|we|it|he|she|they) {_HELPER}|"
    r"好 ?[的啊呀]?|行|可以|没 ?问题|是 ?的?|对|(还 ?)?没 ?有?|不 ?(行|是)"
)
_ASKING = frozenset(["?", "？", "吗", "吧", "请", "please", "pls"])
_RELIABILITY = 0.5


def short_replies(words: Sequence[str], verbs: Sequence[int], first: int) -> Iterator[NodeReference]:
    """For the turns from node `first` on. `words` is in lower case, with "" for a speaker token."""
    openings = [node for node, word in enumerate(words) if not word]
    for before, own in pairwise(openings):
        if own + 1 < first:
            continue
        reply = " ".join(words[own + 1 : _clause_end(words, own + 1)]).replace("’", "'")
        asks = [node for node in range(before, own) if words[node] in _ASKING]
        if not (_ECHO.fullmatch(reply) or (asks and _ANSWER.fullmatch(reply))):
            continue
        # The first verb of the clause that asks, or else of the last clause that has one.
        earlier = [verb for verb in verbs if before < verb < own]
        asked = [
            verb for verb in earlier if asks and _clause_end(words, verb) == _clause_end(words, asks[-1])
        ]
        if choices := asked or earlier:
            end = _clause_end(words, choices[-1])
            start = next(verb for verb in choices if _clause_end(words, verb) == end)
            while re.match(f"[{HAN}]", words[start - 1]) and words[start - 1] not in "你您我请":
                start -= 1  # a Chinese verb's time, place and object may stand before it
            end -= words[end - 1] in _ASKING
            yield {"node": own + 1, "kind": REPLY, "start": start, "end": end, "score": _RELIABILITY}


def _clause_end(words: Sequence[str], node: int) -> int:
    ends = (end for end in range(node, len(words)) if not words[end] or words[end][0] in CLAUSE_ENDS)
    return next(ends, len(words))
