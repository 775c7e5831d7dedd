"""Output files that appear whole or not at all."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

StrPath = str | os.PathLike[str]

_OUT_OF_SPACE = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}


@contextmanager
def atomic_write(path: StrPath) -> Iterator[TextIO]:
    """Open a UTF-8 text file that replaces `path` only if the block succeeds.

    An existing file keeps its permissions, a symbolic link stays a link, and a pipe or device is
    written directly. Line ends are not translated.

    Raises:
        OSError: naming `path`, and before the block runs when `path` can't be written at all.
    """
    if _is_special(path):
        with _open(os.open(os.fspath(path), os.O_WRONLY)) as file:
            yield file
        return

    target = Path(os.path.realpath(path))
    draft = target.with_name(f".polar-{os.urandom(8).hex()}.tmp")
    with _reported_as(path):
        file = _open(_create_draft(draft, target))
    try:
        yield file
        with _reported_as(path):
            file.flush()
            os.fsync(file.fileno())
            file.close()
            draft.replace(target)
    except OSError as error:
        if error.errno in _OUT_OF_SPACE and error.filename is None:
            error.filename = os.fspath(path)
        raise
    finally:
        with suppress(OSError):
            file.close()
        draft.unlink(missing_ok=True)


def _is_special(path: StrPath) -> bool:
    try:
        return not stat.S_ISREG(Path(path).stat().st_mode)
    except OSError:
        return False


def _open(file: int) -> TextIO:
    # Exports can hold half of a surrogate pair, which UTF-8 can't encode.
    return os.fdopen(file, "w", encoding="utf-8", errors="backslashreplace", newline="")


def _create_draft(draft: Path, target: Path) -> int:
    """Create `draft` with the permissions that a plain `open(target, "w")` would leave."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    if not target.exists():
        return os.open(draft, flags, 0o666)
    if not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    mode = stat.S_IMODE(target.stat().st_mode)
    descriptor = os.open(draft, flags, mode)
    with suppress(OSError):  # Some file systems have no permissions.
        draft.chmod(mode)
    return descriptor


@contextmanager
def _reported_as(path: StrPath) -> Iterator[None]:
    """Make an error name the user's path rather than the draft's."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
