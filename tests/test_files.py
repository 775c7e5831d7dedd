import errno
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from modeling_polar.views import atomic_write


def test_the_file_appears_only_on_success(tmp_path: Path) -> None:
    path = tmp_path / "out.txt"
    with atomic_write(path) as file:
        file.write("你好\n\ud83d")
        assert not path.exists()
    assert path.read_bytes() == "你好\n\\ud83d".encode()
    assert list(tmp_path.iterdir()) == [path]


def test_an_interruption_keeps_the_old_file(tmp_path: Path) -> None:
    path = tmp_path / "out.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write("new")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_new_file_has_ordinary_permissions(tmp_path: Path) -> None:
    (tmp_path / "plain").write_text("")
    with atomic_write(tmp_path / "atomic"):
        pass
    assert (tmp_path / "atomic").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_a_link_stays_a_link_and_a_private_file_stays_private(tmp_path: Path) -> None:
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    with atomic_write(link) as file:
        file.write("new")
    assert link.is_symlink()
    assert target.read_text() == "new"
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_a_pipe_is_written_not_replaced(tmp_path: Path) -> None:
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        with atomic_write(pipe) as file:
            file.write("through")
        assert reader.read() == "through"
    assert pipe.is_fifo()


@pytest.mark.parametrize("name", ["missing/out.txt", "file/out.txt", "folder", "x" * 300])
def test_an_unwritable_path_fails_at_once_and_is_named(tmp_path: Path, name: str) -> None:
    (tmp_path / "file").touch()
    (tmp_path / "folder").mkdir()
    with pytest.raises(OSError) as caught, atomic_write(tmp_path / name):
        pytest.fail("the work began")
    assert caught.value.filename == str(tmp_path / name)


def test_a_full_disk_names_the_path(tmp_path: Path) -> None:
    with pytest.raises(OSError, match=r"out\.txt"), atomic_write(tmp_path / "out.txt"):
        raise OSError(errno.ENOSPC, "No space left on device")


def test_importing_the_views_loads_no_library() -> None:
    code = (
        "import sys; from modeling_polar.views import atomic_write;"
        "assert not {'torch', 'rich', 'jinja2'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[1])
