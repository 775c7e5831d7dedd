"""MPC-BERT's three tasks (Section 4). Their heads keep the names that they have in pre-training."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput

from .configuration_mpc import MpcBertConfig
from .modeling_dialogue import IGNORE, mean_per_example
from .modeling_mpc import MpcBertModel, MpcBertPreTrainedModel
from .mpc_heads import (
    RULED_OUT,
    MatchingHead,
    Pooler,
    earlier_turns,
    first_tokens,
    in_last_turn,
    matching_losses,
    take,
)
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


class MpcBertForAddresseeRecognition(MpcBertPreTrainedModel):
    """Finds, for each turn, an earlier turn by the person it addresses (Eq. 11).

    With GIFT, only the last turn is scored, and its own link is hidden whatever `reply_ids` holds.
    """

    config: MpcBertConfig
    pipeline_class = AddresseeRecognitionPipeline

    def __init__(self, config: MpcBertConfig) -> None:
        super().__init__(config)
        self.encoder = MpcBertModel(config)
        self.reply_head = MatchingHead(config.hidden_size)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        speaker_ids: Tensor,
        turn_ids: Tensor,
        reply_ids: Tensor | None = None,
        labels: Tensor | None = None,
        **unused: Any,
    ) -> MpcBertTaskOutput:
        """Inputs are (batch, tokens). `labels` (batch, turns, turns) is 1 where i addresses j's speaker."""
        if reply_ids is not None:
            reply_ids = reply_ids.masked_fill(in_last_turn(turn_ids), -1)
        states = self.encoder(input_ids, attention_mask, speaker_ids, turn_ids, reply_ids=reply_ids)[0]
        starts, present = _turn_starts(turn_ids, labels)
        speakers = take(speaker_ids, starts)
        allowed = earlier_turns(present) & (speakers[:, :, None] != speakers[:, None])
        if self.config.gift:
            allowed &= _is_last(present)[:, :, None]
        turns = self.pool(states, turn_ids, present.shape[1])
        return _matching_output(self.reply_head(turns, allowed), labels)


class MpcBertForSpeakerIdentification(MpcBertPreTrainedModel):
    """Finds an earlier turn by the last turn's speaker (Eq. 12), who is masked here, in the model."""

    config: MpcBertConfig
    pipeline_class = SpeakerIdentificationPipeline

    def __init__(self, config: MpcBertConfig) -> None:
        super().__init__(config)
        self.encoder = MpcBertModel(config)
        self.speaker_head = MatchingHead(config.hidden_size)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        speaker_ids: Tensor,
        turn_ids: Tensor,
        reply_ids: Tensor | None = None,
        labels: Tensor | None = None,
        **unused: Any,
    ) -> MpcBertTaskOutput:
        """Inputs are (batch, tokens). `labels` (batch, turns, turns) is 1 at the last turn's gold turns."""
        speaker_ids = speaker_ids.masked_fill(in_last_turn(turn_ids), 0)
        states = self.encoder(input_ids, attention_mask, speaker_ids, turn_ids, reply_ids=reply_ids)[0]
        _, present = _turn_starts(turn_ids, labels)
        allowed = earlier_turns(present) & _is_last(present)[:, :, None]
        turns = self.pool(states, turn_ids, present.shape[1])
        return _matching_output(self.speaker_head(turns, allowed), labels)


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
        self.pooler = Pooler(config.hidden_size)
        self.response_head = nn.Linear(config.hidden_size, 1)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        speaker_ids: Tensor,
        turn_ids: Tensor,
        token_type_ids: Tensor | None = None,
        reply_ids: Tensor | None = None,
        candidate_ids: Tensor | None = None,
        labels: Tensor | None = None,
        **unused: Any,
    ) -> MpcBertTaskOutput:
        """Inputs are (batch, tokens), or (batch, candidates, tokens) for a pass per candidate.

        Without `candidate_ids`, the last turn is the one candidate. `labels` (batch, candidates) is 1 for a
        true response, 0 for a false one and -100 for none.
        """
        if candidate_ids is None:
            candidate_ids = torch.where(in_last_turn(turn_ids), 0, -1)
        inputs = (input_ids, attention_mask, speaker_ids, turn_ids, token_type_ids, reply_ids, candidate_ids)
        states = self.encoder(*(None if tensor is None else tensor.flatten(0, -2) for tensor in inputs))[0]
        candidates, count = candidate_ids.flatten(0, -2), max(int(candidate_ids.max()) + 1, 1)
        logits = self.response_head(self.pooler(self.pool_pairs(states, candidates, count)))[..., 0].float()
        _, present = first_tokens(candidates, count)
        logits = logits.masked_fill(~present, RULED_OUT).reshape(len(input_ids), -1)
        if labels is None:
            return MpcBertTaskOutput(logits=logits)
        losses = nn.functional.binary_cross_entropy_with_logits(
            logits, (labels == 1).float(), reduction="none"
        )
        return MpcBertTaskOutput(mean_per_example(losses, labels != IGNORE), logits)


def _is_last(present: Tensor) -> Tensor:
    return present & (present.cumsum(1) == present.sum(1, keepdim=True))


def _turn_starts(turn_ids: Tensor, labels: Tensor | None) -> tuple[Tensor, Tensor]:
    """With labels, the logits take their size, so that the Trainer can join those of different batches."""
    return first_tokens(turn_ids, int(turn_ids.max()) + 1 if labels is None else labels.shape[1])


def _matching_output(logits: Tensor, labels: Tensor | None) -> MpcBertTaskOutput:
    loss = None if labels is None else mean_per_example(*matching_losses(logits, labels))
    return MpcBertTaskOutput(loss, logits)
