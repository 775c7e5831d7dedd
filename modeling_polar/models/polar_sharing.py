"""Encodes once the turns with which several dialogues start, as the windows of one reply chain do.

Under turn-causal attention, a turn's states depend only on it and on the turns before it. So dialogues with
a common start form a tree, and the tree goes through the encoder as one row, in which each turn sees its
ancestors. Shapes: B dialogues of T tokens, and R rows of U tokens.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import torch
from torch import Tensor

# Attention is quadratic in the length of a row, so a tree that has this many tokens takes no more dialogues.
_TREE_TOKENS = 256

Tokens = Iterable[tuple[int, int, int]]  # each token's turn, speaker and id


@dataclass
class Tree:
    """`paths` has, for each dialogue by its number, the place of each of its tokens in the tree's row."""

    size: int = 0
    paths: dict[int, list[int]] = field(default_factory=dict)
    _starts: dict[tuple[int, Hashable], int] = field(default_factory=dict)

    def add(self, number: int, turns: Sequence[tuple[Hashable, ...]]) -> None:
        path = self.paths[number] = []
        for turn in turns:
            start = self._starts.setdefault((path[-1] if path else -1, turn), self.size)
            self.size = max(self.size, start + len(turn))
            path += range(start, start + len(turn))


def grow_trees(dialogues: Iterable[Tokens]) -> list[Tree]:
    """The dialogues, without their padding, grouped by their first turns."""
    trees: list[Tree] = []
    open_trees: dict[Hashable, Tree] = {}
    for number, tokens in enumerate(dialogues):
        turns = [tuple(turn) for _, turn in groupby(tokens, key=lambda token: token[0])]
        root = tuple(turns[:1])
        if root not in open_trees or open_trees[root].size >= _TREE_TOKENS:
            trees.append(Tree())
            open_trees[root] = trees[-1]
        open_trees[root].add(number, turns)
    return trees


class Packing(NamedTuple):
    """
    Args:
        source: (R, U) where each token lies in the flattened dialogues.
        visible: (R, U, U) which keys each query sees.
        target: (B, T) where each token lies in the flattened rows.
    """

    source: Tensor
    visible: Tensor
    target: Tensor


def pack(
    input_ids: Tensor, speaker_ids: Tensor | None, turn_ids: Tensor | None, attention_mask: Tensor | None
) -> Packing | None:
    """The trees of a batch that is padded at the end, or None if they would save nothing."""
    if speaker_ids is None or turn_ids is None or attention_mask is None:
        return None
    real = attention_mask.bool()
    if (real[:, 1:] > real[:, :-1]).any() or not real[:, 0].all():
        return None
    tokens = torch.stack([turn_ids, speaker_ids, input_ids], -1).tolist()
    trees = grow_trees(
        map(tuple, row[:length]) for row, length in zip(tokens, real.sum(1).tolist(), strict=True)
    )
    width = max(tree.size for tree in trees)
    if len(trees) * width >= input_ids.numel():
        return None

    turns = turn_ids.cpu()
    source, target = torch.zeros(len(trees), width, dtype=torch.long), torch.zeros_like(turns)
    visible = torch.eye(width, dtype=torch.bool).repeat(len(trees), 1, 1)
    for row, tree in enumerate(trees):
        for number, places in tree.paths.items():
            path, own = torch.tensor(places), turns[number, : len(places)]
            source[row, path] = number * turns.shape[1] + torch.arange(len(path))
            visible[row, path[:, None], path] = own[None] <= own[:, None]
            target[number, : len(path)] = row * width + path
    return Packing(*(values.to(input_ids.device) for values in (source, visible, target)))
