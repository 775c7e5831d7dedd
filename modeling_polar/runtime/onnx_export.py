"""Writes the costly parts of a model as ONNX graphs: its encoder, and its frame tagger or reply ranker."""

import copy
import logging
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ..models.polar_latent_graph import EntmaxPruning, ShapeParameter
from ..models.reply_features import MESSAGE_FEATURES, PAIR_FEATURES
from .rescaling import rescale

try:
    import onnxruntime as onnxruntime
except ImportError as error:
    raise ValueError("ONNX and int8 need two more packages: pip install onnx onnxruntime") from error

INPUTS = {
    "encoder": ("embeddings", "visible"),
    "tagger": ("nodes", "offset", "turns_back", "voice", "mask"),
    "ranker": ("embeddings", "message_features", "pair_features", "candidate_speakers", "history"),
}
_ROUNDED = ("encoder", "tagger")  # the ranker is too small to gain from int8


def parts_of(model: Any) -> list[str]:
    return ["encoder", *["tagger"] * hasattr(model, "tagger"), *["ranker"] * hasattr(model, "rank")]


def graph_file(folder: Path, part: str, *, int8: bool) -> Path:
    return folder / "onnx" / f"{part}{'_int8' * (int8 and part in _ROUNDED)}.onnx"


class _Encoder(nn.Module):
    """(batch, tokens, size) embeddings and (batch, tokens, tokens) visibility, to what the heads read."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.all_layers = getattr(model.config, "layer_mix", False)
        self.encoder = copy.deepcopy(model.base_model).eval()
        self.encoder.backbone.set_attn_implementation("eager")  # it exports to fewer operations
        # A lower score gives denormal weights, which make ONNX Runtime's softmax five times as slow.
        self.encoder.hidden_score = -60.0
        rescale(self.encoder)
        size = self.encoder.embedding_size
        self.example = (torch.zeros(2, 5, size), torch.ones(2, 5, 5, dtype=torch.bool))

    def forward(self, embeddings: Tensor, visible: Tensor) -> dict[str, Tensor]:
        output = self.encoder.encode(embeddings, visible, output_hidden_states=self.all_layers)
        states = output.hidden_states if self.all_layers else [output.last_hidden_state]
        return {f"states_{index}": layer for index, layer in enumerate(states)}


class _Softplus(nn.Module):
    """ONNX Runtime's own softplus is not vectorised."""

    def forward(self, scores: Tensor) -> Tensor:
        return scores.maximum((scores.clamp(max=20).exp() + 1).log())


class _Tagger(nn.Module):
    """`FrameTagger`, with named outputs."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.tagger = copy.deepcopy(model.tagger).eval()
        for module in self.tagger.modules():
            if isinstance(module, ShapeParameter):
                module.set_submodule("softplus", _Softplus())
            elif isinstance(module, EntmaxPruning):
                module.steps = 6  # a traced graph cannot stop early
        offset = torch.arange(-2, 3).repeat(2, 1)
        nodes = torch.zeros(2, 5, self.tagger.classifier.in_features)
        self.example = (nodes, offset, offset.abs(), offset.abs(), torch.ones(2, 5, dtype=torch.bool))

    def forward(self, *inputs: Tensor) -> dict[str, Tensor]:
        logits, edges = self.tagger(*inputs)
        return {"logits": logits} if edges is None else {"logits": logits, "graph": edges}


class _Ancestors(nn.Module):
    """ONNX solves no equations, so this sums the matrix's powers, doubling their number in each step."""

    def __init__(self, window: int) -> None:
        super().__init__()
        self.identity, self.steps = torch.eye(window + 1), (window - 1).bit_length()

    def forward(self, parent: Tensor) -> Tensor:
        power = parent.clamp(min=1e-12)  # a product of smaller numbers would be denormal, and slow
        total = self.identity + power
        for _ in range(self.steps - 1):
            power = (power @ power).clamp(min=1e-12)
            total = total + total @ power
        return total


class _Ranker(nn.Module):
    """`ReplyLinker.rank`, with named outputs."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.linker, window = copy.deepcopy(model).eval(), model.config.window
        self.linker.second_pass.ancestors = _Ancestors(window)
        self.example = (
            torch.zeros(2, window + 3, model.config.hidden_size),
            torch.zeros(2, window + 3, MESSAGE_FEATURES),
            torch.zeros(2, 3, window + 1, PAIR_FEATURES),
            torch.ones(2, 3, window + 1, dtype=torch.long),
            torch.zeros(2, window, window + 1),
        )

    def forward(self, *inputs: Tensor) -> dict[str, Tensor]:
        return dict(zip(("logits", "first_logits"), self.linker.rank(*inputs), strict=True))


_GRAPHS = {"encoder": _Encoder, "tagger": _Tagger, "ranker": _Ranker}


@torch.no_grad()
def export_onnx(model: Any, folder: Path) -> None:
    """Write each part under `folder`, in fp32 and, except for the ranker, with int8 weights."""
    from onnxruntime.quantization import QuantType, quantize_dynamic  # slow to import

    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            for part in parts_of(model):
                full = graph_file(folder, part, int8=False)
                full.parent.mkdir(parents=True, exist_ok=True)
                _trace(_GRAPHS[part](model), INPUTS[part], full)
                if part not in _ROUNDED:
                    continue
                # Seven-bit weights: without VNNI, a CPU's sums of eight-bit products overflow.
                quantize_dynamic(
                    full,
                    graph_file(folder, part, int8=True),
                    ["MatMul", "LSTM"],
                    per_channel=True,
                    reduce_range=True,
                    weight_type=QuantType.QInt8,
                )
    finally:
        logging.disable(logging.NOTSET)


def _trace(graph: Any, inputs: tuple[str, ...], file: Path) -> None:
    outputs = list(graph(*graph.example))
    axes = {name: {0: "batch", 1: "length"} for name in (*inputs, *outputs)}
    for name in axes.keys() & {"visible", "graph"}:
        axes[name][2] = "length"
    if "history" in axes:
        axes["history"] = {0: "batch"}
        axes["embeddings"] = axes["message_features"] = {0: "batch", 1: "window_and_length"}
    torch.onnx.export(
        graph.eval(),
        graph.example,
        file,
        input_names=list(inputs),
        output_names=outputs,
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )
