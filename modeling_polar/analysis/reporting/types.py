"""The type of a report. docs/reports.md describes each field."""

from typing import TypedDict


class Question(TypedDict):
    id: str
    channel: str | None
    speaker: str
    text: str
    timestamp: str | None
    score: float


class AnsweredQuestion(Question):
    answer: str
    seconds: float | None


class Commitment(TypedDict):
    id: str
    channel: str | None
    speaker: str
    to: str | None
    text: str
    when: str | None
    done: str | None
    score: float


class Person(TypedDict):
    speaker: str
    messages: int
    questions: int
    answers: int
    median_response_seconds: float | None
    helped: dict[str, int]


class Thread(TypedDict):
    thread: str
    channel: str | None
    start: str | None
    end: str | None
    speakers: list[str]
    messages: list[str]
    text: str


class Report(TypedDict):
    """What `report` returns, as a plain dict."""

    open_questions: list[Question]
    answered_questions: list[AnsweredQuestion]
    commitments: list[Commitment]
    people: list[Person]
    threads: list[Thread]
