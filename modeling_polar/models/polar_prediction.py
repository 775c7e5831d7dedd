"""Runs POLar over dialogues of any length, in windows and batches. Spans count a dialogue's nodes."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence

from .configuration_polar import PolarConfig
from .modeling_dialogue import DialoguePreTrainedModel, TorchBackend
from .polar_antecedents import Antecedents
from .polar_nodes import NodeFrame
from .polar_sentences import Sentences
from .polar_windows import Window, encode_window, split_windows
from .text_batching import batches_by_length
from .text_tokenizer import TurnTokenizer

_BATCH_TOKENS = 1536
# In int8 the steps between the products weigh more, and they are quickest while a batch fits the cache.
_BATCH_VALUES = 200_000

_Work = tuple[int, Window, dict[str, Any]]  # a request's number, one of its windows, and that window's inputs


class Request(NamedTuple):
    """
    Args:
        turns: `{speaker, words}` mappings.
        predicates: the (start, end) nodes to label, or None to find them.
        first: the first node at which to look for predicates.
    """

    turns: Sequence[Mapping[str, Any]]
    predicates: Sequence[tuple[int, int]] | None = None
    first: int = 0


class Prediction(NamedTuple):
    """`frames` in the order of the request or of the text; `found` has each node that seems a predicate."""

    frames: list[NodeFrame]
    found: list[int]


class _Plan:
    """The predicates to tag in one window, given each node's odds of being a verb or another predicate.

    `slots` counts the window's nodes: first those asked for, then the verbs that only supply antecedents.
    """

    def __init__(
        self,
        request: Request,
        window: Window,
        verb: list[float],
        other: list[float],
        threshold: float,
        all_predicates: bool,
        config: PolarConfig,
    ) -> None:
        nodes = self.nodes = window.nodes
        self.odds = [first + second for first, second in zip(verb, other, strict=True)]
        likely = [i for i in range(len(nodes)) if self.odds[i] > threshold]
        own = {nodes[i]: i for i in range(window.first, len(nodes)) if nodes[i] >= request.first}
        first = min(own.values())
        self.found = [nodes[i] for i in likely if i >= first]
        wanted = request.predicates
        if wanted is None:
            wanted = [
                (nodes[i], nodes[i] + 1)
                for i in likely
                if i >= first and (all_predicates or verb[i] > other[i])
            ]
        self.asked = {
            (start, end): (own[start], own.get(end - 1, own[start]) + 1)
            for start, end in wanted
            if start in own
        }
        self.slots = list(self.asked.values())
        self.config, self.turns = config, window.turns
        self.antecedents = Antecedents(self.sentences, first) if config.link_pronouns and self.slots else None
        if self.antecedents:
            covered = {i for start, end in self.slots for i in range(start, end)}
            verbs = (i for i in likely if verb[i] > other[i] and i not in covered)
            self.slots += [(i, i + 1) for i in verbs if self.antecedents.needs(i)]

    @cached_property
    def sentences(self) -> Sentences:
        return Sentences(self.turns)

    def frames(self, rows: list[list[int]], scores: list[float]) -> dict[tuple[int, int], NodeFrame]:
        """The frames asked for, in the dialogue's nodes, from the model's rows for this window."""
        tagged: list[NodeFrame] = [
            {"start": start, "end": end, "score": self.odds[start], "arguments": []}
            for start, end in self.slots
        ]
        for (slot, role, start, end), score in zip(rows, scores, strict=True):
            if slot >= 0:
                tagged[slot]["arguments"].append(
                    {"role": self.config.roles[role], "start": start, "end": end, "score": score}
                )
        if self.config.within_sentences:
            for frame in tagged:
                self.sentences.confine(frame)
        if self.antecedents:
            self.antecedents.link(tagged)
        return {
            (start, end): {
                "start": start,
                "end": end,
                "score": frame["score"],
                "arguments": [
                    span | {"start": self.nodes[span["start"]], "end": self.nodes[span["end"] - 1] + 1}
                    for span in frame["arguments"]
                ],
            }
            for (start, end), frame in zip(self.asked, tagged, strict=False)
        }


def predict_roles(
    model: DialoguePreTrainedModel,
    tokenizer: TurnTokenizer,
    requests: Sequence[Request],
    *,
    all_predicates: bool = False,
    threshold: float = 0.5,
    progress: Callable[[float], None] | None = None,
) -> list[Prediction]:
    """Label the given predicates, or else the verbs found; `all_predicates` adds nouns and adjectives."""
    work = [
        (number, window, encode_window(tokenizer, window, model.config))
        for number, request in enumerate(requests)
        for window in split_windows(tokenizer, request.turns, model.config.max_tokens)
        if window.nodes[-1] >= request.first
    ]

    @torch.inference_mode()
    def label(batch: list[_Work]) -> list[tuple[int, list[int], dict[tuple[int, int], NodeFrame]]]:
        inputs = [encoding for _, _, encoding in batch]
        dialogues = model.read(**tokenizer.pad(inputs, return_tensors="pt").to(model.device))
        classes = (
            model.predicate_head(dialogues.nodes).float().softmax(-1) * ~dialogues.is_speaker[:, :, None]
        )
        plans = [
            _Plan(requests[number], window, verb, other, threshold, all_predicates, model.config)
            for (number, window, _), (_, verb, other) in zip(
                batch, classes.transpose(1, 2).tolist(), strict=True
            )
        ]
        tables = [torch.tensor([*plan.slots, (-1, -1)], device=model.device) for plan in plans]
        output = model.tag(dialogues, pad_sequence(tables, batch_first=True, padding_value=-1))
        return [
            (number, plan.found, plan.frames(rows, scores))
            for (number, _, _), plan, rows, scores in zip(
                batch, plans, output["arguments"].tolist(), output["scores"].tolist(), strict=True
            )
        ]

    frames: list[dict[tuple[int, int], NodeFrame]] = [{} for _ in requests]
    found: list[list[int]] = [[] for _ in requests]
    lengths = [len(encoding["input_ids"]) for _, _, encoding in work]
    budget = _BATCH_TOKENS if model.backend is None else _BATCH_VALUES // model.config.hidden_size
    backend = model.backend or TorchBackend(model)
    # Largest first, so that batches which run side by side end at about the same time.
    batches = sorted(
        batches_by_length(lengths, model.device.type, budget, padding=0.03, slack=3),
        key=lambda batch: -len(batch) * lengths[batch[0]],
    )
    for windows in backend.map(label, [[work[index] for index in batch] for batch in batches]):
        for number, nodes, by_span in windows:
            found[number] += nodes
            frames[number] |= by_span
        if progress:
            progress(len(windows) / len(work))
    return [
        Prediction(
            [by_span[span] for span in (sorted(by_span) if r.predicates is None else r.predicates)],
            sorted(nodes),
        )
        for r, by_span, nodes in zip(requests, frames, found, strict=True)
    ]
