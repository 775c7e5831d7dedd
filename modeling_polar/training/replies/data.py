"""Reply data for the Trainer: logs with gold parents, cut into chunks and varied to resemble other chats."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from datasets_scripts import Irc
from datasets_scripts.corpus import Row
from tokenization import DialogueTokenizer

from ...chats import read_chat
from ...models import ReplyLinkerConfig
from ...models.modeling_replies import tokenize_messages
from ...models.reply_cues import CueReader, Cues, is_system
from ...models.reply_features import reply_features
from ...models.reply_runner import pad_messages
from ..corpora import builder_rows, corpus_rows, is_corpus
from ..job import SamplingCollator

_CHUNK = 125
# A thinned log may have lost the parents that a teacher finds likely.
_MIN_KEPT_ODDS = 0.3


def read_reply_rows(name: str, split: str = "test") -> list[Row]:
    """Logs from the IRC corpus, from files in its format, or from any chat whose replies have `reply_to`."""
    path = Path(name)
    if is_corpus(name):
        return corpus_rows(name, split)
    if path.is_dir() or path.name.endswith((".raw.txt", ".ascii.txt", ".annotation.txt")):
        return builder_rows(Irc, path, split)
    channels: dict[str, list[Row]] = {}
    for record in read_chat(path):
        channels.setdefault(record.get("channel") or path.name, []).append(dict(record))
    for messages in channels.values():
        place = {message["id"]: index for index, message in enumerate(messages)}
        for index, message in enumerate(messages):
            message["parents"] = [place.get(message.pop("reply_to"), index)]
            message.pop("thread", None)
    return [{"id": channel, "messages": messages} for channel, messages in channels.items()]


@dataclass
class Log:
    """The spoken messages of a log, with parents as indices here.

    `guesses` has a teacher's probabilities for the candidates of the first messages, which nobody labelled.
    """

    cues: list[Cues]
    parents: list[list[int]]
    guesses: Tensor = field(default_factory=lambda: torch.empty(0))
    embeddings: Tensor | None = None

    @cached_property
    def threads(self) -> list[int]:
        threads: list[int] = []
        for number, own in enumerate(self.parents):
            threads.append(threads[own[0]] if own and own[0] < number else number)
        return threads


def first_labelled(parents: Sequence[Sequence[int]]) -> int:
    return next((index for index, own in enumerate(parents) if own), len(parents))


def prepare_log(row: Row, lead_in: int | None) -> Log:
    """The log from `lead_in` messages before its first label, or all of it."""
    reader = CueReader()
    spoken = [index for index, message in enumerate(row["messages"]) if not is_system(message)]
    first = first_labelled([row["messages"][index]["parents"] for index in spoken])
    start = 0 if lead_in is None else max(first - lead_in, 0)
    for index in spoken[:start]:
        reader.remember(row["messages"][index]["speaker"])
    cues = [reader.read(row["messages"][index]) for index in spoken[start:]]
    place = {index: number for number, index in enumerate(spoken[start:])}
    parents = [
        [place[parent] for parent in row["messages"][index]["parents"] if parent in place] for index in place
    ]
    return Log(cues, parents)


def chunks(logs: Sequence[Log], *, fixed: bool = False) -> list[dict[str, Any]]:
    """Examples for `ReplyCollator`: stretches of labelled messages. `fixed` ones are never varied."""
    examples = []
    for number, log in enumerate(logs):
        labelled = [index for index, parents in enumerate(log.parents) if parents]
        for part in np.array_split(labelled, max(round(len(labelled) / _CHUNK), 1)) if labelled else ():
            examples.append(
                {"log": log, "key": number, "start": int(part[0]), "end": int(part[-1]) + 1, "fixed": fixed}
            )
    return examples


class ReplyCollator(SamplingCollator):
    """Batches chunks. IRC is crowded, timed and full of names, so in training it often takes those away.

    Args:
        hide_times, hide_mentions: the share of chunks that lose their timestamps, or many of their names.
        small_groups: the share of chunks cut down to a few of their threads.
    """

    def __init__(
        self,
        tokenizer: DialogueTokenizer,
        config: ReplyLinkerConfig,
        *,
        hide_times: float = 0.15,
        hide_mentions: float = 0.25,
        small_groups: float = 0.25,
        seed: int = 0,
    ) -> None:
        super().__init__(seed)
        self.tokenizer, self.config = tokenizer, config
        self.hide_times, self.hide_mentions, self.small_groups = hide_times, hide_mentions, small_groups

    def __call__(self, examples: list[dict[str, Any]]) -> dict[str, Tensor]:
        rows = [self._row(example) for example in examples]
        texts = [row.pop("texts", None) for row in rows]
        batch = {name: pad_sequence([row[name] for row in rows], batch_first=True) for name in rows[0]}
        if "embeddings" not in batch:
            count = batch["labels"].shape[1]
            padded = [text for row in texts for text in [*row, *[""] * (count - len(row))]]
            tokens = pad_messages(
                tokenize_messages(self.tokenizer, padded, self.config.max_tokens), self.tokenizer.pad_token_id
            )
            batch |= {
                name: torch.from_numpy(value).unflatten(0, (len(rows), count))
                for name, value in tokens.items()
            }
        return batch

    def _row(self, example: dict[str, Any]) -> dict[str, Any]:
        log, window = example["log"], self.config.window
        kept = list(range(max(example["start"] - window, 0), example["end"]))
        cues = [log.cues[index] for index in kept]
        first = example["start"]
        if not example["fixed"]:
            rng = self.random_for((example["key"], example["start"]))
            if rng.random() < self.small_groups:
                kept, first = _few_threads(log, example["start"], example["end"], rng), 0
            cues = self._hide([log.cues[index] for index in kept], rng)
        row: dict[str, Any] = {
            name: torch.from_numpy(value) for name, value in reply_features(cues, window).items()
        }
        text = (
            {"texts": [cue.text for cue in cues]}
            if log.embeddings is None
            else {"embeddings": log.embeddings[kept]}
        )
        return row | text | _targets(log, kept, first, window)

    def _hide(self, cues: list[Cues], rng: random.Random) -> list[Cues]:
        if rng.random() < self.hide_times:
            cues = [cue._replace(minute=None) for cue in cues]
        elif rng.random() < self.hide_times:
            slower = rng.choice([2, 4, 8])
            cues = [cue._replace(minute=cue.minute and cue.minute * slower + 1e6) for cue in cues]
        if rng.random() < self.hide_mentions:
            share = rng.choice([0.5, 0.8, 1.0])
            cues = [
                cue._replace(mentions={}, stranger=False) if rng.random() < share else cue for cue in cues
            ]
        return cues


def _targets(log: Log, kept: list[int], first: int, window: int) -> dict[str, Tensor]:
    """The gold and the teachers' labels of the `kept` messages from `first` on, among those messages."""
    candidates = np.arange(len(kept))[:, None] - np.arange(window + 1)
    parents = np.where(candidates >= 0, np.array(kept)[candidates.clip(0)], -1)
    labels, soft = np.zeros(parents.shape, np.int64), np.zeros(parents.shape, np.float32)
    guesses = log.guesses.numpy()
    for number, index in enumerate(kept):
        if index >= max(first, len(guesses)):
            labels[number] = (parents[number, :, None] == np.array(log.parents[index])).any(1)
        elif index >= first:
            back = index - parents[number]
            odds = guesses[index, back.clip(max=window)] * (parents[number] >= 0) * (back <= window)
            if odds.sum() >= _MIN_KEPT_ODDS:
                soft[number] = odds / odds.sum()
    return {"labels": torch.from_numpy(labels), "soft_labels": torch.from_numpy(soft)}


def _few_threads(log: Log, start: int, end: int, rng: random.Random) -> list[int]:
    """The messages of a quieter channel: threads of the chunk, of which only one to three run at a time."""
    members: dict[int, list[int]] = {}
    for index in range(end):
        members.setdefault(log.threads[index], []).append(index)
    threads = [
        thread[-_CHUNK:] for thread in members.values() if thread[-1] >= start and log.parents[thread[-1]]
    ]
    threads.sort(key=lambda thread: -(rng.random() ** (1 / len(thread))))
    at_once = rng.choice([1, 1, 2, 3])
    chosen: list[list[int]] = []
    for thread in threads:
        if sum(other[0] < thread[-1] and thread[0] < other[-1] for other in chosen) < at_once:
            chosen.append(thread)
    return sorted(index for thread in chosen for index in thread)[-_CHUNK - 50 :]
