"""Scores addressee recognition, speaker identification and response selection, beside a simple rule."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from datasets_scripts.conversation_rows import last_turns
from datasets_scripts.corpus import CorpusError, Row
from tokenization import DialogueTokenizer

from ..metrics.mpc_scores import Tally, intervals, matching_tally, percentages, response_tally
from ..models.modeling_dialogue import DialoguePreTrainedModel
from ..models.mpc_prediction import MpcPredictor
from ..training.mpc.collators import EVALUATION_NEGATIVES
from ..training.mpc.corpora import read_conversations
from ..training.mpc.examples import UNUSABLE, ResponsePool, gold_people, sample_rows, usable_rows
from ..training.mpc.finetuning import MODELS
from ..training.tasks import TASKS
from .mpc_rules import RULES, WordOverlap, rule_person
from .request import Request, Scored

MAIN_MEASURES = {"addressee": "p_at_1", "speaker": "p_at_1", "response": "r10_at_1"}
_CHUNK = 256


def score(request: Request) -> Scored:
    name = request.model or f"{request.benchmark}-en"
    model, tokenizer = request.load(name)
    results = evaluate_mpc(
        request.benchmark, request.data, model, tokenizer, split=request.split, progress=request.progress
    )
    return Scored(name, *results)


def evaluate_mpc(
    task: str,
    data: str | Path,
    model: DialoguePreTrainedModel | None = None,
    tokenizer: DialogueTokenizer | None = None,
    *,
    split: str = "test",
    progress: Callable[[float], Any] | None = None,
    limit: int | None = None,
) -> tuple[dict[str, Any], list[Row]]:
    """Scores in percent, and a prediction for each conversation. Without a model, the rule is scored.

    `limit` scores a sample that is the same for every model. `progress` gets each fraction as it is done.
    """
    if task not in MODELS:
        raise ValueError(f"unknown task {task!r}; choose from {', '.join(MODELS)}")
    if model is not None:
        if model.pipeline_class is None:
            raise ValueError(
                f"{type(model).__name__} has no task head; fine-tune it on the {task} task first"
            )
        if TASKS[task].pipeline != model.pipeline_class.TASK:
            raise ValueError(
                f"this model does {model.pipeline_class.TASK}; the task needs {MODELS[task].__name__}"
            )
    everything, dropped = read_conversations(data, split)
    last_only = model is not None and model.config.gift
    if not (rows := usable_rows(task, sample_rows(everything, limit, dropped), dropped, last_only)):
        raise CorpusError(f"{data}: no conversation can be scored ({UNUSABLE[task]})")

    if task == "response":
        ruled = _rule_responses(rows, everything, data)
    else:
        ruled = [_rule_people(task, row, last_only) for row in rows]
    predictions = ruled
    if model is not None and tokenizer is not None:
        predictor, predictions = MpcPredictor(model.eval(), tokenizer), []
        predict = _predict_responses if task == "response" else _predict_people
        for start in range(0, len(rows), _CHUNK):
            part = rows[start : start + _CHUNK]
            predictions += predict(predictor, part, ruled[start : start + _CHUNK])
            if progress:
                progress(len(part) / len(rows))
        dropped["tokens at the ends of long turns"] = predictor.left_out
    elif progress:
        progress(1.0)

    tallies, rule_tallies = (
        [_tally(task, *pair) for pair in zip(rows, part, strict=True)] for part in (predictions, ruled)
    )
    threads, main = [row["thread"] for row in rows], MAIN_MEASURES[task]
    gains = [
        {"gain": (ours[main][0] - theirs[main][0], ours[main][1])}
        for ours, theirs in zip(tallies, rule_tallies, strict=True)
    ]
    scores = {
        **percentages(tallies),
        **intervals(tallies, threads),
        "examples": len(rows),
        "dropped": dict(+dropped),
        "rule": {"name": RULES[task], **percentages(rule_tallies)},
        **({} if model is None else percentages(gains) | intervals(gains, threads)),
        "breakdown": {"conversation_length": _by_length(rows, tallies, main)},
    }
    return scores, predictions


def _rule_people(task: str, row: Row, last_only: bool) -> Row:
    turns = [
        {"turn": index, "gold": person, "predicted": rule_person(task, row["turns"], index), "score": None}
        for index, person in gold_people(task, row["turns"], last_only).items()
    ]
    return {"id": row["id"], "thread": row["thread"], "turns": turns}


def _rule_responses(rows: Sequence[Row], everything: Sequence[Row], data: str | Path) -> list[Row]:
    """Each row's candidates, the true one first, with the rule's scores. They do not depend on the sample."""
    pool, rule, results = ResponsePool(everything), WordOverlap(everything), []
    for row in rows:
        *context, response = row["turns"]
        false = pool.sample(random.Random(row["id"]), row["turns"], EVALUATION_NEGATIVES)
        if len(false) < EVALUATION_NEGATIVES:
            raise CorpusError(
                f"{data}: too few conversations to draw {EVALUATION_NEGATIVES} false responses from"
            )
        candidates = [response["text"], *false]
        scores = rule.scores(context, candidates)
        results.append({"id": row["id"], "thread": row["thread"], "candidates": candidates, "scores": scores})
    return results


def _predict_people(predictor: MpcPredictor, rows: Sequence[Row], questions: Sequence[Row]) -> list[Row]:
    """Turns among the first `max_turns` share a window; each later turn is the last of its own."""
    size = predictor.model.config.max_turns

    def end(number: int, turn: int) -> int:
        return min(max(turn + 1, size), len(rows[number]["turns"]))

    keys = list(
        dict.fromkeys((n, end(n, asked["turn"])) for n, row in enumerate(questions) for asked in row["turns"])
    )
    windows = [last_turns(rows[number]["turns"][:stop], size) for number, stop in keys]
    ranked = dict(zip(keys, predictor.rank_speakers(windows), strict=True))

    def answer(number: int, asked: Row) -> Row:
        stop = end(number, asked["turn"])
        person, score = next(iter(ranked[number, stop][asked["turn"] - stop]), (None, None))
        return asked | {"predicted": person, "score": score}

    return [row | {"turns": [answer(n, asked) for asked in row["turns"]]} for n, row in enumerate(questions)]


def _predict_responses(predictor: MpcPredictor, rows: Sequence[Row], questions: Sequence[Row]) -> list[Row]:
    windows = [last_turns(row["turns"], predictor.model.config.max_turns) for row in rows]
    scored = predictor.score_responses(windows, [question["candidates"] for question in questions])
    return [question | {"scores": scores} for question, scores in zip(questions, scored, strict=True)]


def _tally(task: str, row: Row, prediction: Row) -> Tally:
    if task == "response":
        return response_tally(prediction["scores"])
    correct = {turn["turn"]: turn["predicted"] == turn["gold"] for turn in prediction["turns"]}
    tally, last = matching_tally(list(correct.values())), len(row["turns"]) - 1
    if task == "speaker":
        return {"p_at_1": tally["p_at_1"]}
    return tally | {"last_p_at_1": (correct.get(last, False), int(last in correct))}


def _by_length(rows: Sequence[Row], tallies: Sequence[Tally], measure: str) -> dict[str, dict[str, float]]:
    result = {}
    for length in sorted({len(row["turns"]) for row in rows}):
        part = [tally for row, tally in zip(rows, tallies, strict=True) if len(row["turns"]) == length]
        result[str(length)] = {
            measure: percentages(part)[measure],
            "gold": sum(tally[measure][1] for tally in part),
        }
    return result
