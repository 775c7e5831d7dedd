"""How time and memory grow with the length of a chat, on real IRC messages.

    POLAR_DATA=... python benchmarks/scaling.py [--roles] [--json]

Each ratio compares the same messages, met early and late, so that it shows only what the past costs. A young
and an old stream take turns at the pushes, as a machine's speed drifts while the old one fills.
"""

import argparse
import json
import statistics
import time
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import chain, cycle, islice
from typing import Any

import psutil
from irc_messages import irc_logs
from tqdm import tqdm

from modeling_polar import Stream

EARLY, LATE, PROBES = 1_000, 100_000, 300


def seconds(results: Iterator[Any]) -> float:
    start = time.process_time()
    deque(results, maxlen=0)
    return time.process_time() - start


def latencies(streams: list[Stream], messages: list[dict[str, Any]]) -> list[float]:
    """Each stream's median milliseconds for a push."""
    times = [[seconds(map(stream.push, [message])) for stream in streams] for message in messages]
    return [1000 * statistics.median(own) for own in zip(*times, strict=True)]


def megabytes() -> float:
    return psutil.Process().memory_info().rss / 1e6


def row(small: float, large: float, unit: str) -> dict[str, Any]:
    return {"ratio": large / small, "small": small, "large": large, "unit": unit}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--roles", action="store_true", help="find roles too, which takes far longer")
    args = parser.parse_args()
    new_stream = partial(Stream, only=None if args.roles else "replies", language="en", int8=True)
    chat, filler = list(chain(*irc_logs("test"))), cycle(chain(*irc_logs("validation")))

    young, old = new_stream(), new_stream()
    opening = list(islice(filler, EARLY))
    for stream in (young, old):
        seconds(stream.extend(opening))
    memory = [megabytes()]
    seconds(old.extend(tqdm(islice(filler, LATE - EARLY), "Filling the stream", LATE - EARLY)))
    memory.append(megabytes())
    early, late = latencies([young, old], chat[:PROBES])
    short, long = (seconds(new_stream().extend(chat[:1000] * copies)) for copies in (1, 10))

    results = {
        "stream_latency": row(early, late, f"ms at message {EARLY:,} and {LATE:,}"),
        "stream_memory": row(memory[0], memory[1], f"MB at message {EARLY:,} and {LATE:,}"),
        "tenfold_log": row(short, long, "s for 1,000 and 10,000 messages"),
    }
    if args.json:
        print(json.dumps(results))
        return
    for key, result in results.items():
        print("{:<16}{ratio:6.2f}x   {small:.1f} and {large:.1f} {unit}".format(key, **result))


if __name__ == "__main__":
    main()
