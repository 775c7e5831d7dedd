"""What MPC-BERT's pre-training and fine-tuning jobs share: the model, the examples and the notes on them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from datasets_scripts.conversation_rows import last_turns
from datasets_scripts.corpus import Row
from tokenization import DialogueTokenizer

from ...models import MpcBertConfig
from ...models.modeling_dialogue import DialoguePreTrainedModel
from ...models.mpc_inputs import TurnLayout
from ..recipe import Recipe
from .corpora import read_conversations
from .examples import UNUSABLE, conversation_examples, sample_rows, usable_rows

# The data options of all four tasks.
OPTIONS = {"max_train": None, "max_validation": None, "freeze_word_embeddings": False}


@dataclass
class Setup:
    model: DialoguePreTrainedModel
    layout: TurnLayout
    train: list[Row]
    validation: list[Row]
    notes: list[str]


def set_up(recipe: Recipe, model_class: type[DialoguePreTrainedModel], data: dict[str, Any]) -> Setup:
    tokenizer = DialogueTokenizer.from_backbone(recipe.backbone, layout="mpc")
    model = model_class.from_backbone(
        recipe.backbone, backbone_options=recipe.backbone_options, **recipe.model
    )
    model.get_input_embeddings().requires_grad_(not data["freeze_word_embeddings"])
    setup = Setup(model, TurnLayout(tokenizer, model.config), [], [], [])
    for split, examples in (("train", setup.train), ("validation", setup.validation)):
        if data[split]:
            rows, dropped = _rows(recipe, data, split, model.config)
            examples += conversation_examples(rows, setup.layout, fixed=split == "validation")
            setup.notes.append(_note(split, examples, dropped, setup.layout))
    return setup


def _rows(
    recipe: Recipe, data: dict[str, Any], split: str, config: MpcBertConfig
) -> tuple[list[Row], Counter[str]]:
    rows, dropped = read_conversations(data[split], split, config.max_turns)
    dropped["turns beyond max_turns"] = sum(max(len(row["turns"]) - config.max_turns, 0) for row in rows)
    rows = [{**row, "turns": last_turns(row["turns"], config.max_turns)} for row in rows]
    if recipe.task in UNUSABLE:
        rows = usable_rows(recipe.task, rows, dropped, last_only=config.gift)
    if not rows:
        raise ValueError(f"{data[split]} has no conversation for the {recipe.task} task{_reasons(dropped)}")
    return sample_rows(rows, data[f"max_{split}"], dropped, recipe.seed), dropped


def _note(split: str, examples: list[Row], dropped: Counter[str], layout: TurnLayout) -> str:
    dropped["tokens at the ends of long turns"] = sum(
        layout.left_out(item["turns"], item) for item in examples
    )
    return f"The {split} split has {len(examples)} conversations{_reasons(dropped)}."


def _reasons(dropped: Counter[str]) -> str:
    counts = ", ".join(f"{count} ({reason})" for reason, count in dropped.items() if count)
    return f"; left out: {counts}" if counts else ""
