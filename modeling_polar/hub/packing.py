"""Packs a finished run as a starter."""

import json
import re
from pathlib import Path

import torch
from huggingface_hub import ModelCard
from safetensors.torch import save_file
from torch import Tensor

from ..models.configuration_dialogue import DialogueConfig
from ..models.text_starters import WEIGHTS, in_backbone, stored_config
from ..runtime.downloads import cached_folder
from ..runtime.loading import load_model
from ..runtime.sources import explained


def pack(run: Path, target: Path) -> None:
    """Keep, in fp16, only what the public backbone lacks.

    The run, and each run or starter that it continued from, has an adapter or a frozen backbone.
    """
    model, _ = load_model(run)
    config = model.config
    with explained(f"cannot follow {run} back to its backbone", "the runs before it must be in place"):
        seen = {config.backbone_name}
        while hasattr(base := stored_config(_source(config), config.backbone_revision), "backbone_name"):
            config.backbone_name, config.backbone_revision = base.backbone_name, base.backbone_revision
            if base.backbone_name in seen:
                raise ValueError(f"{base.backbone_name} was replaced by a model that continued from it")
            seen.add(base.backbone_name)
    if config.backbone_config.vocab_size != base.vocab_size:
        raise ValueError(f"{run} has another vocabulary than its backbone, which a starter cannot hold")
    if not config.backbone_revision and (cached := cached_folder(str(config.backbone_name))):
        config.backbone_revision = cached.name
    public = type(model)._from_backbone_config(config, _source(config)).state_dict()

    weights = {}
    for name, value in model.state_dict().items():
        if not in_backbone(name):
            weights[name] = value
        elif not torch.equal(value, public[name]):
            if not (factors := _factors(value, public[name])):
                raise ValueError(
                    f"{run} changed {name} of {config.backbone_name}, and a starter holds only low-rank "
                    "changes to matrices. Train with a LoRA `adapter` or `backbone_learning_rate: 0`, "
                    "or use `polar export`"
                )
            layer = name.removesuffix(".weight")
            weights[f"{layer}.up"], weights[f"{layer}.down"] = factors
    target.mkdir(exist_ok=True)
    save_file({name: value.half().contiguous() for name, value in weights.items()}, target / WEIGHTS)
    settings = {key: value for key, value in config.to_diff_dict().items() if key != "auto_map"}
    (target / "config.json").write_text(json.dumps(settings, indent=2, sort_keys=True) + "\n")
    card = ModelCard.load(run / "README.md")  # it names the run before this one, which the starter includes
    card.data.base_model = config.backbone_name
    card.text = re.sub(r"(?<=built on `)[^`]*", lambda _: str(config.backbone_name), card.text, count=1)
    card.save(target / "README.md")


def _source(config: DialogueConfig) -> str:
    """The backbone that the run was trained on is the one in the cache, so the Hub need not be asked."""
    name = str(config.backbone_name)
    return name if Path(name).is_dir() else str(cached_folder(name, config.backbone_revision) or name)


def _factors(changed: Tensor, original: Tensor) -> tuple[Tensor, Tensor] | None:
    """`up` and `down` whose product is the change, if they are smaller than it."""
    if changed.ndim != 2:
        return None
    left, values, right = torch.linalg.svd(changed.double() - original.double(), full_matrices=False)
    rounding = torch.finfo(changed.dtype).eps * changed.norm()  # what merging an adapter leaves behind
    rank = int((values > rounding).sum())
    if rank * sum(changed.shape) > changed.numel():
        return None
    scale = values[:rank].sqrt()
    return left[:, :rank] * scale, scale[:, None] * right[:rank]
