"""Leaves out "I" and "you" as people do in English chats: "forgot the bread", "want some?"."""

import random
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from datasets_scripts.corpus import Row
from datasets_scripts.role_rows import node_words, turn_starts

from ...models.polar_nodes import LISTENER
from .scheme import VERB, predicate_class

_OPENERS = frozenset(["ok", "yeah", "yes", "no", "sorry", "oh", "also", "but", "lol", "haha"])
_AFTER_I = frozenset(["am", "'m", "'ve"])
_BEFORE_YOU = frozenset(["do", "did", "are", "have"])
_SPELT_OUT = {"'ll": "will", "'d": "would"}


def unspoken_subjects(rows: Sequence[Row], share: float, seed: int) -> list[Row]:
    """`rows`, in which that share of the subjects that could go unsaid hand their roles to speaker tokens."""
    rng = random.Random(seed)
    return [_without(row, [cut for cut in _cuts(row) if rng.random() < share]) for row in rows]


def _cuts(row: Row) -> Iterator[tuple[range, int, int]]:
    """The nodes of a clause's opening subject with its helping verb, the subject's node, and its token."""
    words = [word.lower().replace("’", "'") for word in node_words(row["turns"])]
    starts, speakers = turn_starts(row["turns"]), [turn["speaker"] for turn in row["turns"]]
    verbs = {
        frame.get("head", frame["start"]) for frame in row["frames"] if predicate_class(row, frame) == VERB
    }
    alone = {
        span["start"]
        for frame in row["frames"]
        for span in frame["arguments"]
        if span["end"] == span["start"] + 1
    }
    for turn, (token, end) in enumerate(pairwise(starts)):
        others = (starts[index] for index in reversed(range(turn)) if speakers[index] != speakers[turn])
        listener = next(others, LISTENER)
        for node in range(token + 1, end - 2):
            if words[node - 1].isalnum() and words[node - 1] not in _OPENERS:
                continue
            if words[node] == "i":
                cut = range(node, node + 1 + (words[node + 1] in _AFTER_I)), node, token
            elif words[node] in _BEFORE_YOU and words[node + 1] == "you":
                cut = range(node, node + 2), node + 1, listener
            else:
                continue
            if cut[1] in alone and verbs.isdisjoint(cut[0]):
                yield cut


def _without(row: Row, cuts: Sequence[tuple[range, int, int]]) -> Row:
    dropped = sorted({node for nodes, _, _ in cuts for node in nodes})
    tokens = {(subject, subject + 1): token for _, subject, token in cuts}

    def moved(node: int) -> int:
        return node - bisect_left(dropped, node)

    def shifted(spans: Sequence[Row]) -> Iterator[Row]:
        for span in spans:
            token = tokens.get((span["start"], span["end"]))
            start, end = map(moved, (span["start"], span["end"]) if token is None else (token, token + 1))
            if start < end:
                head = {"head": moved(span["head"])} if "head" in span else {}
                yield span | {"start": start, "end": end} | head

    turns = []
    for turn, token in zip(row["turns"], turn_starts(row["turns"]), strict=False):
        words = [
            _SPELT_OUT.get(word.lower().replace("’", "'"), word) if node - 1 in dropped else word
            for node, word in enumerate(turn["words"], token + 1)
        ]
        kept = {
            name: [value for node, value in enumerate(values, token + 1) if node not in dropped]
            for name, values in (("words", words), ("pos", turn.get("pos", [])))
        }
        turns.append(turn | kept)
    frames = [frame | {"arguments": list(shifted(frame["arguments"]))} for frame in shifted(row["frames"])]
    return row | {"turns": turns, "frames": frames}
