"""The `Backend` that runs a folder's graphs in ONNX Runtime. It needs no torch."""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from ..models.text_backend import Arrays, Batch, Result, side_by_side
from .onnx_folders import TABLE, graph_file
from .sources import ModelError, first_line

try:
    import onnxruntime
except ImportError as error:
    raise ModelError("ONNX and int8 need two more packages: pip install onnx onnxruntime") from error

_worker = threading.local()


class OnnxBackend:
    """Runs the graphs of `parts` on `threads` threads; with 0, on one for each core."""

    def __init__(self, folder: Path, parts: Sequence[str], *, int8: bool, threads: int) -> None:
        self.folder, self.threads = folder.absolute(), threads
        self._files = {part: graph_file(self.folder, part, int8=int8) for part in parts}
        self._sessions = {(part, threads): _open(file, threads) for part, file in self._files.items()}
        self._lock = threading.Lock()

    def run(self, part: str, inputs: Arrays) -> Arrays:
        if part == "embeddings":
            return {"embeddings": self._look_up(inputs["input_ids"])}
        threads = getattr(_worker, "threads", self.threads)
        with self._lock:
            if (part, threads) not in self._sessions:
                self._sessions[part, threads] = _open(self._files[part], threads)
        session = self._sessions[part, threads]
        values = session.run(None, {used.name: inputs[used.name] for used in session.get_inputs()})
        return {output.name: value for output, value in zip(session.get_outputs(), values, strict=True)}

    def map(self, work: Callable[[Batch], Result], batches: Sequence[Batch]) -> Iterator[Result]:
        return side_by_side(work, batches, self.threads, partial(setattr, _worker, "threads"))

    def _look_up(self, input_ids: NDArray[np.int64]) -> NDArray[np.float32]:
        """Only the rows in use are read: a multilingual table is larger than all else in the process."""
        tokens, places = np.unique(input_ids, return_inverse=True)
        with safe_open(self.folder / "model.safetensors", "numpy") as weights:
            table = weights.get_slice(next(filter(TABLE.search, weights.keys())))
            return np.stack([table[token] for token in tokens.tolist()]).astype(np.float32)[places]


def _open(file: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # torch needs the cores next
    try:
        return onnxruntime.InferenceSession(
            file,
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # the fused kernel is the slower one on a CPU
        )
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise ModelError(f"{file} is damaged ({first_line(error)}): export the model again") from error
