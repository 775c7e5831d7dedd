"""Runs the GPU tests, mixed-precision training under both Accelerate configs, and the speed benchmark.

    python benchmarks/gpu_check.py

Each check has a time limit, and the limits add up to less than eight minutes. The models and the corpora of
the speed benchmark should be in the cache already, or the corpora under POLAR_DATA.
"""

import json
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import torch

ROOT = Path(__file__).parents[1]


class Check(NamedTuple):
    """Arguments for Python, a limit in seconds, and the folder of the run that they train, if any."""

    name: str
    arguments: list[str]
    limit: int
    run: Path | None = None


def checks(gpus: int, scratch: Path) -> Iterator[Check]:
    yield Check("GPU tests", ["-m", "pytest", "-q", "tests/hub", "tests/training", "-k", "a_gpu"], 110)
    for config in ("ddp", "fsdp"):
        for precision in ("bf16", "fp16"):
            run = scratch / f"{config}-{precision}"
            launch = ["-m", "accelerate.commands.launch", f"--config_file=examples/accelerate/{config}.yaml"]
            launch += [f"--num_processes={min(gpus, 2)}", f"--mixed_precision={precision}"]
            settings = [f"output={run}", "adapter=null", "training.max_steps=8", f"training.{precision}=true"]
            train = ["-m", "modeling_polar.cli", "train", "examples/recipes/own-roles.yaml"]
            train += [f"--set={setting}" for setting in (*settings, "training.learning_rate=1e-4")]
            yield Check(f"{precision} training, {config}.yaml", launch + train, 60, run)
    yield Check("speed", ["benchmarks/speed.py", "--device=cuda"], 110)


def outcome(check: Check) -> tuple[bool, str]:
    """Whether the check passed, and what it printed or what went wrong."""
    try:
        result = subprocess.run(
            [sys.executable, *check.arguments], cwd=ROOT, capture_output=True, text=True, timeout=check.limit
        )
    except subprocess.TimeoutExpired:
        return False, f"stopped after {check.limit} seconds"
    if result.returncode:
        return False, (result.stdout + result.stderr)[-2000:]
    if check.run is None:
        return True, result.stdout[-2000:]
    loss = json.loads((check.run / "trainer_state.json").read_text())["log_history"][-1]["eval_loss"]
    return math.isfinite(loss), f"validation loss {loss:.3f}"


def main() -> None:
    if not (gpus := torch.cuda.device_count()):
        sys.exit("gpu-check needs a CUDA GPU, and torch finds none.")
    rows, failed = [f"On {gpus} x {torch.cuda.get_device_name()}:\n", "| Check | Result | Seconds |"], False
    rows.append("|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for check in checks(gpus, Path(scratch)):
            start = time.monotonic()
            passed, printed = outcome(check)
            print(f"{check.name}:\n{printed}\n", flush=True)
            rows.append(
                f"| {check.name} | {'passed' if passed else 'FAILED'} | {time.monotonic() - start:.0f} |"
            )
            failed |= not passed
    print(*rows, sep="\n")
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
