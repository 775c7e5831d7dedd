"""Telegram Desktop's JSON export, of one chat or of a whole account. Each chat is a channel."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta, timezone

from ..json_values import Node, first_entries
from ..message import Message, new_message
from ..names import Names
from ..source import Source

_CHAT_LISTS = ("chats", "left_chats")
_SIGNS = {"from_id", "actor_id", "text_entities", "date_unixtime"}
_EVENTS = ("service", "unsupported")
_ZONE_STEP = timedelta(minutes=15)


def recognises(document: object) -> bool:
    """Whether a JSON document is an export."""
    if not isinstance(document, dict):
        return False
    if any(isinstance(document.get(key), dict) and "list" in document[key] for key in _CHAT_LISTS):
        return True
    return any("type" in entry and not _SIGNS.isdisjoint(entry) for entry in first_entries(document))


def read(source: Source) -> list[Message]:
    """Read every chat in an export."""
    export = Node.of(source.json, source.name)
    chats = [chat for key in _CHAT_LISTS for chat in export.child(key).children("list", "chat")] or [export]
    people, channels = Names(), Names()
    messages: list[Message] = []
    zones = {_zone(entry) for chat in chats for entry in chat.children("messages", "message")} - {None}
    for position, chat in enumerate(chats):
        channel = channels.of(str(position), chat.text("name", "id", "type"))
        found = list(_read_chat(chat, channel, people))
        for message, entry in zip(found, chat.children("messages", "message"), strict=True):
            # Dates are local, and step back when summer time ends. Then they need their offsets.
            zone = _zone(entry) if len(zones) > 1 else None
            moment = datetime.fromisoformat(entry.text("date")).replace(tzinfo=zone) if zone else None
            message["timestamp"] = source.times.read(moment or entry.text("date", "date_unixtime"))
        entries = chat.children("messages", "message")
        link_topics(
            found, {entry.label("id") for entry in entries if entry.text("action") == "topic_created"}
        )
        messages += found
    return messages


def link_topics(messages: list[Message], topics: Collection[str]) -> None:
    """Set `thread` in a forum. A post is written as a reply to its topic, and a true reply stays in it."""
    threads = {topic: topic for topic in topics}
    for message in messages if topics else ():
        parent = message["reply_to"] or ""
        if thread := threads.get(message["id"]) or threads.get(parent):
            message["thread"] = threads[message["id"]] = thread
        if parent in topics:
            message["reply_to"] = None


def _zone(entry: Node) -> timezone | None:
    """The offset of a message's local time, if it has a Unix time too."""
    try:
        local = datetime.fromisoformat(entry.text("date")).replace(tzinfo=UTC)
        offset = local - datetime.fromtimestamp(int(entry.text("date_unixtime")), UTC)
        return None if offset % _ZONE_STEP else timezone(offset)
    except (ValueError, OverflowError, OSError):
        return None


def _read_chat(chat: Node, channel: str, people: Names) -> Iterator[Message]:
    # Senders are named first, because a mention may call them anything.
    entries = chat.children("messages", "message")
    speakers = [None if entry.text("type") in _EVENTS else _sender(entry, people) for entry in entries]
    for position, (entry, speaker) in enumerate(
        zip(chat.children("messages", "message"), speakers, strict=True)
    ):
        parts = _parts(entry)
        text = "".join(part.text("text") for part in parts)
        if speaker is None:
            action = entry.text("action", "type").replace("_", " ")
            text = ": ".join(filter(None, (entry.text("actor"), action, text)))
        yield new_message(
            entry.place,
            entry.label("id") or str(position),
            speaker,
            text,
            reply_to=None if entry.text("reply_to_peer_id") else entry.text("reply_to_message_id"),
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
