"""The `replies` task: training a `ReplyLinker`."""

from tokenization import DialogueTokenizer

from ...metrics.reply_scores import reply_metrics
from ...models import ReplyLinker
from ..job import Job
from ..recipe import Recipe
from .data import ReplyCollator, chunks, prepare_log, read_reply_rows
from .teachers import taught
from .vectors import log_vectors


def prepare(recipe: Recipe) -> Job:
    data = recipe.data_options(
        hide_times=0.15, hide_mentions=0.25, small_groups=0.25, teacher_seeds=[], teacher_settings={}
    )
    del data["teacher_seeds"], data["teacher_settings"]
    teachers = [teacher.output for teacher in recipe.teachers()]
    sources = {split: data.pop(split) for split in ("train", "validation")}
    rows = {split: read_reply_rows(name, split) if name else [] for split, name in sources.items()}
    tokenizer = DialogueTokenizer.from_backbone(recipe.backbone, layout="mpc")
    model = ReplyLinker.from_backbone(
        recipe.backbone, backbone_options=recipe.backbone_options, **recipe.model
    )
    window = model.config.window
    logs = {
        "train": [prepare_log(row, None if teachers else window) for row in rows["train"]],
        "validation": [prepare_log(row, window) for row in rows["validation"]],
    }

    labelled = sum(bool(message["parents"]) for row in rows["train"] for message in row["messages"])
    usable = sum(
        any(i - p <= window for p in parents)
        for log in logs["train"]
        for i, parents in enumerate(log.parents)
    )
    notes = [
        f"{labelled - usable} of {labelled} labelled training messages are system lines "
        "or answer nothing in their window; they add no loss."
    ]
    if teachers:
        logs["train"] = taught(logs["train"], teachers, recipe.cache)
        count = sum(len(log.guesses) for log in logs["train"])
        notes.append(f"It also trained on {count} model-labelled messages of the same logs.")
    if recipe.adapter is None and recipe.backbone_learning_rate == 0:
        for part in filter(None, logs.values()):
            for log, vectors in zip(part, log_vectors(part, model, tokenizer, recipe.cache), strict=True):
                log.embeddings = vectors
    collator = ReplyCollator(tokenizer, model.config, seed=recipe.seed, **data)
    validation = chunks(logs["validation"], fixed=True) or None
    return Job(model, tokenizer, chunks(logs["train"]), validation, collator, reply_metrics, notes=notes)
