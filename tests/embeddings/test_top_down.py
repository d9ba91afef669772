"""The top-down recipe: its forest, its start, its loss, and when it is chosen."""

import networkx as nx
import numpy as np
import pytest
import torch

from hyptut import Euclidean, Lorentz, PoincareBall
from hyptut._checks import relation
from hyptut.datasets import balanced_tree, random_tree, wordnet
from hyptut.embeddings import fit_ranking, ranking_loss, related_pairs
from hyptut.embeddings._forest import spanning_forest
from hyptut.embeddings._line_ups import LineUps, numba_loss, torch_loss
from hyptut.embeddings._tables import KnownPairs
from hyptut.metrics import ranking
from tests.support import DEVICE, close

TREE = balanced_tree(3, 3)
PAIRS = related_pairs(TREE)


def test_a_node_hangs_from_its_deepest_parent_and_a_subtree_is_a_slice():
    graph = nx.DiGraph(["xa", "xc", "cb", "br", "ar", "ya", "pq"])
    related, names = relation(related_pairs(graph), len(graph)), list(graph)
    forest = spanning_forest(related)
    ordered = [names[i] for i in forest.place.argsort()]
    above = {u: ordered[i] for u, i in zip(ordered, forest.parent, strict=True)}
    assert above == dict(["xc", "cb", "br", "ar", "ya", "pq", "rr", "qq"])
    below = {u: {*ordered[i : i + forest.size[i]]} for i, u in enumerate(ordered)}
    assert (below["r"], below["a"], below["b"]) == ({*"rabcxy"}, {*"ay"}, {*"bcx"})
    depths = forest.sum_down(torch.ones(len(names), device=DEVICE)).tolist()
    assert [depths[ordered.index(u)] for u in "rbcxyqp"] == [1, 2, 3, 4, 3, 1, 2]
    assert forest.borne_out(related) == 1


def line_ups(pairs, n, negatives):
    related = relation(pairs, n)
    lines = LineUps(related, spanning_forest(related), negatives)
    lines.draw(np.random.default_rng(0))
    return lines


@pytest.mark.parametrize("m", [PoincareBall(), Euclidean()], ids=repr)
def test_with_every_stranger_it_is_the_ranking_loss_of_sharper_scores(m):
    lines = line_ups(PAIRS, 40, 8 * 40)
    lines.drawn[:, :40] = np.arange(40)
    x, bias = m.from_flat(torch.randn(40, 3).double() / 2), torch.randn(40).double() / 4
    u, v = (torch.from_numpy(end).long() for end in lines.related.nonzero())
    others = torch.column_stack([v, torch.arange(40).expand(len(u), 40)])
    ignore = KnownPairs(lines.related, x.device).holds(u[:, None], others)
    ignore[:, 0] = False
    wider = PoincareBall(1 / 16) if m.geometry == "hyperbolic" else m
    options = {"ignore": ignore, "bias": 4 * bias[others]}
    wanted = ranking_loss(4 * x[u], 4 * x[others], wider, **options).sum()
    close(numba_loss(x, bias, m, lines, slice(0, 40))[0], wanted)


@pytest.mark.parametrize("m", [PoincareBall(), Euclidean()], ids=repr)
def test_the_kernel_keeps_the_same_negatives_and_has_autograds_gradients(m):
    # The last node of a chain has no stranger at all.
    for pairs in PAIRS, related_pairs(balanced_tree(1, 39)):
        ours, theirs = (line_ups(pairs, 40, 24) for _ in range(2))
        x = m.from_flat(torch.randn(40, 3).double() / 20)  # so no share is negligible
        bias, known = torch.randn(40).double() / 20, KnownPairs(ours.related, DEVICE)
        for nodes in ours.split(2):
            found = numba_loss(x, bias, m, ours, nodes)
            wanted = torch_loss(x.to(DEVICE), bias.to(DEVICE), m, theirs, nodes, known)
            for a, b in zip(found, wanted, strict=True):
                torch.testing.assert_close(a, b.cpu())
        if pairs is PAIRS:
            asked = np.arange(40)[:, None].repeat(3, 1)
            full = (
                ~known.holds(
                    *torch.tensor([asked.tolist(), theirs.kept.tolist()], device=DEVICE)
                )
                .any(1)
                .cpu()
                .numpy()
            )
            assert full.sum() > 5
            assert (np.sort(ours.kept[full]) == np.sort(theirs.kept[full])).all()


