"""The ball and the hyperboloid: a curvature bound to the functions in ``geometry``."""

import math

import torch
from torch import Tensor

from ..geometry import homogeneous, lorentz, means, poincare
from ..geometry.numerics import (
    Scalar,
    autocasting,
    exact_gap,
    log_sinhc,
    norm,
    sqnorm,
    upcast,
    widen,
    widest,
)
from ..geometry.weights import shares
from ..geometry.written_out import square
from .curved import Curved


class Hyperbolic(Curved):
    """Hyperbolic space, whatever its coordinates: the base of each model.

    Args:
        c: The curvature is ``-c``, with ``c > 0``. A tensor is read, not kept.
        learnable: Train ``c`` with the model. What is trained is the logarithm of
            the factor by which it has changed, so it stays positive.
        margin: How close to the ball's rim ``project`` lets a point go, which
            allows a radius of about ``ln(2 / margin) / √c`` in either model. By
            default it depends on the dtype.
        device: Where a learned curvature lives.
        dtype: Its dtype.

    Example:
        >>> v, ball, sheet = torch.tensor([0.6, 0.8]), PoincareBall(), Lorentz()
        >>> ball.from_flat(v), sheet.to_ball(sheet.from_flat(v))  # one point
        (tensor([0.2773, 0.3697]), tensor([0.2773, 0.3697]))
    """

    geometry = "hyperbolic"

    @property
    def curvature(self) -> Scalar:
        return -self.c

    def max_radius(self, dtype: torch.dtype) -> Scalar:
        return self.max_angle(dtype) / self.c**0.5

    def log_stretch(self, r: Tensor) -> Tensor:
        return log_sinhc(self.c**0.5 * r)

    def chord(self, r: Tensor) -> Tensor:
        half = self.c**0.5 / 2
        return torch.sinh(half * r) / half

    def leave_through(self, x: Tensor, weight: Tensor) -> Tensor:
        half = x.itemsize < 4 or autocasting(x)  # in which the product could overflow
        if half or weight.shape[1] <= 4 * weight.shape[0]:
            return self.leave(x) @ weight.mT
        # to_flat only rescales, by a factor that a point on a line is enough to find.
        space = x[..., self.extra_coordinates :]
        length = norm(space).clamp(1e-10, 1e18)  # so that its square is a float32
        line = torch.cat([x[..., : self.extra_coordinates], length], -1)
        return self.leave(line) / length * (space @ weight.mT)

    def project(self, x: Tensor) -> Tensor:
        return self.functions.project(x, self.c, margin=self.margin)

    def _held(self, v: Tensor, most: float) -> tuple[Tensor, Tensor]:
        """The factor that keeps c|v|² to ``most``, and c|v|² after it, in float64."""
        size = self.c * square(v, widest(v[..., :0]).dtype)
        excess = (size / most).clamp_min(1)
        return excess.rsqrt(), size / excess


