"""Transcripts of `Name: text` lines, with or without times."""

import re

from ..message import Message
from ..source import Source
from ..stamps import DATE
from .blocks import Opening, read_blocks

_STAMP = rf"(?:{DATE}[T, ]{{1,2}})?\d{{1,2}}:\d\d(?::\d\d(?:\.\d{{1,6}})?)?(?:\s?[AaPp][Mm]\b)?"
_NAME = r'\[\w{1,24}\]\w{0,24}|[^\s:：,;"{\[(<>#=*|/-](?:[^:：,;"“”!?！？。，\t{}=*|]|, ){0,47}?'
_TURN = re.compile(
    rf"(?:[\[(]?(?P<before>{_STAMP})[\])]?\s{{1,4}}(?:- )?)?"
    rf"(?:\*\*)?(?P<name>{_NAME})(?:\*\*)?"
    rf"(?: ?[\[(](?P<after>{_STAMP})[\])])?"
    # A plain colon with no space after it must not be part of a time, a URL or a smiley.
    r"\s?(?:：|:(?=\s|\*\*|[^\W\d]{2}|[^\x00-\x7f]|$))(?:\*\*(?=\s))?"
)
_MOST_WORDS = 5


def parse_line(line: str) -> Opening | None:
    """The turn that starts on this line, if one does. An indented line never starts one."""
    turn = _TURN.match(line)
    if not turn or len(turn["name"].split()) > _MOST_WORDS:
        return None
    return Opening(turn["before"] or turn["after"], turn["name"].strip(), line[turn.end() :])


def read(source: Source) -> list[Message]:
    """Read a transcript. Lines that name nobody continue the turn above."""
    return read_blocks(source, parse_line)
