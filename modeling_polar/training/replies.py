"""The `replies` task: training a `ReplyLinker`."""

import hashlib
import json
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from safetensors.torch import load_file, save_file
from tqdm.auto import tqdm

from tokenization import DialogueTokenizer

from ..metrics.reply_scores import reply_metrics
from ..models import ReplyLinker
from ..models.reply_tracker import embed_messages, tokenize_messages
from .job import Job
from .recipe import Recipe
from .reply_data import Log, ReplyCollator, chunks, prepare_log, read_reply_rows


def prepare(recipe: Recipe) -> Job:
    data = recipe.data_options(hide_times=0.15, hide_mentions=0.25, small_groups=0.25)
    sources = {split: data.pop(split) for split in ("train", "validation")}
    rows = {split: read_reply_rows(name, split) if name else [] for split, name in sources.items()}
    tokenizer = DialogueTokenizer.from_backbone(recipe.backbone, layout="mpc")
    model = ReplyLinker.from_backbone(
        recipe.backbone, backbone_options=recipe.backbone_options, **recipe.model
    )
    window = model.config.window
    logs = {split: [prepare_log(row, window) for row in part] for split, part in rows.items()}
    if recipe.adapter is None and recipe.backbone_learning_rate == 0:
        _embed_once([*logs["train"], *logs["validation"]], model, tokenizer, recipe)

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
    collator = ReplyCollator(tokenizer, model.config, seed=recipe.seed, **data)
    validation = chunks(logs["validation"], fixed=True) or None
    return Job(model, tokenizer, chunks(logs["train"]), validation, collator, reply_metrics, notes=notes)


def _embed_once(logs: list[Log], model: Any, tokenizer: Any, recipe: Recipe) -> None:
    """A frozen encoder gives each text one vector; they are kept beside the checkpoints for a resumed run."""
    texts = sorted({cue.text for log in logs for cue in log.cues})
    source = json.dumps([recipe.backbone, recipe.backbone_options, model.config.max_tokens, texts])
    # The Trainer deletes old folders named `checkpoint-*`.
    path = Path(recipe.output) / "_cache" / f"{hashlib.sha256(source.encode()).hexdigest()[:16]}.safetensors"
    if not path.exists():
        model.to(PartialState().device)
        parts = [
            embed_messages(
                model,
                tokenizer,
                tokenize_messages(tokenizer, texts[start : start + 4096], model.config.max_tokens),
            )
            for start in tqdm(range(0, len(texts), 4096), desc="Encoding messages")
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        save_file({"vectors": torch.cat(parts).cpu()}, path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
    vectors, place = load_file(path)["vectors"], {text: index for index, text in enumerate(texts)}
    for log in logs:
        log.embeddings = vectors[[place[cue.text] for cue in log.cues]]
