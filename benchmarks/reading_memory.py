"""The memory that `read_chat` takes at its peak, as a multiple of the file's size, in each format.

    python benchmarks/reading_memory.py [--messages N] [FILE ...]

Without files, the same made-up chat is written in every format. Each file is read in a process of its own,
and the figure is the growth of that process's peak resident memory. It needs Linux.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from modeling_polar.chats import read_chat

ROOT = Path(__file__).parents[1]
WORDS = "the a build is green did you try it again with the new driver and it’s still failing for me"


def made_up_chats(folder: Path, count: int) -> Iterator[Path]:
    """Messages of 55 characters on average, as on IRC. One in twenty has an emoji."""
    sys.path.insert(0, str(ROOT / "tests"))
    from chats.writers import WRITERS, Turn

    rng, start = random.Random(0), datetime(2024, 6, 20, tzinfo=UTC)
    turns = [
        Turn(
            f"user{rng.randrange(50)}",
            " ".join(rng.choices(WORDS.split(), k=rng.randint(2, 22))) + " 👍" * (number % 20 == 0),
            start + timedelta(minutes=number),
        )
        for number in range(count)
    ]
    for format, write in WRITERS.items():
        (folder / format).write_text(write(turns), "utf-8")
        yield folder / format


def memory(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def measure(path: Path) -> None:
    warnings.simplefilter("ignore")
    read_chat(ROOT / "examples" / "chats" / "team.txt")  # Imports are not counted.
    before = memory("VmRSS")
    count, size = len(read_chat(path)), path.stat().st_size
    print(
        f"{path.name:16} {size / 1e6:6.1f} MB {count:9,} messages {(memory('VmHWM') - before) / size:5.1f}×"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--messages", type=int, default=50_000)
    options = parser.parse_args()
    if len(options.files) == 1:
        return measure(options.files[0])
    with tempfile.TemporaryDirectory() as folder:
        for path in options.files or made_up_chats(Path(folder), options.messages):
            subprocess.run([sys.executable, __file__, path], check=True)


if __name__ == "__main__":
    main()
