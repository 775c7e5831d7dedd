"""Loads a reply model for the tracker. In int8, and with its graphs at hand, that takes no torch."""

import json
import os
from importlib.util import find_spec
from pathlib import Path

from ..models.reply_runner import ReplyRunner
from .downloads import check_available
from .onnx_folders import cache_folder, identity_of, is_intact, new_entry, own_graphs
from .sources import WEIGHTS, ModelError, explained, model_folder
from .tokens import MessageTokenizer, write_pieces


def load_replies(name: str | Path, *, device: str | None = None, int8: bool = False) -> ReplyRunner:
    """The runner of a starter, a folder or a Hub id. The arguments are those of `load_model`."""
    folder = model_folder(name)
    light = find_spec("torch") is None
    if folder and (int8 or light) and device in (None, "cpu"):
        try:
            if graphs := _graphs_for(folder):
                with explained(f"cannot load the model {name}", "check that its files are complete"):
                    return _without_torch(graphs, int8)
        except (OSError, ValueError):
            if light:
                raise
            # Whatever is wrong with the folder, `load_model` repairs it or explains it.
    check_available(name)
    from .loading import load_model, load_weights

    if int8 or not (folder and (folder / WEIGHTS).exists() and (identity := identity_of(folder))):
        model, tokenizer = load_model(name, task="reply-linking", device=device, int8=int8)
        return model.runner(tokenizer)

    from ..models.modeling_dialogue import TorchBackend

    # A starter's tokenizer is slower to load than its weights, so a quick form of it is cached.
    model, read_tokenizer = load_weights(name, device, "reply-linking")
    if not is_intact(cached := cache_folder(identity, "tokenizers")):
        tokenizer = read_tokenizer()
        try:
            with new_entry(cached) as draft:
                tokenizer.save_pretrained(draft)
                write_pieces(tokenizer.backend_tokenizer, draft)
        except OSError:  # the cache is read-only
            return model.runner(tokenizer)
    quick = MessageTokenizer(cached, model.config.max_tokens)
    return ReplyRunner(TorchBackend(model), quick, quick.pad_id, model.config.to_dict(), model.device.type)


def _graphs_for(folder: Path) -> Path | None:
    if own_graphs(folder):
        return folder
    identity = identity_of(folder)
    return cached if identity and is_intact(cached := cache_folder(identity)) else None


def _without_torch(folder: Path, int8: bool) -> ReplyRunner:
    from .onnx_backend import OnnxBackend

    settings = json.loads((folder / "config.json").read_bytes())
    if settings["model_type"] != "reply-linker":
        raise ModelError(f"{folder} holds a {settings['model_type']} model, which does not do reply-linking")
    threads = os.environ.get("OMP_NUM_THREADS", "")
    backend = OnnxBackend(
        folder, ["encoder", "ranker"], int8=int8, threads=int(threads) if threads.isdecimal() else 0
    )
    tokenizer = MessageTokenizer(folder, settings["max_tokens"])
    return ReplyRunner(backend, tokenizer, tokenizer.pad_id, settings)
