"""Who did what, as users get it: spans that count code points in the messages' own text."""

from typing import NotRequired, TypedDict


class Predicate(TypedDict):
    text: str
    start: int
    end: int
    score: float


class Argument(TypedDict):
    """A span of the message whose id is `message`. `speaker` says whom "I" or "you" means.

    A participant whom the text omits has a `speaker`, and no `text`, `start` or `end`.
    """

    role: str
    text: str | None
    message: str
    start: int | None
    end: int | None
    score: float
    speaker: str | None


class Frame(TypedDict):
    predicate: Predicate
    arguments: list[Argument]


class RoleFields(TypedDict):
    """One message's frames, and what the model did not read of it."""

    frames: list[Frame]
    left_out: NotRequired[list[str]]
