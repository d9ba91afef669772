r"""The hyperboloid: the points with :math:`\langle x, x \rangle_L = -1/c`.

Points and tangent vectors have shape ``(..., d + 1)``, time first, and leading axes
broadcast. :math:`\langle x, y \rangle_L = -x_0 y_0 + \bar x \cdot \bar y`, where
:math:`\bar x` is the space part. ``c`` is a positive float or a tensor with no
axes, the curvature is :math:`-c`, and :math:`s = \sqrt c`.

Time follows from space, so apart from :func:`minkowski` and
:func:`riemannian_gradient` these functions never read it. A point therefore cannot
drift off the sheet, and autograd gives the time coordinate a gradient of 0.

Distances keep three digits to radius :math:`sr = 9` in float32 and six to
:math:`sr = 19` in float64, as on the ball: further out, rounding a point's direction
moves it too far. Its squared norm overflows at :math:`sr = 44` in float32 and 355
in float64. Nothing here checks or clamps its input: :func:`project` is the one bound.
"""

import torch
from torch import Tensor

from . import poincare
from .numerics import (
    Scalar,
    arsinhc,
    default_margin,
    dot,
    geodesic_weights,
    length_or_one,
    norm,
    per_point,
    shorten,
    sinhc,
    sqnorm,
    sqrt,
    widen,
    widest,
)
from .pairs import all_pairs, twice_arsinh_sqrt

__all__ = [
    "busemann",
    "cdist",
    "dist",
    "expmap",
    "expmap0",
    "geodesic",
    "gyration",
    "hyperplane_dist",
    "inner",
    "lift",
    "logmap",
    "logmap0",
    "minkowski",
    "mobius_add",
    "mobius_matvec",
    "mobius_scalar_mul",
    "project",
    "riemannian_gradient",
    "squared_lorentzian_dist",
    "tangent",
    "transport",
]


def _cosh(a: Tensor, c: Scalar) -> Tensor:
    """s x₀, the cosh of s times the radius, from the space part."""
    return (1 + c * sqnorm(a)).sqrt()


def _sinh2(a: Tensor, b: Tensor, c: Scalar) -> Tensor:
    """sinh²(sd/2) from two space parts, as a sum in which nothing cancels."""
    if a.dtype == b.dtype == torch.float16 and widen(a) is a:  # its squares overflow
        return _sinh2(a.float(), b.float(), c).half()
    # Squaring the norm saves a pass, but has no second derivative at 0.
    square = sqnorm if a.requires_grad or b.requires_grad else lambda v: norm(v) ** 2
    a2, b2 = square(a), square(b)
    time_a, time_b = (1 / c + a2).sqrt(), (1 / c + b2).sqrt()
    ratio, rise = time_a / time_b, (a2 - b2) / (time_a + time_b)  # time_a - time_b
    across = square(torch.addcmul(a, ratio, b, value=-1))
    return (c * across + (rise / time_b) ** 2) / (4 * ratio)


def _to_origin(a: Tensor, v: Tensor, c: Scalar) -> Tensor:
    """Transport from the point with space part ``a`` to the origin, in space parts."""
    cosh = _cosh(a, c)
    return v - c * dot(a, v) / cosh / (1 + cosh) * a


def _turn(a: Tensor, b: Tensor, v: Tensor, c: Scalar) -> Tensor:
    """The ball's gyration, for two space parts."""
    half_a, half_b = 1 / (1 + _cosh(a, c)), 1 / (1 + _cosh(b, c))  # of 1 - c|x|² there
    return poincare._gyrate(half_a * a, half_b * b, 2 * half_a, 2 * half_b, v, c)


def minkowski(x: Tensor, y: Tensor) -> Tensor:
    r"""The Lorentzian product, :math:`-x_0 y_0 + \bar x \cdot \bar y`.

    Far from the origin its two terms cancel: prefer :func:`dist` for points and
    :func:`inner` for tangent vectors.

    Args:
        x: Vectors, ``(..., d + 1)``.
        y: Vectors, ``(..., d + 1)``.

    Example:
        >>> x = torch.tensor([3.0, 2.0, 2.0])
        >>> minkowski(x, x)
        tensor(-1.)
    """
    return (dot(x[..., 1:], y[..., 1:]) - dot(x[..., :1], y[..., :1])).squeeze(-1)


