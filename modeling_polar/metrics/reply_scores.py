"""Measures for reply links and threads (Kummerfeld et al., 2019), and for addressees.

A log is a list with an entry per message. A gold entry lists the message's parents, itself if it opens a
thread, and is empty if it has no label. A predicted entry is one parent.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from .counts import bootstrap_f1, f1_scores, overlap

Gold = Sequence[Sequence[int]]


def link_scores(predictions: Sequence[Sequence[int]], references: Sequence[Gold]) -> dict[str, Any]:
    """Link precision, recall and F1, and the thread measures VI, one-to-one and exact-match F1."""
    links, exact = [], []
    found_labels: list[str] = []
    gold_labels: list[str] = []
    matched = 0
    for number, (predicted, gold) in enumerate(zip(predictions, references, strict=True)):
        if not (labelled := [index for index, parents in enumerate(gold) if len(parents)]):
            continue
        found = {(index, predicted[index]) for index in labelled}
        wanted = {(index, parent) for index in labelled for parent in gold[index]}
        links.append(overlap(found, wanted))
        ours, theirs = (_threads(side, len(gold))[labelled] for side in (found, wanted))
        exact.append(overlap(_conversations(ours), _conversations(theirs)))
        table = contingency_matrix(ours, theirs)
        matched += int(table[linear_sum_assignment(table, maximize=True)].sum())
        found_labels += [f"{number}/{thread}" for thread in ours]
        gold_labels += [f"{number}/{thread}" for thread in theirs]
    if not gold_labels:
        raise ValueError("no message has a gold parent")
    entropies = (mutual_info_score(labels, labels) for labels in (found_labels, gold_labels))
    variation = sum(entropies) - 2 * mutual_info_score(found_labels, gold_labels)
    return {
        **{f"link_{name}": value for name, value in f1_scores(links).items()},
        "link_f1_interval": bootstrap_f1(links),
        "vi": float(100 * (1 - variation / math.log(max(len(gold_labels), 2)))),
        "one_to_one": 100 * matched / len(gold_labels),
        "exact_f1": f1_scores(exact)["f1"],
    }


def thread_numbers(gold: Gold) -> list[int]:
    """Each message's thread, as its parents join them."""
    links = [(index, parent) for index, parents in enumerate(gold) for parent in (index, *parents)]
    return list(_threads(links, len(gold)))


def _threads(links: Iterable[tuple[int, int]], size: int) -> Any:
    children, parents = zip(*links, strict=True)
    graph = coo_array((np.ones(len(children)), (children, parents)), shape=(size, size))
    return connected_components(graph, directed=False)[1]


def _conversations(threads: Any) -> set[tuple[int, ...]]:
    """The threads of more than one message."""
    groups = (tuple(np.flatnonzero(threads == thread).tolist()) for thread in np.unique(threads))
    return {group for group in groups if len(group) > 1}


def gold_addressees(speakers: Sequence[str | None], gold: Gold) -> dict[int, str | None]:
    """For each labelled message, the first other speaker up its chain of latest parents, or None."""
    addressees: dict[int, str | None] = {}
    for index, parents in enumerate(gold):
        if len(parents) and speakers[index] is not None:
            parent = max((parent for parent in parents if parent != index), default=index)
            addressees[index] = (
                speakers[parent] if speakers[parent] != speakers[index] else addressees.get(parent)
            )
    return addressees


def calibration_error(scores: Sequence[float], correct: Sequence[bool], bins: int = 10) -> float:
    """The expected gap between confidence and accuracy, over bins of equal width."""
    place = np.minimum((np.asarray(scores) * bins).astype(int), bins - 1)
    gaps = np.bincount(place, np.asarray(scores) - np.asarray(correct), bins)
    return float(np.abs(gaps).sum() / max(len(scores), 1))


def reply_metrics(evaluation: Any) -> dict[str, float]:
    """`compute_metrics` for `ReplyLinker`: how often the best candidate is a gold parent."""
    gold = evaluation.label_ids > 0
    hits = np.take_along_axis(gold, evaluation.predictions.argmax(-1)[..., None], -1)
    return {"accuracy": float(100 * hits.sum() / max(gold.any(-1).sum(), 1))}
