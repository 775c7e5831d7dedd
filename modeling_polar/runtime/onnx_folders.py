"""Finds the graphs that belong to a model, and tells whether they are intact. It needs no torch.

A folder with graphs is an export or an entry of the cache. Its seal, `onnx/checksums.json`, lists the graphs
together with the weights and the config that they were made from.
"""

import hashlib
import json
import re
import shutil
import tempfile
import warnings
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .._files import atomic_write

TABLE = re.compile(r"\.(word|tok)_embeddings\.weight$")
_SEAL = "onnx/checksums.json"
_PACKAGE = Path(__file__).parents[1]
_CODE = ("models/*.py", "runtime/onnx_export.py", "runtime/rescaling.py", "runtime/tokens.py")


def graph_file(folder: Path, part: str, *, int8: bool) -> Path:
    """A part that gains nothing from int8 has only the one graph."""
    rounded = folder / "onnx" / f"{part}_int8.onnx"
    return rounded if int8 and rounded.exists() else folder / "onnx" / f"{part}.onnx"


def seal(folder: Path) -> None:
    """Record the files as they are. This comes last, so a folder that was left half written has no seal."""
    files = [*_model_files(folder), *(file for file in (folder / "onnx").iterdir() if file != folder / _SEAL)]
    record = {
        file.relative_to(folder).as_posix(): {"stamp": _stamp(file), "crc32": _checksum(file)}
        for file in files
    }
    with atomic_write(folder / _SEAL) as output:
        json.dump(record, output, indent=1, sort_keys=True)


def own_graphs(folder: Path) -> bool:
    """Whether a model's folder has graphs that fit it. An export of version 0.1 has no seal to check."""
    if not (folder / _SEAL).exists():
        return (folder / "onnx" / "encoder_int8.onnx").exists()
    if not (intact := is_intact(folder)):
        warnings.warn(f"{folder} has changed since its export, so its graphs are not used", stacklevel=2)
    return intact


def is_intact(folder: Path) -> bool:
    """Whether the sealed files are unchanged. One with its recorded size and times is not read again."""
    try:
        return all(
            _stamp(folder / name) == entry["stamp"] or _checksum(folder / name) == entry["crc32"]
            for name, entry in json.loads((folder / _SEAL).read_bytes()).items()
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


def fingerprint(folder: Path) -> str:
    """Stands for a model's weights, config and tokenizer, wherever its folder lies."""
    return _digest(_model_files(folder))


def identity_of(folder: Path) -> str | None:
    """The fingerprint, unless the folder leaves its weights to a backbone that may change."""
    pinned = json.loads((folder / "config.json").read_bytes()).get("backbone_revision")
    return fingerprint(folder) if pinned or (folder / "model.safetensors").exists() else None


def cache_folder(identity: str, kind: str = "int8") -> Path:
    """Where the files belong that today's code makes from the model with this fingerprint."""
    from huggingface_hub import constants

    code = _digest(file for pattern in _CODE for file in _PACKAGE.glob(pattern))
    return Path(constants.HF_ASSETS_CACHE).expanduser() / "modeling-polar" / kind / f"{identity}-{code}"


@contextmanager
def new_entry(folder: Path) -> Iterator[Path]:
    """A draft of an entry of the cache. If the block succeeds, it is sealed and takes the entry's place."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch) / "entry"
        (draft / "onnx").mkdir(parents=True)
        yield draft
        seal(draft)
        if not is_intact(folder):  # another process may have been quicker
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                draft.rename(folder)


def _model_files(folder: Path) -> list[Path]:
    return [
        file
        for pattern in ("*.safetensors", "*config.json", "tokenizer.json")
        for file in folder.glob(pattern)
    ]


def _digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(str([(file.name, _checksum(file)) for file in sorted(files)]).encode()).hexdigest()[
        :16
    ]


def _stamp(file: Path) -> list[int]:
    status = file.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _checksum(file: Path) -> int:
    value = 0
    with file.open("rb") as content:
        while block := content.read(1 << 20):
            value = zlib.crc32(block, value)
    return value
