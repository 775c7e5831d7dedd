"""The promises about ids that hold for every file: unique in a channel, and replies point back."""

from collections import defaultdict

from .errors import quoted, warn_once
from .message import Message
from .names import Names


def repair_links(messages: list[Message], name: str) -> None:
    """Rename repeated ids and clear replies to anything but an earlier message, in place, with warnings."""
    unique: defaultdict[str | None, Names] = defaultdict(Names)
    latest: dict[tuple[str | None, str], str] = {}
    repeated, dangling = [], []
    for position, message in enumerate(messages):
        channel, given = message.get("channel"), message["id"]
        if (parent := message["reply_to"]) is not None:
            message["reply_to"] = latest.get((channel, parent))
            # Annotated corpora mark the start of a thread by a link to itself.
            if message["reply_to"] is None and parent != given:
                dangling.append(f"{quoted(given)} to {quoted(parent)}")
        message["id"] = latest[channel, given] = unique[channel].of(str(position), given)
        if message["id"] != given:
            repeated.append(f"{quoted(given)} is now {quoted(message['id'])}")
    warn_once(name, "repeated ids were renamed", repeated)
    warn_once(name, "replies whose parent is not an earlier message are left unlinked", dangling)
