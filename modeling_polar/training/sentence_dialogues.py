"""Makes English dialogues out of PropBank sentences, as no English corpus has cross-turn roles."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence

from datasets_scripts.corpus import Row

from .dialogue_rules import (
    PRONOUNS,
    Sentence,
    Word,
    dialogue_row,
    link_pronouns,
    omit_subject,
    pronominalise,
    widen_predicate,
)

_MAX_TURN_WORDS = 28


def sentence_dialogues(rows: Sequence[Row], copies: int, seed: int) -> list[Row]:
    """`copies` differently varied versions of the one-sentence `rows`, which are in document order."""
    rng = random.Random(seed)
    frames = [frame for row in rows for frame in row["frames"]]
    seen = Counter(frame["sense"] for frame in frames)
    agents = Counter(f["sense"] for f in frames if any(span["role"] == "ARG0" for span in f["arguments"]))
    agentive = {sense for sense, count in agents.items() if count >= 0.2 * seen[sense]}
    return [_dialogue(group, agentive, rng) for _ in range(copies) for group in _groups(rows, rng)]


def _groups(rows: Sequence[Row], rng: random.Random) -> Iterator[list[Row]]:
    def joinable(left: Row, right: Row) -> bool:
        short = all(len(row["turns"][0]["words"]) <= _MAX_TURN_WORDS for row in (left, right))
        return short and left["id"].partition("#")[0] == right["id"].partition("#")[0]

    group: list[Row] = []
    for row in rows:
        has_pronoun = any(word.lower() in PRONOUNS for word in row["turns"][0]["words"])
        if group and not (
            len(group) < 4 and joinable(group[-1], row) and rng.random() < (0.7 if has_pronoun else 0.4)
        ):
            yield group
            group = []
        group.append(row)
    if group:
        yield group


def _dialogue(rows: list[Row], agentive: set[str], rng: random.Random) -> Row:
    listener = Word()
    turns: list[Sentence] = []
    for row in rows:
        changes = bool(turns) and rng.random() < 0.8
        turn = Sentence(row, "AB"[changes != (bool(turns) and turns[-1].speaker == "B")])
        other = next(
            (earlier.token for earlier in reversed(turns) if earlier.speaker != turn.speaker), listener
        )
        link_pronouns(turn, turns[-2:])
        if turns:
            pronominalise(turn, turns[-1], rng)
        omit_subject(turn, other, agentive, rng)
        for frame in turn.frames:
            if frame.head.pos.startswith("VB") and rng.random() < 0.3:
                widen_predicate(frame, turn.words)
        if len(turn.words) > 1 and turn.words[-1].pos == "." and rng.random() < 0.3:
            turn.replace(turn.words[-1:], [])
        turns.append(turn)
    return dialogue_row(rows[0]["id"], [[turn] for turn in turns], listener)
