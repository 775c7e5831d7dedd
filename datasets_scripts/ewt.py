"""English PropBank frames for the sentences of the English Web Treebank."""

import re
from collections.abc import Iterator
from functools import cached_property

from datasets.utils import logging

from .corpus import CorpusBuilder, CorpusError, Source, read_tree, verify
from .role_rows import ROLE_FEATURES
from .rows import RoleArgument, RoleFrame, RoleRow

logger = logging.get_logger("datasets.polar")

SOURCES = {
    "propbank-release": Source("propbank/propbank-release", "4abade0b53ce4a181e1d98b3518101c1a44d395a"),
    "UD_English-EWT": Source(
        "UniversalDependencies/UD_English-EWT", "6e064999a75b9c941c515ce1be98352e6f9831e0"
    ),
}
CHECKSUMS = {
    "train": "da23e5fe65ce5ae35aa6cfc440c6a2d3024ede8f840f43cc7b9492a789dff311",
    "validation": "ece9d5b48e0267de378343db2379dfd69e2af07992df97a76a34e3bb5c7bd16d",
    "test": "0c030a97ba17f2955ac2a4202b07296e2620777d60a7d8335d0a6d133507df9f",
}
_WANTED = ("data/google/ewt/", "docs/evaluation/ewt.", "not-to-release/sources/")
_FIRST_WORD = 2  # after the listener and the writer's speaker token


class Ewt(CorpusBuilder):
    """A sentence a row, as a dialogue of one turn, with PropBank's own labels.

    Frames by the PropBank project; words from Universal Dependencies (Silveira et al., 2014). `data_dir`
    holds `propbank-release` and `UD_English-EWT`, as folders or as `.tar.gz` archives.
    """

    FEATURES = ROLE_FEATURES
    LICENSE = "CC-BY-SA-4.0"

    def splits(self) -> list[str]:
        return [split for split in CHECKSUMS if _listing(split) in self._files]

    def rows(self, split: str) -> Iterator[RoleRow]:
        documents = self.documents(split)
        if not self.folder:
            verify(
                {name: self._files[name] for pair in documents for name in pair},
                CHECKSUMS[split],
                f"EWT {split}",
            )
        for frames_file, words_file in documents:
            tables = [[line.split() for line in block] for block in _blocks(self._files[frames_file])]
            sentences = [
                [line.split("\t")[1] for line in block if re.match(r"\d+\t", line)]
                for block in _blocks(self._files[words_file])
            ]
            if len(tables) != len(sentences):
                raise CorpusError(
                    f"{frames_file} has {len(tables)} sentences and {words_file} {len(sentences)}"
                )
            for number, (table, words) in enumerate(zip(tables, sentences, strict=True)):
                if len(table) != len(words):
                    logger.warning(
                        f"{frames_file}: left out sentence {number}, whose words and frames differ in length"
                    )
                    continue
                yield {
                    "id": f"{words_file.rpartition('/')[2].removesuffix('.xml.conllu')}#{number}",
                    "turns": [
                        {"speaker": "writer", "words": words, "pos": [columns[4] for columns in table]}
                    ],
                    "frames": list(_frames(table)),
                }

    def documents(self, split: str) -> list[tuple[str, str]]:
        """The frame file and the word file of each document. PropBank has no frames for some it lists."""
        pairs = []
        for name in self._files[_listing(split)].decode().split():
            genre, *_, document = name.removesuffix(".conllu").split("/")
            frames = f"data/google/ewt/{name.removesuffix('.conllu')}.gold_skel"
            words = f"not-to-release/sources/{genre}/{document}.conllu"
            if frames in self._files:
                if words not in self._files:
                    raise CorpusError(f"UD_English-EWT lacks {words}")
                pairs.append((frames, words))
        return pairs

    @cached_property
    def _files(self) -> dict[str, bytes]:
        files: dict[str, bytes] = {}
        for name, source in SOURCES.items():
            places = (
                [self.folder / name, self.folder / f"{name}.tar.gz"] if self.folder else [source.archive()]
            )
            if not (place := next((place for place in places if place.exists()), None)):
                raise CorpusError(f"{self.folder}: holds neither {name} nor {name}.tar.gz")
            files |= read_tree(place, lambda file: file.startswith(_WANTED))
        return files


def _listing(split: str) -> str:
    return f"docs/evaluation/ewt.{'dev' if split == 'validation' else split}.txt"


def _blocks(content: bytes) -> list[list[str]]:
    return [block.split("\n") for block in re.split(r"\n\s*\n", content.decode().strip())]


def _frames(table: list[list[str]]) -> Iterator[RoleFrame]:
    """Each column from the ninth on brackets the spans of one predicate, as in `(ARG1*`, `*`, `*)`."""
    for column in range(8, len(table[0])):
        spans: list[RoleArgument] = []
        for node, columns in enumerate(table, _FIRST_WORD):
            if columns[column].startswith("("):
                spans.append({"role": columns[column].strip("(*)"), "start": node, "end": node + 1})
            if columns[column].endswith(")"):
                spans[-1]["end"] = node + 1
        for verb in [span for span in spans if span["role"] == "V"][:1]:
            senses = [
                columns[7] for columns in table[verb["start"] - _FIRST_WORD : verb["end"] - _FIRST_WORD]
            ]
            yield {
                "start": verb["start"],
                "end": verb["end"],
                "sense": next((sense for sense in senses if sense != "-"), ""),
                "line": 0,
                "arguments": [span for span in spans if span["role"] != "V"],
            }
