"""Decides between the Hugging Face cache and the network, so that a missing network stalls nothing."""

import json
import re
import threading
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from .sources import STARTERS, ModelError, model_folder

_PATIENCE = 6  # seconds
# A cached model is whole if it has a file of each kind.
_NEEDED = (
    ("model.safetensors", "pytorch_model.bin", "model.safetensors.index.json"),
    ("tokenizer.json", "vocab.txt", "vocab.json", "sentencepiece.bpe.model"),
)


def locate(repository: str, revision: str | None = None, what: str = "model") -> str:
    """What to give `from_pretrained`: a folder, or the Hub id if the Hub should be asked and does answer.

    A cached model that is pinned to a commit cannot change, so for that one the Hub is never asked.
    """
    if repository in STARTERS:
        return str(model_folder(repository))
    if Path(repository).is_dir() or not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", repository):
        return repository
    cached = cached_folder(repository, revision)
    if cached and cached.name == revision:
        return str(cached)
    if _hub_answers():
        return repository
    if cached:
        return str(cached)
    command = f"hf download {repository} --include '*.json' --include '*.safetensors' --include '*.txt'"
    raise ModelError(
        f"cannot get the {what} {repository} (it is not in the cache, and the Hub does not answer): connect "
        f"and retry, or run `{command}{f' --revision {revision}' if revision else ''}` on a machine that is "
        "connected, and copy its HF_HOME (by default ~/.cache/huggingface) to this one"
    )


def cached_folder(repository: str, revision: str | None = None) -> Path | None:
    """The cache's whole copy of a model. The folder is named after its commit."""
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # not a Hub id
        if isinstance(config := try_to_load_from_cache(repository, "config.json", revision=revision), str):
            folder = Path(config).parent
            if all(any((folder / name).exists() for name in kind) for kind in _NEEDED):
                return folder
    return None


def check_torch(what: str) -> None:
    if find_spec("torch") is None:
        raise ModelError(
            f"{what} needs torch, which is not installed. Without it, only replies can be found: give "
            "--only replies, and as --replies-model an unchanged folder from `polar export --onnx`"
        )


def check_available(name: str | Path) -> None:
    """Raise now, and not after the seconds that torch takes to import, if a model cannot be had."""
    folder = model_folder(name)
    check_torch(str(name))
    if folder is None:
        repository, revision = str(name), None
    elif (folder / "model.safetensors").exists():
        return
    else:
        try:
            config = json.loads((folder / "config.json").read_bytes())
            repository, revision = str(config["backbone_name"]), config.get("backbone_revision")
        except (OSError, ValueError, LookupError, TypeError):
            return  # `load_model` explains what is wrong with the folder
    if not cached_folder(repository, revision):
        locate(repository, revision, "backbone" if folder else "model")


def _hub_answers() -> bool:
    """Any answer counts. A thread asks, because looking up a host's name has no time limit."""
    from huggingface_hub import constants, get_session

    answered = threading.Event()

    def ask() -> None:
        with suppress(Exception):  # each HTTP client has errors of its own
            get_session().head(constants.ENDPOINT, timeout=_PATIENCE)
            answered.set()

    if not constants.HF_HUB_OFFLINE:
        (asking := threading.Thread(target=ask, daemon=True)).start()
        asking.join(_PATIENCE)
    return answered.is_set()
