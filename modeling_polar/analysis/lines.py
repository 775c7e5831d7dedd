"""The work of `polar stream`: an answer for each line, and a state file that survives being killed."""

import dataclasses
import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .._files import check_writable, remove_drafts
from ..chats import ChatError, parse_json_line
from .state import Entry, entry_line, read_state
from .stream import Stream

# The journal gives way to a new snapshot after this many lines, or later if snapshots are large.
_JOURNAL_LINES = 200
_SNAPSHOT_BYTES_PER_LINE = 20_000


class LineStream:
    """A `Stream` that is fed lines of JSON, and numbers messages by their lines.

    With a `state` file, each answer is journalled before it is shown and ticked off after. If the process
    dies in between, its sender cannot tell whether the line counted. So the next process gives the stored
    answer if it is first sent that same line, and otherwise just goes on.
    """

    def __init__(self, options: dict[str, Any], state: Path | None = None) -> None:
        self._state, self._room = state, 0
        self._unconfirmed: Entry = {}
        if state:
            check_writable(state)
            remove_drafts(state)
        if state and state.exists() and state.stat().st_size:
            snapshot, journal = read_state(state)
            # The stored reply model is the only one that fits, so it need not be named again.
            given = {name: value for name, value in options.items() if value or name != "replies_model"}
            self._stream = Stream._restore(state, snapshot, journal, given)
            if journal and "answer" in journal[-1]:
                self._unconfirmed = {name: journal[-1][name] for name in ("line", "answer")}
        else:
            self._stream = Stream(**options)
        self._snapshot(self._unconfirmed)

    def feed(self, line: bytes, show: Callable[[object], None]) -> None:
        """Call `show` with the line's answer: an analysis, an event's receipt or an error."""
        mark = hashlib.sha256(line.strip()).hexdigest()
        entry = self._unconfirmed
        if entry.get("line") != mark:
            entry = self._answer(line) | {
                "line": mark,
                "numbering": dataclasses.asdict(self._stream._numbering),
            }
            # After an edit or a deletion, the old text must leave the file.
            if "event" in entry.get("answer", ()) or self._room <= 0:
                self._snapshot({name: value for name, value in entry.items() if name != "message"})
            else:
                self._append(entry)
        if "answer" in entry:
            self._unconfirmed = {}
            show(entry["answer"])
            self._append({"shown": True})

    def _answer(self, line: bytes) -> Entry:
        stream = self._stream
        number = stream._numbering.position + 1
        place = f"line {number}"
        try:
            if not (text := line.decode("utf-8-sig").strip()):
                return {}
            record = parse_json_line(text, place)
            if isinstance(record, Mapping) and record.get("event") in ("edit", "delete"):
                return {"answer": self._follow(record, place)}
            messages, analyses, work = stream._link([record], place)
            return {"message": messages[0], "answer": stream._add_roles(analyses, work)[0]}
        except UnicodeDecodeError:
            return {"answer": {"error": f"{place}: not UTF-8", "line": number}}
        except ChatError as error:
            return {"answer": {"error": str(error), "line": number}}
        finally:
            stream._numbering.position = number

    def _follow(self, event: Mapping[str, Any], place: str) -> Entry:
        for name in ("id", "text") if event["event"] == "edit" else ("id",):
            if event.get(name) is None:
                raise ChatError(f'{place}: the {event["event"]} event has no "{name}"')
        if event["event"] == "edit":
            self._stream.edit(event["id"], event["text"], event.get("channel"))
        else:
            self._stream.delete(event["id"], event.get("channel"))
        return {name: event[name] for name in ("event", "id", "channel") if name in event}

    def _snapshot(self, entry: Entry) -> None:
        if self._state:
            self._stream._save(self._state, [entry] if entry else [])
            self._room = 2 * max(_JOURNAL_LINES, self._state.stat().st_size // _SNAPSHOT_BYTES_PER_LINE)

    def _append(self, entry: Entry) -> None:
        if self._state:
            self._room -= 1
            with self._state.open("a", encoding="ascii", newline="") as file:
                file.write(entry_line(entry))
