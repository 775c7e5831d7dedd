"""Whole processes of `polar analyze`, today's code against version 0.1, with the models cached.

    python benchmarks/against_release.py LOG [--json]

LOG is an IRC log, of which the first 1,500 lines are read. Version 0.1 comes from this repository's history
and runs in the same environment. The two take turns, and each counts its median run after a warm-up.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "bb5538c"
SAMPLE = str(ROOT / "examples" / "chats" / "team.txt")
LINES = 1500


def run(code: Path, arguments: list[str]) -> tuple[float, float]:
    """The seconds and the peak megabytes of one process."""
    command = [sys.executable, "-m", "modeling_polar.cli", "analyze", *arguments]
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=code,
            env=os.environ | {"PYTHONPATH": str(code)},
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            errors.seek(0)
            sys.exit(errors.read().decode())
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def compare(release: Path, warm_up: list[str], arguments: list[str], repeats: int) -> dict[str, float]:
    for code in (release, ROOT):
        run(code, warm_up)
    runs = [(*run(release, arguments), *run(ROOT, arguments)) for _ in range(repeats)]
    old, old_memory, new, new_memory = map(statistics.median, zip(*runs, strict=True))
    return {"ratio": old / new, "seconds": new, "mb": new_memory, "old_seconds": old, "old_mb": old_memory}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--repeats", type=int, default=1, help="of the long run; the short one has four more")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        release, log = Path(scratch), Path(scratch) / "log.txt"
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, stdout=subprocess.PIPE)
        subprocess.run(["tar", "-x"], cwd=release, check=True, input=archive.stdout)
        log.write_bytes(b"".join(args.log.read_bytes().splitlines(keepends=True)[:LINES]))
        quick = [SAMPLE, "--only", "replies", "--int8"]
        results = {
            "first_answer": compare(release, quick, quick, args.repeats + 4),
            "long_log": compare(release, [SAMPLE], [str(log)], args.repeats),
        }
    if args.json:
        print(json.dumps(results))
        return
    line = "{:<14}{ratio:5.2f}x   {seconds:.1f} s, {mb:.0f} MB against {old_seconds:.1f} s, {old_mb:.0f} MB"
    for key, row in results.items():
        print(line.format(key, **row))


if __name__ == "__main__":
    main()
