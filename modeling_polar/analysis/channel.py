"""What is remembered of one channel, and the earlier messages in which a new one's roles are sought."""

from collections import OrderedDict
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NotRequired, Self, TypedDict

from ..models.reply_runner import ReplyRunner
from ..models.reply_tracker import ReplyTracker
from .language import LanguageTracker

_REMEMBERED_TEXTS = 500
_CONTEXT_CHARACTERS = 600
_CONTEXT_TURNS = 32


class Turn(TypedDict):
    """A message as the role model sees it. `names` are those with which its text may open.

    The last of a reply chain has `context_score`, the chance that it does answer the turn before it.
    """

    id: str
    speaker: str
    text: str
    reply_to: str | None
    addressee: str | None
    names: list[str]
    context_score: NotRequired[float]


class Channel:
    def __init__(self, tracker: ReplyTracker) -> None:
        self.tracker = tracker
        self.language = LanguageTracker()
        self._speakers: set[str] = set()
        self._turns: OrderedDict[str, Turn] = OrderedDict()

    def add(self, analysis: Mapping[str, Any]) -> list[Turn]:
        """Remember a linked message, and return its context followed by itself.

        The context is the message's reply chain or, while only two people have spoken, the recent turns.
        """
        speaker = analysis["speaker"]
        if len(self._speakers) <= 2:
            self._speakers.add(speaker)
        in_pair = len(self._speakers) <= 2
        partner = next(iter(self._speakers - {speaker}), None) if in_pair else None
        addressee = analysis["addressee"] or partner
        turn = Turn(
            id=analysis["id"],
            speaker=speaker,
            text=analysis["text"],
            reply_to=analysis["reply_to"],
            addressee=addressee,
            names=[addressee] if addressee else [],
        )

        by_chain = not in_pair or analysis["reply_source"] == "platform"
        context, size = [turn | {"context_score": analysis["reply_score"]} if by_chain else turn], 0
        for earlier in islice(
            self._chain(turn) if by_chain else reversed(self._turns.values()), _CONTEXT_TURNS
        ):
            size += len(earlier["text"])
            if size > _CONTEXT_CHARACTERS:
                break
            context.append(earlier)

        self._keep(turn)
        if len(self._turns) > _REMEMBERED_TEXTS:
            self._turns.popitem(last=False)
        return context[::-1]

    def edit(self, id: str, text: str) -> None:
        self.tracker.edit(id, text)
        if id in self._turns:
            self._keep(self._turns[id] | {"text": text})

    def delete(self, id: str) -> None:
        self.tracker.forget(id)
        self._turns.pop(id, None)

    def to_state(self) -> dict[str, Any]:
        return {
            "tracker": self.tracker.to_state(),
            "languages": self.language.weights,
            "speakers": sorted(self._speakers),
            "turns": list(self._turns.values()),
        }

    @classmethod
    def from_state(cls, runner: ReplyRunner, state: Mapping[str, Any]) -> Self:
        channel = cls(ReplyTracker.from_state(runner, state["tracker"]))
        channel.language = LanguageTracker(state["languages"])
        channel._speakers = set(state["speakers"])
        channel._turns.update((turn["id"], turn) for turn in state["turns"])
        return channel

    def _keep(self, turn: Turn) -> None:
        # A longer text is never context.
        self._turns[turn["id"]] = turn | {"text": turn["text"][: _CONTEXT_CHARACTERS + 1]}

    def _chain(self, turn: Turn) -> Iterator[Turn]:
        while parent := self._turns.get(turn["reply_to"] or ""):
            turn = parent
            yield turn
