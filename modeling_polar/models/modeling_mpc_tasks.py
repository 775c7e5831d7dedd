"""MPC-BERT's three tasks (Section 4). Their heads keep the names that they have in pre-training."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput, can_return_tuple

from .configuration_mpc import MpcBertConfig
from .modeling_dialogue import IGNORE, DialogueEncoderOutput, encoder_options, mean_per_example, needed
from .modeling_mpc import MpcBertModel, MpcBertPreTrainedModel
from .mpc_heads import (
    RULED_OUT,
    Pooler,
    earlier_turns,
    first_tokens,
    in_last_turn,
    matching_losses,
    take,
)
from .mpc_turn_vectors import turn_slots
from .pipeline_mpc import (
    AddresseeRecognitionPipeline,
    ResponseSelectionPipeline,
    SpeakerIdentificationPipeline,
)


@dataclass
class MpcBertTaskOutput(ModelOutput):
    """`logits` is (batch, turns, turns) for addressees and speakers, and (batch, candidates) for responses.

    Entries that are no candidates hold -10,000.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


class MpcBertForAddresseeRecognition(MpcBertPreTrainedModel):
    """Finds, for each turn, an earlier turn by the person it addresses (Eq. 11).

    With GIFT, only the last turn is scored, and its own link is hidden whatever `reply_ids` holds.
    """

    config: MpcBertConfig
    pipeline_class = AddresseeRecognitionPipeline

    def __init__(self, config: MpcBertConfig) -> None:
        super().__init__(config)
        self.encoder = MpcBertModel(config)
        self.reply_head = self.matching_head()
        self.post_init()

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        speaker_ids: Tensor | None = None,
        turn_ids: Tensor | None = None,
        reply_ids: Tensor | None = None,
        labels: Tensor | None = None,
        **options: Any,
    ) -> MpcBertTaskOutput:
        """Inputs are (batch, tokens). `labels` (batch, turns, turns) is 1 where i addresses j's speaker."""
        speaker_ids, turn_ids = needed(speaker_ids=speaker_ids, turn_ids=turn_ids)
        if reply_ids is not None:
            reply_ids = reply_ids.masked_fill(in_last_turn(turn_ids), -1)
        # With labels, the logits take their size, so that the Trainer can join those of different batches.
        count = self.id_count(turn_ids) if labels is None else labels.shape[1]
        inputs = (input_ids, attention_mask, speaker_ids, turn_ids)
        output = self.encoder(*inputs, reply_ids=reply_ids, turn_count=count, **encoder_options(options))
        starts, present = first_tokens(turn_ids, count)
        speakers = take(speaker_ids, starts)
        allowed = earlier_turns(present) & (speakers[:, :, None] != speakers[:, None])
        if self.config.gift:
            allowed &= _is_last(present)[:, :, None]
        return _matching_output(self.reply_head, output, allowed, labels)


class MpcBertForSpeakerIdentification(MpcBertPreTrainedModel):
    """Finds an earlier turn by the last turn's speaker (Eq. 12), who is masked here, in the model."""

    config: MpcBertConfig
    pipeline_class = SpeakerIdentificationPipeline

    def __init__(self, config: MpcBertConfig) -> None:
        super().__init__(config)
        self.encoder = MpcBertModel(config)
        self.speaker_head = self.matching_head()
        self.post_init()

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        speaker_ids: Tensor | None = None,
        turn_ids: Tensor | None = None,
        reply_ids: Tensor | None = None,
        labels: Tensor | None = None,
        **options: Any,
    ) -> MpcBertTaskOutput:
        """Inputs are (batch, tokens). `labels` (batch, turns, turns) is 1 at the last turn's gold turns."""
        speaker_ids, turn_ids = needed(speaker_ids=speaker_ids, turn_ids=turn_ids)
        count = self.id_count(turn_ids) if labels is None else labels.shape[1]
        inputs = (input_ids, attention_mask, speaker_ids.masked_fill(in_last_turn(turn_ids), 0), turn_ids)
        output = self.encoder(*inputs, reply_ids=reply_ids, turn_count=count, **encoder_options(options))
        _, present = first_tokens(turn_ids, count)
        allowed = earlier_turns(present) & _is_last(present)[:, :, None]
        return _matching_output(self.speaker_head, output, allowed, labels)


class MpcBertForResponseSelection(MpcBertPreTrainedModel):
    """Scores candidate responses to a context (Eq. 13). `TurnLayout.responses` makes its inputs.

    The paper's way takes a pass per candidate and reads the first [CLS]. With `turn_causal`, the candidates
    follow one copy of the context, and each is scored from its own [CLS].
    """

    config: MpcBertConfig
    pipeline_class = ResponseSelectionPipeline

    def __init__(self, config: MpcBertConfig) -> None:
        super().__init__(config)
        self.encoder = MpcBertModel(config)
        self.pooler = Pooler(config.head_size)
        self.response_head = nn.Linear(config.head_size, 1)
        self.post_init()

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
        labels: Tensor | None = None,
        **options: Any,
    ) -> MpcBertTaskOutput:
        """Inputs are (batch, tokens), or (batch, candidates, tokens) for a pass per candidate.

        Without `candidate_ids`, the last turn is the one candidate. `labels` (batch, candidates) is 1 for a
        true response, 0 for a false one and -100 for none.
        """
        (turn_ids,) = needed(turn_ids=turn_ids)
        if candidate_ids is None:
            candidate_ids = torch.where(in_last_turn(turn_ids), 0, -1)

        def flat(value: Any) -> Any:
            return value.flatten(0, turn_ids.ndim - 2) if isinstance(value, Tensor) else value

        inputs = (input_ids, attention_mask, speaker_ids, turn_ids, token_type_ids, reply_ids, candidate_ids)
        output = self.encoder(
            *map(flat, inputs), **{name: flat(value) for name, value in encoder_options(options).items()}
        )
        candidates = flat(candidate_ids)
        count = self.id_count(candidates) if self.config.turn_causal else 1
        if labels is not None and self.config.turn_causal:
            count = labels.shape[1] * len(turn_ids) // len(candidates)
        pooled = self.pool_segment(output, turn_slots(flat(turn_ids), candidates), candidates, count)
        logits = self.response_head(self.pooler(pooled))[..., 0].float()
        _, present = first_tokens(candidates, count)
        logits, loss = logits.masked_fill(~present, RULED_OUT).reshape(len(turn_ids), -1), None
        if labels is not None:
            losses = nn.functional.binary_cross_entropy_with_logits(
                logits, (labels == 1).float(), reduction="none"
            )
            loss = mean_per_example(losses, labels != IGNORE)
        return MpcBertTaskOutput(loss, logits, output.hidden_states, output.attentions)


def _is_last(present: Tensor) -> Tensor:
    return present & (present.cumsum(1) == present.sum(1, keepdim=True))


def _matching_output(
    head: nn.Module, encoded: DialogueEncoderOutput, allowed: Tensor, labels: Tensor | None
) -> MpcBertTaskOutput:
    logits = head(encoded.turn_embeddings, allowed, encoded.pair_embeddings)
    loss = None if labels is None else mean_per_example(*matching_losses(logits, labels))
    return MpcBertTaskOutput(loss, logits, encoded.hidden_states, encoded.attentions)
