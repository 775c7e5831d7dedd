"""`polar evaluate`: reads the data, picks the model, and hands both to the task's own evaluation."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from datasets_scripts.corpus import Row
from datasets_scripts.csrl import ROLES, with_predictions

from ..analysis.language import UNKNOWN, LanguageTracker
from ..runtime import load_model
from ..training.replies.data import read_reply_rows
from ..training.roles.data import is_csrl_file, read_role_rows
from .replies import evaluate_replies
from .roles import evaluate_roles

_MPC_PIPELINES = {
    "addressee": "addressee-recognition",
    "speaker": "speaker-identification",
    "response": "response-selection",
}


def evaluate(
    task: str,
    data: str,
    model: str | None = None,
    *,
    split: str = "test",
    device: str | None = None,
    int8: bool = False,
    progress: Callable[[float], None] | None = None,
) -> tuple[dict[str, Any], Iterable[str]]:
    """The scores in percent, and the lines of a predictions file."""
    load = partial(load_model, device=device, int8=int8)
    lines: Iterable[str] | None = None
    if task in _MPC_PIPELINES:
        from .mpc import evaluate_mpc

        loaded = load(model, task=_MPC_PIPELINES[task]) if model else (None, None)
        scores, predictions = evaluate_mpc(task, data, *loaded, split=split, progress=progress)
    elif task == "replies":
        rows, model = read_reply_rows(data, split), model or "replies-en"
        scores, predictions = evaluate_replies(rows, *load(model, task="reply-linking"), progress)
    else:
        rows = read_role_rows(data, split)
        model = model or _starter_for(rows, data)
        tagger, tokenizer = load(model, task="conversational-srl")
        if is_csrl_file(data):  # read again, now that it is known which tags are typing errors
            read_role_rows(data, split, list(dict.fromkeys([*ROLES, *tagger.config.roles])))
        scores, predictions = evaluate_roles(task, rows, tagger, tokenizer, progress)
        if is_csrl_file(data):
            lines = with_predictions(Path(data), [frame for row in predictions for frame in row["frames"]])
    lines = lines or (json.dumps(prediction, ensure_ascii=False) for prediction in predictions)
    return {"task": task, "model": model or "the simple rule", **scores}, lines


def alpha_history(run: str) -> list[tuple[int, float]]:
    """Alpha at each logged step of a training run; empty if the folder holds no log."""
    state = Path(run) / "trainer_state.json"
    history = json.loads(state.read_text())["log_history"] if state.exists() else []
    return [(entry["step"], entry["alpha"]) for entry in history if "alpha" in entry]


def _starter_for(rows: Sequence[Row], data: str) -> str:
    tracker = LanguageTracker()
    votes = Counter(tracker.detect(" ".join(turn["words"])) for row in rows[:200] for turn in row["turns"])
    if not votes or (language := votes.most_common(1)[0][0]) == UNKNOWN:
        raise ValueError(f"{data} is in a language that no starter knows; name a model with --model")
    return f"roles-{language}"
