"""Runs a recipe on the stock `Trainer`."""

import dataclasses
import json
import os
import sys
from pathlib import Path
from typing import Any

import torch
from peft import PeftModel, get_peft_model
from transformers import (
    EarlyStoppingCallback,
    Trainer,
    TrainerCallback,
    TrainerControl,
    TrainerState,
    TrainingArguments,
    set_seed,
)

from ..hub.model_card import write_model_card
from ..hub.publishing import check_token, push
from ..models.modeling_dialogue import DialoguePreTrainedModel
from ..runtime import load_model
from .adapters import lora_config
from .job import Job, SamplingCollator
from .recipe import Recipe
from .tasks import TASKS


def train(recipe: Recipe) -> Trainer:
    """Train, continuing from the last checkpoint in `recipe.output`, and save the model with its card."""
    arguments = _arguments(recipe)
    if recipe.training.get("push_to_hub"):
        check_token()
    if recipe.earlier and not _is_finished(recipe.earlier):
        train(recipe.earlier)
        arguments.distributed_state.wait_for_everyone()
    for teacher in recipe.teachers():
        train(teacher)
    set_seed(recipe.seed)
    with arguments.main_process_first():
        job = TASKS[recipe.task].module("training").prepare(recipe)
    if not job.train:
        raise ValueError(f"{recipe.data['train']} gives no training example")
    output = Path(recipe.output)
    checkpoint = _resumable(recipe, output)
    if arguments.should_save:
        print(
            *job.notes, *([f"Resuming from {checkpoint}."] if checkpoint else []), sep="\n", file=sys.stderr
        )
        output.mkdir(parents=True, exist_ok=True)
        (output / "recipe.json").write_text(json.dumps(dataclasses.asdict(recipe), indent=2))

    trainer = build_trainer(recipe, job, arguments)
    trainer.train(resume_from_checkpoint=checkpoint)
    if job.second_round:
        folder = output / "_second-round"
        job.train = job.second_round()
        trainer = _stock_trainer(recipe, job, _arguments(recipe, output_dir=str(folder)), trainer.model)
        trainer.train(resume_from_checkpoint=_resumable(recipe, folder) if checkpoint else None)
        trainer.args.output_dir = recipe.output
    metrics = trainer.evaluate() if job.validation else {}
    saved = output if recipe.adapter is None else output / "adapter"
    trainer.save_model(saved)
    trainer.save_state()
    if arguments.should_save:
        (saved / "training_args.bin").unlink()  # a pickle
        if recipe.adapter is not None:
            job.model.config.save_pretrained(saved)
            for part in load_model(saved):
                part.save_pretrained(output)
        write_model_card(output, job.model, recipe, metrics, job.notes)
        if recipe.training.get("push_to_hub"):
            print(push(output, arguments.hub_model_id or output.name, private=arguments.hub_private_repo))
    return trainer


def _is_finished(recipe: Recipe) -> bool:
    """Whether its output holds this very run, with the card that is written last."""
    record, card = (Path(recipe.output) / name for name in ("recipe.json", "README.md"))
    if not (record.exists() and card.exists()) or card.stat().st_mtime < record.stat().st_mtime:
        return False
    return bool({"earlier": None} | json.loads(record.read_text()) == dataclasses.asdict(recipe))


def _resumable(recipe: Recipe, output: Path) -> str | None:
    """The last checkpoint that was written to its end, if it belongs to the same model and data."""
    finished = [
        state.parent for state in output.glob("checkpoint-*/trainer_state.json") if state.stat().st_size
    ]
    if not finished:
        return None
    if (record := output / "recipe.json").exists():
        before, now = json.loads(record.read_text()), dataclasses.asdict(recipe)
        for key in ("task", "backbone", "data", "model", "backbone_options", "adapter", "earlier"):
            if before.get(key) != now[key]:
                raise ValueError(
                    f"{output} holds a run with another `{key}`; remove it, or set another output"
                )
    return str(max(finished, key=lambda folder: int(folder.name.rpartition("-")[2])))


