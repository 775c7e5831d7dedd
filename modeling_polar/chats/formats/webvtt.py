"""WebVTT meeting transcripts, with speakers in voice tags (Teams) or before a colon (Zoom)."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import groupby

from ..errors import ChatError, warn_once
from ..message import Message, new_message
from ..source import Line, Source
from . import transcript
from .blocks import Opening
from .markup import unescape

UNKNOWN_SPEAKER = "Unknown"

_TIMING = re.compile(r"\s{0,8}(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2}[.,]\d{1,3})\s{0,8}-->")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,100})?\s([^<>]{1,200})>")
_TAG = re.compile(r"</?(?:[cibuv]|ruby|rt|lang|\d[\d:.]{1,16})(?:[.\s][^<>]{0,200})?>")
_LABEL = re.compile(r"([^:：]{1,120})(?::(?: |$)|：)")
_METADATA = ("WEBVTT", "NOTE", "STYLE", "REGION")


def recognises(head: list[Line]) -> bool:
    """Whether a file's first lines hold the signature, or a numbered cue as in SubRip."""
    lines = [line for _, line in head[:3]]
    signed = any(line.upper().split()[0] == "WEBVTT" for line in lines)
    return signed or (len(lines) > 1 and lines[0].strip().isdigit() and bool(_TIMING.match(lines[1])))


def read(source: Source) -> list[Message]:
    """Read a message per voice in each cue, timed from the start of the recording."""
    tagged = any(_VOICE.search(line) for _, line in source.lines())
    find_speaker = (lambda _: None) if tagged else _speaker_finder(source)
    messages, unnamed = [], []
    stray: list[str] = []
    for start, lines in _cues(source, stray):
        for id, index, speaker, text in _voices(lines, find_speaker):
            if not speaker:
                unnamed.append(f"line {index + 1}")
            messages.append(new_message(source.place(index), id, speaker or UNKNOWN_SPEAKER, text, start))
    warn_once(source.name, "text outside any cue is left out", stray)
    warn_once(source.name, f'cues that name no speaker are given to "{UNKNOWN_SPEAKER}"', unnamed)
    return messages


def _speaker_finder(source: Source) -> Callable[[str], Opening | None]:
    """People call themselves anything in a meeting. An odd name counts if it recurs, or all cues have one."""
    starts = (_LABEL.match(_plain(lines[0][1])) for _, lines in _cues(source, []) if lines)
    labels = Counter(start[1] if start else None for start in starts)
    all_named = None not in labels and labels.total() > 1

    def find(line: str) -> Opening | None:
        label = _LABEL.match(line)
        if (opening := transcript.parse_line(line)) or not label or labels[label[1]] < 2 - all_named:
            return opening
        return Opening(None, label[1].strip(), line[label.end() :])

    return find


def _cues(source: Source, stray: list[str]) -> Iterator[tuple[str, list[Line]]]:
    """Each cue's start, and its numbered lines of text. The places of other text are added to `stray`."""
    for filled, group in groupby(source.lines(), key=lambda line: bool(line[1].strip())):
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


def _start(timing: re.Match[str]) -> str:
    seconds = float(timing[3].replace(",", "."))
    offset = timedelta(hours=int(timing[1] or 0), minutes=int(timing[2]), seconds=seconds)
    clock = (datetime.min + offset).time()
    return clock.isoformat("milliseconds" if clock.microsecond else "seconds")


def _voices(
    lines: list[Line], find_speaker: Callable[[str], Opening | None]
) -> Iterator[tuple[str, int, str, str]]:
    """The id, line, speaker and text of each turn in a cue."""
    turns: list[tuple[str, int, str, list[str]]] = []
    for index, line in lines:
        before, *spans = _VOICE.split(line)
        before = _plain(before)
        if opening := find_speaker(before):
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
    return unescape(_TAG.sub("", markup)).strip()
