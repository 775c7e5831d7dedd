"""Telling a file's format from its content."""

import re
from collections.abc import Callable
from itertools import islice

from ..errors import ChatError
from ..json_values import parse_json_line
from ..source import Source
from . import convokit, discord, irc, slack, table, telegram, transcript, webvtt, whatsapp, zoom

_HEAD_LINES = 200
_JSON = re.compile(r'\s*+(?:\{\s*+(?:["\'}]|\Z)|\[\s*+(?:[\[{"\]]|\Z))')
_MARKUP = re.compile(r"\s*+(?:<!doctype|<html|<\?xml|%PDF|\{\\rtf)", re.IGNORECASE)
_LOGS: dict[str, Callable[[str], object]] = {
    "irc": irc.is_speech,
    "zoom": zoom.parse_line,
    "whatsapp": whatsapp.parse_line,
}


def detect_format(source: Source) -> str:
    """The name of the format that `source` is in."""
    if _MARKUP.match(source.text):
        raise ChatError(f"{source.name}: formatted documents can't be read; export the chat as JSON or text")
    head = list(islice(source.filled_lines(), _HEAD_LINES))
    if _JSON.match(source.text):
        return _json_format(source, head)
    if webvtt.recognises([line for _, line in head]):
        return "webvtt"
    if found := _line_format(source, head):
        return found
    raise ChatError(
        f"{source.name}: unknown format; give a chat export, lines like 'Name: text' or a table with "
        "speaker and text columns, or name the format with --format"
    )


def _json_format(source: Source, head: list[tuple[int, str]]) -> str:
    index, first = head[0]
    whole_line = first.lstrip().startswith("{") and first.rstrip().endswith("}")
    if len(head) > 1 and (whole_line or (first.startswith("{") and head[1][1].startswith("{"))):
        return "convokit" if convokit.recognises(parse_json_line(first, source.place(index))) else "jsonl"
    if discord.recognises(source.json):
        return "discord"
    if telegram.recognises(source.json):
        return "telegram"
    return "slack" if slack.recognises(source.json) else "json"


def _line_format(source: Source, head: list[tuple[int, str]]) -> str | None:
    """The format that shows first, since a chat may quote any other; a title doesn't make a transcript."""
    hits = {name: [index for index, line in head if matches(line)] for name, matches in _LOGS.items()}
    starts = {name: lines[0] for name, lines in hits.items() if lines}
    first = min(starts, key=starts.__getitem__, default=None)
    header = table.find_header(source)
    if header and (first is None or header.line <= starts[first]):
        return "csv"
    claimed = set(hits[first]) if first else set()
    turns = [index for index, line in head if index not in claimed and transcript.parse_line(line)]
    if first and not (len(turns) > len(claimed) and turns[0] < starts[first]):
        return first
    opens_with_turn = len(turns) > 1 and turns[0] == head[0][0]
    return "transcript" if opens_with_turn or 3 * len(turns) >= len(head) else None
