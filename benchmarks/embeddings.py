"""The quality and speed of ranking embeddings at their default settings.

python -m benchmarks.embeddings           # about two minutes
python -m benchmarks.embeddings --nouns   # about three, on two free cores
"""

import argparse
import time
from typing import Any

import networkx as nx
import torch

import hyptut
from hyptut.datasets import balanced_tree, random_tree, taxonomy, wordnet
from hyptut.embeddings import fit_ranking, related_pairs

from .timing import peak_megabytes


def quality(name: str, graph: nx.DiGraph, **options: Any) -> None:
    start = time.perf_counter()
    e = hyptut.embed(graph, **options)
    trained = time.perf_counter()
    rank, precision = hyptut.metrics.ranking(e.points, e.manifold, related_pairs(graph))
    print(
        f"{name}, {len(graph):,} nodes, {options}: MAP {precision:.3f}, mean rank "
        f"{rank:.2f}, radius to {e.manifold.radius(e.points).max():.0f}; trained in "
        f"{trained - start:.1f} s, scored in {time.perf_counter() - trained:.1f} s"
    )


def middle_sized(least: int = 4000, most: int = 11_000) -> list[str]:
    """The root of every subtree of WordNet's nouns that has so many nodes."""
    names = list(nouns := wordnet("entity.n.01"))
    sizes = 1 + torch.bincount(related_pairs(nouns)[:, 1])
    return [names[i] for i in ((least <= sizes) & (sizes <= most)).nonzero()]


def paper_on_two_threads(epochs: int = 5) -> None:
    pairs, seconds = related_pairs(wordnet("entity.n.01")), []
    for threads in (1, 2):
        start = time.perf_counter()
        options: dict[str, Any] = {"epochs": epochs, "burn_in": 0, "threads": threads}
        fit_ranking(pairs, hyptut.PoincareBall(), trainer="numba", **options)
        seconds.append((time.perf_counter() - start) / epochs)
    print("The paper's recipe, an epoch: {:.2f} s, and {:.2f} on two".format(*seconds))


def against_gensim(epochs: int = 5, negatives: int = 10) -> None:
    """Ten negatives is gensim's default. It redraws till all differ: 50 stall it."""
    from gensim.models.poincare import PoincareModel

    pairs = related_pairs(wordnet())
    theirs = PoincareModel(pairs.tolist(), size=5, negative=negatives, burn_in=0)
    start = time.perf_counter()
    theirs.train(epochs)
    middle = time.perf_counter()
    fit_ranking(
        pairs,
        hyptut.PoincareBall(),
        dim=5,
        trainer="numba",
        epochs=epochs,
        negatives=negatives,
        burn_in=0,
    )
    ours, gensim = time.perf_counter() - middle, middle - start
    work = epochs * len(pairs)
    print(
        f"Pairs a second, {negatives} negatives: {gensim / ours:.0f} times gensim's "
        f"({work / ours:,.0f} against {work / gensim:,.0f})"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time the ranking trainer.")
    parser.add_argument("--nouns", action="store_true", help="all of WordNet's nouns")
    nouns = parser.parse_args().nouns
    for recipe in ("top-down", "paper"):  # compile first
        hyptut.embed(balanced_tree(2, 2), recipe=recipe, epochs=1)
    print("On", hyptut.experiment.default_device())
    if nouns:
        quality("nouns", wordnet("entity.n.01"))
        print(f"Peak memory: {peak_megabytes() / 1000:.2f} GB")
        torch.set_num_threads(2)
        quality("nouns", wordnet("entity.n.01"), threads=2)
        paper_on_two_threads()
    else:
        for dim in (2, 10):
            quality("mammals", wordnet(), dim=dim)
        for root in middle_sized():
            quality(root, wordnet(root))
        for domain in ("food", "science", "environment"):
            quality(f"SemEval's {domain}", taxonomy(domain))
        quality("random tree", random_tree(10_000))
        against_gensim()
