"""How time and memory grow with the length of a chat, on real IRC messages.

    POLAR_DATA=... python benchmarks/scaling.py [--roles] [--json]

Each ratio compares the same messages, met early and late, so that it shows only what the past costs.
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


def probe(stream: Stream, chat: list[dict[str, Any]]) -> tuple[float, float]:
    """The median milliseconds of a push, and the megabytes that the process then holds."""
    latency = statistics.median(seconds(map(stream.push, [message])) for message in chat[:PROBES])
    return 1000 * latency, psutil.Process().memory_info().rss / 1e6


def row(small: float, large: float, unit: str) -> dict[str, Any]:
    return {"ratio": large / small, "small": small, "large": large, "unit": unit}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--roles", action="store_true", help="find roles too, which takes far longer")
    args = parser.parse_args()
    new_stream = partial(Stream, only=None if args.roles else "replies", language="en", int8=True)
    chat, filler = list(chain(*irc_logs("test"))), cycle(chain(*irc_logs("validation")))

    stream = new_stream()
    seconds(stream.extend(islice(filler, EARLY)))
    early = probe(stream, chat)
    between = LATE - EARLY - PROBES
    seconds(stream.extend(tqdm(islice(filler, between), "Filling the stream", between)))
    late = probe(stream, chat)
    short, long = (seconds(new_stream().extend(chat[:1000] * copies)) for copies in (1, 10))

    results = {
        "stream_latency": row(early[0], late[0], f"ms at message {EARLY:,} and {LATE:,}"),
        "stream_memory": row(early[1], late[1], f"MB at message {EARLY:,} and {LATE:,}"),
        "tenfold_log": row(short, long, "s for 1,000 and 10,000 messages"),
    }
    if args.json:
        print(json.dumps(results))
        return
    for key, result in results.items():
        print("{:<16}{ratio:6.2f}x   {small:.1f} and {large:.1f} {unit}".format(key, **result))


if __name__ == "__main__":
    main()
