"""Carries weights from one of the library's models over to another, and says what did not fit."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from torch import Tensor


class Weights(NamedTuple):
    """A model's tensors by name and, for the layers whose rows stand for labels, those labels."""

    tensors: Mapping[str, Tensor]
    rows: Mapping[str, Sequence[str]]


def inherit(ours: Weights, theirs: Weights) -> list[str]:
    """Copy each tensor of the same name and shape, and labelled rows by label. Returns what else to say."""
    fresh, new_rows, lost_rows = [], {}, {}
    for name, tensor in ours.tensors.items():
        source, layer = theirs.tensors.get(name), name.rpartition(".")[0]
        if source is None or source.shape[1:] != tensor.shape[1:]:
            fresh.append(name)
        elif layer in ours.rows and layer in theirs.rows:
            now, before = ours.rows[layer], theirs.rows[layer]
            for row, label in enumerate(now):
                if label in before:
                    tensor[row] = source[before.index(label)]
            new_rows[layer] = [label for label in now if label not in before]
            lost_rows[layer] = [label for label in before if label not in now]
        elif source.shape == tensor.shape:
            tensor.copy_(source)
        else:
            fresh.append(name)
    anew = _modules(fresh, ours.tensors) + _rows(new_rows)
    news = {"Starting afresh": anew, "Left out": _rows(lost_rows)}
    return [f"{what}: {'; '.join(names)}." for what, names in news.items() if names]


def _rows(labels: Mapping[str, Sequence[str]]) -> list[str]:
    return [f"{', '.join(names)} in {layer}" for layer, names in labels.items() if names]


def _modules(names: Sequence[str], every: Collection[str]) -> list[str]:
    """The largest modules all of whose tensors are among `names`."""
    others = [f"{name}." for name in every if name not in names]
    found: dict[str, None] = {}
    for name in names:
        parts = name.split(".")
        prefixes = (".".join(parts[:end]) for end in range(1, len(parts) + 1))
        found[next(p for p in prefixes if not any(other.startswith(f"{p}.") for other in others))] = None
    return list(found)
