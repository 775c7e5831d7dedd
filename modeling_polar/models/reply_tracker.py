"""Follows one channel with a `ReplyLinker`, a message or a batch at a time, in bounded memory."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .reply_cues import ACTS, NO_ANSWER, CueReader, Cues, is_system
from .reply_features import reply_features
from .reply_runner import ReplyRunner
from .text_mentions import COMMON_WORDS, addressed_names, spoken_of

# How many messages back a platform's reply still finds its parent's speaker and thread.
MEMORY = 20_000
_CHUNK = 256
_SILENT_NAMES = 200
# The bot keeps this share of its odds when a message talks about it, which the model often fails to see.
_ABOUT_THE_BOT = 0.25
# Joining two threads spoils more than splitting one, and a missed promise more than a doubtful one. These
# factors tip a close decision; the score that is reported stays the model's probability.
_OPENER_WEIGHT = 1.5
_ACT_WEIGHTS = np.array([2.5 if act == "offer" else 1 for act in ACTS])

Audience = dict[str | None, float]


@dataclass(slots=True)
class Linked:
    """A message that later ones may answer. `audience` has each addressee's odds; None is the room."""

    id: str
    speaker: str | None
    thread: str
    audience: Audience
    in_side_thread: bool = False
    deleted: bool = False


Choices = list[tuple[Linked | None, float]]


class Ranked(NamedTuple):
    """The model's odds for one message, by candidate; see `ThirdPass`. `dropped` tokens went unread."""

    cues: Cues
    parents: list[float]
    dropped: int
    addressees: list[float] | None = None
    acts: NDArray[np.floating] | None = None


