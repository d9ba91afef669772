"""New names in an embedding whose old points stay where they are."""

from copy import deepcopy

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from scipy.spatial.distance import cdist
from torch.nn.functional import pad

from hyptut import Euclidean, KeyedPoints, Lorentz, PoincareBall, embed
from hyptut.datasets import balanced_tree, wordnet
from hyptut.embeddings import related_pairs
from hyptut.metrics import graph_distances, ranking
from tests.support import DEVICE

SPACES = [PoincareBall(), Lorentz(3.0), Euclidean()]
CARNIVORES = wordnet("carnivore.n.01")
LEAVES = [u for u in CARNIVORES if not CARNIVORES.in_degree(u)][::10]


def grown(graph, new, **options):
    e = embed(graph.subgraph(u for u in graph if u not in new), **options)
    before = e.points.clone()
    assert e.add(graph) is e
    assert torch.equal(e.points[: len(before)], before)
    assert set(e.names[len(before) :]) == set(new)
    return e


@pytest.mark.parametrize("m", SPACES, ids=repr)
def test_new_leaves_fall_in_their_ancestors_cones_and_hold_nothing(m):
    e = grown(CARNIVORES, LEAVES, method="cones", manifold=m, progress=False)
    said = {(u, v) for u in e for v in e.ancestors(u) if {u, v} & {*LEAVES}}
    true = {(u, v) for u in LEAVES for v in nx.descendants(CARNIVORES, u)}
    assert 2 * len(said & true) / (len(said) + len(true)) > 0.95


def branch(parent):
    twigs = [(("twig", i), "branch") for i in range(3)]
    return [("branch", parent), *twigs, *((i, ("twig", i % 3)) for i in range(9))]


GROWTH = {
    "a leaf of the root": [("new", "carnivore.n.01")],
    "many": [(i, "carnivore.n.01") for i in range(30)],
    "leaves anywhere": list(enumerate(list(CARNIVORES)[::12])),
    "a branch of the root": branch("carnivore.n.01"),
    "a branch of a leaf": branch("pug.n.01"),
    "a new root": [("carnivore.n.01", "top")],
}
RANKINGS = {
    "ball": {},
    "paper": {"manifold": Lorentz(3.0), "recipe": "paper"},
    "flat + bias": {"manifold": Euclidean(), "bias": True},
}


@pytest.fixture(scope="module", params=RANKINGS)
def ranked(request):
    return embed(CARNIVORES, dim=5, progress=False, **RANKINGS[request.param])


@pytest.mark.parametrize("growth", GROWTH)
def test_new_names_find_their_ancestors_and_spoil_no_one_elses(ranked, growth):
    e = deepcopy(ranked).add(GROWTH[growth])
    graph = nx.empty_graph(e.names, nx.DiGraph)
    graph.add_edges_from(e.edges)
    pairs, old = related_pairs(graph), related_pairs(CARNIVORES)

    def score(e, some, **known):
        return ranking(e.points, e.manifold, some, bias=e.bias, **known).map

    assert torch.equal(e.points[: len(ranked)], ranked.points)
    assert score(e, old, known=pairs) > score(ranked, old) - 0.01
    assert score(e, pairs[(pairs >= len(ranked)).any(1)], known=pairs) > 0.85


def test_in_the_disk_new_leaves_find_the_gap_that_leads_to_their_parent():
    e = embed(CARNIVORES, dim=2, progress=False).add(GROWTH["many"])
    assert np.mean([e.nearest(i, 1)[0][0] == "carnivore.n.01" for i in range(30)]) > 0.7


def test_a_space_with_no_room_left_says_so():
    """Five leaves fit round a root in the plane, and six do not."""
    turns = torch.arange(5.0).double() * 2 * torch.pi / 5
    points = pad(torch.stack([turns.cos(), turns.sin()], 1), (0, 0, 1, 0))
    e = KeyedPoints(range(6), points, Euclidean(), edges=[(i, 0) for i in range(1, 6)])
    with pytest.warns(UserWarning, match="lower the old ones' MAP from 1.00 to 0"):
        e.add([(i, 0) for i in range(6, 30)])


