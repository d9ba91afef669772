"""Coordinates in which the midpoint of any number of points is their sum.

A point at distance r in direction e is (cos_κ r, e sin_κ r), or any positive multiple
of that. So a weighted midpoint is a matrix product, a pooling or a sparse sum. They
are in the widest dtype, since a sum's size comes out of a cancellation.
"""

import torch
from torch import Tensor

from .numerics import Scalar, widest
from .written_out import square


def from_stereographic(x: Tensor, kappa: Scalar) -> Tensor:
    """(λ - 1, λx)."""
    x = widest(x)
    stretch = 2 / (1 + kappa * square(x))
    return torch.cat([stretch - 1, stretch * x], -1)


def from_lorentz(x: Tensor, c: Scalar) -> Tensor:
    """Time is worked out afresh, as the stored one has too few digits."""
    space = widest(x[..., 1:])
    return torch.cat([(1 + c * square(space)).sqrt(), space], -1)


def _parts(u: Tensor, kappa: Scalar) -> tuple[Tensor, Tensor, Tensor]:
    """The height, the rest, and the size, which is 1 for a point. 0 is the origin."""
    height, space = u.split([1, u.shape[-1] - 1], -1)
    # Below this floor the difference is rounding error, and may even be negative.
    floor = 4 * torch.finfo(u.dtype).eps * height**2
    size2 = torch.maximum(height**2 + kappa * square(space), floor)
    empty = size2 == 0
    return height.masked_fill(empty, 1), space, size2.masked_fill(empty, 1).sqrt()


def to_stereographic(u: Tensor, kappa: Scalar, dtype: torch.dtype | None) -> Tensor:
    """Undo :func:`from_stereographic`."""
    height, space, size = _parts(u, kappa)
    return space.to(dtype) * (size + height).reciprocal().to(dtype)


def to_lorentz(u: Tensor, c: Scalar, dtype: torch.dtype | None) -> Tensor:
    """Undo :func:`from_lorentz`."""
    height, space, size = _parts(u, -c)
    time = (height / size / c**0.5).to(dtype)
    return torch.cat([time, space.to(dtype) * size.reciprocal().to(dtype)], -1)
