"""Makes English dialogues out of PropBank sentences, as no English corpus has cross-turn roles to train on.

Neighbouring sentences become turns, and rules move their arguments the way conversation does: a pronoun
hands its role to a phrase of an earlier turn, and an unspoken "I" or "you" to a speaker token.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from datasets_scripts.corpus import Row

_MAX_TURN_WORDS = 28
_PRONOUNS = {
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
class _Word:
    """Spans are lists of these, so words can be removed and replaced without renumbering."""

    text: str = ""
    pos: str = ""


@dataclass
class _Frame:
    sense: str
    head: _Word
    predicate: list[_Word]
    arguments: list[tuple[str, list[_Word]]]


class _Turn:
    def __init__(self, row: Row, speaker: str) -> None:
        (sentence,) = row["turns"]
        self.speaker, self.token = speaker, _Word()
        self.words = list(map(_Word, sentence["words"], sentence["pos"]))
        nodes = [_Word(), self.token, *self.words]
        self.frames = [
            _Frame(
                frame["sense"],
                nodes[frame["start"]],
                nodes[frame["start"] : frame["end"]],
                [(span["role"], nodes[span["start"] : span["end"]]) for span in frame["arguments"]],
            )
            for frame in row["frames"]
        ]

    def phrases(self) -> list[tuple[str, list[_Word]]]:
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

    def redirect(self, old: list[_Word], new: list[_Word]) -> None:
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

    def replace(self, old: list[_Word], new: list[_Word]) -> None:
        """Put other words, or none, in the place of `old`."""

        def changed(span: list[_Word]) -> list[_Word]:
            return [
                out for word in span for out in (new if word is old[0] else [] if word in old else [word])
            ]

        self.words = changed(self.words)
        self.frames = [frame for frame in self.frames if not set(frame.predicate) & set(old)]
        for frame in self.frames:
            spans = [(role, span) for role, span in frame.arguments if not set(span) < set(old)]
            frame.arguments = [(role, kept) for role, span in spans if (kept := changed(span))]


def sentence_dialogues(rows: Sequence[Row], copies: int, seed: int) -> list[Row]:
    """`copies` differently varied versions of the one-sentence `rows`, which are in document order."""
    rng = random.Random(seed)
    frames = [frame for row in rows for frame in row["frames"]]
    seen = Counter(frame["sense"] for frame in frames)
    agents = Counter(f["sense"] for f in frames if any(span["role"] == "ARG0" for span in f["arguments"]))
    agentive = {sense for sense, count in agents.items() if count >= 0.2 * seen[sense]}
    return [_dialogue(group, agentive, rng) for _ in range(copies) for group in _groups(rows, rng)]


def _groups(rows: Sequence[Row], rng: random.Random) -> Iterator[list[Row]]:
    def joinable(left: Row, right: Row) -> bool:
        short = all(len(row["turns"][0]["words"]) <= _MAX_TURN_WORDS for row in (left, right))
        return short and left["id"].partition("#")[0] == right["id"].partition("#")[0]

    group: list[Row] = []
    for row in rows:
        has_pronoun = any(word.lower() in _PRONOUNS for word in row["turns"][0]["words"])
        if group and not (
            len(group) < 4 and joinable(group[-1], row) and rng.random() < (0.7 if has_pronoun else 0.4)
        ):
            yield group
            group = []
        group.append(row)
    if group:
        yield group


def _dialogue(rows: list[Row], agentive: set[str], rng: random.Random) -> Row:
    listener = _Word()
    turns: list[_Turn] = []
    for row in rows:
        changes = bool(turns) and rng.random() < 0.8
        turn = _Turn(row, "AB"[changes != (bool(turns) and turns[-1].speaker == "B")])
        other = next(
            (earlier.token for earlier in reversed(turns) if earlier.speaker != turn.speaker), listener
        )
        _link_pronouns(turn, turns[-2:])
        if turns:
            _pronominalise(turn, turns[-1], rng)
        _omit_subject(turn, other, agentive, rng)
        for frame in turn.frames:
            if frame.head.pos.startswith("VB") and rng.random() < 0.3:
                _widen_predicate(frame, turn.words)
        if len(turn.words) > 1 and turn.words[-1].pos == "." and rng.random() < 0.3:
            turn.replace(turn.words[-1:], [])
        turns.append(turn)

    nodes = [listener, *(word for turn in turns for word in [turn.token, *turn.words])]
    number = {word: index for index, word in enumerate(nodes)}

    def bounds(span: list[_Word]) -> Row:
        return {"start": number[span[0]], "end": number[span[-1]] + 1}

    return {
        "id": rows[0]["id"],
        "turns": [
            {"speaker": t.speaker, "words": [w.text for w in t.words], "pos": [w.pos for w in t.words]}
            for t in turns
        ],
        "frames": [
            {
                **bounds(frame.predicate),
                "head": number[frame.head],
                "sense": frame.sense,
                "arguments": [{"role": role, **bounds(span)} for role, span in frame.arguments],
            }
            for turn in turns
            for frame in turn.frames
        ],
    }


def _agrees(phrase: list[_Word], kind: str) -> bool:
    head = phrase[-1]
    if head.pos.endswith("S"):
        return kind == "plural"
    is_person = bool(_PEOPLE.fullmatch(head.text.lower()))
    if kind == "person":
        return is_person or all(word.pos == "NNP" for word in phrase)
    return kind == "thing" and not is_person


def _link_pronouns(turn: _Turn, earlier: list[_Turn]) -> None:
    """A pronoun with no antecedent in its own turn points to the nearest one before it, objects first."""
    own = turn.phrases()
    for index, word in enumerate(turn.words):
        kind = _PRONOUNS.get(word.text.lower())
        if not kind or word.pos not in ("PRP", "DT"):
            continue
        if any(_agrees(phrase, kind) and turn.words.index(phrase[0]) < index for _, phrase in own):
            continue
        for source in reversed(earlier):
            if candidates := [(role, phrase) for role, phrase in source.phrases() if _agrees(phrase, kind)]:
                preferred = "ARG0" if kind == "person" else "ARG1"
                turn.redirect([word], max(reversed(candidates), key=lambda pair: pair[0] == preferred)[1])
                break


def _pronominalise(turn: _Turn, previous: _Turn, rng: random.Random) -> None:
    """A phrase whose noun the previous turn also has becomes a pronoun: a link that is known to be right."""
    nouns = {phrase[-1].text.lower(): phrase for _, phrase in previous.phrases()}
    for role, phrase in turn.phrases():
        if (
            (antecedent := nouns.get(phrase[-1].text.lower()))
            and phrase[-1].pos in ("NN", "NNS")
            and rng.random() < 0.8
        ):
            subject = role == "ARG0" or phrase[0] is turn.words[0]
            kind = next(kind for kind in ("plural", "person", "thing") if _agrees(phrase, kind))
            forms = {"plural": ("them", "they"), "person": rng.choice([("him", "he"), ("her", "she")])}
            pronoun = [_Word(forms.get(kind, ("it", "it"))[subject], "PRP")]
            turn.replace(phrase, pronoun)
            turn.redirect(pronoun, antecedent)
            return


def _omit_subject(turn: _Turn, other: _Word, agentive: set[str], rng: random.Random) -> None:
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


def _widen_predicate(frame: _Frame, words: list[_Word]) -> None:
    """Take in the helper verb and the preposition, as some users mark predicates: "am looking for"."""
    start, end = words.index(frame.predicate[0]), words.index(frame.predicate[-1]) + 1
    if start and words[start - 1].text.lower() in _HELPERS:
        frame.predicate = [words[start - 1], *frame.predicate]
    if end + 1 < len(words) and words[end].pos in ("IN", "TO", "RP"):
        frame.predicate = [*frame.predicate, words[end]]
    spans = [(role, [word for word in span if word not in frame.predicate]) for role, span in frame.arguments]
    frame.arguments = [(role, span) for role, span in spans if span]
