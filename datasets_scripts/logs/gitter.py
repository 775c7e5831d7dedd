"""Developers' Gitter rooms (Shi et al., 2021): their sampled conversations, and model-labelled stretches."""

import re
from collections.abc import Iterator
from datetime import datetime

import datasets

from ..corpus import Source, numbered_lines
from ..rows import LogMessage, LogRow
from . import ACTS, ROOM, LogBuilder, log_message
from .everyday import LABELLED

_ROOMS = {"docker": "validation", "ethereum": "test", "nodejs": "test"}
_LINE = re.compile(r"\d* *\[+(\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d)\] <([^>]+)> ?(.*)")
_RULE = re.compile(r"-{20,}\s*")


class Gitter(LogBuilder):
    """Three views of the rooms, as configs.

    `gitter` has a room a row: the conversations that its authors sampled, in the order of time, as topics.
    `gitter-links` has unbroken stretches of the raw logs, with model-labelled parents, addressees and acts.
    `gitter-logs` has the raw logs, with no labels.
    """

    LICENSE = "MIT"
    SOURCE = Source("LiveChat2021/LiveChat", "062c40fa346b72f330582bf7bd63b539ff84cc86")
    CHECKSUM = "301a9505edbc96427cf927735bcec8a37b6a209d9f0a3f6b51e935c1a3b9d102"
    BUILDER_CONFIGS = [
        datasets.BuilderConfig(name=name) for name in ("gitter", "gitter-links", "gitter-logs")
    ]
    DEFAULT_CONFIG_NAME = "gitter"
    wanted = re.compile(
        r"data/(manual/(Appium|Gitter|Typescript|angular|dl4j|docker|ethereum|nodejs)"
        r"|raw/(appium|docker|gitter)_\3_chatFormat\.ascii)\.txt"
    ).fullmatch

    def splits(self) -> list[str]:
        return ["train"] if self.config.name == "gitter-logs" else super().splits()

    def logs(self, split: str) -> Iterator[LogRow]:
        if self.config.name == "gitter-links":
            yield from self._stretches(split)
            return
        folder = "manual" if self.config.name == "gitter" else "raw"
        for name in sorted(name for name in self.files if name.startswith(f"data/{folder}/")):
            room = re.split(r"[._]", name.rpartition("/")[2])[0]
            if folder == "raw":
                yield {"id": room, "bot": None, "messages": self._messages(name, topics=False)}
            elif _ROOMS.get(room, "train") == split:
                messages = sorted(self._messages(name, topics=True), key=lambda one: one["timestamp"] or "")
                yield {"id": room, "bot": None, "messages": messages}

    def _messages(self, name: str, *, topics: bool) -> list[LogMessage]:
        """A line that starts no message continues the last one, and a rule ends a sampled conversation."""
        messages: list[LogMessage] = []
        sample = 0
        for line in self.read(name).decode("utf-8-sig", "replace").split("\n"):
            if match := _LINE.match(line.strip()):
                seconds = datetime.fromisoformat(f"{match[1]}Z").timestamp()
                messages.append(
                    log_message(match[2], match[3], seconds, topic=str(sample) if topics else None)
                )
            elif topics and _RULE.fullmatch(line):
                sample += 1
            elif line.strip() and not (topics and line.startswith("//")):  # the labellers' comments
                messages[-1]["text"] += f"\n{line.rstrip()}"
        return messages

    def _stretches(self, split: str) -> Iterator[LogRow]:
        """A file `room-first.txt` labels the room's messages from number `first` on; see its README."""
        rooms: dict[str, list[LogMessage]] = {}
        for path in sorted((LABELLED / "gitter" / split).glob("*.txt")):
            room, first = path.stem.split("-")
            if room not in rooms:
                rooms[room] = self._messages(f"data/raw/{room}_{room}_chatFormat.ascii.txt", topics=False)
            labels = [line.split() for _, line in numbered_lines(path)]
            messages = rooms[room][int(first) : int(first) + len(labels)]
            for index, (message, (_, parent, to, act)) in enumerate(zip(messages, labels, strict=True)):
                message["parents"] = [] if parent == "?" else [index if parent == "-" else int(parent) - 1]
                message["addressees"] = [] if to == "?" else [ROOM if to == "*" else to]
                message["acts"] = [name for name in ACTS if name.startswith(act)]
            yield {"id": path.stem, "bot": None, "messages": messages}
