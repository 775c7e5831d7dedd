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
from ...models.mpc_turn_vectors import TurnVectors
from ..recipe import Recipe
from .corpora import read_conversations
from .examples import UNUSABLE, conversation_examples, sample_rows, usable_rows, without_texts_of
from .vectors import stored_vectors

# The data options of all four tasks.
OPTIONS: dict[str, Any] = {
    "max_train": None,
    "max_validation": None,
    "exclude": [],
    "freeze_word_embeddings": False,
    "int8_vectors": False,
}


@dataclass
class Setup:
    model: DialoguePreTrainedModel
    layout: TurnLayout
    train: list[Row]
    validation: list[Row]
    notes: list[str]
    vectors: TurnVectors | None = None


def set_up(recipe: Recipe, model_class: type[DialoguePreTrainedModel], data: dict[str, Any]) -> Setup:
    tokenizer = DialogueTokenizer.from_backbone(recipe.backbone, layout="mpc")
    model = model_class.from_backbone(
        recipe.backbone, backbone_options=recipe.backbone_options, **recipe.model
    )
    model.get_input_embeddings().requires_grad_(not data["freeze_word_embeddings"])
    setup = Setup(model, TurnLayout(tokenizer, model.config), [], [], [])
    excluded = [row for name in data["exclude"] for row in read_conversations(name, "test")[0]]
    for split, examples in (("train", setup.train), ("validation", setup.validation)):
        if not data[split]:
            continue
        rows: list[Row] = []
        dropped: Counter[str] = Counter()
        # A corpus's first conversations share most of their turns, which those of a sample would not.
        for source, first in (data[split] if isinstance(data[split], dict) else {data[split]: None}).items():
            more, lost = _rows(recipe, source, split, model.config, first)
            rows, dropped = rows + more, dropped + lost
        if split == "train":
            rows = without_texts_of(excluded, rows, dropped)
        rows = sample_rows(rows, data[f"max_{split}"], dropped, recipe.seed)
        examples += conversation_examples(rows, setup.layout, fixed=split == "validation")
        setup.notes.append(_note(split, examples, dropped, setup.layout))
    frozen = recipe.adapter is None and recipe.backbone_learning_rate == 0
    masks_words = recipe.task not in UNUSABLE and "mlm" in model.config.objectives
    if model.config.turn_layers and frozen and not masks_words:
        examples = [*setup.train, *setup.validation]
        setup.vectors = stored_vectors(model.base_model, setup.layout, examples, recipe, data["int8_vectors"])
    return setup


def _rows(
    recipe: Recipe, source: str, split: str, config: MpcBertConfig, first: int | None = None
) -> tuple[list[Row], Counter[str]]:
    rows, dropped = read_conversations(source, split, config.max_turns, first)
    dropped["turns beyond max_turns"] = sum(max(len(row["turns"]) - config.max_turns, 0) for row in rows)
    rows = [{**row, "turns": last_turns(row["turns"], config.max_turns)} for row in rows]
    if recipe.task in UNUSABLE:
        rows = usable_rows(recipe.task, rows, dropped, last_only=config.gift)
    if not rows:
        raise ValueError(f"{source} has no conversation for the {recipe.task} task{_reasons(dropped)}")
    return rows, dropped


def _note(split: str, examples: list[Row], dropped: Counter[str], layout: TurnLayout) -> str:
    dropped["tokens at the ends of long turns"] = sum(
        layout.left_out(item["turns"], item) for item in examples
    )
    return f"The {split} split has {len(examples)} conversations{_reasons(dropped)}."


def _reasons(dropped: Counter[str]) -> str:
    counts = ", ".join(f"{count} ({reason})" for reason, count in dropped.items() if count)
    return f"; left out: {counts}" if counts else ""
