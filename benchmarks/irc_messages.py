"""Real messages for the benchmarks."""

from typing import Any

from modeling_polar.training.corpora import corpus_rows


def irc_logs(split: str) -> list[list[dict[str, Any]]]:
    """The spoken messages of each log, without their labels."""
    return [
        [{key: m[key] for key in ("speaker", "text", "timestamp")} for m in log["messages"] if m["speaker"]]
        for log in corpus_rows(f"irc:{split}")
    ]
