"""Writes the parts that a model declares as ONNX graphs, into an export or into the cache."""

import copy
import logging
import warnings
import zlib
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from tokenization import DialogueTokenizer

from ..models.modeling_dialogue import DialoguePreTrainedModel, Part
from ..models.polar_latent_graph import EntmaxPruning, ShapeParameter
from ..models.reply_ranker import Ancestors
from .onnx_backend import OnnxBackend
from .onnx_folders import TABLE, cache_folder, graph_file, identity_of, is_intact, new_entry, own_graphs, seal
from .rescaling import rescale
from .sources import ModelError
from .tokens import write_pieces

# Batch sizes and lengths of the two examples by which an axis is seen to be free.
_SIZES = ((2, 5), (3, 7))


class _Softplus(nn.Module):
    """ONNX Runtime's own softplus is not vectorised."""

    def forward(self, scores: Tensor) -> Tensor:
        return scores.maximum((scores.clamp(max=20).exp() + 1).log())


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


class _Graph(nn.Module):
    """A part as the exporter takes it: a module with positional inputs and outputs."""

    def __init__(self, model: nn.Module, part: Part, names: list[str]) -> None:
        super().__init__()
        self.model, self.part, self.names = model, part, names

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.part.compute(**dict(zip(self.names, inputs, strict=True))).values())


def graph_parts(model: DialoguePreTrainedModel) -> list[str]:
    return [name for name, part in model.parts().items() if part.example]


@torch.no_grad()
def export_onnx(model: DialoguePreTrainedModel, folder: Path) -> None:
    """Write each part under `folder`, in fp32 and, where that gains, with int8 weights."""
    try:
        from onnxruntime.quantization import QuantType, quantize_dynamic  # slow to import
    except ImportError as error:
        raise ModelError("making ONNX graphs needs one more package: pip install onnx") from error

    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            model = _exportable(model)
            for name, part in model.parts().items():
                full = graph_file(folder, name, int8=False)
                _trace(model, part, full)
                if part.example and part.int8:
                    # Seven-bit weights: without VNNI, a CPU's sums of eight-bit products overflow.
                    quantize_dynamic(
                        full,
                        full.with_stem(f"{name}_int8"),
                        ["MatMul", "LSTM"],
                        per_channel=True,
                        reduce_range=True,
                        weight_type=QuantType.QInt8,
                    )
    finally:
        logging.disable(logging.NOTSET)


def finish_export(model: DialoguePreTrainedModel, tokenizer: DialogueTokenizer, folder: Path) -> None:
    """The last step, once the folder holds the graphs and all else that it is to hold."""
    if "ranker" in model.parts():
        write_pieces(tokenizer.backend_tokenizer, folder)
    seal(folder)


def int8_backend(
    model: DialoguePreTrainedModel, tokenizer: DialogueTokenizer, source: Path | None
) -> OnnxBackend:
    """Runs the int8 graphs of the model's own folder, or else cached ones, which are made on first use."""

    def backend(folder: Path) -> OnnxBackend:
        return OnnxBackend(folder, graph_parts(model), int8=True, threads=torch.get_num_threads())

    if source and own_graphs(source):
        try:
            return backend(source)
        except ModelError:
            warnings.warn(f"the graphs in {source} are damaged, so they are not used", stacklevel=2)
    folder = cache_folder((source and identity_of(source)) or _identity_in_memory(model))
    if not is_intact(folder):
        _fill_cache(model, tokenizer, folder)
    return backend(folder)


def _identity_in_memory(model: DialoguePreTrainedModel) -> str:
    value = zlib.crc32(model.config.to_json_string().encode())
    for weight in model.state_dict().values():
        value = zlib.crc32(weight.contiguous().numpy(), value)
    return f"{value:08x}"


def _fill_cache(model: DialoguePreTrainedModel, tokenizer: DialogueTokenizer, folder: Path) -> None:
    """A reply model's entry also holds all else that it takes to run it without torch."""
    with new_entry(folder) as draft:
        export_onnx(model, draft)
        for name in graph_parts(model):
            if model.parts()[name].int8:
                graph_file(draft, name, int8=False).unlink()
        if "ranker" in model.parts():
            model.config.to_json_file(draft / "config.json")
            tokenizer.save_pretrained(draft)
            save_file(
                {k: v for k, v in model.state_dict().items() if TABLE.search(k)}, draft / "model.safetensors"
            )
            write_pieces(tokenizer.backend_tokenizer, draft)


def _exportable(model: DialoguePreTrainedModel) -> DialoguePreTrainedModel:
    """A copy that computes the same values with operations that ONNX Runtime has, and is quick at."""
    table = model.get_input_embeddings().weight
    model = copy.deepcopy(model, {id(table): table, id(model.backend): None}).eval()
    model.base_model.backbone.set_attn_implementation("eager")  # it exports to fewer operations
    # A lower score gives denormal weights, which make ONNX Runtime's softmax five times as slow.
    model.base_model.hidden_score = -60.0
    rescale(model.base_model)
    for name, module in list(model.named_modules()):
        if isinstance(module, ShapeParameter):
            module.set_submodule("softplus", _Softplus())
        elif isinstance(module, EntmaxPruning):
            module.steps = 6  # a traced graph cannot stop early
        elif isinstance(module, Ancestors):
            model.set_submodule(name, _Ancestors(model.config.window))
    return model


def _trace(model: nn.Module, part: Part, file: Path) -> None:
    if part.example is None:
        return
    inputs, larger = (part.example(*sizes) for sizes in _SIZES)
    outputs, other = part.compute(**inputs), larger | part.compute(**larger)
    axes = {
        name: {
            axis: f"size_{sizes[0]}_{sizes[1]}" if axis else "batch"
            for axis, sizes in enumerate(zip(value.shape, other[name].shape, strict=True))
            if sizes[0] != sizes[1]
        }
        for name, value in (inputs | outputs).items()
    }
    torch.onnx.export(
        _Graph(model, part, list(inputs)).eval(),
        tuple(inputs.values()),
        file,
        input_names=list(inputs),
        output_names=list(outputs),
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )
