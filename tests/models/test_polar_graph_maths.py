import itertools

import numpy as np
import pytest
import torch
from scipy import stats

from modeling_polar import PolarConfig
from modeling_polar.models.polar_decoding import decode_spans, viterbi
from modeling_polar.models.polar_hard_kuma import HardKuma
from modeling_polar.models.polar_latent_graph import (
    EntmaxPruning,
    GaussianInducer,
    GraphConvolution,
    LatentGraph,
)


@pytest.mark.parametrize(("a", "b"), [(0.5, 0.5), (2.0, 0.7), (0.3, 3.0)])
def test_hard_kuma_samples_follow_the_closed_form(a, b):
    torch.manual_seed(0)
    samples = HardKuma(torch.full((50_000,), a), torch.full((50_000,), b)).rsample()
    kuma = HardKuma(torch.tensor(a), torch.tensor(b))
    for value in (0.0, 0.2, 0.5, 0.8, 0.9999):
        # A Kumaraswamy variable to the power a is Beta(1, b).
        expected = stats.beta(1, b).cdf(((value + 0.1) / 1.2) ** a)
        assert kuma.cdf(torch.tensor(value)).item() == pytest.approx(expected, abs=1e-5)
        assert (samples <= value).float().mean().item() == pytest.approx(expected, abs=0.01)
    assert samples.min() == 0 and samples.max() == 1
    assert kuma.median.item() == pytest.approx(samples.median().item(), abs=0.02)


def test_hard_kuma_gradients_are_right_and_finite():
    torch.manual_seed(0)
    a, b = (torch.rand(20, dtype=torch.double).add(0.5).requires_grad_() for _ in "ab")
    u = torch.rand(20, dtype=torch.double)
    assert torch.autograd.gradcheck(lambda a, b: HardKuma(a, b).icdf(u), (a, b))
    a, b, u = torch.cartesian_prod(*[torch.tensor([0.1, 50.0])] * 2, torch.tensor([1e-6, 1 - 1e-6])).T
    a, b = a.clone().requires_grad_(), b.clone().requires_grad_()
    assert all(g.isfinite().all() for g in torch.autograd.grad(HardKuma(a, b).icdf(u).sum(), (a, b)))


def test_the_whole_graph_passes_gradcheck(monkeypatch):
    monkeypatch.setattr("modeling_polar.models.latent_graph._BISECTIONS", 60)
    torch.manual_seed(0)
    graph = LatentGraph(PolarConfig(graph_size=3, edge_size=3), 4).double().eval()
    distance, mask = torch.tensor([[2.0, 1, 0, 1, 2]]).double(), torch.tensor([[True] * 4 + [False]])
    names = ["pruning.alpha_logit.value", "inducer.log_width.value"]

    def run(nodes, *values):
        return torch.func.functional_call(
            graph, dict(zip(names, values, strict=True)), (nodes, distance, mask)
        )[0]

    inputs = [torch.randn(1, 5, 4), torch.tensor([0.3]), torch.tensor([1.0])]
    assert torch.autograd.gradcheck(run, [value.double().requires_grad_() for value in inputs], atol=1e-4)


@pytest.mark.parametrize("alpha_logit", [-9.0, -1.0, 0.0, 1.0, 9.0])
@pytest.mark.parametrize("log_sharpness", [0.0, 1.5, 4.0])
def test_pruning_is_the_same_with_and_without_gradients(alpha_logit, log_sharpness):
    torch.manual_seed(0)
    pruning = EntmaxPruning()
    pruning.alpha_logit.value.data.fill_(alpha_logit), pruning.log_sharpness.value.data.fill_(log_sharpness)
    edges = (1.2 * torch.rand(3, 400, 400) - 0.1).clamp(0, 1)
    mask = torch.arange(400) < torch.tensor([[400], [30], [1]])
    expected = pruning(edges, mask)
    with torch.no_grad():
        found = pruning(edges, mask)
    torch.testing.assert_close(found, expected, atol=2e-4, rtol=0)
    assert (found[1, :, 30:] == 0).all()


def test_the_printed_gaussian_hides_distant_words_and_the_learned_one_does_not():
    nodes, distance, mask = torch.eye(6)[None], torch.arange(6.0)[None], torch.ones(1, 6, dtype=torch.bool)
    printed, learned = (GaussianInducer(learn)(nodes, distance, mask)[0, 0] for learn in (False, True))
    assert printed[2] < 1e-5 < 0.05 < learned[5]


def test_the_gcn_averages_over_edges_and_self():
    layer = GraphConvolution(1, 1)
    layer.linear.weight.data.fill_(1), layer.linear.bias.data.zero_()
    result = layer(torch.tensor([[[2.0], [8.0]]]), torch.tensor([[[0, 0.5], [0, 0]]]))
    assert result.flatten().tolist() == pytest.approx([(2 + 0.5 * 8) / 1.5, 8])


@pytest.mark.parametrize("length", [1, 2, 3, 5])
def test_viterbi_equals_brute_force(length):
    rng = np.random.default_rng(length)
    scores = rng.normal(size=(30, length, 5))
    scores[:, :, 1:][rng.random((30, length, 4)) < 0.2] = -np.inf
    legal = np.array(
        [
            tags
            for tags in itertools.product(range(5), repeat=length)
            if all(
                tag % 2 or not tag or before in (tag - 1, tag)
                for before, tag in zip((0, *tags), tags, strict=False)
            )
        ]
    )
    best = legal[scores[:, np.arange(length), legal].sum(-1).argmax(-1)]
    assert (viterbi(scores) == best).all()


def test_spans_stop_at_turns_and_roles_can_be_unique():
    log_probs = np.log([[[0.1, 0.8, 0.1], [0.1, 0.3, 0.6], [0.1, 0.3, 0.6]]])
    taggable, continues = np.ones((1, 3), bool), np.array([[False, True, False]])
    assert [span[1:3] for span in decode_spans(log_probs, taggable, continues)[0]] == [(0, 2), (2, 3)]
    (only,) = decode_spans(log_probs, taggable, continues, unique_roles=True)[0]
    assert only == (0, 0, 2, pytest.approx((0.8 * 0.6) ** 0.5))
