"""Makes English dialogues out of PropBank sentences, as no English corpus has roles in dialogue to train on.

Neighbouring sentences become turns, and an unspoken "I" or "you" hands its role to a speaker token.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from datasets_scripts.corpus import Row

from .unspoken import unspoken_subjects

_MAX_TURN_WORDS = 28
_UNSPOKEN_SHARE = 0.2
_LEAD_INS = frozenset(
    ["please", "just", "do", "n't", "not", "so", "then", "and", "also", "never", "really", ","]
)
_HELPERS = frozenset(["am", "is", "are", "was", "were", "been", "have", "has", "would", "'m", "'ve"])


@dataclass(eq=False)
class _Word:
    """Spans are lists of these, so words can be removed and replaced without renumbering."""

    text: str = ""
    pos: str = ""


@dataclass
class _Frame:
    sense: str
    head: _Word
    predicate: list[_Word]
    arguments: list[tuple[str, list[_Word]]]


class _Turn:
    def __init__(self, row: Row, speaker: str) -> None:
        (sentence,) = row["turns"]
        self.speaker, self.token = speaker, _Word()
        self.words = list(map(_Word, sentence["words"], sentence["pos"]))
        nodes = [_Word(), self.token, *self.words]
        self.frames = [
            _Frame(
                frame["sense"],
                nodes[frame["start"]],
                nodes[frame["start"] : frame["end"]],
                [(span["role"], nodes[span["start"] : span["end"]]) for span in frame["arguments"]],
            )
            for frame in row["frames"]
        ]

    def drop(self, word: _Word) -> None:
        self.words.remove(word)
        self.frames = [frame for frame in self.frames if word not in frame.predicate]
        for frame in self.frames:
            spans = [(role, [w for w in span if w is not word]) for role, span in frame.arguments]
            frame.arguments = [(role, span) for role, span in spans if span]


def sentence_dialogues(rows: Sequence[Row], copies: int, seed: int) -> list[Row]:
    """`copies` differently varied versions of the one-sentence `rows`, which are in document order."""
    rng = random.Random(seed)
    frames = [frame for row in rows for frame in row["frames"]]
    seen = Counter(frame["sense"] for frame in frames)
    agents = Counter(f["sense"] for f in frames if any(span["role"] == "ARG0" for span in f["arguments"]))
    agentive = {sense for sense, count in agents.items() if count >= 0.2 * seen[sense]}
    dialogues = [_dialogue(group, agentive, rng) for _ in range(copies) for group in _groups(rows, rng)]
    return unspoken_subjects(dialogues, _UNSPOKEN_SHARE, seed)


def _groups(rows: Sequence[Row], rng: random.Random) -> Iterator[list[Row]]:
    def joinable(left: Row, right: Row) -> bool:
        short = all(len(row["turns"][0]["words"]) <= _MAX_TURN_WORDS for row in (left, right))
        return short and left["id"].partition("#")[0] == right["id"].partition("#")[0]

    group: list[Row] = []
    for row in rows:
        if group and not (len(group) < 4 and joinable(group[-1], row) and rng.random() < 0.5):
            yield group
            group = []
        group.append(row)
    if group:
        yield group


def _dialogue(rows: list[Row], agentive: set[str], rng: random.Random) -> Row:
    listener = _Word()
    turns: list[_Turn] = []
    for row in rows:
        changes = bool(turns) and rng.random() < 0.8
        turn = _Turn(row, "AB"[changes != (bool(turns) and turns[-1].speaker == "B")])
        other = next(
            (earlier.token for earlier in reversed(turns) if earlier.speaker != turn.speaker), listener
        )
        _supply_subject(turn, other, agentive)
        for frame in turn.frames:
            if frame.head.pos.startswith("VB") and rng.random() < 0.3:
                _widen_predicate(frame, turn.words)
        if len(turn.words) > 1 and turn.words[-1].pos == "." and rng.random() < 0.3:
            turn.drop(turn.words[-1])
        turns.append(turn)

    nodes = [listener, *(word for turn in turns for word in [turn.token, *turn.words])]
    number = {word: index for index, word in enumerate(nodes)}

    def bounds(span: list[_Word]) -> Row:
        return {"start": number[span[0]], "end": number[span[-1]] + 1}

    return {
        "id": rows[0]["id"],
        "turns": [
            {"speaker": t.speaker, "words": [w.text for w in t.words], "pos": [w.pos for w in t.words]}
            for t in turns
        ],
        "frames": [
            {
                **bounds(frame.predicate),
                "head": number[frame.head],
                "sense": frame.sense,
                "arguments": [{"role": role, **bounds(span)} for role, span in frame.arguments],
            }
            for turn in turns
            for frame in turn.frames
        ],
    }


def _supply_subject(turn: _Turn, other: _Word, agentive: set[str]) -> None:
    """Give a subjectless opening verb its participant: the listener in a command, or else the speaker."""
    for frame in turn.frames:
        before = turn.words[: turn.words.index(frame.head)]
        opening = all(word.text.lower() in _LEAD_INS or word.pos in ("MD", "RB") for word in before)
        unspoken = frame.sense in agentive and all(role != "ARG0" for role, _ in frame.arguments)
        if opening and unspoken and frame.head.pos in ("VB", "VBP", "VBD"):
            commands = frame.head.pos == "VB" and all(word.pos != "MD" for word in before)
            frame.arguments.append(("ARG0", [other if commands else turn.token]))


def _widen_predicate(frame: _Frame, words: list[_Word]) -> None:
    """Take in the helper verb and the preposition, as some users mark predicates: "am looking for"."""
    start, end = words.index(frame.predicate[0]), words.index(frame.predicate[-1]) + 1
    if start and words[start - 1].text.lower() in _HELPERS:
        frame.predicate = [words[start - 1], *frame.predicate]
    if end + 1 < len(words) and words[end].pos in ("IN", "TO", "RP"):
        frame.predicate = [*frame.predicate, words[end]]
    spans = [(role, [word for word in span if word not in frame.predicate]) for role, span in frame.arguments]
    frame.arguments = [(role, span) for role, span in spans if span]
