"""What an event says about who is present."""

import re

from .message import Message

_ARRIVAL = re.compile(
    r"Joins: (\S+)"
    r"|(\S+) +(?:[\[(][^\n]{1,200}[\])] +)?(?:has joined\b|joined the channel)"
    r"|\S+ +(?:[\[(]\S{1,200}[\])] +)?(?:is now known as|changed nickname to) (\S+)"
)


def who_joined(message: Message) -> str | None:
    """The nick that an IRC event brings into the channel, by a join or by a change of nick."""
    found = _ARRIVAL.match(message["text"]) if message["kind"] == "system" else None
    return found[found.lastindex or 0].lstrip("@") if found else None
