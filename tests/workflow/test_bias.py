"""An embedding in which each name has a bias."""

import pytest
import torch

from hyptut import Euclidean, KeyedPoints, PoincareBall, load
from hyptut.metrics import ranking
from tests.support import DEVICE, randn


@pytest.fixture
def e():
    line = torch.tensor([[0.0], [1.0], [3.0]], device=DEVICE)
    return KeyedPoints("abc", line, Euclidean(), bias=torch.tensor([0.0, 0.5, 4.0]))


def test_questions_take_the_bias_into_account(e):
    assert e.nearest("a") == [("c", -1.0), ("b", 0.5)]
    assert (e.distance("a", "c"), e.depth("c"), e.dim) == (3, -4, 2)
    assert e.to_frame().loc["b"].to_dict() == {"depth": -0.5, "x0": 1, "bias": 0.5}
    assert [text.get_text() for text in e.plot(labels=1).texts] == ["c"]
    assert repr(e) == "KeyedPoints(3 names, dim=2, Euclidean() with a bias)"


def test_it_is_saved_and_never_dropped(e, tmp_path):
    e.save(tmp_path / "e.npz")
    assert load(tmp_path / "e.npz").nearest("a") == e.nearest("a")
    with pytest.raises(ValueError, match="no place for biases"):
        e.save_word2vec(tmp_path / "e.txt")
    assert not (tmp_path / "e.txt").exists()


@pytest.mark.parametrize("m", [Euclidean(), PoincareBall(0.3)], ids=repr)
def test_the_ranking_is_by_distance_less_bias(m):
    x, bias = m.from_flat(2 * randn(30, 3)), randn(30)
    scores = (m.cdist(x, x) - bias)[0, 1:]
    pair = torch.tensor([[0, 7]])
    assert ranking(x, m, pair, bias=bias).mean_rank == (scores <= scores[6]).sum()


@pytest.mark.parametrize("bias", [torch.zeros(2), torch.full((3,), torch.nan)])
def test_a_bad_bias_is_refused(bias):
    with pytest.raises(ValueError, match="3 finite numbers"):
        ranking(torch.eye(3), Euclidean(), torch.tensor([[0, 1]]), bias=bias)
    with pytest.raises(ValueError, match="3 finite numbers"):
        KeyedPoints("abc", torch.eye(3), Euclidean(), bias=bias)
