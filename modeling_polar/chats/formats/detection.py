"""Telling a file's format from its content."""

import re
from collections.abc import Callable

from ..errors import ChatError, warn
from ..source import Line, Source
from . import (
    convokit,
    discord,
    element,
    element_text,
    google_chat,
    irc,
    line,
    messenger,
    qq,
    slack,
    table,
    telegram,
    telegram_html,
    transcript,
    webvtt,
    wechat,
    wechat_table,
    whatsapp,
    zoom,
)

_JSON = re.compile(rb'\s*+(?:\{\s*+(?:["\'}]|\Z)|\[\s*+(?:[\[{"\]]|\Z))')
_MARKUP = re.compile(rb"\s*+(?:<!doctype|<html|<\?xml|<!--|%PDF|\{\\rtf)", re.IGNORECASE)
_FIRST_LINE_IS_OBJECT = re.compile(rb"\s*+\{[^\n]*\}[ \t\r]*+\n")
_BURIED_JSON = re.compile(rb"\s*+(?:```|//|#)[^\n]*+\n\s*+[\[{]\s*+[{\"]")
_DOCUMENTS: dict[str, Callable[[object], bool]] = {
    "discord": discord.recognises,
    "element": element.recognises,
    "telegram": telegram.recognises,
    "slack": slack.recognises,
    "messenger": messenger.recognises,
    "google-chat": google_chat.recognises,
}
_SIGNED: dict[str, Callable[[list[Line]], bool]] = {
    "webvtt": webvtt.recognises,
    "qq": qq.recognises,
    "line": line.recognises,
}
# Where one line fits several of these, the earlier wins.
_LOGS: dict[str, Callable[[str], object]] = {
    "irc": irc.is_speech,
    "zoom": zoom.parse_line,
    "whatsapp": whatsapp.is_opening,
    "element-text": element_text.parse_line,
}


def detect_format(source: Source) -> str:
    """The name of the format that `source` is in. If another fits as well, a warning says so."""
    if _MARKUP.match(source.data):
        if telegram_html.recognises(source):
            return "telegram-html"
        raise ChatError(f"{source.name}: formatted documents can't be read; export the chat as JSON or text")
    if not source.head:
        raise ChatError(f"{source.name}: the file is empty; check that the export finished")
    if _JSON.match(source.data):
        return _json_format(source)
    if signed := next((name for name, recognises in _SIGNED.items() if recognises(source.head)), None):
        return signed
    if not (fitting := _line_formats(source)):
        if _BURIED_JSON.match(source.data):
            raise ChatError(
                f"{source.place(source.head[0][0])}: JSON has no comments or code fences; remove them"
            )
        raise ChatError(
            f"{source.name}: unknown format; give a chat export, lines like 'Name: text' or a table with "
            "speaker and text columns, or name the format with --format"
        )
    if len(fitting) > 1:
        taken, other = fitting[:2]
        warn(source.name, f"fits both {taken} and {other}, and was read as {taken}; settle it with --format")
    return fitting[0]


def _json_format(source: Source) -> str:
    lines = [text for _, text in source.head[:2]]
    if len(lines) > 1 and (_FIRST_LINE_IS_OBJECT.match(source.data) or all(text[0] == "{" for text in lines)):
        return "convokit" if convokit.recognises(source) else "jsonl"
    return next((name for name, recognises in _DOCUMENTS.items() if recognises(source.json)), "json")


def _line_formats(source: Source) -> list[str]:
    """The format that shows first, since a chat may quote any other, and then any that fits as many lines."""
    head = source.head
    parse_turn = transcript.parser_for(head)
    turns = {index: opening.speaker for index, text in head if (opening := parse_turn(text))}
    hits = {name: {index for index, text in head if matches(text)} for name, matches in _LOGS.items()}
    hits["wechat"] = _wechat_headers(head, turns)
    if hits["whatsapp"] <= hits["element-text"] and any(element_text.shows_element(text) for _, text in head):
        del hits["whatsapp"]
    logs = sorted((name for name in hits if hits[name]), key=lambda name: min(hits[name]))
    claimed = hits[logs[0]] if logs else set()

    if table.find_header(source, wechat_table.find_columns):
        return ["wechat-table"]
    header = table.find_header(source)
    if header and (not logs or header.line < min(claimed)):
        return _table_or_transcript(source, header, turns)

    hits["transcript"] = set(turns) - claimed
    unclaimed = hits["transcript"]
    if logs and not (len(unclaimed) > len(claimed) and min(unclaimed) < min(claimed)):
        # "Note: ..." inside a log's messages is common, so a transcript is a rival only if it shows first.
        rivals = logs[1:] + (["transcript"] if unclaimed and min(unclaimed) < min(claimed) else [])
        return [logs[0], *(name for name in rivals if len(hits[name] - claimed) >= len(claimed))]
    opens_with_turn = len(unclaimed) > 1 and head[0][0] in unclaimed
    return ["transcript"] if opens_with_turn or 3 * len(unclaimed) >= len(head) else []


def _wechat_headers(head: list[Line], turns: dict[int, str | None]) -> set[int]:
    """The lines of time and name, if most have text below them, as other logs' lines do not."""
    headers = {index for index, text in head if index not in turns and wechat.parse_line(text)}
    plain = {index for index, text in head if not wechat.parse_line(text)}
    followed = {index for index in headers if index + 1 in plain}
    return headers if followed and 3 * len(followed) >= len(headers) else set()


def _table_or_transcript(source: Source, header: table.Header, turns: dict[int, str | None]) -> list[str]:
    """A line such as "name, email, message" may be a header under a title, or part of somebody's turn."""
    above = {text: turns[index] for index, text in source.head if index in turns and index <= header.line}
    seen = {text for index, text in source.head if index <= header.line}
    below = {index: text for index, text in source.head if text not in seen}
    wide = {index for index, text in below.items() if text.count(header.separator) >= len(header.cells) - 1}
    # A row whose text has a colon looks like a turn, but with a separator in the name.
    spoken = {
        index: turns[index]
        for index in below.keys() & turns.keys()
        if index not in wide or header.separator not in (turns[index] or "")
    }
    rows = len(wide - spoken.keys())
    if not above:
        return ["csv" if header.is_complete or rows >= len(spoken) else "transcript"]
    # People speak again and again, while the labels in a title stand once.
    speakers = list(above.values())
    is_talk = len(set(speakers)) < len(speakers) or not set(speakers).isdisjoint(spoken.values())
    if rows <= len(spoken) or (not header.is_complete and spoken):
        return ["transcript"]
    if is_talk:
        return ["transcript", "csv"]
    return ["csv", "transcript"] if spoken else ["csv"]
