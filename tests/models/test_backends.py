import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import torch

from modeling_polar.models.modeling_dialogue import TorchBackend

BACKEND = TorchBackend(SimpleNamespace(device=torch.device("cpu")))


@pytest.fixture(autouse=True)
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def test_torch_runs_batches_side_by_side_and_leaves_its_threads_as_they_were():
    both = threading.Barrier(2, timeout=60)

    def work(batch):
        both.wait()
        return batch, torch.get_num_threads()

    assert list(BACKEND.map(work, "abcd")) == [(batch, 1) for batch in "abcd"]
    with ThreadPoolExecutor(1) as later:
        assert torch.get_num_threads() == later.submit(torch.get_num_threads).result() == 2


def test_autocast_reaches_every_batch():
    with torch.autocast("cpu"):
        products = list(BACKEND.map(lambda batch: batch @ batch, [torch.eye(2)] * 4))
    assert {product.dtype for product in products} == {torch.bfloat16}
