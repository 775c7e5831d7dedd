"""A report on one screen, with the open questions first."""

from calendar import month_abbr
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from ..analysis.reporting.posts import Post
from .fields import day_and_time, is_unsure, rounded_down
from .overview import Asked, Overview, Promised, helper_note
from .printing import print_lines, short_name
from .shorten import shorten
from .text import clip, counted, one_line

# The title, three headings with a gap above each, the footer, and two lines for the shell's prompt.
_FIXED_LINES = 10
# Of the lines that are left, each round gives this many to the questions, the commitments and the helpers.
_SHARES = (3, 2, 1)


def print_report(posts: Sequence[Post], title: str, console: Console | None = None) -> None:
    """Print as much of the report as the console has lines for, and count the rest."""
    console = console or Console()
    overview = Overview(posts)
    report, questions, commitments = overview.report, overview.questions, overview.commitments
    limits = _limits([len(questions), len(commitments), len(overview.helpers)], console.height - _FIXED_LINES)
    lines = _Lines(posts, console.width)
    done = sum(commitment["done"] is not None for commitment in report["commitments"])
    people = len(report["people"])
    totals = [counted(len(posts), "message"), counted(len(report["threads"]), "thread")]
    totals.append(f"{people:,} {'person' if people == 1 else 'people'}")
    output = [
        Text.assemble((clip(one_line(title), 40), "bold"), (f" · {' · '.join(totals)}", "dim")),
        *_section(
            "Open questions",
            f"{len(questions):,}" if questions else "none",
            [lines.question(asked) for asked in questions[: limits[0]]],
            len(questions),
        ),
        *_section(
            "Commitments",
            f"{len(commitments):,}, of which {done:,} reported done" if commitments else "none",
            [lines.commitment(promised) for promised in commitments[: limits[1]]],
            len(commitments),
        ),
        *_section(
            "Who answers",
            overview.answers_note,
            [
                Text.assemble("  ", (short_name(person["speaker"]), "bold"), f": {helper_note(person)}")
                for person in overview.helpers[: limits[2]]
            ],
            len(overview.helpers),
        ),
        Text("A percentage says how sure the report is. --json lists everything.", "dim"),
    ]
    for line in output:
        line.truncate(console.width, overflow="ellipsis")
    print_lines(console, output)


def _limits(wanted: Sequence[int], room: int) -> list[int]:
    limits, room = [min(count, 1) for count in wanted], min(room, sum(wanted))
    while sum(limits) < room:
        for section, share in enumerate(_SHARES):
            limits[section] += min(share, wanted[section] - limits[section], room - sum(limits))
    return limits


def _section(title: str, note: str, lines: list[Text], total: int) -> list[Text]:
    rest = f" ({total - len(lines):,} not shown)" if total > len(lines) else ""
    return [Text(), Text.assemble((f"{title}: ", "bold cyan"), note, (rest, "dim")), *lines]


class _Lines:
    """A line for each finding. It names the channel and the day only where the chat has several."""

    def __init__(self, posts: Sequence[Post], width: int) -> None:
        self._width = width
        self._has_channels = len({post.channel for post in posts}) > 1
        days = {day_and_time(post.analysis)[0] for post in posts} - {""}
        self._has_days, self._has_years = len(days) > 1, len({day[:4] for day in days}) > 1

    def question(self, asked: Asked) -> Text:
        reminders = Text(f" (asked {asked.repeats + 1} times)" if asked.repeats else "", "yellow")
        return self._line(asked.post, asked.score, None, asked.post.text, reminders)

    def commitment(self, promised: Promised) -> Text:
        post, commitment = promised
        when = one_line(commitment["when"] or "")
        when = "" if when in commitment["text"][: self._width // 2] else when  # it is in sight already
        end = (
            Text(" ✓ done", "green")
            if commitment["done"]
            else Text(when and f" · {clip(when, 20)}", "yellow")
        )
        return self._line(post, commitment["score"], commitment["to"], commitment["text"], end)

    def _line(self, post: Post, score: float, to: str | None, text: str, end: Text) -> Text:
        day, time = day_and_time(post.analysis)
        if day and not self._has_years:
            day = f"{int(day[8:])} {month_abbr[int(day[5:7])]}"
        channel = clip(one_line(post.channel or ""), 12) if self._has_channels else ""
        place = " ".join(filter(None, (day if self._has_days else time, channel)))
        start = Text.assemble(
            (f"{rounded_down(score):5.0%} ", "yellow" if is_unsure(score) else "dim"),
            (place and f"{place} ", "dim"),
            (short_name(post.speaker), "bold"),
            f" → {short_name(to)}: " if to else ": ",
        )
        room, words = max(self._width - start.cell_len - end.cell_len, 12), clip(one_line(text), 400)
        # `shorten` keeps negations past its cut, which may take more room than it was given.
        tries = (shorten(words, width) for width in range(room, 11, -6))
        return start + next((short for short in tries if cell_len(short) <= room), shorten(words, room)) + end
