"""Layers that relate turns which the backbone has read one at a time, for `MpcBertConfig.turn_layers`.

Shapes: B conversations, N turns, H the backbone's width, D `turn_size`, E the width of a pair of turns.
"""

import torch
from torch import Tensor, nn

from .configuration_mpc import MpcBertConfig
from .mpc_heads import RULED_OUT

_REACH = 7  # greater distances and positions count as this
_TEXT_SIZE = 32
_PAIR_CUES = 2 * _REACH + 1 + 9


class TurnLayer(nn.Module):
    """Updates each pair from its two turns and from the same speaker's other pairs, then each turn."""

    def __init__(self, size: int, pair_size: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(size)
        self.ends = nn.Linear(size, 4 * pair_size)
        self.pair = nn.Linear(2 * pair_size, pair_size)
        self.weight = nn.Linear(pair_size, 1, bias=False)
        self.update = nn.Sequential(nn.Linear(size + 2 * pair_size, size), nn.GELU(), nn.Linear(size, size))

    def forward(
        self, turns: Tensor, pairs: Tensor, visible: Tensor, peers: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Returns the turns, the pairs, and the (B, N, N) attention.

        `peers` (B, N, N, N) is, for turn i, the share of turn k among the turns that it sees of j's speaker.
        """
        normal = self.norm(turns)
        own, other, query, key = self.ends(normal).chunk(4, -1)
        ends = own[:, :, None] + other[:, None] + query[:, :, None] * key[:, None]
        pairs = pairs + nn.functional.gelu(self.pair(torch.cat([pairs, peers @ pairs], -1)) + ends)
        attention = self.weight(pairs)[..., 0].masked_fill(~visible, RULED_OUT).softmax(2) * visible
        mean = (attention[:, :, None] @ pairs)[:, :, 0]
        most = pairs.masked_fill(~visible[..., None], -1).max(2).values
        return turns + self.update(torch.cat([normal, mean, most], -1)), pairs, attention


class TurnLayers(nn.Module):
    """From a vector per turn to turn and pair states that know the conversation."""

    def __init__(self, config: MpcBertConfig, embedding_size: int) -> None:
        super().__init__()
        size = config.turn_size
        self.dropout = nn.Dropout(config.turn_dropout)
        self.text = nn.Linear(config.hidden_size, 3 * _TEXT_SIZE)
        self.word_weight = nn.Linear(embedding_size, 1)
        self.turn = nn.Linear(_TEXT_SIZE + _REACH + 4, size)
        self.pair = nn.Linear(_PAIR_CUES + _TEXT_SIZE, config.pair_size)
        self.layers = nn.ModuleList(TurnLayer(size, config.pair_size) for _ in range(config.turn_layers))
        self.norm = nn.LayerNorm(size)

    def forward(
        self,
        vectors: Tensor,
        bags: Tensor,
        words: Tensor,
        speakers: Tensor,
        places: Tensor,
        segments: Tensor,
        visible: Tensor,
    ) -> tuple[list[Tensor], Tensor, list[Tensor]]:
        """Returns the (B, N, D) turns before and after each layer, the (B, N, N, E) pairs, and the attention.

        Args:
            vectors: (B, N, H), of length 1.
            bags: (B, N, words), how often each turn has each of `words`, which are their embeddings.
            speakers, places, segments: (B, N) each turn's speaker id, turn id and token type.
            visible: (B, N, N) whether turn i sees turn j.
        """
        text = self.text(self.dropout(vectors) * vectors.shape[2] ** 0.5).tanh()
        own, query, key = text.chunk(3, -1)
        masked = speakers == 0
        itself = torch.eye(speakers.shape[1], dtype=torch.bool, device=speakers.device)
        same = (speakers[:, :, None] == speakers[:, None]) & ~masked[:, None] | itself
        peers = (same[:, None] & visible[:, :, None]).to(text.dtype)
        spoken = peers.sum(3)

        weights = nn.functional.softplus(self.word_weight(words * words.shape[1] ** 0.5))[:, 0]
        weighted = bags.clamp(max=1) * weights
        shared = (weighted @ weighted.mT).float()
        norms = (shared.diagonal(dim1=1, dim2=2) + 1).sqrt()
        cues = [
            4 * (vectors @ vectors.mT) * ~itself,
            6 * shared / (norms[:, :, None] * norms[:, None]) * ~itself,
            shared.log1p() * ~itself,
            same,
            masked[:, None].expand_as(same),
            segments[:, :, None] != segments[:, None],
            spoken.log1p(),
            (places == 0)[:, None].expand_as(same),
            (speakers == speakers[:, :1])[:, None].expand_as(same),
        ]
        distance = (places[:, :, None] - places[:, None]).clamp(-_REACH, _REACH) + _REACH
        pair_cues = (
            torch.stack([cue.to(text.dtype) for cue in cues], -1),
            nn.functional.one_hot(distance, 2 * _REACH + 1),
            query[:, :, None] * key[:, None],
        )
        pairs = self.pair(torch.cat(pair_cues, -1))
        turn_cues = (
            own,
            nn.functional.one_hot(places.clamp(0, _REACH), _REACH + 1),
            torch.stack([masked, segments > 0, bags.sum(2).log1p() - 2], -1),
        )
        states, attentions = [self.turn(torch.cat(turn_cues, -1))], []
        peers = peers / spoken.clamp(min=1)[..., None]
        for layer in self.layers:
            turns, pairs, attention = layer(states[-1], pairs, visible & ~itself, peers)
            states.append(turns)
            attentions.append(attention[:, None])
        return [*states[:-1], self.norm(states[-1])], pairs, attentions
