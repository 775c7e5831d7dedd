"""Fuzz the readers for some minutes. This is not part of the test suite.

    PYTHONPATH=tests python -m chats.fuzz [--seconds N] [--seed N] [FILE ...]

Any input must give sound messages or a one-line `ChatError`, in time that grows linearly with its length.
The samples of all formats, and any files given, are damaged at random. Failing inputs are kept and named.
"""

import argparse
import json
import random
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from pathlib import Path

from chats.support import SAMPLES, read, to_bytes
from chats.test_chat_damage import FRAGMENTS, WRONG_VALUES, check, slots

from modeling_polar.chats import FORMATS, ChatError

SMALL, GROWTH = 4_000, 8


def damaged(rng, samples):
    data = rng.choice(samples)
    with suppress(ValueError, IndexError):
        if rng.random() < 0.7:
            document = json.loads(data)
            container, key = rng.choice(slots(document))
            container[key] = rng.choice(WRONG_VALUES)
            return json.dumps(document).encode()
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data) + 1)
        insert = rng.choice([b"", b"\xff", rng.choice(FRAGMENTS).encode(), piece(rng, rng.choice(samples))])
        data = data[:at] + insert + data[at + rng.randrange(6) :]
    return data


def piece(rng, data):
    at = rng.randrange(len(data) + 1)
    return data[at : at + rng.choice([1, 2, 5, 20, 80])]


def pumped(rng, samples):
    """A sample in which one piece is repeated, at two lengths."""
    data = rng.choice(samples)
    at = rng.randrange(len(data) + 1)
    unit = (
        rng.choice([data[at : at + rng.randint(1, 60)], piece(rng, data), rng.choice(FRAGMENTS).encode()])
        or b" "
    )
    return [data[:at] + unit * (size // len(unit) + 1) + data[at:] for size in (SMALL, SMALL * GROWTH)]


def seconds(folder, data):
    start = time.process_time()
    with suppress(ChatError):
        read(folder, data)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--seconds", type=float, default=180, help="of CPU time")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    rng, folder = random.Random(options.seed), Path(tempfile.mkdtemp())
    samples = [*map(to_bytes, SAMPLES.values()), *(file.read_bytes() for file in options.files)]
    runs = failures = 0
    while time.process_time() < options.seconds:
        runs += 1
        format = rng.choice([None, None, None, rng.choice(FORMATS)])
        try:
            if runs % 10:
                data = damaged(rng, samples)
                check(folder, data, format)
            else:
                small, data = pumped(rng, samples)
                if seconds(folder, data) > 0.05:
                    short, long = (min(seconds(folder, text) for _ in range(2)) for text in (small, data))
                    assert long < 2.5 * GROWTH * short, f"{short:.3f} s grew to {long:.3f} s"
        except Exception as error:
            failures += 1
            (folder / str(runs)).write_bytes(data)
            print(folder / str(runs), format, repr(error)[:200])
    print(f"{runs:,} inputs, {failures} failures")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
