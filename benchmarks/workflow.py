"""How ``embed`` and ``compare`` cope with large data.

python -m benchmarks.workflow   # about ten minutes
"""

import time
from collections.abc import Callable
from multiprocessing import get_context

import networkx as nx
import numpy as np

import hyptut
from hyptut.datasets import balanced_tree, random_tree

from .timing import peak_megabytes


def seconds(function: Callable[[], object]) -> float:
    hyptut.embed(balanced_tree(2, 2), epochs=1, progress=False)  # compile first
    start = time.process_time()
    function()
    return time.process_time() - start


def tree(nodes: int) -> str:
    """The whole call, from the graph to named points. A million get ten epochs."""
    graph, epochs = random_tree(nodes), 10 if nodes >= 10**6 else None
    took = seconds(lambda: hyptut.embed(graph, epochs=epochs, progress=False))
    return f"A random tree of {nodes:,}: {took:.0f} s, {peak()}"


def chain(nodes: int) -> str:
    path = nx.path_graph(nodes, nx.DiGraph)
    took = seconds(lambda: hyptut.embed(path, progress=False))
    return f"A chain of {nodes:,}: {took:.0f} s, {peak()}"


def compared(nodes: int) -> str:
    graph, table = random_tree(nodes), np.random.default_rng(0).normal(size=(nodes, 50))
    first = seconds(lambda: hyptut.compare(graph, progress=False))
    second = seconds(lambda: hyptut.compare(table, progress=False))
    return f"compare on {nodes:,}: a random tree {first:.0f} s, a table {second:.0f} s"


def peak() -> str:
    return f"with a peak of {peak_megabytes() / 1000:.1f} GB"


if __name__ == "__main__":
    cases = (tree, 10**5), (tree, 10**6), (chain, 5000), (compared, 2000)
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for case, size in cases:
            print(pool.apply(case, [size]), flush=True)
