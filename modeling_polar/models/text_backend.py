"""The protocol by which a model's costly parts are run, in torch or in ONNX Runtime. It needs no torch."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, TypeVar

from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
Batch = TypeVar("Batch")
Result = TypeVar("Result")


class Backend(Protocol):
    """Runs the parts that a model declares in `parts()`, such as "embeddings", "encoder" and "ranker"."""

    def run(self, part: str, inputs: Arrays) -> Arrays:
        """The part's named outputs for its named inputs. The first axis of every array is the batch."""

    def map(self, work: Callable[[Batch], Result], batches: Sequence[Batch]) -> Iterator[Result]:
        """The built-in `map`, for work that calls `run`. A back end may take several batches at once."""
