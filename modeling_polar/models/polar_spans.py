"""One softmax per role, over all of its possible spans and "none", from the same scores as the BIO tags.

A softmax per node cannot tell that two names compete for one role, and often gives it to neither. Here a
span scores what its B and I tags gain over O, and "none" scores 0.

Shapes: F frames, K nodes, R roles.
"""

import torch
from torch import Tensor

from .polar_decoding import Span

_BARRED = -1e4


class RoleSpans:
    """A span's score is a term for its first node plus one for its last, so all work is linear in K.

    Args:
        logits: (F, K, 1 + 2R) tag scores.
        taggable, continues: (F, K), as for `decode_spans`.
    """

    def __init__(self, logits: Tensor, taggable: Tensor, continues: Tensor) -> None:
        # Differences of running sums need fp64, which not every accelerator has.
        device = logits.device if logits.is_cuda else "cpu"
        logits, taggable, continues = logits.to(device).double(), taggable.to(device), continues.to(device)
        gains = logits[:, :, 1:] - logits[:, :, :1]
        self.begin = gains[:, :, ::2].masked_fill(~taggable[:, :, None], _BARRED)
        self.inside = gains[:, :, 1::2].masked_fill(~(taggable & continues)[:, :, None], _BARRED)
        self.closing = self.inside.cumsum(1)
        self.opening = self.begin - self.closing

    def _log_total(self, none: float = 0.0) -> Tensor:
        """(F, R) the log of the softmax's denominator."""
        spans = (self.opening.logcumsumexp(1) + self.closing).logsumexp(1)
        return spans.logaddexp(spans.new_tensor(none))

    def loss(self, tags: Tensor) -> Tensor:
        """The summed negative log-likelihood of (F, K) gold tags.

        Of a role's spans the last counts, and one that could not be decoded adds no loss.
        """
        device = self.begin.device
        own = tags.to(device)[:, :, None] - 2 * torch.arange(self.begin.shape[2], device=device)
        last = (own == 1).cumsum(1) == (own == 1).sum(1, keepdim=True)
        gold = ((self.begin * (own == 1) + self.inside * (own == 2)) * last).sum(1)
        return ((self._log_total() - gold) * (gold > _BARRED / 2)).sum().to(tags.device, torch.float32)

    def decode(self, outside_penalty: float = 0.0) -> list[list[Span]]:
        """Each role's best span, with its probability, if it beats "none" and overlaps no likelier one."""
        openings, starts = self.opening.cummax(1)
        best, lasts = (openings + self.closing).max(1)
        odds = (best - self._log_total(-outside_penalty)).exp() * (best > -outside_penalty)
        columns = (starts.gather(1, lasts[:, None])[:, 0], lasts + 1, odds)
        frames = []
        for frame in zip(*(column.tolist() for column in columns), strict=True):
            spans = [Span(role, *fields) for role, fields in enumerate(zip(*frame, strict=True))]
            kept: list[Span] = []
            for span in sorted(spans, key=lambda span: -span.score):
                if span.score and all(span.end <= other.start or other.end <= span.start for other in kept):
                    kept.append(span)
            frames.append(kept)
        return frames