def lift(space: Tensor, c: Scalar = 1.0) -> Tensor:
    r"""The point with this space part: :math:`x_0 = \sqrt{1/c + \|\bar x\|^2}`.

    Args:
        space: Any vectors :math:`\bar x`, ``(..., d)``.
        c: The curvature is :math:`-c`.

    Example:
        >>> lift(torch.tensor([2.0, 2.0]))
        tensor([3., 2., 2.])
    """
    return torch.cat([(1 / c + sqnorm(space)).sqrt(), space], -1)


def tangent(x: Tensor, space: Tensor, c: Scalar = 1.0) -> Tensor:
    r"""The tangent vector with this space part: :math:`v_0 = \bar x \cdot \bar v/x_0`.

    Args:
        x: Points, ``(..., d + 1)``.
        space: Any vectors :math:`\bar v`, ``(..., d)``.
        c: The curvature is :math:`-c`.

    Example:
        >>> tangent(torch.tensor([3.0, 2.0, 2.0]), torch.tensor([3.0, 0.0]))
        tensor([2., 3., 0.])
    """
    a = x[..., 1:]
    time = dot(c**0.5 / _cosh(a, c) * a, space)
    return torch.cat([time, space.expand(*time.shape[:-1], -1)], -1)


def inner(x: Tensor, u: Tensor, v: Tensor, c: Scalar = 1.0) -> Tensor:
    r"""The metric: :math:`\langle u, v \rangle_L` for two tangent vectors at ``x``.

    Both are first carried to the origin, where the product is an ordinary dot
    product. A squared length is then never negative.

    Args:
        x: Points, ``(..., d + 1)``.
        u: Tangent vectors at ``x``, ``(..., d + 1)``.
        v: Tangent vectors at ``x``, ``(..., d + 1)``.
        c: The curvature is :math:`-c`.

    Example:
        >>> v = torch.tensor([2.0, 3.0, 0.0])
        >>> inner(torch.tensor([3.0, 2.0, 2.0]), v, v)
        tensor(5.)
    """
    a = x[..., 1:]
    return dot(_to_origin(a, u[..., 1:], c), _to_origin(a, v[..., 1:], c)).squeeze(-1)


def dist(x: Tensor, y: Tensor, c: Scalar = 1.0) -> Tensor:
    r"""The length of the shortest path from ``x`` to ``y``.

    .. math::
        \sinh^2 \frac{s \, d(x, y)}{2}
        = \frac{c \|y_0 \bar x - x_0 \bar y\|^2 + (x_0 - y_0)^2}{4 x_0 y_0}

    This equals the usual :math:`\operatorname{arcosh}(-c \langle x, y \rangle_L) / s`,
    but is a sum of squares, in which the two terms cannot cancel. Where ``x`` equals
    ``y`` the gradient is 0. For points at least 1 apart, the relative error is under
    1e-3 to radius 9 in float32, and under 1e-6 to radius 19 in float64.

    Args:
        x: Points, ``(..., d + 1)``.
        y: Points, ``(..., d + 1)``.
        c: The curvature is :math:`-c`, and :math:`s = \sqrt c`.

    Returns:
        Distances, ``(...)``.

    References:
        Nickel and Kiela, "Learning Continuous Hierarchies in the Lorentz Model of
        Hyperbolic Geometry", ICML 2018, https://arxiv.org/abs/1806.03417.

    Example:
        >>> x, y = torch.tensor([1.0, 0.0, 0.0]), torch.tensor([3.0, 2.0, 2.0])
        >>> dist(x, y)  # arcosh 3
        tensor(1.7627)
    """
    sinh2 = _sinh2(x[..., 1:], y[..., 1:], c).squeeze(-1)
    # arsinh, as ln(sinh + cosh): on a CPU that is several times quicker than asinh.
    return 2 / c**0.5 * sqrt(sinh2).addcdiv(sinh2, 1 + (1 + sinh2).sqrt()).log1p()


