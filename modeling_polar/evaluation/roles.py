"""`polar evaluate csrl` and `polar evaluate srl`."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from datasets_scripts.corpus import Row
from datasets_scripts.csrl import ROLES, with_predictions
from datasets_scripts.role_rows import turn_starts
from tokenization import DialogueTokenizer

from ..analysis.language import UNKNOWN, LanguageTracker
from ..metrics.counts import f1_scores, overlap
from ..metrics.role_scores import csrl_breakdown, csrl_scores, span_scores
from ..models import PolarForConversationalSRL
from ..models.polar_prediction import Request as RoleRequest
from ..models.polar_prediction import predict_roles
from ..training.roles.data import count_unreachable, is_csrl_file, read_role_rows, role_examples
from ..training.roles.scheme import to_conversational
from .request import Request, Scored


def score(request: Request) -> Scored:
    data = request.data
    rows = read_role_rows(data, request.split)
    name = request.model or _starter_for(rows, data)
    model, tokenizer = request.load(name)
    if is_csrl_file(data):  # read again, now that it is known which tags are typing errors
        read_role_rows(data, request.split, list(dict.fromkeys([*ROLES, *model.config.roles])))
    scores, predictions = evaluate_roles(request.benchmark, rows, model, tokenizer, request.progress)
    if is_csrl_file(data):
        frames = [frame for row in predictions for frame in row["frames"]]
        return Scored(name, scores, with_predictions(Path(data), frames))
    return Scored(name, scores, predictions)


def evaluate_roles(
    task: str,
    rows: Sequence[Row],
    model: PolarForConversationalSRL,
    tokenizer: DialogueTokenizer,
    progress: Callable[[float], None] | None = None,
) -> tuple[dict[str, Any], list[Row]]:
    """The scores given the gold predicates, with predicate detection beside them, and the predicted rows."""
    requests = [
        RoleRequest(row["turns"], [(frame["start"], frame["end"]) for frame in row["frames"]]) for row in rows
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


def _starter_for(rows: Sequence[Row], data: str) -> str:
    tracker = LanguageTracker()
    votes = Counter(tracker.detect(" ".join(turn["words"])) for row in rows[:200] for turn in row["turns"])
    if not votes or (language := votes.most_common(1)[0][0]) == UNKNOWN:
        raise ValueError(f"{data} is in a language that no starter knows; name a model with --model")
    return f"roles-{language}"
