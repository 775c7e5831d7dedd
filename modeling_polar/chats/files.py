"""Files, standard input, zip archives and folders, opened under the size limits."""

import io
import os
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from . import limits
from .decoding import to_utf8
from .errors import ChatError
from .source import Source

_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError)
# zipfile bounds the memory that a read takes for these methods only.
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# A Messenger download keeps its chats five levels down.
_FOLDER_LEVELS = tuple("*" + "/*" * depth for depth in range(5))


@dataclass
class Bundle:
    """A zip archive or a folder. Only the members that are read count towards the size limit."""

    name: str
    sizes: dict[PurePosixPath, int]
    opener: Callable[[PurePosixPath], IO[bytes]]
    encoding: str | None
    date_order: str | None
    unpacked: int = 0

    def source(self, member: PurePosixPath) -> Source:
        """Read and decode one member."""
        name = _printable(f"{self.name}/{member}")
        self.unpacked += self.sizes[member]
        _check_size(self.sizes[member], name)
        if self.unpacked > limits.UNPACKED_BYTES:
            raise ChatError(
                f"{self.name}: the chats unpack to over the limit of {limits.UNPACKED_BYTES // limits.MIB} "
                "MiB; pick one with --channel, or export a shorter period"
            )
        with _zip_faults(name), self.opener(member) as stream:
            data = stream.read(self.sizes[member])
        return Source(name, to_utf8(data, name, self.encoding), self.date_order)


@contextmanager
def open_chat(
    path: str | os.PathLike[str] | Source | Bundle, encoding: str | None, date_order: str | None
) -> Iterator[Source | Bundle]:
    """Open whatever `path` names; "-" is standard input. What is open already stays so."""
    if isinstance(path, Source | Bundle):
        yield path
        return
    path = os.fspath(path)
    name = "standard input" if path == "-" else _printable(path)
    try:
        with ExitStack() as stack:
            if path != "-" and Path(path).is_dir():
                root = Path(path)
                yield Bundle(name, _list(root), lambda file: (root / file).open("rb"), encoding, date_order)
                return
            stream = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
            if path == "-" or not stream.seekable():
                stream = io.BytesIO(stream.read(limits.FILE_BYTES + 1))
                _check_size(stream.getbuffer().nbytes, name)
            if stream.read(4) in _ZIP_SIGNATURES:
                with _zip_faults(name):
                    archive = stack.enter_context(zipfile.ZipFile(stream))
                entries = _entries(archive, name)
                sizes = {file: entry.file_size for file, entry in entries.items()}
                yield Bundle(name, sizes, lambda file: archive.open(entries[file]), encoding, date_order)
            else:
                size = stream.seek(0, io.SEEK_END)
                _check_size(size, name)
                stream.seek(0)
                yield Source(name, to_utf8(stream.read(size), name, encoding), date_order)
    except OSError as error:
        raise ChatError(f"{name}: can't be read ({error.strerror or error}); check the path") from None


def _entries(archive: zipfile.ZipFile, name: str) -> dict[PurePosixPath, zipfile.ZipInfo]:
    files = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
    if any(entry.compress_type not in _ZIP_METHODS for entry in files):
        raise ChatError(
            f"{name}: the zip's compression method isn't supported; unpack it and give the folder"
        )
    return {file: entry for entry in files if _is_visible(file := PurePosixPath(entry.filename))}


def _list(folder: Path) -> dict[PurePosixPath, int]:
    files = (file for level in _FOLDER_LEVELS for file in folder.glob(level) if file.is_file())
    sizes = {PurePosixPath(file.relative_to(folder).as_posix()): file.stat().st_size for file in files}
    return {file: size for file, size in sizes.items() if _is_visible(file)}


def _is_visible(file: PurePosixPath) -> bool:
    return not any(part.startswith((".", "__MACOSX")) for part in file.parts)


def _printable(name: str) -> str:
    return name if name.isprintable() else repr(name)


def _check_size(size: int, name: str) -> None:
    if size > limits.FILE_BYTES:
        raise ChatError(
            f"{name}: larger than the limit of {limits.FILE_BYTES // limits.MIB} MiB; "
            "split it, or export a shorter period"
        )


@contextmanager
def _zip_faults(name: str) -> Iterator[None]:
    try:
        yield
    except _ZIP_FAULTS:
        raise ChatError(f"{name}: the zip is damaged or encrypted; unpack it, or export it again") from None
