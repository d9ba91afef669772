"""Numbers that sort as distances do, at a tenth of the cost of the distances."""

from collections.abc import Callable
from copy import deepcopy

import numpy as np
from numba import njit
from torch import Tensor

from ..manifolds import Manifold


def sort_keys(
    points: Tensor, manifold: Manifold, bias: Tensor | None = None
) -> Callable[[int], np.ndarray]:
    """A function from ``u`` to a row that rises with the distance from point ``u``.

    In the ball, seen from x, the distance to y rises with |x - y|² / (1 - c|y|²).
    With a ``bias``, the row rises with the distance less that.
    """
    if points.device.type == "mps":  # which has no float64
        points, manifold = points.cpu(), deepcopy(manifold).cpu()
    x, less = points.double(), 0 if bias is None else bias.cpu().double().numpy()
    # One of geoopt's own manifolds will do too, though it names no geometry.
    if getattr(manifold, "geometry", None) not in ("hyperbolic", "flat"):
        return lambda u: manifold.dist(x[u], x).cpu().numpy() - less
    s = abs(manifold.kappa_value) ** 0.5
    weights = (s / 2 * manifold.radius(x)).cosh().square().cpu().numpy()
    columns, row = manifold.to_ball(x).T.contiguous().cpu().numpy(), np.empty(len(x))

    if bias is None:
        return lambda u: _weighted_squares(columns, weights, u, row)
    factors = np.exp(-s * (less - np.mean(less)))

    def keys(u: int) -> np.ndarray:
        squares = _weighted_squares(columns, weights, u, row)
        if not s:
            return 2 * np.sqrt(squares, out=squares) - less
        return _exponentials(squares, s * s * weights[u], factors)

    return keys


@njit(cache=True, error_model="numpy")
def _exponentials(row: np.ndarray, scale: float, factors: np.ndarray) -> np.ndarray:
    """Each e^d times its factor, given that ``scale * row`` is sinh²(d/2)."""
    for v in range(len(row)):
        q = scale * row[v]
        row[v] = factors[v] * (1 + 2 * (q + np.sqrt(q * (1 + q))))
    return row


@njit(cache=True)
def _weighted_squares(
    columns: np.ndarray, weights: np.ndarray, u: int, row: np.ndarray
) -> np.ndarray:
    row[:] = 0
    for k in range(len(columns)):
        column, centre = columns[k], columns[k, u]
        for v in range(len(row)):
            row[v] += (column[v] - centre) ** 2
    row *= weights
    return row
