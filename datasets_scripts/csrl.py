"""Conversational semantic roles: DuConv, NewsDialog, PersonalDialog and English Persona-Chat."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import datasets

from .corpus import CorpusBuilder, CorpusError, Row, Source, numbered_lines
from .role_rows import ROLE_FEATURES, check_role

ROLES = ["ARG0", "ARG1", "ARG2", "ARG3", "ARG4", "TMP", "LOC", "PRP"]
CHINESE = Source("hahahawu/CSAGN", "88c11c1b00c66db10d5f6a397cb7d1b544d3adeb")
CROSS_LINGUAL = Source("hahahawu/Zero-Shot-XCSRL", "b87338e7c7979179e36c523cad116edd5f429fc5")

_PERSONA = "csrl_en_persona_test.txt"
FILES = {
    "duconv.train.data": (CHINESE, "model_data", "4e7dcc346a219d7cf81841e35539419701422c0f"),
    "duconv.dev.data": (CHINESE, "model_data", "61c4239c0d2bb40eaaef33e583c68945a685bc9c"),
    "duconv.test.data": (CHINESE, "model_data", "79b13c3f4f8a12d901e356f1a7abfbe88009fc05"),
    "newsdialog.test.data": (CHINESE, "model_data", "953a9ab7e6c7485675dbc37a4aff2b3f5e7f3e63"),
    "personal.test.data": (CHINESE, "model_data", "4b588f5f842bb14251cabda600187a10fd07db19"),
    _PERSONA: (CROSS_LINGUAL, "data/csrl_data", "e0a5302e1c56be9668771bf8df9c7ccabadd7fbc"),
}


class _Part(NamedTuple):
    file: str
    dialogues: slice = slice(None)


_SPLITS = {
    "duconv": {
        "train": _Part("duconv.train.data"),
        "validation": _Part("duconv.dev.data"),
        "test": _Part("duconv.test.data"),
    },
    "duconv-small": {
        "train": _Part("duconv.dev.data", slice(270)),
        "validation": _Part("duconv.dev.data", slice(270, None)),
        "test": _Part("duconv.test.data"),
    },
    "newsdialog": {"test": _Part("newsdialog.test.data")},
    "personal": {"test": _Part("personal.test.data")},
    "persona": {"validation": _Part(_PERSONA, slice(20)), "test": _Part(_PERSONA, slice(20, None))},
}


class Csrl(CorpusBuilder):
    """Dialogues with semantic roles, labelled by Xu et al. (2021) and, in English, Wu et al. (2022)."""

    FEATURES = ROLE_FEATURES
    LICENSE = "Apache-2.0"
    BUILDER_CONFIGS = [datasets.BuilderConfig(name=name) for name in _SPLITS]
    DEFAULT_CONFIG_NAME = "duconv"

    def splits(self) -> list[str]:
        parts = _SPLITS[self.config.name]
        return [name for name, part in parts.items() if not self.folder or (self.folder / part.file).exists()]

    def rows(self, split: str) -> Iterator[Row]:
        part = _SPLITS[self.config.name][split]
        source, folder, blob = FILES[part.file]
        path = self.folder / part.file if self.folder else source.file(f"{folder}/{part.file}", blob)
        yield from read_csrl(path, ROLES)[part.dialogues]


def read_csrl(path: Path, roles: list[str] | None = None) -> list[Row]:
    """Read `id|||predicate|||words|||turn distances|||tags` lines, joining those of one dialogue."""
    rows: list[Row] = []
    for number, line in numbered_lines(path):
        try:
            name, turns, frame = _parse(line, roles)
        except ValueError as error:
            raise CorpusError(f"{path}, line {number}: {error}") from error
        # Each line repeats the dialogue up to its predicate's turn.
        if not (rows and rows[-1]["id"] == name and all(map(dict.__eq__, rows[-1]["turns"], turns))):
            rows.append({"id": name, "turns": turns, "frames": []})
        rows[-1]["turns"] = max(rows[-1]["turns"], turns, key=len)
        rows[-1]["frames"].append({**frame, "line": number})
    if not rows:
        raise CorpusError(f"{path}: the file is empty")
    return rows


def with_predictions(path: Path, frames: list[Row]) -> Iterator[str]:
    """The lines of `path` that `frames` came from, with the frames' arguments as tags."""
    lines = dict(numbered_lines(path))
    for frame in frames:
        fields = lines[frame["line"]].split("|||")
        tags = ["O"] * len(fields[3].split())
        for span in [{**frame, "role": "V"}, *frame["arguments"]]:
            for node in range(span["start"], span["end"]):
                tags[node] = f"{'B' if node == span['start'] else 'I'}-{span['role']}"
        yield "|||".join([*fields[:4], " ".join(tags)])


def _parse(line: str, roles: list[str] | None) -> tuple[str, list[Row], Row]:
    fields = line.split("|||")
    if len(fields) not in (4, 5):
        raise ValueError(f"{len(fields)} fields, not id|||predicate|||words|||turn distances|||tags")
    words, distances = fields[2].strip(" ").split(" "), fields[3].split()  # NewsDialog has empty words
    tags = fields[4].split() if len(fields) == 5 else ["O"] * len(words)
    for what, values in (("turn distances", distances), ("tags", tags)):
        if len(values) != len(words):
            raise ValueError(f"{len(values)} {what} for {len(words)} words")
    if not fields[1].split() or not all(index.isdecimal() for index in fields[1].split()):
        raise ValueError(f"the predicate {fields[1]!r} is not a word index")
    predicate = [int(index) for index in fields[1].split()]
    starts = [1, *(node for node in range(2, len(words)) if distances[node] != distances[node - 1])]
    if min(predicate) <= starts[-1] or max(predicate) >= len(words):
        raise ValueError(
            f"predicate {fields[1]} is out of range: "
            f"the last turn's words are {starts[-1] + 1} to {len(words) - 1}"
        )
    turns = [
        {"speaker": words[start], "words": words[start + 1 : end], "pos": []}
        for start, end in zip(starts, [*starts[1:], len(words)], strict=True)
    ]

    arguments: list[Row] = []
    for node, tag in enumerate(tags):
        if tag in ("O", "B-V", "I-V"):
            continue
        if tag[:2] not in ("B-", "I-") or not tag[2:]:
            raise ValueError(f"unknown tag {tag!r}; tags are O, B-role and I-role")
        if tag[0] == "I" and node and tags[node - 1][2:] == tag[2:]:
            arguments[-1]["end"] += 1
        else:
            arguments.append({"role": check_role(tag[2:], roles), "start": node, "end": node + 1})
    return (
        fields[0],
        turns,
        {"start": min(predicate), "end": max(predicate) + 1, "sense": "", "arguments": arguments},
    )
