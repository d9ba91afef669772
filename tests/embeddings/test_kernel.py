"""The compiled step, whose gradients are written by hand, against autograd's."""

import numpy as np
import pytest
import torch

from hyptut import Euclidean, Lorentz, PoincareBall
from hyptut._checks import relation
from hyptut.embeddings import ranking_loss
from hyptut.embeddings._kernel import NumbaRanking
from hyptut.embeddings.ranking_torch import TorchRanking
from tests.support import DEVICE, close, directions

SPACES = [PoincareBall(), PoincareBall(0.3), Lorentz(), Lorentz(2.0), Euclidean()]
RULES = [(m, False) for m in SPACES] + [(m, True) for m in SPACES[:2]]
RELATED = relation(torch.tensor([[0, 1], [0, 2], [3, 0]]), 8)
PAIRS = np.array([[0, 1], [3, 0]], np.uint32)
DRAWN = np.array([[5, 2, 0, 3, 7], [1, 2, 4, 0, 6]], np.uint32)  # some are no strangers


@pytest.mark.parametrize(("m", "retraction"), RULES, ids=repr)
@pytest.mark.parametrize("squared", [False, True])
@pytest.mark.parametrize("lr", [0.01, 30.0], ids=["free", "capped"])
@pytest.mark.parametrize("bias", [False, True])
def test_the_kernels_steps_equal_autograds(m, retraction, squared, lr, bias):
    start = m.from_flat(torch.randn(8, 3, dtype=torch.float64) / 2)
    options = {"squared": squared, "max_step": 0.5, "retraction": retraction}
    kernel = NumbaRanking(start, m, RELATED, bias=bias, **options)
    kernel.rule = kernel.rule._replace(negligible=0.0)
    plain = TorchRanking(
        start.to(DEVICE), m, RELATED, batch_size=1, bias=bias, **options
    )
    loss = kernel.step(PAIRS, DRAWN, lr)
    assert loss == pytest.approx(plain.step(PAIRS, DRAWN, lr), rel=1e-10)
    close(kernel.points(), plain.points().cpu())
    assert m.dist(kernel.points(), start).max() > 1e-3
    if bias:
        close(kernel.biases(), plain.biases().cpu())
        assert kernel.biases().abs().max() > 1e-4


def test_passing_over_negligible_negatives_barely_changes_a_step():
    m = PoincareBall()
    flat = 8 * directions(8, 3).cpu()
    flat[1] = 0.9 * flat[0]
    quick, whole = (
        NumbaRanking(m.from_flat(flat), m, RELATED, squared=False, max_step=0.5)
        for _ in range(2)
    )
    whole.rule = whole.rule._replace(negligible=0.0)
    for trainer in (quick, whole):
        trainer.step(PAIRS[:1], DRAWN[:1], 0.1)
    assert 0 < m.dist(quick.points(), whole.points()).max() < 3 * 0.1 * 1e-4


def test_a_node_and_its_partners_are_never_negatives():
    start = torch.randn(8, 3, dtype=torch.float64)
    kernel = NumbaRanking(start, Euclidean(), RELATED, squared=False, max_step=0.5)
    assert kernel.step(PAIRS[:1], np.array([[0, 1, 2]], np.uint32), 1.0) == 0
    assert torch.equal(kernel.points(), start)


def test_the_kernel_keeps_to_the_manifolds_margin():
    m = PoincareBall(4.0, margin=0.5)
    start = m.project(torch.randn(8, 3, dtype=torch.float64))
    kernel = NumbaRanking(start, m, RELATED, squared=False, max_step=0.5)
    kernel.step(PAIRS, DRAWN, 1.0)
    close(kernel.points().norm(dim=1).max(), 0.25)


@pytest.mark.parametrize(("squared", "scores"), [(False, [3, 4]), (True, [9, 16])])
def test_the_loss_worked_by_hand(squared, scores):
    candidates = torch.tensor([[3.0, 0.0], [0.0, 4.0], [0.0, 0.1]])
    ignore = torch.tensor([False, False, True])
    loss = ranking_loss(
        torch.zeros(2), candidates, Euclidean(), ignore=ignore, squared=squared
    )
    close(loss, np.log1p(np.exp(scores[0] - scores[1])), 1e-6)


def test_a_bias_makes_up_for_distance():
    candidates, bias = torch.tensor([[3.0, 0.0], [0.0, 4.0]]), torch.tensor([1.0, 2.0])
    close(
        ranking_loss(torch.zeros(2), candidates, Euclidean(), bias=bias),
        np.log(2),
        1e-6,
    )
