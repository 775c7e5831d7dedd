"""What is remembered of one channel, and the earlier messages in which a new one's roles are sought."""

import threading
from collections import OrderedDict, deque
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from ..models.reply_tracker import ReplyTracker
from .language import LanguageTracker

_REMEMBERED_TEXTS = 500
_CONTEXT_CHARACTERS = 600

Turn = dict[str, Any]


class Channel:
    def __init__(self, tracker: ReplyTracker) -> None:
        self.tracker = tracker
        self.language = LanguageTracker()
        self.lock = threading.Lock()
        self._speakers: set[str] = set()
        self._turns: OrderedDict[str, Turn] = OrderedDict()
        self._latest: deque[Turn] = deque(maxlen=32)

    def add(self, analysis: Mapping[str, Any], context_turns: int) -> list[Turn]:
        """Remember a linked message, and return its context followed by itself.

        The context is the message's reply chain or, while only two people have spoken, the recent turns.
        """
        speaker = analysis["speaker"]
        if len(self._speakers) <= 2:
            self._speakers.add(speaker)
        in_pair = len(self._speakers) <= 2
        partner = next(iter(self._speakers - {speaker}), None) if in_pair else None
        addressee = analysis["addressee"] or partner
        turn = {key: analysis[key] for key in ("id", "speaker", "text", "reply_to")}
        turn |= {"addressee": addressee, "names": [addressee] if addressee else []}

        by_chain = not in_pair or analysis["reply_source"] == "platform"
        context, size = [turn], 0
        for earlier in islice(self._chain(turn) if by_chain else reversed(self._latest), context_turns):
            size += len(earlier["text"])
            if size > _CONTEXT_CHARACTERS:
                break
            context.append(earlier)

        kept = turn | {"text": turn["text"][: _CONTEXT_CHARACTERS + 1]}  # a longer one is never context
        self._latest.append(kept)
        self._turns[turn["id"]] = kept
        if len(self._turns) > _REMEMBERED_TEXTS:
            self._turns.popitem(last=False)
        return context[::-1]

    def _chain(self, turn: Turn) -> Iterator[Turn]:
        while turn["reply_to"] in self._turns:
            turn = self._turns[turn["reply_to"]]
            yield turn
