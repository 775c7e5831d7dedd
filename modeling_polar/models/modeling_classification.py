"""Heads that classify each turn, or a whole conversation, from either encoder's `turn_embeddings`."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn
from transformers import PreTrainedConfig
from transformers.loss.loss_utils import ForSequenceClassificationLoss
from transformers.modeling_outputs import SequenceClassifierOutput, TokenClassifierOutput
from transformers.utils import can_return_tuple

from .configuration_dialogue import DialogueConfig
from .configuration_mpc import MpcBertConfig
from .configuration_polar import CoDiaBertConfig
from .modeling_codiabert import CoDiaBertModel
from .modeling_dialogue import (
    IGNORE,
    DialoguePreTrainedModel,
    encoder_options,
    mean_per_example,
    turns_of,
)
from .modeling_mpc import MpcBertModel


class Classifier(DialoguePreTrainedModel):
    """An encoder, and a linear layer with a row for each of `config.id2label`."""

    reads_plain_text = True

    def __init__(self, config: DialogueConfig) -> None:
        super().__init__(config)
        is_mpc = isinstance(config, MpcBertConfig)
        self.encoder = MpcBertModel(config) if is_mpc else CoDiaBertModel(config, mark_predicates=False)
        self.dropout = nn.Dropout(0.1)
        self.classifier = nn.Linear(config.head_size, config.num_labels)
        self.post_init()

    @classmethod
    def _inherited_settings(cls, source: PreTrainedConfig) -> dict[str, Any]:
        settings = super()._inherited_settings(source)
        if source.architectures == [cls.__name__]:
            settings |= {"id2label": source.id2label, "problem_type": source.problem_type}
        return settings

    def named_rows(self) -> dict[str, Sequence[str]]:
        labels = [self.config.id2label[index] for index in range(self.config.num_labels)]
        return super().named_rows() | {"classifier": labels}


class TurnClassifier(Classifier):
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
    ) -> TokenClassifierOutput:
        """Inputs are (batch, tokens). `labels` (batch, turns) may hold -100; `logits` has a row for each."""
        inputs = (input_ids, attention_mask, speaker_ids, turn_ids)
        count = None if labels is None else labels.shape[1]
        if turn_ids is not None and count is not None and count <= turn_ids.max():
            raise ValueError(f"`labels` covers {count} turns, and the input has {int(turn_ids.max()) + 1}")
        output = self.encoder(*inputs, reply_ids=reply_ids, turn_count=count, **encoder_options(options))
        logits, loss = self.classifier(self.dropout(output.turn_embeddings)), None
        if labels is not None:
            losses = nn.functional.cross_entropy(logits.float().transpose(1, 2), labels, reduction="none")
            loss = mean_per_example(losses, labels != IGNORE)
        return TokenClassifierOutput(loss, logits, output.hidden_states, output.attentions)


class SequenceClassifier(Classifier):
    further_auto_class = "AutoModelForSequenceClassification"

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
    ) -> SequenceClassifierOutput:
        """Reads the mean of the turns. `labels` and `config.problem_type` are as for transformers' BERT."""
        inputs = (input_ids, attention_mask, speaker_ids, turn_ids)
        output = self.encoder(*inputs, reply_ids=reply_ids, **encoder_options(options))
        words = options["inputs_embeds"] if input_ids is None else input_ids
        turns = turns_of(words, attention_mask, turn_ids).amax(1, keepdim=True).clamp(min=0) + 1
        logits = self.classifier(self.dropout(output.turn_embeddings.sum(1) / turns))
        loss = None if labels is None else ForSequenceClassificationLoss(labels, logits.float(), self.config)
        return SequenceClassifierOutput(loss, logits, output.hidden_states, output.attentions)


class MpcBertForTurnClassification(TurnClassifier):
    """A label for each turn, such as its dialogue act."""

    config: MpcBertConfig
    config_class = MpcBertConfig


class MpcBertForSequenceClassification(SequenceClassifier):
    """A label or a value for a whole conversation."""

    config: MpcBertConfig
    config_class = MpcBertConfig


class CoDiaBertForTurnClassification(TurnClassifier):
    """A label for each turn, such as its dialogue act."""

    config: CoDiaBertConfig
    config_class = CoDiaBertConfig


class CoDiaBertForSequenceClassification(SequenceClassifier):
    """A label or a value for a whole conversation."""

    config: CoDiaBertConfig
    config_class = CoDiaBertConfig
