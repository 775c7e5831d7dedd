"""Loads a starter, a checkpoint or an adapter as a plain model with its tokenizer."""

from pathlib import Path

import torch
from huggingface_hub.utils import are_progress_bars_disabled, enable_progress_bars
from transformers import AutoConfig, AutoModel, AutoTokenizer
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
    path = model_folder(name)
    if not sources.loading_bar:
        _hide_loading_bar()
    source = str(path or locate(str(name)))
    with explained(f"cannot load the model {name}", "check its name, its files and your connection"):
        config = AutoConfig.from_pretrained(source, trust_remote_code=False)
    if not hasattr(config, "format_version"):
        raise ModelError(f"{name} is a plain {config.model_type} model; train one on it with `polar train`")

    if path and ((path / WEIGHTS).exists() or (path / "adapter_config.json").exists()):
        model, tokenizer = _on_backbone(path, config)
    else:
        with explained(f"cannot load the model {name}", "check that its files are complete"):
            model = AutoModel.from_pretrained(source, dtype=torch.float32, trust_remote_code=False)
            tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    if task and getattr(model.pipeline_class, "TASK", None) != task:
        raise ModelError(f"{name} is a {type(model).__name__}, which does not do {task}")
    if int8:
        if device not in (None, "cpu"):
            raise ModelError(f"int8 runs on the CPU, not on {device}")
        from .onnx_export import int8_backend

        model.use_backend(int8_backend(model.eval(), tokenizer, path))
    try:
        return model.to(device or "cpu").eval(), tokenizer
    except (RuntimeError, AssertionError) as error:
        raise ModelError(f"cannot use the device {device!r} ({first_line(error)}); try cpu") from error


def _hide_loading_bar() -> None:
    """transformers' switch also hides the bar for downloads, which is to stay."""
    shown = not are_progress_bars_disabled()
    logging.disable_progress_bar()
    if shown:
        enable_progress_bars()


def _on_backbone(path: Path, config: DialogueConfig) -> Loaded:
    backbone = str(config.backbone_name)
    source = locate(backbone, config.backbone_revision, "backbone")
    advice = "it downloads once from huggingface.co, so connect and retry, or copy it into HF_HOME"
    with explained(f"cannot get the backbone {backbone}", advice):
        model = getattr(models, config.architectures[0])._from_backbone_config(config, source)
        saved = (path / "tokenizer_config.json").exists()
        tokenizer = (
            DialogueTokenizer.from_pretrained(path)
            if saved
            else DialogueTokenizer.from_backbone(source, revision=config.backbone_revision)
        )
    with explained(f"cannot read the weights in {path}", "check that its files are complete"):
        if (path / WEIGHTS).exists():
            add_starter_weights(model, path)
        else:
            from peft import PeftModel  # slow to import, and starters do without it

            model = PeftModel.from_pretrained(model, path).merge_and_unload().requires_grad_(True)
    return model, tokenizer
