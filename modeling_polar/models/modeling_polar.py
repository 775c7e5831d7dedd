"""POLar (Fei et al., 2022): conversational semantic role labelling with a predicate-oriented latent graph.

Shapes: B dialogues, T tokens, K nodes (words and speaker tokens), P predicates per dialogue, F frames
(the predicates of the whole batch), A arguments per dialogue, H the width of a node.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput, can_return_tuple

from .configuration_polar import PolarConfig
from .modeling_codiabert import CoDiaBertModel
from .modeling_dialogue import IGNORE, Constant, DialoguePreTrainedModel, Part, Tensors, needed, wants_layers
from .pipeline_roles import ConversationalSrlPipeline
from .polar_decoding import Span, decode_spans
from .polar_frame_tagger import FrameTagger
from .polar_links import argument_table, linked_rows
from .polar_pointer import Layout, ReferencePointer
from .polar_spans import RoleSpans
from .text_batching import batches_by_length

# Frames are tagged in groups of similar length with at most this many nodes, to bound padding and memory.
_GROUP_NODES = 2048
# The outputs whose number of rows depends on what was found, and what they are padded with.
_TABLES = {"arguments": IGNORE, "scores": 0, "references": IGNORE, "reference_scores": 0}


@dataclass
class PolarOutput(ModelOutput):
    """
    Args:
        arguments: (B, A, 4) decoded rows of (index into P, role, first node, end node), padded with -100.
            In eval mode only.
        scores: (B, A) the confidence of each row.
        logits: (B, P, K, tags), zero on padding. With `output_logits` only.
        predicate_logits: (B, K, 3) for: no predicate, a verb or copula, another kind of predicate.
        graph: (B, P, K, K) the pruned graphs. With `output_graph` only.
        references: (B, L, 4) the pointer's rows of (node, index into `KINDS`, first node, end node),
            padded with -100. In eval mode only, where `arguments` follows the likely ones.
        reference_scores: (B, L) the probability that a row's phrase holds what its node means.
    """

    loss: Tensor | None = None
    arguments: Tensor | None = None
    scores: Tensor | None = None
    logits: Tensor | None = None
    predicate_logits: Tensor | None = None
    graph: Tensor | None = None
    references: Tensor | None = None
    reference_scores: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


class Dialogues(NamedTuple):
    """A batch after the encoder: its (B, T) token fields, and what is known of its (B, K) nodes.

    `states` is what the pointer reads, if there is one. It ends with `nodes`.
    """

    tokens: dict[str, Tensor]
    pooling: Tensor
    turns: Tensor
    speakers: Tensor
    is_speaker: Tensor
    nodes: Tensor
    states: Tensor | None


class NodeReader(nn.Module):
    """Turns the encoder's token states into nodes, by the mean over each word's tokens."""

    def __init__(self, config: PolarConfig, contextual: bool) -> None:
        super().__init__()
        depth = config.backbone_config.num_hidden_layers
        self.layer_weights = Constant(0.0, depth) if config.layer_mix else None
        self.dropout = nn.Dropout(config.dropout)
        size = config.context_size
        self.project = (
            nn.Sequential(nn.Linear(config.hidden_size, size), nn.LayerNorm(size))
            if contextual
            else nn.Identity()
        )

    def forward(self, layers: tuple[Tensor, ...], pooling: Tensor) -> Tensor:
        states = layers[-1]
        if self.layer_weights is not None:
            weights = (8 * self.layer_weights()).softmax(0)  # the factor lets them move in a short run
            size = states.shape[-1]
            normal = (
                nn.functional.layer_norm(layer, [size], weight.expand(size).to(layer.dtype))
                for layer, weight in zip(layers[1:], weights, strict=True)
            )
            states = reduce(torch.add, normal)
        return self.project(self.dropout(pooling.to(states.dtype) @ states))


class PolarForConversationalSRL(DialoguePreTrainedModel):
    """Finds the predicates of a dialogue, and their arguments in the same and in earlier turns."""

    config: PolarConfig
    pipeline_class = ConversationalSrlPipeline

    def __init__(self, config: PolarConfig) -> None:
        super().__init__(config)
        contextual = config.turn_causal or config.context_layers > 0
        size = config.context_size if contextual else config.hidden_size
        self.encoder = CoDiaBertModel(config, mark_predicates=not config.turn_causal)
        self.reader = NodeReader(config, contextual)
        self.predicate_head = nn.Sequential(nn.Linear(size, size), nn.GELU(), nn.Linear(size, 3))
        self.tagger = FrameTagger(config, size, contextual)
        self.pointer = None
        if config.pointer_size:
            features = len(self._pointer_layers()) * config.hidden_size + size
            self.pointer = ReferencePointer(features, config.pointer_size, config.pointer_dropout)
        self.post_init()

    def _pointer_layers(self) -> list[int]:
        """The layers at a third, two thirds and all of the depth; without `layer_mix`, the last."""
        depth = self.config.backbone_config.num_hidden_layers
        return [-1 - depth * third // 3 for third in (2, 1, 0)] if self.config.layer_mix else [-1]

    @property
    def alpha(self) -> float | None:
        """The learned sparsity of the graph, if it is pruned."""
        pruning = getattr(self.tagger.graph, "pruning", None)
        return None if pruning is None else float(pruning.alpha.detach())

    def named_rows(self) -> dict[str, Sequence[str]]:
        tags = ["O", *(f"{place}-{role}" for role in self.config.roles for place in "BI")]
        return super().named_rows() | {"tagger.classifier": tags}

    def parts(self) -> dict[str, Part]:
        def tag(**inputs: Tensor) -> Tensors:
            logits, edges = self.tagger(**inputs)
            return {"logits": logits} if edges is None else {"logits": logits, "graph": edges}

        def example(batch: int, length: int) -> Tensors:
            offset = torch.arange(length).repeat(batch, 1) - 2
            return {
                "nodes": torch.zeros(batch, length, self.tagger.classifier.in_features),
                "offset": offset,
                "turns_back": offset.abs(),
                "voice": offset.abs() % 4,
                "mask": torch.ones(batch, length, dtype=torch.bool),
            }

        return super().parts() | {"tagger": Part(tag, example)}

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        speaker_ids: Tensor | None = None,
        turn_ids: Tensor | None = None,
        node_ids: Tensor | None = None,
        predicates: Tensor | None = None,
        labels: Tensor | None = None,
        predicate_labels: Tensor | None = None,
        output_logits: bool = False,
        output_graph: bool = False,
        reference_targets: Tensor | None = None,
        known_kinds: Tensor | None = None,
        states: Tensor | None = None,
        **options: Any,
    ) -> PolarOutput:
        """
        Args:
            input_ids, attention_mask, speaker_ids, turn_ids, node_ids: (B, T), from `DialogueTokenizer`.
            predicates: (B, P, 2) first and end node of each predicate, padded with negative numbers.
                Without it, only `predicate_logits` is returned.
            labels: (B, A, 4) gold rows like `PolarOutput.arguments`. A row whose first node is negative
                lies outside the input: it adds no loss, and measures count it as a miss.
            predicate_labels: (B, K) the classes of `PolarOutput.predicate_logits`, or -100.
            reference_targets: (B, L, 4) gold rows like `PolarOutput.references`. Rows of one node and
                kind are alternatives, and a negative first node stands for a phrase outside the input.
            known_kinds: (B, K) for how many of `KINDS` a node without such a row borrows nothing; by
                default, for all.
            states: `read`'s earlier result for this batch, which spares a frozen encoder its work.
        """
        input_ids, attention_mask, speaker_ids, turn_ids, node_ids = needed(
            input_ids=options.get("inputs_embeds") if input_ids is None else input_ids,
            attention_mask=attention_mask,
            speaker_ids=speaker_ids,
            turn_ids=turn_ids,
            node_ids=node_ids,
        )
        dialogues = self.read(input_ids, attention_mask, speaker_ids, turn_ids, node_ids, states)
        output: dict[str, Any] = {}  # the fields of `PolarOutput` differ in type
        if states is not None and predicates is None and predicate_labels is None:
            output |= self.point(dialogues, reference_targets, known_kinds)
            return PolarOutput(**output)
        predicate_logits = self.predicate_head(dialogues.nodes)
        if predicates is not None:
            output |= self.tag(dialogues, predicates, labels, output_logits, output_graph)
        if predicate_labels is not None:
            found = _summed_loss(predicate_logits, predicate_labels) / len(input_ids)
            output["loss"] = output.get("loss", 0) + found
        if reference_targets is not None or not self.training:
            pointed = self.point(dialogues, reference_targets, known_kinds)
            if "loss" in pointed:
                pointed["loss"] = pointed["loss"] + output.get("loss", 0)
            output |= pointed
        if predicates is not None and "references" in output:
            is_verb = predicate_logits.argmax(-1) == 1
            output |= linked_rows(output, predicates, is_verb, dialogues.is_speaker, self.config)
        return self._output(dialogues, output | {"predicate_logits": predicate_logits}, options)

    def _output(self, dialogues: Dialogues, fields: dict[str, Any], options: dict[str, Any]) -> PolarOutput:
        """Adds the layers that `options` ask for and, for `DataParallel`, fills tables up to their limit."""
        if hasattr(self, "_is_replica"):
            rows = dialogues.turns.shape[1] ** 2
            for name in fields.keys() & _TABLES:
                padding = (0, 0) * (fields[name].ndim - 2) + (0, rows - fields[name].shape[1])
                fields[name] = nn.functional.pad(fields[name], padding, value=_TABLES[name])
        if not wants_layers(options):
            return PolarOutput(**fields)
        flags = {name: options.get(name, False) for name in ("output_hidden_states", "output_attentions")}
        layers = self.encoder(**dialogues.tokens, turn_causal=True, **flags)
        return PolarOutput(**fields, hidden_states=layers.hidden_states, attentions=layers.attentions)

    def point(
        self, dialogues: Dialogues, labels: Tensor | None = None, known_kinds: Tensor | None = None
    ) -> dict[str, Tensor]:
        """The fields of `PolarOutput` that come from the pointer, if the model has one."""
        if self.pointer is None:
            if labels is not None:
                raise ValueError("reference_targets need a model with a pointer; set pointer_size")
            return {}
        layout = Layout(dialogues.turns, dialogues.speakers, dialogues.is_speaker)
        output: dict[str, Tensor] = self.pointer(dialogues.states, layout, labels, known_kinds)
        if "reference_scores" in output:
            output["reference_scores"] **= self.config.pointer_exponent
        return output

    def read(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        speaker_ids: Tensor,
        turn_ids: Tensor,
        node_ids: Tensor,
        states: Tensor | None = None,
    ) -> Dialogues:
        """Encode each dialogue once, turn-causally. Under the paper's encoding this only finds predicates."""
        tokens = {
            "input_ids" if input_ids.ndim == 2 else "inputs_embeds": input_ids,
            "attention_mask": attention_mask,
            "speaker_ids": speaker_ids,
            "turn_ids": turn_ids,
        }
        index = torch.arange(self.id_count(node_ids), device=node_ids.device)
        member = node_ids[:, None] == index[:, None]
        first = member.int().argmax(-1)
        turns = turn_ids.gather(1, first).masked_fill(~member.any(-1), -1)
        is_speaker = (turns != turns.roll(1, 1)) | (index < 2)
        pooling = member / member.sum(-1, keepdim=True).clamp(min=1)
        if states is not None:
            states = states.to(self.dtype)
            nodes = states[:, :, -self.tagger.classifier.in_features :]
        else:
            layers = self._encode(turn_causal=True, **tokens)
            nodes = self.reader(layers, pooling)
            if self.pointer is not None:
                words = [pooling.to(layers[i].dtype) @ layers[i] for i in self._pointer_layers()]
                normal = [nn.functional.layer_norm(layer, layer.shape[-1:]) for layer in words]
                states = torch.cat([*normal, nodes], -1)
        return Dialogues(tokens, pooling, turns, speaker_ids.gather(1, first), is_speaker, nodes, states)

    def encode_nodes(self, pooling: Tensor, **inputs: Any) -> Tensor:
        """(B, K, H) nodes, given the (B, K, T) share of each token in each node."""
        return self.reader(self._encode(**inputs), pooling)

    def _encode(self, **inputs: Any) -> tuple[Tensor, ...]:
        output = self.encoder(output_hidden_states=self.config.layer_mix, **inputs)
        return output.hidden_states or (output.last_hidden_state,)

    def tag(
        self,
        dialogues: Dialogues,
        predicates: Tensor,
        labels: Tensor | None = None,
        output_logits: bool = False,
        output_graph: bool = False,
    ) -> dict[str, Tensor]:
        """The fields of `PolarOutput` that depend on the predicates."""
        size, slots = predicates.shape[:2]
        width = dialogues.turns.shape[1]
        output = {}
        if output_logits:
            output["logits"] = dialogues.nodes.new_zeros(size, slots, width, 1 + 2 * len(self.config.roles))
        if output_graph and self.config.latent_graph:
            output["graph"] = dialogues.nodes.new_zeros(size, slots, width, width)
        if labels is not None:
            targets = _bio_tags(labels, slots, width)
            output["loss"] = 0 * dialogues.nodes.float().sum()  # differentiable even with no predicate
        found: list[list[tuple[float, ...]]] = [[] for _ in range(size)]

        for row, slot, length in _groups(dialogues.turns, predicates):
            logits, edges, taggable = self._tag_group(dialogues, row, predicates[row, slot], length)
            if output_logits:
                output["logits"][row, slot, :length] = (logits * taggable[:, :, None]).to(output["logits"])
            if "graph" in output and edges is not None:
                output["graph"][row, slot, :length, :length] = edges.to(output["graph"])
            is_speaker = dialogues.is_speaker[row, :length]
            masks = taggable, ~is_speaker & ~is_speaker.roll(1, 1)
            if labels is not None:
                output["loss"] = (
                    output["loss"] + self._loss(logits, targets[row, slot, :length], *masks) / size
                )
            if not self.training:
                frames = self._decode(logits.detach(), *masks)
                for dialogue, predicate, spans in zip(row.tolist(), slot.tolist(), frames, strict=True):
                    found[dialogue] += [(predicate, *span) for span in spans]
        if not self.training:
            output |= argument_table(found, predicates.device)
        return output

    def _loss(self, logits: Tensor, tags: Tensor, taggable: Tensor, continues: Tensor) -> Tensor:
        if self.config.span_softmax:
            return RoleSpans(logits, taggable, continues).loss(tags)
        return _summed_loss(logits, tags.masked_fill(~taggable, IGNORE))

    def _decode(self, logits: Tensor, taggable: Tensor, continues: Tensor) -> list[list[Span]]:
        if self.config.span_softmax:
            return RoleSpans(logits, taggable, continues).decode(self.config.outside_penalty)
        return decode_spans(
            *(value.cpu().numpy() for value in (logits.float().log_softmax(-1), taggable, continues)),
            outside_penalty=self.config.outside_penalty,
            unique_roles=self.config.unique_roles,
        )

    def _tag_group(
        self, dialogues: Dialogues, row: Tensor, spans: Tensor, length: int
    ) -> tuple[Tensor, Tensor | None, Tensor]:
        """Tag scores, graphs and taggable nodes for the (F, 2) predicates of the dialogues in `row`."""
        start, end = spans[:, :1], spans[:, 1:]
        index = torch.arange(length, device=spans.device)
        offset = (index - start).clamp(max=0) + (index - end + 1).clamp(min=0)
        turns, speakers = dialogues.turns[row, :length], dialogues.speakers[row, :length]
        turn = turns.gather(1, start)
        mask = (turns >= 0) & (turns <= turn)
        voice = (speakers == speakers.gather(1, start)) + 2 * dialogues.is_speaker[row, :length]
        if self.config.turn_causal:
            nodes = dialogues.nodes[:, :length].index_select(0, row)
        else:
            visible = dialogues.tokens["attention_mask"][row] * (dialogues.tokens["turn_ids"][row] <= turn)
            used = int(visible.sum(1).max())
            tokens = {name: value[row, :used] for name, value in dialogues.tokens.items()}
            pooling = dialogues.pooling[row, :length, :used]
            marked = ((pooling > 0) & (offset == 0)[:, :, None]).any(1).long()
            nodes = self.encode_nodes(
                pooling, **tokens | {"attention_mask": visible[:, :used]}, predicate_ids=marked
            )
        output = self.run_part(
            "tagger", nodes=nodes, offset=offset, turns_back=turn - turns, voice=voice, mask=mask
        )
        return output["logits"], output.get("graph"), mask & (offset != 0)


