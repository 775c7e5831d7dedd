"""Multi-party conversations cut from the gold threads of the IRC corpus (Kummerfeld et al., 2019)."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from .conversation_rows import ConversationBuilder, address_turns, select_turns, strip_names
from .irc import Irc
from .rows import ConversationRow, IrcMessage

MAX_TURNS = 7
MIN_SPEAKERS = 3


class IrcThreads(ConversationBuilder):
    """Each labelled message with the six before it in its thread, where these have three speakers or more.

    Leading names are removed. Of a message's gold parents, the latest counts. `data_dir` is as for `Irc`.
    """

    LICENSE = Irc.LICENSE

    def splits(self) -> list[str]:
        return self._logs.splits()

    def rows(self, split: str) -> Iterator[ConversationRow]:
        for log in self._logs.rows(split):
            messages = log["messages"]
            self.dropped["system lines"] += sum(bool(m["parents"]) and not m["speaker"] for m in messages)
            nicks = {message["speaker"].lower() for message in messages if message["speaker"]}
            for lines, parents in _threads(messages):
                names = {str(messages[line]["speaker"]).lower() for line in lines}
                bare = [
                    {**messages[line], "text": strip_names(messages[line]["text"], names, nicks)}
                    for line in lines
                ]
                turns = address_turns(bare, parents)
                for index, line in enumerate(lines):
                    if not messages[line]["parents"]:
                        continue
                    window = range(index + 1)[-MAX_TURNS:]
                    if len({turns[place]["speaker"] for place in window}) < MIN_SPEAKERS:
                        self.dropped["fewer than three speakers"] += 1
                        continue
                    thread = f"{log['id']}:{lines[0]}"
                    yield {
                        "id": f"{log['id']}:{line}",
                        "thread": thread,
                        "turns": select_turns(turns, window),
                    }

    @cached_property
    def _logs(self) -> Irc:
        return Irc(data_dir=self.config.data_dir)


def _threads(messages: list[IrcMessage]) -> Iterator[tuple[list[int], list[int]]]:
    """Each thread's line numbers, and for each of them its parent's place in the thread or -1."""
    parent_of = {
        line: max((p for p in message["parents"] if p < line and messages[p]["speaker"]), default=-1)
        for line, message in enumerate(messages)
        if message["speaker"] and message["parents"]
    }
    roots: dict[int, int] = {}
    threads = defaultdict(list)
    for line in sorted({*parent_of, *parent_of.values()} - {-1}):
        roots[line] = roots.get(parent_of.get(line, -1), line)
        threads[roots[line]].append(line)
    for lines in threads.values():
        places = {line: place for place, line in enumerate(lines)}
        yield lines, [places.get(parent_of.get(line, -1), -1) for line in lines]
