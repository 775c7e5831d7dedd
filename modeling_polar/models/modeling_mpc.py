"""MPC-BERT's encoder (Gu et al., 2021), and what the models on top of it share."""

from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import BertForPreTraining
from transformers import initialization as init
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import can_return_tuple, logging

from .configuration_dialogue import DialogueConfig
from .configuration_mpc import MpcBertConfig
from .modeling_dialogue import (
    DialogueEncoder,
    DialogueEncoderOutput,
    DialoguePreTrainedModel,
    Part,
    Tensors,
    mean_by_id,
    turns_of,
)
from .mpc_gift import GIFT_ATTENTION, GiftScales
from .mpc_heads import MatchingHead, first_tokens, take
from .mpc_turn_layers import TurnLayers
from .mpc_turn_vectors import read_alone, split_turns, stack_turns, text_slots, turn_slots, unit_means
from .text_starters import stored_config

# Our heads that BERT's own checkpoints have weights for, by prefix.
_BERT_HEADS = {
    "pooler.": "bert.pooler.",
    "next_sentence_head.": "cls.seq_relationship.",
    "token_head.transform.dense.": "cls.predictions.transform.dense.",
    "token_head.transform.norm.": "cls.predictions.transform.LayerNorm.",
    "token_head.bias.value": "cls.predictions.bias",
}