@pytest.mark.parametrize(
    ("m", "options"),
    [
        (PoincareBall(), {}),
        (PoincareBall(), {"dim": 2}),
        (Euclidean(), {"bias": True}),
        (Euclidean(), {"bias": True, "dim": 2}),
    ],
)
def test_the_start_alone_nearly_fits_a_tree(m, options):
    pairs = related_pairs(random_tree(500))
    fit = fit_ranking(pairs, m, epochs=1, lr=1e-12, progress=False, **options)
    assert ranking(fit.points, m, pairs, bias=fit.bias).map > 0.85


def test_training_finds_the_second_parents():
    pairs, ball = related_pairs(wordnet("matter.n.03")), PoincareBall()
    pairs = pairs[pairs[:, 0] < 1500]
    options = {"trainer": "numba", "progress": False}
    start, end = (
        ranking(fit_ranking(pairs, ball, **options, **more).points, ball, pairs)
        for more in ({"epochs": 1, "lr": 1e-12}, {})
    )
    assert end.mean_rank < 1.1 < 1.5 < start.mean_rank


@pytest.mark.parametrize("m", [PoincareBall(0.25), Lorentz(4.0)], ids=repr)
def test_no_point_goes_past_the_radius_that_is_tested(m):
    pairs = related_pairs(balanced_tree(1, 200))
    fit = fit_ranking(pairs, m, dim=2, lr=2.0, epochs=30, progress=False)
    assert 16 < m.radius(fit.points).max() / m.unit < 22


def test_a_lone_root_ends_at_the_origin_and_children_further_out():
    fit = fit_ranking(PAIRS, sheet := Lorentz(2.0), dim=2, progress=False)
    radius = sheet.radius(fit.points).cpu()
    assert radius[0] < 1e-9
    assert (radius[PAIRS[:, 0]] > radius[PAIRS[:, 1]]).all()


def test_a_margin_is_kept():
    ball = PoincareBall(margin=0.01)
    fit = fit_ranking(PAIRS, ball, progress=False)
    assert fit.points.norm(dim=1).max() <= 0.99 + 1e-12
    assert ranking(fit.points, ball, PAIRS).map > 0.95


DIRECT = torch.tensor([*balanced_tree(2, 6).edges])
NETWORK = related_pairs(TREE.to_undirected())


@pytest.mark.parametrize(
    ("pairs", "m", "options", "recipe"),
    [
        (PAIRS, Lorentz(), {}, "top-down"),
        (PAIRS, Euclidean(), {"bias": True}, "top-down"),
        (PAIRS[torch.arange(len(PAIRS)) % 5 > 0], Lorentz(), {}, "top-down"),
        (PAIRS, Euclidean(), {}, "paper"),
        (PAIRS, Lorentz(), {"squared": True}, "paper"),
        (PAIRS, Lorentz(), {"dim": 1}, "paper"),
        (DIRECT, Lorentz(), {}, "paper"),
        (NETWORK, Lorentz(), {}, "paper"),
    ],
)
def test_the_default_recipe(pairs, m, options, recipe):
    default, named = (
        fit_ranking(pairs, m, epochs=2, progress=False, **options, **more).points
        for more in ({}, {"recipe": recipe})
    )
    close(default, named)


def test_a_network_can_be_trained_top_down_though_it_has_no_top():
    fit = fit_ranking(NETWORK, PoincareBall(), recipe="top-down", progress=False)
    assert ranking(fit.points, PoincareBall(), NETWORK).map > 0.9
