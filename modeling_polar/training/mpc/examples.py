"""Which conversations each task can use, their gold labels, and the drawing of false responses."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from datasets_scripts.conversation_rows import last_turns
from datasets_scripts.corpus import Row

from ...models.mpc_inputs import TurnLayout

UNUSABLE = {
    "addressee": "no addressee who has spoken",
    "speaker": "the last speaker is new",
    "response": "no context",
}


def gold_people(task: str, turns: Sequence[Row], last_only: bool = False) -> dict[int, str]:
    """The person to find, for each turn that is scored: they must have spoken before it."""
    gold = {}
    for index in range(len(turns))[-1 if last_only or task == "speaker" else 0 :]:
        person = turns[index][task]
        talks_to_self = task == "addressee" and person == turns[index]["speaker"]
        if not talks_to_self and any(turn["speaker"] == person for turn in turns[:index]):
            gold[index] = person
    return gold


def usable_rows(task: str, rows: Sequence[Row], dropped: Counter[str], last_only: bool = False) -> list[Row]:
    """The rows that have something to predict. The others are counted in `dropped`."""
    kept = [
        row
        for row in rows
        if (len(row["turns"]) > 1 if task == "response" else gold_people(task, row["turns"], last_only))
    ]
    if len(kept) < len(rows):
        dropped[UNUSABLE[task]] += len(rows) - len(kept)
    return kept


def sample_rows(rows: Sequence[Row], limit: int | None, dropped: Counter[str], seed: int = 0) -> list[Row]:
    """At most `limit` rows, in their order and the same for the same seed."""
    if limit is not None and limit < 1:
        raise ValueError(f"a limit on the number of conversations must be 1 or more, not {limit}")
    if limit is None or len(rows) <= limit:
        return list(rows)
    dropped["outside the sample"] += len(rows) - limit
    return [rows[index] for index in sorted(random.Random(seed).sample(range(len(rows)), limit))]


def without_texts_of(held_out: Sequence[Row], rows: Sequence[Row], dropped: Counter[str]) -> list[Row]:
    """The rows that share no turn of six words or more with `held_out`, whatever its case and punctuation."""

    def long_turns(row: Row) -> set[str]:
        texts = (re.findall(r"\w+", turn["text"].lower()) for turn in row["turns"])
        return {"".join(words) for words in texts if len(words) >= 6}

    seen = set().union(*map(long_turns, held_out))
    kept = [row for row in rows if not seen or seen.isdisjoint(long_turns(row))]
    dropped["text that occurs in the excluded data"] += len(rows) - len(kept)
    return kept


def conversation_examples(
    rows: Sequence[Row], layout: TurnLayout, fixed: bool = False
) -> list[dict[str, Any]]:
    """The items of a dataset for the collators: each row's last `max_turns` turns.

    `input_ids` lets the Trainer group by length. With `fixed`, for validation, each epoch samples the same.
    """
    examples = []
    for number, row in enumerate(rows):
        turns = last_turns(row["turns"], layout.config.max_turns)
        tokens = layout.utterances(layout.turns(turns))["input_ids"]
        examples.append({**row, "turns": turns, "input_ids": tokens, "key": number, "fixed": fixed})
    return examples


class ResponsePool:
    """The distinct last turns of some conversations, from which false responses are drawn."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.texts = list(dict.fromkeys(row["turns"][-1]["text"] for row in rows))

    def sample(self, generator: random.Random, turns: Sequence[Row], count: int) -> list[str]:
        """`count` texts that the conversation does not hold, or fewer if the pool has no more."""
        own = {turn["text"] for turn in turns}
        drawn = generator.sample(self.texts, min(count + len(own), len(self.texts)))
        return [text for text in drawn if text not in own][:count]
