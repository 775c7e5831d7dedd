"""The pronouns of GUM's interviews and court hearings (Zeldes, 2017), from its gold coreference."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..corpus import CorpusError, Source
from .rows import DETERMINERS, PRONOUNS, Place, ReferenceBuilder, ReferenceRow, source_files

_SOURCE = Source("amir-zeldes/gum", "72ce5ac14978a324c2fd18d49484e65292cbe316")
_CHECKSUM = "6df9447e0e263562c71309d8f7d5862566e37ea48544331f7ca5e2fc0d5ebd8a"
# The two genres with speakers whose texts the corpus's licence file opens to commercial use.
_WANTED = re.compile(r"splits\.md|dep/GUM_(interview|court)_\w+\.conllu")
_BRACKET = re.compile(r"\((\d+)[^()]*(\))?|(\d+)\)")
_SPLITS = {"train": "train", "validation": "dev", "test": "test"}


class _Word(NamedTuple):
    place: Place
    form: str
    tag: str


class Gum(ReferenceBuilder):
    """A document a row and a sentence a turn. A pronoun points to the last mention that is no pronoun."""

    LICENSE = "CC-BY-4.0"

    def rows(self, split: str) -> Iterator[ReferenceRow]:
        files = source_files(self.folder, "gum.tar.xz", _SOURCE, _CHECKSUM, is_wanted)
        listed = re.search(
            rf"^## {_SPLITS[split]}$([^#]*)", files.get("splits.md", b"").decode(), re.MULTILINE
        )
        if not listed:
            raise CorpusError(f"{self.folder}: splits.md is missing, or lists no {_SPLITS[split]} split")
        for name in listed[1].split():
            if content := files.get(f"dep/{name}.conllu"):
                try:
                    yield _document(name, content.decode())
                except (ValueError, LookupError) as error:
                    raise CorpusError(
                        f"{self.folder}, {name}.conllu: not GUM's CoNLL-U ({error!r})"
                    ) from error


def is_wanted(name: str) -> bool:
    return bool(_WANTED.fullmatch(name))


def _document(name: str, content: str) -> ReferenceRow:
    row = ReferenceRow(id=name, turns=[], references=[])
    named: dict[str, Place] = {}
    for turn, sentence in enumerate(content.strip().split("\n\n")):
        words: list[_Word] = []
        text, opened = "", defaultdict(list)
        for line in sentence.splitlines():
            if not line.partition("\t")[0].isdecimal():
                continue
            _, form, _, tag, *_, notes = line.split("\t")
            place = Place(turn=turn, start=len(text), end=len(text) + len(form))
            words.append(_Word(place, form.lower(), tag))
            text += form + " " * ("SpaceAfter=No" not in notes)
            brackets = re.search(r"(?:^|\|)Entity=([^|]*)", notes)
            for opens, at_once, closes in _BRACKET.findall(brackets[1] if brackets else ""):
                if opens:
                    opened[opens].append(len(words) - 1)
                if entity := opens if at_once else closes:
                    mention = words[opened[entity].pop() :]
                    if phrase := _phrase(mention):
                        named[entity] = phrase
                    elif len(mention) == 1 and mention[0].form in PRONOUNS and entity in named:
                        row["references"].append({"kind": "pronoun", "place": place, "phrase": named[entity]})
        speaker = re.search(r"^# speaker = (.+)", sentence, re.MULTILINE)
        row["turns"].append(
            {"speaker": speaker[1] if speaker else "", "text": text, "labelled": "pronouns", "rewrite": None}
        )
    return row


def _phrase(mention: list[_Word]) -> Place | None:
    """A mention without its determiner, and without what follows its first nouns; None for a pronoun."""
    mention = mention[mention[0].form in DETERMINERS :]
    if all(word.tag in ("PRON", "DET", "ADV") for word in mention):
        return None
    end = next(
        (
            index
            for index, word in enumerate(mention[1:], 1)
            if mention[index - 1].tag in ("NOUN", "PROPN")
            and word.tag not in ("NOUN", "PROPN", "NUM", "CCONJ")
            and word.form not in ("of", "-")
        ),
        len(mention),
    )
    return mention[0].place | {"end": mention[end - 1].place["end"]}
