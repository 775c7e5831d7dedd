"""Turns unlabelled English chats into training data with arguments in earlier turns.

A model that knows single sentences labels each one. Rules then link its pronouns to what was said before, so
the next model learns from real conversation what no English corpus labels.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from datasets_scripts.corpus import Row

from ..models.role_prediction import Request, predict_roles
from ..models.role_windows import SENTENCE_ENDS
from .dialogue_rules import (
    PRONOUNS,
    Frame,
    Sentence,
    Word,
    agrees,
    dialogue_row,
    pronominalise,
    widen_predicate,
)

Chat = list[list[Row]]  # each turn's one-sentence rows

# How many sentences back each kind of pronoun finds its antecedent. Further back, the rules are mostly wrong.
_REACH = {"topic": 2, "thing": 3, "plural": 4, "person": 6}
_STRETCH = (2, 3, 3, 4, 6, 10)  # lengths in turns of the examples; `analyze` reads short ones
_INTERJECTIONS = ("great", "ok", "okay", "cool", "thanks", "yes", "no", "sure", "well", "good", "right")
_REQUESTS = ("please", "do not", "do n't", "please do not")
_IMPRESSIONS = ("sounds", "looks", "seems")
_NOT_REFERRING = ("no", "what", "which", "how", "who", "me", "you", "it")
_ENDINGS = {"ing": "VBG", "ed": "VBD", "ly": "RB", "s": "NNS"}


def label_chats(dialogues: Sequence[Row], model: Any, tokenizer: Any, tagged: Sequence[Row]) -> list[Chat]:
    """The model's frames for each sentence. A word gets the part of speech that it has most in `tagged`."""
    lexicon = _lexicon(tagged)
    chats = [[list(_sentences(turn["words"])) for turn in row["turns"] if turn["words"]] for row in dialogues]
    texts = list(dict.fromkeys(words for chat in chats for turn in chat for words in turn))
    requests = [Request([{"speaker": "A", "words": list(words)}]) for words in texts]
    rows = {}
    for words, prediction in zip(texts, predict_roles(model, tokenizer, requests), strict=True):
        verbs = {frame["start"] - 2 for frame in prediction.frames}
        tags = [_tag(word.lower(), index in verbs, lexicon) for index, word in enumerate(words)]
        frames = [frame | {"sense": ""} for frame in prediction.frames]
        rows[words] = {"turns": [{"words": words, "pos": tags}], "frames": frames}
    return [[[rows[words] for words in turn] for turn in chat] for chat in chats]


def linked_dialogues(chats: Sequence[Chat], seed: int) -> list[Row]:
    """Stretches of the chats in which the rules put some argument outside its sentence."""
    rng, rows = random.Random(seed), []
    for number, chat in enumerate(chats):
        start = 0
        while start < len(chat):
            end = start + rng.choice(_STRETCH)
            listener = Word()
            turns = link_turns(chat[start:end], listener, rng)
            sentences = [sentence for turn in turns for sentence in turn]
            if any(_leaves(f, [listener, s.token, *s.words]) for s in sentences for f in s.frames):
                for s in sentences:  # a frame costs as much as its context, and most teach nothing new
                    s.frames = [frame for frame in s.frames if _leaves(frame, s.words) or rng.random() < 0.5]
                rows.append(dialogue_row(f"{number}/{start}", turns, listener) | {"some_frames": True})
            start = end
    return rows


def link_turns(chat: Chat, listener: Word, rng: random.Random | None = None) -> list[list[Sentence]]:
    """The turns with their pronouns linked. With `rng`, their wording is varied too."""
    turns: list[list[Sentence]] = []
    for index, rows in enumerate(chat):
        token, other = Word(), turns[-1][0].token if turns else listener
        turns.append([])
        for row in rows:
            sentence = Sentence(row, "AB"[index % 2], token, other)
            earlier = [before for turn in turns for before in turn][::-1]
            _link(sentence, earlier)
            _supply_subject(sentence, earlier, other)
            if rng:
                _vary(sentence, earlier, rng)
            turns[-1].append(sentence)
    return turns


