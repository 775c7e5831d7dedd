from hypothesis import given
from hypothesis import strategies as st

from modeling_polar.models.text_batching import batches_by_length


@given(st.lists(st.integers(1, 60), max_size=40))
def test_each_input_comes_once_and_within_the_limits(lengths):
    batches = list(batches_by_length(lengths, "cpu", 50, padding=0.25, slack=1))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        longest = lengths[batch[0]]
        assert len(batch) == 1 or len(batch) * longest <= 50
        assert all(0.75 * longest - 1 <= lengths[index] <= longest for index in batch)


def test_an_accelerator_pads_in_place_of_another_call():
    def on(device):
        return list(batches_by_length([2, 30, 20, 20], device, 50, padding=0.25))

    assert on("cpu") == [[1], [2, 3], [0]]
    assert on("cuda") == [[1, 2, 3, 0]]
