"""Fully connected layers: points in, points out."""

import torch
from torch import Tensor, nn
from torch.types import Device

from .._checks import require_counts
from ..geometry.numerics import length_or_one, widen, widest
from ..geometry.written_out import stretch, wide_linear
from ..manifolds import Manifold, PoincareBall, require_manifold
from ._layer import draw, parameter_maker
from ._planes import held
from .mlr import UnidirectionalMLR


class Linear(nn.Module):
    r"""The Möbius linear layer: a matrix at the origin, and then a bias.

    .. math:: y = (W \otimes x) \oplus \operatorname{from\_flat}(b)

    The papers' bias is a point. Here it is the flat vector that leads to that point.

    Args:
        in_features: The dimension of the input.
        out_features: The dimension of the output.
        manifold: The space of both.
        bias: Whether to learn :math:`b`.

    Attributes:
        weight: :math:`W`, ``(out_features, in_features)``.
        bias: :math:`b`, ``(out_features,)``, or None.

    References:
        Ganea, Bécigneul and Hofmann, "Hyperbolic Neural Networks", NeurIPS 2018,
        https://arxiv.org/abs/1805.09112.

    Example:
        >>> sheet = hyptut.Lorentz()
        >>> Linear(5, 2, sheet)(sheet.from_flat(torch.randn(8, 5))).shape
        torch.Size([8, 3])
    """

    def __init__(
        self,
        in_features: int,
        out_features: int,
        manifold: Manifold,
        *,
        bias: bool = True,
        device: Device = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        require_counts(1, in_features=in_features, out_features=out_features)
        self.in_features, self.out_features = in_features, out_features
        self.manifold = require_manifold(manifold)
        new = parameter_maker(device, dtype)
        self.weight = new(out_features, in_features)
        self.bias = new(out_features) if bias else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw the weights afresh."""
        draw(self.weight, self.bias, fan_in=self.in_features)

    def extra_repr(self) -> str:
        return f"{self.in_features}, {self.out_features}, bias={self.bias is not None}"

    def forward(self, x: Tensor) -> Tensor:
        """Points of ``in_features`` dimensions to points of ``out_features``."""
        m = self.manifold
        m.require_width("Linear", x, self.in_features)
        y = m.enter(m.leave_through(x, self.weight))
        return y if self.bias is None else m.add(y, m.enter(self.bias))


class PoincareLinear(nn.Module):
    r"""The Poincaré fully connected layer of HNN++. It exists on the ball alone.

    A flat layer's :math:`k`-th output is a scaled distance from a hyperplane, and is
    also the result's distance from the :math:`k`-th coordinate plane. This layer keeps
    both facts, with :math:`v` the scores of a :class:`UnidirectionalMLR`:

    .. math::
        y = \frac{w}{1 + \sqrt{1 + c\|w\|^2}},
        \qquad w = \frac{\sinh(\sqrt c \, v)}{\sqrt c}

    The paper's :math:`v` is twice ours, for the same weights.

    Args:
        in_features: The dimension of the input.
        out_features: The dimension of the output.
        manifold: A :class:`~hyptut.PoincareBall`.

    Attributes:
        planes: The :class:`UnidirectionalMLR` that holds the weights.

    References:
        Shimizu, Mukuta and Harada, "Hyperbolic Neural Networks++", ICLR 2021,
        https://arxiv.org/abs/2006.08210.

    Example:
        >>> ball = hyptut.PoincareBall()
        >>> PoincareLinear(5, 2, ball)(ball.from_flat(torch.randn(8, 5))).shape
        torch.Size([8, 2])
    """

    def __init__(
        self,
        in_features: int,
        out_features: int,
        manifold: PoincareBall,
        *,
        device: Device = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        hint = "hyptut.nn.Linear takes any manifold."
        require_manifold(manifold, PoincareBall, who="PoincareLinear", hint=hint)
        require_counts(1, in_features=in_features, out_features=out_features)
        self.in_features, self.out_features = in_features, out_features
        self.manifold = manifold
        self.planes = UnidirectionalMLR(
            in_features, out_features, manifold, device=device, dtype=dtype
        )

    def reset_parameters(self) -> None:
        """Draw the weights afresh."""
        self.planes.reset_parameters()

    def forward(self, x: Tensor) -> Tensor:
        """Points, ``(..., in_features)``, to points, ``(..., out_features)``."""
        m, s = self.manifold, (-self.manifold.kappa) ** 0.5
        m.require_width("PoincareLinear", x, self.in_features)
        weight, offset = widest(self.planes.weight), widen(self.planes.offset)
        dtype = torch.promote_types(widen(x).dtype, offset.dtype)
        length, limit = length_or_one(weight), m.max_angle(offset.dtype)
        r = (s * widest(offset)).clamp(-limit, limit)
        # A score is |a| D, where sinh D = cosh r · (space · a / |a| - time · tanh r) on
        # the unit hyperboloid. Near a distant plane those two terms cancel.
        x, factor, sinh2 = m.space_part(x)
        time = (1 + sinh2).sqrt() / (s * factor)
        x = x.to(torch.promote_types(x.dtype, dtype))
        side = wide_linear(x, weight / length, time, -r.tanh())
        row, column, k = (t.to(x.dtype) for t in (s * factor, r.cosh(), length[:, 0]))
        w, sinh2 = stretch(side, row, column, k, m.max_angle(dtype))
        factor, sinh2 = held(sinh2, m, dtype)
        return (factor / (1 + (1 + sinh2).sqrt()) * w).to(dtype)