def squared_lorentzian_dist(x: Tensor, y: Tensor, c: Scalar = 1.0) -> Tensor:
    r"""The squared length of the straight chord from ``x`` to ``y``.

    .. math::
        \langle x - y, x - y \rangle_L = \frac{4}{c} \sinh^2 \frac{s \, d(x, y)}{2}

    It rises with the distance, but is not a metric.

    Args:
        x: Points, ``(..., d + 1)``.
        y: Points, ``(..., d + 1)``.
        c: The curvature is :math:`-c`, and :math:`s = \sqrt c`.

    References:
        Law, Liao, Snell and Zemel, "Lorentzian Distance Learning for Hyperbolic
        Representations", ICML 2019, https://proceedings.mlr.press/v97/law19a.html.

    Example:
        >>> x, y = torch.tensor([1.0, 0.0, 0.0]), torch.tensor([3.0, 2.0, 2.0])
        >>> squared_lorentzian_dist(x, y)  # -2² + 2² + 2²
        tensor(4.0000)
    """
    return (4 / c * _sinh2(x[..., 1:], y[..., 1:], c)).squeeze(-1)


def cdist(x: Tensor, y: Tensor, c: Scalar = 1.0) -> Tensor:
    """The distance from each point of ``x`` to each point of ``y``.

    As accurate as :func:`dist`, in the time and memory of a matrix product. Under
    ``torch.compile`` and ``torch.func`` it broadcasts :func:`dist` instead.

    Args:
        x: Points, ``(..., n, d + 1)``.
        y: Points, ``(..., m, d + 1)``.
        c: The curvature is :math:`-c`.

    Returns:
        Distances, ``(..., n, m)``.

    Example:
        >>> x = torch.tensor([[1.0, 0.0, 0.0], [3.0, 2.0, 2.0]])
        >>> cdist(x, x)
        tensor([[0.0000, 1.7627],
                [1.7627, 0.0000]])
    """
    s = c**0.5

    def in_ball(z: Tensor) -> tuple[Tensor, Tensor]:
        space = widest(z[..., 1:])
        size = 1 + _cosh(space, c)
        return space / size, s / 2 * size

    return all_pairs(
        x,
        y,
        chart=in_ball,
        finish=lambda square: twice_arsinh_sqrt(square, s),
        dist=lambda a, b: dist(a, b, c),
    )


def expmap0(v: Tensor, c: Scalar = 1.0) -> Tensor:
    r"""Leave the origin with velocity :math:`(0, v)`, and travel :math:`\|v\|`.

    .. math::
        \exp_0(v) = \frac{1}{s}
        \left( \cosh(s\|v\|), \; \sinh(s\|v\|) \frac{v}{\|v\|} \right)

    It overflows once :math:`s\|v\|` passes 44 in float32, or 355 in float64. If
    ``v`` can be that long, bound its norm first.

    Args:
        v: The space part of tangent vectors at the origin, ``(..., d)``.
        c: The curvature is :math:`-c`, and :math:`s = \sqrt c`.

    Returns:
        Points, ``(..., d + 1)``.

    Example:
        >>> expmap0(torch.tensor([1.0, 0.0]))  # cosh 1, sinh 1
        tensor([1.5431, 1.1752, 0.0000])
    """
    return lift(sinhc(c * sqnorm(v)) * v, c)


def logmap0(y: Tensor, c: Scalar = 1.0) -> Tensor:
    r"""The velocity that leads from the origin to ``y``: it undoes :func:`expmap0`.

    .. math::
        \log_0(y) = \operatorname{arsinh}(s\|\bar y\|) \frac{\bar y}{s\|\bar y\|}

    Args:
        y: Points, ``(..., d + 1)``.
        c: The curvature is :math:`-c`, and :math:`s = \sqrt c`.

    Returns:
        The velocity's space part, ``(..., d)``.

    Example:
        >>> logmap0(expmap0(torch.tensor([1.5, 0.0])))
        tensor([1.5000, 0.0000])
    """
    space = y[..., 1:]
    return arsinhc(c * sqnorm(space)) * space


