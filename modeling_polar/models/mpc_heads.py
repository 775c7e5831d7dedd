"""The heads of MPC-BERT (Eq. 1-8), and how they find each turn's [CLS]."""

import torch
from torch import Tensor, nn

from .modeling_dialogue import IGNORE, Constant

# Finite, so that the softmax of a turn with no candidate is not NaN; within the range of float16.
RULED_OUT = -1e4


def first_tokens(ids: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Where each id below `count` first occurs in (batch, tokens), and whether it does: (batch, count)."""
    matches = ids[:, None] == torch.arange(count, device=ids.device)[:, None]
    return matches.int().argmax(2), matches.any(2)


def take(states: Tensor, places: Tensor) -> Tensor:
    """`states` (batch, tokens, ...) at `places` (batch, ...)."""
    rows = torch.arange(len(states), device=states.device)
    return states[rows.view(-1, *[1] * (places.ndim - 1)), places]


def in_last_turn(turn_ids: Tensor) -> Tensor:
    return turn_ids == turn_ids.amax(-1, keepdim=True)


def earlier_turns(present: Tensor) -> Tensor:
    """(batch, turns, turns): whether turn i exists and turn j precedes it."""
    return (present[:, :, None] & present[:, None]).tril(-1)


def matching_losses(logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """Eq. 2 for each turn, summed over its gold turns, and whether it has any: both (batch, turns)."""
    gold = (labels == 1) & (logits > RULED_OUT)
    return -logits.log_softmax(2).masked_fill(~gold, 0).sum(2), gold.any(2)


class Transform(nn.Module):
    """The non-linear layer that each objective puts on top of the encoder."""

    def __init__(self, size: int, out_size: int) -> None:
        super().__init__()
        self.dense = nn.Linear(size, out_size)
        self.norm = nn.LayerNorm(out_size, eps=1e-12)

    def forward(self, states: Tensor) -> Tensor:
        return self.norm(nn.functional.gelu(self.dense(states)))


class Bilinear(nn.Module):
    """`left @ A @ right / sqrt(size)`: (..., m, size) and (..., n, size) to (..., m, n), in float32."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.matrix = nn.Linear(size, size, bias=False)

    def forward(self, left: Tensor, right: Tensor) -> Tensor:
        return (left @ self.matrix(right * right.shape[-1] ** -0.5).mT).float()


class MatchingHead(nn.Module):
    """Eq. 1: scores each turn against the others, to find its parent or its speaker's other turns."""

    def __init__(self, size: int, pair_size: int = 0) -> None:
        super().__init__()
        self.transform = Transform(size, size)
        self.bilinear = Bilinear(size)
        self.pair = nn.Linear(pair_size, 1, bias=False) if pair_size else None

    def forward(self, turns: Tensor, allowed: Tensor, pairs: Tensor | None = None) -> Tensor:
        """`turns` is (batch, turns, size); `allowed` and the logits are (batch, turns, turns)."""
        turns = self.transform(turns)
        logits = self.bilinear(turns, turns)
        if self.pair is not None:
            logits = logits + self.pair(pairs)[..., 0]
        return logits.masked_fill(~allowed, RULED_OUT)


class PointerHead(nn.Module):
    """Eq. 3-5: how alike two speaker-to-addressee pointers are."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.transform = Transform(size, size)
        self.compress = nn.Linear(2 * size, size)
        self.bilinear = Bilinear(size)

    def forward(self, turns: Tensor, pointers: Tensor) -> Tensor:
        """The first pointer's similarity to the other two, (batch, samples, 2).

        `turns` is (batch, turns, size), and `pointers` (batch, samples, 3, 2) holds a turn and its parent.
        """
        reply, parent = take(self.transform(turns), pointers).unbind(3)
        vectors = self.compress(torch.cat([reply - parent, reply * parent], -1)).relu()
        return self.bilinear(vectors[:, :, :1], vectors[:, :, 1:])[:, :, 0].sigmoid()


class TokenHead(nn.Module):
    """Eq. 7-8. The word embeddings are an argument, so no weight is stored twice or copied by an adapter."""

    def __init__(self, size: int, embedding_size: int, vocabulary: int) -> None:
        super().__init__()
        self.transform = Transform(size, embedding_size)
        self.bias = Constant(0.0, vocabulary)

    def forward(self, states: Tensor, labels: Tensor, embeddings: Tensor) -> Tensor:
        """The loss at each token, (batch, tokens). The softmax is taken at labelled tokens only."""
        masked = labels != IGNORE
        logits = nn.functional.linear(self.transform(states[masked]), embeddings, self.bias())
        losses = nn.functional.cross_entropy(logits.float(), labels[masked], reduction="none")
        return losses.new_zeros(labels.shape).masked_scatter(masked, losses)


class Pooler(nn.Module):
    """BERT's layer between a [CLS] and a classifier."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.dense = nn.Linear(size, size)

    def forward(self, states: Tensor) -> Tensor:
        return self.dense(states).tanh()
