"""The model card that training and export write."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import ModelCard, ModelCardData

from ..models.modeling_dialogue import DialoguePreTrainedModel
from ..models.text_starters import stored_config
from ..runtime.sources import STARTERS
from ..training.recipe import Recipe
from ..training.tasks import pipeline_task

_MESSAGES = """messages = [
    {"speaker": "ana", "text": "%s"},
    {"speaker": "bo", "text": "%s"},
    {"speaker": "ana", "text": "%s"},
]"""
_TEXTS = {
    "en": ("I bought a new laptop.", "Do you like it?", "Yes, it is fast."),
    "zh": ("你看过流浪地球吗？", "看过，很喜欢。", "我也喜欢。"),
}
_TIMINGS = ("runtime", "per_second", "epoch", "preparation_time")


def write_model_card(
    folder: Path,
    model: DialoguePreTrainedModel,
    recipe: Recipe | None = None,
    metrics: Mapping[str, float] | None = None,
    notes: Sequence[str] = (),
) -> None:
    """Write `README.md`: metadata, base model, data, licence, results, limits and a snippet that runs."""
    facts = recipe.card if recipe else {}
    backbone = model.config.backbone_name
    if backbone in STARTERS:
        backbone = stored_config(backbone).backbone_name
    on_hub = backbone and not Path(backbone).exists()
    task = getattr(model.pipeline_class, "TASK", None)
    metadata = ModelCardData(
        library_name="transformers",
        license=facts.get("license", "other"),
        language=facts.get("language"),
        base_model=backbone if on_hub else None,
        tags=["modeling-polar", "conversation", model.config.model_type, *([task] if task else [])],
    )
    sources = {
        split: "`, `".join(Path(name).name for name in ([names] if isinstance(names, str) else names))
        for split in ("train", "validation")
        if recipe and (names := recipe.data.get(split))
    }
    results = [
        f"| {name.removeprefix('eval_')} | {value:.2f} |"
        for name, value in (metrics or {}).items()
        if not name.endswith(_TIMINGS)
    ]
    base = backbone if on_hub else Path(backbone or "").name
    held_out = f"`{sources['validation']}`" if "validation" in sources else "held-out training data"
    table = [f"Measured at the end of training, on {held_out}.\n", "| Measure | Value |", "|---|---|"]
    sections = [
        f"# {folder.resolve().name}",
        f"A `{type(model).__name__}` from modeling-polar, built on `{base}`.",
        "## Use",
        f"```python\n{_snippet(folder.resolve().name, task, facts.get('language'))}\n```",
        f"`checkpoint` is this repository's id or folder. It needs {pipeline_task(task).needs}.",
        "## Data and licence",
        facts.get("data") or f"Trained on `{sources.get('train', 'data that was not recorded')}`.",
        f"Licence: {facts.get('license', 'not stated')}. The base model's licence applies too.",
        "## Results",
        "\n".join([*table, *results]) if results else "None were measured.",
        "## Limits",
        facts.get("limits", "Expect lower accuracy on conversations unlike the training data."),
        *notes,
    ]
    ModelCard(f"---\n{metadata.to_yaml()}\n---\n\n" + "\n\n".join(sections) + "\n").save(folder / "README.md")


def _snippet(name: str, task: str | None, language: Any) -> str:
    start = f'checkpoint = "{name}"\n' + _MESSAGES % _TEXTS["zh" if language == "zh" else "en"]
    if task is None:
        return (
            f"from transformers import AutoModel, AutoTokenizer\n\n{start}\n"
            "tokenizer = AutoTokenizer.from_pretrained(checkpoint, trust_remote_code=True)\n"
            "model = AutoModel.from_pretrained(checkpoint, trust_remote_code=True)\n"
            'print(model.base_model(**tokenizer(messages, return_tensors="pt")).last_hidden_state.shape)'
        )
    options = pipeline_task(task).call
    return (
        f"from transformers import pipeline\n\n{start}\n"
        f'pipe = pipeline("{task}", checkpoint, trust_remote_code=True)\nprint(pipe(messages{options}))'
    )
