"""WebVTT meeting transcripts, with speakers in voice tags (Teams) or before a colon (Zoom)."""

import html
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import groupby

from ..errors import ChatError, warn_once
from ..message import Message, new_message
from ..source import Source
from . import transcript

UNKNOWN_SPEAKER = "Unknown"

_TIMING = re.compile(r"\s{0,8}(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2}[.,]\d{1,3})\s{0,8}-->")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,100})?\s([^<>]{1,200})>")
_TAG = re.compile(r"</?(?:[cibuv]|ruby|rt|lang|\d[\d:.]{1,16})(?:[.\s][^<>]{0,200})?>")
_ENTITY = re.compile(r"&#?\w{1,32};")
_METADATA = ("WEBVTT", "NOTE", "STYLE", "REGION")

_Line = tuple[int, str]


def recognises(head: list[str]) -> bool:
    """Whether a file's first lines hold the signature, or a numbered cue as in SubRip."""
    signed = any(line.strip().upper().partition(" ")[0] == "WEBVTT" for line in head[:3])
    return signed or (len(head) > 1 and head[0].strip().isdigit() and bool(_TIMING.match(head[1])))


def read(source: Source) -> list[Message]:
    """Read a message per voice in each cue, timed from the start of the recording."""
    cues = list(_cues(source))
    tagged = any(_VOICE.search(line) for _, lines in cues for _, line in lines)
    messages, unnamed = [], []
    for start, lines in cues:
        for id, index, speaker, text in _voices(lines, tagged):
            if not speaker:
                unnamed.append(f"line {index + 1}")
            messages.append(new_message(source.place(index), id, speaker or UNKNOWN_SPEAKER, text, start))
    warn_once(source.name, f'cues that name no speaker are given to "{UNKNOWN_SPEAKER}"', unnamed)
    return messages


def _cues(source: Source) -> Iterator[tuple[str, list[_Line]]]:
    """Each cue's start, and its numbered lines of text."""
    stray = []
    for filled, group in groupby(enumerate(source.lines), key=lambda line: bool(line[1].strip())):
        if not filled:
            continue
        block = list(group)
        timings = [(at, found) for at, (_, line) in enumerate(block) if (found := _TIMING.match(line))]
        above = block[: max(timings[0][0] - 1, 0)] if timings else block
        if above and not above[0][1].lstrip().upper().startswith(_METADATA):
            if broken := [index for index, line in above if "-->" in line]:
                raise ChatError(
                    f"{source.place(broken[0])}: not a cue's timing; write it like 00:01.000 --> 00:03.000"
                )
            stray.append(f"line {above[0][0] + 1}")
        ends = [at - block[at - 1][1].strip().isdigit() for at, _ in timings[1:]]
        for (at, timing), end in zip(timings, [*ends, len(block)], strict=False):
            yield _start(timing), block[at + 1 : end]
    warn_once(source.name, "text outside any cue is left out", stray)


def _start(timing: re.Match[str]) -> str:
    seconds = float(timing[3].replace(",", "."))
    offset = timedelta(hours=int(timing[1] or 0), minutes=int(timing[2]), seconds=seconds)
    clock = (datetime.min + offset).time()
    return clock.isoformat("milliseconds" if clock.microsecond else "seconds")


def _voices(lines: list[_Line], tagged: bool) -> Iterator[tuple[str, int, str, str]]:
    """The id, line, speaker and text of each turn in a cue."""
    turns: list[tuple[str, int, str, list[str]]] = []
    for index, line in lines:
        before, *spans = _VOICE.split(line)
        before = _plain(before)
        if not tagged and (opening := transcript.parse_line(before)):
            turns.append((str(index), index, opening.speaker or "", [opening.text]))
        elif before and turns:
            turns[-1][3].append(before)
        elif before:
            turns.append((str(index), index, "", [before]))
        for name, text in zip(spans[::2], spans[1::2], strict=True):
            shares_line = turns and turns[-1][1] == index
            id = f"{index}.{len(turns)}" if shares_line else str(index)
            turns.append((id, index, _plain(name), [_plain(text)]))
    return ((id, index, speaker, "\n".join(parts).strip()) for id, index, speaker, parts in turns)


def _plain(markup: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), _TAG.sub("", markup)).strip()
