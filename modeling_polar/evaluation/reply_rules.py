"""The simple rules that a reply model is reported beside."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from datasets_scripts.rows import LogMessage

from ..models.reply_cues import CueReader, is_system

# A silence longer than this opens a thread. Each set of data is scored with the gap that suits it best.
GAPS = (60, 180, 600, 1800, 3600, 4 * 3600, 12 * 3600, 86_400)
_QUESTION = re.compile(r"[?？؟]")
_OFFER = re.compile(r"\b(i'?ll|i will|let me|i can)\b(?!')", re.IGNORECASE)


class Guess(NamedTuple):
    """
    Args:
        back: how many lines back the previous message lies, which is taken for the parent.
        bursts: for each of `GAPS`, the number of longer silences so far, which is taken for the thread.
        addressee: whoever is addressed by name, or else the last other speaker.
        named: the participants whom the message names.
        awaited: those whose last message was addressed to this speaker, who has not written since.
        act: a question by its mark, an answer by following another's question, and an offer by its words.
    """

    back: int
    bursts: tuple[int, ...]
    addressee: str | None
    named: set[str]
    awaited: set[str]
    act: str


def guesses(messages: Sequence[LogMessage], reader: CueReader) -> Iterator[Guess]:
    bursts, last, clock, asker = (0,) * len(GAPS), None, None, None
    waiting: dict[str, str | None] = {}
    for index, message in enumerate(messages):
        if is_system(message):
            yield Guess(0, (-index - 1,) * len(GAPS), None, set(), set(), "statement")
            continue
        cues = reader.read(message)
        if clock is not None and cues.second is not None:
            bursts = tuple(
                count + (cues.second - clock > gap) for count, gap in zip(bursts, GAPS, strict=True)
            )
        others = (name for name in reversed(reader.names) if name != cues.speaker)
        addressee = next(iter(cues.addressed), None) or next(others, None)
        awaited = {name for name, to in waiting.items() if to == cues.speaker}
        waiting = {name: to for name, to in waiting.items() if name not in awaited} | {
            cues.speaker: addressee
        }
        asks = bool(_QUESTION.search(message["text"]))
        act = "offer" if _OFFER.search(message["text"]) else "statement"
        act = (
            "question" if asks else "answer" if asker not in (None, cues.speaker) and act != "offer" else act
        )
        yield Guess(0 if last is None else index - last, bursts, addressee, set(cues.mentions), awaited, act)
        last, clock, asker = index, cues.second, cues.speaker if asks else None
