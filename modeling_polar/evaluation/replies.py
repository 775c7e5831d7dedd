"""`polar evaluate replies`: links, threads, addressees, acts and bots, where the data has their labels."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from datasets_scripts.logs import ROOM
from datasets_scripts.rows import LogMessage, LogRow

from ..analysis.bots import for_bot
from ..analysis.shared import DEFAULT_REPLIES
from ..metrics.counts import f1_scores, overlap
from ..metrics.reply_scores import calibration_error, gold_addressees, link_scores, thread_numbers
from ..metrics.thread_scores import thread_scores
from ..models.reply_cues import CueReader, is_system
from ..models.reply_runner import ReplyRunner
from ..models.reply_tracker import Audience, ReplyTracker
from ..training.replies.logs import has_label, labels_openers, read_reply_rows
from . import reply_rules as rules
from .request import Request, Scored

THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.9)
# Unlabelled messages linked before the first labelled one; earlier ones only make their speakers known.
_LEAD_IN = 200
_PART = 256


class Judged(NamedTuple):
    """A message with its labels, the model's fields and addressee odds, and the simple rules' guess."""

    line: int
    gold: LogMessage
    link: dict[str, Any]
    audience: Audience
    simple: rules.Guess


def score(request: Request) -> Scored:
    rows, name = read_reply_rows(request.data, request.split), request.model or DEFAULT_REPLIES
    model, tokenizer = request.load(name)
    return Scored(name, *evaluate_replies(rows, model.runner(tokenizer), request.progress))


def evaluate_replies(
    rows: Sequence[LogRow], runner: ReplyRunner, progress: Callable[[float], None] | None = None
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The scores, and the predicted fields of each labelled message."""
    logs = []
    for row in rows:
        logs.append(_follow(row, runner))
        if progress:
            progress(1 / len(rows))
    predictions = [
        {"log": row["id"], "id": str(one.line), **one.link}
        for row, log in zip(rows, logs, strict=True)
        for one in log
        if has_label(one.gold)
    ]
    if not predictions:
        raise ValueError("no message has a gold parent, thread, addressee or act")
    scores: dict[str, Any] = {"messages": len(predictions)}
    baselines: dict[str, float] = {}
    for measure in (_links, _threads, _addressees, _acts):
        ours, simple = measure(rows, logs)
        scores, baselines = scores | ours, baselines | simple
    return scores | {"rules": baselines}, predictions


Logs = Sequence[Sequence[Judged]]
Measured = tuple[dict[str, Any], dict[str, float]]


def _follow(row: LogRow, runner: ReplyRunner) -> list[Judged]:
    messages, bot = row["messages"], [row["bot"]] if row["bot"] else []
    start = max(next((index for index, one in enumerate(messages) if has_label(one)), 0) - _LEAD_IN, 0)
    tracker, reader = ReplyTracker(runner, bot), CueReader(bot)
    for message in messages[:start]:
        if not is_system(message):
            tracker.reader.remember(str(message["speaker"]))
            reader.remember(str(message["speaker"]))
    judged, guesses = [], rules.guesses(messages[start:], reader)
    for offset in range(start, len(messages), _PART):
        part = list(enumerate(messages[offset : offset + _PART], offset))
        links = tracker.link([{**message, "id": str(index)} for index, message in part])
        judged += [
            Judged(index, message, link, tracker.known[str(index)].audience, next(guesses))
            for (index, message), link in zip(part, links, strict=True)
        ]
    return judged


def _percent(hits: Sequence[bool]) -> float:
    return 100 * sum(hits) / max(len(hits), 1)


def _parent(one: Judged) -> int:
    return int(one.link["reply_to"] or one.line)


def _links(rows: Sequence[LogRow], logs: Logs) -> Measured:
    if not (linked := [one for log in logs for one in log if one.gold["parents"]]):
        return {}, {}
    found = [[*range(log[0].line if log else 0), *map(_parent, log)] for log in logs]
    right = [_parent(one) in one.gold["parents"] for one in linked]
    scores = link_scores(found, [[message["parents"] for message in row["messages"]] for row in rows])
    scores["link_accuracy"] = _percent(right)
    scores["link_calibration_error"] = calibration_error([one.link["reply_score"] for one in linked], right)
    previous = [one.line - one.simple.back in one.gold["parents"] for one in linked]
    return scores, {"link_accuracy": _percent(previous)}


