"""Hands the role of an English "it", "they", "she" or "that" to a phrase of an earlier sentence.

This serves checkpoints that set `link_pronouns` and have no pointer. Rules choose among the arguments that
the model found there: the nearest that agrees. Everything counts the nodes of one window.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .polar_nodes import PRONOUN, NodeFrame, NodeReference, NodeSpan
from .polar_sentences import Sentences

THING, PLURAL, PERSON, TOPIC = "thing", "plural", "person", "topic"
_PRONOUNS = {
    "it": THING,
    **dict.fromkeys(("they", "them"), PLURAL),
    **dict.fromkeys(("he", "him", "she", "her"), PERSON),
    **dict.fromkeys(("that", "this"), TOPIC),
}
# How many sentences back each kind of pronoun looks.
_REACH = {TOPIC: 2, THING: 3, PLURAL: 4, PERSON: 6}
_MAX_WORDS = 6
# About half of the links are right, and an argument's score says so.
_RELIABILITY = 0.5

_PARTICIPANT = re.compile(r"ARG\d|LOC")
_PREPOSITION = re.compile("about|around|as|at|by|for|from|in|into|like|of|on|through|to|with(out)?")
_DETERMINER = re.compile("a|an|the|some|any|my|your|his|her|our|their")
_OWNER = re.compile("any|my|your")  # these would mislead in the mouth of whoever says the pronoun
_COPULA = re.compile(r"am|is|are|was|were|be|been|being|['’]?(m|s|re)|(it|that)s|(sound|look|seem|feel)s?")
_NO_REFERENT = re.compile(
    r"i|me|mine|myself|you|u|yours|yourself|we|us|it|they|them|he|him|she|that|this|these|those|here|there|"
    r"no|not|one|all|so|too|much|more|lot|wh(at|ich|o|ere|en|y)|how|(any|some|every|no)(one|body|thing)"
)
_PEOPLE = re.compile(
    "(grand)?(mother|mom|mum|father|dad|son|daughter)|wife|husband|sister|brother|aunt|uncle|cousin|ex|"
    "(girl|boy)?friend|partner|colleague|man|woman|guy|girl|boy|lady|kid|child|doctor|owner|manager|boss|"
    "teacher|neighbou?r|baby|dog|cat|puppy|kitten"
)
_MANY = re.compile(r"\w+[^sui]s|people|children|men|women")


class _Phrase(NamedTuple):
    start: int
    end: int
    kind: str
    role: str


class Antecedents:
    """The pronouns of a window, from node `first` on."""

    def __init__(self, sentences: Sentences, first: int) -> None:
        self.words, self.sentences = sentences.words, sentences.numbers
        self._in_reach = {
            self.sentences[node] - back
            for node, word in enumerate(self.words)
            if node >= first and word in _PRONOUNS
            for back in range(_REACH[_PRONOUNS[word]] + 1)
        }

    def needs(self, node: int) -> bool:
        """Whether the arguments of a verb at this node may be antecedents."""
        return self.sentences[node] in self._in_reach

    def link(self, frames: Sequence[NodeFrame]) -> list[NodeReference]:
        """Move the arguments that are pronouns, given the frames of every verb that is needed."""
        references: list[NodeReference] = []
        verbs = {frame["start"] for frame in frames}
        phrases = [phrase for frame in frames for phrase in self._phrases(frame, verbs)]
        for frame in frames:
            for argument in frame["arguments"]:
                start, end = self._without_preposition(argument)
                is_pronoun = end == start + 1 and self.words[start] in _PRONOUNS
                if not is_pronoun or not _PARTICIPANT.fullmatch(argument["role"]):
                    continue
                found = self._antecedent(start, phrases)
                if found and all(
                    a["end"] <= found.start or found.end <= a["start"] for a in frame["arguments"]
                ):
                    argument["start"], argument["end"] = found.start, found.end
                    argument["score"] *= _RELIABILITY
                    references.append(
                        NodeReference(
                            node=start, kind=PRONOUN, start=found.start, end=found.end, score=_RELIABILITY
                        )
                    )
        return references

    def _antecedent(self, pronoun: int, phrases: Sequence[_Phrase]) -> _Phrase | None:
        """In the nearest sentence, a person who is a subject, or else an object, or else the last phrase."""
        kind, own = _PRONOUNS[self.words[pronoun]], self.sentences[pronoun]
        agreeing = [
            phrase
            for phrase in phrases
            if phrase.end <= pronoun
            and own - self.sentences[phrase.start] <= _REACH[kind]
            and (phrase.kind == kind or (kind == TOPIC and phrase.kind != PERSON))
        ]

        def rank(phrase: _Phrase) -> tuple[int, bool, int, int]:
            preferred = kind != TOPIC and phrase.role == ("ARG0" if kind == PERSON else "ARG1")
            return self.sentences[phrase.start], preferred, phrase.end, -phrase.start

        best = max(agreeing, key=rank, default=None)
        return best if best and self.sentences[best.start] < own else None

    def _phrases(self, frame: NodeFrame, verbs: set[int]) -> Iterator[_Phrase]:
        for argument in frame["arguments"]:
            role, (start, end) = argument["role"], self._without_preposition(argument)
            if not _PARTICIPANT.fullmatch(role) or not self.words[start]:
                continue
            if start in verbs:  # an activity, such as "paint cars"
                if end - start <= _MAX_WORDS:
                    yield _Phrase(start, end, TOPIC, role)
                continue
            end = next((node for node in range(start + 1, end) if self._ends_phrase(node, verbs)), end)
            words, determined = self.words[start:end], _DETERMINER.fullmatch(self.words[start])
            describes = start > frame["start"] and _COPULA.fullmatch(self.words[frame["start"]])
            if len(words) > _MAX_WORDS or any(map(_NO_REFERENT.fullmatch, words)):
                continue
            if (describes and not determined) or (determined and len(words) == 1):
                continue
            if "and" in words or _MANY.fullmatch(words[-1]):
                kind = PLURAL
            else:
                is_name = (
                    role == "ARG0" and len(words) == 1 and not _COPULA.fullmatch(self.words[frame["start"]])
                )
                kind = PERSON if is_name or _PEOPLE.fullmatch(words[-1]) else THING
            yield _Phrase(start + bool(_OWNER.fullmatch(words[0])), end, kind, role)

    def _ends_phrase(self, node: int, verbs: set[int]) -> bool:
        word = self.words[node]
        return (
            node in verbs
            or word in (",", "(", "i", "that", "which", "who")
            or bool(_PREPOSITION.fullmatch(word))
        )

    def _without_preposition(self, span: NodeSpan) -> tuple[int, int]:
        start, end = span["start"], span["end"]
        return start + (end > start + 1 and bool(_PREPOSITION.fullmatch(self.words[start]))), end
