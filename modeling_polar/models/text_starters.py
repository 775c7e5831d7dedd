"""A starter's folder: every weight outside the public backbone, and low-rank changes to layers inside it."""

from pathlib import Path

from safetensors.torch import load_file
from torch import nn
from transformers import AutoConfig, PreTrainedConfig

WEIGHTS = "starter.safetensors"


def starter_folder(name: str | Path) -> Path | None:
    """The folder of the starter with this name or path. A checkpoint's copy of this code knows no names."""
    folders = (Path(__file__).parents[1] / "starters" / name, Path(name))
    return next((folder for folder in folders if (folder / WEIGHTS).is_file()), None)


def stored_config(name: str | Path, revision: str | None = None) -> PreTrainedConfig:
    """The config of a starter, a folder or a Hub id."""
    return AutoConfig.from_pretrained(starter_folder(name) or name, revision=revision)


def add_starter_weights(model: nn.Module, folder: Path) -> None:
    """Turn a model that holds the public backbone's weights into the starter."""
    state, weights = model.state_dict(), load_file(folder / WEIGHTS)
    for name, value in weights.items():
        if name.endswith(".up"):
            layer = name.removesuffix(".up")
            state[f"{layer}.weight"].addmm_(value.float(), weights[f"{layer}.down"].float())
    for name, value in state.items():
        if not in_backbone(name):
            value.copy_(weights[name])


def in_backbone(weight: str) -> bool:
    return "backbone" in weight.split(".")
