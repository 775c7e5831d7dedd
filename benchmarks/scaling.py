"""How time and memory grow with the length of a chat, on real IRC messages.

    POLAR_DATA=... python benchmarks/scaling.py [--roles] [--json]

Each ratio compares the same messages, met early and late, so that it shows only what the past costs. The
young and the old stream each have a process of their own, so neither pays for the other's memory. They take
turns at the pushes, as a machine's speed drifts while the old one fills.
"""

import argparse
import json
import multiprocessing
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, cycle, islice
from typing import Any

import psutil

from modeling_polar import Stream

EARLY, LATE, PROBES = 1_000, 100_000, 300
_streams: list[Stream] = []  # in each worker process, its one stream


def start(only: str | None) -> None:
    _streams[:] = [Stream(only=only, language="en", int8=True)]


def feed(messages: list[dict[str, Any]]) -> float:
    """The seconds of processor time that this process's stream takes for the messages."""
    begin = time.process_time()
    for _ in _streams[0].extend(messages):
        pass
    return time.process_time() - begin


def megabytes() -> float:
    return psutil.Process().memory_info().rss / 1e6


def row(small: float, large: float, unit: str) -> dict[str, Any]:
    return {"ratio": large / small, "small": small, "large": large, "unit": unit}


def main() -> None:
    # Reading the corpus takes libraries that the measured processes should not load.
    from irc_messages import irc_logs
    from tqdm import tqdm

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--roles", action="store_true", help="find roles too, which takes far longer")
    parser.add_argument("--late", type=int, default=LATE, help="the old stream's age, in whole thousands")
    args = parser.parse_args()
    only = None if args.roles else "replies"
    chat, filler = list(chain(*irc_logs("test"))), cycle(chain(*irc_logs("validation")))
    start(only)  # a first use makes the int8 graphs, which is no part of what is measured
    feed(chat[:10])

    def process() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), start, (only,))

    with process() as young, process() as old:
        opening = list(islice(filler, EARLY))
        for stream in (young, old):
            stream.submit(feed, opening).result()
        for _ in tqdm(range(EARLY, args.late, EARLY), "Filling the stream"):
            old.submit(feed, list(islice(filler, EARLY))).result()
        memory = [stream.submit(megabytes).result() for stream in (young, old)]
        pushes = [
            [stream.submit(feed, [message]).result() for stream in (young, old)] for message in chat[:PROBES]
        ]
    early, late = (1000 * statistics.median(own) for own in zip(*pushes, strict=True))
    logs = []
    for copies in (1, 10):
        with process() as stream:
            logs.append(stream.submit(feed, chat[:1000] * copies).result())

    results = {
        "stream_latency": row(early, late, f"ms at message {EARLY:,} and {args.late:,}"),
        "stream_memory": row(memory[0], memory[1], f"MB at message {EARLY:,} and {args.late:,}"),
        "tenfold_log": row(logs[0], logs[1], "s for 1,000 and 10,000 messages"),
    }
    if args.json:
        print(json.dumps(results))
        return
    for key, result in results.items():
        print("{:<16}{ratio:6.2f}x   {small:.1f} and {large:.1f} {unit}".format(key, **result))


if __name__ == "__main__":
    main()
