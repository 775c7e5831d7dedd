"""The promises about ids that hold for every file: unique in a channel, and replies point back."""

from collections import Counter, defaultdict

from .errors import quoted, warn_once
from .message import Message


def repair_links(messages: list[Message], name: str) -> None:
    """Rename repeated ids and clear replies to anything but an earlier message, in place, with warnings."""
    # For each id of a channel, the id that its latest bearer goes by.
    channels: defaultdict[str | None, dict[str, str]] = defaultdict(dict)
    uses: Counter[tuple[str | None, str]] = Counter()
    repeated, dangling = [], []
    for message in messages:
        channel, given = message.get("channel"), message["id"]
        latest = channels[channel]
        if (parent := message["reply_to"]) is not None:
            message["reply_to"] = latest.get(parent)
            # Annotated corpora mark the start of a thread by a link to itself.
            if message["reply_to"] is None and parent != given:
                dangling.append(f"{quoted(given)} to {quoted(parent)}")
        while message["id"] in latest:
            uses[channel, given] += 1
            message["id"] = f"{given} ({uses[channel, given] + 1})"
        latest[given] = latest[message["id"]] = message["id"]
        if message["id"] != given:
            repeated.append(f"{quoted(given)} is now {quoted(message['id'])}")
    warn_once(name, "repeated ids were renamed", repeated)
    warn_once(name, "replies whose parent is not an earlier message are left unlinked", dangling)
