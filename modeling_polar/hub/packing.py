"""Packs a finished run as a starter."""

import json
import shutil
from pathlib import Path

from safetensors.torch import load_file, save_file

from ..runtime.downloads import cached_folder
from ..runtime.loading import WEIGHTS, load_model


def pack(run: Path, target: Path) -> None:
    """Keep, in fp16, only what the public backbone lacks. The run has an adapter or a frozen backbone."""
    model, _ = load_model(run)
    weights = {name: value for name, value in model.state_dict().items() if ".backbone." not in name}
    if (adapter := run / "adapter").is_dir():
        settings = json.loads((adapter / "adapter_config.json").read_text())
        for name, value in load_file(adapter / "adapter_model.safetensors").items():
            layer, _, factor = name.removeprefix("base_model.model.").removesuffix(".weight").rpartition(".")
            if factor == "lora_A":
                weights[f"{layer}.down"] = value
            elif factor == "lora_B":
                weights[f"{layer}.up"] = value * settings["lora_alpha"] / settings["r"]
    target.mkdir(exist_ok=True)
    save_file({name: value.half().contiguous() for name, value in weights.items()}, target / WEIGHTS)
    config = {key: value for key, value in model.config.to_diff_dict().items() if key != "auto_map"}
    if not config.get("backbone_revision") and (cached := cached_folder(config["backbone_name"])):
        config["backbone_revision"] = cached.name
    (target / "config.json").write_text(json.dumps(config, indent=2, sort_keys=True) + "\n")
    shutil.copyfile(run / "README.md", target / "README.md")
