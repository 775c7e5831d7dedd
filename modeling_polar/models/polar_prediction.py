"""Runs POLar over dialogues of any length, in windows and batches. Spans count a dialogue's nodes."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple, TypeVar

import torch
from torch.nn.utils.rnn import pad_sequence

from .configuration_polar import PolarConfig
from .modeling_dialogue import DialoguePreTrainedModel, TorchBackend
from .polar_antecedents import Antecedents
from .polar_dictionary import dictionary_verbs
from .polar_links import Links, frames_of, references_of
from .polar_nodes import REPLY, NodeFrame, NodeReference, NodeSpan
from .polar_sentences import Sentences
from .polar_sharing import grow_trees
from .polar_short_replies import short_replies
from .polar_windows import Window, encode_window, split_windows
from .text_batching import batches_by_length
from .text_tokenizer import TurnTokenizer

_BATCH_TOKENS = 1536
# In int8 the steps between the products weigh more, and they are quickest while a batch fits the cache.
_BATCH_VALUES = 200_000
_DICTIONARY_ODDS = 0.5

_Span = TypeVar("_Span", bound=NodeSpan)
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
    """
    Args:
        frames: in the order of the request or of the text.
        found: each node that the model itself takes for a predicate.
        references: what words borrow, also in the turns that are only context.
        implied: by a reply's first node, the earlier frame that it takes over.
    """

    frames: list[NodeFrame]
    found: list[int]
    references: list[NodeReference]
    implied: dict[int, NodeFrame]


class _Plan:
    """The predicates to tag in one window, given each node's odds of being a verb or another predicate.

    `slots` counts the window's nodes: first those asked for, then the verbs that replies take over or
    that only supply antecedents. `references` are the pointer's, or None for a model without one.
    """

    def __init__(
        self,
        request: Request,
        window: Window,
        verb: list[float],
        other: list[float],
        references: list[NodeReference] | None,
        threshold: float,
        all_predicates: bool,
        config: PolarConfig,
    ) -> None:
        nodes = self.nodes = window.nodes
        self.config, self.sentences = config, Sentences(window.turns)
        words = self.sentences.words
        self.odds = [first + second for first, second in zip(verb, other, strict=True)]
        likely = [i for i in range(len(nodes)) if self.odds[i] > threshold]
        verbs = [i for i in likely if verb[i] > other[i]]
        if config.dictionary_verbs and threshold <= _DICTIONARY_ODDS:
            added = list(dictionary_verbs(words, set(likely)))
            likely, verbs = sorted(likely + added), sorted(verbs + added)
            for i in added:
                self.odds[i] = _DICTIONARY_ODDS
        own = {nodes[i]: i for i in range(window.first, len(nodes)) if nodes[i] >= request.first}
        first = min(own.values())
        self.found = [nodes[i] for i in likely if i >= first and verb[i] + other[i] > threshold]
        wanted = request.predicates
        if wanted is None:
            wanted = [(nodes[i], nodes[i] + 1) for i in (likely if all_predicates else verbs) if i >= first]
        self.asked = {
            (start, end): (own[start], own.get(end - 1, own[start]) + 1)
            for start, end in wanted
            if start in own
        }
        self.slots = list(self.asked.values())

        self.links = self.antecedents = None
        if references is None:
            references = list(short_replies(words, verbs, first))
            if config.link_pronouns and (self.slots or references):
                self.antecedents = Antecedents(self.sentences, first)
        else:
            is_verb = [odds > 0.5 for odds in verb]
            is_speaker = [not word for word in words]
            self.links = Links(references, is_verb, is_speaker, self.sentences.numbers, config.roles)
        self.references = references
        self.taken_over: dict[int, int] = {}
        for found in self.references:
            opens_turn = (
                nodes[found["node"]] == nodes[found["node"] - 1] + 1
            )  # and not a long turn's next piece
            if (
                found["kind"] == REPLY
                and found["node"] >= first
                and opens_turn
                and request.predicates is None
            ):
                span = range(found["start"], found["end"])
                self.taken_over[found["node"]] = next((i for i in span if i in verbs), span[0])
        needed = {i for i in verbs if self.antecedents and self.antecedents.needs(i)}
        covered = {i for start, end in self.slots for i in range(start, end)}
        self.slots += [(i, i + 1) for i in sorted(needed.union(self.taken_over.values()) - covered)]

    def prediction(self, rows: list[list[int]], scores: list[float]) -> Prediction:
        """The window's share, in the dialogue's nodes, from the model's rows for it."""
        tagged = frames_of(self.slots, rows, scores, self.config)
        for frame in tagged:
            frame["score"] = self.odds[frame["start"]]
            if self.config.within_sentences:
                self.sentences.confine(frame)
            if self.links:
                self.links.apply(frame)
        references = self.references + (self.antecedents.link(tagged) if self.antecedents else [])
        by_verb = {frame["start"]: frame for frame in tagged}
        return Prediction(
            [
                self._frame(frame) | {"start": start, "end": end}
                for (start, end), frame in zip(self.asked, tagged, strict=False)
            ],
            self.found,
            [
                self._span(found) | {"node": self.nodes[found["node"]]}
                for found in references
                if found["kind"] != REPLY or found["node"] in self.taken_over
            ],
            {self.nodes[node]: self._frame(by_verb[verb]) for node, verb in self.taken_over.items()},
        )

    def _frame(self, frame: NodeFrame) -> NodeFrame:
        return self._span(frame) | {"arguments": [self._span(span) for span in frame["arguments"]]}

    def _span(self, span: _Span) -> _Span:
        moved = copy(span)
        moved["start"], moved["end"] = self.nodes[span["start"]], self.nodes[span["end"] - 1] + 1
        return moved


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
    def label(batch: list[_Work]) -> list[tuple[int, Prediction]]:
        inputs = [encoding for _, _, encoding in batch]
        dialogues = model.read(**tokenizer.pad(inputs, return_tensors="pt").to(model.device))
        classes = (
            model.predicate_head(dialogues.nodes).float().softmax(-1) * ~dialogues.is_speaker[:, :, None]
        )
        references: Sequence[list[NodeReference] | None] = [None] * len(batch)
        if pointed := model.point(dialogues):
            pairs = zip(pointed["references"].tolist(), pointed["reference_scores"].tolist(), strict=True)
            references = [references_of(rows, scores, model.config) for rows, scores in pairs]
        plans = [
            _Plan(requests[number], window, verb, other, found, threshold, all_predicates, model.config)
            for (number, window, _), (_, verb, other), found in zip(
                batch, classes.transpose(1, 2).tolist(), references, strict=True
            )
        ]
        tables = [torch.tensor([*plan.slots, (-1, -1)], device=model.device) for plan in plans]
        output = model.tag(dialogues, pad_sequence(tables, batch_first=True, padding_value=-1))
        return [
            (number, plan.prediction(rows, scores))
            for (number, _, _), plan, rows, scores in zip(
                batch, plans, output["arguments"].tolist(), output["scores"].tolist(), strict=True
            )
        ]

    shares: list[list[Prediction]] = [[] for _ in requests]
    backend = model.backend or TorchBackend(model)
    batches = _batches(model, [encoding for _, _, encoding in work])
    for windows in backend.map(label, [[work[index] for index in batch] for batch in batches]):
        for number, share in windows:
            shares[number].append(share)
        if progress:
            progress(len(windows) / len(work))
    return [_joined(request, own) for request, own in zip(requests, shares, strict=True)]


