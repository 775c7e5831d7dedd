"""Element's "Export chat" as JSON: a Matrix room's events."""

import re

from ..errors import warn_once
from ..json_values import Node, first_entries
from ..message import Message, new_message
from ..names import Names
from ..source import Source

_SPOKEN = ("m.room.message", "m.sticker")
_TEXTS = ("m.text", "m.emote", "m.notice")
_FALLBACK = re.compile(r"> (?:\* )?<@[^\n]*+\n(?:>[^\n]*+\n)*+\n?")


def recognises(document: object) -> bool:
    """Whether a JSON document holds Matrix events."""
    return any({"origin_server_ts", "sender", "type"} <= entry.keys() for entry in first_entries(document))


def read(source: Source) -> list[Message]:
    """Read a room. An edit replaces its message's text, and a reaction is an event."""
    room = Node.of({"messages": source.json} if isinstance(source.json, list) else source.json, source.name)
    shown: dict[str, str] = {}
    for event in room.children("messages", "event"):
        if event.text("type") == "m.room.member" and (given := event.child("content").text("displayname")):
            shown.setdefault(event.text("state_key", "sender"), given)
    names = Names()

    def name(user: str) -> str:
        return names.of(user, shown.get(user) or user.lstrip("@").partition(":")[0])

    messages: list[Message] = []
    by_id: dict[str, Message] = {}
    encrypted = []
    for position, event in enumerate(room.children("messages", "event")):
        kind, content, sender = event.text("type"), event.child("content"), name(event.text("sender"))
        relation = content.child("m.relates_to")
        how, target = relation.text("rel_type"), relation.label("event_id")
        is_spoken = kind in _SPOKEN and bool(content.text("body", "msgtype"))
        if kind == "m.room.encrypted" or content.text("msgtype") == "m.bad.encrypted":
            encrypted.append(f"event {position + 1}")
            is_spoken = False
        if how == "m.replace":
            content = content.child("m.new_content")
        mentioned = content.child("m.mentions").fields.get("user_ids")
        # In a thread, a reply that "falls back" only points at the latest message, for older programs.
        parent = (
            "" if relation.fields.get("is_falling_back") else relation.child("m.in_reply_to").text("event_id")
        )
        message = new_message(
            event.place,
            event.label("event_id") or str(position),
            sender if is_spoken else None,
            _text(content, "m.in_reply_to" in relation.fields)
            if is_spoken
            else f"{sender}: {_deed(kind, content)}",
            source.times.read(event.text("origin_server_ts")),
            reply_to=parent,
            channel=room.text("room_name") or event.text("room_id"),
            mentions=[name(str(user)) for user in mentioned] if isinstance(mentioned, list) else (),
            thread=target if how == "m.thread" else None,
        )
        original = by_id.get(target)
        if original and how == "m.replace" and is_spoken and original["speaker"] == sender:
            original["text"] = message["text"]
            continue
        if original and how == "m.thread":
            original["thread"] = original["id"]
        messages.append(message)
        by_id[message["id"]] = message
    warn_once(source.name, "messages that Element could not decrypt are kept as system messages", encrypted)
    return messages


def _text(content: Node, is_reply: bool) -> str:
    """The words, less the quotation that opens a reply. An attachment's are its caption, not its name."""
    body = content.text("body")
    if content.text("msgtype") not in _TEXTS and content.text("filename") in ("", body):
        return ""
    fallback = _FALLBACK.match(body) if is_reply else None
    return body[fallback.end() :] if fallback else body


def _deed(kind: str, content: Node) -> str:
    if kind == "m.reaction":
        return f"reacted with {content.child('m.relates_to').text('key')}"
    return "message deleted" if kind in _SPOKEN and not content.fields else content.text("membership") or kind
