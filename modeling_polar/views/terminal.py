"""The terminal view: each message is printed as soon as its analysis arrives."""

from collections import Counter, OrderedDict
from dataclasses import dataclass
from typing import TypeVar

from rich.console import Console
from rich.text import Text

from .fields import Analysis, Key, bot_note, day_and_time, is_system, is_unsure, key, thread_key, thread_label
from .frames import Argument, Frame, frames_of
from .notes import resolved_note, unread_notes
from .printing import print_lines, short_name
from .shorten import shorten
from .text import clip, counted, one_line, visible

_T = TypeVar("_T")

_COLOURS = ("cyan", "magenta", "green", "blue", "red", "bright_cyan", "bright_magenta", "bright_green")
_REMEMBERED = 2_000  # messages, and threads
_IN_SIGHT = 6  # messages
_MAX_LINES = 12
_PHRASE_WIDTH = 36
_QUOTE_LENGTH = 600  # No later message borrows from a longer one.


@dataclass(frozen=True, slots=True)
class _Quote:
    speaker: str
    text: str
    position: int


@dataclass(slots=True)
class _Thread:
    label: str
    colour: str
    latest: Key | None = None


class TerminalView:
    """Prints analyses one at a time, in bounded memory. It reads well without colour too."""

    def __init__(self, console: Console | None = None) -> None:
        self.console = console or Console()
        self._quotes: OrderedDict[Key, _Quote] = OrderedDict()
        self._threads: OrderedDict[Key, _Thread] = OrderedDict()
        self._counts: Counter[str] = Counter()
        self._section = ("", "")

    def show(self, analysis: Analysis) -> None:
        """Print one message with its thread, its addressee and its frames."""
        lines = self._heading(analysis)
        lines += self._event(analysis) if is_system(analysis) else self._message(analysis)
        print_lines(self.console, lines)

    def finish(self) -> None:
        """Print a one-line summary, which also explains the marks that were used."""
        counts = self._counts
        parts = [counted(counts[noun], noun) for noun in ("message", "thread", "action") if counts[noun]]
        if counts["earlier"]:
            parts.append(f"{counts['earlier']:,} reaching back (↑)")
        if counts["unsure"]:
            parts.append(f"{counts['unsure']:,} unsure (?)")
        print_lines(self.console, [Text(" · ".join(parts) or "No messages", "bold")])

    def _heading(self, analysis: Analysis) -> list[Text]:
        """A rule, where the channel or the day changes."""
        section = (one_line(analysis.get("channel") or ""), day_and_time(analysis)[0] or self._section[1])
        if section == self._section:
            return []
        self._section = section
        return [Text(f"── {' · '.join(filter(None, section)) or 'no channel'} ──", "dim")]

    def _event(self, analysis: Analysis) -> list[Text]:
        text = f"{day_and_time(analysis)[1]} {clip(one_line(analysis.get('text') or ''), 300)}"
        return self._wrap(Text(text.strip(), "dim"), Text("   · ", "dim"), Text(" " * 5))

    def _message(self, analysis: Analysis) -> list[Text]:
        self._counts["message"] += 1
        thread = self._thread(analysis)
        opens = thread.label and thread.latest is None and analysis.get("reply_to") is None
        first = Text(f"{thread.label:>2} {'●' if opens else '│'} ", f"bold {thread.colour}")
        rest = Text(f"{'│':>{len(first) - 1}} ", thread.colour)
        indented = rest + "  "

        said = self._byline(analysis, thread) + visible(analysis.get("text") or "").expandtabs(4).rstrip()
        lines = self._wrap(said, first, indented)
        if len(lines) > _MAX_LINES + 1:
            lines[_MAX_LINES:] = [indented + Text(f"… {len(lines) - _MAX_LINES:,} more lines", "dim")]
        for note in self._notes(analysis, thread):
            lines += self._wrap(note, indented, indented + "  ")
        for frame in frames_of(analysis, lambda id: self._text_of(key(analysis, id))):
            lines += self._frame(frame, analysis, indented)

        thread.latest = key(analysis, analysis.get("id"))
        text = (analysis.get("text") or "")[:_QUOTE_LENGTH]
        _remember(
            self._quotes, thread.latest, _Quote(short_name(analysis.get("speaker")), text, self._position)
        )
        return lines

    def _text_of(self, identity: Key) -> str:
        return self._quotes[identity].text if identity in self._quotes else ""

    @property
    def _position(self) -> int:
        return self._counts["message"]

    def _thread(self, analysis: Analysis) -> _Thread:
        identity = thread_key(analysis)
        if identity is None:
            return _Thread("", "default")
        thread = self._threads.get(identity)
        if thread is None:
            number = self._counts["thread"]
            self._counts["thread"] += 1
            thread = _Thread(thread_label(number), _COLOURS[number % len(_COLOURS)])
        _remember(self._threads, identity, thread)
        return thread

    def _byline(self, analysis: Analysis, thread: _Thread) -> Text:
        line = Text()
        if time := day_and_time(analysis)[1]:
            line.append(f"{time} ", "dim")
        line.append(short_name(analysis.get("speaker")), f"bold {thread.colour}")
        if addressee := analysis.get("addressee"):
            line.append(f" → {short_name(addressee)}", thread.colour)
            line.append(self._doubt(analysis.get("addressee_score")))
        if analysis.get("reply_to") is None and is_unsure(analysis.get("reply_score")):
            line.append(Text.assemble(" (new thread", self._doubt(analysis["reply_score"]), ")", style="dim"))
        return line.append(": ")

    def _notes(self, analysis: Analysis, thread: _Thread) -> list[Text]:
        notes = [Text(f"! {note[0].lower()}{note[1:]}", "yellow") for note in unread_notes(analysis)]
        if note := resolved_note(analysis):
            notes.insert(0, Text(f"= {note}", "dim"))
        if note := bot_note(analysis):
            notes.insert(0, Text(f"@ {one_line(note)}", "bold"))
        if analysis.get("reply_to") is None:
            return notes
        parent = key(analysis, analysis["reply_to"])
        quote = self._quotes.get(parent)
        doubt = self._doubt(analysis.get("reply_score"))
        if quote is None:
            return [Text.assemble("↳ answers", doubt, " an earlier message", style="dim"), *notes]
        if doubt or parent != thread.latest or self._position - quote.position > _IN_SIGHT:
            words = shorten(clip(one_line(quote.text), 200), _PHRASE_WIDTH)
            return [Text.assemble("↳ answers", doubt, f" {quote.speaker}: “{words}”", style="dim"), *notes]
        return notes

    def _frame(self, frame: Frame, analysis: Analysis, gutter: Text) -> list[Text]:
        """The action and its arguments, breaking lines between arguments where it can."""
        arguments = frame.summary()
        self._counts["action"] += 1
        self._counts["earlier"] += any(part.earlier for part in (frame.predicate, *arguments))
        rows = [Text.assemble(("▸ ", "dim"), (frame.action, "bold"), self._doubt(frame.predicate.score))]
        if frame.predicate.earlier:
            rows[0].append(self._origin(frame.predicate, analysis))
        for position, argument in enumerate(arguments):
            piece = self._argument(argument)
            if argument.earlier and argument.message != frame.predicate.message:
                piece.append(self._origin(argument, analysis))
            joined = rows[-1] + Text(" · " if position else "  ", "dim") + piece
            if gutter.cell_len + joined.cell_len <= self.console.width:
                rows[-1] = joined
            else:
                rows.append(Text("    ") + piece)
        return [line for row in rows for line in self._wrap(row, gutter, gutter + "    ")]

    def _argument(self, argument: Argument) -> Text:
        value = shorten(argument.value, _PHRASE_WIDTH)
        piece = Text.assemble((f"{argument.label}: ", "dim"))
        piece.append(
            f"({value})" if argument.text is None else value, "underline" if argument.earlier else ""
        )
        return piece.append(self._doubt(argument.score))

    def _origin(self, part: Argument, analysis: Analysis) -> Text:
        quote = self._quotes.get(key(analysis, part.message))
        return Text(f" ↑ from {quote.speaker if quote else 'earlier'}", "bold yellow")

    def _doubt(self, score: float | None) -> Text:
        """The mark for a low score, which the summary counts."""
        if not is_unsure(score):
            return Text()
        self._counts["unsure"] += 1
        return Text("(?)", "yellow")

    def _wrap(self, text: Text, first: Text, rest: Text) -> list[Text]:
        width = max(self.console.width - max(first.cell_len, rest.cell_len), 10)
        fits = text.cell_len <= width and "\n" not in text.plain
        lines = [text] if fits else text.wrap(self.console, width, overflow="fold")
        return [Text.assemble(rest if number else first, line) for number, line in enumerate(lines)]


def _remember(recent: OrderedDict[Key, _T], identity: Key, value: _T) -> None:
    recent[identity] = value
    recent.move_to_end(identity)
    if len(recent) > _REMEMBERED:
        recent.popitem(last=False)
