"""The English sentences of a window's nodes, for models that were trained on one sentence at a time."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from .polar_nodes import NodeFrame, Nodes
from .polar_windows import SENTENCE_ENDS

_ABBREVIATION = re.compile(r"mrs?|ms|dr|prof|st|jr|sr|inc|corp|ltd|vs|etc|[a-hj-tv-z]|(\w\.)+\w")


class Sentences:
    """`words` has each node's word in lower case, or "" for a speaker token; `numbers` has its sentence."""

    def __init__(self, turns: Sequence[Mapping[str, Any]]) -> None:
        words = self.words = [word.lower() for word in Nodes(turn["words"] for turn in turns).words()]
        self._between = [
            not word or (word in SENTENCE_ENDS and not (word == "." and _ABBREVIATION.fullmatch(before)))
            for before, word in zip(["", *words], words, strict=False)
        ]
        pairs = zip([True, *self._between], self._between, strict=False)
        self.numbers = list(accumulate(int(before and not here) for before, here in pairs))

    def confine(self, frame: NodeFrame) -> None:
        """Cut the frame's arguments down to its own sentence. Omitted participants stay."""
        own, kept = self.numbers[frame["start"]], []
        for span in frame["arguments"]:
            nodes = [
                node
                for node in range(span["start"], span["end"])
                if not self.words[node] or (self.numbers[node] == own and not self._between[node])
            ]
            if nodes:
                kept.append(span | {"start": nodes[0], "end": nodes[-1] + 1})
        frame["arguments"] = kept