class ReplyTracker:
    """The state of one channel: plain values and numpy arrays. `bot` has the names of the channel's bot."""

    def __init__(self, runner: ReplyRunner, bot: Sequence[str] = ()) -> None:
        self.runner = runner
        self.window: int = runner.settings["window"]
        self.reader = CueReader(bot)
        self._silent: dict[str, None] = {}  # people who are here, whether or not they have spoken
        self.known: dict[str, Linked] = {}
        self._order: deque[str] = deque()
        self._thread_ends: dict[str, Linked] = {}
        self._recent: deque[Linked] = deque(maxlen=self.window)  # the latest first
        # These have an entry for each of `_recent`, the latest last.
        self._cues: list[Cues] = []
        self._rows: dict[str, NDArray[Any]] = {}

    def to_state(self) -> dict[str, Any]:
        """All that is remembered, as JSON values and numpy arrays. Keys are strings."""

        def row(linked: Linked) -> list[Any]:
            audience = list(linked.audience.items())
            return [linked.id, linked.speaker, linked.thread, audience, linked.in_side_thread, linked.deleted]

        return {
            "names": list(self.reader.names),
            "silent": list(self._silent),
            "known": [row(linked) for linked in self.known.values()],
            "thread_ends": {thread: linked.id for thread, linked in self._thread_ends.items()},
            "recent": [row(linked) for linked in self._recent],
            "cues": [cues._asdict() for cues in self._cues],
            "rows": self._rows,
        }

    @classmethod
    def from_state(cls, runner: ReplyRunner, state: Mapping[str, Any]) -> Self:
        def linked(row: Sequence[Any]) -> Linked:
            return Linked(row[0], row[1], row[2], dict(row[3]), *row[4:])

        tracker = cls(runner)
        tracker._silent = dict.fromkeys(state["silent"])
        tracker.reader.names = dict.fromkeys(state["names"])
        known = tracker.known = {row[0]: linked(row) for row in state["known"]}
        tracker._order.extend(known)
        tracker._thread_ends = {thread: known[name] for thread, name in state["thread_ends"].items()}
        tracker._recent.extend(known.get(row[0]) or linked(row) for row in state["recent"])
        tracker._cues = [Cues(**cues) for cues in state["cues"]]
        tracker._rows = {name: rows.copy() for name, rows in state["rows"].items()}
        return tracker

    def edit(self, id: str, text: str) -> None:
        """Let later messages see a known message's new text. Its own link and addressee stay."""
        back = next((back for back, linked in enumerate(self._recent, 1) if linked.id == id), None)
        if back is None:
            return  # no text is kept beyond the window
        old, reader = self._cues[-back], CueReader(self.reader.bot)
        reader.names = dict(self.reader.names)
        cues = reader.read({"speaker": old.speaker, "text": text})._replace(second=old.second)
        self._rows["embeddings"][-back] = self.runner.encode([cues.text]).vectors[0]
        self._cues[-back] = cues

    def forget(self, id: str) -> None:
        """Drop all that came from a known message's text. Only a platform's reply can still answer it."""
        self.edit(id, "")
        self.known[id].deleted = True

    def link(self, messages: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """The reply fields of the next messages, each of which has an `id`, a `speaker` and a `text`.

        An event's `mentions` name the people that it brings into the channel.
        """
        results = []
        for start in range(0, len(messages), _CHUNK):
            chunk = messages[start : start + _CHUNK]
            spoken = iter(self._rank([message for message in chunk if not is_system(message)]))
            for message in chunk:
                if is_system(message):
                    self._remember(Linked(message["id"], None, message["id"], {None: 1.0}))
                    results.append(_fields(None, 1.0, "model", self.known[message["id"]]))
                else:
                    results.append(self._attach(message, next(spoken)))
                for name in message.get("mentions") or ():
                    self._notice(name)
        return results

    def _rank(self, messages: Sequence[Mapping[str, Any]]) -> list[Ranked]:
        if not messages:
            return []
        window, new = self.window, [self.reader.read(message) for message in messages]
        cues, (vectors, dropped) = self._cues + new, self.runner.encode([cue.text for cue in new])
        embeddings = np.concatenate([self._rows.get("embeddings", vectors[:0]), vectors])
        history = self._rows.get("history", np.zeros((0, window + 1), np.float32))
        inputs = reply_features(
            cues, window, len(self._cues), details=self.runner.settings.get("third_pass", False)
        )
        inputs |= {
            "embeddings": _in_front(embeddings, window + len(new)),
            "message_features": _in_front(inputs["message_features"], window + len(new)),
            "history": _in_front(history, window),
        }
        output = self.runner.rank(inputs)
        rows = {
            "embeddings": embeddings,
            "history": np.concatenate([history, _softmax(output["first_logits"])]),
        }
        self._cues, self._rows = (
            cues[-window:],
            {name: value[-window:].copy() for name, value in rows.items()},
        )
        temperature = self.runner.settings.get("temperature", 1)
        columns = [new, _softmax(output["logits"].astype(float) / temperature).tolist(), dropped]
        if "act_logits" in output:
            columns += [
                _softmax(output["addressee_logits"].astype(float) / temperature).tolist(),
                _softmax(output["act_logits"]),
            ]
        return [Ranked(*row) for row in zip(*columns, strict=True)]

    def _attach(self, message: Mapping[str, Any], ranked: Ranked) -> dict[str, Any]:
        name, speaker = message["id"], message["speaker"]
        thread = None if message.get("thread") is None else str(message["thread"])
        platform = message.get("reply_to") is not None and str(message["reply_to"]) != name
        if platform:
            gone = Linked(str(message["reply_to"]), None, str(message["reply_to"]), {None: 1.0})
            choices: Choices = [(self.known.get(gone.id, gone), 1.0)]
        else:
            choices = [(None, 1.0)] if thread == name else self._allowed(thread, ranked.parents)
        total = sum(weight for _, weight in choices)
        parent, score = _likeliest(choices) if ranked.acts is None else max(choices, key=_leaning)

        if platform or ranked.addressees is None:
            audience = _audience(speaker, choices)
        else:
            audience = self._learned_audience(
                ranked.cues, None if thread == name else thread, ranked.addressees
            )
        named = ranked.cues.addressed or addressed_names(
            message["text"][:200], (other for other in self._silent if other != speaker)
        )
        if named and (message.get("mentions") or not platform):
            audience = {max(named, key=lambda person: audience.get(person, 0)): 1.0}
        act = {} if ranked.acts is None else self._act(ranked, ranked.acts, choices, parent)

        root = thread or (parent.thread if parent else name)
        linked = Linked(
            name, speaker, root, {p: s for p, s in audience.items() if s >= 1e-3}, thread not in (None, name)
        )
        self._recent.appendleft(linked)
        self._remember(linked)
        if thread:
            self._thread_ends[thread] = linked
        fields = _fields(parent, score / total, "platform" if platform else "model", linked) | act
        if ranked.dropped:
            fields["left_out"] = [
                f"replies: only the first {self.runner.settings['max_tokens'] - 2} tokens were read"
            ]
        return fields

    def _learned_audience(self, cues: Cues, thread: str | None, odds: list[float]) -> Audience:
        choices = self._allowed(thread, odds[:-1])
        if thread is not None:
            choices.append((None, odds[0]))
        if cues.bot and odds[-1]:
            choices.append((Linked("", cues.bot, "", {None: 1.0}), odds[-1]))
        audience = _audience(cues.speaker, choices)
        if spoken_of(cues.text, self.reader.bot):
            for name in [name for name in audience if name and self.reader.is_bot(name)]:
                audience[None] += audience[name] * (1 - _ABOUT_THE_BOT)
                audience[name] *= _ABOUT_THE_BOT
        return audience

    def _act(
        self, ranked: Ranked, acts: NDArray[np.floating], choices: Choices, parent: Linked | None
    ) -> dict[str, Any]:
        """The likeliest act over the possible parents. The model's stand in for one beyond the window."""
        odds = ranked.parents
        allowed = {choice and choice.id: weight for choice, weight in choices}
        weights = [allowed.get(key, 0.0) for key in (None, *(linked.id for linked in self._recent))]
        weights = weights if any(weights) else [0.0, *odds[1:]] if self._recent else odds
        shares = np.array(weights) @ acts[: len(weights)] + 1e-12
        shares /= shares.sum()
        if parent is None or NO_ANSWER.fullmatch(ranked.cues.text):
            shares[ACTS.index("statement")] += shares[ACTS.index("answer")]
            shares[ACTS.index("answer")] = 0
        best = (shares * _ACT_WEIGHTS).argmax()
        return {"act": ACTS[best], "act_score": round(float(shares[best]), 4)}

    def _notice(self, name: str) -> None:
        if name.lower() not in COMMON_WORDS:
            self._silent.pop(name, None)
            self._silent[name] = None
        if len(self._silent) > _SILENT_NAMES:
            del self._silent[next(iter(self._silent))]

    def _allowed(self, thread: str | None, probabilities: list[float]) -> Choices:
        """The candidates that a platform's threads leave open, with their weights."""
        candidates = zip(self._recent, probabilities[1:], strict=False)
        earlier = [(linked, p + 1e-12) for linked, p in candidates if not linked.deleted]
        if thread is None:
            return [
                (None, probabilities[0] + 1e-12),
                *(choice for choice in earlier if not choice[0].in_side_thread),
            ]
        fallback = (
            self._thread_ends.get(thread)
            or self.known.get(thread)
            or Linked(thread, None, thread, {None: 1.0})
        )
        inside: Choices = [
            (linked, weight)
            for linked, weight in earlier
            if thread == (linked.thread if linked.in_side_thread else linked.id)
        ]
        return inside or [(fallback, 1.0)]

    def _remember(self, linked: Linked) -> None:
        self.known[linked.id] = linked
        self._order.append(linked.id)
        old = self.known.pop(self._order.popleft(), None) if len(self._order) > MEMORY else None
        if old and self._thread_ends.get(old.thread) is old:
            del self._thread_ends[old.thread]


def _softmax(scores: NDArray[np.floating]) -> NDArray[np.floating]:
    odds = np.exp(scores - scores.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def _in_front(values: NDArray[Any], length: int) -> NDArray[Any]:
    """Rows of zeros, for the messages before a channel's first, and then `values`."""
    return np.concatenate([np.zeros((length - len(values), values.shape[1]), values.dtype), values])


def _audience(speaker: str, choices: Choices) -> Audience:
    """Another's message stands for its speaker, and one's own for whoever that was for."""
    audience: Audience = defaultdict(float)
    total = sum(weight for _, weight in choices)
    for choice, weight in choices:
        if choice and choice.speaker == speaker:
            for person, share in choice.audience.items():
                audience[person] += share * weight / total
        else:
            audience[choice.speaker if choice else None] += weight / total
    return audience


def _leaning(choice: tuple[Linked | None, float]) -> float:
    return choice[1] * (1 if choice[0] else _OPENER_WEIGHT)


def _likeliest(choices: Choices) -> tuple[Linked | None, float]:
    """Without a third pass: the likeliest parent in the thread that has the most probability in all."""
    threads: dict[str | None, float] = defaultdict(float)
    for parent, weight in choices:
        threads[parent.thread if parent else None] += weight
    return max(choices, key=lambda choice: (threads[choice[0].thread if choice[0] else None], choice[1]))


def _fields(parent: Linked | None, score: float, source: str, linked: Linked) -> dict[str, Any]:
    addressee = max(linked.audience, key=linked.audience.__getitem__)
    return {
        "reply_to": parent.id if parent else None,
        "reply_score": round(score, 4),
        "reply_source": source,
        "addressee": addressee,
        "addressee_score": round(linked.audience[addressee], 4),
        "thread": linked.thread,
    }