def _joined(request: Request, windows: Sequence[Prediction]) -> Prediction:
    frames = {(frame["start"], frame["end"]): frame for window in windows for frame in window.frames}
    # A word that is read again as context has less before it, so its surest reference counts.
    every = sorted((found for window in windows for found in window.references), key=lambda r: r["score"])
    references = {(found["node"], found["kind"]): found for found in every}
    return Prediction(
        [frames[span] for span in (sorted(frames) if request.predicates is None else request.predicates)],
        sorted(node for window in windows for node in window.found),
        [references[key] for key in sorted(references)],
        {node: frame for window in windows for node, frame in window.implied.items()},
    )


def _batches(model: DialoguePreTrainedModel, encodings: Sequence[Mapping[str, list[int]]]) -> list[list[int]]:
    """Indices into `encodings`. In torch, windows that start alike go together, to share those turns."""
    groups = [[index] for index in range(len(encodings))]
    lengths = [len(encoding["input_ids"]) for encoding in encodings]
    if model.backend is None:
        trees = grow_trees(
            zip(e["turn_ids"], e["speaker_ids"], e["input_ids"], strict=True) for e in encodings
        )
        groups, lengths = [list(tree.paths) for tree in trees], [tree.size for tree in trees]
    budget = _BATCH_TOKENS if model.backend is None else _BATCH_VALUES // model.config.hidden_size
    # Largest first, so that batches which run side by side end at about the same time.
    batches = sorted(
        batches_by_length(lengths, model.device.type, budget, padding=0.03, slack=3),
        key=lambda batch: -len(batch) * lengths[batch[0]],
    )
    return [[index for group in batch for index in groups[group]] for batch in batches]
