"""Replies that name their parent by quoting how it starts."""

from collections import deque

from ..errors import quoted, warn_once
from ..message import Message

_REACH = 1000
_COMPARED = 60


class Quotes:
    """The latest messages of a chat, to be found by a quotation."""

    def __init__(self) -> None:
        self._recent: deque[tuple[str, str | None, str]] = deque(maxlen=_REACH)
        self._missing: list[str] = []

    def add(self, message: Message) -> None:
        """Let later messages quote this one."""
        if message["speaker"]:
            self._recent.appendleft((_start(message["text"]), message["speaker"], message["id"]))

    def find(self, quotation: str, author: str | None = None) -> str | None:
        """The id of the latest message that fits, preferring the named author and the whole text."""
        cut = quotation.endswith(("...", "…"))
        wanted = _start(
            quotation.removesuffix("...").removesuffix("…").rstrip("\ufffd") if cut else quotation
        )
        best, found = -1, None
        for start, speaker, id in self._recent if wanted else ():
            if start.startswith(wanted):
                fit = 2 * (author is None or author == speaker) + (cut or start == wanted)
                if fit == 3:
                    return id
                if fit > best:
                    best, found = fit, id
        if found is None:
            self._missing.append(quoted(quotation))
        return found

    def report(self, name: str) -> None:
        """Warn of the quotations that fit no message."""
        warn_once(name, "replies that quote no earlier message are left unlinked", self._missing)


def _start(text: str) -> str:
    return "".join(text[: 4 * _COMPARED].split())[:_COMPARED]