def _link(sentence: Sentence, earlier: Sequence[Sentence]) -> None:
    """Each pronoun without an antecedent in its own sentence hands its roles to the nearest that agrees."""
    own = sentence.phrases()
    for index, word in enumerate(sentence.words):
        if not (kind := PRONOUNS.get(word.text.lower())):
            continue
        if word.text.lower() in ("that", "this"):
            found = map(_topic, earlier[: _REACH["topic"]])
        elif any(agrees(phrase, kind) and sentence.words.index(phrase[0]) < index for _, phrase in own):
            continue
        else:
            found = map(partial(_thing, kind=kind), earlier[: _REACH[kind]])
        if antecedent := next(filter(None, found), None):
            sentence.redirect([word], _bare(antecedent))


def _supply_subject(sentence: Sentence, earlier: Sequence[Sentence], listener: Word) -> None:
    """The subject of "do not go" is the listener, and that of "sounds fun" is the topic."""
    for frame in sentence.frames[:1]:
        before = [word.text.lower() for word in sentence.words[: sentence.words.index(frame.head)]]
        roles = {role for role, _ in frame.arguments}
        if " ".join(before) in _REQUESTS and "ARG0" not in roles:
            frame.arguments.append(("ARG0", [listener]))
        elif not before and frame.head.text.lower() in _IMPRESSIONS and "ARG1" not in roles:
            topics = [topic for topic in map(_topic, earlier[: _REACH["topic"]]) if topic]
            frame.arguments += [("ARG1", _bare(topic)) for topic in topics[:1]]


def _thing(source: Sentence, kind: str) -> list[Word] | None:
    """The phrase of `source` that a personal pronoun means: a person as subject first, a thing as object."""
    phrases = [
        (role, phrase)
        for role, phrase in source.phrases()
        if agrees(phrase, kind)
        and phrase[0].text not in _NOT_REFERRING
        and (kind != "person" or phrase[-1].pos != "NNP" or role == "ARG0")  # other names may be places
    ]
    preferred = "ARG0" if kind == "person" else "ARG1"
    return max(reversed(phrases), key=lambda pair: pair[0] == preferred)[1] if phrases else None


def _topic(source: Sentence) -> list[Word] | None:
    """What "that" means: the thing or the activity in the last clause of `source`."""
    spans = [
        span[1:] if span[0].pos in ("IN", "TO") else span
        for frame in source.frames
        for role, span in frame.arguments
        if role in ("ARG1", "ARG2") and span[0] in source.words
    ]
    spans = [s for s in spans if 0 < len(s) <= 6 and any(w.pos.startswith(("NN", "VBG")) for w in s)]
    spans = [span for span in spans if span[0].text not in _NOT_REFERRING]
    return max(spans, key=lambda span: (source.words.index(span[-1]), len(span)), default=None)


def _bare(phrase: list[Word]) -> list[Word]:
    """Without "my" or "any", which would mislead in the mouth of whoever says the pronoun."""
    return phrase[1:] if len(phrase) > 1 and (phrase[0].pos == "PRP$" or phrase[0].text == "any") else phrase


def _vary(sentence: Sentence, earlier: Sequence[Sentence], rng: random.Random) -> None:
    if earlier:
        pronominalise(sentence, earlier[0], rng)
    for frame in sentence.frames:
        if rng.random() < 0.3:
            widen_predicate(frame, sentence.words)
    if any(frame.head is sentence.words[0] for frame in sentence.frames) and rng.random() < 0.4:
        sentence.words[:0] = [Word(rng.choice(_INTERJECTIONS), "UH"), Word(",", ",")]


def _leaves(frame: Frame, own: Sequence[Word]) -> bool:
    return any(span[0] not in own for _, span in frame.arguments)


def _sentences(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    start = 0
    for end, word in enumerate(words, 1):
        if end == len(words) or (word in SENTENCE_ENDS and words[end] not in SENTENCE_ENDS):
            yield tuple(words[start:end])
            start = end


def _lexicon(rows: Sequence[Row]) -> dict[str, list[str]]:
    """Each word's parts of speech, the most frequent first."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for turn in (turn for row in rows for turn in row["turns"]):
        for word, tag in zip(turn["words"], turn["pos"], strict=False):
            counts[word.lower()][tag] += 1
    return {word: [tag for tag, _ in tags.most_common()] for word, tags in counts.items()}


def _tag(word: str, is_verb: bool, lexicon: Mapping[str, list[str]]) -> str:
    """The model has said which words are main verbs, which settles "work" and "show"."""
    tags = lexicon.get(word) or [next((tag for end, tag in _ENDINGS.items() if word.endswith(end)), "NNP")]
    return next((tag for tag in tags if tag.startswith("VB") == is_verb), "VB" if is_verb else tags[0])
