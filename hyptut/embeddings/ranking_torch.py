"""The ranking loss in torch, and a table that descends it in batches."""

import math
from typing import Any

import geoopt
import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding
from torch.nn.utils import clip_grad_value_

from ..manifolds import Euclidean, Manifold
from ..optim import RiemannianSGD
from ._tables import KnownPairs, TorchTable


def ranking_loss(
    x: Tensor,
    candidates: Tensor,
    manifold: Manifold,
    *,
    ignore: Tensor | None = None,
    squared: bool = False,
    bias: Tensor | None = None,
) -> Tensor:
    r"""How badly the nearest candidate serves as a guess at each point's partner.

    .. math:: L = d(x, y_0) + \ln \sum_{j=0}^{k} e^{-d(x, y_j)}

    Args:
        x: Points, ``(..., ·)``.
        candidates: For each, its partner :math:`y_0` and then :math:`k` negatives,
            ``(..., k + 1, ·)``.
        manifold: The space that they lie in.
        ignore: True for candidates to leave out of the sum, ``(..., k + 1)``.
        squared: In place of :math:`d`, use the squared Lorentzian distance
            :math:`\frac{4}{c} \sinh^2 \frac{\sqrt c \, d}{2}`, which in flat space
            is :math:`d^2`. It is the square of :meth:`~hyptut.Manifold.chord`, and a
            product sums its factors'.
        bias: For each candidate, a number to subtract from its :math:`d`,
            ``(..., k + 1)``.

    Returns:
        One loss for each point, ``(...)``.

    References:
        Nickel and Kiela, "Poincaré Embeddings for Learning Hierarchical
        Representations", NeurIPS 2017, https://arxiv.org/abs/1705.08039. For
        ``squared``: Law, Liao, Snell and Zemel, "Lorentzian Distance Learning for
        Hyperbolic Representations", ICML 2019,
        https://proceedings.mlr.press/v97/law19a.html.

    Example:
        >>> equally_far = torch.tensor([[0.5, 0.0], [0.0, 0.5]])
        >>> ranking_loss(torch.zeros(2), equally_far, hyptut.PoincareBall())  # ln 2
        tensor(0.6931)
    """
    x = x.unsqueeze(-2)
    if squared:
        parts = manifold.parts, manifold.split(x), manifold.split(candidates)
        chords = (m.chord(m.dist(a, b)) for m, a, b in zip(*parts, strict=True))
        score = torch.stack([chord.square() for chord in chords]).sum(0)
    else:
        score = manifold.dist(x, candidates)
    if bias is not None:
        score = score - bias
    if ignore is not None:
        score = score.masked_fill(ignore, math.inf)
    return -torch.log_softmax(-score, -1)[..., 0]


class TorchRanking(TorchTable):
    """Takes a batch of pairs at a time, in any manifold and on any device."""

    def __init__(
        self,
        points: Tensor,
        space: Manifold,
        related: csr_array,
        *,
        squared: bool,
        max_step: float,
        retraction: bool,
        batch_size: int,
        bias: bool = False,
    ) -> None:
        max_step *= space.unit
        super().__init__(
            points, space, RiemannianSGD, retraction=retraction, max_step=max_step
        )
        self.squared, self.batch_size = squared, batch_size
        self.known = KnownPairs(related, points.device)
        if bias:
            zeros = points.new_zeros(len(points), 1)
            self.bias = geoopt.ManifoldParameter(zeros, manifold=Euclidean())
            self.optimiser.param_groups[0]["params"].append(self.bias)
        signed = (m for m in space.parts if m.geometry == "signed")
        if curvatures := [p for m in signed for p in m.parameters()]:
            # A signed curvature moves the rim, and near that its gradient is huge.
            self.optimiser.register_step_pre_hook(
                lambda sgd, *_: clip_grad_value_(
                    curvatures, 0.01 / sgd.param_groups[1]["lr"]
                )
            )

    def step(self, pairs: np.ndarray, drawn: np.ndarray, lr: float) -> float:
        rows = torch.from_numpy(np.hstack([pairs, drawn]).astype(np.int64))
        rows = rows.to(self.rows.device)
        ignored = self.known.holds(rows[:, :1], rows[:, 1:])
        ignored[:, 0] = False

        # Losses are summed, so that lr means the same for a point at any batch size.
        # A curvature hears from every pair, and moves at that rate over a whole epoch.
        total, size = self.rows.new_zeros(()), self.batch_size
        for batch, ignore in zip(rows.split(size), ignored.split(size), strict=True):
            x = embedding(batch, self.rows, sparse=True)
            options: dict[str, Any] = {"ignore": ignore, "squared": self.squared}
            if self.bias is not None:
                options["bias"] = embedding(batch[:, 1:], self.bias, sparse=True)[
                    ..., 0
                ]
            losses = ranking_loss(x[:, 0], x[:, 1:], self.space, **options)
            total += self.descend(losses.sum(), lr, lr / len(self.known))
        return total.item()
