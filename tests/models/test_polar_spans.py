import itertools

import pytest
import torch

from modeling_polar.models.polar_spans import RoleSpans

# Node 2 is the predicate, and node 4 opens a turn.
TAGGABLE = torch.tensor([[True, True, False, True, True, True, True]])
CONTINUES = torch.tensor([[False, True, True, True, False, True, True]])
SPANS = [(0, 1), (0, 2), (1, 2), (3, 4), *itertools.combinations(range(4, 8), 2)]


def by_enumeration(logits, role):
    gains = logits[0, :, 2 * role + 1 : 2 * role + 3] - logits[0, :, :1]
    scores = [gains[start, 0] + gains[start + 1 : end, 1].sum() for start, end in SPANS]
    return dict(zip([None, *SPANS], torch.stack([torch.tensor(0.0), *scores]).softmax(0), strict=True))


@pytest.mark.parametrize("seed", range(10))
def test_loss_gradient_and_best_span_agree_with_enumeration(seed):
    logits = torch.randn(1, 7, 5, generator=torch.Generator().manual_seed(seed)).requires_grad_()
    loss = RoleSpans(logits, TAGGABLE, CONTINUES).loss(torch.tensor([[0, 0, 0, 0, 0, 3, 4]]))
    expected = -(by_enumeration(logits, 0)[None] * by_enumeration(logits, 1)[5, 7]).log()
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(*(torch.autograd.grad(value, logits)[0] for value in (loss, expected)))

    one_role = logits.detach()[:, :, :3] + torch.tensor([1.5, 0, 0])
    span, odds = max(by_enumeration(one_role, 0).items(), key=lambda item: item[1])
    found = RoleSpans(one_role, TAGGABLE, CONTINUES).decode()[0]
    assert found == ([(0, *span, pytest.approx(float(odds), abs=1e-5))] if span else [])


def test_the_likelier_role_keeps_a_shared_span_and_a_penalty_admits_a_doubtful_one():
    logits = torch.full((1, 7, 7), -20.0)
    logits[:, :, 0] = 0
    logits[0, 3, 1], logits[0, 3, 3], logits[0, 5, 5] = 1, 2, -1
    spans = RoleSpans(logits, TAGGABLE, CONTINUES)
    assert [span[:3] for span in spans.decode()[0]] == [(1, 3, 4)]
    assert [span[:3] for span in spans.decode(2.0)[0]] == [(1, 3, 4), (2, 5, 6)]


def test_gold_spans_that_cannot_be_decoded():
    spans = RoleSpans(torch.zeros(1, 7, 3), TAGGABLE, CONTINUES)
    across_turns, repeated = torch.tensor([[0, 0, 0, 1, 2, 0, 0]]), torch.tensor([[1, 2, 0, 0, 0, 1, 0]])
    assert spans.loss(across_turns) == 0
    assert spans.loss(repeated) == pytest.approx(torch.tensor(len(SPANS) + 1.0).log())
