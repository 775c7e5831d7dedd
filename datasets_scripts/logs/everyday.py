"""The project's own everyday chats, written and labelled by a language model."""

import re
import zlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from ..corpus import CorpusError, numbered_lines
from ..rows import LogMessage, LogRow
from . import ACTS, ROOM, LogBuilder, log_message

LABELLED = Path(__file__).parents[1] / "labelled"
_HEADER = re.compile(r"# (\S+) \| \w+ \| (?:no times|(\d{4}-\d\d-\d\d \d\d:\d\d))(?: \| bot: (.+))?")
_MESSAGE = re.compile(
    rf"(\d+)\|(?:-|(\d+)([smhd]))\|([^|]+)\|(-|\d+)\|([^|]+)\|({'|'.join(ACTS)})(?::\d+)?\|(.*)"
)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


class Everyday(LogBuilder):
    """A chat a row, with every label. A hash of its id puts a tenth of the chats in each held-out split.

    `labelled/everyday/README.md` describes the files. `data_dir` may name another folder of such files.
    """

    LICENSE = "CC-BY-4.0"

    def rows(self, split: str) -> Iterator[LogRow]:
        for path in sorted((self.folder or LABELLED / "everyday").glob("*.txt")):
            for row in read_chats(path):
                if {0: "test", 1: "validation"}.get(zlib.crc32(row["id"].encode()) % 10, "train") == split:
                    yield row


def read_chats(path: Path) -> list[LogRow]:
    rows: list[LogRow] = []
    clock: float | None = None
    for number, line in numbered_lines(path):
        if header := _HEADER.fullmatch(line):
            rows.append({"id": header[1], "bot": header[3], "messages": []})
            clock = datetime.fromisoformat(f"{header[2]}Z").timestamp() if header[2] else None
            continue
        if not (rows and (fields := _MESSAGE.fullmatch(line))):
            raise CorpusError(f"{path}, line {number}: neither a header nor a message with seven fields")
        place, gap, unit, speaker, parent, to, act, text = fields.groups()
        messages: list[LogMessage] = rows[-1]["messages"]
        if int(place) != len(messages) + 1 or (parent != "-" and not 0 < int(parent) < int(place)):
            raise CorpusError(
                f"{path}, line {number}: expected message {len(messages) + 1}, after its parent"
            )
        if clock is not None and gap:
            clock += int(gap) * _SECONDS[unit]
        messages.append(
            log_message(
                speaker,
                text.replace("\\n", "\n"),
                clock,
                parents=[int(place if parent == "-" else parent) - 1],
                addressees=[ROOM if to == "*" else to],
                acts=[act],
            )
        )
    return rows
