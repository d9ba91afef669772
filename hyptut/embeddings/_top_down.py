"""The top-down recipe's training: Adam on all the pairs at once, moving subtrees.

Riemannian SGD turns a point at radius r by about e^(-r) a step, which is tiny beside
its reach of e^(-r/2), and so it cannot mend directions late. Here a step is a share of
the parent's reach, and it carries the node's whole subtree along. That is how a branch
gets near a second parent. ``_nesting.py`` explains the words.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from ..manifolds import Manifold
from ._epochs import Schedule
from ._forest import Forest
from ._line_ups import LineUps, numba_loss, torch_loss
from ._nesting import FARTHEST, Layout
from ._tables import KnownPairs, Table, UnitSpace

EPOCHS = 150
CENTRED = 3.0  # the longest slide of a root, so that no point ends past radius 22
AT_ONCE = 2**19  # scores for each call of the torch loss, which bounds its memory


class TopDown(Table):
    """Its rows are how many strides each node has moved. A stride of 0 holds it."""

    optimiser: torch.optim.Optimizer

    def __init__(
        self,
        layout: Layout,
        space: Manifold,
        related: csr_array,
        forest: Forest,
        *,
        bias: bool,
        negatives: int,
        trainer: str = "numba",
        threads: int = 1,
        device: torch.device | str = "cpu",
        farthest: float = FARTHEST,
    ) -> None:
        self.start, self.stride = (part.to(device) for part in layout)
        self.space, self.unit, self.forest = space, UnitSpace(space), forest
        self.biased, self.farthest = bias, min(farthest, space.max_angle(torch.float64))
        self.rows = torch.zeros_like(self.start, requires_grad=True)
        # The large eps lets a node whose pairs are all ranked right come to rest.
        self.optimiser = torch.optim.Adam([self.rows], betas=(0.8, 0.95), eps=1e-3)
        self.lines = lines = LineUps(related, forest, negatives)
        by_torch = trainer == "torch"
        self.known = KnownPairs(lines.related, self.rows.device) if by_torch else None
        self.parts = lines.split(
            math.ceil(lines.work / AT_ONCE) if by_torch else threads
        )

    def placed(self) -> tuple[Tensor, Tensor]:
        """The points, in the unit ball or flat space, and the biases."""
        moves, outwards, more = (self.rows * self.stride).tensor_split([-2, -1], 1)
        spots, radius, bias = self.start.tensor_split([-2, -1], 1)
        x = spots + self.forest.sum_down(moves) * (self.stride[:, :1] > 0)
        if self.unit.s:
            radius = (radius + outwards).clamp(-self.farthest, self.farthest)
            x = x * (torch.tanh(radius / 2) / x.norm(dim=1, keepdim=True))
        return x, (bias + more)[:, 0] * self.biased

    @torch.no_grad()
    def points(self) -> Tensor:
        x, m = self.placed()[0], self.unit.space
        # Sliding a lone root to the origin changes no distance, and evens the picture.
        free = self.forest.size[0] == len(x) and self.stride[:, 0].all()
        if free and m.radius(x[0]) < CENTRED:
            x = m.project(m.translate(m.negate(x[0]), x))
        return self.unit.leave(x[self.forest.place])

    @torch.no_grad()
    def biases(self) -> Tensor | None:
        bias = self.placed()[1][self.forest.place] / (self.unit.s or 1)
        return bias if self.biased else None

    def descend(self, lr: float) -> float:
        """Take one step on all of the pairs, and return their mean loss."""
        placed, known = self.placed(), self.known
        about = placed[0].detach(), placed[1].detach(), self.unit.space, self.lines
        with ThreadPoolExecutor(len(self.parts)) as pool:
            if known is None:
                found = pool.map(lambda nodes: numba_loss(*about, nodes), self.parts)
            else:
                found = (torch_loss(*about, nodes, known) for nodes in self.parts)
            loss, *grads = reduce(lambda a, b: [*map(torch.add, a, b)], found)
        self.optimiser.zero_grad()
        torch.autograd.backward(placed, grads)
        self.optimiser.param_groups[0]["lr"] = lr
        self.optimiser.step()
        return loss.item() / self.lines.related.nnz

    def schedule(
        self,
        pairs: Tensor,
        random: np.random.Generator,
        epochs: int,
        lr: float,
        **settings: Any,
    ) -> Schedule:
        """One step an epoch, at a rate that rises for ten of them and falls to 0."""
        # On a line or a circle, a node cannot go round its neighbours, only through.
        lined_up = self.start.shape[1] - 2 - bool(self.unit.s) == 1
        rate = lr / (8 if lined_up else 2)

        def epoch(number: int) -> float:
            self.lines.draw(random)
            share = min(1, (number + 1) / 10) * (1 - number / epochs)
            return self.descend(share * rate)

        plan = {"epochs": epochs, "lr": lr}
        return Schedule(epoch, epochs, random, pairs, plan | settings)

    def snapshot(self) -> dict[str, Any]:
        kept = torch.from_numpy(self.lines.kept.astype(np.int32))
        return super().snapshot() | {"kept": kept}

    def restore(self, saved: dict[str, Any]) -> None:
        super().restore(saved)
        self.lines.kept[:] = saved["kept"].numpy()
