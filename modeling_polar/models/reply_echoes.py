"""How much one message's spelling repeats another's: corrections, quotes, a round of "+1"."""

import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ECHO_FEATURES = 6
_MAX_CHARACTERS = 300
_BITS = 9
_TOKEN = re.compile(r"\w+|[^\w\s]")


class Spelling(NamedTuple):
    """
    Args:
        trigrams: the text's distinct character trigrams, hashed with a sign into a unit vector.
        size: the vector's length before it was scaled.
        openings: hashes of the first token, and of the first three.
    """

    trigrams: NDArray[np.float16]
    size: float
    openings: tuple[int, int]


def read_spelling(text: str) -> Spelling:
    text = text[:_MAX_CHARACTERS].lower()
    codes = np.frombuffer(f" {text} ".encode("utf-32-le"), "<u4").astype(np.uint64)
    hashes = np.unique(codes[:-2] << 42 | codes[1:-1] << 21 | codes[2:]) * np.uint64(0x9E3779B97F4A7C15)
    signs = 2.0 * (hashes >> 63 - _BITS & 1) - 1
    counts = np.bincount((hashes >> 64 - _BITS).astype(int), signs, 1 << _BITS)
    size = max(float(np.linalg.norm(counts)), 1.0)
    tokens = _TOKEN.findall(text)
    first, three = (zlib.crc32(" ".join(tokens[:count]).encode()) for count in (1, 3))
    return Spelling((counts / size).astype(np.float16), size, (first, three))


def echo_features(
    spellings: Sequence[Spelling], place: NDArray[np.int64], earlier: NDArray[np.bool_]
) -> list[NDArray[np.generic]]:
    """Columns for the (N, W + 1) candidates at `place` in `spellings`, where `earlier` marks real ones."""
    vectors = np.array([spelling.trigrams for spelling in spellings], np.float32)
    sizes = np.array([spelling.size for spelling in spellings])[place]
    openings = np.array([spelling.openings for spelling in spellings])[place]
    cosine = np.take_along_axis(vectors[place[:, 0]] @ vectors.T, place, 1) * earlier
    ratio = sizes / sizes[:, :1]
    return [
        3 * cosine,
        3 * cosine.max(1, keepdims=True),
        3 * (cosine * ratio).clip(0, 1),  # the share of the message that is in the candidate
        3 * (cosine / ratio).clip(0, 1),
        *((openings[:, :, kind] == openings[:, :1, kind]) & earlier for kind in (0, 1)),
    ]
