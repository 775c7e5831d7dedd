"""`read_chat`: from a path to messages."""

import os
import re
from collections import defaultdict
from itertools import chain
from pathlib import PurePosixPath

from .errors import ChatError, listed, quoted
from .files import Bundle, open_chat
from .formats import FORMATS, PAGED, READERS, slack
from .formats.detection import detect_format
from .links import repair_links
from .message import Message
from .names import Names
from .selection import Bound, Selection
from .source import Source
from .stamps import ORDERS

_MAIN_FILES = ("_chat.txt", "WhatsApp*.txt", "result.json", "utterances.jsonl", "export.json", "export.txt")
_CHAT_SUFFIXES = (".txt", ".log", ".json", ".jsonl", ".csv", ".tsv", ".vtt")
_PAGE = re.compile(r"message_(\d{1,9})\.json|messages\.json|messages(\d{0,9})\.html")


def read_chat(
    path: str | os.PathLike[str] | Source | Bundle,
    *,
    format: str | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
    channel: str | None = None,
    since: Bound | None = None,
    until: Bound | None = None,
    last: int | None = None,
) -> list[Message]:
    """Read a chat from a file, a zip archive, a folder or, for "-", standard input.

    Args:
        path: Where the chat is, or what `open_chat` has made of that.
        format: One of `FORMATS`; by default it is told from the content.
        encoding: The text encoding, for a file that is not UTF-8 and has no byte-order mark.
        date_order: "dmy", "mdy" or "ymd"; by default it is told from all of the file's dates.
        channel: Keep only this channel.
        since: Keep messages from this ISO 8601 date, moment or time of day on.
        until: Keep messages up to and including this one.
        last: Keep this many messages from the end of each channel.

    Returns:
        At least one message. After narrowing, `reply_to` and `thread` may name messages left out.

    Raises:
        ChatError: The chat can't be read. Guesses and repairs are reported as `ChatWarning`.
    """
    for flag, value, choices in (("--format", format, FORMATS), ("--date-order", date_order, ORDERS)):
        if value is not None and value not in choices:
            raise ChatError(f"{flag} {quoted(value)} is unknown; choose from {', '.join(choices)}")
    selection = Selection.of(channel, since, until, last)
    with open_chat(path, encoding, date_order) as chat:
        if isinstance(chat, Source):
            messages = _read_source(chat, format)
        elif format in (None, "slack") and slack.is_export(chat):
            messages = slack.read_export(chat, channel)
            if channel is None:
                _require_speech(messages, chat.name, "slack")
        else:
            messages = _read_pages(chat, format) or _read_source(chat.source(_main_file(chat)), format)
    name = chat.name
    del chat  # The file's content is no longer needed, and the links take memory of their own.
    if not messages:
        raise ChatError(f"{name}: holds no messages; check that the export finished")
    repair_links(messages, name)
    return selection.apply(messages, name)


def _read_source(source: Source, format: str | None) -> list[Message]:
    if not source.head:
        raise ChatError(f"{source.name}: the file is empty; check that the export finished")
    format = format or detect_format(source)
    messages = READERS[format](source)
    _require_speech(messages, source.name, format)
    source.times.settle(messages)
    return messages


def _require_speech(messages: list[Message], name: str, format: str) -> None:
    if messages and all(message["kind"] == "system" for message in messages):
        raise ChatError(
            f"{name}: holds no messages, as nobody speaks in it when read as {format}; "
            "check the export, or try another --format"
        )


def _read_pages(bundle: Bundle, format: str | None) -> list[Message]:
    """Read a download that has a folder per chat, with its messages in numbered files. Else nothing."""
    if any(file.name == "result.json" for file in bundle.sizes):
        return []
    folders = defaultdict(list)
    for file in sorted(bundle.sizes):
        if page := _PAGE.fullmatch(file.name):
            folders[file.parent].append((int(page[1] or page[2] or 1), file))
    messages: list[Message] = []
    channels = Names()
    for folder, files in folders.items():
        pages = (bundle.source(file) for _, file in sorted(files))
        first = next(pages)
        if (format := format or detect_format(first)) not in PAGED:
            return []
        chat = PAGED[format](chain([first], pages))
        title = chat[0].get("channel") if chat else None
        if title or len(folders) > 1:
            channel = channels.of(str(folder), title or folder.name)
            for message in chat:
                message["channel"] = channel
        messages += chat
    _require_speech(messages, bundle.name, format or "")
    return messages


def _main_file(bundle: Bundle) -> PurePosixPath:
    """The one file in an archive or folder that holds the chat."""
    if PurePosixPath("[Content_Types].xml") in bundle.sizes:
        raise ChatError(f"{bundle.name}: Office documents can't be read; save it as CSV or plain text")
    files = sorted(file for file in bundle.sizes if file.suffix.lower() in _CHAT_SUFFIXES)
    files = [file for file in files if any(map(file.match, _MAIN_FILES))] or files
    if not files:
        raise ChatError(f"{bundle.name}: holds no chat; export one as text, JSON or CSV")
    if len(files) > 1:
        found = listed([quoted(str(file)) for file in files])
        raise ChatError(f"{bundle.name}: holds several possible chats ({found}); give the path of one")
    return files[0]
