"""The predicate-oriented latent graph: induction (Eq. 12-15), pruning (Eq. 16), GCN (Eq. 3), gate (Eq. 4-5).

Shapes: F frames (one per predicate), K nodes, H the width of a node. `mask` (F, K) is true on real nodes.
"""

import math

import torch
from entmax import entmax_bisect
from torch import Tensor, nn

from .configuration_polar import PolarConfig
from .modeling_dialogue import Constant
from .polar_hard_kuma import HardKuma

_HIDDEN = -1e9
# Bisection halves an interval shorter than 1, so this many steps reach the precision of fp32.
_BISECTIONS = 24


def _hidden(scores: Tensor) -> float:
    return max(_HIDDEN, torch.finfo(scores.dtype).min / 2)


class GaussianInducer(nn.Module):
    """Eq. 12-13: attention over all nodes, weighted by a Gaussian around the predicate, plus a residual."""

    def __init__(self, learned: bool) -> None:
        super().__init__()
        self.log_width = Constant(math.log(16.0)) if learned else None

    def forward(self, nodes: Tensor, distance: Tensor, mask: Tensor) -> Tensor:
        """(F, K, H) nodes and their (F, K) distance from the predicate, to (F, K, H)."""
        width = 1.0 if self.log_width is None else self.log_width().exp()
        log_gaussian = (-math.pi * (distance / width) ** 2).masked_fill(~mask, _hidden(distance))
        scores = nodes @ nodes.transpose(1, 2) / math.sqrt(nodes.shape[-1]) + log_gaussian[:, None]
        # Far nodes get weights so small that the CPU would compute with them in slow, denormal form.
        scores = (scores - scores.amax(-1, keepdim=True).detach()).clamp(min=-30)
        return nodes + (scores.softmax(-1) * mask[:, None]) @ nodes


class ShapeParameter(nn.Module):
    """Eq. 14: one positive Kumaraswamy parameter per pair of nodes."""

    def __init__(self, size: int, edge_size: int, sign: float) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Linear(size, edge_size), nn.GELU(), nn.Linear(edge_size, edge_size))
        self.scale = Constant(sign)
        self.shift = Constant(0.5)
        self.softplus = nn.Softplus()

    def forward(self, nodes: Tensor, mask: Tensor) -> Tensor:
        """(F, K, H) to (F, K, K). Each row is standardised over the real nodes."""
        vectors = self.project(nodes)
        weights = (mask.to(vectors.dtype) / mask.sum(-1, keepdim=True))[:, :, None]
        scores = vectors @ (vectors - (weights * vectors).sum(1, keepdim=True)).transpose(1, 2)
        scores = scores * torch.rsqrt(scores.square() @ weights + 1e-5)
        return self.softplus(scores * self.scale() + self.shift()) + 0.1


class EntmaxPruning(nn.Module):
    """Eq. 16, with a learned alpha in (1, 2) that starts at 1.5."""

    def __init__(self) -> None:
        super().__init__()
        self.alpha_logit = Constant(0.0)
        # Edges differ by at most 1, which is too little for entmax to prune a short dialogue.
        self.log_sharpness = Constant(math.log(4.0))
        self.steps: int | None = None  # of Newton's method; by default, until it converges

    @property
    def alpha(self) -> Tensor:
        return 1.5 + 0.49 * torch.tanh(self.alpha_logit())

    def forward(self, edges: Tensor, mask: Tensor) -> Tensor:
        """(F, K, K) edges to rows that sum to one, with exact zeros."""
        scores = (edges * self.log_sharpness().exp()).masked_fill(~mask[:, None], _hidden(edges))
        if not torch.is_grad_enabled():
            return _entmax_by_newton(scores, self.alpha.to(scores.dtype), self.steps)
        pruned: Tensor = entmax_bisect(scores, self.alpha.to(scores.dtype), n_iter=_BISECTIONS)
        return pruned


def _entmax_by_newton(scores: Tensor, alpha: Tensor, steps: int | None = None) -> Tensor:
    """What `entmax_bisect` gives, in a third of its steps but without its gradient.

    The threshold is where the p-norm of the scores above it is 1, for p = 1 / (alpha - 1). That norm is
    convex in the threshold, so Newton's method closes in on it from below.
    """
    power = 1 / (alpha - 1)
    excess = (scores - scores.amax(-1, keepdim=True)) * (alpha - 1) + 1
    for _ in range(steps or _BISECTIONS):
        excess = excess.relu_()
        slopes = excess.clamp(min=1e-12).log_().mul_(power - 1).exp_() * excess.sign()
        shares = slopes * excess
        total = shares.sum(-1, keepdim=True)
        if steps is None and total.max() < 1 + 1e-4:
            break
        excess = excess - (total - total ** (2 - alpha)).relu() / slopes.sum(-1, keepdim=True)
    return shares / total


class GraphConvolution(nn.Module):
    """Eq. 3, normalised by the row sums of E + I."""

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.linear = nn.Linear(input_size, size)

    def forward(self, nodes: Tensor, edges: Tensor) -> Tensor:
        return self.linear((edges @ nodes + nodes) / (edges.sum(-1, keepdim=True) + 1)).relu()


class LatentGraph(nn.Module):
    """Builds the graph of each frame and mixes what it passes along into the nodes."""

    def __init__(self, config: PolarConfig, size: int) -> None:
        super().__init__()
        self.inducer = None if config.gaussian == "none" else GaussianInducer(config.gaussian == "learned")
        # Opposite signs make similar nodes start with strong edges: `a` raises an edge and `b` lowers it.
        self.a = ShapeParameter(size, config.edge_size, 1.0)
        self.b = ShapeParameter(size, config.edge_size, -1.0)
        self.pruning = EntmaxPruning() if config.pruning else None
        self.layers = nn.ModuleList(
            GraphConvolution(config.graph_size if depth else size, config.graph_size)
            for depth in range(config.graph_layers)
        )
        self.resize = nn.Identity() if config.graph_size == size else nn.Linear(config.graph_size, size)
        self.gate = nn.Linear(2 * size, size) if config.gate else None

    def induce(self, nodes: Tensor, distance: Tensor, mask: Tensor) -> Tensor:
        """The (F, K, K) graph: sampled in training, the median in eval mode. Autocast stays off."""
        with torch.autocast(nodes.device.type, enabled=False):
            nodes = nodes.to(self.a.scale().dtype)
            if self.inducer is not None:
                nodes = self.inducer(nodes, distance, mask)
            precise = torch.promote_types(nodes.dtype, torch.float32)
            kuma = HardKuma(self.a(nodes, mask).to(precise), self.b(nodes, mask).to(precise))
            edges = kuma.rsample() if self.training else kuma.median
            if self.pruning is not None:
                edges = self.pruning(edges, mask)
            return (edges * (mask[:, None] & mask[:, :, None])).to(nodes.dtype)

    def forward(self, nodes: Tensor, distance: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """(F, K, H) nodes to nodes of the same shape, and the graph."""
        edges = self.induce(nodes, distance, mask)
        passed = nodes
        for layer in self.layers:
            passed = layer(passed, edges)
        passed = self.resize(passed)
        if self.gate is None:
            return passed + nodes, edges
        gate = self.gate(torch.cat([passed, nodes], -1)).sigmoid()
        return gate * passed + (1 - gate) * nodes, edges
