"""`polar evaluate csrl` and `polar evaluate srl`."""

from collections.abc import Callable, Sequence
from typing import Any

from datasets_scripts.corpus import Row
from datasets_scripts.csrl import ROLES
from datasets_scripts.role_rows import turn_starts

from ..metrics.counts import f1_scores, overlap
from ..metrics.role_scores import csrl_breakdown, csrl_scores, span_scores
from ..models.polar_prediction import Request, predict_roles
from ..training.roles.data import count_unreachable, role_examples
from ..training.roles.scheme import to_conversational


def evaluate_roles(
    task: str,
    rows: Sequence[Row],
    model: Any,
    tokenizer: Any,
    progress: Callable[[float], None] | None = None,
) -> tuple[dict[str, Any], list[Row]]:
    """The scores given the gold predicates, with predicate detection beside them, and the predicted rows."""
    requests = [
        Request(row["turns"], [(frame["start"], frame["end"]) for frame in row["frames"]]) for row in rows
    ]
    results = predict_roles(model, tokenizer, requests, progress=progress)
    gold_roles = {span["role"] for row in rows for frame in row["frames"] for span in frame["arguments"]}
    from_propbank = task == "csrl" and gold_roles <= set(ROLES) and "MOD" in model.config.roles

    predictions, detection = [], []
    for row, result in zip(rows, results, strict=True):
        speaker_tokens = {0, *turn_starts(row["turns"])}
        frames = []
        for frame, predicted in zip(row["frames"], result.frames, strict=True):
            arguments = to_conversational(predicted["arguments"]) if from_propbank else predicted["arguments"]
            if task == "srl":  # sentence corpora do not label omitted participants
                arguments = [span for span in arguments if span["start"] not in speaker_tokens]
            frames.append(frame | {"arguments": arguments})
        predictions.append(row | {"frames": frames})
        # A predicate of several words is found if any of its words is.
        owner = {
            node: frame["start"] for frame in row["frames"] for node in range(frame["start"], frame["end"])
        }
        detection.append(overlap({owner.get(node, node) for node in result.found}, set(owner.values())))

    scores: dict[str, Any] = {"frames": sum(len(row["frames"]) for row in rows)}
    if not gold_roles:
        return scores, predictions
    if task == "csrl":
        scores |= csrl_scores(predictions, rows) | {"breakdown": csrl_breakdown(predictions, rows)}
    else:
        scores |= span_scores(predictions, rows)
        scores["span_f1"] = scores["f1"]
    scores |= {f"predicate_{name}": value for name, value in f1_scores(detection).items()}
    scores["unreachable_arguments"] = count_unreachable(role_examples(rows, tokenizer, model.config))
    return scores, predictions
