"""`report`: the questions, commitments, people and threads of a chat."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import median
from typing import Any

from ...chats import ChatWarning
from .commitments import commitments_of
from .guesses import GUESSED
from .posts import Post, posts_of
from .questions import answers_of, open_score
from .types import AnsweredQuestion, Person, Question, Report, Thread


def report(analyses: Iterable[Mapping[str, Any]]) -> Report:
    """What is still open in a chat, who promised what, who helps whom, and its threads. It runs no model.

    Args:
        analyses: what `analyze` returned or `polar analyze --json` printed. With `only="replies"`,
            commitments have no `when`, and their text is not resolved.

    Raises:
        ChatError: the analyses have no reply fields. If they only lack acts, these are guessed, with a
            `ChatWarning`.
    """
    posts = posts_of(analyses)
    if is_guessed(posts):
        warnings.warn(GUESSED, ChatWarning, stacklevel=2)
    return report_on(posts)


def is_guessed(posts: Sequence[Post]) -> bool:
    return any(not post.analysis.get("act") for post in posts)


def report_on(posts: Sequence[Post]) -> Report:
    answers = answers_of(posts)
    return {
        "open_questions": [_question(post, open_score(post)) for post in answers if not answers[post]],
        "answered_questions": [_answered(post, replies[0]) for post, replies in answers.items() if replies],
        "commitments": commitments_of(posts),
        "people": _people(posts, answers),
        "threads": _threads(posts),
    }


def threads_of(analyses: Iterable[Mapping[str, Any]]) -> list[Thread]:
    """The report's threads alone, which need no acts."""
    return _threads(posts_of(analyses))


def _question(post: Post, score: float) -> Question:
    return {
        "id": post.id,
        "channel": post.channel,
        "speaker": post.speaker,
        "text": post.text,
        "timestamp": post.timestamp,
        "score": round(score, 4),
    }


def _answered(post: Post, answer: Post) -> AnsweredQuestion:
    score = post.act_score * answer.act_score
    return {**_question(post, score), "answer": answer.id, "seconds": answer.seconds_since(post)}


def _people(posts: Sequence[Post], answers: Mapping[Post, Sequence[Post]]) -> list[Person]:
    """The most talkative first. Each person's first answer to a question counts, and each message once."""
    exchanges: dict[str, dict[Post, Post]] = defaultdict(dict)
    for question, replies in answers.items():
        for speaker, first in {reply.speaker: reply for reply in reversed(replies)}.items():
            exchanges[speaker].setdefault(first, question)
    questions = Counter(post.speaker for post in answers)
    people: list[Person] = []
    for speaker, count in Counter(post.speaker for post in posts).most_common():
        own = exchanges[speaker]
        waits = [wait for answer in own if (wait := answer.seconds_since(own[answer])) is not None]
        people.append(
            {
                "speaker": speaker,
                "messages": count,
                "questions": questions[speaker],
                "answers": len(own),
                "median_response_seconds": median(waits) if waits else None,
                "helped": dict(Counter(question.speaker for question in own.values()).most_common()),
            }
        )
    return people


def _threads(posts: Sequence[Post]) -> list[Thread]:
    members: dict[tuple[str | None, str], list[Post]] = defaultdict(list)
    for post in posts:
        members[post.channel, post.thread].append(post)
    return [
        {
            "thread": thread,
            "channel": channel,
            "start": next((post.timestamp for post in own if post.timestamp), None),
            "end": next((post.timestamp for post in reversed(own) if post.timestamp), None),
            "speakers": list(dict.fromkeys(post.speaker for post in own)),
            "messages": [post.id for post in own],
            "text": "\n".join(f"{post.speaker}: {post.text}" for post in own),
        }
        for (channel, thread), own in members.items()
    ]
