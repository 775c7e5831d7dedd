"""CoDiaBERT: the dialogue encoder of POLar (Eq. 1-2) and its pronoun-based speaker prediction."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import ModelOutput, can_return_tuple

from .configuration_polar import CoDiaBertConfig
from .modeling_dialogue import (
    IGNORE,
    DialogueEncoder,
    DialogueEncoderOutput,
    DialoguePreTrainedModel,
    ZeroEmbedding,
    encoder_options,
    mean_by_id,
    mean_per_example,
    turns_of,
)
from .polar_sharing import Packing, pack


class CoDiaBertModel(DialogueEncoder):
    """A backbone with speaker and predicate embeddings. Both start at zero."""

    config: CoDiaBertConfig

    def __init__(self, config: CoDiaBertConfig, mark_predicates: bool = True) -> None:
        super().__init__(config)
        self.predicate_embeddings = ZeroEmbedding(2, self.embedding_size) if mark_predicates else None
        self.post_init()

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        speaker_ids: Tensor | None = None,
        turn_ids: Tensor | None = None,
        predicate_ids: Tensor | None = None,
        turn_causal: bool | None = None,
        output_hidden_states: bool = False,
        output_attentions: bool = False,
        inputs_embeds: Tensor | None = None,
        turn_count: int | None = None,
        **unused: Any,
    ) -> DialogueEncoderOutput:
        """All tensors are (batch, tokens); `predicate_ids` is 1 on the predicate and 0 elsewhere.

        `turn_embeddings` are the means of each turn's tokens; `turn_count` says how many to return.
        """
        embeddings = self.embed(input_ids, speaker_ids, inputs_embeds)
        turns = turns_of(embeddings, attention_mask, turn_ids)
        if speaker_ids is None and turn_ids is None:
            turn_ids = turns
        if self.predicate_embeddings is not None and predicate_ids is not None:
            embeddings = embeddings + self.predicate_embeddings(predicate_ids)
        visible = self.visibility(turns, attention_mask, turn_ids, turn_causal)
        # The ONNX encoder takes no positions, which the shared turns of a packed row need.
        may_share = torch.is_inference_mode_enabled() and self.backend is None and visible.shape[1] > 1
        plain = may_share and predicate_ids is None and not output_attentions
        if (
            plain
            and input_ids is not None
            and (packing := pack(input_ids, speaker_ids, turn_ids, attention_mask))
        ):
            output = self._encode_packed(embeddings, packing, output_hidden_states)
        else:
            flags = {"output_hidden_states": output_hidden_states, "output_attentions": output_attentions}
            output = self.encode(embeddings, visible, **flags)
        pooled = mean_by_id(output.last_hidden_state, turns, turn_count or self.id_count(turns))
        return DialogueEncoderOutput(**output, turn_embeddings=pooled)

    def _encode_packed(self, embeddings: Tensor, packing: Packing, all_layers: bool) -> BaseModelOutput:
        first = getattr(self.backbone.embeddings, "padding_idx", -1) + 1  # RoBERTa counts from 2
        output = self.run_backbone(
            embeddings.flatten(0, 1)[packing.source],
            packing.visible,
            position_ids=packing.source % embeddings.shape[1] + first,
            output_hidden_states=all_layers,
        )
        layers = output.hidden_states if all_layers else [output.last_hidden_state]
        states = tuple(nn.functional.embedding(packing.target, layer.flatten(0, 1)) for layer in layers)
        return BaseModelOutput(states[-1], states if all_layers else None)


@dataclass
class CoDiaBertPreTrainingOutput(ModelOutput):
    """`logits` is (batch, tokens, speakers): column `k` stands for speaker id `k + 1`."""

    loss: Tensor | None = None
    logits: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


class CoDiaBertForPreTraining(DialoguePreTrainedModel):
    """Predicts, at each pronoun, which speaker it refers to."""

    config: CoDiaBertConfig

    def __init__(self, config: CoDiaBertConfig) -> None:
        super().__init__(config)
        if config.max_speakers < 2:
            raise ValueError("speaker prediction needs max_speakers of 2 or more")
        self.encoder = CoDiaBertModel(config, mark_predicates=False)
        size = config.hidden_size
        self.speaker_head = nn.Sequential(
            nn.Linear(size, size), nn.GELU(), nn.Linear(size, config.max_speakers)
        )
        self.post_init()

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        speaker_ids: Tensor | None = None,
        turn_ids: Tensor | None = None,
        labels: Tensor | None = None,
        **options: Any,
    ) -> CoDiaBertPreTrainingOutput:
        """`labels` (batch, tokens) holds the referent's speaker id minus one, or -100."""
        output = self.encoder(input_ids, attention_mask, speaker_ids, turn_ids, **encoder_options(options))
        logits, loss = self.speaker_head(output.last_hidden_state), None
        if labels is not None:
            losses = nn.functional.cross_entropy(logits.float().transpose(1, 2), labels, reduction="none")
            loss = mean_per_example(losses, labels != IGNORE)
        return CoDiaBertPreTrainingOutput(loss, logits, output.hidden_states, output.attentions)
