"""LoRA adapters that carry the library's new layers with them."""

from typing import Any

from peft import LoraConfig
from torch import nn

from ..models.modeling_dialogue import DialoguePreTrainedModel


def lora_config(model: DialoguePreTrainedModel, **options: Any) -> LoraConfig:
    """A config for `peft.get_peft_model`: LoRA on the backbone's linear layers, and all else trained in full.

    Without the second part, a saved adapter would come back with new heads and empty speaker embeddings.
    """
    backbone = model.base_model.backbone
    prefix = next(name for name, module in model.named_modules() if module is backbone)
    linear = {
        name.rpartition(".")[2] for name, module in backbone.named_modules() if isinstance(module, nn.Linear)
    }
    new = [
        name
        for name, module in model.named_modules()
        if name.rpartition(".")[0] in ("", prefix.rpartition(".")[0])
        and not f"{prefix}.".startswith(f"{name}." if name else "")
        and any(True for _ in module.parameters())
    ]
    defaults = {"r": 16, "lora_alpha": 32, "target_modules": rf"{prefix}\..*\.({'|'.join(sorted(linear))})"}
    return LoraConfig(**defaults | options, modules_to_save=new)
