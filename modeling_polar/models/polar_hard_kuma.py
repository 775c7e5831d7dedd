"""The HardKuma distribution (Eq. 8-11): a Kumaraswamy variable, stretched past [0, 1] and clipped to it."""

import torch
from torch import Tensor

LEFT, RIGHT = -0.1, 1.1
_EPSILON = 1e-6


class HardKuma:
    """Edge strengths in [0, 1], with mass at both ends. `a` and `b` are positive and of one shape."""

    def __init__(self, a: Tensor, b: Tensor) -> None:
        self.a, self.b = a, b

    def icdf(self, u: Tensor) -> Tensor:
        """Eq. 8-10, in log space: torch's own Kumaraswamy has infinite gradients where a power underflows."""
        inner = (1 - torch.exp(torch.log(1 - u) / self.b)).clamp(min=_EPSILON**2)
        kuma = torch.exp(inner.log() / self.a)
        return (LEFT + (RIGHT - LEFT) * kuma).clamp(0, 1)

    def cdf(self, value: Tensor) -> Tensor:
        """P(X <= value) for a value in [0, 1]."""
        kuma = (value - LEFT) / (RIGHT - LEFT)
        return torch.where(value >= 1, 1.0, 1 - (1 - kuma**self.a) ** self.b)

    def rsample(self) -> Tensor:
        return self.icdf(torch.rand_like(self.a).clamp(_EPSILON, 1 - _EPSILON))

    @property
    def median(self) -> Tensor:
        return self.icdf(self.a.new_tensor(0.5))
