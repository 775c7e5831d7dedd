"""A chat's messages as trees of replies, in which the report's rules move about."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from ...chats import ChatError
from ...chats.times import parse_timestamp
from .guesses import GUESS_SCORE, guess_act

ASKING = ("question", "request")
_DAY = 86_400
# No rule looks further up a chain of replies, or further ahead.
_REACH = 8


@dataclass(eq=False, slots=True)
class Post:
    """Something that a person said. `later` is the next one in its channel."""

    analysis: Mapping[str, Any]
    id: str
    channel: str | None
    speaker: str
    text: str
    timestamp: str | None
    thread: str
    act: str
    act_score: float
    link_score: float
    parent: "Post | None" = field(repr=False)
    later: "Post | None" = field(default=None, repr=False)
    replies: list["Post"] = field(default_factory=list, repr=False)

    @property
    def asks(self) -> bool:
        return self.act in ASKING

    def ancestors(self) -> Iterator["Post"]:
        """Its parent, that one's parent, and so on."""
        return self._walk(lambda post: post.parent)

    def following(self) -> Iterator["Post"]:
        """The next few messages of its channel."""
        return self._walk(lambda post: post.later)

    def _walk(self, step: Callable[["Post"], "Post | None"]) -> Iterator["Post"]:
        post = step(self)
        for _ in range(_REACH):
            if post is None:
                return
            yield post
            post = step(post)

    def seconds_since(self, other: "Post") -> float | None:
        """None if a time is missing or runs backwards. Times without a date may pass one midnight."""
        if not (self.timestamp and other.timestamp):
            return None
        end, start = parse_timestamp(self.timestamp), parse_timestamp(other.timestamp)
        if not (isinstance(end, datetime) and isinstance(start, datetime)):
            clocks = (moment.time() if isinstance(moment, datetime) else moment for moment in (end, start))
            end, start = (datetime.combine(date.min, clock, None) for clock in clocks)
            return (end - start).total_seconds() % _DAY
        if end.tzinfo is None or start.tzinfo is None:
            end, start = end.replace(tzinfo=None), start.replace(tzinfo=None)
        return (end - start).total_seconds() if end >= start else None


def is_spoken(analysis: Mapping[str, Any]) -> bool:
    return analysis.get("kind") != "system" and bool(analysis.get("speaker"))


def is_linked(analysis: Mapping[str, Any]) -> bool:
    """Whether it has the reply fields, which a bare message and the output of `--only roles` lack."""
    return "reply_score" in analysis or "act" in analysis


def posts_of(analyses: Iterable[Mapping[str, Any]]) -> list[Post]:
    """The chat without its events. A message that has no `act` gets a guess."""
    posts: list[Post] = []
    known: dict[tuple[str | None, str | None], Post] = {}
    latest: dict[str | None, Post] = {}
    for position, analysis in enumerate(analyses):
        if not isinstance(analysis, Mapping):
            raise ChatError("report takes analyses; for a file, call report(analyze(read_chat(path)))")
        if not is_spoken(analysis):
            continue
        name, channel = analysis.get("id", str(position)), analysis.get("channel")
        if not is_linked(analysis):
            raise ChatError(
                f"message {name} has no reply fields, which a report needs; "
                "analyse the chat first, and without --only roles"
            )
        parent = known.get((channel, analysis.get("reply_to")))
        speaker, text, act = analysis["speaker"], analysis.get("text") or "", analysis.get("act")
        post = Post(
            analysis=analysis,
            id=name,
            channel=channel,
            speaker=speaker,
            text=text,
            timestamp=analysis.get("timestamp"),
            thread=analysis.get("thread") or (parent.thread if parent else name),
            act=act or guess_act(text, bool(parent and parent.asks and parent.speaker != speaker)),
            act_score=analysis.get("act_score", 1.0) if act else GUESS_SCORE,
            link_score=analysis.get("reply_score", 1.0),
            parent=parent,
        )
        if parent:
            parent.replies.append(post)
        if channel in latest:
            latest[channel].later = post
        known[channel, name] = latest[channel] = post
        posts.append(post)
    return posts
