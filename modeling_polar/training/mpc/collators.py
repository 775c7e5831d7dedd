"""Batches for MPC-BERT's pre-training and its three tasks, from the items of `conversation_examples`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

import torch
from torch import Tensor

from datasets_scripts.corpus import Row

from ...models.modeling_dialogue import IGNORE
from ...models.modeling_mpc_pretraining import LANGUAGE, RESTORATION, SHARED_NODE, STRUCTURE
from ...models.mpc_inputs import Encoding, Turn, TurnLayout, empty_encoding, pad, pad_groups
from ...models.mpc_turn_vectors import TurnVectors
from ..job import SamplingCollator, check_columns
from . import objectives
from .examples import ResponsePool, gold_people

EVALUATION_NEGATIVES = 9


@dataclass
class _Sample:
    """One conversation's four views and their labels."""

    views: list[Encoding] = field(default_factory=lambda: [empty_encoding() for _ in range(4)])
    replies: dict[int, list[int]] = field(default_factory=dict)
    speakers: dict[int, list[int]] = field(default_factory=dict)
    pointers: Sequence[Any] = ()
    restored: Sequence[int] = ()
    shared_node: int = IGNORE
    masked: Sequence[int] = ()
    next_sentence: int = IGNORE


class MpcPreTrainingCollator(SamplingCollator):
    """Samples the objectives named by `layout.config`, afresh in each epoch.

    Args:
        examples: the training set, from which SND and NSP draw their random parts.
        max_replies, max_masked_speakers, max_pointers: samples per conversation for RUR, ISS and PCD.
        max_restored, max_masked: masked tokens per conversation for MSUR and MLM.
        semantic_share: the chance that a training conversation gets each further view: for MSUR, for SND, and
            for MLM with NSP. Less than 1 saves time, and weighs those losses down by as much.
    """

    vectors: TurnVectors | None = None

    def __init__(
        self,
        layout: TurnLayout,
        examples: Sequence[Row],
        *,
        seed: int = 0,
        max_replies: int = 4,
        max_masked_speakers: int = 2,
        max_pointers: int = 2,
        max_restored: int = 30,
        max_masked: int = 25,
        semantic_share: float = 1.0,
    ) -> None:
        super().__init__(seed)
        if not 0 < semantic_share <= 1:
            raise ValueError(f"semantic_share is {semantic_share}; it must be above 0 and at most 1")
        self.layout, self.semantic_share = layout, semantic_share
        self.max_replies, self.max_masked_speakers = max_replies, max_masked_speakers
        self.max_pointers, self.max_restored, self.max_masked = max_pointers, max_restored, max_masked
        self.objectives = set(layout.config.objectives)
        self.responses = ResponsePool(examples)
        self.branches = [
            (example["thread"], branch)
            for example in (examples if "snd" in self.objectives else ())
            for branch in objectives.sub_conversations(layout.turns(example["turns"]))
        ]
        self.mask_token = layout.tokenizer.mask_token_id
        self.words = sorted(set(range(len(layout.tokenizer))) - set(layout.tokenizer.all_special_ids))

    def __call__(self, examples: Sequence[Row]) -> dict[str, Tensor]:
        check_columns(examples, "turns")
        samples = list(map(self._sample, examples))
        batch = _with_vectors(pad_groups([sample.views for sample in samples]), self.vectors)
        turns, tokens = self.layout.config.max_turns, batch["input_ids"].shape[2]
        no_pointers = [[IGNORE] * 2] * 3
        return batch | {
            "reply_labels": matching_labels([sample.replies for sample in samples], turns),
            "speaker_labels": matching_labels([sample.speakers for sample in samples], turns),
            "pointer_labels": _filled(
                [sample.pointers for sample in samples], max(self.max_pointers, 1), no_pointers
            ),
            "restoration_labels": _filled([sample.restored for sample in samples], tokens),
            "shared_node_labels": torch.tensor([sample.shared_node for sample in samples]),
            "labels": _filled([sample.masked for sample in samples], tokens),
            "next_sentence_labels": torch.tensor([sample.next_sentence for sample in samples]),
        }

    def _sample(self, example: Row) -> _Sample:
        sample, turns = _Sample(), self.layout.turns(example["turns"])
        generator = self.random_for(example["key"], fixed=example["fixed"])
        share = 1.0 if example["fixed"] else self.semantic_share
        self._add_structure(sample, turns, generator)
        if "msur" in self.objectives and generator.random() < share:
            self._add_restoration(sample, turns, generator)
        if "snd" in self.objectives and generator.random() < share:
            self._add_shared_node(sample, turns, generator, example["thread"])
        if self.objectives & {"mlm", "nsp"} and generator.random() < share:
            self._add_language(sample, turns, generator, example["turns"])
        return sample

    def _add_structure(self, sample: _Sample, turns: list[Turn], generator: Random) -> None:
        if "rur" in self.objectives:
            sample.replies = objectives.sample_replies(turns, generator, self.max_replies)
        if "iss" in self.objectives:
            sample.speakers = objectives.sample_speakers(turns, generator, self.max_masked_speakers)
        if "pcd" in self.objectives:
            sample.pointers = objectives.sample_pointers(turns, generator, self.max_pointers)
        if sample.replies or sample.speakers or sample.pointers:
            shown = [
                turn._replace(speaker=0) if i in sample.speakers else turn for i, turn in enumerate(turns)
            ]
            sample.views[STRUCTURE] = self.layout.utterances(shown)

    def _add_restoration(self, sample: _Sample, turns: list[Turn], generator: Random) -> None:
        if shared := [index for index in objectives.shared_turns(turns) if turns[index].tokens]:
            view = sample.views[RESTORATION] = self.layout.utterances(turns)
            turn = generator.choice(shared)
            sample.restored = objectives.mask_turn(
                view, self._text(view), turn, self.mask_token, self.max_restored
            )

    def _add_shared_node(self, sample: _Sample, turns: list[Turn], generator: Random, thread: str) -> None:
        if not (pair := objectives.sub_conversations(turns)):
            return
        sample.shared_node, side = 0, generator.randrange(2)
        drawn = generator.sample(self.branches, min(len(self.branches), 16))
        if others := [branch for source, branch in drawn if source != thread]:
            # True and false pairs have the same speakers and numbers of turns, so only their texts differ.
            other = min(others, key=lambda branch: abs(len(branch) - len(pair[side]) - 0.25))
            pair[side] = pair[side][: len(other)]
            if generator.random() < 0.5:
                texts = zip(pair[side], other, strict=False)
                pair[side], sample.shared_node = [own._replace(tokens=new.tokens) for own, new in texts], 1
        sample.views[SHARED_NODE] = self.layout.pair(*pair)

    def _add_language(
        self, sample: _Sample, turns: list[Turn], generator: Random, window: Sequence[Row]
    ) -> None:
        *context, response = turns
        if "nsp" in self.objectives and context:
            sample.next_sentence = 0
            if generator.random() < 0.5 and (texts := self.responses.sample(generator, window, 1)):
                response, sample.next_sentence = response._replace(tokens=self.layout.tokens(texts[0])), 1
        view = self.layout.pair(context, [response]) if context else self.layout.utterances(turns)
        sample.views[LANGUAGE] = view
        if "mlm" in self.objectives:
            places = self._text(view)
            sample.masked = objectives.mask_tokens(
                view, places, generator, self.mask_token, self.words, self.max_masked
            )

    def _text(self, view: Encoding) -> list[int]:
        return [
            i for i, token in enumerate(view["input_ids"]) if token not in (self.layout.cls, self.layout.sep)
        ]