def _groups(turns: Tensor, predicates: Tensor) -> Iterator[tuple[Tensor, Tensor, int]]:
    """Dialogue indices, predicate indices and node count for each group of frames of similar length."""
    row, slot = (predicates[:, :, 0] >= 0).nonzero(as_tuple=True)
    start, end = predicates[row, slot].unbind(-1)
    if ((end <= start) | (end > (turns >= 0).sum(1)[row])).any():
        raise ValueError("a predicate lies outside its dialogue's nodes")
    lengths = ((turns[row] >= 0) & (turns[row] <= turns[row, start, None])).sum(1).tolist()
    for group in batches_by_length(lengths, turns.device.type, _GROUP_NODES, padding=0.2, slack=5):
        yield row[group], slot[group], lengths[group[0]]


def _bio_tags(arguments: Tensor, slots: int, width: int) -> Tensor:
    """(B, A, 4) argument rows to (B, P, K) tags."""
    tags = arguments.new_zeros(len(arguments), slots, width)
    row, column = (arguments[:, :, 2] >= 0).nonzero(as_tuple=True)
    slot, role, start, end = arguments[row, column].unbind(-1)
    index = torch.arange(width, device=arguments.device)
    argument, node = ((index >= start[:, None]) & (index < end[:, None])).nonzero(as_tuple=True)
    tags[row[argument], slot[argument], node] = 2 * role[argument] + 1 + (node > start[argument])
    return tags


def _summed_loss(logits: Tensor, labels: Tensor) -> Tensor:
    return nn.functional.cross_entropy(logits.float().flatten(0, 1), labels.flatten(), reduction="sum")
