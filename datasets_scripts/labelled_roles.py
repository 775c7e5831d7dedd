"""The project's model-made role labels on English and Chinese dialogues."""

import re
from collections.abc import Iterator, Sequence
from typing import TypedDict

import datasets
from datasets import Features, List, Value

from .corpus import CorpusBuilder, CorpusError, numbered_lines
from .logs.everyday import LABELLED
from .references.rows import PLACE_FEATURES, Place, split_of
from .references.texts import Line, first_lines, read_chats

LABELS = LABELLED / "roles"
SPEAKER, LISTENER = -1, -2  # in place of a turn, for a participant who is left out
_TRAINING_ONLY = ("persona", "topical", "duconv")
_PLACE = re.compile(r"(\d+):(\d+)-(\d+)")


class TextTurn(TypedDict):
    speaker: str
    text: str


class TextArgument(Place):
    role: str


class TextFrame(Place):
    arguments: list[TextArgument]


class TextRoleRow(TypedDict):
    """Places count characters, so that the row suits any way of splitting words."""

    id: str
    turns: list[TextTurn]
    frames: list[TextFrame]


class LabelledRoles(CorpusBuilder):
    """`labelled/roles/README.md` describes the labels. `data_dir` holds the public corpora."""

    LICENSE = "CC-BY-4.0"
    BUILDER_CONFIGS = [
        datasets.BuilderConfig(name=name) for name in (*_TRAINING_ONLY, "everyday", "kdconv", "small-talk")
    ]
    FEATURES = Features(
        {
            "id": Value("string"),
            "turns": List({"speaker": Value("string"), "text": Value("string")}),
            "frames": List(
                {**PLACE_FEATURES, "arguments": List({"role": Value("string"), **PLACE_FEATURES})}
            ),
        }
    )

    def splits(self) -> list[str]:
        return ["train"] if self.config.name in _TRAINING_ONLY else ["train", "validation", "test"]

    def rows(self, split: str) -> Iterator[TextRoleRow]:
        chats = read_chats(self.config.name, self.folder)
        for number, line in numbered_lines(path := LABELS / f"{self.config.name}.txt"):
            name, count, *labels = line.split()
            if split_of(name) != split:
                continue
            try:
                lines = first_lines(chats, name, int(count))
                frames = [_frame(label, lines) for label in labels]
            except ValueError as error:
                raise CorpusError(f"{path}, line {number}: {error}") from error
            turns = [TextTurn(speaker=one.speaker, text=one.text) for one in lines]
            yield {"id": name, "turns": turns, "frames": frames}


def _frame(label: str, lines: Sequence[Line]) -> TextFrame:
    predicate, *arguments = label.split(",")
    pairs = (argument.split("=") for argument in arguments)
    return {
        **_place(predicate, lines),
        "arguments": [{"role": role, **_place(place, lines)} for role, place in pairs],
    }


def _place(label: str, lines: Sequence[Line]) -> Place:
    if label in ("I", "you"):
        return Place(turn=SPEAKER if label == "I" else LISTENER, start=0, end=0)
    if not (fields := _PLACE.fullmatch(label)):
        raise ValueError(f"{label} is no place")
    turn, start, end = map(int, fields.groups())
    if turn >= len(lines) or not start < end <= len(lines[turn].text):
        raise ValueError(f"{label} lies outside the dialogue's text")
    return Place(turn=turn, start=start, end=end)
