"""The experiments behind ``compare``: ranking a hierarchy, and keeping distances."""

import math
from typing import Any, NamedTuple, TypeAlias

import networkx as nx
import torch
from torch import Tensor

from ..embeddings import fit_distortion, fit_ranking, related_pairs
from ..manifolds import Euclidean, Lorentz, PoincareBall
from ..metrics import distortion, ranking

Setting: TypeAlias = dict[str, Any]  # a trainer's options, with c if it is hyperbolic
RIVAL = "flat + bias"


class Effort(NamedTuple):
    """How hard to try. It is the same for every arm."""

    settings: int  # to choose among, at each dimension
    seeds: int  # for the best of those
    nodes: int  # of a hierarchy
    visits: int  # to its pairs, in one fit
    points: int  # among which distances are kept
    epochs: int  # over those


EFFORTS = {
    "low": Effort(2, 1, nodes=2000, visits=500_000, points=250, epochs=150),
    "normal": Effort(3, 2, nodes=2000, visits=1_200_000, points=500, epochs=250),
    "high": Effort(4, 3, nodes=10_000, visits=15_000_000, points=1500, epochs=400),
}


def to_options(method: str, setting: Setting) -> dict[str, Any]:
    """A setting as a trainer's arguments, with a new manifold in place of ``c``."""
    options = dict(setting)
    if (c := options.pop("c", None)) is None:
        return options | {"manifold": Euclidean()}
    space = PoincareBall(c) if method == "ranking" else Lorentz(c, learnable=True)
    return options | {"manifold": space}


class RankingTrials:
    """Whether each node's nearest points are its ancestors. The score is MAP."""

    metric, method = "MAP", "ranking"
    # For the paper's recipe. In many dimensions, flat space needs the squared distance.
    paper: dict[str, list[Setting]] = {
        "hyperbolic": [
            {"lr": 0.2, "c": 1.0},
            {"lr": 0.8, "c": 0.25},
            {"lr": 0.8, "c": 1.0},
            {"lr": 3.2, "c": 0.25},
        ],
        "flat": [
            {"lr": 0.8},
            {"lr": 0.2, "squared": True},
            {"lr": 0.8, "squared": True},
            {"lr": 3.2},
        ],
        RIVAL: [
            {"lr": 0.8, "bias": True},
            {"lr": 0.2, "bias": True},
            {"lr": 0.2, "bias": True, "squared": True},
            {"lr": 3.2, "bias": True},
        ],
    }

    def __init__(self, graph: nx.DiGraph, effort: Effort, seed: int) -> None:
        pairs, n = related_pairs(graph), len(graph)
        # Nodes are drawn at random, and each waits behind all of its ancestors.
        drawn = torch.randperm(n, generator=torch.Generator().manual_seed(seed))
        drawn[torch.bincount(pairs[:, 0], minlength=n) == 0] = n
        turn = drawn.scatter_reduce(0, pairs[:, 1], drawn[pairs[:, 0]], "amin")
        below = torch.bincount(pairs[:, 1], minlength=n)
        kept = torch.zeros(n, dtype=torch.bool)
        kept[(turn * n - below).argsort(stable=True)[: effort.nodes]] = True
        self.pairs = (kept.cumsum(0) - 1)[pairs[kept[pairs].all(1)]]
        self.size = int(kept.sum())
        self.epochs = min(200, math.ceil(effort.visits / len(self.pairs)))
        self.count = effort.settings

    def settings(self, dim: int) -> dict[str, list[Setting]]:
        """Each arm's candidates. Either all of the arms try top-down, or none does."""
        arms = {
            arm: [s | {"recipe": "paper"} for s in settings[: self.count]]
            for arm, settings in self.paper.items()
        }
        if dim == 1:  # too few numbers for a bias, or for a direction and a radius
            return {arm: settings for arm, settings in arms.items() if arm != RIVAL}
        # The gentle rate keeps nearly to the start, which on a line may be the best.
        nested = [{"recipe": "top-down", "lr": lr} for lr in (0.2, 0.0125)]
        return {arm: [*(s[0] | n for n in nested), *s] for arm, s in arms.items()}

    def score(self, dim: int, setting: Setting, seed: int) -> float:
        options = to_options(self.method, setting)
        if setting["recipe"] == "paper":
            options |= {"epochs": self.epochs, "burn_in": self.epochs // 10}
        fit = fit_ranking(
            self.pairs,
            nodes=self.size,
            dim=dim,
            trainer="numba",
            seed=seed,
            progress=False,
            **options,
        )
        return ranking(fit.points, options["manifold"], self.pairs, bias=fit.bias).map

    def trivial(self) -> float:
        """One guess for every node: those with the most descendants come first."""
        below = torch.bincount(self.pairs[:, 1], minlength=self.size)
        place = below.argsort(descending=True, stable=True).argsort()
        precisions, counts = [], self.pairs[:, 0].unique(return_counts=True)[1]
        for own in self.pairs.split(counts.tolist()):
            ranks = place[own[:, 1]].sort().values + 1
            precisions.append((torch.arange(1, len(own) + 1) / ranks).mean())
        return torch.stack(precisions).mean().item()


class DistanceTrials:
    """Whether every distance is kept. The score is the distortion."""

    metric, method = "distortion", "distortion"

    def __init__(self, distances: Tensor, effort: Effort) -> None:
        self.distances, self.size = distances, len(distances)
        self.epochs = effort.epochs
        if not (diameter := distances.max().item()):
            raise ValueError("The rows that were sampled are all alike. Drop repeats.")
        # A learned curvature moves slowly, so where it starts matters more than lr.
        starts = (10, 0.3), (4, 0.25), (1, 0.2), (15, 0.4)
        arms: dict[str, list[Setting]] = {
            "hyperbolic": [{"lr": lr, "c": (w / diameter) ** 2} for w, lr in starts],
            "flat": [{"lr": lr} for lr in (0.2, 0.5, 0.05, 1.0)],
        }
        self.arms = {arm: some[: effort.settings] for arm, some in arms.items()}

    def settings(self, dim: int) -> dict[str, list[Setting]]:
        """Each arm's candidates."""
        return self.arms

    def score(self, dim: int, setting: Setting, seed: int) -> float:
        options = to_options(self.method, setting)
        options |= {"dim": dim, "epochs": self.epochs, "seed": seed, "progress": False}
        fit = fit_distortion(self.distances, **options)
        return distortion(fit.points, options["manifold"], self.distances)

    def trivial(self) -> float:
        """A star, with a leg for each point: that is, one number and no neighbours.

        Noise in many dimensions is nearly a star, which hyperbolic space fits well.
        """
        d, apart = self.distances, self.distances > 0
        weight = torch.where(apart, d**-2, 0)  # least squares of the relative error
        normal = weight + weight.sum(1).diag()
        legs = torch.linalg.lstsq(normal, (weight * d).sum(1, keepdim=True)).solution
        return ((legs + legs.T - d).abs() / d)[apart].mean().item()