class MpcBertModel(DialogueEncoder):
    """A backbone with speaker embeddings and, with `config.gift`, attention that knows the reply links."""

    config: MpcBertConfig

    def __init__(self, config: MpcBertConfig) -> None:
        super().__init__(config, speaker_table=not config.turn_layers)
        if config.gift and not self.backbone._supports_attention_backend:
            raise ValueError(f"GIFT cannot reach the attention of {config.backbone_config.model_type}")
        self.gift = GiftScales(config.backbone_config.num_hidden_layers) if config.gift else None
        self.turn_layers = TurnLayers(config, self.embedding_size) if config.turn_layers else None
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        if module is self.speaker_embeddings and self.config.speaker_init_range:
            init.normal_(module.weight, std=self.config.speaker_init_range)
        else:
            super()._init_weights(module)

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        speaker_ids: Tensor | None = None,
        turn_ids: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        reply_ids: Tensor | None = None,
        candidate_ids: Tensor | None = None,
        output_hidden_states: bool = False,
        output_attentions: bool = False,
        inputs_embeds: Tensor | None = None,
        turn_vectors: Tensor | None = None,
        turn_count: int | None = None,
        **unused: Any,
    ) -> DialogueEncoderOutput:
        """All tensors are (batch, tokens).

        Args:
            speaker_ids: from 1; 0 is the masked speaker.
            reply_ids: the turn that the token's turn replies to, or -1. Only GIFT reads it.
            candidate_ids: -1 in the context, then 0, 1, ... in responses that follow it in one sequence.
                Each response is encoded as if it were the only one.
            turn_vectors: with `turn_layers`, what `TurnVectors` kept of the backbone's reading. The backbone
                then does not run, and there is no `last_hidden_state`.
            turn_count: the number of `turn_embeddings` to return.
        """
        if self.turn_layers is not None:
            if input_ids is None or inputs_embeds is not None:
                raise ValueError("a model with `turn_layers` compares words, so it takes `input_ids` only")
            places = turns_of(input_ids, attention_mask, turn_ids)
            fields = (speaker_ids, places, token_type_ids)
            output = self._relate(
                input_ids, turn_slots(places, candidate_ids), fields, turn_vectors, turn_count
            )
            wanted = {"hidden_states": output_hidden_states, "attentions": output_attentions}
            return DialogueEncoderOutput(**{k: v for k, v in output.items() if wanted.get(k, True)})
        embeddings = self.embed(input_ids, speaker_ids, inputs_embeds)
        if turn_ids is None and speaker_ids is None:
            turn_ids = turns_of(embeddings, attention_mask, None)
        options: dict[str, Tensor] = {}
        visible = self.visibility(embeddings[:, :, 0], attention_mask, turn_ids)
        if token_type_ids is not None:
            options["token_type_ids"] = token_type_ids
        if candidate_ids is not None and self.config.turn_causal:
            together = (candidate_ids[:, None] < 0) | (candidate_ids[:, None] == candidate_ids[:, :, None])
            visible = visible & together
            options["position_ids"] = visible.tril(-1).sum(
                2
            )  # the number of earlier tokens that a token sees
        if self.gift is not None:
            if turn_ids is None:
                raise ValueError("GIFT needs `turn_ids`; DialogueTokenizer returns them")
            links = torch.full_like(turn_ids, -1) if reply_ids is None else reply_ids
            options |= {"turn_ids": turn_ids, "reply_ids": links}
        if self.backend is None or output_hidden_states or output_attentions:
            output = self._run(
                embeddings,
                visible,
                **options,
                output_hidden_states=output_hidden_states,
                output_attentions=output_attentions,
            )
        else:
            inputs = self._example(*embeddings.shape[:2]) | options
            inputs |= {"embeddings": embeddings, "visible": visible.expand_as(inputs["visible"])}
            output = BaseModelOutput(self.run_part("conversation", **inputs)["states"])
        slots = turn_slots(turns_of(embeddings, attention_mask, turn_ids), candidate_ids)
        turns = pool(self.config, output.last_hidden_state, slots, turn_count or self.id_count(slots))
        return DialogueEncoderOutput(**output, turn_embeddings=turns)

    def _run(
        self,
        embeddings: Tensor,
        visible: Tensor,
        token_type_ids: Tensor | None = None,
        position_ids: Tensor | None = None,
        turn_ids: Tensor | None = None,
        reply_ids: Tensor | None = None,
        **options: Any,
    ) -> BaseModelOutput:
        if token_type_ids is not None and getattr(self.backbone.config, "type_vocab_size", 0) > 1:
            options["token_type_ids"] = token_type_ids
        if position_ids is not None:  # RoBERTa counts from 2
            options["position_ids"] = position_ids + getattr(self.backbone.embeddings, "padding_idx", -1) + 1
        if self.gift is not None:
            # Set on each call, because loading and `set_attn_implementation` would switch GIFT off silently.
            self.backbone.config._attn_implementation = GIFT_ATTENTION
            options["gift_scales"] = self.gift(turn_ids, reply_ids)
        return self.run_backbone(embeddings, visible, **options)

    def _example(self, batch: int, length: int) -> Tensors:
        """The inputs of the "conversation" part, with the values that they have by default."""
        zeros = torch.zeros(batch, length, dtype=torch.long)
        return {
            "embeddings": torch.zeros(batch, length, self.embedding_size),
            "visible": torch.ones(batch, length, length, dtype=torch.bool),
            "token_type_ids": zeros,
            "position_ids": torch.arange(length).repeat(batch, 1),
            **({"turn_ids": zeros.clone(), "reply_ids": zeros - 1} if self.gift else {}),
        }

    def parts(self) -> dict[str, Part]:
        """The plain "encoder" knows no token types, positions or links; "conversation" takes them all."""
        parts = super().parts()
        if self.gift is not None:
            del parts["encoder"]
        if self.turn_layers is None:
            parts["conversation"] = Part(lambda **inputs: {"states": self._run(**inputs)[0]}, self._example)
        return parts

    def _relate(
        self,
        input_ids: Tensor,
        slots: Tensor,
        fields: tuple[Tensor | None, ...],
        vectors: Tensor | None,
        count: int | None,
    ) -> DialogueEncoderOutput:
        """The output with `turn_layers`. Its `hidden_states` and `attentions` are those layers'."""
        assert self.turn_layers is not None
        count, tokens = count or self.id_count(slots), None
        owners, _ = text_slots(input_ids, slots)
        if vectors is None:
            rows = split_turns(input_ids, slots)
            states = read_alone(self, (turn for row in rows for turn in row))
            empty = input_ids.new_zeros(self.config.hidden_size, dtype=self.dtype)
            vectors = stack_turns(rows, unit_means(states), empty)
            # A turn's vector stands in for its [CLS] and [SEP], of which a layout may have none.
            tokens = take(vectors, slots.clamp(min=0))
            if words := [states[turn][1:-1] for row in rows for turn in row]:
                tokens = tokens.index_put((owners >= 0,), torch.cat(words).to(tokens.dtype))
        vectors = nn.functional.pad(vectors.to(self.dtype), (0, 0, 0, count - vectors.shape[1]))

        starts, present = first_tokens(slots, count)
        speakers, places, segments = (
            torch.zeros_like(starts) if field is None else take(field, starts) for field in fields
        )
        visible = present[:, :, None] & present[:, None]
        if self.config.turn_causal:
            visible = visible & (places[:, None] < places[:, :, None])
        row, column = (owners >= 0).nonzero(as_tuple=True)
        vocabulary, word = input_ids[row, column].unique(return_inverse=True)
        bags = vectors.new_zeros(len(slots), count, len(vocabulary))
        bags.index_put_((row, owners[row, column], word), bags.new_ones(()), accumulate=True)
        speakers = speakers * bool(self.config.max_speakers)
        layers, pairs, attentions = self.turn_layers(
            vectors, bags, self.embed(vocabulary, None), speakers, places, segments, visible
        )
        turns = layers[-1] * present[:, :, None]
        return DialogueEncoderOutput(tokens, tuple(layers), tuple(attentions), turns, pairs)


