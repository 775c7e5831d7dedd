"""`polar evaluate replies`: links, threads, addressees, and each participant in turn as the bot."""

from collections.abc import Callable, Sequence
from typing import Any

from datasets_scripts.corpus import Row
from tokenization import DialogueTokenizer

from ..analysis.bots import for_bot
from ..analysis.shared import DEFAULT_REPLIES
from ..metrics.counts import f1_scores, overlap
from ..metrics.reply_scores import calibration_error, gold_addressees, link_scores
from ..models import ReplyLinker
from ..models.reply_cues import CueReader, is_system
from ..models.reply_tracker import ReplyTracker
from ..training.replies.data import read_reply_rows
from .request import Request, Scored

THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.9)
# Unlabelled messages linked before the first labelled one; earlier ones only make their speakers known.
_LEAD_IN = 200


def score(request: Request) -> Scored:
    rows, name = read_reply_rows(request.data, request.split), request.model or DEFAULT_REPLIES
    return Scored(name, *evaluate_replies(rows, *request.load(name), request.progress))


def evaluate_replies(
    rows: Sequence[Row],
    model: ReplyLinker,
    tokenizer: DialogueTokenizer,
    progress: Callable[[float], None] | None = None,
) -> tuple[dict[str, Any], list[Row]]:
    """The scores, and the predicted fields of each labelled message."""
    parents, predictions, judged = [], [], []
    runner = model.runner(tokenizer)
    for row in rows:
        messages = [message | {"id": str(index)} for index, message in enumerate(row["messages"])]
        gold = [message["parents"] for message in messages]
        addressees = gold_addressees([message["speaker"] for message in messages], gold)
        start = max(next((index for index, own in enumerate(gold) if own), 0) - _LEAD_IN, 0)
        tracker, reader = ReplyTracker(runner), CueReader()
        for message in messages[:start]:
            if not is_system(message):
                tracker.reader.remember(message["speaker"])
                reader.remember(message["speaker"])

        parents.append(list(range(start)))
        for offset in range(start, len(messages), 256):
            chunk = messages[offset : offset + 256]
            for index, (message, link) in enumerate(zip(chunk, tracker.link(chunk), strict=True), offset):
                parents[-1].append(int(link["reply_to"] or index))
                named = None if is_system(message) else reader.read(message).mentions
                if gold[index]:
                    predictions.append({"log": row["id"], "id": message["id"], **link})
                if index in addressees:
                    audience = tracker.known[message["id"]].audience
                    bots = {person for person in (*audience, *(named or ())) if person}
                    odds = {bot: for_bot([bot], message, None, audience) for bot in bots}
                    judged.append(
                        {**link, "gold": addressees[index], "named": set(named or ()), "bots": odds}
                    )
        if progress:
            progress(1 / len(rows))
    scores = link_scores(parents, [[message["parents"] for message in row["messages"]] for row in rows])
    return {
        "messages": len(predictions),
        **scores,
        **_addressee_scores(judged),
        "bot": _bot_scores(judged),
    }, predictions


def _addressee_scores(judged: list[Row]) -> dict[str, float]:
    unnamed = [item for item in judged if not item["named"]]
    right = [item["addressee"] == item["gold"] for item in unnamed]
    return {
        "addressee_accuracy": 100
        * sum(item["addressee"] == item["gold"] for item in judged)
        / max(len(judged), 1),
        "unnamed_addressee_accuracy": 100 * sum(right) / max(len(right), 1),
        "unnamed_calibration_error": calibration_error([item["addressee_score"] for item in unnamed], right),
    }


def _bot_scores(judged: list[Row]) -> dict[str, dict[str, float]]:
    """Precision and recall of "this message is for me", over every pair of a message and a participant."""

    def scores(claimed: list[set[str]]) -> dict[str, float]:
        return f1_scores(
            [overlap(bots, {item["gold"]} - {None}) for bots, item in zip(claimed, judged, strict=True)]
        )

    result = {"mention rule": scores([item["named"] for item in judged])}
    for threshold in THRESHOLDS:
        claimed = [
            {bot for bot, odds in item["bots"].items() if odds["for_bot"] >= threshold} for item in judged
        ]
        result[f"for_bot >= {threshold}"] = scores(claimed)
    return result
