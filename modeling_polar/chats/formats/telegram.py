"""Telegram Desktop's JSON export, of one chat or of a whole account. Each chat is a channel."""

from collections.abc import Iterator

from ..json_values import Node
from ..message import Message, new_message
from ..names import Names
from ..source import Source

_CHAT_LISTS = ("chats", "left_chats")
_SIGNS = {"from_id", "actor_id", "text_entities", "date_unixtime"}


def recognises(document: object) -> bool:
    """Whether a JSON document is an export."""
    if not isinstance(document, dict):
        return False
    if any(isinstance(document.get(key), dict) and "list" in document[key] for key in _CHAT_LISTS):
        return True
    entries = document.get("messages")
    first = entries[0] if isinstance(entries, list) and entries else None
    return isinstance(first, dict) and "type" in first and not _SIGNS.isdisjoint(first)


def read(source: Source) -> list[Message]:
    """Read every chat in an export."""
    export = Node.of(source.json, source.name)
    chats = [chat for key in _CHAT_LISTS for chat in export.child(key).children("list", "chat")] or [export]
    people, channels = Names(), Names()
    messages: list[Message] = []
    stamps: list[str] = []
    for position, chat in enumerate(chats):
        channel = channels.of(str(position), chat.text("name", "id", "type"))
        entries = list(chat.children("messages", "message"))
        messages += _read_chat(entries, channel, people)
        stamps += [entry.text("date", "date_unixtime") for entry in entries]
    for message, timestamp in zip(messages, source.timestamps(stamps), strict=True):
        message["timestamp"] = timestamp
    return messages


def _read_chat(entries: list[Node], channel: str, people: Names) -> Iterator[Message]:
    # Senders are named first, because a mention may call them anything.
    speakers = [None if entry.text("type") == "service" else _sender(entry, people) for entry in entries]
    topics = {entry.text("id") for entry in entries if entry.text("action") == "topic_created"}
    for position, (entry, speaker) in enumerate(zip(entries, speakers, strict=True)):
        parts = _parts(entry)
        text = "".join(part.text("text") for part in parts)
        if speaker is None:
            text = ": ".join(
                filter(None, (entry.text("actor"), entry.text("action").replace("_", " "), text))
            )
        # Neither a reply into another chat nor a post under a forum topic answers a message here.
        parent = entry.text("reply_to_message_id")
        is_reply = parent not in topics and not entry.text("reply_to_peer_id")
        yield new_message(
            entry.place,
            entry.text("id") or str(position),
            speaker,
            text,
            reply_to=parent if is_reply else None,
            channel=channel,
            mentions=[
                people.of(part.text("user_id"), part.text("text"))
                for part in parts
                if part.text("type") == "mention_name"
            ],
        )


def _sender(entry: Node, people: Names) -> str:
    return people.of(entry.text("from_id").removeprefix("user"), entry.text("from") or "Deleted Account")


def _parts(entry: Node) -> list[Node]:
    """A text is a string, or a list of strings and formatted spans."""
    text = entry.fields.get("text")
    parts = text if isinstance(text, list) else [text]
    return [Node(part if isinstance(part, dict) else {"text": part}, entry.place) for part in parts]