def _threads(rows: Sequence[LogRow], logs: Logs) -> Measured:
    threaded: list[list[tuple[str, Judged]]] = []
    complete = any(labels_openers([message["parents"] for message in row["messages"]]) for row in rows)
    for row, log in zip(rows, logs, strict=True):
        if complete:
            numbers = thread_numbers([message["parents"] for message in row["messages"]])
            threaded.append([(str(numbers[one.line]), one) for one in log if one.gold["parents"]])
        else:
            threaded.append([(topic, one) for one in log if (topic := one.gold["topic"]) is not None])
    if not any(threaded):
        return {}, {}
    by_gap = [
        thread_scores([[(gold, one.simple.bursts[rule]) for gold, one in log] for log in threaded])
        for rule in range(len(rules.GAPS))
    ]
    ours = thread_scores([[(gold, one.link["thread"]) for gold, one in log] for log in threaded])
    return ours, {name: max(scores[name] for scores in by_gap) for name in ours}


def _addressees(rows: Sequence[LogRow], logs: Logs) -> Measured:
    """Where the data has no addressees of its own, they follow from its links."""
    given = any(message["addressees"] for row in rows for message in row["messages"])
    judged: list[tuple[Judged, set[str | None], str | None]] = []
    for row, log in zip(rows, logs, strict=True):
        speakers, parents = zip(*((one["speaker"], one["parents"]) for one in row["messages"]), strict=True)
        implied = {} if given else gold_addressees(speakers, parents)
        for one in log:
            names = [implied[one.line] or ROOM] if one.line in implied else one.gold["addressees"]
            if names:
                judged.append((one, {name or None for name in names}, row["bot"]))
    if not judged:
        return {}, {}
    unnamed = [(one, gold) for one, gold, _ in judged if not one.simple.named]
    right = [one.link["addressee"] in gold for one, gold in unnamed]
    scores = {
        "addressee_accuracy": _percent([one.link["addressee"] in gold for one, gold, _ in judged]),
        "unnamed_addressee_accuracy": _percent(right),
        "unnamed_calibration_error": calibration_error(
            [one.link["addressee_score"] for one, _ in unnamed], right
        ),
        "bot": _bot_scores(judged),
    }
    last_other = _percent([one.simple.addressee in gold for one, gold, _ in judged])
    return scores, {"addressee_accuracy": max(last_other, _percent([None in gold for _, gold, _ in judged]))}


def _bot_scores(judged: list[tuple[Judged, set[str | None], str | None]]) -> dict[str, dict[str, float]]:
    """Precision and recall of "this message is for me": for the logs' bots, or else for every participant."""
    declared = any(bot for _, _, bot in judged)
    counts: dict[str, list[Any]] = {}
    for one, gold, bot in judged:
        people = {bot} if declared else {*one.audience, *one.simple.named, *one.simple.awaited, *gold}
        bots = {person for person in people if person and person != one.gold["speaker"]}
        odds = {name: for_bot([name], one.gold, None, one.audience)["for_bot"] for name in bots}
        claims = {
            "mention rule": one.simple.named,
            "follow-up rule": one.simple.named | one.simple.awaited,
            **{f"for_bot >= {level}": {name for name in bots if odds[name] >= level} for level in THRESHOLDS},
        }
        for name, claimed in claims.items():
            counts.setdefault(name, []).append(overlap(claimed & bots, gold & bots))
    return {name: f1_scores(own) for name, own in counts.items()}


def _acts(rows: Sequence[LogRow], logs: Logs) -> Measured:
    """An answer counts only with the right parent."""
    if not (judged := [one for log in logs for one in log if one.gold["acts"] and "act" in one.link]):
        return {}, {}
    right = [one.link["act"] in one.gold["acts"] for one in judged]
    scores = {"act_accuracy": _percent(right)}
    if all(len(one.gold["acts"]) == 1 for one in judged):
        scores["act_calibration_error"] = calibration_error([one.link["act_score"] for one in judged], right)
    simple = {}
    ours = [(one.link["act"], _parent(one)) for one in judged]
    theirs = [(one.simple.act, one.line - one.simple.back) for one in judged]
    for act in ("question", "offer", "answer"):
        if any(one.gold["acts"] == [act] for one in judged):
            scores[f"{act}_f1"], simple[f"{act}_f1"] = (_act_f1(act, judged, side) for side in (ours, theirs))
    return scores, simple


def _act_f1(act: str, judged: Sequence[Judged], found: Sequence[tuple[str, int]]) -> float:
    counts = []
    for one, (name, parent) in zip(judged, found, strict=True):
        possible = one.gold["acts"]
        if possible == [act] or act not in possible:
            misplaced = act == "answer" and parent not in one.gold["parents"]
            counts.append(
                overlap({misplaced} if name == act else set(), {False} if act in possible else set())
            )
    return f1_scores(counts)["f1"]
