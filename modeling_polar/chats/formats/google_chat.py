"""Google Chat's `messages.json`, as Google Takeout writes it."""

from collections import Counter
from collections.abc import Iterable

from ..json_values import Node, first_entries
from ..message import Message, new_message
from ..names import Names
from ..source import Source
from .quotes import Quotes


def recognises(document: object) -> bool:
    """Whether a JSON document is a space's or a direct chat's export."""
    signs = ({"creator", "created_date"}, {"creator", "topic_id"}, {"message_state", "topic_id"})
    return any(sign <= entry.keys() for entry in first_entries(document) for sign in signs)


def read(pages: Iterable[Source]) -> list[Message]:
    """Read a chat. A topic with several messages is a thread, and a quotation makes a reply."""
    messages = []
    names, quotes = Names(), Quotes()

    def name(entry: Node) -> str:
        creator = entry.child("creator")
        return names.of(creator.text("email"), creator.text("name"))

    for source in pages:
        export = Node.of(source.json, source.name)
        sizes = Counter(entry.text("topic_id") for entry in export.children("messages", "message"))
        roots: dict[str, str] = {}
        for position, entry in enumerate(export.children("messages", "message")):
            id, topic = entry.label("message_id") or str(position), entry.text("topic_id")
            is_deleted = entry.text("message_state") == "DELETED"
            # An edited message has the time of its writing in its first version.
            versions = [entry, *entry.children("previous_message_versions", "version")]
            written = next(filter(None, (version.text("created_date") for version in versions)), "")
            quoted = entry.child("quoted_message_metadata")
            message = new_message(
                entry.place,
                id,
                None if is_deleted else name(entry),
                "message deleted" if is_deleted else entry.text("text"),
                source.times.read(written or entry.text("updated_date", "deleted_date")),
                reply_to=quotes.find(quoted.text("text"), name(quoted)) if quoted.fields else None,
                thread=roots.setdefault(topic, id) if topic and sizes[topic] > 1 else None,
            )
            quotes.add(message)
            messages.append(message)
        source.times.settle(messages)
        quotes.report(source.name)
    return messages
