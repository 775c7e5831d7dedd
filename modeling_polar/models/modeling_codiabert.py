"""CoDiaBERT: the dialogue encoder of POLar (Eq. 1-2) and its pronoun-based speaker prediction."""

from dataclasses import dataclass
from typing import Any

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
        return self.encode(
            embeddings,
            visible,
            output_hidden_states=output_hidden_states,
            output_attentions=output_attentions,
        )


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
