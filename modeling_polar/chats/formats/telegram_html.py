"""Telegram Desktop's HTML export: `messages.html`, `messages2.html` and so on."""

import re
from collections.abc import Iterable, Iterator

from ..message import Message, new_message
from ..source import Source
from .markup import unescape
from .telegram import link_topics

_MESSAGE = re.compile(rb'<div class="message (service|default)[^"<>]{0,80}" id="message(-?\d{1,19})"')
_DATE = re.compile(r'class="pull_right date details" title="(\d\d)\.(\d\d)\.(\d{4}) ([^"<>]{1,40})"')
_REPLY = re.compile(r"go_to_message(\d{1,19})")
_BREAK = re.compile(r"<br ?/?>")
_TAG = re.compile(r"<[^<>]*+>")
_VIA_BOT = re.compile(r"\s+via @\w+$")


def recognises(source: Source) -> bool:
    """Whether a page is part of an export."""
    return bool(_MESSAGE.search(source.data))


def read(pages: Iterable[Source]) -> list[Message]:
    """Read a chat's pages. A message that names nobody is by the sender of the one above."""
    messages, topics = [], set()
    speaker = "Unknown"
    for source in pages:
        title = _plain(_content(source.data[:5000].decode(errors="ignore"), "text bold"))
        for kind, id, markup in _entries(source.data):
            place = f"{source.name}, message {id}"
            if kind == "service":
                text = _plain(_content(markup, "body details"))
                if " created topic «" in text:
                    topics.add(id)
                if not id.startswith("-"):  # The others only show the day.
                    messages.append(new_message(place, id, None, text, channel=title))
                continue
            sender = _content(markup.partition('<div class="forwarded body">')[0], "from_name")
            speaker = _VIA_BOT.sub("", " ".join(_plain(sender).split())) or speaker
            day, reply = _DATE.search(markup), _REPLY.search(_content(markup, "reply_to details"))
            timestamp = source.times.read(f"{day[3]}-{day[2]}-{day[1]} {day[4]}" if day else None)
            text = _plain(_content(markup, "text"))
            messages.append(
                new_message(
                    place, id, speaker, text, timestamp, reply_to=reply[1] if reply else None, channel=title
                )
            )
        source.times.settle(messages)
    link_topics(messages, topics)
    return messages


def _entries(data: bytes) -> Iterator[tuple[str, str, str]]:
    """The kind, id and markup of each message. Telegram escapes "<" in text, so a tag is always its own."""
    start = _MESSAGE.search(data)
    while start:
        following = _MESSAGE.search(data, start.end())
        yield (
            start[1].decode(),
            start[2].decode(),
            data[start.end() : following.start() if following else None].decode(),
        )
        start = following


def _content(markup: str, name: str) -> str:
    return markup.partition(f'<div class="{name}">')[2].partition("</div>")[0]


def _plain(markup: str) -> str:
    return unescape(_TAG.sub("", _BREAK.sub("\n", markup))).strip()
