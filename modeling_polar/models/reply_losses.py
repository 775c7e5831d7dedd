"""The loss of `ReplyLinker`, for labels that may be missing or may leave several answers open."""

import torch
from torch import Tensor

from .modeling_dialogue import Tensors, mean_per_example
from .reply_ranker import HIDDEN

_FIRST_PASS_WEIGHT = 0.5


def reply_loss(
    scores: Tensors,
    labels: Tensor,
    soft_labels: Tensor | None,
    replies_only: Tensor | None,
    addressee_targets: Tensor | None,
    act_targets: Tensor | None,
) -> Tensor:
    """The mean over labelled messages. `ReplyLinker.forward` gives the shapes."""
    gold = labels > 0
    soft = torch.zeros_like(scores["logits"]) if soft_labels is None else soft_labels
    barred = torch.zeros_like(gold)
    if replies_only is not None:
        barred[..., 0] = replies_only

    def link_losses(logits: Tensor) -> Tensor:
        odds = logits.masked_fill(barred, HIDDEN).log_softmax(-1)
        return torch.where(gold.any(-1), _surprise(odds, gold), -(odds * soft).sum(-1))

    losses = link_losses(scores["logits"]) + _FIRST_PASS_WEIGHT * link_losses(scores["first_logits"])
    counted = (gold | (soft > 0)).any(-1)
    if addressee_targets is not None:
        losses = losses + _surprise(scores["addressee_logits"].log_softmax(-1), addressee_targets > 0)
        counted = counted | (addressee_targets > 0).any(-1)
    if act_targets is not None:
        # The act depends on the parent: the gold one where it is known, and otherwise the likely ones.
        parents = scores["logits"].detach().masked_fill(gold.any(-1, keepdim=True) & ~gold, HIDDEN)
        acts = (parents.log_softmax(-1)[..., None] + scores["act_logits"].log_softmax(-1)).logsumexp(2)
        losses = losses + _surprise(acts, act_targets > 0)
        counted = counted | (act_targets > 0).any(-1)
    return mean_per_example(losses, counted)


def _surprise(log_odds: Tensor, right: Tensor) -> Tensor:
    """The negative log probability of all right answers together; 0 where none is known."""
    return -log_odds.masked_fill(~right, HIDDEN).logsumexp(-1) * right.any(-1)
