"""GIFT (Gu et al., 2023): attention scores scaled by how the two tokens' turns are linked."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from .modeling_dialogue import Constant

GIFT_ATTENTION = "gift"
OTHER, SAME, REPLIES_TO, REPLIED_BY = range(4)


def relations(turn_ids: Tensor, reply_ids: Tensor) -> Tensor:
    """How each query's turn relates to each key's: (batch, tokens) twice to (batch, tokens, tokens)."""
    replies = (reply_ids[:, :, None] == turn_ids[:, None]) & (reply_ids[:, :, None] >= 0)
    same = turn_ids[:, :, None] == turn_ids[:, None]
    return SAME * same + REPLIES_TO * replies + REPLIED_BY * replies.transpose(1, 2)


class GiftScales(nn.Module):
    """Four scalars per layer. They start at 1, where the encoder is unchanged."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.scalars = Constant(1.0, layers, 4)

    def forward(self, turn_ids: Tensor, reply_ids: Tensor) -> Tensor:
        """The factor on each attention score, (batch, tokens, tokens, layers)."""
        return nn.functional.embedding(relations(turn_ids, reply_ids), self.scalars().t())


def gift_attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor,
    scaling: float,
    dropout: float = 0.0,
    gift_scales: Tensor | None = None,
    **unused: Any,
) -> tuple[Tensor, Tensor]:
    """Eager attention over (batch, heads, tokens, size), with the scales applied before the mask."""
    scores = query @ key.transpose(2, 3) * scaling
    if gift_scales is not None:
        scores = scores * gift_scales[:, None, :, :, module.layer_idx]
    weights = torch.softmax(scores + attention_mask, -1, dtype=torch.float32).to(value.dtype)
    weights = nn.functional.dropout(weights, dropout, module.training)
    return (weights @ value).transpose(1, 2).contiguous(), weights


AttentionInterface.register(GIFT_ATTENTION, gift_attention)
