"""Runs a model's ONNX graphs in place of its torch layers."""

import hashlib
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import cached_assets_path
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutput

from .onnx_export import INPUTS, export_onnx, graph_file, onnxruntime, parts_of

# In int8 the steps between the products weigh more, and they are quickest while a batch fits the cache.
_BATCH_VALUES = 200_000


def use_onnx(model: Any, folder: Path, *, int8: bool) -> None:
    """Make `model` use the graphs under `folder`. It can then predict, but not train."""
    encoder = _session(folder, "encoder", int8)

    def encode(
        embeddings: Tensor, visible: Tensor, position_ids: Tensor | None = None, **unused: Any
    ) -> BaseModelOutput:
        if position_ids is not None:
            raise ValueError("the ONNX encoder takes no position ids")
        states = encoder(embeddings, visible.expand(-1, embeddings.shape[1], -1))
        return BaseModelOutput(states[-1], states if len(states) > 1 else None)

    model.base_model.encode = encode
    if "tagger" in parts_of(model):
        tagger = _session(folder, "tagger", int8)
        model.batch_tokens = _BATCH_VALUES // model.config.hidden_size
        model.tagger.forward = lambda *inputs: (*tagger(*inputs), None)[:2]


def _session(folder: Path, part: str, int8: bool) -> Callable[..., tuple[Tensor, ...]]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # torch needs the cores next
    session = onnxruntime.InferenceSession(
        graph_file(folder, part, int8=int8),
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # the fused kernel is the slower one on a CPU
    )
    used = {given.name for given in session.get_inputs()}

    def run(*values: Tensor) -> tuple[Tensor, ...]:
        named = zip(INPUTS[part], values, strict=True)
        inputs = {name: value.detach().contiguous().numpy() for name, value in named if name in used}
        return tuple(map(torch.from_numpy, session.run(None, inputs)))

    return run


def use_int8(model: Any, checkpoint: Path) -> None:
    """Use the checkpoint's own int8 graphs, or else ones made on first use and kept in the Hub cache."""

    def complete(folder: Path) -> bool:
        return all(graph_file(folder, part, int8=True).exists() for part in parts_of(model))

    folder = checkpoint
    if not complete(folder):
        fingerprint = hashlib.sha256(model.config.to_json_string().encode())
        for weight in model.parameters():
            fingerprint.update(weight.detach().flatten()[:4096].numpy().tobytes())
        folder = cached_assets_path("modeling-polar", "int8", fingerprint.hexdigest()[:24])
    if not complete(folder):
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            export_onnx(model, Path(scratch))
            (folder / "onnx").mkdir(exist_ok=True)
            for part in parts_of(model):
                graph_file(Path(scratch), part, int8=True).replace(graph_file(folder, part, int8=True))
    use_onnx(model, folder, int8=True)
