"""The data behind the page, ready to draw: links are list positions, and offsets are JavaScript's."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from .fields import CONFIDENT, Analysis, Key, bot_note, day_and_time, is_system, key, thread_key, thread_label
from .frames import Argument, Frame, frames_of
from .text import clip, one_line, visible

Json = dict[str, Any]


def page_data(analyses: Iterable[Analysis]) -> Json:
    """Messages and threads as the page's script reads them. Empty fields are left out."""
    chat = _Chat()
    for analysis in analyses:
        chat.add(analysis)
    return {"confident": CONFIDENT, "messages": chat.messages, "threads": chat.threads}


class _Chat:
    def __init__(self) -> None:
        self.messages: list[Json] = []
        self.threads: list[Json] = []
        self._offsets: list[Sequence[int]] = []
        self._positions: dict[Key, int] = {}
        self._thread_numbers: dict[Key, int] = {}

    def add(self, analysis: Analysis) -> None:
        text, offsets = _displayed(analysis.get("text") or "")
        day, time = day_and_time(analysis)
        parent = self._positions.get(key(analysis, analysis.get("reply_to")))
        replies = analysis.get("reply_to") is not None
        self._positions[key(analysis, analysis.get("id"))] = len(self.messages)
        self._offsets.append(offsets)
        message = _compact(
            system=is_system(analysis),
            channel=one_line(analysis.get("channel") or ""),
            speaker=one_line(analysis.get("speaker") or ""),
            text=text,
            language=analysis.get("language"),
            day=day,
            time=time,
            thread=self._thread(analysis),
            replies=replies,
            parent=parent if replies else None,
            replyScore=_score(analysis.get("reply_score")),
            platformReply=analysis.get("reply_source") == "platform",
            addressee=one_line(analysis.get("addressee") or ""),
            addresseeScore=_score(analysis.get("addressee_score")),
            bot=one_line(bot_note(analysis)),
            leftOut=[one_line(part) for part in analysis.get("left_out") or ()],
            frames=[self._frame(frame, analysis) for frame in frames_of(analysis)],
        )
        self.messages.append(message)

    def _thread(self, analysis: Analysis) -> int | None:
        identity = thread_key(analysis)
        if identity is None:
            return None
        if identity not in self._thread_numbers:
            self._thread_numbers[identity] = len(self.threads)
            title = clip(one_line(analysis.get("text") or ""), 80)
            self.threads.append({"label": thread_label(len(self.threads)), "title": title})
        return self._thread_numbers[identity]

    def _frame(self, frame: Frame, analysis: Analysis) -> Json:
        return _compact(
            action=frame.action,
            span=self._span(frame.predicate, analysis),
            score=_score(frame.predicate.score),
            parts=[self._argument(argument, analysis) for argument in frame.arguments],
        )

    def _argument(self, argument: Argument, analysis: Analysis) -> Json:
        return _compact(
            role=one_line(argument.role),
            label=argument.label,
            value=argument.value,
            said=one_line(argument.text or "") if argument.speaker else None,
            omitted=argument.text is None,
            earlier=argument.earlier,
            span=self._span(argument, analysis),
            score=_score(argument.score),
        )

    def _span(self, argument: Argument, analysis: Analysis) -> tuple[int, int, int] | None:
        """(message position, start, end), if the words are on the page."""
        position = self._positions.get(key(analysis, argument.message))
        if position is None or argument.start is None or argument.end is None:
            return None
        offsets = self._offsets[position]
        if not 0 <= argument.start < argument.end < len(offsets):
            return None
        return position, offsets[argument.start], offsets[argument.end]


def _displayed(text: str) -> tuple[str, Sequence[int]]:
    """The text as shown, and the UTF-16 offset in it of each code point offset in `text`."""
    text = text.replace("\r\n", " \n")
    shown = visible(text)
    if _utf16_length(shown) == len(text):
        return shown, range(len(text) + 1)
    return shown, list(accumulate((_utf16_length(visible(character)) for character in text), initial=0))


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _score(score: float | None) -> float | None:
    """Rounded down, so that an unsure score stays unsure. JSON has no NaN."""
    return math.floor(score * 100 + 1e-9) / 100 if score is not None and math.isfinite(score) else None


def _compact(**fields: object) -> Json:
    return {
        name: value for name, value in fields.items() if value is not False and value not in (None, "", [])
    }
