"""Transcripts of `Name: text` lines, with or without times."""

import re
from collections.abc import Callable, Iterable

from ..message import Message
from ..source import Line, Source
from ..stamps import DATE, DAY_PART
from .blocks import Opening, read_blocks

_STAMP = rf"(?:{DATE}[T, ]{{1,2}})?\d{{1,2}}:\d\d(?::\d\d(?:\.\d{{1,6}})?)?(?:\s?{DAY_PART})?"
_BEFORE = rf"(?:[\[(]?(?P<before>{_STAMP})[\])]?:?\s{{1,4}}(?:- )?)?"
_AFTER = rf"(?: ?[\[(](?P<after>{_STAMP})[\])])?"
_NAME = r'\[\w{1,24}\]\w{0,24}|[^\s:：,;"{\[(<>#=*|/-](?:[^:：,;"“”!?！？。，\t{}=*|]|, ){0,47}?'
_TURN = re.compile(
    rf"{_BEFORE}(?:\*\*)?(?P<name>{_NAME})(?:\*\*)?{_AFTER}"
    # A plain colon with no space after it must not be part of a time, a URL or a smiley.
    r"\s?(?:：|:(?=\s|\*\*|[^\W\d]{2}|[^\x00-\x7f]|$))(?:\*\*(?=\s))?"
)
_TITLED_TURN = re.compile(rf"{_BEFORE}(?P<name>[^\W\d][^:：!?\t{{}}=]{{0,99}}?){_AFTER}(?:：|:(?=\s))")
_TIGHT_TURN = re.compile(rf"{_BEFORE}(?P<name>{_NAME}){_AFTER}:(?![/\\])")
# One or two words before a colon that is not part of a time or a smiley.
_SHORT_LABEL = re.compile(r"[^\W\d]\w*+(?: \w++)?(?:(?<!\d):|:(?!\d))(?!-?[()DP](?:\s|$))")
_TIMED_EVENT = re.compile(rf"(?P<stamp>{_STAMP}):\s")
_IS_DAY_PART = re.compile(DAY_PART).fullmatch
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_PARTICLE = re.compile("d[aeio]s?|del(?:la)?|l[ae]|[ae]l|v[ao]n|de[nr]|ter|bin|ibn|[ye]|of")
_MOST_WORDS = 5


def parse_line(line: str) -> Opening | None:
    """The turn that starts on this line, if one surely does. An indented line never starts one."""
    turn = _TURN.match(line)
    if turn and len(turn["name"].split()) <= _MOST_WORDS:
        return _opening(turn)
    turn = _TITLED_TURN.match(line)
    return _opening(turn) if turn and _is_titled(turn["name"]) else None


def parser_for(lines: Iterable[Line]) -> Callable[[str], Opening | None]:
    """A `parse_line` that also settles doubtful lines, such as `A:7 is early`, by the habits of the file."""
    speakers = set()
    spaced = tight = 0
    has_day_parts = False
    for _, line in lines:
        if opening := parse_line(line):
            speakers.add(opening.speaker)
            spaced += opening.text[:1].isspace()
            tight += not opening.text[:1].isspace()
            has_day_parts |= bool(opening.stamp and not opening.stamp[-1].isdigit())
    has_lower_case = any(name and name.islower() for name in speakers)

    def parse(line: str) -> Opening | None:
        if opening := parse_line(line):
            # Where times have no AM or PM, the PM may well be a project manager.
            if has_day_parts and _IS_DAY_PART(opening.speaker or "") and (event := _TIMED_EVENT.match(line)):
                return Opening(event["stamp"], None, line[event.end() :])
            return opening
        if (turn := _TIGHT_TURN.match(line)) and (name := turn["name"].strip()):
            is_name = _SHORT_LABEL.match(line, turn.start("name")) and (has_lower_case or not name.islower())
            if name in speakers or (tight >= spaced and is_name):
                return _opening(turn)
        return None

    return parse


def read(source: Source) -> list[Message]:
    """Read a transcript. Lines that name nobody continue the turn above."""
    return read_blocks(source, parser_for(source.filled_lines()))


def _opening(turn: re.Match[str]) -> Opening:
    return Opening(turn["before"] or turn["after"], turn["name"].strip(), turn.string[turn.end() :])


def _is_titled(name: str) -> bool:
    """Whether a long name is one, like "Dr. Eva van der Berg (she/her)" or "Eva | Acme", and no sentence."""
    words = _ASIDE.sub(" ", name).split()
    capitals = sum(word[0].isupper() for word in words)
    is_prose = any(word[0].islower() and not _PARTICLE.fullmatch(word) for word in words)
    return capitals > 1 and not is_prose and not re.search(r'[,;]\S|"\S{0,2}$', name)
