"""A report as the terminal and the page both tell it: what comes first, and in which words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple

from ..analysis.reporting.posts import Post
from ..analysis.reporting.questions import repeated_by
from ..analysis.reporting.summary import report_on
from ..analysis.reporting.types import Commitment, Person, Question
from .fields import is_unsure
from .text import clip, counted, one_line, word_count

_NAMED = 2


class Asked(NamedTuple):
    """An open question. `repeats` counts its asker's later reminders, which are not listed again."""

    post: Post
    score: float
    repeats: int


class Promised(NamedTuple):
    post: Post
    commitment: Commitment


class Overview:
    """Each list has its sure items first, and among those the latest."""

    def __init__(self, posts: Sequence[Post]) -> None:
        self.report = report = report_on(posts)
        self._posts = {(post.channel, post.id): post for post in posts}
        self._positions = {post: position for position, post in enumerate(posts)}
        self.questions = sorted(
            self._without_repeats(report["open_questions"]),
            key=lambda asked: (not is_unsure(asked.score), *self._age(asked.post)),
            reverse=True,
        )
        self.commitments = sorted(
            (Promised(self._posts[item["channel"], item["id"]], item) for item in report["commitments"]),
            key=lambda p: (
                not p.commitment["done"],
                not is_unsure(p.commitment["score"]),
                *self._age(p.post),
            ),
            reverse=True,
        )
        self.helpers = sorted((p for p in report["people"] if p["answers"]), key=lambda p: -p["answers"])

    @property
    def answers_note(self) -> str:
        """For instance "12 questions answered, typically in 4 min"."""
        answered = self.report["answered_questions"]
        waits = [question["seconds"] for question in answered if question["seconds"] is not None]
        note = f"{counted(len(answered), 'question')} answered"
        return f"{note}, typically in {duration(median(waits))}" if waits else note

    def _age(self, post: Post) -> tuple[str, int]:
        """Channels follow one another in an export, so dates come before positions."""
        return (post.timestamp or "") if "-" in (post.timestamp or "")[:5] else "", self._positions[post]

    def _without_repeats(self, questions: Iterable[Question]) -> list[Asked]:
        scores = {
            self._posts[question["channel"], question["id"]]: question["score"] for question in questions
        }
        first: dict[Post, Post] = {}
        for post in scores:
            asked = (
                earlier for earlier in repeated_by(post) if earlier in first and _adds_nothing(post, earlier)
            )
            first[post] = first.get(next(asked, post), post)
        return [Asked(post, scores[post], count - 1) for post, count in Counter(first.values()).items()]


def _adds_nothing(reminder: Post, question: Post) -> bool:
    """Whether it is a mere "anyone?", or the same words again. Any other follow-up may ask something new."""
    return word_count(reminder.text) <= 2 or question.text.casefold() in reminder.text.casefold()


def helper_note(person: Person) -> str:
    """For instance "5 answers, typically in 2 min, to ana (3), bo (2)"."""
    seconds, helped = person["median_response_seconds"], list(person["helped"].items())
    names = ", ".join(f"{clip(one_line(name), 24)} ({count:,})" for name, count in helped[:_NAMED])
    rest = f" and {counted(len(helped) - _NAMED, 'other')}" if len(helped) > _NAMED else ""
    speed = "" if seconds is None else f", typically in {duration(seconds)}"
    return f"{counted(person['answers'], 'answer')}{speed}, to {names}{rest}"


def duration(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    if seconds < 90 * 60:
        return f"{round(seconds / 60)} min"
    return f"{round(seconds / 3600)} h" if seconds < 48 * 3600 else f"{round(seconds / 86_400)} days"
