"""Measures for addressee recognition, speaker identification and response selection (Gu et al., 2021)."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from ..models.configuration_mpc import OBJECTIVES
from .counts import bootstrap_ratio

# One conversation's part in each measure: what it adds to the numerator and to the denominator.
Tally = dict[str, tuple[float, int]]


def matching_tally(correct: Sequence[bool]) -> Tally:
    """P@1 counts each scored turn; accuracy counts the conversation if all of them are right."""
    return {"p_at_1": (sum(correct), len(correct)), "accuracy": (all(correct), 1)}


def response_tally(scores: Sequence[float]) -> Tally:
    """The true response's score comes first; R2@1 sets it against the next. Ties share their ranks."""
    true, *false = scores
    if not np.isfinite(scores).all():
        raise ValueError("a response's score is not finite; the model has diverged")
    above, level = sum(score > true for score in false), sum(score == true for score in false)
    ranks = np.arange(above + 1, above + level + 2)
    return {
        "r2_at_1": (float(np.sign(true - false[0]) + 1) / 2 if false else 1.0, 1),
        "r10_at_1": (float((ranks == 1).mean()), 1),
        "mrr": (float((1 / ranks).mean()), 1),
    }


def percentages(tallies: Sequence[Tally]) -> dict[str, float]:
    totals = {name: np.sum([tally[name] for tally in tallies], axis=0) for name in tallies[0]}
    return {name: float(100 * top / max(bottom, 1)) for name, (top, bottom) in totals.items()}


def intervals(tallies: Sequence[Tally], groups: Sequence[Hashable]) -> dict[str, list[float] | None]:
    """95% bootstrap intervals. Conversations cut from one thread overlap, so whole `groups` are resampled."""
    result = {}
    for name in tallies[0]:
        sums: Mapping[Hashable, np.ndarray] = defaultdict(lambda: np.zeros(2))
        for tally, group in zip(tallies, groups, strict=True):
            sums[group][:] += tally[name]
        top, bottom = np.transpose(list(sums.values()))
        result[f"{name}_interval"] = bootstrap_ratio(top, bottom)
    return result


def matching_metrics(evaluation: Any) -> dict[str, float]:
    """`compute_metrics` for addressee recognition and speaker identification."""
    gold = evaluation.label_ids == 1
    correct = np.take_along_axis(gold, evaluation.predictions.argmax(2)[:, :, None], 2)[:, :, 0]
    return percentages(
        [matching_tally(row[scored]) for row, scored in zip(correct, gold.any(2), strict=True)]
    )


def response_metrics(evaluation: Any) -> dict[str, float]:
    """`compute_metrics` for response selection, with the true response first as the collator has it."""
    rows = zip(evaluation.predictions, evaluation.label_ids, strict=True)
    return percentages([response_tally(scores[labels >= 0].tolist()) for scores, labels in rows])


def objective_metrics(evaluation: Any) -> dict[str, float]:
    """`compute_metrics` for pre-training: each objective's loss, over the conversations that have it.

    SND and NSP also get an accuracy: of two classes, the likelier has a loss below log 2.
    """
    metrics = {}
    for name, column in zip(OBJECTIVES, evaluation.predictions.T, strict=True):
        if len(losses := column[~np.isnan(column)]):
            metrics[f"{name}_loss"] = float(losses.mean())
            if name in ("snd", "nsp"):
                metrics[f"{name}_accuracy"] = float(100 * (losses < np.log(2)).mean())
    return metrics