class PoincareBall(Hyperbolic):
    """Hyperbolic space as the ball ``c|x|² < 1``.

    It takes the arguments of :class:`~hyptut.manifolds.Hyperbolic`.

    Example:
        >>> ball = PoincareBall(c=4.0)
        >>> x = ball.from_flat(torch.tensor([0.6, 0.8]))
        >>> x, ball.dist(x, ball.negate(x))
        (tensor([0.2285, 0.3046]), tensor(2.0000))
    """

    name = "Poincaré ball"
    functions = poincare

    def from_flat(self, v: Tensor) -> Tensor:
        return self.expmap0(v / 2)

    def to_flat(self, x: Tensor) -> Tensor:
        return 2 * self.logmap0(x)

    def to_ball(self, x: Tensor) -> Tensor:
        return x

    def from_ball(self, x: Tensor) -> Tensor:
        return x

    def space_part(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        vector, limit = upcast(x), self.max_angle(widen(x).dtype)
        factor, tanh2 = self._held(vector, math.tanh(limit / 2) ** 2)
        stretch = 2 / (1 - tanh2)
        return vector, factor * stretch, tanh2 * stretch**2

    def negate(self, x: Tensor) -> Tensor:
        return -x

    def between(self, x: Tensor, y: Tensor) -> Tensor:
        # Two points of the ball may be further apart than any is from its centre.
        return 2 / (1 + self.curvature * sqnorm(x)) * self.logmap(x, y)

    def retr(self, x: Tensor, u: Tensor) -> Tensor:
        return self.project(x + u)

    def centroid(self, x: Tensor, weights: Tensor | None = None) -> Tensor:
        return means.gyromidpoint(x, shares(x, weights).squeeze(-1), self.c)

    def frechet_mean(self, x: Tensor, weights: Tensor | None = None) -> Tensor:
        z, c = widest(x), self.c
        mean = means.frechet(lorentz.lift(2 * z / exact_gap(z, c), c), weights, c).mean
        return (mean[..., 1:] / (1 + c**0.5 * mean[..., :1])).to(x.dtype)

    def refit(self, x: Tensor, old: Scalar) -> Tensor:
        # A point that the rim has passed shrinks with the ball. Projecting it would
        # throw it out to the largest radius there is.
        outside = self.c * sqnorm(x) >= 1
        return self.project(torch.where(outside, x * (-old / self.c) ** 0.5, x))

    def contains(self, x: Tensor, *, atol: float = 1e-5, rtol: float = 1e-5) -> Tensor:
        return self.c * sqnorm(widest(x)).squeeze(-1) < 1

    def _fault(self, x: Tensor) -> str:
        longest, rim = norm(widest(x)).max().item(), self.c_value**-0.5
        return (
            f"a point has norm {longest:.9g}, which is {longest - rim:.3g} past the "
            f"rim at {rim:.9g}. Make points with from_flat(), or project() them"
        )


class Lorentz(Hyperbolic):
    """Hyperbolic space as a hyperboloid, time first.

    It takes the arguments of :class:`~hyptut.manifolds.Hyperbolic`.

    Example:
        >>> sheet = Lorentz()
        >>> x = sheet.from_flat(torch.tensor([0.6, 0.8]))
        >>> x, sheet.dist(x, sheet.negate(x))
        (tensor([1.5431, 0.7051, 0.9402]), tensor(2.0000))
    """

    name = "hyperboloid"
    functions = lorentz
    extra_coordinates = 1

    @property
    def rimless(self) -> bool:  # type: ignore[override]
        return self.margin is None

    def negate(self, x: Tensor) -> Tensor:
        return torch.cat([x[..., :1], -x[..., 1:]], -1)

    def to_ball(self, x: Tensor) -> Tensor:
        space = x[..., 1:]
        return space / (1 + (1 + self.c * sqnorm(space)).sqrt())

    def from_ball(self, x: Tensor) -> Tensor:
        return lorentz.lift(2 * x / (1 - self.c * sqnorm(x)), self.c)

    def centroid(self, x: Tensor, weights: Tensor | None = None) -> Tensor:
        return means.lorentz_centroid(x, weights, self.c)

    def frechet_mean(self, x: Tensor, weights: Tensor | None = None) -> Tensor:
        return means.frechet(x, weights, self.c).mean

    def to_homogeneous(self, x: Tensor) -> Tensor:
        return homogeneous.from_lorentz(x, self.c)

    def from_homogeneous(self, u: Tensor, dtype: torch.dtype | None = None) -> Tensor:
        return homogeneous.to_lorentz(u, self.c, dtype)

    def from_hyperboloid(self, cosh: Tensor, space: Tensor) -> Tensor:
        return torch.cat([cosh / self.c**0.5, space], -1)

    def space_part(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        vector, limit = upcast(x[..., 1:]), self.max_angle(widen(x).dtype)
        return vector, *self._held(vector, math.sinh(limit) ** 2)

    def proju(self, x: Tensor, u: Tensor) -> Tensor:
        return lorentz.tangent(x, u[..., 1:], self.c)

    def contains(self, x: Tensor, *, atol: float = 1e-5, rtol: float = 1e-5) -> Tensor:
        time = lorentz.lift(widest(x[..., 1:]), self.c)[..., 0]
        slack = atol + max(rtol, 2 * torch.finfo(x.dtype).eps) * time
        return ((x[..., 0] - time).abs() <= slack) & time.isfinite()

    def _fault(self, x: Tensor) -> str:
        off = (x[..., 0] - lorentz.lift(widest(x[..., 1:]), self.c)[..., 0]).abs()
        return (
            f"a point's time coordinate is {off.max():.3g} off the sheet. Make points "
            "with from_flat(), or project() them"
        )
