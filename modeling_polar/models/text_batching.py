"""Groups inputs by length. Padding is what costs on a CPU, and the number of calls on an accelerator."""

from collections.abc import Iterator, Sequence

_ACCELERATOR_FACTOR = 16


def batches_by_length(
    lengths: Sequence[int], device: str, budget: int, padding: float = 1.0, slack: int = 0
) -> Iterator[list[int]]:
    """Indices into `lengths`, longest first. An accelerator gets larger batches, with any padding.

    Args:
        device: the type of the device, such as "cpu".
        budget: the most positions of a batch, padding included. A longer input goes alone.
        padding, slack: an input is padded by at most this share of the batch's length, plus `slack`.
    """
    if device != "cpu":
        budget, padding = _ACCELERATOR_FACTOR * budget, 1.0
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    done = 0
    while done < len(order):
        longest = lengths[order[done]]
        fitting = order[done : done + max(budget // longest, 1)]
        batch = [index for index in fitting if longest - lengths[index] <= padding * longest + slack]
        done += len(batch)
        yield batch
