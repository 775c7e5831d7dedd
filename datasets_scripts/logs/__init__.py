"""The rows of the chat corpora: a log each, with any parents, threads, addressees and acts that it has."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property

from datasets import Features, List, Value

from ..corpus import CorpusBuilder, CorpusError, Source, read_tree, verify
from ..rows import LogMessage, LogRow

ACTS = ("question", "request", "offer", "answer", "acknowledgement", "social", "statement")
ROOM = ""


def log_message(
    speaker: str | None,
    text: str,
    seconds: float | None = None,
    *,
    parents: Sequence[int] = (),
    topic: str | None = None,
    addressees: Sequence[str] = (),
    acts: Sequence[str] = (),
) -> LogMessage:
    """`seconds` count from 1970."""
    return {
        "speaker": speaker,
        "text": text,
        "timestamp": None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat(),
        "kind": "system" if speaker is None else "message",
        "parents": list(parents),
        "topic": topic,
        "addressees": list(addressees),
        "acts": list(acts),
    }


class LogBuilder(CorpusBuilder):
    """A subclass names its source and its files, and gives `logs`.

    `data_dir` has the source's layout, or holds that layout packed as one `.tar.xz` file.
    """

    FEATURES = Features(
        {
            "id": Value("string"),
            "bot": Value("string"),
            "messages": List(
                {
                    **{name: Value("string") for name in ("speaker", "text", "timestamp", "kind", "topic")},
                    "parents": List(Value("int32")),
                    **{name: List(Value("string")) for name in ("addressees", "acts")},
                }
            ),
        }
    )
    SOURCE: Source
    CHECKSUM: str
    wanted: Callable[[str], object]

    def splits(self) -> list[str]:
        return ["train", "validation", "test"]

    def logs(self, split: str) -> Iterator[LogRow]:
        raise NotImplementedError

    def rows(self, split: str) -> Iterator[LogRow]:
        try:
            yield from self.logs(split)
        except CorpusError:
            raise
        except (ValueError, LookupError, TypeError, SyntaxError) as error:
            raise CorpusError(
                f"{self.folder or self.SOURCE.repository}, {self._reading}: not in the corpus's format "
                f"({type(error).__name__}: {error})"
            ) from error

    _reading = "its files"

    def read(self, name: str) -> bytes:
        """One of `files`, which errors then name."""
        self._reading = name
        return self.files[name]

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The wanted files, by their path in the source's repository."""

        def keep(name: str) -> bool:
            return bool(self.wanted(name))

        if self.folder is None:
            files = read_tree(self.SOURCE.archive(), keep)
            verify(files, self.CHECKSUM, self.SOURCE.repository)
            return files
        files = read_tree(self.folder, keep)
        for archive in () if files else sorted(self.folder.glob("*.tar.xz")):
            files |= read_tree(archive, keep, below_top=False)
        if not files:
            raise CorpusError(f"{self.folder}: holds no file of this corpus")
        return files
