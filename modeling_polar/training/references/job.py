"""The `references` task: teaching a trained role model's pointer, with the rest of the model frozen."""

from collections.abc import Mapping, Sequence

from datasets_scripts.references.rows import ReferenceRow
from tokenization import DialogueTokenizer

from ...models import PolarForConversationalSRL
from ...models.text_starters import stored_config
from ..job import Job
from ..recipe import Recipe
from .data import ReferenceCollator, add_states, read_reference_rows, reference_examples


def prepare(recipe: Recipe) -> Job:
    data = recipe.data_options(max_rows={})
    if stored_config(recipe.backbone).model_type != "polar" or recipe.adapter is not None:
        raise ValueError("the references task takes a trained role model as its backbone, and no adapter")
    rows = [_rows(data[split] or [], split, data["max_rows"]) for split in ("train", "validation")]
    tokenizer = DialogueTokenizer.from_backbone(recipe.backbone)
    model = PolarForConversationalSRL.from_backbone(
        recipe.backbone, backbone_options=recipe.backbone_options, **recipe.model
    )
    if model.pointer is None:
        raise ValueError(f"{recipe.backbone} has no pointer; set model.pointer_size, for example to 192")
    model.requires_grad_(False)
    model.pointer.requires_grad_(True)
    train, validation = (reference_examples(part, tokenizer, model.config) for part in rows)
    add_states([*train, *validation], model, tokenizer, recipe.cache)
    labels = {
        (index, node, kind): start
        for index, example in enumerate(train)
        for node, kind, start, _ in example["reference_targets"]
    }
    note = (
        f"The pointer trained on {len(labels)} references. The phrases of "
        f"{sum(start < 0 for start in labels.values())} lie outside their window, and are taught as none."
    )
    return Job(model, tokenizer, train, validation or None, ReferenceCollator(tokenizer), notes=[note])


def _rows(names: str | Sequence[str], split: str, limits: Mapping[str, int]) -> list[ReferenceRow]:
    return [
        row
        for name in ([names] if isinstance(names, str) else names)
        for row in read_reference_rows(name, split)[: limits.get(name)]
    ]
