"""Points from a pronoun, a verb with a gap, or a reply without a verb to the earlier phrase that it means.

A gate picks the few words that may borrow something. For each, one softmax then ranks "none" against every
phrase within reach. Shapes: B dialogues, K nodes, Q queries (a node with a kind), R nodes within reach,
counted backwards from the query, and W widths of a phrase.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .modeling_dialogue import IGNORE
from .polar_nodes import KINDS, PRONOUN, REPLY

REACH, MAX_WIDTH = 128, 12
_GATE = -3.0  # the log odds from which a word is worth a query
_MAX_TURNS = 6
_IMPOSSIBLE = -1e4


class Layout(NamedTuple):
    """(B, K) each node's turn, or -1 on padding; who speaks it; and whether it is a speaker token."""

    turns: Tensor
    speakers: Tensor
    is_speaker: Tensor


class ReferencePointer(nn.Module):
    """Reads (B, K, `features`) states. Like the encoder, it lets no node see a later turn."""

    def __init__(self, features: int, size: int, dropout: float) -> None:
        super().__init__()
        pair = size // 2
        self.drop_features, self.dropout = nn.Dropout1d(dropout), nn.Dropout(dropout)
        self.project = nn.Linear(features, size)
        self.openings = nn.Embedding(3, size)
        self.whole_turn = nn.Linear(size, size)
        self.history = nn.LSTM(size, size, batch_first=True)
        self.norm = nn.LayerNorm(size)
        self.gate = nn.Sequential(nn.Linear(size, pair), nn.GELU(), nn.Linear(pair, len(KINDS)))
        self.kinds = nn.Embedding(len(KINDS), size)
        self.query = nn.Sequential(nn.Linear(size, size), nn.GELU(), nn.Linear(size, 2 * pair))
        self.key = nn.Linear(size, 2 * pair)
        self.distances = nn.Embedding(REACH.bit_length() * 2, pair)
        self.turns = nn.Embedding(2 * (_MAX_TURNS + 1), pair)
        self.edges = nn.Linear(pair, 3)
        self.widths = nn.Linear(2 * pair, MAX_WIDTH)

    def forward(
        self, states: Tensor, layout: Layout, labels: Tensor | None = None, labelled: Tensor | None = None
    ) -> dict[str, Tensor]:
        """`loss` given labels, and `references` and `reference_scores` in eval mode; see `PolarOutput`."""
        nodes = self._read(states, layout)
        is_word = (layout.turns >= 0) & ~layout.is_speaker
        kinds = torch.arange(len(KINDS), device=nodes.device)
        possible = is_word[:, :, None] & (
            (kinds != KINDS.index(REPLY)) | layout.is_speaker.roll(1, 1)[:, :, None]
        )
        if labelled is not None:
            possible = possible & (kinds < labelled[:, :, None])
        gates = self.gate(nodes).float() - 4  # few words borrow anything
        asked, wanted = possible & (gates > _GATE), torch.zeros_like(possible)
        if labels is not None:
            owner, column = (labels[:, :, 0] >= 0).nonzero(as_tuple=True)
            at, kind, start, end = labels[owner, column].unbind(-1)
            wanted[owner, at, kind] = start >= 0
        queries = (asked | wanted).nonzero()
        phrases = self._phrases(nodes, layout, queries)
        log_probs = torch.cat([-gates[queries.unbind(1)][:, None], phrases.flatten(1)], 1).log_softmax(1)

        output = {}
        if labels is not None:
            number = (asked | wanted).flatten().cumsum(0).view_as(asked) - 1
            fits = (start >= 0) & (at - end < REACH) & (end - start <= MAX_WIDTH)
            gold = torch.zeros_like(phrases, dtype=torch.bool)
            gold[number[owner, at, kind][fits], (at - end)[fits], (end - start - 1)[fits]] = True
            gold = (gold & (phrases > _IMPOSSIBLE)).flatten(1)
            gold = torch.cat([~gold.any(1, keepdim=True), gold], 1)
            opening = nn.functional.binary_cross_entropy_with_logits(gates, wanted.float(), reduction="none")
            choosing = -log_probs.masked_fill(~gold, _IMPOSSIBLE).logsumexp(1)
            output["loss"] = (opening[possible].sum() + choosing.sum()) / len(nodes)
        if not self.training:
            kept = asked[queries.unbind(1)]
            output |= _decode(log_probs[kept, 1:].detach().exp(), queries[kept], len(nodes))
        return output

    def _read(self, states: Tensor, layout: Layout) -> Tensor:
        turns, speakers, is_speaker = layout
        opening = is_speaker * (1 + (speakers != speakers.roll(1, 1)) * (turns > 1))
        nodes = self.project(self.drop_features(states.mT).mT) + 16 * self.openings(opening)
        nodes = nn.functional.gelu(nodes)
        together = (turns[:, :, None] == turns[:, None]).to(nodes.dtype)
        nodes = self.dropout(nodes + self.whole_turn(together @ nodes / together.sum(-1, keepdim=True)))
        with torch.autocast(nodes.device.type, enabled=False):  # many CPUs have no bf16 LSTM
            nodes = nodes.to(self.norm.weight.dtype)
            return self.dropout(self.norm(nodes + self.history(nodes)[0]))

    def _phrases(self, nodes: Tensor, layout: Layout, queries: Tensor) -> Tensor:
        """(Q, R, W) scores for the phrase of `w + 1` words whose last lies `r + 1` nodes before the query."""
        row, at, kind = queries[:, :, None].unbind(1)
        back = torch.arange(min(REACH, nodes.shape[1]), device=nodes.device)
        place = (at - 1 - back).clamp(min=0)  # node 0 is a speaker token, and so in no phrase
        turns_back = layout.turns[row, at] - layout.turns[row, place]
        same_voice = layout.speakers[row, at] == layout.speakers[row, place]

        query = self.query(nodes[row, at] + 16 * self.kinds(kind))
        flat = (row * nodes.shape[1] + place).flatten()
        keys = self.key(nodes).flatten(0, 1).index_select(0, flat).unflatten(0, place.shape)
        (shift, scale), (key, match) = query.chunk(2, -1), keys.chunk(2, -1)
        where = self.distances((2 * (back + 1).log2()).long())
        where = where + self.turns(2 * turns_back.clamp(0, _MAX_TURNS) + same_voice)
        pairs = nn.functional.gelu(key + shift + scale * match + 16 * where)
        first, last, inside = self.edges(pairs).float().unbind(-1)

        def widen(values: Tensor, padding: float) -> Tensor:
            return nn.functional.pad(values, (0, MAX_WIDTH - 1), value=padding).unfold(1, MAX_WIDTH, 1)

        barred = layout.is_speaker[row, place] | ((turns_back == 0) & (kind != KINDS.index(PRONOUN)))
        scores = last[:, :, None] + widen(first, 0) + widen(inside, 0).cumsum(-1) + self.widths(query) - 4
        return scores.masked_fill(widen(barred.float(), 1).cumsum(-1) > 0, _IMPOSSIBLE)


def _decode(probs: Tensor, queries: Tensor, size: int) -> dict[str, Tensor]:
    """Each query's likeliest phrase. Its score adds up the phrases that share a word with it."""
    index = torch.arange(probs.shape[1], device=probs.device)
    near, far = index // MAX_WIDTH, index // MAX_WIDTH + index % MAX_WIDTH
    best = probs.argmax(1)
    scores = (probs * ((near <= far[best, None]) & (far >= near[best, None]))).sum(1).clamp(max=1)
    row, at, kind = queries.unbind(1)
    table = torch.stack([at, kind, at - 1 - far[best], at - near[best]], 1)
    kept = scores > 0
    counts = row[kept].bincount(minlength=size)
    filled = torch.arange(max(1, int(counts.max())), device=probs.device) < counts[:, None]
    references, padded = table.new_full((*filled.shape, 4), IGNORE), scores.new_zeros(filled.shape)
    references[filled], padded[filled] = table[kept], scores[kept]
    return {"references": references, "reference_scores": padded}
