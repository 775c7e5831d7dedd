"""What table rows and JSON records share: fields under their usual names, turned into messages."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from ..errors import warn
from ..message import Message, as_text, to_message
from ..names import Names
from ..source import Source

# Earlier names win. They are compared in lower case, without spaces or punctuation.
_NAMES = {
    "speaker": "speaker speakername author authorname sender sendername from fromname username displayname "
    "user nick nickname name participant person who character role "
    "sprecher absender autor auteur expéditeur remitente 说话人 发言人 发送者 发送人 昵称 用户",
    "account": "speakerid authorid senderid fromid userid",
    "text": "text messagetext content messagecontent message body messagebody msg utterance comment "
    "dialogue transcript value nachricht texte texto mensaje mensagem 内容 消息 文本",
    "id": "id messageid msgid utteranceid",
    "timestamp": "timestamp datetime createdat sentat created sent ts when starttime 时间",
    "date": "date datum fecha 日期",
    "time": "time zeit uhrzeit heure hora",
    "reply_to": "replyto replytoid replytomessageid inreplyto inreplytoid parentid parent",
    "kind": "kind",
    "channel": "channel channelname room conversationid dialogueid chatid channelid",
    "mentions": "mentions",
    "thread": "thread threadid threadts",
}
_PUNCTUATION = re.compile(r"[\W_]+")


class Record(NamedTuple):
    """A row or object whose keys are the message's own, plus `account`, `date` and `time`."""

    fields: dict[str, Any]
    default_id: str
    place: str


@lru_cache(maxsize=64)
def find_fields(keys: tuple[str, ...]) -> dict[str, int]:
    """For each field that these column names or keys hold, its position among them."""
    positions: dict[str, int] = {}
    for position, key in enumerate(keys):
        positions.setdefault(_PUNCTUATION.sub("", key).casefold(), position)
    found = {}
    for field, names in _NAMES.items():
        if name := next((name for name in names.split() if name in positions), None):
            found[field] = positions[name]
    if "speaker" not in found and "account" in found:
        found["speaker"] = found.pop("account")
    return found


def to_messages(records: Iterable[Record], source: Source) -> list[Message]:
    """Validate records, read their times together, and put the oldest first."""
    return oldest_first(list(each_message(records, source)), source)


def each_message(records: Iterable[Record], source: Source) -> Iterator[Message]:
    """Validate records, and tell namesakes apart by their accounts."""
    names = Names()
    for fields, default_id, place in records:
        message = to_message({**fields, "timestamp": None}, default_id, place)
        if message["speaker"] and (account := as_text(fields.get("account"), "speaker id", place).strip()):
            message["speaker"] = names.of(account, message["speaker"])
        message["timestamp"] = source.times.read(_stamp(fields))
        yield message


def oldest_first(messages: list[Message], source: Source) -> list[Message]:
    """Settle the messages' times, and reverse the list if it runs newest first."""
    source.times.settle(messages)
    if _is_newest_first(messages):
        warn(source.name, "the newest message comes first, so the order was reversed")
        messages.reverse()
    return messages


def _stamp(fields: dict[str, Any]) -> object:
    """A record's time, which may be split over a date and a time of day."""
    day, clock = fields.get("date"), fields.get("timestamp")
    if clock in (None, ""):
        clock = fields.get("time")
    if isinstance(day, str) and isinstance(clock, str) and ":" in clock[:6] and ":" not in day:
        return f"{day} {clock}"
    stamp = day if clock in (None, "") else clock
    return stamp.strip() if isinstance(stamp, str) else stamp


def _is_newest_first(messages: list[Message]) -> bool:
    """Whether dated messages only ever step back in time. A single step may be a change of clock."""
    if not all("T" in (message["timestamp"] or "") for message in messages):
        return False
    steps = 0
    for earlier, later in pairwise(
        datetime.fromisoformat(message["timestamp"] or "") for message in messages
    ):
        if (earlier.tzinfo is None) != (later.tzinfo is None) or earlier < later:
            return False
        steps += earlier > later
    return steps > 1