def expmap(x: Tensor, v: Tensor, c: Scalar = 1.0) -> Tensor:
    r"""Leave ``x`` with velocity ``v``, and travel :math:`\|v\|_L`.

    .. math:: \exp_x(v) = \cosh(s\|v\|_L) \, x + \sinh(s\|v\|_L) \frac{v}{s\|v\|_L}

    Those two terms cancel on a step towards the origin, so the step is taken at the
    origin, in float64, and slid to ``x``. What remains is the rounding of ``v``, whose
    coordinates grow as :math:`e^{sr}` at radius :math:`r`. A step of length :math:`t`
    lands within about :math:`\varepsilon e^{s(r + t)}` of its end: 0.003 in float32 for
    :math:`sr = st = 6`. The ball has no such loss, and nor has :func:`geodesic`.

    Args:
        x: Points, ``(..., d + 1)``.
        v: Tangent vectors at ``x``, ``(..., d + 1)``.
        c: The curvature is :math:`-c`, and :math:`s = \sqrt c`.

    Example:
        >>> expmap(torch.tensor([1.0, 0.0, 0.0]), torch.tensor([0.0, 1.0, 0.0]))
        tensor([1.5431, 1.1752, 0.0000])
    """
    a, velocity = widest(x[..., 1:]), widest(v[..., 1:])
    cosh = _cosh(a, c)
    lean = c / (1 + cosh)
    u = torch.addcmul(velocity, lean * dot(a, velocity) / cosh, a, value=-1)
    angle2 = c * sqnorm(u)
    ratio = sinhc(angle2)
    weight = (1 + angle2 * ratio**2).sqrt() + lean * ratio * dot(a, u)
    dtype = torch.promote_types(widen(x).dtype, v.dtype)
    return lift(torch.addcmul(ratio * u, weight, a).to(dtype), c)


def logmap(x: Tensor, y: Tensor, c: Scalar = 1.0) -> Tensor:
    r"""The velocity that leads from ``x`` to ``y``: it undoes :func:`expmap`.

    .. math::
        \log_x(y) = \frac{\theta}{\sinh \theta} (y - x \cosh \theta),
        \qquad \theta = s \, d(x, y)

    Args:
        x: Points, ``(..., d + 1)``.
        y: Points, ``(..., d + 1)``.
        c: The curvature is :math:`-c`, and :math:`s = \sqrt c`.

    Example:
        >>> logmap(torch.tensor([1.0, 0.0, 0.0]), expmap0(torch.tensor([1.5, 0.0])))
        tensor([0.0000, 1.5000, 0.0000])
    """
    a, b = x[..., 1:], y[..., 1:]
    sinh2 = _sinh2(a, b, c)
    scale = arsinhc(sinh2) * (1 + sinh2).rsqrt()
    return tangent(x, scale * (b - a) - 2 * scale * sinh2 * a, c)


def transport(x: Tensor, y: Tensor, v: Tensor, c: Scalar = 1.0) -> Tensor:
    r"""Carry ``v`` along the geodesic from ``x`` to ``y`` without turning it.

    .. math::
        P_{x \to y}(v)
        = v + \frac{c \langle y, v \rangle_L}{1 - c \langle x, y \rangle_L} (x + y)

    Args:
        x: Points, ``(..., d + 1)``.
        y: Points, ``(..., d + 1)``.
        v: Tangent vectors at ``x``, ``(..., d + 1)``.
        c: The curvature is :math:`-c`.

    Example:
        >>> x, y = torch.tensor([1.0, 0.0, 0.0]), torch.tensor([3.0, 2.0, 2.0])
        >>> transport(x, y, torch.tensor([0.0, 1.0, 0.0]))
        tensor([2.0000, 2.0000, 1.0000])
    """
    # That sum cancels far out. So go by way of the origin, and undo the turn it makes.
    a, b = x[..., 1:], y[..., 1:]
    u = _turn(b, -a, _to_origin(a, v[..., 1:], c), c)
    return tangent(y, u + c * dot(b, u) / (1 + _cosh(b, c)) * b, c)


def geodesic(x: Tensor, y: Tensor, t: Scalar, c: Scalar = 1.0) -> Tensor:
    r"""The point a fraction ``t`` of the way from ``x`` to ``y``.

    .. math::
        \gamma(t) = \frac{\sinh((1 - t) \theta) \, x + \sinh(t \theta) \, y}
        {\sinh \theta}, \qquad \theta = s \, d(x, y)

    Args:
        x: Points, ``(..., d + 1)``.
        y: Points, ``(..., d + 1)``.
        t: A number, or a tensor that broadcasts with ``(...)``.
        c: The curvature is :math:`-c`, and :math:`s = \sqrt c`.

    Example:
        >>> x, y = expmap0(torch.tensor([[-1.0, 0.0], [3.0, 0.0]]))
        >>> logmap0(geodesic(x, y, 0.5))
        tensor([1.0000, 0.0000])
    """
    a, b = x[..., 1:], y[..., 1:]
    sinh2 = _sinh2(a, b, c)
    start, end = geodesic_weights(4 * sinh2 * arsinhc(sinh2) ** 2, t)
    return lift(start * a + end * b, c)


