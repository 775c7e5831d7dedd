"""Turns role labels that count characters into rows that count words."""

from collections.abc import Sequence
from itertools import pairwise

from datasets_scripts.corpus import Row
from datasets_scripts.labelled_roles import SPEAKER, TextRoleRow
from datasets_scripts.references.rows import Place

from ...models.polar_nodes import LISTENER, Nodes
from ...models.text_words import split_words


def in_words(row: TextRoleRow) -> Row:
    """The words are those that `analyze` would see, cut once more where a label ends inside one."""
    turns = row["turns"]
    places: list[Place] = [*row["frames"], *(span for frame in row["frames"] for span in frame["arguments"])]
    spans = [
        _words(turn["text"], [place for place in places if place["turn"] == index])
        for index, turn in enumerate(turns)
    ]
    nodes = Nodes([turn["text"][a:b] for a, b in own] for turn, own in zip(turns, spans, strict=True))

    def bounds(place: Place, said_in: int) -> Row:
        if (turn := place["turn"]) >= 0:
            inside = [i for i, (a, b) in enumerate(spans[turn]) if place["start"] <= a and b <= place["end"]]
            return {"start": nodes.of_word(turn, inside[0]), "end": nodes.of_word(turn, inside[-1]) + 1}
        tokens = (
            nodes.starts[index]
            for index in range(said_in, -1, -1)
            if (turns[index]["speaker"] == turns[said_in]["speaker"]) == (turn == SPEAKER)
        )
        return {"start": (token := next(tokens, LISTENER)), "end": token + 1}

    return {
        "id": row["id"],
        "turns": [
            {"speaker": turn["speaker"], "words": list(words), "pos": []}
            for turn, words in zip(turns, nodes.turns, strict=True)
        ],
        "frames": [
            {
                **bounds(frame, frame["turn"]),
                "sense": "",
                "arguments": [
                    {"role": one["role"], **bounds(one, frame["turn"])} for one in frame["arguments"]
                ],
            }
            for frame in row["frames"]
        ],
    }


def _words(text: str, places: Sequence[Place]) -> list[tuple[int, int]]:
    edges = sorted({edge for place in places for edge in (place["start"], place["end"])})
    return [
        piece
        for start, end in split_words(text)
        for piece in pairwise([start, *(edge for edge in edges if start < edge < end), end])
    ]
