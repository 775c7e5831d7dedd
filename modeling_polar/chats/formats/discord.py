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
    names = Names()

    def name(user: Node) -> str:
        return names.of(user.text("id"), user.text("nickname", "name"))

    messages = []
    for position, entry in enumerate(export.children("messages", "message")):
        kind, author = entry.text("type"), name(entry.child("author"))
        text = "\n".join(filter(None, (_text(entry), _text(entry.child("forwardedMessage")))))
        messages.append(
            new_message(
                entry.place,
                entry.label("id") or str(position),
                author if kind in _SPOKEN else None,
                text if kind in _SPOKEN else f"{author}: {text or kind}",
                source.times.read(entry.text("timestamp")),
                reply_to=entry.child("reference").text("messageId") if kind in _REPLIES else None,
                channel=channel,
                mentions=map(name, entry.children("mentions", "mention")),
            )
        )
    return messages


def _text(entry: Node) -> str:
    """Bots often say everything in embeds. Beside a person's words or a link, an embed is only a preview."""
    content = entry.text("content")
    if content and ("://" in content or not entry.child("author").fields.get("isBot")):
        return content
    return "\n".join(filter(None, (content, *map(_embedded_text, entry.children("embeds", "embed")))))


def _embedded_text(embed: Node) -> str:
    fields = (
        ": ".join(filter(None, (f.text("name"), f.text("value")))) for f in embed.children("fields", "field")
    )
    text = "\n".join(filter(None, (embed.text("title"), embed.text("description"), *fields)))
    return text or embed.child("author").text("name") or embed.child("footer").text("text")
