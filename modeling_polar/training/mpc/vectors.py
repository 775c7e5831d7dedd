"""Turn vectors of a frozen backbone, kept beside the checkpoints for a resumed run and for the next run."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import torch
from accelerate import PartialState
from safetensors.torch import load_file, save_file
from tqdm.auto import tqdm

from datasets_scripts.corpus import Row
from tokenization import DialogueTokenizer

from ..._files import atomic_path
from ...models.modeling_dialogue import DialogueEncoder
from ...models.mpc_inputs import TurnLayout
from ...models.mpc_turn_vectors import TurnVectors
from ..recipe import Recipe

_PART = 4096


def stored_vectors(
    encoder: DialogueEncoder, layout: TurnLayout, examples: Sequence[Row], recipe: Recipe, int8: bool
) -> TurnVectors:
    """Reads the examples' turns, except those that this run or the one it continues from has read.

    With `int8` they are read on the CPU by ONNX Runtime, which is quicker and nearly as exact.
    """
    weights = hashlib.sha256(bytes(int8))
    for weight in encoder.backbone.parameters():
        weights.update(weight.detach().float().cpu().numpy().tobytes())
    pattern, vectors = f"{weights.hexdigest()[:16]}-{{}}.safetensors", TurnVectors(encoder)
    for folder in (Path(recipe.backbone) / recipe.cache.name, recipe.cache):
        for part in map(load_file, sorted(folder.glob(pattern.format("*")))):
            turns = (tuple(token for token in row if token >= 0) for row in part["tokens"].tolist())
            vectors.known.update(zip(turns, part["vectors"], strict=True))

    texts = {turn["text"] for example in examples for turn in example["turns"]}
    wanted = {(layout.cls, *layout.tokens(text), layout.sep) for text in texts}
    new = sorted(wanted - vectors.known.keys(), key=lambda turn: (len(turn), turn))
    if int8 and new:
        from ...runtime.onnx_export import int8_backend

        encoder.use_backend(int8_backend(encoder, cast(DialogueTokenizer, layout.tokenizer), None))
    else:
        encoder.to(PartialState().device)
    for start in tqdm(range(0, len(new), _PART), desc="Reading turns", disable=not new):
        vectors.read(some := new[start : start + _PART])
        tokens = torch.nn.utils.rnn.pad_sequence([torch.tensor(turn) for turn in some], True, -1)
        name = pattern.format(hashlib.sha256(tokens.numpy().tobytes()).hexdigest()[:16])
        recipe.cache.mkdir(parents=True, exist_ok=True)
        with atomic_path(recipe.cache / name) as draft:
            save_file({"tokens": tokens, "vectors": torch.stack([vectors.known[t] for t in some])}, draft)
    encoder.use_backend(None)
    return vectors
