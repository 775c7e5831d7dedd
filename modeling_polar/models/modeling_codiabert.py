"""CoDiaBERT: the dialogue encoder of POLar (Eq. 1-2) and its pronoun-based speaker prediction."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import ModelOutput

from .configuration_polar import CoDiaBertConfig
from .modeling_dialogue import (
    IGNORE,
    DialogueEncoder,
    DialoguePreTrainedModel,
    ZeroEmbedding,
    mean_per_example,
)
from .polar_sharing import Packing, pack


class CoDiaBertModel(DialogueEncoder):
    """A backbone with speaker and predicate embeddings. Both start at zero."""

    config: CoDiaBertConfig

    def __init__(self, config: CoDiaBertConfig, mark_predicates: bool = True) -> None:
        super().__init__(config)
        self.predicate_embeddings = ZeroEmbedding(2, self.embedding_size) if mark_predicates else None
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        speaker_ids: Tensor | None = None,
        turn_ids: Tensor | None = None,
        predicate_ids: Tensor | None = None,
        turn_causal: bool | None = None,
        output_hidden_states: bool = False,
        output_attentions: bool = False,
        **unused: Any,
    ) -> BaseModelOutput:
        """All tensors are (batch, tokens); `predicate_ids` is 1 on the predicate and 0 elsewhere."""
        embeddings = self.embed(input_ids, speaker_ids)
        if self.predicate_embeddings is not None and predicate_ids is not None:
            embeddings = embeddings + self.predicate_embeddings(predicate_ids)
        visible = self.visibility(input_ids, attention_mask, turn_ids, turn_causal)
        # The ONNX encoder takes no positions, which the shared turns of a packed row need.
        may_share = torch.is_inference_mode_enabled() and self.backend is None and visible.shape[1] > 1
        plain = predicate_ids is None and not output_attentions
        if may_share and plain and (packing := pack(input_ids, speaker_ids, turn_ids, attention_mask)):
            return self._encode_packed(embeddings, packing, output_hidden_states)
        return self.encode(
            embeddings,
            visible,
            output_hidden_states=output_hidden_states,
            output_attentions=output_attentions,
        )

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

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        speaker_ids: Tensor | None = None,
        turn_ids: Tensor | None = None,
        labels: Tensor | None = None,
        **unused: Any,
    ) -> CoDiaBertPreTrainingOutput:
        """`labels` (batch, tokens) holds the referent's speaker id minus one, or -100."""
        logits = self.speaker_head(self.encoder(input_ids, attention_mask, speaker_ids, turn_ids)[0])
        if labels is None:
            return CoDiaBertPreTrainingOutput(logits=logits)
        losses = nn.functional.cross_entropy(logits.float().transpose(1, 2), labels, reduction="none")
        return CoDiaBertPreTrainingOutput(mean_per_example(losses, labels != IGNORE), logits)
