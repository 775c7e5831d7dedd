"""One reader per format: a function from a `Source` to its messages."""

from collections.abc import Callable

from ..message import Message
from ..source import Source
from . import convokit, discord, irc, records, slack, table, telegram, transcript, webvtt, whatsapp, zoom

READERS: dict[str, Callable[[Source], list[Message]]] = {
    "irc": irc.read,
    "transcript": transcript.read,
    "whatsapp": whatsapp.read,
    "slack": slack.read,
    "discord": discord.read,
    "telegram": telegram.read,
    "webvtt": webvtt.read,
    "zoom": zoom.read,
    "csv": table.read,
    "tsv": table.read,
    "jsonl": records.read_lines,
    "json": records.read_document,
    "convokit": convokit.read,
}
FORMATS: tuple[str, ...] = tuple(READERS)
