"""Where a model's name leads, and how a failure to load it is explained. It needs no torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from safetensors import SafetensorError

FOLDER = Path(__file__).parents[1] / "starters"
WEIGHTS = "starter.safetensors"
STARTERS = tuple(sorted(file.parent.name for file in FOLDER.glob(f"*/{WEIGHTS}")))
# Whether transformers may draw its bar while weights are read. The commands switch it off.
loading_bar = True


class ModelError(ValueError):
    """A model cannot be loaded. The message is one line, and says what to do."""


def model_folder(name: str | Path) -> Path | None:
    """The folder of a starter or a local model, or None for what can only be a Hub id."""
    path = FOLDER / name if name in STARTERS else Path(name)
    if path.is_dir():
        return path
    if path.is_absolute() or len(path.parts) != 2 or str(name).startswith("."):
        raise ModelError(
            f"{name}: no such model; give a folder, a Hub id or a starter ({', '.join(STARTERS)})"
        )
    return None


@contextmanager
def explained(problem: str, advice: str) -> Iterator[None]:
    """Turns an error about files or the network into a `ModelError`."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:
        # Network errors come from whichever HTTP client huggingface_hub uses.
        remote = type(error).__module__.startswith(("http", "huggingface_hub"))
        if not remote and not isinstance(error, OSError | ValueError | SafetensorError):
            raise
        raise ModelError(f"{problem} ({first_line(error)}): {advice}") from error


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
