"""Message vectors of a frozen encoder, computed once and kept beside the checkpoints for a resumed run."""

import hashlib
import json
from collections.abc import Sequence, Set
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from accelerate import PartialState
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm.auto import tqdm

from tokenization import DialogueTokenizer

from ..._files import atomic_path
from ...models import ReplyLinker
from .logs import Log

_PART = 4096


def log_vectors(
    logs: Sequence[Log],
    model: ReplyLinker,
    tokenizer: DialogueTokenizer,
    cache: Path,
    used: Set[str] | None = None,
    *,
    int8: bool = False,
) -> list[Tensor]:
    """The (messages, size) vectors of each log. Models with the same encoder share one file.

    Given the `used` texts, it encodes only those, and the other messages get zeros. On a CPU, `int8` is
    twice as fast.
    """
    texts = sorted({cue.text for log in logs for cue in log.cues} if used is None else used)
    source = hashlib.sha256(json.dumps([model.config.max_tokens, int8, texts]).encode())
    for weight in model.encoder.parameters():
        source.update(weight.detach().cpu().numpy().tobytes())
    path = cache / f"{source.hexdigest()[:16]}.safetensors"
    if not path.exists():
        runner = model.to("cpu" if int8 else PartialState().device).runner(tokenizer)
        if int8:
            from ...runtime.onnx_export import int8_backend  # it needs the onnx extra

            runner = replace(runner, backend=int8_backend(model, tokenizer, None))
        parts = [
            runner.encode(texts[start : start + _PART]).vectors
            for start in tqdm(range(0, len(texts), _PART), desc="Encoding messages")
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(path) as draft:
            save_file({"vectors": torch.from_numpy(np.concatenate(parts))}, draft)
    vectors, place = load_file(path)["vectors"], {text: index for index, text in enumerate(texts)}
    vectors = torch.cat([vectors, torch.zeros_like(vectors[:1])])
    return [vectors[[place.get(cue.text, -1) for cue in log.cues]] for log in logs]
