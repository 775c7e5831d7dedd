"""The `utterances.jsonl` of a ConvoKit corpus. Each conversation is a channel."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from ..message import Message
from ..source import Source
from ..times import EARLIEST_UNIX_TIME
from .fields import Record, each_message, oldest_first
from .records import nodes, to_record

_SAMPLE = 200


def recognises(source: Source) -> bool:
    """Whether JSON lines are utterances: by ConvoKit's own keys, or by links that need its ordering."""
    sample = [node for _, node in islice(nodes(source), _SAMPLE)]
    keys = sample[0].fields.keys()
    if keys.isdisjoint({"conversation_id", "root"}):
        return False
    if not keys.isdisjoint({"reply-to", "meta"}):
        return True
    if not all({"id", "reply_to", "text"} <= node.fields.keys() for node in sample):
        return False
    positions = {str(node.fields["id"]): at for at, node in enumerate(sample)}
    points_ahead = any(positions.get(str(node.fields["reply_to"]), at) > at for at, node in enumerate(sample))
    return points_ahead or _order(sample[0].fields.get("timestamp")) < EARLIEST_UNIX_TIME


def read(source: Source) -> list[Message]:
    """Read a corpus, whose lines may be in any order, conversation by conversation and oldest first."""
    orders: list[float] = []

    def records() -> Iterator[Record]:
        for index, node in nodes(source):
            record = to_record(node, str(index))
            record.fields["channel"] = node.text("conversation_id", "root")
            record.fields.setdefault("text", "")
            orders.append(_order(record.fields.get("timestamp")))
            # Many corpora number their turns in this field.
            if orders[-1] < EARLIEST_UNIX_TIME:
                del record.fields["timestamp"]
            yield record

    messages = list(each_message(records(), source))
    if math.inf in orders:
        messages = oldest_first(messages, source)
    else:
        messages = [messages[at] for at in sorted(range(len(messages)), key=orders.__getitem__)]
    conversations = defaultdict(list)
    for message in messages:
        conversations[message.get("channel")].append(message)
    return [message for messages in conversations.values() for message in _parents_first(messages)]


def _order(stamp: object) -> float:
    """A time that is a number, or else infinity."""
    if isinstance(stamp, str) and stamp.isdecimal() and len(stamp) < 8:
        return int(stamp)
    return stamp if isinstance(stamp, int | float) else math.inf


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
