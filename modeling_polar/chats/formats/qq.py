"""The text file that QQ's message manager exports. Each group or friend in it is a channel."""

import re
from collections.abc import Iterator

from ..message import Message
from ..names import Names
from ..source import Line, Source
from . import wechat
from .blocks import Opening, join_blocks

_TITLE = re.compile(r"消息记录（此消息记录为文本格式")
_RULE = "=" * 20
_SECTION = re.compile(r"消息(?:分组|对象)[:：](.*)")
_SENDER = re.compile(r"(?:【[^【】]{1,12}】)?(.*?)(?:\((\d{5,12})\)|<([^\s<>@]++@[^\s<>]++)>)")
_SYSTEM_ACCOUNTS = ("10000", "1000000")


def recognises(head: list[Line]) -> bool:
    """Whether a file starts with QQ's title, or with a sender's name and number."""
    opening = wechat.parse_line(head[0][1])
    return bool(_TITLE.match(head[0][1]) or (opening and _SENDER.fullmatch(opening.speaker or "")))


def read(source: Source) -> list[Message]:
    """Read an export. People are told apart by their number or address, and keep their first name."""
    return list(join_blocks(source, _lines(source)))


def _lines(source: Source) -> Iterator[tuple[int, Opening | str]]:
    names, channel = Names(), None
    rule: tuple[int, str] | None = None
    in_heading = False
    for index, line in wechat.openings(source):
        if isinstance(line, Opening):
            if rule and not in_heading:
                yield rule
            sender = _SENDER.fullmatch(line.speaker or "")
            name, account = (sender[1], sender[2] or sender[3]) if sender else (line.speaker or "", "")
            is_event = account in _SYSTEM_ACCOUNTS or (not account and name in ("", "系统消息"))
            yield (
                index,
                Opening(line.stamp, None if is_event else names.of(account, name), "", channel=channel),
            )
            rule, in_heading = None, False
        elif rule and (section := _SECTION.match(line)):
            channel, rule, in_heading = section[1], None, True
        elif channel is not None or not _TITLE.match(line):
            # A rule belongs to a message's text, unless a section's name stands next to it.
            if rule and not in_heading:
                yield rule
            rule = (index, line) if line.startswith(_RULE) else None
            if not rule:
                yield index, line
