"""Output files that appear whole or not at all."""

import errno
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TextIO

StrPath = str | os.PathLike[str]

_OUT_OF_SPACE = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}


@contextmanager
def atomic_path(path: StrPath, *, private: bool = False) -> Iterator[Path]:
    """An empty draft file that replaces `path` only if the block succeeds.

    An existing file keeps its permissions, unless it is to be `private` to its owner, and a symbolic link
    stays a link.

    Raises:
        OSError: naming `path`, and before the block runs when `path` can't be written at all.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(_draft_name(target, os.urandom(8).hex()))
    try:
        with _reported_as(path):
            _create_draft(draft, target, private)
        yield draft
        with _reported_as(path):
            with draft.open("ab") as written:
                os.fsync(written.fileno())
            draft.replace(target)
    except OSError as error:
        if error.errno in _OUT_OF_SPACE and error.filename is None:
            error.filename = os.fspath(path)
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def atomic_write(path: StrPath, *, private: bool = False) -> Iterator[TextIO]:
    """Open a UTF-8 text file by way of `atomic_path`. A pipe or device is written directly.

    Line ends are not translated.
    """
    with (
        nullcontext(Path(path)) if _is_special(path) else atomic_path(path, private=private) as draft,
        # Exports can hold half of a surrogate pair, which UTF-8 can't encode.
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield file


def check_writable(path: StrPath) -> None:
    """Raise now the `OSError` that writing `path` would raise later. Nothing is changed."""
    if Path(path).is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), os.fspath(path))
    if not _is_special(path):
        with suppress(InterruptedError), atomic_path(path):
            raise InterruptedError


def remove_drafts(path: StrPath) -> None:
    """Remove what a process that was killed while it wrote `path` has left beside it."""
    target = Path(os.path.realpath(path))
    for draft in target.parent.glob(_draft_name(target, "*")):
        draft.unlink(missing_ok=True)


def _draft_name(target: Path, mark: str) -> str:
    return f".polar-{zlib.crc32(os.fsencode(target.name)):08x}-{mark}.tmp"


def _is_special(path: StrPath) -> bool:
    try:
        return not stat.S_ISREG(Path(path).stat().st_mode)
    except OSError:
        return False


def _create_draft(draft: Path, target: Path, private: bool) -> None:
    """Create `draft` with the permissions that a plain `open(target, "w")` would leave."""
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    mode = 0o600 if private else stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    draft.touch(0o666 if mode is None else mode, exist_ok=False)
    if mode is not None:
        with suppress(OSError):  # Some file systems have no permissions.
            draft.chmod(mode)


@contextmanager
def _reported_as(path: StrPath) -> Iterator[None]:
    """Make an error name the user's path rather than the draft's."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
