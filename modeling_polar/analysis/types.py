"""The type of a message's analysis. docs/analysis.md describes each field."""

from typing import Literal, NotRequired, TypedDict

from ..chats import Message
from ..models.polar_frames import Argument as Argument
from ..models.polar_frames import Frame as Frame
from ..models.polar_frames import Predicate as Predicate


class ImpliedPredicate(Predicate):
    """A verb of the earlier message whose id is `message`."""

    message: str


class ImpliedFrame(TypedDict):
    predicate: ImpliedPredicate
    arguments: list[Argument]


class Analysis(Message):
    """A message with what was found in it, as a plain dict. The options decide which fields are there."""

    reply_score: NotRequired[float]
    reply_source: NotRequired[Literal["model", "platform"]]
    addressee: NotRequired[str | None]
    addressee_score: NotRequired[float]
    act: NotRequired[
        Literal["question", "request", "offer", "answer", "acknowledgement", "social", "statement"]
    ]
    act_score: NotRequired[float]
    for_bot: NotRequired[float]
    for_bot_reason: NotRequired[Literal["reply", "mention", "model"]]
    frames: NotRequired[list[Frame]]
    implied_frames: NotRequired[list[ImpliedFrame]]
    resolved_text: NotRequired[str]
    left_out: NotRequired[list[str]]
