"""The `mpc-pretraining` task: MPC-BERT's objectives, on a corpus or on a raw chat."""

from typing import Any

import torch
from accelerate.utils import reduce
from torch import Tensor
from transformers import TrainerCallback

from ...metrics.mpc_scores import objective_metrics
from ...models import MpcBertForPreTraining
from ..job import Job
from ..recipe import Recipe
from .collators import MpcPreTrainingCollator
from .setup import OPTIONS, set_up

_SAMPLING = (
    "max_replies",
    "max_masked_speakers",
    "max_pointers",
    "max_restored",
    "max_masked",
    "semantic_share",
)


class LossLogger(TrainerCallback):
    """Adds each objective's part of the training loss to the Trainer's logs, as `rur_loss` and so on."""

    def __init__(self) -> None:
        self._totals: dict[str, Tensor] = {}
        self._batches = 0

    def on_train_begin(
        self, args: Any, state: Any, control: Any, model: MpcBertForPreTraining, **kwargs: Any
    ) -> None:
        self._hook = model.register_forward_hook(self._record)

    def on_train_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._hook.remove()

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **kwargs: Any) -> None:
        if "loss" in logs and self._batches:
            means = reduce(torch.stack(list(self._totals.values())), "mean") / self._batches
            for entry in (logs, state.log_history[-1]):
                entry.update(zip(self._totals, means.tolist(), strict=True))
            self._totals, self._batches = {}, 0

    def _record(self, model: MpcBertForPreTraining, inputs: Any, output: Any) -> None:
        if model.training:
            self._batches += 1
            for name, value in output.items():
                if name.endswith("_loss"):
                    self._totals[name] = self._totals.get(name, 0) + value.detach()


def prepare(recipe: Recipe) -> Job:
    data = recipe.data_options(**OPTIONS, **dict.fromkeys(_SAMPLING))
    setup = set_up(recipe, MpcBertForPreTraining, data)
    sampling = {name: data[name] for name in _SAMPLING if data[name] is not None}
    collator = MpcPreTrainingCollator(setup.layout, setup.train, seed=recipe.seed, **sampling)
    collator.vectors = setup.vectors
    if not any(turn["reply_to"] >= 0 for example in setup.train for turn in example["turns"]):
        setup.notes.append(
            "No message replies to or names another speaker: only ISS, MLM and NSP have examples."
        )
    return Job(
        setup.model,
        setup.layout.tokenizer,
        setup.train,
        setup.validation or None,
        collator,
        objective_metrics,
        [LossLogger()],
        setup.notes,
    )
