"""Rules that move the arguments of English sentences the way conversation does.

A pronoun hands its role to a phrase of an earlier sentence, and an unspoken "I" or "you" to a speaker token.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from datasets_scripts.corpus import Row

PRONOUNS = {
    **dict.fromkeys(("it", "that", "this"), "thing"),
    **dict.fromkeys(("they", "them", "those"), "plural"),
    **dict.fromkeys(("he", "him", "she", "her"), "person"),
}
_PEOPLE = re.compile(
    "mother|mom|father|dad|wife|husband|son|daughter|sister|brother|friend|girlfriend|boyfriend|man|woman|"
    "guy|girl|boy|lady|doctor|owner|manager|boss|teacher|neighbor|baby|dog|cat|puppy|kitten"
)
_NOUN_PHRASE = frozenset(["DT", "PRP$", "JJ", "JJR", "JJS", "CD", "POS", "HYPH", "NN", "NNS", "NNP", "NNPS"])
_LEAD_INS = frozenset(
    ["please", "just", "do", "n't", "not", "so", "then", "and", "also", "never", "really", ","]
)
_HELPERS = frozenset(["am", "is", "are", "was", "were", "been", "have", "has", "would", "'m", "'ve"])


@dataclass(eq=False)
class Word:
    """Spans are lists of these, so words can be removed and replaced without renumbering."""

    text: str = ""
    pos: str = ""


@dataclass
class Frame:
    sense: str
    head: Word
    predicate: list[Word]
    arguments: list[tuple[str, list[Word]]]


class Sentence:
    """A one-sentence row that can be edited. `token` and `listener` are the nodes of the two people."""

    def __init__(
        self, row: Row, speaker: str, token: Word | None = None, listener: Word | None = None
    ) -> None:
        (sentence,) = row["turns"]
        self.speaker, self.token = speaker, token or Word()
        self.words = list(map(Word, sentence["words"], sentence["pos"]))
        nodes = [listener or Word(), self.token, *self.words]
        self.frames = [
            Frame(
                frame["sense"],
                nodes[frame["start"]],
                nodes[frame["start"] : frame["end"]],
                [(span["role"], nodes[span["start"] : span["end"]]) for span in frame["arguments"]],
            )
            for frame in row["frames"]
        ]

    def phrases(self) -> list[tuple[str, list[Word]]]:
        """The simple noun phrases that are, or follow the preposition of, a participant, with their role."""
        found = []
        for role, span in (argument for frame in self.frames for argument in frame.arguments):
            phrase = span[1:] if span[0].pos in ("IN", "TO") else span
            nominal = (
                phrase and phrase[-1].pos.startswith("NN") and all(w.pos in _NOUN_PHRASE for w in phrase)
            )
            if role.startswith("ARG") and nominal and phrase[0] in self.words:
                found.append((role, phrase))
        return sorted(found, key=lambda pair: self.words.index(pair[1][0]))

    def redirect(self, old: list[Word], new: list[Word]) -> None:
        """Participants that were `old`, with or without a preposition, become `new`."""
        for frame in self.frames:
            for index, (role, span) in enumerate(frame.arguments):
                same = span == old or (span[1:] == old and span[0].pos in ("IN", "TO"))
                if (
                    same
                    and role.startswith("ARG")
                    and all(new[0] not in other for _, other in frame.arguments)
                ):
                    frame.arguments[index] = (role, new)

    def replace(self, old: list[Word], new: list[Word]) -> None:
        """Put other words, or none, in the place of `old`."""

        def changed(span: list[Word]) -> list[Word]:
            return [
                out for word in span for out in (new if word is old[0] else [] if word in old else [word])
            ]

        self.words = changed(self.words)
        self.frames = [frame for frame in self.frames if not set(frame.predicate) & set(old)]
        for frame in self.frames:
            spans = [(role, span) for role, span in frame.arguments if not set(span) < set(old)]
            frame.arguments = [(role, kept) for role, span in spans if (kept := changed(span))]


def dialogue_row(name: str, turns: Sequence[Sequence[Sentence]], listener: Word) -> Row:
    """The row of a dialogue whose turns are made of sentences that share a speaker token."""
    texts = [[word for sentence in turn for word in sentence.words] for turn in turns]
    nodes = [
        listener,
        *(w for turn, words in zip(turns, texts, strict=True) for w in [turn[0].token, *words]),
    ]
    number = {word: index for index, word in enumerate(nodes)}

    def bounds(span: list[Word]) -> Row:
        return {"start": number[span[0]], "end": number[span[-1]] + 1}

    return {
        "id": name,
        "turns": [
            {"speaker": turn[0].speaker, "words": [w.text for w in words], "pos": [w.pos for w in words]}
            for turn, words in zip(turns, texts, strict=True)
        ],
        "frames": [
            {
                **bounds(frame.predicate),
                "head": number[frame.head],
                "sense": frame.sense,
                "arguments": [{"role": role, **bounds(span)} for role, span in frame.arguments],
            }
            for turn in turns
            for sentence in turn
            for frame in sentence.frames
        ],
    }


def agrees(phrase: list[Word], kind: str) -> bool:
    head = phrase[-1]
    if head.pos.endswith("S"):
        return kind == "plural"
    is_person = bool(_PEOPLE.fullmatch(head.text.lower()))
    if kind == "person":
        return is_person or all(word.pos == "NNP" for word in phrase)
    return kind == "thing" and not is_person


def link_pronouns(turn: Sentence, earlier: list[Sentence]) -> None:
    """A pronoun with no antecedent in its own turn points to the nearest one before it, objects first."""
    own = turn.phrases()
    for index, word in enumerate(turn.words):
        kind = PRONOUNS.get(word.text.lower())
        if not kind or word.pos not in ("PRP", "DT"):
            continue
        if any(agrees(phrase, kind) and turn.words.index(phrase[0]) < index for _, phrase in own):
            continue
        for source in reversed(earlier):
            if candidates := [(role, phrase) for role, phrase in source.phrases() if agrees(phrase, kind)]:
                preferred = "ARG0" if kind == "person" else "ARG1"
                turn.redirect([word], max(reversed(candidates), key=lambda pair: pair[0] == preferred)[1])
                break


def pronominalise(turn: Sentence, previous: Sentence, rng: random.Random) -> None:
    """A phrase whose noun the previous turn also has becomes a pronoun: a link that is known to be right."""
    nouns = {phrase[-1].text.lower(): phrase for _, phrase in previous.phrases()}
    for role, phrase in turn.phrases():
        if (
            (antecedent := nouns.get(phrase[-1].text.lower()))
            and phrase[-1].pos in ("NN", "NNS")
            and rng.random() < 0.8
        ):
            subject = role == "ARG0" or phrase[0] is turn.words[0]
            kind = next(kind for kind in ("plural", "person", "thing") if agrees(phrase, kind))
            forms = {"plural": ("them", "they"), "person": rng.choice([("him", "he"), ("her", "she")])}
            pronoun = [Word(forms.get(kind, ("it", "it"))[subject], "PRP")]
            turn.replace(phrase, pronoun)
            turn.redirect(pronoun, antecedent)
            return


def omit_subject(turn: Sentence, other: Word, agentive: set[str], rng: random.Random) -> None:
    """Drop an opening "I" now and then, and give a subjectless opening verb its participant."""
    first = turn.words[:1]
    if (
        first[0].text.lower() == "i"
        and len(turn.words) > 2
        and turn.words[1].text.isalpha()
        and rng.random() < 0.2
    ):
        turn.redirect(first, [turn.token])
        turn.replace(first, [])
        return
    for frame in turn.frames:
        opening = all(word.text.lower() in _LEAD_INS for word in turn.words[: turn.words.index(frame.head)])
        unspoken = frame.sense in agentive and all(role != "ARG0" for role, _ in frame.arguments)
        if opening and unspoken and frame.head.pos in ("VB", "VBP", "VBD"):
            frame.arguments.append(("ARG0", [other if frame.head.pos == "VB" else turn.token]))


def widen_predicate(frame: Frame, words: list[Word]) -> None:
    """Take in the helper verb and the preposition, as some users mark predicates: "am looking for"."""
    start, end = words.index(frame.predicate[0]), words.index(frame.predicate[-1]) + 1
    if start and words[start - 1].text.lower() in _HELPERS:
        frame.predicate = [words[start - 1], *frame.predicate]
    if end + 1 < len(words) and words[end].pos in ("IN", "TO", "RP"):
        frame.predicate = [*frame.predicate, words[end]]
    spans = [(role, [word for word in span if word not in frame.predicate]) for role, span in frame.arguments]
    frame.arguments = [(role, span) for role, span in spans if span]