class _SaveConfig(TrainerCallback):
    """peft saves no model config, and `load_model` needs one to open an adapter's checkpoint."""

    def on_save(
        self,
        args: TrainingArguments,
        state: TrainerState,
        control: TrainerControl,
        model: PeftModel,
        **kwargs: Any,
    ) -> None:
        if args.should_save:
            model.config.save_pretrained(Path(args.output_dir) / f"checkpoint-{state.global_step}")


def build_trainer(recipe: Recipe, job: Job, arguments: TrainingArguments) -> Trainer:
    model = job.model
    backbone = model.base_model.backbone
    if arguments.bf16 and arguments.device.type == "cpu":
        backbone.set_attn_implementation("eager")  # the fused kernel's bf16 gradient is slow on a CPU
    if recipe.adapter is not None:
        model.config.architectures = [type(model).__name__]
        model = get_peft_model(model, lora_config(model, **recipe.adapter))
    elif recipe.backbone_learning_rate == 0:
        backbone.requires_grad_(False)
    return _stock_trainer(recipe, job, arguments, model)


def _stock_trainer(
    recipe: Recipe, job: Job, arguments: TrainingArguments, model: DialoguePreTrainedModel | PeftModel
) -> Trainer:
    """A Trainer for `model`, which is the job's or its adapter."""
    backbone = job.model.base_model.backbone
    callbacks = list(job.callbacks)
    if recipe.adapter is not None:
        callbacks.append(_SaveConfig())
    if isinstance(job.collator, SamplingCollator):
        callbacks.append(job.collator)
    if recipe.early_stopping:
        callbacks.append(EarlyStoppingCallback(recipe.early_stopping))
    return Trainer(
        model=model,
        args=arguments,
        train_dataset=job.train,
        eval_dataset=job.validation,
        data_collator=job.collator,
        processing_class=job.tokenizer,
        compute_metrics=job.compute_metrics,
        callbacks=callbacks,
        optimizers=(_optimizer(model, backbone, recipe.backbone_learning_rate, arguments), None),
    )


def _arguments(recipe: Recipe, **overrides: Any) -> TrainingArguments:
    if recipe.task not in TASKS:
        raise ValueError(f"unknown task {recipe.task!r}; choose from {', '.join(TASKS)}")
    if unknown := sorted(
        recipe.training.keys() - {field.name for field in dataclasses.fields(TrainingArguments)}
    ):
        raise ValueError(f"training.{unknown[0]} is not a field of transformers.TrainingArguments")
    defaults: dict[str, Any] = {
        "output_dir": recipe.output,
        "remove_unused_columns": False,
        "label_names": ["labels"],
        "save_total_limit": 2,
        "report_to": "none",
        "use_cpu": not torch.accelerator.is_available(),
        "ddp_find_unused_parameters": True,  # a batch may have no example for some head
    }
    if defaults["use_cpu"] and int(os.environ.get("WORLD_SIZE", "1")) > 1:
        defaults["ddp_backend"] = "gloo"
    # The finished model is pushed with its own card, in place of the Trainer's.
    return TrainingArguments(**defaults | recipe.training | {"push_to_hub": False} | overrides)


def _optimizer(
    model: torch.nn.Module,
    backbone: torch.nn.Module,
    backbone_rate: float | None,
    arguments: TrainingArguments,
) -> torch.optim.Optimizer | None:
    """The recipe's `optim` with a rate of its own for the backbone, or None to leave it to the Trainer."""
    if not backbone_rate:
        return None
    pretrained = set(backbone.parameters())
    groups: dict[tuple[bool, bool], list[torch.nn.Parameter]] = {}
    for parameter in model.parameters():
        if parameter.requires_grad:
            groups.setdefault((parameter in pretrained, parameter.ndim > 1), []).append(parameter)
    optimizer, options = Trainer.get_optimizer_cls_and_kwargs(arguments, model)
    if options.keys() & {"params", "model", "optimizer_dict"} or not issubclass(
        optimizer, torch.optim.Optimizer
    ):
        raise ValueError(f"training.optim {arguments.optim.value} does not go with a backbone_learning_rate")
    return optimizer(
        [
            {
                "params": parameters,
                "lr": backbone_rate if old else arguments.learning_rate,
                "weight_decay": arguments.weight_decay * is_matrix,
            }
            for (old, is_matrix), parameters in sorted(groups.items(), key=lambda group: group[0])
        ],
        **options,
    )
