"""Precision, recall and F1 from counts, with bootstrap intervals."""

from collections.abc import Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Counts = tuple[int, int, int]  # correct, predicted, gold


def overlap(predicted: Set[Any], gold: Set[Any]) -> Counts:
    return len(predicted & gold), len(predicted), len(gold)


def f1_scores(counts: Sequence[Counts]) -> dict[str, float]:
    """Micro precision, recall and F1 in percent; 0 where there is nothing to divide by."""
    correct, predicted, gold = np.reshape(counts, (-1, 3)).sum(0).tolist()
    return {
        "precision": 100 * correct / max(predicted, 1),
        "recall": 100 * correct / max(gold, 1),
        "f1": 200 * correct / max(predicted + gold, 1),
    }


def bootstrap_ratio(numerators: ArrayLike, denominators: ArrayLike) -> list[float] | None:
    """The 95% interval of sum(numerators) / sum(denominators), in percent. A single unit gives none."""
    top, bottom = np.asarray(numerators, dtype=float), np.asarray(denominators, dtype=float)
    if len(top) < 2:
        return None
    draws = np.random.default_rng(0).integers(len(top), size=(1000, len(top)))
    ratios = 100 * top[draws].sum(1) / np.maximum(bottom[draws].sum(1), 1e-12)
    return [float(bound) for bound in np.percentile(ratios, [2.5, 97.5])]


def bootstrap_f1(counts: Sequence[Counts]) -> list[float] | None:
    correct, predicted, gold = np.reshape(counts, (-1, 3)).T
    return bootstrap_ratio(2 * correct, predicted + gold)
