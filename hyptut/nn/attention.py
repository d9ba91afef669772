"""Attention: match queries to keys by distance, and take the values' midpoint."""

import math

import torch
from torch import Tensor
from torch.nn.functional import threshold

from ..geometry.numerics import Scalar, length_or_one, upcast, widen
from ..geometry.pairs import twice_arsinh_sqrt
from ..geometry.written_out import square
from ..manifolds import Manifold, require_manifold


def distance_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    manifold: Manifold,
    *,
    scale: Scalar = 1.0,
    blocked: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    r"""For each query, the midpoint of the values whose keys are near it.

    .. math::
        w_{ij} = \operatorname{softmax}_j (-\beta \, d(q_i, k_j)), \qquad
        y_i = \operatorname{centroid}_j(v_j; w_{ij})

    Both steps are matrix products, so memory grows with ``n * m`` and not with the
    dimension too. For precision, see :meth:`hyptut.Manifold.to_homogeneous`.

    Args:
        query: Points, ``(..., n, ·)``.
        key: Points, ``(..., m, ·)``.
        value: A point for each key, ``(..., m, ·)``, of any dimension.
        manifold: The space of them all.
        scale: :math:`\beta`, which broadcasts with the weights.
        blocked: True where a query may not look at a key. It broadcasts likewise.

    Returns:
        The midpoints, ``(..., n, ·)``, and the weights, ``(..., n, m)``. A query that
        may look at nothing gets the origin, and weights of 0.

    References:
        Gulcehre et al., "Hyperbolic Attention Networks", ICLR 2019,
        https://arxiv.org/abs/1805.09786.

    Example:
        >>> ball, keys = hyptut.PoincareBall(), torch.tensor([[-0.5], [0.5]])
        >>> values = torch.tensor([[0.0], [0.8]])
        >>> distance_attention(torch.zeros(1, 1), keys, values, ball)
        (tensor([[0.5000]]), tensor([[0.5000, 0.5000]]))
    """
    m = require_manifold(manifold)
    u, dtype = m.to_homogeneous(value), widen(value).dtype
    y, weights = attend(distances(query, key, m), u, m, scale, blocked, dtype)
    return y, weights.to(widen(query).dtype)


def attend(
    apart: Tensor,
    u: Tensor,
    m: Manifold,
    scale: Scalar,
    blocked: Tensor | None,
    dtype: torch.dtype,
) -> tuple[Tensor, Tensor]:
    """The same, given the distances, and the values in homogeneous coordinates."""
    if apart.shape[-1] != u.shape[-2]:
        raise ValueError(f"There are {apart.shape[-1]} keys but {u.shape[-2]} values.")
    scores = -scale * apart
    if blocked is None:
        weights = scores.softmax(-1)
    else:
        require_mask("blocked", blocked)
        blind = blocked.all(-1, keepdim=True)  # a softmax over nothing would be NaN
        weights = scores.masked_fill(blocked & ~blind, -math.inf).softmax(-1) * ~blind
    return m.from_homogeneous(weights.to(u.dtype) @ u, dtype), weights


def distances(x: Tensor, y: Tensor, m: Manifold) -> Tensor:
    """``cdist``, without the care for close pairs that a softmax cannot feel."""
    if m.geometry != "hyperbolic":
        return m.cdist(x, y)
    u, v = m.to_homogeneous(x), m.to_homogeneous(y)
    return sheet_distances(u, v, -m.kappa, upcast(x).dtype)


def sheet_distances(u: Tensor, v: Tensor, c: Scalar, dtype: torch.dtype) -> Tensor:
    """The same in hyperbolic space, from homogeneous coordinates."""

    def parts(z: Tensor) -> tuple[Tensor, Tensor]:
        """cosh sr - 1, with all its digits however small c is; and the space part."""
        cosh, space = z.split([1, z.shape[-1] - 1], -1)
        return c * square(space) / (1 + cosh), space

    (g, a), (h, b) = parts(u), parts(v)
    left = torch.cat([g, torch.ones_like(g), a], -1)
    right = torch.cat([(1 + h) / 2, h / 2, -c / 2 * b], -1)
    sinh2 = (left @ right.mT).to(dtype)  # (cosh sd - 1) / 2
    # Where a query is its key, the slope is infinite and the product is rounding error.
    return twice_arsinh_sqrt(threshold(sinh2, 1e-30, 1e-30), c**0.5)


def pseudo_polar(v: Tensor, manifold: Manifold) -> Tensor:
    r"""Read the last of ``d + 1`` numbers as a radius, and the others as a direction.

    .. math:: \pi(u, r) = \operatorname{from\_flat}(r \, u / \|u\|)

    A negative radius goes the other way, and no direction gives the origin.

    Args:
        v: Any numbers, ``(..., d + 1)``.
        manifold: The space of the result, which has ``d`` dimensions.

    Example:
        >>> pseudo_polar(torch.tensor([3.0, 4.0, 1.0]), hyptut.Lorentz())
        tensor([1.5431, 0.7051, 0.9402])
    """
    u, r = v[..., :-1], v[..., -1:]
    return require_manifold(manifold).enter(r / length_or_one(u) * u)


def require_mask(name: str, mask: Tensor) -> None:
    """Refuse a mask of numbers, which other libraries read in three different ways."""
    if mask.dtype != torch.bool:
        raise TypeError(
            f"{name} must be boolean, and True where attention is not allowed, but its "
            f"dtype is {mask.dtype}."
        )
