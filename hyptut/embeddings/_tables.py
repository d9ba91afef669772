"""The points in training, held for torch's optimisers or for a compiled kernel."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import geoopt
import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from .._runtime import float64_device
from ..manifolds import Euclidean, Manifold, PoincareBall


class Table:
    """Rows that stand for points of ``space``, and whatever else a step changes."""

    rows: Tensor
    space: Manifold
    bias: Tensor | None = None
    optimiser: torch.optim.Optimizer | None = None

    def points(self) -> Tensor:
        """A copy of the points as they stand."""
        return self.rows.detach().as_subclass(Tensor).clone()

    def biases(self) -> Tensor | None:
        """A copy of each node's bias, if the nodes have them."""
        return None if self.bias is None else self.bias.detach().flatten().clone()

    def step(self, pairs: np.ndarray, drawn: np.ndarray, lr: float) -> float:
        """Go through ``pairs``, with a row of negatives for each; sum the losses.

        Only a table that is trained on pairs has this.
        """
        raise NotImplementedError

    def snapshot(self) -> dict[str, Any]:
        return {
            "table": self.rows.detach().as_subclass(Tensor).clone(),
            "bias": None if self.bias is None else self.bias.detach().clone(),
            "manifold": deepcopy(self.space.state_dict()),
            "optimiser": self.optimiser and deepcopy(self.optimiser.state_dict()),
        }

    def restore(self, saved: dict[str, Any]) -> None:
        self.rows.detach().copy_(saved["table"])
        if self.bias is not None:
            self.bias.detach().copy_(saved["bias"])
        self.space.load_state_dict(saved["manifold"])
        if self.optimiser and saved["optimiser"]:
            # An earlier release's file lacks any option that has been added since.
            now, then = self.optimiser.state_dict(), saved["optimiser"]
            both = zip(now["param_groups"], then["param_groups"], strict=True)
            groups = [new | old for new, old in both]
            self.optimiser.load_state_dict(then | {"param_groups": groups})


class TorchTable(Table):
    """Points that an optimiser moves, along with a curvature that is learned."""

    optimiser: torch.optim.Optimizer

    def __init__(
        self, points: Tensor, space: Manifold, optimiser: type, **options: Any
    ) -> None:
        self.space = space
        self.rows = geoopt.ManifoldParameter(points.detach().clone(), manifold=space)
        groups = [{"params": [self.rows]}, {"params": list(space.parameters())}]
        self.optimiser = optimiser(groups, **options)

    def descend(self, loss: Tensor, lr: float, curvature_lr: float = 0.0) -> Tensor:
        """Take one step down ``loss``, and return its value."""
        points, curvature = self.optimiser.param_groups
        points["lr"], curvature["lr"] = lr, curvature_lr
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        return loss.detach()


class UnitSpace:
    """The way from a hyperbolic space to the unit ball, or a flat one to vectors.

    Attributes:
        s: ``√c``, which is 0 in flat space.
        space: ``PoincareBall()`` or ``Euclidean()``.
    """

    def __init__(self, manifold: Manifold) -> None:
        self.manifold, self.s = manifold, abs(manifold.kappa_value) ** 0.5
        self.space = PoincareBall(margin=manifold.margin) if self.s else Euclidean()

    @torch.no_grad()
    def enter(self, x: Tensor) -> Tensor:
        m = self.manifold
        return self.s * m.to_ball(x) if self.s else m.to_flat(x)

    @torch.no_grad()
    def leave(self, x: Tensor) -> Tensor:
        m = self.manifold
        return m.from_ball(x / self.s) if self.s else m.from_flat(x)


class KnownPairs:
    """Tells, on any device, which of the negatives that were drawn are true pairs."""

    def __init__(self, related: csr_array, device: torch.device) -> None:
        u, v = (torch.from_numpy(i).long() for i in related.nonzero())
        self.nodes = related.shape[0]
        self.keys = (u * self.nodes + v).sort().values.to(device)

    def __len__(self) -> int:
        return len(self.keys)

    def holds(self, u: Tensor, v: Tensor) -> Tensor:
        """Whether each ``u`` is paired with its ``v``, or is the same node."""
        keys = u * self.nodes + v
        nearest = torch.searchsorted(self.keys, keys).clamp_max(len(self) - 1)
        return (self.keys[nearest] == keys) | (u == v)


def is_fixed(manifold: Manifold, *geometries: str) -> bool:
    """Whether it has one of these geometries, and no curvature to learn."""
    return manifold.geometry in geometries and not list(manifold.parameters())


def choose_trainer(
    trainer: str | None, device: torch.device | str | None, manifold: Manifold
) -> tuple[str, torch.device]:
    """The trainer and the device, with whichever was not given filled in."""
    if trainer not in (None, "numba", "torch"):
        raise ValueError(f"trainer must be 'numba' or 'torch', not {trainer!r}.")
    device = float64_device("cpu" if device is None and trainer == "numba" else device)
    compilable = device.type == "cpu" and is_fixed(manifold, "hyperbolic", "flat")
    if trainer == "numba" and not compilable:
        raise ValueError(
            "The numba trainer runs on the CPU, in flat space or in hyperbolic space "
            "of fixed curvature. Pass trainer='torch'."
        )
    return trainer or ("numba" if compilable else "torch"), device


def checked_start(
    start: Tensor, manifold: Manifold, nodes: int, dim: int, device: torch.device
) -> Tensor:
    """A caller's points in float64, on the ``device`` that ``manifold`` is on."""
    shape = nodes, dim + manifold.extra_coordinates
    if isinstance(start, str) or not isinstance(start, Tensor | np.ndarray | Sequence):
        given = repr(start)[:40]
        raise ValueError(f"start must be a tensor of shape {shape}, not {given}.")
    start = torch.as_tensor(start, device=device)
    if start.shape != shape:
        raise ValueError(
            f"For {nodes} nodes and dim={dim}, start must have shape {shape}, not "
            f"{tuple(start.shape)}."
        )
    manifold.assert_check_point_on_manifold(start)
    return start.detach().double()
