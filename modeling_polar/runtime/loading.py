"""Loads a starter, a checkpoint or an adapter as a plain model with its tokenizer."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

import torch
from huggingface_hub.utils import are_progress_bars_disabled, enable_progress_bars
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.initialization import no_init_weights
from transformers.utils import logging

from tokenization import DialogueTokenizer

from .. import models
from ..models.configuration_dialogue import DialogueConfig
from ..models.modeling_dialogue import DialoguePreTrainedModel
from ..models.text_starters import add_starter_weights
from . import sources
from .downloads import locate
from .sources import FOLDER as FOLDER
from .sources import STARTERS as STARTERS
from .sources import WEIGHTS, ModelError, explained, first_line, model_folder

Loaded = tuple[DialoguePreTrainedModel, DialogueTokenizer]


def load_model(
    name: str | Path, *, device: str | None = None, task: str | None = None, int8: bool = False
) -> Loaded:
    """The model, in eval mode, and the tokenizer of a starter, a folder or a Hub id.

    Args:
        device: a torch device; by default the CPU.
        task: the pipeline task that the model must be for.
        int8: run the model through ONNX Runtime on the CPU, its large layers in int8.
    """
    if int8 and device not in (None, "cpu"):
        raise ModelError(f"int8 runs on the CPU, not on {device}")
    model, read_tokenizer = load_weights(name, device, task)
    tokenizer = read_tokenizer()
    if int8:
        from .onnx_export import int8_backend

        model.use_backend(int8_backend(model, tokenizer, model_folder(name)))
    return model, tokenizer


def load_weights(
    name: str | Path, device: str | None, task: str | None
) -> tuple[DialoguePreTrainedModel, Callable[[], DialogueTokenizer]]:
    """The model, and a function that reads its tokenizer, which for a large vocabulary takes seconds."""
    path = model_folder(name)
    if not sources.loading_bar:
        _hide_loading_bar()
    source = str(path or locate(str(name)))
    with explained(f"cannot load the model {name}", "check its name, its files and your connection"):
        config = AutoConfig.from_pretrained(source, trust_remote_code=False)
    if not hasattr(config, "format_version"):
        raise ModelError(f"{name} is a plain {config.model_type} model; train one on it with `polar train`")

    backbone = None
    if path and ((path / WEIGHTS).exists() or (path / "adapter_config.json").exists()):
        backbone = locate(str(config.backbone_name), config.backbone_revision, "backbone")
        model = _on_backbone(path, config, backbone)
    else:
        with explained(f"cannot load the model {name}", "check that its files are complete"):
            model = AutoModel.from_pretrained(source, dtype=torch.float32, trust_remote_code=False)
    if task and getattr(model.pipeline_class, "TASK", None) != task:
        raise ModelError(f"{name} is a {type(model).__name__}, which does not do {task}")

    def read_tokenizer() -> DialogueTokenizer:
        with explained(f"cannot load the tokenizer of {name}", "check its files and your connection"):
            if backbone and not (Path(source) / "tokenizer_config.json").exists():
                return DialogueTokenizer.from_backbone(backbone, revision=config.backbone_revision)
            return (DialogueTokenizer if backbone else AutoTokenizer).from_pretrained(
                source, trust_remote_code=False
            )

    try:
        return model.to(device or "cpu").eval(), read_tokenizer
    except (RuntimeError, AssertionError) as error:
        raise ModelError(f"cannot use the device {device!r} ({first_line(error)}); try cpu") from error


def _hide_loading_bar() -> None:
    """transformers' switch also hides the bar for downloads, which is to stay."""
    shown = not are_progress_bars_disabled()
    logging.disable_progress_bar()
    if shown:
        enable_progress_bars()


def _on_backbone(path: Path, config: DialogueConfig, backbone: str) -> DialoguePreTrainedModel:
    advice = "it downloads once from huggingface.co, so connect and retry, or copy it into HF_HOME"
    # A starter overwrites every weight, so drawing random ones first would only cost time.
    start = no_init_weights() if (path / WEIGHTS).exists() else nullcontext()
    with explained(f"cannot get the backbone {config.backbone_name}", advice), start:
        model = getattr(models, config.architectures[0])._from_backbone_config(config, backbone)
    with explained(f"cannot read the weights in {path}", "check that its files are complete"):
        if (path / WEIGHTS).exists():
            add_starter_weights(model, path)
        else:
            from peft import PeftModel  # slow to import, and starters do without it

            model = PeftModel.from_pretrained(model, path).merge_and_unload().requires_grad_(True)
    return model
