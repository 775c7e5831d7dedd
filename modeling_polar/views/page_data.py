"""The data behind the page, ready to draw: links are list positions, and offsets are JavaScript's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from ..analysis.reporting.guesses import GUESSED
from ..analysis.reporting.posts import Post, is_linked, is_spoken, posts_of
from ..analysis.reporting.summary import is_guessed
from .fields import (
    CONFIDENT,
    Analysis,
    Key,
    bot_note,
    day_and_time,
    is_system,
    key,
    rounded_down,
    thread_key,
    thread_label,
)
from .frames import Argument, Frame, frames_of
from .notes import NO_ROLES, lacks_roles, resolved_note, unread_notes
from .overview import Overview, helper_note
from .text import clip, one_line, visible

Json = dict[str, Any]

# No message says that its speaker is a bot, so the page goes by names, and lets its reader hide anyone else.
_BOT_NAME = re.compile(
    r"(?<!tal)(?<!ab)(?<!ca)bot(?:\b|_)|^bot[\W_]"
    r"|^(?:github|gitlab|bitbucket|jira|trello|jenkins|travis ?ci|circleci|sentry|pagerduty|datadog|zapier"
    r"|ifttt|giphy|google (?:calendar|drive)|incoming-webhook|meta ai|mee6|dyno|ubottu|chanserv)\b",
    re.IGNORECASE,
)


def page_data(analyses: Iterable[Analysis], bots: Iterable[str] = ()) -> Json:
    """Messages, threads and overviews as the page's script reads them. Empty fields are left out."""
    analyses, chat = list(analyses), _Chat()
    for analysis in analyses:
        chat.add(analysis)
    posts = posts_of(analyses) if all(map(is_linked, filter(is_spoken, analyses))) else []
    channels: dict[str, list[Post]] = defaultdict(list, {"": list(posts)} if posts else {})
    for post in posts:
        if channel := one_line(post.channel or ""):
            channels[channel].append(post)
    named = {one_line(name).casefold() for name in bots}
    speakers = dict.fromkeys(message["speaker"] for message in chat.messages if "speaker" in message)
    foreign = sum(map(lacks_roles, analyses))
    return {
        "confident": CONFIDENT,
        "messages": chat.messages,
        "threads": chat.threads,
        "overviews": [(name, chat.overview(Overview(own))) for name, own in channels.items()],
        "bots": [name for name in speakers if name.casefold() in named or _BOT_NAME.search(name)],
        "actsNote": GUESSED if is_guessed(posts) else None,
        "rolesNote": f"{NO_ROLES}: {foreign:,} of the messages." if foreign else None,
    }


class _Chat:
    def __init__(self) -> None:
        self.messages: list[Json] = []
        self.threads: list[Json] = []
        self._texts: dict[Key, str] = {}
        self._offsets: list[Sequence[int]] = []
        self._positions: dict[Key, int] = {}
        self._thread_numbers: dict[Key, int] = {}

    def add(self, analysis: Analysis) -> None:
        text, offsets = _displayed(analysis.get("text") or "")
        day, time = day_and_time(analysis)
        parent = self._positions.get(key(analysis, analysis.get("reply_to")))
        replies = analysis.get("reply_to") is not None
        self._positions[key(analysis, analysis.get("id"))] = len(self.messages)
        self._texts[key(analysis, analysis.get("id"))] = analysis.get("text") or ""
        self._offsets.append(offsets)
        frames = frames_of(analysis, lambda id: self._texts.get(key(analysis, id), ""))
        message = _compact(
            id=one_line(analysis.get("id") or ""),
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
            replyScore=rounded_down(analysis.get("reply_score")),
            platformReply=analysis.get("reply_source") == "platform",
            addressee=one_line(analysis.get("addressee") or ""),
            addresseeScore=rounded_down(analysis.get("addressee_score")),
            bot=one_line(bot_note(analysis)),
            resolved=resolved_note(analysis),
            unread=unread_notes(analysis),
            frames=[self._frame(frame, analysis) for frame in frames],
        )
        self.messages.append(message)

    def overview(self, overview: Overview) -> Json:
        def position(post: Post, id: str | None = None) -> int | None:
            return self._positions.get((post.channel, id or post.analysis.get("id")))

        return {
            "questions": [
                _compact(message=position(post), score=rounded_down(score), repeats=repeats or None)
                for post, score, repeats in overview.questions
            ],
            "commitments": [
                _compact(
                    message=position(post),
                    score=rounded_down(item["score"]),
                    to=one_line(item["to"] or ""),
                    text=None if item["text"] == post.text else clip(one_line(item["text"]), 300),
                    when=one_line(item["when"] or ""),
                    done=position(post, item["done"]) if item["done"] else None,
                )
                for post, item in overview.commitments
            ],
            "answers": overview.answers_note,
            "helpers": [
                {"speaker": one_line(person["speaker"]), "note": helper_note(person)}
                for person in overview.helpers
            ],
        }

    def _thread(self, analysis: Analysis) -> int | None:
        identity = thread_key(analysis)
        if identity is None:
            return None
        if identity not in self._thread_numbers:
            self._thread_numbers[identity] = len(self.threads)
            title = clip(one_line(analysis.get("text") or ""), 80)
            channel, name = (one_line(part or "") for part in identity)
            label = thread_label(len(self.threads))
            self.threads.append(_compact(label=label, title=title, channel=channel, id=name))
        return self._thread_numbers[identity]

    def _frame(self, frame: Frame, analysis: Analysis) -> Json:
        return _compact(
            action=frame.action,
            implied=frame.predicate.earlier,
            span=self._span(frame.predicate, analysis),
            score=rounded_down(frame.predicate.score),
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
            score=rounded_down(argument.score),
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


def _compact(**fields: object) -> Json:
    return {
        name: value for name, value in fields.items() if value is not False and value not in (None, "", [])
    }
