"""Reply data for the Trainer: logs cut into stretches, and their batches."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from datasets_scripts.logs import ROOM
from tokenization import DialogueTokenizer

from ...models.configuration_replies import ReplyLinkerConfig
from ...models.modeling_replies import tokenize_messages
from ...models.reply_cues import ACTS, BY_BOT, HAS_BOT, Cues
from ...models.reply_features import reply_features
from ...models.reply_runner import pad_messages
from ..job import SamplingCollator, check_columns
from .logs import Log
from .variations import Variations

# A thinned log may have lost the parents that a teacher finds likely.
_MIN_KEPT_ODDS = 0.3


class Stretch(NamedTuple):
    """The messages of a log from `start` to `end`, which follow unscored ones from `lead` on."""

    log: Log
    lead: int
    start: int
    end: int


class Example(TypedDict):
    """Stretches that lie end to end in one row of a batch. A `fixed` example is never varied."""

    stretches: list[Stretch]
    key: int
    fixed: bool


def stretches_of(logs: Sequence[Log], size: int, lead_in: int) -> list[Stretch]:
    """The labelled part of each log, in pieces of about `size` messages."""
    stretches = []
    for log in logs:
        if labelled := log.labelled():
            span = np.arange(labelled[0], labelled[-1] + 1)
            for part in np.array_split(span, max(round(len(span) / size), 1)):
                if np.isin(part, labelled).any():
                    stretches.append(
                        Stretch(log, max(int(part[0]) - lead_in, 0), int(part[0]), int(part[-1]) + 1)
                    )
    return stretches


def repeated(stretches: Sequence[Stretch], times: float) -> list[Stretch]:
    """Each stretch `times` times; a fraction takes that share of them, the same ones in every run."""
    order = random.Random(0).sample(list(stretches), len(stretches))
    return [order[index % len(order)] for index in range(max(round(times * len(order)), bool(order)))]


def examples_of(stretches: Sequence[Stretch], pack: int = 0, *, fixed: bool = False) -> list[Example]:
    """Examples for `ReplyCollator`, each of which takes stretches until it has `pack` messages."""
    examples: list[Example] = []
    size = pack
    for stretch in random.Random(0).sample(list(stretches), len(stretches)):
        if size >= pack:
            examples.append({"stretches": [], "key": len(examples), "fixed": fixed})
            size = 0
        examples[-1]["stretches"].append(stretch)
        size += stretch.end - stretch.lead
    return examples


class ReplyCollator(SamplingCollator):
    """Batches examples, and varies those for training."""

    def __init__(
        self, tokenizer: DialogueTokenizer, config: ReplyLinkerConfig, variations: Variations, seed: int = 0
    ) -> None:
        super().__init__(seed)
        self.tokenizer, self.config, self.variations = tokenizer, config, variations

    def __call__(self, examples: list[Example]) -> dict[str, Tensor]:
        check_columns(examples, *Example.__required_keys__)
        rows, texts = zip(*map(self._row, examples), strict=True)
        batch = {name: pad_sequence([row[name] for row in rows], batch_first=True) for name in rows[0]}
        if "embeddings" not in batch:
            count = batch["labels"].shape[1]
            padded = [text for row in texts for text in [*row, *[""] * (count - len(row))]]
            messages = tokenize_messages(self.tokenizer, padded, self.config.max_tokens)
            for name, value in pad_messages(messages, self.tokenizer.pad_token_id).items():
                batch[name] = torch.from_numpy(value).unflatten(0, (len(rows), count))
        return batch

    def _row(self, example: Example) -> tuple[dict[str, Tensor], list[str]]:
        """No candidate reaches back into the stretch before, as each has its features made alone."""
        window, rng = self.config.window, self.random_for(example["key"])
        parts, texts = [], []
        for log, lead, first, end in example["stretches"]:
            kept, cues = list(range(lead, end)), log.cues[lead:end]
            if not example["fixed"]:
                kept, cues, first = self.variations.vary(log, kept, first, rng)
            arrays = reply_features(cues, window, details=self.config.third_pass)
            arrays |= link_targets(log, kept, first, window)
            if self.config.third_pass:
                arrays |= _other_targets(log, kept, cues, first, window)
            part = {name: torch.from_numpy(value) for name, value in arrays.items()}
            parts.append(part if log.embeddings is None else part | {"embeddings": log.embeddings[kept]})
            texts += [cue.text for cue in cues]
        return {name: torch.cat([part[name] for part in parts]) for name in parts[0]}, texts


def link_targets(log: Log, kept: list[int], first: int, window: int) -> dict[str, Any]:
    """The gold and the teachers' parents of the `kept` messages from `first` on, among those messages."""
    candidates = np.arange(len(kept))[:, None] - np.arange(window + 1)
    parents = np.where(candidates >= 0, np.array(kept)[candidates.clip(0)], -1)
    labels, soft = np.zeros(parents.shape, np.int64), np.zeros(parents.shape, np.float32)
    for number, index in enumerate(kept):
        if index >= first and index not in log.guesses:
            labels[number] = (parents[number, :, None] == np.array(log.parents[index])).any(1)
        elif index >= first:
            back = index - parents[number]
            odds = log.guesses[index].numpy()[back.clip(0, window)]
            odds = odds * ((parents[number] >= 0) & (back >= 0) & (back <= window))
            if odds.sum() >= _MIN_KEPT_ODDS:
                soft[number] = odds / odds.sum()
    replies_only = (labels[:, 1:].any(1) & (labels[:, 0] == 0)) & (not log.can_open)
    return {"labels": labels, "soft_labels": soft, "replies_only": replies_only}


def _other_targets(log: Log, kept: list[int], cues: list[Cues], first: int, window: int) -> dict[str, Any]:
    """The right places among the addressee scores, and the possible acts."""
    addressees, acts = np.zeros((len(kept), window + 2), np.int64), np.zeros((len(kept), len(ACTS)), np.int64)
    for number, (index, cue) in enumerate(zip(kept, cues, strict=True)):
        if index < first:
            continue
        acts[number] = [act in log.acts[index] for act in ACTS]
        if not (wanted := log.addressees[index]):
            continue
        earlier = kept[max(number - window, 0) : number][::-1]
        addressees[number, : len(earlier) + 1] = [ROOM in wanted] + [
            log.cues[other].speaker in wanted
            or (log.cues[other].speaker == cue.speaker and log.addressees[other] == wanted)
            for other in earlier
        ]
        addressees[number, -1] = cue.details[HAS_BOT] and not cue.details[BY_BOT] and log.bot in wanted
    return {"addressee_targets": addressees, "act_targets": acts}
