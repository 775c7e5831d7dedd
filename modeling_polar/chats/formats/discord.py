"""A Discord channel in DiscordChatExporter's JSON."""

from ..json_values import Node
from ..message import Message, new_message
from ..names import Names
from ..source import Source

# The exporter writes a number for a type that it has no name for.
_REPLIES = ("Reply", "19")
_SPOKEN = ("", "Default", "0", "ChatInputCommand", "20", "ContextMenuCommand", "23", *_REPLIES)


def recognises(document: object) -> bool:
    """Whether a JSON document is a channel's export."""
    return isinstance(document, dict) and {"guild", "channel", "messages"} <= document.keys()


def read(source: Source) -> list[Message]:
    """Read a channel. People go by their nickname on the server."""
    export = Node.of(source.json, source.name)
    channel = export.child("channel").text("name", "id")
    entries = list(export.children("messages", "message"))
    timestamps = source.timestamps([entry.text("timestamp") for entry in entries])
    names = Names()

    def name(user: Node) -> str:
        return names.of(user.text("id"), user.text("nickname", "name"))

    messages = []
    for position, (entry, timestamp) in enumerate(zip(entries, timestamps, strict=True)):
        kind, author = entry.text("type"), name(entry.child("author"))
        text = entry.text("content") or _embedded_text(entry)
        messages.append(
            new_message(
                entry.place,
                entry.text("id") or str(position),
                author if kind in _SPOKEN else None,
                text if kind in _SPOKEN else f"{author}: {text or kind}",
                timestamp,
                reply_to=entry.child("reference").text("messageId") if kind in _REPLIES else None,
                channel=channel,
                mentions=map(name, entry.children("mentions", "mention")),
            )
        )
    return messages


def _embedded_text(entry: Node) -> str:
    """Bots often say everything in embeds."""
    parts = (
        embed.text(key) for embed in entry.children("embeds", "embed") for key in ("title", "description")
    )
    return "\n".join(filter(None, parts))
