"""The kinds of row that the builders yield."""

from typing import NotRequired, TypedDict


class RoleTurn(TypedDict):
    """`pos` has each word's part of speech, or is empty."""

    speaker: str
    words: list[str]
    pos: list[str]


class RoleArgument(TypedDict):
    role: str
    start: int
    end: int


class RoleFrame(TypedDict):
    """A predicate and its arguments, in nodes. `line` is where the corpus's file has it."""

    start: int
    end: int
    sense: str
    line: NotRequired[int]
    arguments: list[RoleArgument]


class RoleRow(TypedDict):
    """A dialogue, or a sentence, with who did what in it."""

    id: str
    turns: list[RoleTurn]
    frames: list[RoleFrame]


class ConversationTurn(TypedDict):
    """`reply_to` indexes a turn by the `addressee`, or is -1."""

    speaker: str
    text: str
    addressee: str | None
    reply_to: int


class ConversationRow(TypedDict):
    """A short conversation, with who addresses whom. Rows of one `thread` may overlap."""

    id: str
    thread: str
    turns: list[ConversationTurn]


class IrcMessage(TypedDict):
    """`parents` indexes the log. It is empty without a label, and holds itself if it opens a thread."""

    speaker: str | None
    text: str
    timestamp: str | None
    kind: str
    parents: list[int]


class IrcRow(TypedDict):
    """A whole log, with who replies to whom."""

    id: str
    messages: list[IrcMessage]


class LogMessage(IrcMessage):
    """A message of any chat corpus. An empty list or None means that the label is unknown.

    Args:
        topic: a name that the messages of one thread share.
        addressees: whom it is for, any of whom counts as right. An empty name stands for the room.
        acts: the acts that the corpus's own label leaves possible.
    """

    topic: str | None
    addressees: list[str]
    acts: list[str]


class LogRow(TypedDict):
    """A whole chat, with whichever labels its corpus has, and the name of its bot."""

    id: str
    bot: str | None
    messages: list[LogMessage]
