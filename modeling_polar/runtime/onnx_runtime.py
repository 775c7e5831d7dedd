"""Runs a model's ONNX graphs in place of its torch layers."""

import hashlib
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import cached_assets_path
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutput

from .onnx_export import INPUTS, export_onnx, graph_file, onnxruntime, parts_of

# In int8 the steps between the products weigh more, and they are quickest while a batch fits the cache.
_BATCH_VALUES = 200_000
# The steps between the graphs hold Python's lock, which limits how many batches can run at once.
_MAX_WORKERS = 4
_worker = threading.local()


def use_onnx(model: Any, folder: Path, *, int8: bool) -> None:
    """Make `model` use the graphs under `folder`. It can then predict, but not train."""
    encoder = _Graph(folder, "encoder", int8)

    def encode(
        embeddings: Tensor, visible: Tensor, position_ids: Tensor | None = None, **unused: Any
    ) -> BaseModelOutput:
        if position_ids is not None:
            raise ValueError("the ONNX encoder takes no position ids")
        states = encoder(embeddings, visible.expand(-1, embeddings.shape[1], -1))
        return BaseModelOutput(states[-1], states if len(states) > 1 else None)

    model.base_model.encode = encode
    if "tagger" in parts_of(model):
        tagger = _Graph(folder, "tagger", int8)
        model.batch_tokens = _BATCH_VALUES // model.config.hidden_size
        model.map_batches = _side_by_side
        model.tagger.forward = lambda *inputs: (*tagger(*inputs), None)[:2]
    if "ranker" in parts_of(model):
        model.rank = _Graph(folder, "ranker", int8)


class _Graph:
    """One graph, on as many threads as torch has, or on a worker's share of them."""

    def __init__(self, folder: Path, part: str, int8: bool) -> None:
        self.file, self.inputs = graph_file(folder, part, int8=int8).absolute(), INPUTS[part]
        self.threads, self.lock = torch.get_num_threads(), threading.Lock()
        self.sessions = {self.threads: self._open(self.threads)}
        self.used = {given.name for given in self.sessions[self.threads].get_inputs()}

    def _open(self, threads: int) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # torch needs the cores next
        return onnxruntime.InferenceSession(
            self.file,
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # the fused kernel is the slower one on a CPU
        )

    def __call__(self, *values: Tensor) -> tuple[Tensor, ...]:
        threads = getattr(_worker, "threads", self.threads)
        with self.lock:
            if threads not in self.sessions:
                self.sessions[threads] = self._open(threads)
        named = zip(self.inputs, values, strict=True)
        inputs = {name: value.detach().contiguous().numpy() for name, value in named if name in self.used}
        return tuple(map(torch.from_numpy, self.sessions[threads].run(None, inputs)))


def _side_by_side(work: Callable[[Any], Any], batches: Sequence[Any]) -> Iterator[Any]:
    """`map`, on several batches at once. One small batch keeps a second thread busy only part of the time."""
    threads = torch.get_num_threads()
    workers = min(threads, _MAX_WORKERS)
    if not 1 < workers <= len(batches):
        yield from map(work, batches)
        return
    with ThreadPoolExecutor(
        workers, initializer=lambda: setattr(_worker, "threads", threads // workers)
    ) as pool:
        yield from pool.map(work, batches)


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
