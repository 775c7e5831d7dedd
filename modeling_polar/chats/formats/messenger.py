"""Messenger and Instagram chats in Meta's "Download your information" JSON."""

import re
from collections.abc import Iterable

from ..json_values import Node, first_entries
from ..message import Message, new_message
from ..source import Source

_EVENT_TYPES = ("Subscribe", "Unsubscribe", "Call")
_REACTION = re.compile(r"(?:\S+ )?(?:[Ll]iked a message|[Rr]eacted \S{1,16} to your message) ?")


def recognises(document: object) -> bool:
    """Whether a JSON document is a page of a chat."""
    return any({"sender_name", "timestamp_ms"} <= entry.keys() for entry in first_entries(document))


def read(pages: Iterable[Source]) -> list[Message]:
    """Read a chat's pages. Both they and their messages run newest first, and have no ids."""
    messages = []
    for source in pages:
        page = Node.of(source.json, source.name)
        title = _repair(page.text("title"))
        for entry in Node.drain(page.fields.get("messages"), source.name, "message"):
            sender = _repair(entry.text("sender_name")).strip() or "Unknown"
            text = _repair(entry.text("content") or entry.child("share").text("link"))
            is_event = entry.text("type") in _EVENT_TYPES or "call_duration" in entry.fields
            if _REACTION.fullmatch(text):
                is_event, text = True, f"{sender}: {text}"
            timestamp = source.times.read(entry.text("timestamp_ms"))
            messages.append(
                new_message(entry.place, "", None if is_event else sender, text, timestamp, channel=title)
            )
        source.times.settle(messages)
    if messages and (messages[0]["timestamp"] or "") >= (messages[-1]["timestamp"] or ""):
        messages.reverse()
    for position, message in enumerate(messages):
        message["id"] = str(position)
    return messages


def _repair(text: str) -> str:
    """Meta escapes each byte of UTF-8 as if it were a letter. Text that was repaired before stays."""
    try:
        return text.encode("latin-1").decode()
    except UnicodeError:
        return text