def test_a_new_branch_finds_a_place_and_what_cannot_gets_a_warning():
    e = embed(balanced_tree(2, 3), method="cones", progress=False)
    e.add(pd.DataFrame({"parent": ["twig", 1], "child": ["leaf", "twig"]}))
    assert e.ancestors("leaf") == ["twig", 1, 0]
    with pytest.warns(
        UserWarning, match=r"miss 1 of the new edges, such as \(0, 'top'"
    ):
        assert e.add([(0, "top")]).points.isfinite().all()
    with pytest.warns(UserWarning, match=r"such as \(7, 2\), are left out"):
        assert (7, 2) not in e.add([(7, 2), ("x", 2)]).edges


def test_an_accent_stored_in_two_ways_is_one_name():
    e = embed(nx.DiGraph([("Café", "shop")]), epochs=1, progress=False)
    e.add([("bar", "Cafe\u0301")])
    assert e.names == ["Café", "shop", "bar"]
    assert e.distance("Cafe\u0301", "Café") == 0


@pytest.mark.parametrize("m", [None, Euclidean()], ids=repr)
def test_new_edges_keep_their_lengths(m):
    tree = balanced_tree(2, 3).to_undirected()
    tree.add_weighted_edges_from([("a", 7, 2.0), ("b", "a", 0.5)])
    options = {"manifold": m, "epochs": 200, "progress": False}
    e = grown(tree, ["a", "b"], method="distortion", **options)
    true = dict(zip(tree, graph_distances(tree)[-1].tolist(), strict=True))
    errors = [e.distance("b", u) / true[u] - 1 for u in range(15)]
    assert np.abs(errors).mean() < 0.1


def test_a_new_row_is_placed_by_its_distances_to_some_old_ones():
    x = np.random.default_rng(0).normal(size=(20, 2))
    e = KeyedPoints(range(19), torch.tensor(x[:19]), Euclidean(), method="distortion")
    e.add(distances=pd.DataFrame(cdist(x[19:], x[:10]), ["new"]))
    found = [e.distance("new", row) for row in range(19)]
    np.testing.assert_allclose(found, cdist(x[19:], x[:19])[0], atol=0.005)


def test_a_new_row_joins_its_neighbours_in_a_ranking():
    x = (
        np.random.default_rng(0).normal(size=(41, 3))
        + 50 * (np.arange(41) > 19)[:, None]
    )
    e = embed(x[:40], progress=False)
    e.add(distances=pd.DataFrame(cdist(x[40:], x[:40]), ["new"]))
    assert all(row > 19 for row, _ in e.nearest("new"))


def test_the_seed_decides_and_torchs_own_generator_is_left_alone():
    tree, state = balanced_tree(2, 2), torch.get_rng_state()
    a, b, c = (
        embed(tree, epochs=5, progress=False).add([("x", 1)], seed=seed)["x"]
        for seed in (0, 0, 1)
    )
    assert torch.equal(a, b)
    assert not torch.equal(a, c)
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"edges": [("pug", "dgo")]}, ValueError, "from 'dgo' .* 'dog'"),
        ({"edges": [("x", "dog"), ("pet", "x")]}, ValueError, "cycle"),
        ({"edges": ("pug", "dog")}, TypeError, "list of pairs"),
        ({"edges": nx.Graph([("x", "dog")])}, ValueError, "DiGraph"),
        ({"edges": pd.DataFrame({"age": [1.5]})}, ValueError, "distances="),
        ({"distances": np.ones((1, 3))}, TypeError, "DataFrame"),
        ({"distances": pd.DataFrame({"dog": [1.0]}, ["cat"])}, ValueError, "already"),
        ({"distances": pd.DataFrame({"dog": [1.0]}, ["x"])}, ValueError, "by edges"),
    ],
)
def test_a_refusal_leaves_the_embedding_as_it_was(arguments, error, message):
    pets = nx.DiGraph([("dog", "pet"), ("cat", "pet")])
    e = embed(pets, epochs=1, progress=False)
    with pytest.raises(error, match=message):
        e.add(**arguments)
    assert (e.names, e.edges, len(e.points)) == (list(pets), list(pets.edges), 3)


@pytest.mark.parametrize("method", ["ranking", "distortion"])
def test_points_and_a_learned_curvature_stay_on_their_device(method):
    m = Lorentz(learnable=True).to(DEVICE)
    points = m.from_flat(torch.eye(3, dtype=torch.float64, device=DEVICE))
    e = KeyedPoints("abc", points, m, edges=[("b", "a"), ("c", "a")], method=method)
    assert e.add([("d", "b")]).nearest("d", 1)[0][0] == "b"
    assert e.points.device == m.log_scale.device == points.device
