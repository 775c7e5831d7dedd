"""A Slack export: a folder per channel with a JSON file per day, beside `users.json`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from ..errors import ChatError, quoted, warn_once
from ..files import Bundle
from ..json_values import Node, first_entries
from ..message import Message, new_message
from ..names import Names
from ..selection import find_channel
from ..source import Source
from ..times import to_timestamp
from .slack_blocks import full_text

_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")
_TS = re.compile(r"\d{1,11}(?:\.\d{1,9})?")
_MARKUP = re.compile(r"<([^<>|]++)(?:\|([^<>]*+))?>")
_CHANNEL_FILES = ("channels.json", "groups.json", "mpims.json")
_SPOKEN = (
    *("", "bot_message", "me_message", "thread_broadcast", "reply_broadcast"),
    *("file_share", "file_comment", "file_mention", "slackbot_response"),
)


def is_export(bundle: Bundle) -> bool:
    """Whether an archive or folder holds an export, or one channel of it."""
    return any(_DAY_FILE.fullmatch(file.name) for file in bundle.sizes)


def recognises(document: object) -> bool:
    """Whether a JSON document is one day of a channel, or a page of history from the API."""
    first = next(iter(first_entries(document)), {})
    return first.get("type") == "message" and isinstance(first.get("ts"), str)


def read(source: Source) -> list[Message]:
    """Read a single file of messages. One from slackdump names its channel."""
    page = Node.of({"messages": source.json} if isinstance(source.json, list) else source.json, source.name)
    known = {page.text("channel_id"): page.text("name")} if page.text("channel_id") else {}
    entries = _final_entries(Node.each(page.fields.get("messages"), source.name, "message"))
    return _Workspace((), known).read({"".join(known.values()): entries}, source.name)


def read_export(bundle: Bundle, channel: str | None) -> list[Message]:
    """Read all channels, or unpack only the one asked for."""

    def nodes(files: Iterable[PurePosixPath], noun: str) -> Iterator[Node]:
        return (node for file in map(bundle.source, files) for node in Node.each(file.json, file.name, noun))

    folders = defaultdict(list)
    for file in sorted(bundle.sizes):
        if _DAY_FILE.fullmatch(file.name):
            folders[file.parent].append(file)
    # Each workspace of an Enterprise Grid may have a "general" of its own.
    uses = Counter(folder.name for folder in folders)
    days: defaultdict[str, list[PurePosixPath]] = defaultdict(list)
    for folder, files in folders.items():
        name = folder.name if uses[folder.name] == 1 else "/".join(folder.parts[-2:])
        days[name or PurePosixPath(bundle.name).stem] += files
    chosen = list(days) if channel is None else [find_channel(channel, days, bundle.name)]
    users = nodes((file for file in bundle.sizes if file.name in ("users.json", "org_users.json")), "user")
    listed = nodes((file for file in bundle.sizes if file.name in _CHANNEL_FILES), "channel")
    workspace = _Workspace(users, {node.text("id"): node.text("name") for node in listed})
    return workspace.read(
        {name: _final_entries(nodes(days[name], "message")) for name in chosen}, bundle.name
    )


def _final_entries(entries: Iterable[Node]) -> list[Node]:
    """A channel's entries by time, with slackdump's nested replies among them and edits applied."""
    kept: list[Node] = []
    edits: list[Node] = []
    nested: list[Node] = []
    for entry in entries:
        nested += entry.children("slackdump_thread_replies", "reply")
        (edits if entry.text("subtype") == "message_changed" else kept).append(entry)
    by_time = {entry.text("ts"): entry for entry in kept}
    for reply in nested:
        if by_time.setdefault(reply.text("ts"), reply) is reply:
            kept.append(reply)
    for edit in sorted(edits, key=_seconds):
        # The API wraps the new version, while an export wraps the old one.
        old = edit.child("original").fields or edit.child("previous_message").fields
        new = edit.child("message").fields or {**edit.fields, "ts": old.get("ts") or edit.fields["ts"]}
        edited = Node({**old, "blocks": None, **new, "subtype": old.get("subtype")}, edit.place)
        if (entry := by_time.setdefault(edited.text("ts"), edited)) is edited:
            kept.append(edited)
        else:
            entry.fields.update(text=new.get("text"), blocks=new.get("blocks"))
    return sorted(kept, key=_seconds)


class _Workspace:
    """Turns entries into messages, with user ids replaced by names."""

    def __init__(self, users: Iterable[Node], channels: Mapping[str, str]) -> None:
        self._channels = channels
        self._known = {"USLACKBOT": "Slackbot"}
        for user in users:
            profile = user.child("profile")
            self._known[user.text("id")] = profile.text("display_name", "real_name") or user.text("name")
        self._integrations: dict[str, str] = {}
        self._names = Names()
        self._unknown: dict[str, None] = {}

    def read(self, channels: dict[str, list[Node]], name: str) -> list[Message]:
        for entries in channels.values():
            for entry in entries:
                if given := entry.child("user_profile").text("display_name", "real_name", "name"):
                    self._known.setdefault(entry.text("user"), given)
                if entry.text("subtype") == "bot_add" and (link := _MARKUP.search(entry.text("text"))):
                    self._integrations[entry.text("bot_id")] = link[2] or ""
        messages = [self._message(entry, channel) for channel in channels for entry in channels[channel]]
        unknown = [quoted(user) for user in self._unknown]
        warn_once(name, "users missing from the export's users.json go by their ids", unknown)
        return messages

    def _message(self, entry: Node, channel: str) -> Message:
        speaker = self._speaker(entry) if entry.text("subtype") in _SPOKEN else None
        text, mentions = self._render(full_text(entry))
        return new_message(
            entry.place,
            entry.text("ts"),
            speaker,
            text,
            to_timestamp(_seconds(entry), entry.place),
            channel=channel,
            mentions=mentions if speaker else (),
            thread=entry.label("thread_ts"),
        )

    def _speaker(self, entry: Node) -> str:
        bot = entry.text("username") or entry.child("bot_profile").text("name")
        if user := entry.text("user") or entry.child("comment").text("user"):
            return self._person(user, bot)
        # One integration may post under several names.
        bot_id = entry.text("bot_id")
        bot = bot or self._integrations.get(bot_id) or bot_id or "Unknown"
        return self._names.of(f"{bot_id}/{bot}", bot)

    def _person(self, user: str, hint: str) -> str:
        if not (name := self._known.get(user) or hint):
            self._unknown[user] = None
        return self._names.of(user, name)

    def _render(self, markup: str) -> tuple[str, list[str]]:
        """The text as Slack shows it, and the people it mentions."""
        mentions = []

        def show(span: re.Match[str]) -> str:
            target, label = span[1], span[2] or ""
            if target.startswith("@"):
                mentions.append(self._person(target[1:], label))
                return f"@{mentions[-1]}"
            if target.startswith("#"):
                return f"#{label or self._channels.get(target[1:]) or target[1:]}"
            if target.startswith("!"):
                return label or f"@{target[1:]}"
            return f"{label} ({target})" if label and not target.endswith(label) else label or target

        text = _MARKUP.sub(show, markup)
        return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"), mentions


def _seconds(entry: Node) -> float:
    if not _TS.fullmatch(ts := entry.text("ts")):
        raise ChatError(f'{entry.place}: "ts" is {quoted(ts)}, not a Slack time; export the workspace again')
    return float(ts)
