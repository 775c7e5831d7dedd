"""Runs a recipe on the stock `Trainer`."""

import dataclasses
import json
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import torch
from peft import get_peft_model
from transformers import EarlyStoppingCallback, Trainer, TrainingArguments, set_seed
from transformers.trainer_utils import get_last_checkpoint

from .adapters import lora_config
from .job import Job, SamplingCollator
from .recipe import Recipe

# Each module has `prepare(recipe) -> Job`.
TASKS = {
    "roles": "roles",
    "pronouns": "pronouns",
    "replies": "replies",
    "mpc-pretraining": "mpc_pretraining",
    "addressee": "mpc_tasks",
    "speaker": "mpc_tasks",
    "response": "mpc_tasks",
}


def train(recipe: Recipe) -> Trainer:
    """Train, continuing from the last checkpoint in `recipe.output`, and save the model with its card."""
    arguments = _arguments(recipe)
    set_seed(recipe.seed)
    with arguments.main_process_first():
        job = import_module(f".{TASKS[recipe.task]}", __package__).prepare(recipe)
    if arguments.should_save:
        for note in job.notes:
            print(note, file=sys.stderr)
    trainer = build_trainer(recipe, job, arguments)
    output = Path(recipe.output)
    trainer.train(resume_from_checkpoint=get_last_checkpoint(output) if output.is_dir() else None)
    metrics = trainer.evaluate() if job.validation else {}
    trainer.save_model()
    trainer.save_state()
    if arguments.should_save:
        job.model.config.architectures = [type(job.model).__name__]
        job.model.config.save_pretrained(output)
        (output / "recipe.json").write_text(json.dumps(dataclasses.asdict(recipe), indent=2))
        (output / "metrics.json").write_text(json.dumps(metrics, indent=2))
    return trainer


def build_trainer(recipe: Recipe, job: Job, arguments: TrainingArguments) -> Trainer:
    model = job.model
    backbone = model.base_model.backbone
    if recipe.adapter is not None:
        model = get_peft_model(model, lora_config(model, **recipe.adapter))
    elif recipe.backbone_learning_rate == 0:
        backbone.requires_grad_(False)
    callbacks = list(job.callbacks)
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


def _arguments(recipe: Recipe) -> TrainingArguments:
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
    return TrainingArguments(**defaults | recipe.training)


def _optimizer(model: Any, backbone: Any, backbone_rate: float | None, arguments: TrainingArguments) -> Any:
    """AdamW with a rate of its own for the backbone, or None for the Trainer's own optimizer."""
    if not backbone_rate:
        return None
    pretrained = set(backbone.parameters())
    groups: dict[tuple[bool, bool], list[torch.nn.Parameter]] = {}
    for parameter in model.parameters():
        if parameter.requires_grad:
            groups.setdefault((parameter in pretrained, parameter.ndim > 1), []).append(parameter)
    return torch.optim.AdamW(
        [
            {
                "params": parameters,
                "lr": backbone_rate if old else arguments.learning_rate,
                "weight_decay": arguments.weight_decay * is_matrix,
            }
            for (old, is_matrix), parameters in sorted(groups.items(), key=lambda group: group[0])
        ],
        betas=(arguments.adam_beta1, arguments.adam_beta2),
        eps=arguments.adam_epsilon,
        fused=True,
    )
