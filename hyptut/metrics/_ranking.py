"""Whether each node's true relatives are its nearest neighbours."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from .._checks import relation, require_bias
from ..manifolds import Manifold


class Ranking(NamedTuple):
    """The two scores of :func:`ranking`. A perfect embedding has 1 for both.

    Example:
        >>> line = torch.tensor([[0.0], [1.0], [3.0]])
        >>> ranking(line, hyptut.Euclidean(), torch.tensor([[0, 2]])).mean_rank
        2.0
    """

    mean_rank: float
    """The mean over pairs. Lower is better."""
    map: float
    """Mean average precision, over the nodes that have a pair. Higher is better."""


@torch.no_grad()
def ranking(
    points: Tensor,
    manifold: Manifold,
    pairs: Tensor,
    *,
    known: Tensor | None = None,
    bias: Tensor | None = None,
) -> Ranking:
    """Mean rank and mean average precision, over every node.

    For a pair ``(u, v)``, the rank of ``v`` is 1 plus the number of strangers that
    are at least as near to ``u``. A stranger is any node but ``u`` itself and those
    that it is paired with. Ties count against the embedding, so points that have
    collapsed together score badly.

    Args:
        points: One for each node, ``(n, ·)``.
        manifold: The space that they lie in.
        pairs: The indices ``(u, v)`` to score, ``(m, 2)``.
        known: More true pairs, which are neither scored nor strangers. To score
            held-out pairs, give the training pairs here.
        bias: One for each node, ``(n,)``. A node then counts as nearer by its bias.

    References:
        Nickel and Kiela, "Poincaré Embeddings for Learning Hierarchical
        Representations", NeurIPS 2017, https://arxiv.org/abs/1705.08039.

    Example:
        >>> line = torch.tensor([[0.0], [1.0], [3.0]])
        >>> ranking(line, hyptut.Euclidean(), torch.tensor([[0, 1], [2, 0]]))
        Ranking(mean_rank=1.5, map=0.75)
    """
    from ._order import sort_keys  # loads numba

    manifold.assert_check_point_on_manifold(points)
    require_bias(bias, len(points))
    wanted = relation(pairs, len(points))
    if wanted.nnz == 0:
        raise ValueError("There are no pairs to score.")
    related = wanted if known is None else wanted + relation(known, len(points))
    nodes = np.diff(wanted.indptr).nonzero()[0]

    keys_from = sort_keys(points, manifold, bias)
    rank_sum = precision_sum = 0.0
    for u in nodes:
        row = keys_from(u)
        targets = np.sort(row[_partners(wanted, u)])
        row[u] = row[_partners(related, u)] = np.inf
        strangers = np.sort(row[row <= targets[-1]])
        ahead = strangers.searchsorted(targets, side="right")
        found = np.arange(1, len(targets) + 1)
        rank_sum += (1 + ahead).sum()
        precision_sum += (found / (found + ahead)).mean()
    return Ranking(float(rank_sum / wanted.nnz), float(precision_sum / len(nodes)))


def _partners(matrix: csr_array, u: int) -> np.ndarray:
    return matrix.indices[matrix.indptr[u] : matrix.indptr[u + 1]]
