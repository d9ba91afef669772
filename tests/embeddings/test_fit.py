import networkx as nx
import pytest
import torch

from hyptut import Euclidean, Lorentz, PoincareBall
from hyptut.datasets import balanced_tree, random_tree, wordnet
from hyptut.embeddings import fit_distortion, fit_ranking, related_pairs
from hyptut.embeddings._kernel import NumbaRanking
from hyptut.embeddings.ranking_torch import TorchRanking
from hyptut.experiment import StoppedEarly
from hyptut.metrics import distortion, graph_distances, ranking
from tests.support import DEVICE, randn

PAIRS = related_pairs(balanced_tree(3, 3))
trainers = pytest.mark.parametrize("trainer", ["numba", "torch"])
HIERARCHIES = {
    "mammals": wordnet,
    "workers": lambda: wordnet("worker.n.01"),
    "binary": lambda: balanced_tree(2, 8),
    "wide": lambda: balanced_tree(12, 2),
    "chain": lambda: balanced_tree(1, 40),
    "random": lambda: random_tree(500),
}


@pytest.mark.parametrize("name", HIERARCHIES)
@pytest.mark.parametrize(
    ("m", "options", "least"),
    [
        (PoincareBall(), {}, 0.99),
        (Euclidean(), {"bias": True}, 0.99),
        (PoincareBall(), {"recipe": "paper"}, 0.95),
    ],
    ids=["ball", "flat + bias", "paper"],
)
def test_the_defaults_serve_many_hierarchies(name, m, options, least):
    pairs = related_pairs(HIERARCHIES[name]())
    fit = fit_ranking(pairs, m, dim=5, device="cpu", progress=False, **options)
    assert ranking(fit.points, m, pairs, bias=fit.bias).map >= least


@pytest.mark.parametrize("recipe", ["paper", "top-down"])
@pytest.mark.parametrize("m", [Euclidean(), Lorentz(2.0)], ids=repr)
@trainers
def test_a_bias_is_one_of_the_numbers_and_is_largest_for_the_root(m, recipe, trainer):
    options = {"dim": 4, "epochs": 60, "recipe": recipe, "trainer": trainer}
    fit = fit_ranking(PAIRS, m, bias=True, progress=False, **options)
    assert fit.points.shape == (40, 3 + m.extra_coordinates)
    assert fit.bias.device == fit.points.device
    assert ranking(fit.points, m, PAIRS, bias=fit.bias).map > 0.95
    if m.geometry == "flat":
        assert fit.bias.argmax() == 0
        assert ranking(fit.points, m, PAIRS).map < 0.7


@pytest.mark.parametrize("recipe", ["paper", "top-down"])
def test_two_threads_learn_as_well_as_one(recipe):
    options = {"recipe": recipe, "trainer": "numba", "progress": False}
    one, two = (fit_ranking(PAIRS, Lorentz(), threads=n, **options) for n in (1, 2))
    assert ranking(two.points, Lorentz(), PAIRS).map > 0.97
    assert two.losses[0] == pytest.approx(one.losses[0], rel=0.01)


@pytest.mark.parametrize(
    ("m", "squared"),
    [
        (PoincareBall(), False),
        (Lorentz(), False),
        (Lorentz(), True),
        (Euclidean(), True),
    ],
)
@trainers
def test_both_trainers_learn_a_small_tree(m, squared, trainer):
    options = {"epochs": 40, "burn_in": 5, "squared": squared, "trainer": trainer}
    fit = fit_ranking(PAIRS, m, progress=False, **options)
    assert fit.finished
    assert len(fit.losses) == 45
    assert fit.points.device.type == ("cpu" if trainer == "numba" else DEVICE.type)
    assert ranking(fit.points, m, PAIRS).map > 0.95


def test_a_learnable_curvature_is_trained():
    m = Lorentz(learnable=True)
    fit = fit_ranking(PAIRS, m, epochs=30, burn_in=5, progress=False)
    assert abs(m.c_value - 1) > 0.05
    assert ranking(fit.points, m, PAIRS).map > 0.9


@trainers
def test_a_seed_repeats_a_run(trainer):
    def run(seed):
        options = {"epochs": 2, "burn_in": 1, "trainer": trainer, "progress": False}
        return fit_ranking(PAIRS, PoincareBall(), seed=seed, **options).points

    assert torch.equal(run(1), run(1))
    assert not torch.equal(run(1), run(2))


@pytest.mark.parametrize(
    ("trainer", "kind"), [("numba", NumbaRanking), ("torch", TorchRanking)]
)
def test_ctrl_c_keeps_the_work_so_far(trainer, kind, ctrl_c):
    seen = ctrl_c(kind)
    with pytest.warns(StoppedEarly, match="after 3 of 220 epochs"):
        fit = fit_ranking(
            PAIRS, PoincareBall(), recipe="paper", trainer=trainer, progress=False
        )
    assert not fit.finished
    assert torch.equal(fit.points, seen[-1])


@pytest.mark.parametrize(
    ("m", "options", "message"),
    [
        (PoincareBall(), {"dim": 2.5}, "dim must be a whole number"),
        (PoincareBall(), {"lr": float("nan")}, "lr must be positive"),
        (PoincareBall(), {"nodes": 5}, "indices from 0 to 4"),
        (PoincareBall(), {"trainer": "jax"}, "'numba' or 'torch'"),
        (PoincareBall(learnable=True), {"trainer": "numba"}, "fixed curvature"),
        (Euclidean(), {"dim": 1, "bias": True}, "dim must be .* 2"),
        (PoincareBall(), {"threads": 0}, "threads must be"),
        (PoincareBall(), {"threads": 2, "trainer": "torch"}, "for the numba trainer"),
        (PoincareBall(), {"recipe": "best"}, "'top-down', 'paper'"),
        (PoincareBall(), {"recipe": "top-down", "burn_in": 5}, "cannot take burn_in"),
        (PoincareBall(), {"recipe": "top-down", "dim": 1}, "a hyperbolic line"),
        (Lorentz(learnable=True), {"recipe": "top-down"}, "cannot take Lorentz"),
    ],
)
def test_impossible_settings_are_refused(m, options, message):
    with pytest.raises(ValueError, match=message):
        fit_ranking(PAIRS, m, **options)


@pytest.mark.parametrize("m", [Euclidean(), PoincareBall(0.5), Lorentz(0.5)], ids=repr)
def test_distances_taken_from_a_space_are_recovered_in_it(m):
    x = m.from_flat(randn(30, 3))
    fit = fit_distortion(m.cdist(x, x), m, dim=3, progress=False)
    assert fit.points.device.type == DEVICE.type
    assert distortion(fit.points, m, m.cdist(x, x)) < 1e-3


def test_a_tree_is_less_distorted_with_a_learned_curvature_than_flat():
    d = graph_distances(balanced_tree(3, 3))
    curved, flat = (
        distortion(fit_distortion(d, m, dim=3, progress=False).points, m, d)
        for m in (Lorentz(learnable=True), Euclidean())
    )
    assert curved < flat / 2


def test_distances_too_long_for_the_curvature_are_refused():
    with pytest.raises(ValueError, match="use c below 0.25"):
        fit_distortion(graph_distances(nx.path_graph(101)), PoincareBall())
