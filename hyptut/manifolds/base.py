"""The verbs that every space offers, and their names in geoopt."""

import math
from abc import abstractmethod
from typing import Any, TypeVar

import geoopt
import torch
from torch import Tensor

from .._checks import require_last_axis
from ..geometry import homogeneous, poincare, stereographic
from ..geometry.numerics import (
    Scalar,
    default_margin,
    length_or_one,
    norm,
    per_point,
    shorten,
    sqnorm,
    sqrt,
    upcast,
    widen,
    widest,
)
from ..geometry.weights import shares
from ._karcher import karcher_mean

M = TypeVar("M", bound="Manifold")

SPACES = {
    "hyperbolic": "PoincareBall(), Lorentz()",
    "flat": "Euclidean()",
    "spherical": "Sphere()",
    "signed": "Stereographic(learnable=True)",
    "mixed": "Product(...)",
}


class Manifold(geoopt.Manifold):
    """A space to compute in. Coordinates are on the last axis; the others broadcast.

    It is a ``geoopt.Manifold``, so it works in ``geoopt.ManifoldParameter`` and with
    geoopt's optimisers, and a ``torch.nn.Module``, so a learned curvature is among
    the parameters of any model that holds it.

    A space of your own defines the abstract verbs. The others follow from those, most
    of them by way of :meth:`to_ball`, which needs a curvature that is one number.

    Example:
        >>> def diagonal(m):  # of a right angle whose sides are 1
        ...     return m.dist(*m.from_flat(torch.eye(2))).item()
        >>> diagonal(hyptut.Euclidean()), diagonal(hyptut.Lorentz())
        (1.414, 1.513)
    """

    ndim = 1
    reversible = False
    extra_coordinates = 0
    """How many more coordinates a point has than the space has dimensions."""
    margin: float | None = None
    """How near the ball's rim a point may go, or None for the dtype's default."""
    rimless = False
    """Whether its coordinates can hold points beyond :meth:`max_radius`."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.extra_repr()})"

    # What a space must define.

    @property
    @abstractmethod
    def curvature(self) -> Any:
        """The curvature with its sign. It is a tensor if it is learned."""

    @abstractmethod
    def expmap0(self, u: Tensor) -> Tensor:
        """The papers' map from the origin. On the ball it travels ``2|u|``."""

    @abstractmethod
    def logmap0(self, y: Tensor) -> Tensor:
        """The inverse of :meth:`expmap0`."""

    @abstractmethod
    def inner(
        self, x: Tensor, u: Tensor, v: Tensor | None = None, *, keepdim: bool = False
    ) -> Tensor:
        """The inner product of tangent vectors at ``x``; ``v`` defaults to ``u``."""

    @abstractmethod
    def expmap(self, x: Tensor, u: Tensor) -> Tensor:
        """Leave ``x`` with velocity ``u``, and travel for one unit of time."""

    @abstractmethod
    def logmap(self, x: Tensor, y: Tensor) -> Tensor:
        """The velocity that leads from ``x`` to ``y``."""

    @abstractmethod
    def transport(self, x: Tensor, y: Tensor, v: Tensor) -> Tensor:
        """Carry ``v`` along the geodesic from ``x`` to ``y`` without turning it."""

    @abstractmethod
    def project(self, x: Tensor) -> Tensor:
        """Put vectors on the manifold, within the radius that its margin allows."""

    @abstractmethod
    def riemannian_gradient(self, x: Tensor, grad: Tensor) -> Tensor:
        """Turn autograd's gradient at ``x`` into the direction of steepest ascent."""

    # Which geometry it has, whatever its coordinates.

    @property
    def geometry(self) -> str:
        """``"hyperbolic"``, ``"flat"`` or ``"spherical"``, if it must stay so.

        Otherwise ``"signed"``, where training can change the curvature's sign, or
        ``"mixed"``, where the curvature is not one number.
        """
        kappa = self.curvature
        if not isinstance(kappa, float | int):
            return "signed" if isinstance(kappa, Tensor) else "mixed"
        return "hyperbolic" if kappa < 0 else "spherical" if kappa > 0 else "flat"

    @property
    def kappa(self) -> Scalar:
        """The curvature as one number. A mixed space has none, and refuses."""
        kinds = "hyperbolic", "flat", "spherical", "signed"
        require_manifold(self, *kinds, who="What relies on a single curvature")
        return self.parts[0].curvature

    @property
    def kappa_value(self) -> float:
        """``kappa`` as a plain number, outside autograd."""
        with torch.no_grad():
            return float(self.kappa)

    @property
    def sign(self) -> int:
        """The sign of ``kappa`` as it stands: -1, 0 or 1."""
        fixed = {"hyperbolic": -1, "flat": 0, "spherical": 1}
        if self.geometry in fixed:
            return fixed[self.geometry]
        return (self.kappa_value > 0) - (self.kappa_value < 0)

    @property
    def unit(self) -> float:
        """The length ``1/√c`` over which hyperbolic space bends; in others, 1."""
        return (-self.kappa_value) ** -0.5 if self.geometry == "hyperbolic" else 1.0

    @property
    def parts(self) -> tuple["Manifold", ...]:
        """A product's factors. Any other space is its own only part."""
        return (self,)

    def split(self, x: Tensor) -> tuple[Tensor, ...]:
        """What each of :attr:`parts` has of the points, or tangent vectors, ``x``."""
        return (x,)

    def split_flat(self, v: Tensor) -> tuple[Tensor, ...]:
        """What each of :attr:`parts` has of the flat vectors ``v``."""
        return (v,)

    # Other coordinates.

    def from_flat(self, v: Tensor) -> Tensor:
        """The point at distance ``|v|`` from the origin, in direction ``v``."""
        return self.expmap0(v)

    def to_flat(self, x: Tensor) -> Tensor:
        """The inverse of :meth:`from_flat`."""
        return self.logmap0(x)

    def to_ball(self, x: Tensor) -> Tensor:
        """The same points in the Poincaré ball of the same curvature.

        At other curvatures these are the coordinates of :class:`Stereographic`, which
        in flat space are half of a point's own.
        """
        return stereographic.expmap0(self.to_flat(x) / 2, self.kappa)

    def from_ball(self, x: Tensor) -> Tensor:
        """The inverse of :meth:`to_ball`."""
        return self.from_flat(2 * stereographic.logmap0(x, self.kappa))

    def to_homogeneous(self, x: Tensor) -> Tensor:
        """Coordinates in which a weighted sum of points is their :meth:`centroid`.

        So many centroids at once are ``from_homogeneous(w @ to_homogeneous(x))``. There
        is one coordinate more than the dimension, or than each factor's. In curved
        space they are float64, and a sum of close points keeps six digits to radius 11
        and none past 18. :meth:`centroid` has no such limit on the ball or hyperboloid.
        """
        return homogeneous.from_stereographic(self.to_ball(widest(x)), self.kappa)

    def from_homogeneous(self, u: Tensor, dtype: torch.dtype | None = None) -> Tensor:
        """The point that ``u`` is a multiple of, in ``dtype``. 0 is the origin."""
        return self.from_ball(homogeneous.to_stereographic(u, self.kappa, dtype))

    def from_hyperboloid(self, cosh: Tensor, space: Tensor) -> Tensor:
        """The point that on the hyperboloid would be ``(cosh / √c, space)``.

        Unlike :meth:`from_homogeneous` it rescales nothing, so float32 will do.
        """
        return self.from_ball(space * (1 + cosh).reciprocal())

    def space_part(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """``project(x)``'s space part on the hyperboloid, as a vector and its factor.

        Third comes c times its square. The vector is at least float32, and the two
        numbers are float64. The ball and the hyperboloid give the vector that they have
        already, so that a layer can gather its factors and rescale it once.
        """
        space = self.to_homogeneous(self.project(x))[..., 1:]
        vector = space.to(upcast(x).dtype)
        sinh2 = -self.kappa * sqnorm(widest(vector))
        return vector, torch.ones_like(sinh2), sinh2

    # Lengths.

    def dist(self, x: Tensor, y: Tensor, *, keepdim: bool = False) -> Tensor:
        """The length of the shortest path from ``x`` to ``y``."""
        distance = stereographic.dist(self.to_ball(x), self.to_ball(y), self.kappa)
        return distance.unsqueeze(-1) if keepdim else distance

    def cdist(self, x: Tensor, y: Tensor) -> Tensor:
        """All distances from ``x``, ``(..., n, ·)``, to ``y``, ``(..., m, ·)``."""
        return stereographic.cdist(self.to_ball(x), self.to_ball(y), self.kappa)

    def radius(self, x: Tensor) -> Tensor:
        """The distance from the origin."""
        return torch.linalg.vector_norm(self.to_flat(x), dim=-1)

    def norm(self, x: Tensor, u: Tensor, *, keepdim: bool = False) -> Tensor:
        """The length of a tangent vector at ``x``."""
        return sqrt(self.inner(x, u, keepdim=keepdim))

    def hyperplane_dist(self, x: Tensor, p: Tensor, a: Tensor) -> Tensor:
        """Signed distances, ``(..., k)``, from ``x`` to each of ``k`` hyperplanes.

        Each passes through a point of ``p``, ``(k, ·)``. Slid back to the origin, it
        has the normal ``a``, ``(k, d)``, on whose side the distance is positive.
        """
        x, p = self.to_ball(x), self.to_ball(p)
        return stereographic.hyperplane_dist(x, p, a, self.kappa)

    def busemann(self, x: Tensor, ends: Tensor) -> Tensor:
        """How much further ``x`` is than the origin from each of ``k`` far ends.

        ``ends``, ``(k, d)``, are their directions. A sphere has none, and refuses.
        """
        require_manifold(self, "hyperbolic", "flat", who="A Busemann function")
        if self.geometry == "flat":
            return -self.to_flat(x) @ (ends / length_or_one(ends)).to(x.dtype).mT
        ahead = poincare.busemann(self.to_ball(widest(x)), ends, -self.kappa)
        return ahead.to(widen(x).dtype)

    def log_stretch(self, r: Tensor) -> Tensor:
        r"""The log of how much longer a circle of radius ``r`` is than a flat one.

        In hyperbolic space it is :math:`\ln(\sinh(sr) / sr)`, with :math:`s = \sqrt c`.
        """
        return stereographic.log_sinc(self.kappa * r**2)

    def log_det(self, v: Tensor) -> Tensor:
        """The log of the factor by which :meth:`from_flat` grows volume at ``v``."""
        return (v.shape[-1] - 1) * self.log_stretch(norm(v).squeeze(-1))

    def chord(self, r: Tensor) -> Tensor:
        """The straight line under an arc of length ``r`` of a hyperboloid or sphere.

        That is ``2 sinh(sr/2) / s``, or the same with sin, or in flat space ``r``.
        """
        return r * self.log_stretch(r / 2).exp()

    # Moving points.

    def translate(self, x: Tensor, y: Tensor) -> Tensor:
        """Where ``y`` lands when the origin is slid to ``x``: Möbius addition.

        A space that inherits this goes by way of the ball, and stops at its margin.
        """
        total = stereographic.mobius_add(self.to_ball(x), self.to_ball(y), self.kappa)
        return self.from_ball(stereographic.project(total, self.kappa))

    def negate(self, x: Tensor) -> Tensor:
        """The point opposite ``x`` through the origin. ``-x`` is not, in general."""
        return self.from_flat(-self.to_flat(x))

    def between(self, x: Tensor, y: Tensor) -> Tensor:
        """The flat vector ``v`` for which ``translate(x, from_flat(v))`` is ``y``.

        It is :meth:`logmap`, carried to the origin, where no digits cancel.
        """
        # Two points of the ball may be further apart than any is from its centre.
        x, y, kappa = self.to_ball(x), self.to_ball(y), self.kappa
        return 2 / (1 + kappa * sqnorm(x)) * stereographic.logmap(x, y, kappa)

    def geodesic(self, x: Tensor, y: Tensor, t: Scalar) -> Tensor:
        """The point a fraction ``t`` of the way from ``x`` to ``y``."""
        return self.expmap(x, per_point(t) * self.logmap(x, y))

    def matvec(self, m: Tensor, x: Tensor) -> Tensor:
        """Apply the matrix ``m``, ``(k, d)``, to ``to_flat(x)``: the Möbius product."""
        return self.from_flat(self.to_flat(x) @ m.mT)

    def retr(self, x: Tensor, u: Tensor) -> Tensor:
        """A retraction: a cheap stand-in for :meth:`expmap`, good for short steps.

        The ball adds the step to the point. The hyperboloid takes the exponential map,
        which costs no more there. Both then :meth:`project`.
        """
        return self.project(self.expmap(x, u))

    # Means, over axis -2.

    def centroid(self, x: Tensor, weights: Tensor | None = None) -> Tensor:
        """The mean that has a closed form and moves with the points, over axis -2.

        It is the Einstein midpoint, the gyromidpoint and the Lorentz centroid.
        ``weights``, ``(..., n)``, are not negative, and need not sum to 1.
        """
        total = (shares(x, weights) * self.to_homogeneous(x)).sum(-2)
        return self.from_homogeneous(total, widen(x).dtype)

    def frechet_mean(self, x: Tensor, weights: Tensor | None = None) -> Tensor:
        """The point of least weighted squared distance to ``x``, over axis -2."""
        return karcher_mean(self, x, weights)

    def frechet_variance(self, x: Tensor, weights: Tensor | None = None) -> Tensor:
        """The weighted mean squared distance from ``x`` to its Fréchet mean."""
        offsets = self.between(self.frechet_mean(x, weights).unsqueeze(-2), x)
        return (shares(x, weights) * offsets.square()).sum((-2, -1))

    def tangential_mean(self, x: Tensor, weights: Tensor | None = None) -> Tensor:
        """Average in the origin's tangent space, over axis -2. Cheap, and biased."""
        return self.from_flat(
            (shares(x, weights, signed=True) * self.to_flat(x)).sum(-2)
        )

    # Staying where the dtype has digits. Layers are written with these.

    def max_angle(self, dtype: torch.dtype) -> float:
        """Hyperbolic space's :meth:`max_radius` times ``√c``, which is not learned."""
        return math.log(2 / (self.margin or default_margin(dtype)) - 1)

    def max_radius(self, dtype: torch.dtype) -> Scalar:
        """The distance from the origin at which :meth:`clip` holds a point.

        On a sphere it is just short of the far pole, where direction would be lost.
        """
        if self.geometry in ("flat", "mixed"):
            return math.inf
        angle = self.max_angle(dtype) if self.sign < 0 else 0.999 * math.pi
        return angle / (self.sign * self.kappa) ** 0.5

    def clip(self, v: Tensor) -> Tensor:
        """Shorten flat vectors so that :meth:`from_flat` stays within the margin."""
        if self.geometry in ("flat", "mixed"):
            return v
        return shorten(v, self.max_radius(widen(v).dtype))

    def enter(self, v: Tensor) -> Tensor:
        """:meth:`from_flat`, for vectors of any length."""
        return self.from_flat(self.clip(v))

    def leave(self, x: Tensor) -> Tensor:
        """:meth:`to_flat`, even for points that have rounded onto the rim."""
        return self.to_flat(self.project(x))

    def leave_through(self, x: Tensor, weight: Tensor) -> Tensor:
        """``leave(x) @ weight.mT``, which some spaces can do in fewer passes."""
        return self.leave(x) @ weight.mT

    def add(self, x: Tensor, y: Tensor) -> Tensor:
        """:meth:`translate`, staying within the margin."""
        return self.project(self.translate(x, y))

    def refit(self, x: Tensor, old: Any) -> Tensor:
        """Mend points that lay on the manifold when its curvature was ``old``."""
        return self.project(x)

    # Checks.

    def contains(self, x: Tensor, *, atol: float = 1e-5, rtol: float = 1e-5) -> Tensor:
        """Whether each of ``x``, ``(..., ·)``, is a point of this space, ``(...)``."""
        return x.isfinite().all(-1)

    def require_width(self, who: str, x: Tensor, dim: int) -> None:
        """Refuse, in the name of ``who``, what is no tensor of ``dim``-d points."""
        extra = "time" if self.geometry == "hyperbolic" else "the pole's axis"
        note = f" ({dim} dimensions and {extra})" if self.extra_coordinates else ""
        require_last_axis(who, x, dim + self.extra_coordinates, note)

    # What follows is the rest of geoopt's interface.

    def origin(self, *size: Any, seed: int | None = None, **like: Any) -> Tensor:
        """Copies of the origin, of shape ``size``. Takes ``dtype`` and ``device``."""
        return self.from_flat(torch.zeros(*size, **like)[..., self.extra_coordinates :])

    def transp(self, x: Tensor, y: Tensor, v: Tensor) -> Tensor:
        return self.transport(x, y, v)

    def projx(self, x: Tensor) -> Tensor:
        return self.project(x)

    def proju(self, x: Tensor, u: Tensor) -> Tensor:
        return u.expand(torch.broadcast_shapes(x.shape, u.shape))

    def egrad2rgrad(self, x: Tensor, u: Tensor) -> Tensor:
        return self.riemannian_gradient(x, u)

    def _fault(self, x: Tensor) -> str:
        """How far off the manifold the worst of some finite points is, in words."""
        return "a point is off the manifold"

    def check_point_on_manifold(
        self, x: Tensor, *, explain: bool = False, **tolerances: float
    ) -> Any:
        """Whether all of ``x`` are points. ``explain`` adds the reason if not.

        It is as geoopt's, and is here so that a copied distribution needs no geoopt.
        """
        bare = False, "it has no axis of coordinates"
        good, reason = (
            self._check_point_on_manifold(x, **tolerances) if x.ndim else bare
        )
        return (good, reason) if explain else good

    def _check_point_on_manifold(
        self, x: Tensor, *, atol: float = 1e-5, rtol: float = 1e-5
    ) -> tuple[bool, str | None]:
        if not x.isfinite().all():
            return False, "a coordinate is NaN or infinite"
        outside = x.detach()[~self.contains(x.detach(), atol=atol, rtol=rtol)]
        return (False, self._fault(outside)) if outside.numel() else (True, None)

    def _check_vector_on_tangent(
        self, x: Tensor, u: Tensor, *, atol: float = 1e-5, rtol: float = 1e-5
    ) -> tuple[bool, str | None]:
        off = (self.proju(x, u) - u).norm(dim=-1)
        if (off <= atol + rtol * u.norm(dim=-1)).all():
            return True, None
        return False, f"a vector is {off.max():.3g} off the tangent space"


class UnsupportedManifold(TypeError, ValueError):
    """Something was given a space in which it is not defined.

    Example:
        >>> try:
        ...     hyptut.nn.LorentzLinear(5, 2, hyptut.PoincareBall())
        ... except UnsupportedManifold as refusal:
        ...     print(str(refusal).partition(". ")[0])
        LorentzLinear needs Lorentz(), not PoincareBall(c=1)
    """


def require_manifold(
    manifold: M, *kinds: str | type, who: str = "This", hint: str = ""
) -> M:
    """Return ``manifold``, or refuse it and name the spaces that would do.

    Args:
        manifold: What a caller passed. Only a :class:`~hyptut.Manifold` will do.
        *kinds: The values of :attr:`~hyptut.Manifold.geometry` that will do, or, for
            code that exists in one model's coordinates, its classes. By default, any.
        who: What refuses.
        hint: A sentence that says what to use instead.

    Example:
        >>> require_manifold(hyptut.Stereographic(-4.0), "hyperbolic", "flat")
        Stereographic(kappa=-4)
    """
    if not isinstance(manifold, Manifold):
        raise UnsupportedManifold(
            "manifold must be a hyptut.Manifold, such as hyptut.PoincareBall(), "
            f"hyptut.Lorentz() or hyptut.Euclidean(), not {manifold!r}."
        )
    classes = tuple(kind for kind in kinds if not isinstance(kind, str))
    if not kinds or manifold.geometry in kinds or isinstance(manifold, classes):
        return manifold
    names = [SPACES[k] if isinstance(k, str) else f"{k.__name__}()" for k in kinds]
    listed = " or ".join(", ".join(names).rsplit(", ", 1))
    raise UnsupportedManifold(f"{who} needs {listed}, not {manifold!r}. {hint}".strip())
