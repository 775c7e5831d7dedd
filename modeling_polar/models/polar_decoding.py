"""Viterbi decoding under BIO constraints. Tag 0 is O; role `r` has B at `2r + 1` and I at `2r + 2`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Span(NamedTuple):
    role: int
    start: int
    end: int
    score: float


def viterbi(scores: NDArray[np.floating]) -> NDArray[np.int64]:
    """The best (frames, nodes) tags for (frames, nodes, tags) scores, where I follows B or I of its role.

    A score of minus infinity forbids a tag; O must be allowed everywhere. As every allowed step costs
    nothing, O and B follow the best tag so far, and the work is linear in the number of tags.
    """
    frames, length, count = scores.shape
    inside = np.arange(2, count, 2)
    best = np.full((frames, count), -np.inf)
    best[:, 0] = 0
    came_from = np.empty(scores.shape, dtype=np.int64)
    for node in range(length):
        previous = came_from[:, node]
        previous[:] = best.argmax(1)[:, None]
        previous[:, inside] = inside - (best[:, inside - 1] >= best[:, inside])
        best = np.take_along_axis(best, previous, 1) + scores[:, node]
    tags = np.empty((frames, length), dtype=np.int64)
    tag = best.argmax(1)
    for node in reversed(range(length)):
        tags[:, node] = tag
        tag = came_from[np.arange(frames), node, tag]
    return tags


def decode_spans(
    log_probs: NDArray[np.floating],
    taggable: NDArray[np.bool_],
    continues: NDArray[np.bool_],
    *,
    outside_penalty: float = 0.0,
    unique_roles: bool = False,
) -> list[list[Span]]:
    """Each frame's arguments. A span's score is the geometric mean of its tags' probabilities.

    Args:
        log_probs: (frames, nodes, tags).
        taggable: (frames, nodes), false where only O is allowed: the predicate and padding.
        continues: (frames, nodes), false where a span may not run on from the node before.
    """
    scores = log_probs.astype(np.float64)
    scores[:, :, 0] -= outside_penalty
    scores[:, :, 1:][~taggable] = -np.inf
    scores[:, :, 2::2][~continues] = -np.inf
    frames = []
    for tags, frame in zip(viterbi(scores), log_probs, strict=True):
        spans = []
        for start in np.flatnonzero(tags % 2).tolist():
            end = start + 1
            while end < len(tags) and tags[end] == tags[start] + 1:
                end += 1
            score = np.exp(frame[np.arange(start, end), tags[start:end]].mean())
            spans.append(Span(int(tags[start]) // 2, start, end, float(score)))
        if unique_roles:
            best = {span.role: span for span in sorted(spans, key=lambda span: span.score)}
            spans = [span for span in spans if best[span.role] is span]
        frames.append(spans)
    return frames
