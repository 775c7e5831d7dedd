"""WeChat as text, from WeChatMsg (MemoTrace) and its like: a line of time and name, then the message."""

import re
from collections.abc import Iterator

from ..message import Message, make_event
from ..source import Source
from ..stamps import DATE, DAY_PART
from .blocks import Opening, join_blocks, with_neighbours
from .quotes import Quotes

_WEEKDAY_AND_PART = r"(?:(?:星期|周)\S\s)?(?:[上下中]午\s?|凌晨\s?|晚上\s?)?"
_STAMP = rf"{DATE}日?\s{{1,2}}{_WEEKDAY_AND_PART}\d{{1,2}}:\d\d:\d\d(?:\s{DAY_PART})?"
_TIME_FIRST = re.compile(rf"(?P<stamp>{_STAMP})(?: {{1,2}}(?P<name>[^\t]{{0,300}}))?")
_NAME_FIRST = re.compile(rf"(?P<name>[^\t:：,]{{1,60}}?) {{1,2}}(?P<stamp>{_STAMP})")
_QUOTATION = re.compile(r"\n引用[:：](?:未知$|([^:：\n]{1,60})[:：])")


def parse_line(line: str) -> Opening | None:
    """The time and the name on a message's first line, which holds nothing else."""
    header = _TIME_FIRST.fullmatch(line.rstrip()) or _NAME_FIRST.fullmatch(line.rstrip())
    return Opening(header["stamp"], header["name"], "") if header else None


def openings(source: Source) -> Iterator[tuple[int, Opening | str]]:
    """All lines, with headers parsed. Where blank lines part the messages, a header without one is text."""
    spacing = [not above.strip() for _, above, line, _ in with_neighbours(source.lines()) if parse_line(line)]
    is_spaced = 2 * sum(spacing[1:]) >= len(spacing) - 1
    started = False
    for index, above, line, _ in with_neighbours(source.lines()):
        opening = None if started and is_spaced and above.strip() else parse_line(line)
        started |= opening is not None
        yield index, opening or line


def read(source: Source) -> list[Message]:
    """Read a chat. An event has its text in place of a name, or has no name."""
    messages = list(join_blocks(source, openings(source)))
    speakers = {message["speaker"] for message in messages if message["text"]}
    quotes = Quotes()
    for message in messages:
        text, speaker = message["text"], message["speaker"]
        if speaker and speaker not in speakers:
            make_event(message, speaker)
        elif quotation := _QUOTATION.search(text):
            message["reply_to"] = quotes.find(text[quotation.end() :], quotation[1])
            message["text"] = text[: quotation.start()]
        quotes.add(message)
    quotes.report(source.name)
    return messages
