"""Which questions and requests were answered, by which message, and how sure an open one is."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from math import prod

from .posts import Post

_ANSWERING = ("answer", "offer")
_WITHDRAWN = re.compile(
    r"\b(?:nvm|never ?mind|found it|fixed it|figured it out|solved|ignore (?:me|that|this))\b"
    r"|算了|找到了|解决了",
    re.IGNORECASE,
)


def answers_of(posts: Sequence[Post]) -> dict[Post, list[Post]]:
    """Each question or request, with other people's answers and offers to it, in the chat's order."""
    answers: dict[Post, list[Post]] = {}
    for post in posts:
        if post.asks:
            answers[post] = []
        elif post.act in _ANSWERING:
            for question in _answered_by(post):
                answers[question].append(post)
    return answers


def _answered_by(answer: Post) -> Iterator[Post]:
    """The nearest question of someone else's above `answer`, and the earlier ones that it repeats.

    What lies between may be the asker's further details, a "same here", or a question back and its answer.
    """
    for question in answer.ancestors():
        if question.asks and question.speaker != answer.speaker:
            yield question
            yield from repeated_by(question)
            return


def repeated_by(question: Post) -> Iterator[Post]:
    """The asker's own questions that this one follows up, as "anyone?" does, with nobody else between."""
    own = takewhile(lambda post: post.speaker == question.speaker, question.ancestors())
    return (post for post in own if post.asks)


def open_score(question: Post) -> float:
    """The chance that this is a question, that its answer was not overlooked, and that its asker still asks.

    An answer is overlooked when a reply's act is wrong, or when an answer nearby got the wrong parent.
    """
    acts = [reply.act_score for reply in question.replies if reply.speaker != question.speaker]
    links = [
        post.link_score
        for post in question.following()
        if post.act in _ANSWERING and post.speaker != question.speaker
    ]
    own = (reply for reply in question.replies if reply.speaker == question.speaker)
    withdrawn = any(reply.act == "answer" or _WITHDRAWN.search(reply.text) for reply in own)
    return question.act_score * prod(acts) * prod(links) * (0.5 if withdrawn else 1.0)
