"""CANARD (Elgohary et al., 2019) and GECOR (Quan et al., 2019): turns with versions that stand alone."""

import json
import re
from collections.abc import Iterator, Sequence

from ..corpus import CorpusError, Source
from .rows import (
    DETERMINERS,
    PRONOUNS,
    Place,
    Reference,
    ReferenceBuilder,
    ReferenceRow,
    ReferenceTurn,
    source_files,
    split_of,
)

_WORD = re.compile(r"\w+")
_FILLERS = DETERMINERS | {"of", "for", "to", "in", "at", "and", "s"}
Dialogue = tuple[str, list[ReferenceTurn]]


class _Rewrites(ReferenceBuilder):
    """Splits go by dialogue. A turn's pronoun is labelled where the rewrite plainly replaces it."""

    SOURCE: Source
    CHECKSUM: str
    ARCHIVE: str
    FILE: str

    def dialogues(self, content: bytes) -> Iterator[Dialogue]:
        raise NotImplementedError

    def rows(self, split: str) -> Iterator[ReferenceRow]:
        files = source_files(self.folder, self.ARCHIVE, self.SOURCE, self.CHECKSUM, self.FILE.__eq__)
        try:
            dialogues = list(self.dialogues(files[self.FILE]))
        except (ValueError, LookupError, TypeError) as error:
            raise CorpusError(
                f"{self.folder}, {self.FILE}: not in the corpus's format ({error!r})"
            ) from error
        for name, turns in dialogues:
            if split_of(name) == split:
                references = [found for end in range(len(turns)) if (found := _reference(turns[: end + 1]))]
                for found in references:
                    turns[found["place"]["turn"]]["labelled"] = "pronouns"
                yield {"id": name, "turns": turns, "references": references}


class Canard(_Rewrites):
    """Questions about a Wikipedia article, from the corpus's dev file. The article's title opens the talk."""

    LICENSE = "CC-BY-SA-4.0"
    SOURCE = Source("aagohary/canard", "da8639cee97a50b3c62dc4d7e800c93675731186")
    CHECKSUM = "4e9b7de8895207fc2887f541f972682803de220524db2fb6633c510f6c6b9712"
    ARCHIVE, FILE = "canard.tar.xz", "data/release/dev.json"

    def dialogues(self, content: bytes) -> Iterator[Dialogue]:
        chats: dict[str, list[ReferenceTurn]] = {}
        for item in json.loads(content):
            turns, history = chats.setdefault(item["QuAC_dialog_id"], []), item["History"]
            turns.append(_turn("teacher", history[-1] if turns else ": ".join(history[:2])))
            turns.append(_turn("student", item["Question"], item["Rewrite"]))
        yield from chats.items()


class Gecor(_Rewrites):
    """Talks with a restaurant guide. A user's turn is its version with a pronoun or a gap, if it has one."""

    LICENSE = "MIT"
    SOURCE = Source("terryqj0107/GECOR", "dc7d9d805b0c34240941e8d359eecc7b75bd7a9e")
    CHECKSUM = "d991527aabb98bdee5f822b6e21d42045a7abd4a1d3d0a3e4494f681c02b9801"
    ARCHIVE = "gecor.tar.xz"
    FILE = "CamRest676_for_coreference_and_ellipsis_resolution/CamRest676_annotated.json"

    def dialogues(self, content: bytes) -> Iterator[Dialogue]:
        for number, chat in enumerate(json.loads(content)):
            turns = []
            for pair in chat["dial"]:
                user = pair["usr"]
                text = user["transcript_with_coreference"] or user["transcript_with_ellipsis"]
                turns.append(_turn("user", text or user["transcript"], user["transcript_complete"]))
                turns.append(_turn("guide", pair["sys"]["sent"]))
            yield str(number), turns[:-1]


def _turn(speaker: str, text: str, rewrite: str | None = None) -> ReferenceTurn:
    return {"speaker": speaker, "text": text, "labelled": "nothing", "rewrite": rewrite}


def _reference(turns: Sequence[ReferenceTurn]) -> Reference | None:
    """If the last turn's only pronoun is gone from its rewrite, the longest earlier run of the new words."""
    *earlier, turn = turns
    words, rewritten = (_WORD.findall(text.lower()) for text in (turn["text"], turn["rewrite"] or ""))
    pronouns = [word for word in _WORD.finditer(turn["text"]) if word[0].lower() in PRONOUNS]
    if len(pronouns) != 1 or pronouns[0][0].lower() in rewritten:
        return None
    new = set(rewritten) - set(words) - _FILLERS
    runs = [
        rewritten[start:end]
        for start in range(len(rewritten))
        for end in range(start + 1, len(rewritten) + 1)
        if {rewritten[start], rewritten[end - 1]} <= new and set(rewritten[start:end]) <= new | _FILLERS
    ]
    for run in sorted(runs, key=len, reverse=True):
        pattern = re.compile(r"\b{}\b".format(r"\W+".join(run)), re.IGNORECASE)
        for index in reversed(range(len(earlier))):
            if 2 * len(run) >= len(new) and (found := pattern.search(earlier[index]["text"])):
                place = Place(turn=len(earlier), start=pronouns[0].start(), end=pronouns[0].end())
                phrase = Place(turn=index, start=found.start(), end=found.end())
                return {"kind": "pronoun", "place": place, "phrase": phrase}
    return None
