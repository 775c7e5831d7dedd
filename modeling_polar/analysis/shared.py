"""All streams share one copy of each model, until its folder is saved again."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..models.reply_runner import ReplyRunner
from ..runtime.downloads import check_available
from ..runtime.replies import load_replies

if TYPE_CHECKING:
    from .roles import RoleFinder

DEFAULT_REPLIES = "replies"
_LOADING = threading.Lock()


def shared_replies(name: str | Path, device: str | None, int8: bool) -> ReplyRunner:
    with _LOADING:
        return _replies(str(name), device, int8, _saved_at(name))


def shared_roles(name: str | Path, device: str | None, int8: bool) -> "RoleFinder":
    with _LOADING:
        return _roles(str(name), device, int8, _saved_at(name))


def _saved_at(name: str | Path) -> float:
    config = Path(name) / "config.json"
    return config.stat().st_mtime if config.exists() else 0


@lru_cache(maxsize=4)
def _replies(name: str, device: str | None, int8: bool, saved_at: float) -> ReplyRunner:
    return load_replies(name, device=device, int8=int8)


@lru_cache(maxsize=6)
def _roles(name: str, device: str | None, int8: bool, saved_at: float) -> "RoleFinder":
    check_available(name)
    from ..runtime.loading import load_model
    from .roles import RoleFinder

    return RoleFinder(load_model(name, task="conversational-srl", device=device, int8=int8))
