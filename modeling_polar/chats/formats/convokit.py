"""The `utterances.jsonl` of a ConvoKit corpus. Each conversation is a channel."""

from collections import defaultdict
from collections.abc import Iterator

from ..message import Message
from ..source import Source
from .fields import to_messages
from .records import nodes, to_record

_EARLIEST_UNIX_TIME = 100_000_000


def recognises(record: object) -> bool:
    """Whether a file's first record is an utterance."""
    if not isinstance(record, dict):
        return False
    return ("conversation_id" in record or "root" in record) and ("reply-to" in record or "meta" in record)


def read(source: Source) -> list[Message]:
    """Read a corpus, whose lines may be in any order, conversation by conversation and oldest first."""
    records = []
    for index, node in nodes(source):
        record = to_record(node, str(index))
        record.fields["channel"] = node.text("conversation_id", "root")
        record.fields.setdefault("text", "")
        records.append(record)
    if all(isinstance(record.fields.get("timestamp"), int | float) for record in records):
        records.sort(key=lambda record: record.fields["timestamp"])
    for record in records:
        stamp = record.fields.get("timestamp")
        # Many corpora number their turns in this field.
        if isinstance(stamp, int | float) and stamp < _EARLIEST_UNIX_TIME:
            del record.fields["timestamp"]
    conversations = defaultdict(list)
    for message in to_messages(records, source):
        conversations[message.get("channel")].append(message)
    return [message for messages in conversations.values() for message in _parents_first(messages)]


def _parents_first(messages: list[Message]) -> Iterator[Message]:
    """The same order, except that each message's ancestors are moved ahead of it."""
    positions: dict[str | None, int] = {message["id"]: at for at, message in enumerate(messages)}
    placed: set[int] = set()
    for start in range(len(messages)):
        chain = []
        at: int | None = start
        while at is not None and at not in placed:
            placed.add(at)
            chain.append(messages[at])
            at = positions.get(messages[at]["reply_to"])
        yield from reversed(chain)
