"""Measures for semantic roles: the CSRL benchmark's string match (Xu et al., 2021), and exact spans."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from datasets_scripts.corpus import Row
from datasets_scripts.role_rows import node_words, turn_starts

from .counts import Counts, bootstrap_f1, f1_scores, overlap


class Argument(NamedTuple):
    """An argument as the measures see it. `turn` counts from 1 and is the predicate's."""

    frame: int
    role: str
    text: str
    span: tuple[int, int]
    turn: int
    turns_crossed: int
    distance: int


def _arguments(row: Row) -> Iterator[Argument]:
    starts = turn_starts(row["turns"])
    words = node_words(row["turns"])
    speakers = [None, *(turn["speaker"] for turn in row["turns"])]
    for number, frame in enumerate(row["frames"]):
        turn = bisect_right(starts, frame["start"])
        for span in sorted(frame["arguments"], key=lambda span: span["start"]):
            start, end = span["start"], span["end"]
            place = bisect_right(starts, start)
            text = "".join(words[start:end])
            if end == start + 1 and start in (0, *starts):
                own = speakers[place] == speakers[turn] if place else speakers[1] != speakers[turn]
                text = "我" if own else "你"
            distance = max(frame["start"] - end + 1, start - frame["end"] + 1)
            yield Argument(number, span["role"], text, (start, end), turn, turn - place, distance)


def _strings(row: Row) -> list[Argument]:
    """One argument per frame and role: the last."""
    return list({(argument.frame, argument.role): argument for argument in _arguments(row)}.values())


def _literal(row: Row) -> set[tuple[int, str, str]]:
    """As the CSAGN repository's scorer reads a row: a role's first span, and a speaker token as itself."""
    starts = turn_starts(row["turns"])
    first: dict[tuple[int, str], str] = {}
    for argument in _arguments(row):
        start, end = argument.span
        is_token = end == start + 1 and start in (0, *starts)
        first.setdefault(argument[:2], f"<{argument.text}>" if is_token else argument.text)
    return {(*key, text) for key, text in first.items()}


def _counts(predicted: list[Argument], gold: list[Argument], keep: Callable[[Argument], bool]) -> Counts:
    left, right = ({argument[:3] for argument in side if keep(argument)} for side in (predicted, gold))
    return overlap(left, right)


def csrl_counts(predictions: Sequence[Row], references: Sequence[Row]) -> dict[str, list[Counts]]:
    """Counts per dialogue for all, cross-turn and intra-turn arguments. Rows that share an id are one."""
    parts: dict[str, Callable[[Argument], bool]] = {
        "all": lambda argument: True,
        "cross": lambda argument: argument.turns_crossed > 0,
        "intra": lambda argument: argument.turns_crossed == 0,
    }
    totals: dict[str, dict[str, Counts]] = {name: defaultdict(lambda: (0, 0, 0)) for name in parts}
    for prediction, reference in zip(predictions, references, strict=True):
        predicted, gold = _strings(prediction), _strings(reference)
        for name, keep in parts.items():
            old, new = totals[name][reference["id"]], _counts(predicted, gold, keep)
            totals[name][reference["id"]] = (old[0] + new[0], old[1] + new[1], old[2] + new[2])
    return {name: list(counts.values()) for name, counts in totals.items()}


def csrl_scores(predictions: Sequence[Row], references: Sequence[Row]) -> dict[str, Any]:
    """Micro F1 over one string per frame and role, with 95% bootstrap intervals over dialogues."""
    counts, pairs = csrl_counts(predictions, references), zip(predictions, references, strict=True)
    return {
        **f1_scores(counts["all"]),
        "cross_f1": f1_scores(counts["cross"])["f1"],
        "intra_f1": f1_scores(counts["intra"])["f1"],
        "span_f1": span_scores(predictions, references)["f1"],
        "literal_f1": f1_scores([overlap(*map(_literal, pair)) for pair in pairs])["f1"],
        "f1_interval": bootstrap_f1(counts["all"]),
        "cross_f1_interval": bootstrap_f1(counts["cross"]),
        "intra_f1_interval": bootstrap_f1(counts["intra"]),
    }


def span_scores(predictions: Sequence[Row], references: Sequence[Row]) -> dict[str, float]:
    """Micro F1 over arguments whose role and both ends are right."""

    def spans(row: Row) -> set[Any]:
        return {(argument.frame, argument.role, argument.span) for argument in _arguments(row)}

    return f1_scores([overlap(spans(p), spans(r)) for p, r in zip(predictions, references, strict=True)])


def csrl_breakdown(
    predictions: Sequence[Row], references: Sequence[Row]
) -> dict[str, dict[str, dict[str, float]]]:
    """F1 and the number of gold arguments by turns crossed, dialogue length and distance (Fig. 5-7)."""
    analyses = {
        "turns_crossed": ("turns_crossed", [0, 1, 2, 3, 4]),
        "dialogue_length": ("turn", [1, 3, 5, 7, 9, 11]),
        "distance": ("distance", [1, 2, 4, 8, 16, 32]),
    }
    pairs = [(_strings(p), _strings(r)) for p, r in zip(predictions, references, strict=True)]
    result: dict[str, dict[str, dict[str, float]]] = {name: {} for name in analyses}
    for name, (field, edges) in analyses.items():
        for low, high in zip(edges, [*edges[1:], None], strict=True):

            def keep(argument: Argument, field: str = field, low: int = low, high: int | None = high) -> bool:
                return bool(low <= getattr(argument, field) < (high or float("inf")))

            counts = [_counts(predicted, gold, keep) for predicted, gold in pairs]
            if gold_count := sum(count[2] for count in counts):
                label = f"{low}+" if high is None else str(low) if high == low + 1 else f"{low}-{high - 1}"
                result[name][label] = {"f1": f1_scores(counts)["f1"], "gold": gold_count}
    return result


def role_metrics(evaluation: Any) -> dict[str, float]:
    """`compute_metrics` for `PolarForConversationalSRL`: exact-span precision, recall and F1."""
    labels = evaluation.label_ids[0] if isinstance(evaluation.label_ids, tuple) else evaluation.label_ids
    counts = []
    for predicted, gold in zip(evaluation.predictions.tolist(), labels.tolist(), strict=True):
        found, wanted = ([tuple(row) for row in rows if row[0] >= 0] for rows in (predicted, gold))
        counts.append((len(set(found) & set(wanted)), len(found), len(wanted)))
    return f1_scores(counts)
