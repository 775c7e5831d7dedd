"""The AMI meetings, with the dialogue acts, links and addressees of Carletta et al. (2005)."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

import datasets

from ..corpus import Source
from ..rows import LogRow
from . import ROOM, LogBuilder, log_message

_TOP = "ami_public_manual_1.6.2/"
_NITE = "{http://nite.sourceforge.net/}"
_SERIES = {"IS1008": "test", "IS1003": "validation", "ES2016": "validation"}
# Transcripts name no one, and a single letter would be taken for a mention wherever it is a word.
_NAMES = {"A": "Speaker-A", "B": "Speaker-B", "C": "Speaker-C", "D": "Speaker-D"}
_START = 1_100_000_000  # the recordings give only the time since their start
_REMARK = ("statement", "acknowledgement")
_ACTS = {
    **dict.fromkeys(("el.inf", "el.sug", "el.ass", "el.und"), ("question",)),
    **dict.fromkeys(("ass", "stl", "fra", "oth"), _REMARK),
    **dict.fromkeys(("bck", "und"), ("acknowledgement",)),
    **dict.fromkeys(("inf", "be.neg"), ("statement",)),
    "sug": ("statement", "request"),
    "off": ("offer",),
    "be.pos": ("social", "statement"),
}


class _Unit(NamedTuple):
    start: float
    id: str
    speaker: str
    text: str
    addressees: str | None
    kind: str | None


class Ami(LogBuilder):
    """A meeting a row, and a dialogue act a message. Only responses have parents.

    An act of informing, assessing or suggesting that responds to an eliciting act is an `answer`. The config
    `ami-addressees` has only the meetings in which most acts have an addressee.
    """

    LICENSE = "CC-BY-4.0"
    SOURCE = Source("Hasetomo2142/ami-corpus-preprocessing", "6d845bc07b21c8862afbf38f1b1f9ab3bf40c437")
    BUILDER_CONFIGS = [datasets.BuilderConfig(name=name) for name in ("ami", "ami-addressees")]
    DEFAULT_CONFIG_NAME = "ami"
    CHECKSUM = "4554415dc1dffb9bc2079a381a0a3a7c38ad5b6a7702c6d373fbc94608e13b32"
    wanted = re.compile(rf"{_TOP}(ontologies/da-types|(words|dialogueActs)/[^/]+)\.xml").fullmatch

    def logs(self, split: str) -> Iterator[LogRow]:
        kinds = {
            kind.attrib[f"{_NITE}id"]: kind.get("name") for kind in self._xml("ontologies/da-types").iter()
        }
        for name in sorted(self.files):
            meeting, _, part = name.rpartition("/")[2].partition(".")
            if part == "adjacency-pairs.xml" and _SERIES.get(meeting[:6], "train") == split:
                units = sorted(unit for letter in _NAMES for unit in self._units(meeting, letter, kinds))
                if self.config.name == "ami" or 2 * sum(bool(unit.addressees) for unit in units) > len(units):
                    yield self._meeting(meeting, units)

    def _meeting(self, meeting: str, units: list[_Unit]) -> LogRow:
        place = {unit.id: index for index, unit in enumerate(units)}
        parents: list[set[int]] = [set() for _ in units]
        for pair in self._xml(f"dialogueActs/{meeting}.adjacency-pairs"):
            ends = {end.get("role"): place[key] for end in pair if (key := _targets(end)[0]) in place}
            if ends.get("source", len(units)) < ends.get("target", -1):
                parents[ends["target"]].add(ends["source"])
        messages = []
        for unit, own in zip(units, parents, strict=True):
            elicited = any((units[parent].kind or "").startswith("el.") for parent in own)
            answers = elicited and unit.kind in ("inf", "ass", "sug")
            messages.append(
                log_message(
                    _NAMES[unit.speaker],
                    unit.text,
                    _START + unit.start,
                    parents=sorted(own),
                    addressees=[_NAMES.get(unit.addressees, ROOM)] if unit.addressees else [],
                    acts=["answer"] if answers else _ACTS.get(unit.kind or "", ()),
                )
            )
        return {"id": meeting, "bot": None, "messages": messages}

    def _units(self, meeting: str, letter: str, kinds: dict[str, str | None]) -> Iterator[_Unit]:
        if f"{_TOP}dialogueActs/{meeting}.{letter}.dialog-act.xml" not in self.files:
            return
        sounds = list(self._xml(f"words/{meeting}.{letter}.words"))
        place = {sound.get(f"{_NITE}id"): index for index, sound in enumerate(sounds)}
        for act in self._xml(f"dialogueActs/{meeting}.{letter}.dialog-act"):
            pointed = {child.tag.removeprefix(_NITE): _targets(child) for child in reversed(act)}
            first, last = place[pointed["child"][0]], place[pointed["child"][-1]]
            if words := [sound for sound in sounds[first : last + 1] if sound.tag == "w"]:
                yield _Unit(
                    float(words[0].get("starttime") or 0),
                    act.attrib[f"{_NITE}id"],
                    letter,
                    "".join(" " * (not word.get("punc")) + (word.text or "") for word in words).strip(),
                    act.get("addressee"),
                    kinds[pointed["pointer"][0]] if "pointer" in pointed else None,
                )

    def _xml(self, name: str) -> Element:
        return fromstring(self.read(f"{_TOP}{name}.xml"))


def _targets(pointer: Element) -> list[str]:
    """The id that an element points to, or the first and the last of a range."""
    return [part.partition(")")[0] for part in pointer.attrib["href"].split("id(")[1:]]
