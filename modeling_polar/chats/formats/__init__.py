"""One reader per format: a function from a `Source` to its messages."""

from collections.abc import Callable, Iterable

from ..message import Message
from ..source import Source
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
    records,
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
    "telegram-html": lambda source: telegram_html.read([source]),
    "messenger": lambda source: messenger.read([source]),
    "google-chat": lambda source: google_chat.read([source]),
    "element": element.read,
    "element-text": element_text.read,
    "wechat": wechat.read,
    "wechat-table": wechat_table.read,
    "qq": qq.read,
    "line": line.read,
}
FORMATS: tuple[str, ...] = tuple(READERS)

# These exports have a folder per chat, whose files are read together.
PAGED: dict[str, Callable[[Iterable[Source]], list[Message]]] = {
    "telegram-html": telegram_html.read,
    "messenger": messenger.read,
    "google-chat": google_chat.read,
}