def mobius_add(x: Tensor, y: Tensor, c: Scalar = 1.0) -> Tensor:
    r"""Where ``y`` lands when the origin is slid to ``x``: a Lorentz boost.

    .. math::
        \overline{x \oplus y} = \bar y
        + \left( s y_0 + \frac{c \, \bar x \cdot \bar y}{1 + s x_0} \right) \bar x

    This is the ball's Möbius addition, in the hyperboloid's coordinates. The
    inverse of ``x`` is ``lift(-x[..., 1:])``, not ``-x``.

    Args:
        x: Points, ``(..., d + 1)``.
        y: Points, ``(..., d + 1)``.
        c: The curvature is :math:`-c`, and :math:`s = \sqrt c`.

    Example:
        >>> x = expmap0(torch.tensor([1.0, 0.0]))
        >>> logmap0(mobius_add(x, x))
        tensor([2.0000, 0.0000])
    """
    a, b = x[..., 1:], y[..., 1:]
    # Regrouped round the distance from -x to y, so that nothing cancels when it is
    # small. That distance is the result's radius.
    cosh = 1 + 2 * _sinh2(-a, b, c)
    weight = (cosh + _cosh(b, c)) / (1 + _cosh(a, c))
    return lift(b + weight * a, c)


def mobius_scalar_mul(r: Scalar, x: Tensor, c: Scalar = 1.0) -> Tensor:
    r"""The point ``r`` times as far from the origin as ``x``, on the same line.

    .. math:: r \otimes x = \exp_0(r \log_0 x)

    Args:
        r: A number, or one for each point, ``(...)``.
        x: Points, ``(..., d + 1)``.
        c: The curvature is :math:`-c`.

    Example:
        >>> logmap0(mobius_scalar_mul(2, expmap0(torch.tensor([1.0, 0.0]))))
        tensor([2.0000, 0.0000])
    """
    return expmap0(per_point(r) * logmap0(x, c), c)


def mobius_matvec(m: Tensor, x: Tensor, c: Scalar = 1.0) -> Tensor:
    r"""Apply a matrix to points, in the tangent space of the origin.

    .. math:: M \otimes x = \exp_0(M \log_0 x)

    Args:
        m: The matrix :math:`M`, ``(k, d)``, or one for each point, ``(..., k, d)``.
        x: Points, ``(..., d + 1)``.
        c: The curvature is :math:`-c`.

    Returns:
        Points, ``(..., k + 1)``.

    Example:
        >>> x = expmap0(torch.tensor([1.0, 0.0]))
        >>> logmap0(mobius_matvec(2 * torch.eye(2), x))
        tensor([2.0000, 0.0000])
    """
    return expmap0((logmap0(x, c).unsqueeze(-2) @ m.mT).squeeze(-2), c)


def gyration(a: Tensor, b: Tensor, x: Tensor, c: Scalar = 1.0) -> Tensor:
    r"""The rotation that takes :math:`b \oplus a` to :math:`a \oplus b`, on ``x``.

    .. math::
        \operatorname{gyr}[a, b] \, x = -(a \oplus b) \oplus (a \oplus (b \oplus x))

    It turns the space part, just as on the ball, and leaves time alone.

    Args:
        a: Points, ``(..., d + 1)``.
        b: Points, ``(..., d + 1)``.
        x: Points, ``(..., d + 1)``.
        c: The curvature is :math:`-c`.

    Example:
        >>> a, b = lift(torch.tensor([[4 / 3, 0.0], [0.0, 4 / 3]]))
        >>> gyration(a, b, lift(torch.tensor([17.0, 0.0])))[1:]
        tensor([15.0000, -8.0000])
    """
    return lift(_turn(a[..., 1:], b[..., 1:], x[..., 1:], c), c)


