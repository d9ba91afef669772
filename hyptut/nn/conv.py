"""Convolution: join the points under a window, and pass them through one layer."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.types import Device

from .._checks import require_counts
from ..geometry.numerics import widen
from ..manifolds import Manifold, require_manifold
from ._layer import draw, parameter_maker
from ._planes import as_points, flatten, sines
from ._windows import Size, per_axis, require_grid
from .concat import _beta


class _Conv(nn.Module):
    axes: int

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Size,
        manifold: Manifold,
        *,
        stride: Size = 1,
        padding: Size = 0,
        dilation: Size = 1,
        device: Device = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        require_counts(1, in_channels=in_channels, out_channels=out_channels)
        self.in_channels, self.out_channels = in_channels, out_channels
        self.manifold = require_manifold(
            manifold, "hyperbolic", "flat", who=type(self).__name__
        )
        self.kernel_size = per_axis("kernel_size", kernel_size, self.axes)
        self.stride = per_axis("stride", stride, self.axes)
        self.padding = per_axis("padding", padding, self.axes, least=0)
        self.dilation = per_axis("dilation", dilation, self.axes)
        new = parameter_maker(device, dtype)
        self.weight = new(out_channels, in_channels, *self.kernel_size)
        self.offset = new(out_channels)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw the weights afresh."""
        # The fan-in leaves out the window's size, since β already divides by its root.
        draw(self.weight, fan_in=self.in_channels)
        nn.init.zeros_(self.offset)

    def extra_repr(self) -> str:
        return (
            f"{self.in_channels}, {self.out_channels}, {self.kernel_size}, "
            f"stride={self.stride}, padding={self.padding}, dilation={self.dilation}"
        )

    def forward(self, x: Tensor) -> Tensor:
        """A grid of points, or a batch of grids, to another."""
        m, name = self.manifold, type(self).__name__
        require_grid(name, x, self.axes)
        m.require_width(name, x, self.in_channels)
        v, length2 = flatten(x, m)
        beta = _beta(math.prod(self.weight.shape[1:])) / _beta(self.in_channels)
        # The layer needs only each window's products with the weights, and its length.
        products = self._slide(v, beta * self.weight)
        ones = v.new_full((1, 1, *self.kernel_size), beta**2)
        length2 = self._slide(length2, ones).clamp_min(0)  # an FFT can round below 0
        w, sinh2 = sines(products, length2, self.weight.flatten(1), self.offset, m)
        return as_points(w, sinh2, m, length2.dtype)

    def _slide(self, v: Tensor, weight: Tensor) -> Tensor:
        conv: Callable[..., Tensor] = getattr(functional, f"conv{self.axes}d")
        axis, window = -1 - self.axes, (self.stride, self.padding, self.dilation)
        y = conv(v.movedim(-1, axis), weight, None, *window)
        return widen(y.movedim(axis, -1))


class Conv2d(_Conv):
    r"""HNN++'s convolution, over an image with a point at each pixel.

    .. math::
        y = \operatorname{PoincareLinear}(\operatorname{beta\_concat}(x_1, \dots, x_K))

    The :math:`x_i` are the points under the window, and padding is the origin. The
    windows are never unfolded, so no tensor is larger than the input or the output.

    Unlike torch's layer, it keeps coordinates on the last axis: the shape is
    ``(batch, height, width, ·)``. For an image, pass ``image.movedim(1, -1)`` through
    :class:`FromFlat`.

    Args:
        in_channels: The dimension of each input point.
        out_channels: The dimension of each output point.
        kernel_size: The window's size. This and the options are one number, or one for
            each axis, and mean what they do in ``torch.nn.Conv2d``.
        manifold: Their space, hyperbolic or flat.
        stride: The step between windows.
        padding: How many origins to add at each edge.
        dilation: The step between the points of one window.

    Attributes:
        weight: The planes' normals, ``(out_channels, in_channels, *kernel_size)``.
        offset: Their distances from the origin, ``(out_channels,)``.

    References:
        Shimizu, Mukuta and Harada, "Hyperbolic Neural Networks++", ICLR 2021,
        https://arxiv.org/abs/2006.08210.

    Example:
        >>> sheet = hyptut.Lorentz()
        >>> pixels = sheet.from_flat(torch.randn(8, 28, 28, 3))
        >>> Conv2d(3, 16, 3, sheet, stride=2, padding=1)(pixels).shape
        torch.Size([8, 14, 14, 17])
    """

    axes = 2


class Conv1d(_Conv):
    """:class:`Conv2d` for sequences of points, ``(batch, length, ·)``.

    Example:
        >>> ball = hyptut.PoincareBall()
        >>> Conv1d(3, 16, 5, ball)(ball.from_flat(torch.randn(8, 20, 3))).shape
        torch.Size([8, 16, 16])
    """

    axes = 1
