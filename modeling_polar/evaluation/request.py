"""What `polar evaluate` hands to a task's `score`, and what it gets back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..runtime.loading import Loaded, load_model
from ..training.tasks import benchmark_task


@dataclass(frozen=True)
class Request:
    """The command's arguments. `progress` is called with each share of the work as it is done."""

    benchmark: str
    data: str
    model: str | None
    split: str
    device: str | None
    int8: bool
    progress: Callable[[float], None] | None

    def load(self, name: str) -> Loaded:
        """The model and its tokenizer. A model for another task is refused."""
        return load_model(
            name, device=self.device, int8=self.int8, task=benchmark_task(self.benchmark).pipeline
        )


class Scored(NamedTuple):
    """`model` is None for the simple rule. A prediction is a JSON value, or a line in the data's format."""

    model: str | None
    scores: dict[str, Any]
    predictions: Iterable[object]
