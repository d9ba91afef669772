"""Attention with several heads, between flat vectors or between points."""

import math
from functools import reduce
from typing import Any

import torch
from torch import Tensor, nn
from torch.types import Device

from .._checks import require_counts, require_last_axis
from ..geometry.numerics import arsinhc, upcast, widen, widest
from ..geometry.written_out import Pair, square
from ..manifolds import Manifold, require_manifold
from ._layer import draw, parameter_maker
from ._planes import as_points, entered, flatten, held, sines
from .attention import attend, distances, pseudo_polar, require_mask, sheet_distances
from .concat import _beta


class _Heads(nn.Module):
    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        manifold: Manifold,
        device: Device,
        dtype: torch.dtype | None,
    ) -> None:
        super().__init__()
        require_counts(1, embed_dim=embed_dim, num_heads=num_heads)
        if embed_dim % num_heads:
            raise ValueError(
                f"embed_dim, {embed_dim}, must be a multiple of num_heads, {num_heads}."
            )
        self.embed_dim, self.num_heads = embed_dim, num_heads
        self.manifold = require_manifold(manifold)
        self.log_beta = parameter_maker(device, dtype)(num_heads, 1, 1)

    def extra_repr(self) -> str:
        return f"{self.embed_dim}, {self.num_heads}"

    def _to_heads(self, *inputs: Tensor) -> tuple[Tensor, Tensor, torch.dtype]:
        """Each head's distances and homogeneous values, and its points' dtype."""
        raise NotImplementedError

    def _from_heads(self, y: Tensor) -> Tensor:
        """The output, given the heads' points, ``(..., n, heads, ·)``."""
        raise NotImplementedError

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        *,
        key_padding_mask: Tensor | None = None,
        attn_mask: Tensor | None = None,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor]:
        """Attend, with the batch first. In a mask, True means "do not look".

        Args:
            query: ``(..., n, ·)``.
            key: ``(..., m, ·)``.
            value: ``(..., m, ·)``.
            key_padding_mask: ``(..., m)``.
            attn_mask: ``(n, m)``, or with every axis of the weights, as in
                ``(batch, 1, n, m)``.
            is_causal: Let query ``i`` look at no key after the ``i``-th.

        Returns:
            The outputs, ``(..., n, ·)``, and each head's weights,
            ``(..., num_heads, n, m)``. For a query that may look at nothing, every
            head gives the origin.
        """
        masks = []
        if key_padding_mask is not None:
            require_mask("key_padding_mask", key_padding_mask)
            if key_padding_mask.shape[-1:] != key.shape[-2:-1]:
                raise ValueError(
                    f"key_padding_mask has the shape {tuple(key_padding_mask.shape)}, "
                    f"but there are {key.shape[-2]} keys. The batch comes first."
                )
            masks.append(key_padding_mask[..., None, None, :])
        if attn_mask is not None:
            require_mask("attn_mask", attn_mask)
            if attn_mask.ndim not in (2, max(query.ndim, key.ndim) + 1):
                raise ValueError(
                    "attn_mask must have the shape (n, m) or (batch, heads, n, m), "
                    f"where either of those may be 1, not {tuple(attn_mask.shape)}."
                )
            masks.append(attn_mask)
        if is_causal:
            size = query.shape[-2], key.shape[-2]
            masks.append(query.new_ones(size, dtype=torch.bool).triu(1))
        apart, u, dtype = self._to_heads(query, key, value)
        blocked = reduce(torch.logical_or, masks) if masks else None
        scale = upcast(self.log_beta).clamp_max(20).exp()  # or it overflows
        y, weights = attend(apart, u, self.manifold, scale, blocked, dtype)
        return self._from_heads(y.transpose(-2, -3)), weights.to(dtype)


class _PolarLinear(nn.Linear):
    """Its outputs are a direction and a radius for each head, so one more for each."""

    def reset_parameters(self) -> None:
        super().reset_parameters()
        # Near the origin every key is as close as any other, and learning is slow.
        heads = self.out_features - self.in_features
        nn.init.constant_(self.bias.view(heads, -1)[:, -1], 2)


