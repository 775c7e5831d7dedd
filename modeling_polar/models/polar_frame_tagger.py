"""Everything that POLar computes once per predicate: context layers, latent graph and tag scores (Eq. 6).

Shapes: F frames, K nodes, H the width of a node.
"""

import torch
from torch import Tensor, nn

from .configuration_polar import PolarConfig
from .polar_latent_graph import LatentGraph

_MAX_OFFSET = 24
_MAX_TURNS = 6


class BiLstm(nn.Module):
    """A residual BiLSTM layer that ignores padding. Reversing by hand is faster than packing on a CPU."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(size, size // 2, batch_first=True)
        self.backwards = nn.LSTM(size, size // 2, batch_first=True)
        self.norm = nn.LayerNorm(size)

    def forward(self, nodes: Tensor, mask: Tensor) -> Tensor:
        position = torch.arange(nodes.shape[1], device=nodes.device)
        mirror = torch.where(mask, mask.sum(1, keepdim=True) - 1 - position, position)[:, :, None]
        with torch.autocast(nodes.device.type, enabled=False):  # many CPUs have no bf16 LSTM
            nodes = nodes.to(self.norm.weight.dtype)
            backwards = self.backwards(nodes.gather(1, mirror.expand_as(nodes)))[0]
            both = torch.cat([self.forwards(nodes)[0], backwards.gather(1, mirror.expand_as(backwards))], -1)
        return self.norm(nodes + 2 * both)


class PredicateContext(nn.Module):
    """Tells each node what the predicate is, how far away it lies, and whether one person said both."""

    def __init__(self, config: PolarConfig) -> None:
        super().__init__()
        size = config.context_size
        self.shift = nn.Linear(size, size)
        self.scale = nn.Linear(size, size)
        self.offsets = nn.Embedding(2 * _MAX_OFFSET + 1, size)
        self.turns = nn.Embedding(_MAX_TURNS + 1, size)
        self.voices = nn.Embedding(4, size)
        self.norm = nn.LayerNorm(size)
        self.layers = nn.ModuleList(BiLstm(size) for _ in range(config.context_layers))

    def forward(
        self, nodes: Tensor, offset: Tensor, turns_back: Tensor, voice: Tensor, mask: Tensor
    ) -> Tensor:
        marked = (offset == 0)[:, :, None]
        predicate = (nodes * marked).sum(1, keepdim=True) / marked.sum(1, keepdim=True)
        place = (
            self.offsets(offset.clamp(-_MAX_OFFSET, _MAX_OFFSET) + _MAX_OFFSET)
            + self.turns(turns_back.clamp(0, _MAX_TURNS))
            + self.voices(voice)
        )
        # Embeddings start small; the factor gives them the weight of a word from the first step.
        nodes = self.norm(nodes * (1 + self.scale(predicate).tanh()) + self.shift(predicate) + 16 * place)
        for layer in self.layers:
            nodes = layer(nodes, mask)
        return nodes


class FrameTagger(nn.Module):
    """Scores the BIO tags of every node for one predicate per row."""

    def __init__(self, config: PolarConfig, size: int, contextual: bool) -> None:
        super().__init__()
        self.context = PredicateContext(config) if contextual else None
        self.graph = LatentGraph(config, size) if config.latent_graph else None
        self.dropout = nn.Dropout(config.dropout)
        self.classifier = nn.Linear(size, 1 + 2 * len(config.roles))

    def forward(
        self, nodes: Tensor, offset: Tensor, turns_back: Tensor, voice: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor | None]:
        """
        Args:
            nodes: (F, K, H).
            offset: (F, K) signed distance from the predicate, 0 on it.
            turns_back: (F, K) turns between the node and the predicate.
            voice: (F, K) 1 if the predicate's speaker said the node, plus 2 for a speaker token.
            mask: (F, K) the nodes up to the end of the predicate's turn.

        Returns (F, K, tags) scores, and the (F, K, K) graph if there is one.
        """
        edges = None
        if self.context is not None:
            nodes = self.context(nodes, offset, turns_back, voice, mask)
        if self.graph is not None:
            nodes, edges = self.graph(nodes, offset.abs().to(nodes.dtype), mask)
        logits = self.classifier(self.dropout(nodes))
        # Most nodes are outside every argument; saying so here spares the first hundred steps.
        outside = torch.arange(logits.shape[-1], device=logits.device) == 0
        return logits + 5.0 * outside, edges
