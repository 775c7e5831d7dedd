"""Stretches a few labelled dialogues: their names are swapped, and some are joined late."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from datasets_scripts.corpus import Row
from datasets_scripts.role_rows import node_words, turn_starts

Name = tuple[str, ...]
Slot = tuple[Name, str]  # a predicate's words and a role

_MAX_NAME_WORDS = 4
_MAX_NAME_DIALOGUES = 3  # a word of more dialogues than this is not a name
_SWAP_SHARE = 0.7
_LATE_SHARE = 0.5
_PRONOUNS = frozenset(["他", "她", "它", "他们", "她们", "它们", "he", "him", "she", "it", "they", "them"])


def varied_dialogues(rows: Sequence[Row], copies: int, seed: int) -> list[Row]:
    """`copies` versions of each row, and for some of them an excerpt too.

    A name gives way to one that has the same role with the same verb elsewhere, so people stay people.
    """
    rng = random.Random(seed)
    spread = Counter(word for row in rows for word in set(node_words(row["turns"])))
    found = [_names(row, spread) for row in rows]
    fillers: dict[Slot, list[Name]] = defaultdict(list)
    for names in found:
        for name, slots in names.items():
            for slot in slots:
                fillers[slot].append(name)

    varied = []
    for row, names in [*zip(rows, found, strict=True)] * copies:
        for name, slots in names.items():
            choices = [fillers[slot] for slot in slots if len(fillers[slot]) > 1]
            if choices and rng.random() < _SWAP_SHARE:
                row = swap_name(row, name, rng.choice(min(choices, key=len)))
        varied.append(row)
        if rng.random() < _LATE_SHARE and (late := list(excerpts(row))):
            varied.append(rng.choice(late))
    return varied


def _words(nodes: list[str], span: Row) -> Name:
    return tuple(nodes[span["start"] : span["end"]])


def _places(nodes: list[str], name: Name) -> list[int]:
    return [start for start in range(len(nodes)) if tuple(nodes[start : start + len(name)]) == name]


def _names(row: Row, spread: Counter[str]) -> dict[Name, list[Slot]]:
    """The short, rare phrases that are an argument in a later turn, with every slot that they fill."""
    nodes = node_words(row["turns"])
    slots: dict[Name, dict[Slot, None]] = defaultdict(dict)
    recalled = set()
    for frame in row["frames"]:
        for span in frame["arguments"]:
            name = _words(nodes, span)
            if all(name) and len(name) <= _MAX_NAME_WORDS and spread[name[-1]] <= _MAX_NAME_DIALOGUES:
                slots[name][_words(nodes, frame), span["role"]] = None
                if "" in nodes[span["end"] : frame["start"]]:
                    recalled.add(name)
    return {name: list(filled) for name, filled in slots.items() if name in recalled}


def swap_name(row: Row, old: Name, new: Name) -> Row:
    """`row` with `new` for every `old`; unchanged if one of them holds a predicate or a span's edge."""
    nodes = node_words(row["turns"])
    places = _places(nodes, old)
    spans = [span for frame in row["frames"] for span in frame["arguments"]]
    edges = {span[edge] for span in [*spans, *row["frames"]] for edge in ("start", "end")} | set(places)
    predicates = {node for frame in row["frames"] for node in range(frame["start"], frame["end"])}
    if any(at in predicates or edges.intersection(range(at + 1, at + len(old))) for at in places):
        return row

    def moved(node: int) -> int:
        return node + (len(new) - len(old)) * sum(place < node for place in places)

    for place in reversed(places):
        nodes[place : place + len(old)] = new
    bounds = pairwise(map(moved, turn_starts(row["turns"])))
    return row | {
        "turns": [
            turn | {"words": nodes[start + 1 : end], "pos": []}
            for turn, (start, end) in zip(row["turns"], bounds, strict=True)
        ],
        "frames": _renumbered(row["frames"], moved),
    }


def excerpts(row: Row) -> Iterator[Row]:
    """Runs of turns in which a pronoun has lost its antecedent, and so takes the role itself.

    A run ends before the first turn with an argument that nothing in the run can stand in for.
    """
    nodes, starts = node_words(row["turns"]), turn_starts(row["turns"])
    for first in range(1, len(row["turns"])):
        frames: list[Row] = []
        end, orphaned = first, False
        for turn in range(first, len(row["turns"])):
            own = [frame for frame in row["frames"] if starts[turn] < frame["start"] < starts[turn + 1]]
            kept = [cut for frame in own if (cut := _within(row, frame, first, turn))]
            if len(kept) < len(own):
                break
            frames, end = frames + kept, turn + 1
            orphaned |= any(
                nodes[new["start"]].lower() in _PRONOUNS and new["start"] != old["start"]
                for before, after in zip(own, kept, strict=True)
                for old, new in zip(before["arguments"], after["arguments"], strict=True)
            )
        if orphaned:
            yield row | {"turns": row["turns"][first:end], "frames": _from_node(frames, starts[first])}


def _within(row: Row, frame: Row, first: int, turn: int) -> Row | None:
    """`frame`, of `turn`, with stand-ins for its arguments before turn `first`; None if one has none."""
    nodes, starts = node_words(row["turns"]), turn_starts(row["turns"])
    taken = {node for span in [frame, *frame["arguments"]] for node in range(span["start"], span["end"])}
    arguments = []
    for span in frame["arguments"]:
        name = _words(nodes, span)
        if not 0 < span["start"] < starts[first]:
            arguments.append(span)
            continue
        if not all(name):
            speaker = row["turns"][sum(start <= span["start"] for start in starts) - 1]["speaker"]
            tokens = (starts[i] for i in range(turn, first - 1, -1) if row["turns"][i]["speaker"] == speaker)
            options = [(next(tokens, 0), 1)]
        else:
            again = [(at, len(name)) for at in _places(nodes, name) if starts[first] < at < frame["start"]]
            options = again[::-1] or [(at, 1) for at in _own_pronouns(nodes, frame)]
        free = [(at, size) for at, size in options if not taken.intersection(range(at, at + size))]
        if not free:
            return None
        at, size = free[0]
        taken.update(range(at, at + size))
        arguments.append(span | {"start": at, "end": at + size})
    return frame | {"arguments": arguments}


def _own_pronouns(nodes: list[str], frame: Row) -> Iterator[int]:
    """The pronouns of the predicate's clause, those before it first; "他的" is a possessive."""
    for side in (range(frame["start"] - 1, 0, -1), range(frame["end"], len(nodes))):
        for node in side:
            if not any(map(str.isalnum, nodes[node])):
                break
            if nodes[node].lower() in _PRONOUNS and nodes[node + 1 : node + 2] != ["的"]:
                yield node


def _from_node(frames: list[Row], first: int) -> list[Row]:
    """`frames` in a dialogue that starts at node `first`; the listener keeps its place."""
    return _renumbered(frames, lambda node: node if node < first else node - first + 1)


def _renumbered(frames: list[Row], moved: Callable[[int], int]) -> list[Row]:
    def shifted(span: Row) -> Row:
        return span | {"start": moved(span["start"]), "end": moved(span["end"])}

    return [shifted(frame) | {"arguments": list(map(shifted, frame["arguments"]))} for frame in frames]
