"""Steps with their backward passes written out, where autograd's are much slower.

Each function states its formula in plain torch, which is what a compiler, forward mode
and ``torch.func`` get. Its class does the same in fewer passes and less fresh memory.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual

from .numerics import has_values, sqnorm

Pair = tuple[Tensor, Tensor]


def _eager(*tensors: Tensor) -> bool:
    return all(has_values(t) and unpack_dual(t).tangent is None for t in tensors)


def square(x: Tensor, dtype: torch.dtype | None = None) -> Tensor:
    """‖x‖² over the last axis, which is kept, summed in ``dtype``."""
    return _Square.apply(x, dtype) if _eager(x) else sqnorm(x.to(dtype))


class _Square(torch.autograd.Function):
    generate_vmap_rule = True

    @staticmethod
    def forward(x: Tensor, dtype: torch.dtype | None) -> Tensor:
        return torch.linalg.vector_norm(x, dim=-1, keepdim=True, dtype=dtype) ** 2

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.save_for_backward(inputs[0])

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        (x,) = ctx.saved_tensors
        return (2 * grad).to(x.dtype) * x, None


def stretch(z: Tensor, row: Tensor, column: Tensor, k: Tensor, limit: float) -> Pair:
    """w = sinh(k arsinh(z · row · column)) and ‖w‖², for factors above 0."""
    if _eager(z, row, column, k):
        return _Stretch.apply(z, row, column, k, limit)[:2]
    w = (k * (z * row * column).asinh()).clamp(-limit, limit).sinh()
    return w, sqnorm(w)


class _Stretch(torch.autograd.Function):
    generate_vmap_rule = True

    @staticmethod
    def forward(z: Tensor, row: Tensor, column: Tensor, k: Tensor, limit: float) -> Any:
        # arsinh a = ln(1 + a + a² / (1 + cosh)), in a sixth of the time of asinh.
        a = (z * row).mul_(column).abs_()
        w = (a * a).add_(1).sqrt_().add_(1).reciprocal_().mul_(a)
        angle = a.addcmul_(w, a).log1p_().copysign_(z).mul_(k).clamp_(-limit, limit)
        return torch.sinh(angle, out=w), _Square.forward(w, None), angle

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        *tensors, ctx.limit = inputs
        ctx.save_for_backward(*tensors, output[0], output[2])
        ctx.set_materialize_grads(False)

    @staticmethod
    def backward(ctx: Any, by_w: Any, by_square: Any, _: None) -> Any:
        (z, row, column, k, w, angle), limit = ctx.saved_tensors, ctx.limit
        by_w = torch.zeros_like(w) if by_w is None else by_w
        by_square = torch.zeros_like(row) if by_square is None else by_square
        if torch.is_grad_enabled():  # a second derivative takes the plain steps
            vjp = torch.func.vjp(lambda *t: stretch(*(*t, limit)), z, row, column, k)
            return *vjp[1]((by_w, by_square)), None
        work = torch.addcmul(by_w, 2 * by_square, w)
        grad = torch.ops.aten.hardtanh_backward(work, angle, -limit, limit)
        grad *= work.fill_(1).addcmul_(w, w).sqrt_()
        to_k = work.copy_(grad).mul_(angle).sum_to_size(k.shape) / k
        grad *= work.copy_(z).mul_(row).mul_(column).pow_(2).add_(1).rsqrt_()
        work.copy_(grad.mul_(row).mul_(column * k)).mul_(z)
        to_row, to_column = (work.sum_to_size(t.shape) / t for t in (row, column))
        return grad, to_row, to_column, to_k, None


def wide_linear(x: Tensor, weight: Tensor, row: Tensor, column: Tensor) -> Tensor:
    """``x @ weight.mT + row * column``, summed in the dtype of the last three.

    The result has the dtype of ``x``, and so do the products of the backward pass.
    """
    steps = _WideLinear.apply if _eager(x, weight, row, column) else _wide_linear
    return steps(x, weight, row, column)


def _wide_linear(x: Tensor, weight: Tensor, row: Tensor, column: Tensor) -> Tensor:
    return torch.addcmul(x.to(weight.dtype) @ weight.mT, row, column).to(x.dtype)


class _WideLinear(torch.autograd.Function):
    generate_vmap_rule = True

    @staticmethod
    def forward(x: Tensor, weight: Tensor, row: Tensor, column: Tensor) -> Tensor:
        y = x.new_empty(*x.shape[:-1], len(weight))
        size = 512 if x.is_cpu else row.numel()  # so that wide copies stay in the cache
        blocks = (t.reshape(-1, t.shape[-1]).split(size) for t in (x, row, y))
        for some_x, some_row, some_y in zip(*blocks, strict=True):
            some_y.copy_(_wide_linear(some_x, weight, some_row, column))
        return y

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        ctx.save_for_backward(*inputs)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, ...]:
        x, weight, row, column = (t.to(grad.dtype) for t in ctx.saved_tensors)
        by, x, row = (t.reshape(-1, t.shape[-1]) for t in (grad, x, row))
        return grad @ weight, by.mT @ x, grad @ column[:, None], row[:, 0] @ by
