"""The rows of the reference corpora, and what their builders share."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypedDict

from datasets import Features, List, Value

from ..corpus import CorpusBuilder, CorpusError, Source, read_tree, verify

_PRONOUNS = "it its they them their he him his she her that this these those there one ones"
PRONOUNS = frozenset(_PRONOUNS.split())
DETERMINERS = frozenset(["a", "an", "the", "my", "your", "his", "her", "its", "our", "their"])


class ReferenceTurn(TypedDict):
    """`labelled` says what the turn has complete labels for. `rewrite` is a version that stands alone."""

    speaker: str
    text: str
    labelled: Literal["nothing", "pronouns", "all"]
    rewrite: str | None


class Place(TypedDict):
    turn: int
    start: int
    end: int


class Reference(TypedDict):
    """`kind` is "pronoun", "reply", or the role that the verb at `place` lacks. Places count characters."""

    kind: str
    place: Place
    phrase: Place


class ReferenceRow(TypedDict):
    id: str
    turns: list[ReferenceTurn]
    references: list[Reference]


PLACE_FEATURES = {name: Value("int32") for name in ("turn", "start", "end")}


class ReferenceBuilder(CorpusBuilder):
    FEATURES = Features(
        {
            "id": Value("string"),
            "turns": List({name: Value("string") for name in ("speaker", "text", "labelled", "rewrite")}),
            "references": List({"kind": Value("string"), "place": PLACE_FEATURES, "phrase": PLACE_FEATURES}),
        }
    )

    def splits(self) -> list[str]:
        return ["train", "validation", "test"]


def split_of(dialogue: str) -> str:
    """A hash of its id puts a tenth of the dialogues in each held-out split."""
    return {0: "test", 1: "validation"}.get(zlib.crc32(dialogue.encode()) % 10, "train")


def source_files(
    folder: Path | None, archive: str, source: Source, checksum: str, keep: Callable[[str], bool]
) -> dict[str, bytes]:
    """Files by their path in `source`: downloaded, or from a folder that has them or the named archive."""
    if folder is None:
        files = read_tree(source.archive(), keep)
        verify(files, checksum, source.repository)
        return files
    if not (
        files := read_tree(folder / archive if (folder / archive).exists() else folder, keep, below_top=False)
    ):
        raise CorpusError(f"{folder}: holds neither {archive} nor the files of {source.repository}")
    return files