class PolarAttention(_Heads):
    r"""Hyperbolic attention for a flat network: vectors in, vectors out.

    A linear layer gives each head a direction and a radius for its query, its key and
    its value, and :func:`pseudo_polar` makes them points. Then come
    :func:`distance_attention`, ``to_flat``, and a last linear layer. Call it as you
    would ``torch.nn.MultiheadAttention(..., batch_first=True)``, with boolean masks. It
    does not fit inside torch's own transformer layers, which ask more of theirs.

    Args:
        embed_dim: The length of the input and output vectors.
        num_heads: How many heads share that many dimensions.
        manifold: The heads' space.

    Attributes:
        log_beta: The logarithm of each head's :math:`\beta`.

    References:
        Gulcehre et al., "Hyperbolic Attention Networks", ICLR 2019,
        https://arxiv.org/abs/1805.09786.

    Example:
        >>> layer, x = PolarAttention(16, 4, hyptut.Lorentz()), torch.randn(8, 10, 16)
        >>> [y.shape for y in layer(x, x, x, is_causal=True)]
        [torch.Size([8, 10, 16]), torch.Size([8, 4, 10, 10])]
    """

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        manifold: Manifold,
        *,
        device: Device = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__(embed_dim, num_heads, manifold, device, dtype)
        self.inputs = nn.ModuleList(
            _PolarLinear(embed_dim, embed_dim + num_heads, device=device, dtype=dtype)
            for _ in range(3)
        )
        self.output = nn.Linear(embed_dim, embed_dim, device=device, dtype=dtype)
        nn.init.constant_(self.log_beta, math.log(3))

    def reset_parameters(self) -> None:
        """Draw the weights afresh."""
        layers: list[Any] = [*self.inputs, self.output]
        for layer in layers:
            layer.reset_parameters()
        nn.init.constant_(self.log_beta, math.log(3))

    def _to_heads(self, *inputs: Tensor) -> tuple[Tensor, Tensor, torch.dtype]:
        m, points = self.manifold, []
        for x, layer in zip(inputs, self.inputs, strict=True):
            require_last_axis("PolarAttention", x, self.embed_dim)
            heads = layer(x).unflatten(-1, (self.num_heads, -1))
            points.append(pseudo_polar(heads.transpose(-2, -3), m))
        q, k, v = points
        return distances(q, k, m), m.to_homogeneous(v), widen(v).dtype

    def _from_heads(self, y: Tensor) -> Tensor:
        return self.output(self.manifold.leave(y).flatten(-2))


class MultiheadAttention(_Heads):
    r"""HNN++'s attention: points in, points out.

    A :class:`PoincareLinear` makes the queries, one the keys and one the values, and
    :func:`beta_split` shares each among the heads. Then come
    :func:`distance_attention`, :func:`beta_concat`, and a fourth such layer.

    Args:
        embed_dim: The dimension of the input and output points.
        num_heads: How many heads share those dimensions.
        manifold: Their space, hyperbolic or flat.

    Attributes:
        weight: The four layers' normals, ``(4, embed_dim, embed_dim)``.
        offset: Their offsets, ``(4, embed_dim)``.
        log_beta: The logarithm of each head's :math:`\beta`.

    References:
        Shimizu, Mukuta and Harada, "Hyperbolic Neural Networks++", ICLR 2021,
        https://arxiv.org/abs/2006.08210.

    Example:
        >>> ball = hyptut.PoincareBall()
        >>> x = ball.from_flat(torch.randn(8, 10, 16) / 4)
        >>> MultiheadAttention(16, 4, ball)(x, x, x)[0].shape
        torch.Size([8, 10, 16])
    """

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        manifold: Manifold,
        *,
        device: Device = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__(embed_dim, num_heads, manifold, device, dtype)
        require_manifold(
            manifold,
            "hyperbolic",
            "flat",
            who="MultiheadAttention, unlike PolarAttention,",
        )
        new = parameter_maker(device, dtype)
        self.weight, self.offset = new(4, embed_dim, embed_dim), new(4, embed_dim)
        self._ratio = _beta(embed_dim // num_heads) / _beta(embed_dim)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw the weights afresh."""
        draw(self.weight, fan_in=self.embed_dim)
        nn.init.zeros_(self.offset)
        nn.init.zeros_(self.log_beta)

    def _linear(self, v: Tensor, length2: Tensor, roles: slice) -> Pair:
        """The :func:`sines` of some of the four layers, laid end to end."""
        weight, offset = self.weight[roles].flatten(0, 1), self.offset[roles].flatten()
        return sines(widen(v @ weight.mT), length2, weight, offset, self.manifold)

    def _share(self, x: Tensor, roles: slice) -> tuple[Tensor, ...]:
        """For each role, the heads' points: homogeneous, unless the space is flat."""
        m, sizes = self.manifold, (-1, self.num_heads, self.embed_dim // self.num_heads)
        m.require_width("MultiheadAttention", x, self.embed_dim)
        space = self._linear(*flatten(x, m), roles)[0].unflatten(-1, sizes)
        if m.geometry == "flat":
            return m.from_flat(self._ratio * space).transpose(-2, -4).unbind(-3)
        space, dtype = widest(space), widen(x).dtype
        each = square(space)
        factor, sinh2 = held(each.sum(-2, keepdim=True), m, dtype)
        factor = self._ratio * factor * arsinhc(sinh2)  # to each head's flat vector
        grow, cosh = entered(factor**2 * each, m, m.max_angle(dtype))
        return torch.cat([cosh, grow * factor * space], -1).transpose(-2, -4).unbind(-3)

    def _to_heads(self, *inputs: Tensor) -> tuple[Tensor, Tensor, torch.dtype]:
        m, (query, key, value) = self.manifold, inputs
        if query is key is value:
            q, k, v = self._share(query, slice(3))
        else:
            q, k, v = (self._share(x, slice(i, i + 1))[0] for i, x in enumerate(inputs))
        dtype = widen(value).dtype
        if m.geometry == "flat":
            return m.cdist(q, k), m.to_homogeneous(v), dtype
        return sheet_distances(q, k, -m.kappa, upcast(query).dtype), v, dtype

    def _from_heads(self, y: Tensor) -> Tensor:
        v, each = flatten(y, self.manifold)
        v, length2 = v.flatten(-2) / self._ratio, each.sum(-2) / self._ratio**2
        return as_points(*self._linear(v, length2, slice(3, 4)), self.manifold, v.dtype)