def pool(config: MpcBertConfig, states: Tensor, ids: Tensor, count: int) -> Tensor:
    """(batch, count, size): a vector for each turn or candidate that the (batch, tokens) `ids` number."""
    if config.pooling == "mean":
        return mean_by_id(states, ids, count)
    starts, present = first_tokens(ids, count)
    return take(states, starts) * present[:, :, None]


class MpcBertPreTrainedModel(DialoguePreTrainedModel):
    """The base of models with heads. Built on BERT, they start from its pooler and pre-training heads."""

    config: MpcBertConfig

    def matching_head(self) -> MatchingHead:
        return MatchingHead(self.config.head_size, self.config.pair_size if self.config.turn_layers else 0)

    def pool(self, states: Tensor, ids: Tensor, count: int) -> Tensor:
        return pool(self.config, states, ids, count)

    def pool_segment(
        self, output: DialogueEncoderOutput, slots: Tensor, ids: Tensor, count: int = 1
    ) -> Tensor:
        """`pool_pairs` of the tokens or, with `turn_layers`, of the turns, which `slots` number."""
        if not self.config.turn_layers:
            return self.pool_pairs(output.last_hidden_state, ids, count)
        assert output.turn_embeddings is not None
        starts, present = first_tokens(slots, output.turn_embeddings.shape[1])
        return mean_by_id(output.turn_embeddings, take(ids, starts).masked_fill(~present, -1), count)

    def pool_pairs(self, states: Tensor, candidate_ids: Tensor, count: int = 1) -> Tensor:
        """As `pool`, for candidates after a context. The paper reads the first [CLS], which sees both."""
        if self.config.pooling == "cls" and not self.config.turn_causal:
            return states[:, :1]
        return self.pool(states, candidate_ids, count)

    @classmethod
    def _from_backbone_config(cls, config: DialogueConfig, local_copy: str | None = None) -> Self:
        model = super()._from_backbone_config(config, local_copy)
        backbone, revision = local_copy or str(config.backbone_name), config.backbone_revision
        sources = {
            name: theirs + name.removeprefix(ours)
            for name in model.state_dict()
            for ours, theirs in _BERT_HEADS.items()
            if name.startswith(ours)
        }
        if (
            sources
            and not getattr(config, "turn_layers", 0)
            and stored_config(backbone, revision).model_type == "bert"
        ):
            weights = _stored_weights(backbone, revision)
            found = {name: weights[source] for name, source in sources.items() if source in weights}
            model.load_state_dict(found, strict=False)
        return model


def _stored_weights(name: str, revision: str | None) -> dict[str, Tensor]:
    """The weights that a BERT checkpoint really holds: many come without their heads."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        bert, report = BertForPreTraining.from_pretrained(name, revision=revision, output_loading_info=True)
    finally:
        logging.set_verbosity(verbosity)
    return {key: value for key, value in bert.state_dict().items() if key not in report["missing_keys"]}
