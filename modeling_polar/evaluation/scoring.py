"""`polar evaluate`: hands the request to its task's own evaluation."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ..training.tasks import benchmark_task
from .request import Request, Scored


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
    request = Request(task, data, model, split, device, int8, progress)
    scored: Scored = benchmark_task(task).module("evaluation").score(request)
    lines = (
        item if isinstance(item, str) else json.dumps(item, ensure_ascii=False) for item in scored.predictions
    )
    return {"task": task, "model": scored.model or "the simple rule", **scored.scores}, lines


def alpha_history(run: str) -> list[tuple[int, float]]:
    """Alpha at each logged step of a training run; empty if the folder holds no log."""
    state = Path(run) / "trainer_state.json"
    history = json.loads(state.read_text())["log_history"] if state.exists() else []
    return [(entry["step"], entry["alpha"]) for entry in history if "alpha" in entry]
