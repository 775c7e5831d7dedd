"""MPC-BERT's seven pre-training objectives (Section 3)."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedConfig
from transformers.utils import ModelOutput

from .configuration_mpc import OBJECTIVES, MpcBertConfig
from .modeling_dialogue import IGNORE, mean_per_example
from .modeling_mpc import MpcBertModel, MpcBertPreTrainedModel
from .mpc_heads import (
    MatchingHead,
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


class MpcBertForPreTraining(MpcBertPreTrainedModel):
    """Has a head for each of `config.objectives`. `MpcPreTrainingCollator` makes its batches."""

    config: MpcBertConfig

    def __init__(self, config: MpcBertConfig) -> None:
        super().__init__(config)
        if config.gift:
            raise ValueError(
                "GIFT is for fine-tuning: in pre-training it would show the links to be predicted"
            )
        self.encoder = MpcBertModel(config)
        size, wanted = config.hidden_size, config.objectives
        words = (size, self.encoder.embedding_size, config.backbone_config.vocab_size)
        self.reply_head = MatchingHead(size) if "rur" in wanted else None
        self.speaker_head = MatchingHead(size) if "iss" in wanted else None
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

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        speaker_ids: Tensor,
        turn_ids: Tensor,
        token_type_ids: Tensor | None = None,
        reply_labels: Tensor | None = None,
        speaker_labels: Tensor | None = None,
        pointer_labels: Tensor | None = None,
        restoration_labels: Tensor | None = None,
        shared_node_labels: Tensor | None = None,
        labels: Tensor | None = None,
        next_sentence_labels: Tensor | None = None,
        **unused: Any,
    ) -> MpcBertPreTrainingOutput:
        """Inputs are (batch, 4 views, tokens), or (batch, tokens) for one input that all heads read.

        A view whose `attention_mask` is all zero costs nothing. Labels are -100 where there is no example.

        Args:
            reply_labels, speaker_labels: (batch, turns, turns), 1 where turn j is gold for turn i.
            pointer_labels: (batch, samples, 3, 2): a pointer, a consistent one and an inconsistent one.
            restoration_labels, labels: (batch, tokens), the tokens that MSUR and MLM have masked.
            shared_node_labels, next_sentence_labels: (batch,), 1 where one part was drawn at random.
        """
        inputs = [input_ids, attention_mask, speaker_ids, turn_ids]
        inputs.append(torch.zeros_like(input_ids) if token_type_ids is None else token_type_ids)
        if input_ids.ndim == 2:
            states, turn_views = [self.encoder(*inputs)[0]] * 4, [turn_ids] * 4
        else:
            states, turn_views = list(self._encode_views(inputs).unbind(1)), list(turn_ids.unbind(1))

        given = [matrix.shape[1] for matrix in (reply_labels, speaker_labels) if matrix is not None]
        count = max(given or [int(turn_ids.max()) + 1])
        turns = self.pool(states[STRUCTURE], turn_views[STRUCTURE], count)
        earlier = earlier_turns(first_tokens(turn_views[STRUCTURE], count)[1])
        reply_logits = self.reply_head(turns, earlier) if self.reply_head else None
        speaker_logits = self.speaker_head(turns, earlier) if self.speaker_head else None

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
                terms[name] = head(states[view], gold, self.get_input_embeddings().weight), gold != IGNORE
        for name, classifier, view, gold in (
            ("snd", self.shared_node_head, SHARED_NODE, shared_node_labels),
            ("nsp", self.next_sentence_head, LANGUAGE, next_sentence_labels),
        ):
            if classifier and self.pooler and gold is not None:
                pair = self.pool_pairs(states[view], torch.where(in_last_turn(turn_views[view]), 0, -1))
                pair_logits = classifier(self.pooler(pair[:, 0]))
                losses = nn.functional.cross_entropy(pair_logits.float(), gold, reduction="none")
                terms[name] = losses[:, None], gold[:, None] != IGNORE
        return MpcBertPreTrainingOutput(
            reply_logits=reply_logits, speaker_logits=speaker_logits, **_sum_up(terms)
        )

    def _encode_views(self, inputs: list[Tensor]) -> Tensor:
        """(batch, views, tokens, size) from one pass over the views that are there; zeros for the others."""
        present = inputs[1].bool().any(2)
        present[0, 0] |= ~present.any()  # every process must use every weight, or DDP waits for it
        encoded: Tensor = self.encoder(*(tensor[present] for tensor in inputs))[0]
        return encoded.new_zeros(*present.shape, *encoded.shape[1:]).index_put((present,), encoded)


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