def hyperplane_dist(x: Tensor, p: Tensor, a: Tensor, c: Scalar = 1.0) -> Tensor:
    r"""The signed distance from each point to each of ``k`` hyperplanes.

    A hyperplane is the set :math:`\langle w, x \rangle_L = 0`, where :math:`w` is the
    unit normal :math:`(0, a / \|a\|)` carried from the origin to :math:`p`. The
    distance :math:`D` is positive on :math:`a`'s side.

    .. math:: \sinh sD = s \langle w, x \rangle_L

    The product is taken in float64. Where :math:`x` is near the plane, the error is
    about :math:`10^{-16} e^{s(r_x + r_p)}`, for radii :math:`r`.

    Args:
        x: Points, ``(..., d + 1)``.
        p: A point on each plane, ``(k, d + 1)``.
        a: The normal of each plane, ``(k, d)``, of any length. A normal of 0 gives 0.
        c: The curvature is :math:`-c`, and :math:`s = \sqrt c`.

    Returns:
        Signed distances, ``(..., k)``.

    Example:
        >>> x, p = expmap0(torch.tensor([[-1.0, 0.0], [2.0, 0.0]]))
        >>> hyperplane_dist(x, p[None], torch.tensor([[1.0, 0.0]]))
        tensor([-3.0000])
    """
    s, dtype = c**0.5, widen(x).dtype
    x, p = widest(x[..., 1:]), widest(p[..., 1:])
    a = widest(a) / length_or_one(widest(a))
    along = dot(p, a)
    w = a + c * along / (1 + _cosh(p, c)) * p
    side = x @ w.mT - _cosh(x, c) * along.squeeze(-1)
    return ((s * side).asinh() / s).to(dtype)


def busemann(x: Tensor, ends: Tensor, c: Scalar = 1.0) -> Tensor:
    r"""How much further each point is than the origin from each of ``k`` rim points.

    .. math:: B_p(x) = \frac{1}{s} \ln s(x_0 - \bar x \cdot p)

    It is :func:`hyptut.geometry.poincare.busemann`, and as accurate.

    Args:
        x: Points, ``(..., d + 1)``.
        ends: The direction :math:`p` of each rim point, ``(k, d)``, of any length
            but 0.
        c: The curvature is :math:`-c`, and :math:`s = \sqrt c`.

    Returns:
        Signed lengths, ``(..., k)``.

    Example:
        >>> busemann(torch.tensor([5 / 3, 4 / 3, 0.0]), torch.eye(2))  # -ln 3, ln(5/3)
        tensor([-1.0986,  0.5108])
    """
    space = widest(x[..., 1:])
    in_ball = space / (1 + _cosh(space, c))
    return poincare.busemann(in_ball, ends, c).to(widen(x).dtype)


def project(x: Tensor, c: Scalar = 1.0, *, margin: float | None = None) -> Tensor:
    r"""Put vectors on the sheet, no further out than the ball's ``project`` allows.

    The space part is shortened until the distance from the origin is at most
    :math:`2 \operatorname{artanh}(1 - \text{margin}) / s`, and time is worked out
    afresh.

    Args:
        x: Vectors with a finite space part, ``(..., d + 1)``.
        c: The curvature is :math:`-c`, and :math:`s = \sqrt c`.
        margin: By default :math:`\varepsilon^{3/4}` for the dtype's
            :math:`\varepsilon`: radius 12.6 in float32 and 27.7 in float64.

    Example:
        >>> project(torch.tensor([0.0, 2.0, 2.0]))
        tensor([3., 2., 2.])
    """
    margin = default_margin(widen(x).dtype) if margin is None else margin
    sinh = 2 * (1 - margin) / (margin * (2 - margin))
    return lift(shorten(x[..., 1:], sinh / c**0.5), c)


def riemannian_gradient(x: Tensor, grad: Tensor, c: Scalar = 1.0) -> Tensor:
    r"""Turn autograd's gradient into the direction of steepest ascent.

    .. math::
        \operatorname{grad} f = h + c \langle x, h \rangle_L \, x,
        \qquad h = (-\partial_0 f, \partial_1 f, \dots, \partial_d f)

    Args:
        x: Points, ``(..., d + 1)``.
        grad: :math:`\nabla f` at ``x``, ``(..., d + 1)``.
        c: The curvature is :math:`-c`.

    Example:
        >>> x = torch.tensor([3.0, 2.0, 2.0])
        >>> riemannian_gradient(x, torch.tensor([0.0, 1.0, 0.0]))
        tensor([6., 5., 4.])
    """
    return tangent(x, grad[..., 1:] + c * dot(x, grad) * x[..., 1:], c)