@dataclass
class MpcMatchingCollator:
    """Batches for the `addressee` or the `speaker` task: each earlier turn by the right person is gold."""

    layout: TurnLayout
    task: str
    vectors: TurnVectors | None = None

    def __call__(self, examples: Sequence[Row]) -> dict[str, Tensor]:
        check_columns(examples, "turns")
        windows, config = [example["turns"] for example in examples], self.layout.config
        gold = [
            {
                index: [j for j in range(index) if turns[j]["speaker"] == person]
                for index, person in gold_people(self.task, turns, last_only=config.gift).items()
            }
            for turns in windows
        ]
        batch = pad([self.layout.utterances(self.layout.turns(turns)) for turns in windows])
        return _with_vectors(batch, self.vectors) | {"labels": matching_labels(gold, config.max_turns)}


class MpcResponseCollator(SamplingCollator):
    """Batches for the `response` task: the true response, then false ones that are given its speaker.

    Training examples get `negatives` of them, new in each epoch; validation examples get the same nine.
    """

    vectors: TurnVectors | None = None

    def __init__(
        self,
        layout: TurnLayout,
        examples: Sequence[Row],
        validation: Sequence[Row] = (),
        *,
        negatives: int = 1,
        seed: int = 0,
    ) -> None:
        super().__init__(seed)
        if negatives < 1:
            raise ValueError(f"negatives is {negatives}; it must be 1 or more")
        self.layout, self.negatives = layout, negatives
        self.training_pool, self.validation_pool = (
            ResponsePool(examples),
            ResponsePool(validation or examples),
        )

    def __call__(self, examples: Sequence[Row]) -> dict[str, Tensor]:
        check_columns(examples, "turns")
        groups, labels = [], []
        for example in examples:
            fixed = example["fixed"]
            pool, count = (
                (self.validation_pool, EVALUATION_NEGATIVES)
                if fixed
                else (self.training_pool, self.negatives)
            )
            texts = pool.sample(self.random_for(example["key"], fixed=fixed), example["turns"], count)
            *context, response = self.layout.turns(example["turns"])
            false = [response._replace(tokens=self.layout.tokens(text)) for text in texts]
            groups.append(self.layout.responses(context, [response, *false]))
            labels.append([1] + [0] * len(false))
        return _with_vectors(pad_groups(groups), self.vectors) | {
            "labels": _filled(labels, max(map(len, labels)))
        }


def matching_labels(gold: Sequence[Mapping[int, list[int]]], turns: int) -> Tensor:
    """(batch, turns, turns), with 1 where turn j is gold for turn i."""
    labels = torch.zeros(len(gold), turns, turns, dtype=torch.long)
    for row, matches in enumerate(gold):
        for index, earlier in matches.items():
            labels[row, index, earlier] = 1
    return labels


def _with_vectors(batch: dict[str, Tensor], vectors: TurnVectors | None) -> dict[str, Tensor]:
    return vectors(batch) if vectors else batch


def _filled(rows: Sequence[Sequence[Any]], length: int, filler: Any = IGNORE) -> Tensor:
    return torch.tensor([[*row, *[filler] * (length - len(row))] for row in rows])
