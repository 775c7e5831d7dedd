"""JSON Lines and JSON arrays of messages, role/content conversations among them."""

from collections.abc import Iterator
from typing import Any

from ..json_values import Node, parse_json_line
from ..message import Message
from ..source import Source
from .fields import Record, find_fields, to_messages

_LIST_KEYS = ("messages", "conversation", "conversations", "utterances", "turns", "chat", "data")
_NAME_KEYS = ("display_name", "displayName", "name", "username", "role", "id")
_NESTED = {"speaker": _NAME_KEYS, "channel": _NAME_KEYS, "thread": ("id",), "reply_to": ("id",)}
_EVENT_ROLES = ("system", "developer", "tool", "function")


def read_lines(source: Source) -> list[Message]:
    """Read a message a line, or a whole conversation a line, each of which becomes a channel."""
    records = (record for index, node in nodes(source) for record in _unpack(node, str(index)))
    return to_messages(records, source)


def read_document(source: Source) -> list[Message]:
    """Read an array of messages or conversations, which may stand under a key such as "messages"."""
    items = source.json
    if isinstance(items, dict):
        key = _list_key(items)
        items = items[key] if key else [items]
    entries = enumerate(Node.drain(items, source.name, "message"))
    return to_messages((record for at, node in entries for record in _unpack(node, str(at))), source)


def nodes(source: Source) -> Iterator[tuple[int, Node]]:
    """The object on each line that is not blank, with the line's zero-based number."""
    for index, line in source.filled_lines():
        place = source.place(index)
        yield index, Node.of(parse_json_line(line, place), place)


def to_record(node: Node, default_id: str) -> Record:
    """Pick out an object's fields, and flatten those that have parts."""
    given = {key: value for key, value in node.fields.items() if value is not None}
    values = list(given.values())
    fields = {field: values[at] for field, at in find_fields(tuple(given)).items()}
    if isinstance(fields.get("speaker"), dict):
        fields["account"] = fields["speaker"].get("id")
    for field, keys in _NESTED.items():
        fields[field] = _flatten(fields.get(field), keys, node.place)
    if isinstance(fields.get("mentions"), list):
        fields["mentions"] = [_flatten(person, _NAME_KEYS, node.place) for person in fields["mentions"]]
    if isinstance(fields.get("text"), list):
        fields["text"] = "\n".join(filter(None, (_part_text(part, node.place) for part in fields["text"])))
    if "role" in given and "content" in node.fields:
        fields.setdefault("text", "")
        if given["role"] in _EVENT_ROLES:
            fields["kind"] = "system"
    return Record(fields, default_id, node.place)


def _unpack(node: Node, position: str) -> Iterator[Record]:
    """The record that `node` is, or those of the conversation that it holds."""
    if (key := _list_key(node.fields)) is None:
        yield to_record(node, position)
        return
    for at, child in enumerate(node.children(key, "message")):
        record = to_record(child, str(at))
        record.fields["channel"] = record.fields["channel"] or position
        yield record


def _list_key(fields: dict[str, Any]) -> str | None:
    """The key of the messages in an object that is a conversation, not a message."""
    key = next((key for key in fields if key.lower() in _LIST_KEYS and isinstance(fields[key], list)), None)
    return None if key is None or {"speaker", "text"} <= find_fields(tuple(fields)).keys() else key


def _flatten(value: object, keys: tuple[str, ...], place: str) -> object:
    """An object stands for the first of `keys` that it has."""
    return Node(value, place).text(*keys) if isinstance(value, dict) else value


def _part_text(part: object, place: str) -> str:
    return part if isinstance(part, str) else Node.of(part, place).text("text")
