"""Ids for the messages that come without one."""

from dataclasses import dataclass

from ..chats import Message, to_message

# A longer number, such as a Discord id, is one that no count of messages reaches.
_MAX_DIGITS = 9


@dataclass
class Numbering:
    """A message without an id gets its position, or `auto-` and its position once given ids are numbers."""

    position: int = 0
    numbers_given: bool = False

    def next_message(self, record: object, place: str | None = None) -> Message:
        """Validate a record and count it. Errors start with `place`, by default the position."""
        message = to_message(record, "", place or f"message {self.position}")
        if message["id"]:
            self.numbers_given |= message["id"].isdecimal() and len(message["id"]) <= _MAX_DIGITS
        else:
            message["id"] = "auto-" * self.numbers_given + str(self.position)
        self.position += 1
        return message
