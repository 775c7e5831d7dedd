"""What the builders share: finding or downloading files, checking them, and noticing edits."""

import hashlib
import os
import tarfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import datasets

Row = dict[str, Any]


class CorpusError(ValueError):
    """A corpus is missing or damaged. The message names the file, the place and the cause."""


class Source(NamedTuple):
    """A GitHub repository at a pinned commit. `POLAR_GITHUB` names a mirror to use in its place."""

    repository: str
    commit: str

    def file(self, path: str, git_blob: str) -> Path:
        """Download one file and compare it with the hash that `git hash-object` gives it."""
        local = self._download(f"raw/{self.commit}/{path}")
        content = local.read_bytes()
        if hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest() != git_blob:
            raise CorpusError(
                f"{path} from {self.repository} has the wrong checksum; delete {local} and retry"
            )
        return local

    def archive(self) -> Path:
        """Download the whole repository. Archives are not reproducible, so `verify` checks their members."""
        return self._download(f"archive/{self.commit}.tar.gz")

    def _download(self, path: str) -> Path:
        url = f"{os.environ.get('POLAR_GITHUB', 'https://github.com')}/{self.repository}/{path}"
        try:
            return Path(datasets.DownloadManager().download(url))
        except Exception as error:  # each HTTP client has errors of its own
            raise CorpusError(f"cannot download {url}; set POLAR_DATA or data_dir to a local copy") from error


def read_tree(path: Path, keep: Callable[[str], bool], *, below_top: bool = True) -> dict[str, bytes]:
    """The files of a folder or a tar archive by relative name; `below_top` skips an archive's top folder."""
    if path.is_dir():
        files = {
            file.relative_to(path).as_posix(): file for file in sorted(path.rglob("*")) if file.is_file()
        }
        return {name: file.read_bytes() for name, file in files.items() if keep(name)}
    contents = {}
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                name = member.name.partition("/")[2] if below_top else member.name
                if member.isfile() and keep(name) and (file := archive.extractfile(member)):
                    contents[name] = file.read()
    except (tarfile.TarError, EOFError, OSError) as error:
        raise CorpusError(f"{path}: not a readable folder or tar archive ({error})") from error
    return contents


def digest(files: Mapping[str, bytes]) -> str:
    """One SHA-256 over the names and contents of many files."""
    lines = (f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def verify(files: Mapping[str, bytes], expected: str, what: str) -> None:
    if digest(files) != expected:
        raise CorpusError(
            f"the download of {what} has the wrong checksum; clear the datasets cache and retry"
        )


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The non-blank lines of a UTF-8 file, counted from 1."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise CorpusError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise CorpusError(f"{path}, line {line}: not UTF-8; save the file as UTF-8") from error
    return ((number, line.rstrip("\r")) for number, line in enumerate(text.split("\n"), 1) if line.strip())


class CorpusBuilder(datasets.GeneratorBasedBuilder):
    """A `datasets` builder whose subclasses give `FEATURES`, `splits` and `rows`."""

    FEATURES: datasets.Features
    LICENSE = ""

    def splits(self) -> list[str]:
        """The splits on offer: with a `data_dir`, those whose files are there."""
        raise NotImplementedError

    def rows(self, split: str) -> Iterator[Mapping[str, Any]]:
        """The rows of one split, with no cache in between."""
        raise NotImplementedError

    @property
    def folder(self) -> Path | None:
        return Path(self.config.data_dir) if self.config.data_dir else None

    def _create_builder_config(self, *args: Any, **kwargs: Any) -> tuple[Any, str]:
        # The stock cache key covers neither the files under `data_dir` nor the builder's code.
        config, key = super()._create_builder_config(*args, **kwargs)
        files = read_tree(Path(__file__).parent, lambda name: name.endswith(".py"))
        if config.data_dir:
            folder = Path(config.data_dir)
            if not folder.exists():
                raise CorpusError(f"{folder}: no such file or folder")
            for file in folder.rglob("*") if folder.is_dir() else [folder]:
                if file.is_file():
                    status = file.stat()
                    files[str(file)] = b"%d %d %d" % (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return config, f"{key}-{digest(files)[:16]}"

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(
            description=self.__doc__ or "", features=self.FEATURES, license=self.LICENSE
        )

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        if not (splits := self.splits()):
            raise CorpusError(f"{self.folder}: holds no file of this corpus")
        return [datasets.SplitGenerator(name=split, gen_kwargs={"split": split}) for split in splits]

    def _generate_examples(self, split: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
        yield from enumerate(self.rows(split))
