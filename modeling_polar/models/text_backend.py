"""The protocol by which a model's costly parts are run, in torch or in ONNX Runtime. It needs no torch."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol, TypeVar

from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
Batch = TypeVar("Batch")
Result = TypeVar("Result")
# The steps between the parts hold Python's lock, which limits how many batches can run at once.
_MAX_WORKERS = 4


class Backend(Protocol):
    """Runs the parts that a model declares in `parts()`, such as "embeddings", "encoder" and "ranker"."""

    def run(self, part: str, inputs: Arrays) -> Arrays:
        """The part's named outputs for its named inputs. The first axis of every array is the batch."""

    def map(self, work: Callable[[Batch], Result], batches: Sequence[Batch]) -> Iterator[Result]:
        """The built-in `map`, for work that calls `run`. A back end may take several batches at once."""


def side_by_side(
    work: Callable[[Batch], Result], batches: Sequence[Batch], threads: int, limit: Callable[[int], None]
) -> Iterator[Result]:
    """Several batches at once, as one small batch keeps a second thread busy only part of the time.

    Each worker first calls `limit` with its share of the `threads`.
    """
    workers = min(threads, _MAX_WORKERS)
    if not 1 < workers <= len(batches):
        yield from map(work, batches)
        return
    with ThreadPoolExecutor(workers, initializer=limit, initargs=(threads // workers,)) as pool:
        yield from pool.map(work, batches)
