"""The time that layers take, forward and backward, beside torch's and HypLL's.

python -m benchmarks.layers
"""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor

import hyptut
from hyptut import nn

from .timing import best_times

Layer = Callable[[Tensor], Any]
SPACES = (hyptut.PoincareBall(), hyptut.Lorentz(), hyptut.Euclidean())


def with_backward(layer: Layer, x: Tensor) -> None:
    y = layer(x.detach().requires_grad_())
    (y[0] if isinstance(y, tuple) else y).sum().backward()


def compare(
    name: str,
    make: Callable[[Any], Layer],
    reference: Layer,
    v: Tensor,
    *,
    points: bool = True,
) -> None:
    print(f"{name}, {' x '.join(map(str, v.shape))}")
    for m in SPACES:
        ours, theirs = best_times(
            partial(with_backward, make(m), m.from_flat(v) if points else v),
            partial(with_backward, reference, v),
        )
        print(f"  {m.name}: {ours / theirs:.1f} times ({ours:.1f} ms, {theirs:.1f} ms)")


def against_hypll() -> None:
    """The two layers that both packages have, on the same points of the same ball."""
    from hypll import nn as theirs
    from hypll.manifolds.poincare_ball import Curvature, PoincareBall
    from hypll.tensors import ManifoldTensor

    ball = hyptut.PoincareBall()
    their_ball = PoincareBall(Curvature(1.0, constraining_strategy=lambda c: c))

    def race(name: str, ours: Layer, peer: Layer, flat: Layer, v: Tensor) -> None:
        x = ball.from_flat(v)
        *curved, unit = best_times(
            partial(with_backward, ours, x),
            # Theirs and torch's have coordinates on axis 1.
            partial(
                with_backward,
                lambda x: peer(ManifoldTensor(x, their_ball, man_dim=1)).tensor,
                x.movedim(-1, 1).contiguous(),
            ),
            partial(with_backward, flat, v.movedim(-1, 1)),
        )
        print(f"{name}, {' x '.join(map(str, v.shape))}")
        for who, time in zip(("hyptut", "HypLL"), curved, strict=True):
            print(f"  {who}: {time / unit:.1f} times ({time:.1f} ms, {unit:.1f} ms)")

    race(
        "PoincareLinear",
        nn.PoincareLinear(256, 256, ball),
        theirs.HLinear(256, 256, their_ball),
        torch.nn.Linear(256, 256),
        torch.randn(4096, 256) / 16,
    )
    race(
        "Conv2d",
        nn.Conv2d(16, 16, 3, ball, padding=1),
        theirs.HConvolution2d(16, 16, 3, their_ball, padding=1),
        torch.nn.Conv2d(16, 16, 3, padding=1),
        torch.randn(64, 28, 28, 16) / 4,
    )


def on_itself(attend: Callable[..., Any], **options: Any) -> Layer:
    return lambda x: attend(x, x, x, **options)


def on_three(attend: Callable[..., Any], **options: Any) -> Layer:
    return lambda x: attend(*x, **options)


def plain_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return (q @ k.mT / q.shape[-1] ** 0.5).softmax(-1) @ v


if __name__ == "__main__":
    torch.manual_seed(0)
    print(f"As multiples of torch's time, with {torch.get_num_threads()} threads")
    for name in ("GRU", "RNN"):
        flat = getattr(torch.nn, name)(16, 16, batch_first=True)
        compare(
            name, partial(getattr(nn, name), 16, 16), flat, torch.randn(64, 20, 16) / 4
        )

    qkv = torch.randn(3, 32, 64, 64) / 8
    compare(
        "distance_attention",
        lambda m: on_three(nn.distance_attention, manifold=m),
        on_three(plain_attention),
        qkv,
    )
    heads = on_itself(torch.nn.MultiheadAttention(64, 4, batch_first=True))
    compare(
        "PolarAttention",
        lambda m: on_itself(nn.PolarAttention(64, 4, m)),
        heads,
        qkv[0],
        points=False,
    )
    compare(
        "MultiheadAttention",
        lambda m: on_itself(nn.MultiheadAttention(64, 4, m)),
        heads,
        qkv[0],
    )

    conv = torch.nn.Conv2d(16, 16, 3, padding=1)
    compare(
        "Conv2d",
        partial(nn.Conv2d, 16, 16, 3, padding=1),
        lambda v: conv(v.movedim(-1, 1)),
        torch.randn(64, 28, 28, 16) / 4,
    )

    if find_spec("hypll"):
        against_hypll()
    else:
        print("To time HypLL's layers too: pip install hypll")
