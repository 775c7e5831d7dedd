"""Measures for threads that need no links: each message of a log has a gold and a predicted thread."""

from collections import Counter
from collections.abc import Hashable, Sequence

from .counts import f1_scores, overlap

Threads = Sequence[tuple[Hashable, Hashable]]


def thread_scores(logs: Sequence[Threads]) -> dict[str, float]:
    """`thread_f1` and `opener_f1` for logs of (gold thread, predicted thread).

    The first is the mean, over messages, of the best F1 between their gold thread and a predicted one
    (Shen et al., 2006). The second is F1 on the messages that open a thread, a log's first one aside.
    """
    total, openers = 0.0, []
    for log in filter(None, logs):
        gold, found = ([pair[side] for pair in log] for side in (0, 1))
        sizes, found_sizes, best = Counter(gold), Counter(found), dict.fromkeys(gold, 0.0)
        for (theirs, ours), shared in Counter(log).items():
            best[theirs] = max(best[theirs], 2 * shared / (sizes[theirs] + found_sizes[ours]))
        total += sum(sizes[thread] * score for thread, score in best.items())
        openers.append(overlap(_openers(found), _openers(gold)))
    return {"thread_f1": 100 * total / sum(map(len, logs)), "opener_f1": f1_scores(openers)["f1"]}


def _openers(threads: Sequence[Hashable]) -> set[int]:
    first: dict[Hashable, int] = {}
    for index, thread in enumerate(threads):
        first.setdefault(thread, index)
    return set(first.values()) - {0}
