"""MPC-BERT's encoder (Gu et al., 2021), and what the models on top of it share."""

from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import BertForPreTraining
from transformers import initialization as init
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import logging

from .configuration_dialogue import DialogueConfig
from .configuration_mpc import MpcBertConfig
from .modeling_dialogue import DialogueEncoder, DialoguePreTrainedModel
from .mpc_gift import GIFT_ATTENTION, GiftScales
from .mpc_heads import first_tokens, take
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
        super().__init__(config)
        if config.gift and not self.backbone._supports_attention_backend:
            raise ValueError(f"GIFT cannot reach the attention of {config.backbone_config.model_type}")
        self.gift = GiftScales(config.backbone_config.num_hidden_layers) if config.gift else None
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        if module is self.speaker_embeddings and self.config.speaker_init_range:
            init.normal_(module.weight, std=self.config.speaker_init_range)
        else:
            super()._init_weights(module)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        speaker_ids: Tensor | None = None,
        turn_ids: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        reply_ids: Tensor | None = None,
        candidate_ids: Tensor | None = None,
        output_hidden_states: bool = False,
        output_attentions: bool = False,
        **unused: Any,
    ) -> BaseModelOutput:
        """All tensors are (batch, tokens).

        Args:
            speaker_ids: from 1; 0 is the masked speaker.
            reply_ids: the turn that the token's turn replies to, or -1. Only GIFT reads it.
            candidate_ids: -1 in the context, then 0, 1, ... in responses that follow it in one sequence.
                Each response is encoded as if it were the only one.
        """
        options: dict[str, Any] = {}
        visible = self.visibility(input_ids, attention_mask, turn_ids)
        if token_type_ids is not None and getattr(self.backbone.config, "type_vocab_size", 0) > 1:
            options["token_type_ids"] = token_type_ids
        if candidate_ids is not None and self.config.turn_causal:
            together = (candidate_ids[:, None] < 0) | (candidate_ids[:, None] == candidate_ids[:, :, None])
            visible = visible & together
            # A token's position is the number of tokens before it that it sees. RoBERTa counts from 2.
            first = getattr(self.backbone.embeddings, "padding_idx", -1) + 1
            options["position_ids"] = visible.tril(-1).sum(2) + first
        if self.gift is not None:
            if turn_ids is None:
                raise ValueError("GIFT needs `turn_ids`; DialogueTokenizer returns them")
            # Set on each call, because loading and `set_attn_implementation` would switch GIFT off silently.
            self.backbone.config._attn_implementation = GIFT_ATTENTION
            links = torch.full_like(turn_ids, -1) if reply_ids is None else reply_ids
            options["gift_scales"] = self.gift(turn_ids, links)
        return self.encode(
            self.embed(input_ids, speaker_ids),
            visible,
            output_hidden_states=output_hidden_states,
            output_attentions=output_attentions,
            **options,
        )


class MpcBertPreTrainedModel(DialoguePreTrainedModel):
    """The base of models with heads. Built on BERT, they start from its pooler and pre-training heads."""

    config: MpcBertConfig

    def pool(self, states: Tensor, ids: Tensor, count: int) -> Tensor:
        """(batch, count, size): a vector for each turn or candidate that the (batch, tokens) `ids` number."""
        if self.config.pooling == "cls":
            return take(states, first_tokens(ids, count)[0])
        members = (ids[:, None] == torch.arange(count, device=ids.device)[:, None]).to(states.dtype)
        return members @ states / members.sum(2, keepdim=True).clamp(min=1)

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
        if sources and stored_config(backbone, revision).model_type == "bert":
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
