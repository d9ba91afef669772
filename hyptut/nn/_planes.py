"""HNN++'s fully connected layer, from a matrix product that has already been taken.

Convolution and attention both feed it points that exist only as flat vectors. Working
from ``v @ weight.mT`` and ``length2``, which is |v|², saves making those points. Each
map on the way only rescales a vector, so the factors are gathered, one for each point,
and applied once. The space is hyperbolic or flat, and ``r`` is the planes' offsets.
"""

import math

import torch
from torch import Tensor

from ..geometry.numerics import arsinhc, length_or_one, sinhc, sqnorm, upcast, widen
from ..geometry.written_out import Pair, stretch
from ..manifolds import Manifold


def flatten(x: Tensor, m: Manifold) -> Pair:
    """``m.leave(x)``, and its squared length."""
    if m.geometry == "flat":
        return (v := m.to_flat(x)), sqnorm(v)
    vector, factor, sinh2 = m.space_part(x)
    factor, sinh2 = factor.to(vector.dtype), sinh2.to(vector.dtype)
    ratio, dtype = arsinhc(sinh2), widen(x).dtype
    return (factor * ratio * vector).to(dtype), (sinh2 * ratio**2 / -m.kappa).to(dtype)


def entered(length2: Tensor, m: Manifold, limit: float) -> Pair:
    """For ``m.enter(v)``, from ``|v|²``: its space part over ``v``, and its cosh."""
    angle2 = -m.kappa * length2
    held2 = angle2.clamp_max(limit**2)
    grow = sinhc(held2)
    factor = grow * limit * angle2.clamp_min(limit**2).rsqrt()
    return factor, (1 + held2 * grow**2).sqrt()


def sines(z: Tensor, length2: Tensor, weight: Tensor, r: Tensor, m: Manifold) -> Pair:
    """The unit hyperboloid's space part and its square, from ``z = v @ weight.mT``."""
    length = length_or_one(upcast(weight)).squeeze(-1)
    if m.geometry == "flat":
        return (w := z - r * length.to(r.dtype)), sqnorm(w)
    s, limit = (-m.kappa) ** 0.5, m.max_angle(length2.dtype)
    factor, cosh = entered(upcast(length2), m, limit)
    # At a distance D from a plane, sinh D = cosh r (space · normal - time tanh r).
    r = (s * upcast(r)).clamp(-limit, limit)
    side = torch.addcmul(z, cosh / (s * factor), -length * r.tanh())
    return stretch(side, s * factor, r.cosh() / length, length, limit)


def held(sinh2: Tensor, m: Manifold, dtype: torch.dtype) -> Pair:
    """The factor that makes :func:`sines` a space part x in the margin; and c|x|²."""
    most = math.sinh(m.max_angle(dtype)) ** 2
    return (-m.kappa * (sinh2 / most).clamp_min(1)).rsqrt(), sinh2.clamp_max(most)


def as_points(w: Tensor, sinh2: Tensor, m: Manifold, dtype: torch.dtype) -> Tensor:
    """The points that :func:`sines` describes, held within the margin."""
    if m.geometry == "flat":
        return m.from_flat(w)
    factor, sinh2 = held(sinh2, m, dtype)
    return m.from_hyperboloid((1 + sinh2).sqrt(), factor * w).to(dtype)
