"""MPC-BERT's seven pre-training objectives (Section 3)."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedConfig
from transformers.utils import ModelOutput, can_return_tuple

from .configuration_mpc import OBJECTIVES, MpcBertConfig
from .modeling_dialogue import IGNORE, encoder_options, mean_per_example, needed
from .modeling_mpc import MpcBertModel, MpcBertPreTrainedModel
from .mpc_heads import (
    PointerHead,
    Pooler,
    TokenHead,
    earlier_turns,
    first_tokens,
    in_last_turn,
    matching_losses,
)

# The four inputs made from one conversation: for RUR, ISS and PCD; for MSUR; for SND; for MLM and NSP.
STRUCTURE, RESTORATION, SHARED_NODE, LANGUAGE = range(4)


@dataclass
class MpcBertPreTrainingOutput(ModelOutput):
    """`loss` is the sum of the named losses (Eq. 10). The logits are (batch, turns, turns).

    `example_losses` (batch, 7) is in the order of `OBJECTIVES`, with NaN where an example has none.
    `hidden_states` and `attentions` have a row for each view that is there.
    """

    loss: Tensor | None = None
    reply_logits: Tensor | None = None
    speaker_logits: Tensor | None = None
    example_losses: Tensor | None = None
    rur_loss: Tensor | None = None
    iss_loss: Tensor | None = None
    pcd_loss: Tensor | None = None
    msur_loss: Tensor | None = None
    snd_loss: Tensor | None = None
    mlm_loss: Tensor | None = None
    nsp_loss: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


class MpcBertForPreTraining(MpcBertPreTrainedModel):
    """Has a head for each of `config.objectives`. `MpcPreTrainingCollator` makes its batches."""

    config: MpcBertConfig

    def __init__(self, config: MpcBertConfig) -> None:
        super().__init__(config)
        if config.gift:
            raise ValueError(
                "GIFT is for fine-tuning: in pre-training it would show the links to be predicted"
            )
        if config.turn_layers and "msur" in config.objectives:
            raise ValueError("with turn_layers a masked turn sees no other: leave msur out of `objectives`")
        self.encoder = MpcBertModel(config)
        size, wanted = config.head_size, config.objectives
        words = (config.hidden_size, self.encoder.embedding_size, config.backbone_config.vocab_size)
        self.reply_head = self.matching_head() if "rur" in wanted else None
        self.speaker_head = self.matching_head() if "iss" in wanted else None
        self.pointer_head = PointerHead(size) if "pcd" in wanted else None
        self.restoration_head = TokenHead(*words) if "msur" in wanted else None
        self.token_head = TokenHead(*words) if "mlm" in wanted else None
        self.pooler = Pooler(size) if "snd" in wanted or "nsp" in wanted else None
        self.shared_node_head = nn.Linear(size, 2) if "snd" in wanted else None
        self.next_sentence_head = nn.Linear(size, 2) if "nsp" in wanted else None
        self.post_init()

    @classmethod
    def _inherited_settings(cls, source: PreTrainedConfig) -> dict[str, Any]:
        return super()._inherited_settings(source) | {"gift": False}

    def resize_token_embeddings(self, *args: Any, **kwargs: Any) -> nn.Embedding:
        table = super().resize_token_embeddings(*args, **kwargs)
        for head in filter(None, (self.restoration_head, self.token_head)):
            bias = head.bias.value.detach()
            head.bias.value = nn.Parameter(nn.functional.pad(bias, (0, table.num_embeddings - len(bias))))
        return table

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        speaker_ids: Tensor | None = None,
        turn_ids: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        reply_labels: Tensor | None = None,
        speaker_labels: Tensor | None = None,
        pointer_labels: Tensor | None = None,
        restoration_labels: Tensor | None = None,
        shared_node_labels: Tensor | None = None,
        labels: Tensor | None = None,
        next_sentence_labels: Tensor | None = None,
        **options: Any,
    ) -> MpcBertPreTrainingOutput:
        """Inputs are (batch, 4 views, tokens), or (batch, tokens) for one input that all heads read.

        A view whose `attention_mask` is all zero costs nothing. Labels are -100 where there is no example.

        Args:
            reply_labels, speaker_labels: (batch, turns, turns), 1 where turn j is gold for turn i.
            pointer_labels: (batch, samples, 3, 2): a pointer, a consistent one and an inconsistent one.
            restoration_labels, labels: (batch, tokens), the tokens that MSUR and MLM have masked.
            shared_node_labels, next_sentence_labels: (batch,), 1 where one part was drawn at random.
        """
        mask, turn_ids = needed(attention_mask=attention_mask, turn_ids=turn_ids)
        given = [matrix.shape[1] for matrix in (reply_labels, speaker_labels) if matrix is not None]
        count = max(given or [self.id_count(turn_ids)])
        # One pass serves the views that are there. An absent view borrows a row, on which no label falls.
        present = mask.bool().any(2) if mask.ndim == 3 else mask.new_ones(len(mask), dtype=torch.bool)
        present.view(-1)[0] |= ~present.any()  # every process must use every weight, or DDP waits for it
        rows = (present.flatten().cumsum(0) - 1).clamp(min=0).view(len(mask), -1).expand(-1, 4)

        def there(value: Any) -> Any:
            return value[present] if isinstance(value, Tensor) else value

        slots = there(turn_ids)
        output = self.encoder(
            *map(there, (input_ids, mask, speaker_ids, turn_ids, token_type_ids)),
            turn_count=max(count, self.id_count(slots)),
            **{name: there(value) for name, value in encoder_options(options).items()},
        )
        structure = rows[:, STRUCTURE]
        turns = output.turn_embeddings[structure, :count]
        pairs = output.pair_embeddings[structure, :count, :count] if self.config.turn_layers else None
        earlier = earlier_turns(
            first_tokens(turn_ids[:, STRUCTURE] if mask.ndim == 3 else turn_ids, count)[1]
        )
        reply_logits = self.reply_head(turns, earlier, pairs) if self.reply_head else None
        speaker_logits = self.speaker_head(turns, earlier, pairs) if self.speaker_head else None

        terms: dict[str, tuple[Tensor, Tensor]] = {}  # each prediction's loss, and whether it counts
        for name, logits, gold in (
            ("rur", reply_logits, reply_labels),
            ("iss", speaker_logits, speaker_labels),
        ):
            if logits is not None and gold is not None:
                terms[name] = matching_losses(logits, gold)
        if self.pointer_head and pointer_labels is not None:
            consistent, inconsistent = self.pointer_head(turns, pointer_labels.clamp(min=0)).unbind(2)
            hinge = (self.config.pointer_margin - consistent + inconsistent).relu()
            terms["pcd"] = hinge, pointer_labels[:, :, 0, 0] != IGNORE
        for name, head, view, gold in (
            ("msur", self.restoration_head, RESTORATION, restoration_labels),
            ("mlm", self.token_head, LANGUAGE, labels),
        ):
            if head and gold is not None:
                states = output.last_hidden_state[rows[:, view]]
                terms[name] = head(states, gold, self.get_input_embeddings().weight), gold != IGNORE
        for name, classifier, view, gold in (
            ("snd", self.shared_node_head, SHARED_NODE, shared_node_labels),
            ("nsp", self.next_sentence_head, LANGUAGE, next_sentence_labels),
        ):
            if classifier and self.pooler and gold is not None:
                second = self._second_side(slots, there(token_type_ids))
                pair = self.pool_segment(output, slots, torch.where(second, 0, -1))[rows[:, view], 0]
                pair_logits = classifier(self.pooler(pair))
                losses = nn.functional.cross_entropy(pair_logits.float(), gold, reduction="none")
                terms[name] = losses[:, None], gold[:, None] != IGNORE
        return MpcBertPreTrainingOutput(
            reply_logits=reply_logits,
            speaker_logits=speaker_logits,
            hidden_states=output.hidden_states,
            attentions=output.attentions,
            **_sum_up(terms),
        )

    def _second_side(self, turn_ids: Tensor, token_type_ids: Tensor | None) -> Tensor:
        """The tokens from which SND and NSP are read. Of the [CLS]s, the last has seen both sides."""
        last = in_last_turn(turn_ids)
        return last if token_type_ids is None or self.config.pooling == "cls" else last | (token_type_ids > 0)


def _sum_up(terms: dict[str, tuple[Tensor, Tensor]]) -> dict[str, Tensor]:
    if not terms:
        return {}
    named = {f"{name}_loss": mean_per_example(*term) for name, term in terms.items()}
    means = {name: (losses.detach() * mask).sum(1) / mask.sum(1) for name, (losses, mask) in terms.items()}
    absent = torch.full_like(next(iter(means.values())), torch.nan)
    return {
        "loss": torch.stack(list(named.values())).sum(),
        "example_losses": torch.stack([means.get(name, absent) for name in OBJECTIVES], 1),
        **named,
    }
