"""A spanning forest of a hierarchy's pairs, numbered so that a subtree is a slice."""

from typing import NamedTuple

import numpy as np
import torch
from numba import njit
from scipy.sparse import csr_array
from torch import Tensor


class Forest(NamedTuple):
    """Nodes in depth-first order: the subtree of ``i`` is ``i : i + size[i]``."""

    place: np.ndarray  # each given node's number in that order
    parent: np.ndarray  # a root is its own
    size: np.ndarray

    def sum_down(self, x: Tensor) -> Tensor:
        """Each node's row plus those of its ancestors, in time linear in the nodes."""
        past = torch.from_numpy(np.arange(len(x)) + self.size).to(x.device)
        ended = x.new_zeros(len(x) + 1, *x.shape[1:]).index_add(0, past, x)
        return (x - ended[:-1]).cumsum(0)

    def borne_out(self, related: csr_array) -> float:
        """The share of its pairs of a node and an ancestor that ``related`` has."""
        u, v = (self.place[end] for end in related.nonzero())
        both = ((v < u) & (u < v + self.size[v])).sum()
        return float(both / max(1, (self.size - 1).sum()))


def spanning_forest(related: csr_array) -> Forest:
    """Hang each node from its deepest partner. One on or above a cycle is a root."""
    return Forest(*_span(related.indptr, related.indices))


@njit(cache=True)
def _span(
    starts: np.ndarray, partners: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    n = len(starts) - 1
    waiting = np.zeros(n, np.int64)
    for v in partners:
        waiting[v] += 1
    upwards = [u for u in range(n) if waiting[u] == 0]  # each after all below it
    for u in upwards:
        for v in partners[starts[u] : starts[u + 1]]:
            waiting[v] -= 1
            if waiting[v] == 0:
                upwards.append(v)
    upwards.extend([u for u in range(n) if waiting[u]])

    parent, depth = np.arange(n), np.zeros(n, np.int64)
    for u in upwards[::-1]:
        for v in partners[starts[u] : starts[u + 1]]:
            if not waiting[u] and depth[v] >= depth[u]:
                parent[u], depth[u] = v, depth[v] + 1
    size = np.ones(n, np.int64)
    for u in upwards:
        size[parent[u]] += size[u] if depth[u] else 0

    place, free, after = np.empty(n, np.int64), np.empty(n, np.int64), 0
    for u in upwards[::-1]:
        if depth[u]:
            place[u] = free[parent[u]]
            free[parent[u]] += size[u]
        else:
            place[u] = after
            after += size[u]
        free[u] = place[u] + 1
    order = np.argsort(place)
    return place, place[parent[order]], size[order]
