"""IRC logs with reply links (Kummerfeld et al., 2019)."""

import re
from collections.abc import Iterator
from functools import cached_property

from datasets import Features, List, Value

from .corpus import CorpusBuilder, CorpusError, Source, read_tree, verify
from .rows import IrcMessage, IrcRow

SOURCE = Source("jkkummerfeld/irc-disentanglement", "82ed04f9627a45d0d6f2ec3c8683c88eb408a0d5")
CHECKSUMS = {
    "train": "58324ab7be0753ea26c79b45d1e22ec2271b4f1e5d8ca22e4bc2bfec7a6ee792",
    "validation": "d75f2ac65b28bc6b000ddf5b35f110c324cd381d52f7faf955ae970f7aded93d",
    "test": "9c692c618a5c7424444735ef2e479e50bde759306f78bed75f60f26a02f4f34f",
    "new_domains": "67df5814b007298ec28bcd95f638228f540ce9ae25c77fcae683a9638960777f",
}
_FOLDERS = {"train": "train", "validation": "dev", "test": "test", "new_domains": "new-domains"}
_CHANNELS = ("mediawiki.", "ubuntu-meeting.")  # of the source's four, those that the checksum covers
_ANNOTATION = ".annotation.txt"
_LOGS = (".raw.txt", ".ascii.txt")
_LINE = re.compile(
    r"(?:\S+ (?P<date>\d{4}-\d\d-\d\d) )?"
    r"(?:\[(?P<time>\d\d:\d\d)(?P<seconds>:\d\d)?\]\s+)?"
    r"(?:<[ @+]?(?P<nick>[^>]+)>|\* (?P<actor>\S+)|-(?P<notifier>[^\s:]+)(?::#\S+)?-(?= ))?"
    r"\s*(?P<text>.*)",
    re.DOTALL,
)


class Irc(CorpusBuilder):
    """A log a row. Only its later messages have `parents`; a message that opens a thread is its own.

    `data_dir` has the corpus's layout, or is one folder of logs or one log, which is then the test split.
    """

    FEATURES = Features(
        {
            "id": Value("string"),
            "messages": List(
                {
                    **{name: Value("string") for name in ("speaker", "text", "timestamp", "kind")},
                    "parents": List(Value("int32")),
                }
            ),
        }
    )
    LICENSE = "CC-BY-4.0"

    def splits(self) -> list[str]:
        return [split for split in _FOLDERS if self.logs(split)]

    def rows(self, split: str) -> Iterator[IrcRow]:
        logs = self.logs(split)
        if not self.folder:
            verify(
                {name: self._files[name] for pair in logs for name in pair}, CHECKSUMS[split], f"IRC {split}"
            )
        for log, annotation in logs:
            lines = self._files[log].decode("utf-8-sig", "replace").removesuffix("\n").split("\n")
            messages = [_message(line) for line in lines]
            for number, line in enumerate(
                self._files[annotation].decode("utf-8-sig", "replace").split("\n"), 1
            ):
                if not (fields := line.split()[:2]):
                    continue
                if len(fields) < 2 or not all(
                    field.isdecimal() and int(field) < len(lines) for field in fields
                ):
                    raise CorpusError(
                        f"{annotation}, line {number}: expected two line numbers below {len(lines)}"
                    )
                parent, child = sorted(map(int, fields))
                messages[child]["parents"] = sorted({*messages[child]["parents"], parent})
            yield {"id": annotation.rpartition("/")[2].removesuffix(_ANNOTATION), "messages": messages}

    def logs(self, split: str) -> list[tuple[str, str]]:
        """The log and annotation file names of a split."""
        annotations = [name for name in sorted(self._files) if name.endswith(_ANNOTATION)]
        chosen = [name for name in annotations if name.rpartition("/")[0] == _FOLDERS[split]]
        if split == "new_domains" and not self.folder:
            chosen = [name for name in chosen if name.rpartition("/")[2].startswith(_CHANNELS)]
        if split == "test" and not chosen:
            chosen = [name for name in annotations if "/" not in name]
        pairs = []
        for annotation in chosen:
            names = [annotation.removesuffix(_ANNOTATION) + ending for ending in _LOGS]
            if not (log := next((name for name in names if name in self._files), None)):
                raise CorpusError(f"{annotation}: there is no log named {' or '.join(names)} beside it")
            pairs.append((log, annotation))
        return pairs

    @cached_property
    def _files(self) -> dict[str, bytes]:
        endings = (_ANNOTATION, *_LOGS)
        if self.folder and self.folder.is_file():
            stem = self.folder.name.rsplit(".", 2)[0]
            return read_tree(self.folder.parent, {stem + ending for ending in endings}.__contains__)
        files = read_tree(self.folder or SOURCE.archive(), lambda name: name.endswith(endings))
        return {name.removeprefix("data/"): content for name, content in files.items()}


def _message(line: str) -> IrcMessage:
    match = _LINE.fullmatch(line.rstrip())
    assert match  # every part of the pattern is optional
    speaker = (match["nick"] or match["actor"] or match["notifier"]) if match["time"] else None
    time = match["time"] and match["time"] + (match["seconds"] or ":00")
    return {
        "speaker": speaker,
        "text": match["text"],
        "timestamp": f"{match['date']}T{time}" if time and match["date"] else time,
        "kind": "message" if speaker else "system",
        "parents": [],
    }
