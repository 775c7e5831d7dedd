"""Narrowing a chat by channel, period and count."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time

from .errors import ChatError, listed, quoted
from .message import Message
from .times import parse_timestamp

Bound = str | date | time


@dataclass(frozen=True)
class Selection:
    """The part of a chat that the user asked for. Both ends of the period are included."""

    channel: str | None
    since: datetime | time | None
    until: datetime | time | None
    last: int | None

    @classmethod
    def of(
        cls, channel: str | None, since: Bound | None, until: Bound | None, last: int | None
    ) -> "Selection":
        """Check the user's options."""
        if last is not None and last < 1:
            raise ChatError(f"--last is {last}; give a number of messages, 1 or more")
        return cls(channel, _bound(since, "--since", time.min), _bound(until, "--until", time.max), last)

    def apply(self, messages: list[Message], name: str) -> list[Message]:
        """The selected messages, of which there is at least one."""
        if self.channel is not None:
            channels = (message["channel"] for message in messages if "channel" in message)
            chosen = find_channel(self.channel, channels, name)
            messages = [message for message in messages if message.get("channel") == chosen]
        if self.since is not None or self.until is not None:
            messages = self._in_period(messages, name)
        return messages if self.last is None else _last_per_channel(messages, self.last)

    def _in_period(self, messages: list[Message], name: str) -> list[Message]:
        stamps = [stamp for message in messages if (stamp := message["timestamp"])]
        if not stamps:
            raise ChatError(f"{name}: the messages have no times for --since or --until; use --last")
        kept, stamp = [], stamps[0]
        for message in messages:
            stamp = message["timestamp"] or stamp
            moment = parse_timestamp(stamp)
            early = self.since is not None and _seconds_after(moment, self.since, name) < 0
            late = self.until is not None and _seconds_after(moment, self.until, name) > 0
            if not (early or late):
                kept.append(message)
        if not kept:
            raise ChatError(
                f"{name}: no message lies in that period; widen --since or --until "
                f"(the chat runs from {min(stamps)} to {max(stamps)})"
            )
        return kept


def find_channel(wanted: str, channels: Iterable[str], name: str) -> str:
    """The channel called `wanted`, exactly or else apart from letter case and a leading "#"."""
    known = list(dict.fromkeys(channels))
    if wanted in known:
        return wanted
    for channel in known:
        if channel.lstrip("#").casefold() == wanted.lstrip("#").casefold():
            return channel
    remedy = f"choose from {listed([quoted(c) for c in known], 20)}" if known else "this chat has no channels"
    raise ChatError(f"{name}: --channel {quoted(wanted)} is not there; {remedy}")


def _bound(value: Bound | None, flag: str, clock: time) -> datetime | time | None:
    """One end of a period; a bare date stands for that day at `clock`."""
    if isinstance(value, str):
        text = value.strip()
        parse = time.fromisoformat if text[2:3] == ":" else datetime.fromisoformat
        try:
            value = parse(text) if ":" in text else date.fromisoformat(text)
        except ValueError:
            raise ChatError(
                f"{flag} {quoted(text)} is not a time; write it like 2025-03-14, 2025-03-14T21:05 or 09:30"
            ) from None
    if value is None or isinstance(value, datetime | time):
        return value
    return datetime.combine(value, clock)


def _seconds_after(moment: datetime | time, bound: datetime | time, name: str) -> float:
    """Compare by the clock on the wall, unless both sides have a time zone."""
    if isinstance(moment, time):
        if isinstance(bound, datetime):
            raise ChatError(f"{name}: the messages have no dates; give --since and --until times like 09:30")
        moment = datetime.combine(date.min, moment)
    if isinstance(bound, time):
        bound = datetime.combine(moment.date(), bound)
    if moment.tzinfo is None or bound.tzinfo is None:
        moment, bound = moment.replace(tzinfo=None), bound.replace(tzinfo=None)
    return (moment - bound).total_seconds()


def _last_per_channel(messages: list[Message], count: int) -> list[Message]:
    remaining = Counter(message.get("channel") for message in messages)
    kept = []
    for message in messages:
        if remaining[message.get("channel")] <= count:
            kept.append(message)
        remaining[message.get("channel")] -= 1
    return kept
