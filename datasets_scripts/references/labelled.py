"""The project's model-made labels on Persona-Chat, Topical-Chat and the everyday chats."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import datasets

from ..corpus import CorpusError, numbered_lines
from .rows import Place, Reference, ReferenceBuilder, ReferenceRow, split_of
from .texts import Line, first_lines, read_chats

LABELS = Path(__file__).parents[1] / "labelled" / "references"
_LABEL = re.compile(r"(\d+)(?::(\d+)-(\d+)(?:/([012L]))?)?>(?:(\d+):(\d+)-(\d+))?")
# A reply chain that forks is read again from this many messages before the fork.
_CONTEXT = 4


class LabelledReferences(ReferenceBuilder):
    """`labelled/references/README.md` describes the labels. `data_dir` holds the two public corpora.

    A chat of more than two people gives a row for each chain of replies, as `analyze` would read it.
    """

    LICENSE = "CC-BY-4.0"
    BUILDER_CONFIGS = [datasets.BuilderConfig(name=name) for name in ("persona", "topical", "everyday")]

    def rows(self, split: str) -> Iterator[ReferenceRow]:
        for name, lines, references in labelled_chats(self.config.name, self.folder, split):
            yield from chains(name, lines, references)


def labelled_chats(
    corpus: str, folder: Path | None, split: str
) -> Iterator[tuple[str, list[Line], list[Reference]]]:
    """Each chat's id, its labelled lines in their own order, and their references."""
    chats = read_chats(corpus, folder)
    for path in sorted(LABELS.glob(f"{corpus}-*.txt")):
        for number, line in numbered_lines(path):
            name, count, *labels = line.split()
            if split_of(name) != split:
                continue
            try:
                lines = first_lines(chats, name, int(count))
                references = [found for label in labels if (found := _parse(label, lines))]
            except ValueError as error:
                raise CorpusError(f"{path}, line {number}: {error}") from error
            yield name, lines, references


def _parse(label: str, lines: Sequence[Line]) -> Reference | None:
    """None for a pronoun that has no phrase."""
    if not (fields := _LABEL.fullmatch(label)):
        raise ValueError(f"{label} is no label")
    turn, start, end, role, *target = fields.groups()
    if target[0] is None:
        return None
    place = Place(turn=int(turn), start=int(start or 0), end=int(end or 0))
    phrase = Place(turn=int(target[0]), start=int(target[1]), end=int(target[2]))
    if any(
        span["turn"] >= len(lines) or span["end"] > len(lines[span["turn"]].text) for span in (place, phrase)
    ):
        raise ValueError(f"{label} lies outside the dialogue's text")
    kind = {None: "pronoun" if start else "reply", "L": "LOC"}.get(role, f"ARG{role}")
    return {"kind": kind, "place": place, "phrase": phrase}


def chains(name: str, lines: Sequence[Line], references: Sequence[Reference]) -> Iterator[ReferenceRow]:
    """Each message is labelled in one row. A phrase outside that row has the turn -1."""
    paths = [list(range(len(lines)))]
    if len({line.speaker for line in lines}) > 2:
        ancestry: list[list[int]] = []
        for index, line in enumerate(lines):
            ancestry.append([*([] if line.parent is None else ancestry[line.parent]), index])
        parents = {line.parent for line in lines}
        paths = [path for path in ancestry if path[-1] not in parents]
    seen: set[int] = set()
    for path in paths:
        path = path[max(0, len(seen.intersection(path)) - _CONTEXT) :]
        own, place = set(path) - seen, {turn: index for index, turn in enumerate(path)}
        seen |= own
        yield {
            "id": name,
            "turns": [
                {
                    "speaker": lines[turn].speaker,
                    "text": lines[turn].text,
                    "labelled": "all" if turn in own else "nothing",
                    "rewrite": None,
                }
                for turn in path
            ],
            "references": [
                {
                    "kind": found["kind"],
                    "place": found["place"] | {"turn": place[found["place"]["turn"]]},
                    "phrase": found["phrase"] | {"turn": place.get(found["phrase"]["turn"], -1)},
                }
                for found in references
                if found["place"]["turn"] in own
            ],
        }
