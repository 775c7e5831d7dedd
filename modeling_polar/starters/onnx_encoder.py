"""Runs a model's encoder, which is nearly all of its cost, through ONNX Runtime in int8."""

import copy
import hashlib
import logging
import tempfile
import warnings
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import cached_assets_path
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput

from .rescaling import rescale

try:
    import onnxruntime
except ImportError as error:
    raise ValueError("ONNX and int8 need two more packages: pip install onnx onnxruntime") from error

FULL, INT8 = "onnx/encoder.onnx", "onnx/encoder_int8.onnx"


class _Graph(nn.Module):
    """(batch, tokens, size) embeddings and (batch, tokens, tokens) visibility, to what the heads read."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.all_layers = getattr(model.config, "layer_mix", False)
        self.encoder = copy.deepcopy(model.base_model).eval()
        self.encoder.backbone.set_attn_implementation("eager")  # it exports to fewer operations
        rescale(self.encoder)

    def forward(self, embeddings: Tensor, visible: Tensor) -> tuple[Tensor, ...]:
        output = self.encoder.encode(embeddings, visible, output_hidden_states=self.all_layers)
        return tuple(output.hidden_states) if self.all_layers else (output.last_hidden_state,)


def export_onnx(model: Any, folder: Path) -> None:
    """Write the encoder into `folder`, in fp32 and with int8 weights."""
    from onnxruntime.quantization import QuantType, quantize_dynamic

    graph = _Graph(model).eval()
    example = (torch.zeros(2, 5, model.base_model.embedding_size), torch.ones(2, 5, 5, dtype=torch.bool))
    outputs = [f"states_{index}" for index in range(len(graph(*example)))]
    axes = {name: {0: "batch", 1: "tokens"} for name in ("embeddings", *outputs)}
    (folder / FULL).parent.mkdir(parents=True, exist_ok=True)
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                graph,
                example,
                folder / FULL,
                input_names=["embeddings", "visible"],
                output_names=outputs,
                dynamic_axes=axes | {"visible": {0: "batch", 1: "tokens", 2: "tokens"}},
                opset_version=17,
                dynamo=False,
            )
            # Seven-bit weights: without VNNI, a CPU's sums of eight-bit products overflow.
            quantize_dynamic(
                folder / FULL,
                folder / INT8,
                ["MatMul"],
                per_channel=True,
                reduce_range=True,
                weight_type=QuantType.QInt8,
            )
    finally:
        logging.disable(logging.NOTSET)


def use_onnx(model: Any, file: Path) -> None:
    """Make `model` encode with the graph in `file`. It can then predict, but not train."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the heads need the cores next
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])

    def encode(
        embeddings: Tensor, visible: Tensor, position_ids: Tensor | None = None, **unused: Any
    ) -> BaseModelOutput:
        if position_ids is not None:
            raise ValueError("the ONNX encoder takes no position ids")
        inputs = {"embeddings": embeddings.detach(), "visible": visible.expand(-1, embeddings.shape[1], -1)}
        states = tuple(
            map(torch.from_numpy, session.run(None, {k: v.contiguous().numpy() for k, v in inputs.items()}))
        )
        return BaseModelOutput(states[-1], states if len(states) > 1 else None)

    model.base_model.encode = encode


def use_int8(model: Any, checkpoint: Path) -> None:
    """Use the checkpoint's own int8 encoder, or else one made on first use and kept in the Hub cache."""
    if not (file := checkpoint / INT8).exists():
        fingerprint = hashlib.sha256(model.config.to_json_string().encode())
        for weight in model.base_model.backbone.parameters():
            fingerprint.update(weight.detach().flatten()[:4096].numpy().tobytes())
        file = cached_assets_path("modeling-polar", "int8") / f"{fingerprint.hexdigest()[:24]}.onnx"
        if not file.exists():
            with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
                export_onnx(model, Path(scratch))
                (Path(scratch) / INT8).replace(file)
    use_onnx(model, file)
