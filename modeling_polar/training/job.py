"""What a task hands to the Trainer, and the base of collators that sample."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from transformers import TrainerCallback

from ..models.modeling_dialogue import DialoguePreTrainedModel
from ..models.text_tokenizer import TurnTokenizer


@dataclass
class Job:
    """A task's part of a run. `notes` go into the log and the card: what was left out, and baselines.

    `second_round` is called once the model is trained, for the examples on which training goes on.
    """

    model: DialoguePreTrainedModel
    tokenizer: TurnTokenizer
    train: Sequence[Any]
    validation: Sequence[Any] | None
    collator: Callable[[list[Any]], Any]
    compute_metrics: Callable[[Any], dict[str, float]] | None = None
    callbacks: list[TrainerCallback] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    second_round: Callable[[], Sequence[Any]] | None = None


def check_columns(examples: Sequence[Mapping[str, object]], *names: str) -> None:
    """The Trainer by default strips from each example whatever is not an argument of the model."""
    if missing := [name for name in sorted(names) if any(name not in example for example in examples)]:
        raise ValueError(
            f"the collator needs each example's `{missing[0]}`: "
            "set `remove_unused_columns=False` in TrainingArguments"
        )


class SamplingCollator(TrainerCallback):
    """A collator whose random choices depend only on a seed, the epoch and the example.

    Give it to the Trainer as a callback too, or call `set_epoch`. A resumed run, and a run on several
    processes, then draw what an unbroken run on one process would. Otherwise each batch counts as an epoch.
    """

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed
        self._epoch: int | None = None
        self._draws = 0

    def set_epoch(self, epoch: int) -> None:
        self._epoch = epoch

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.set_epoch(int(state.epoch or 0))

    def random_for(self, key: object, *, fixed: bool = False) -> random.Random:
        """The generator for one example. With `fixed`, for validation, it is the same in every epoch."""
        self._draws += 1
        epoch = "fixed" if fixed else self._draws if self._epoch is None else self._epoch
        return random.Random(f"{self.seed}/{epoch}/{key}")
