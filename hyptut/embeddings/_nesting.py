"""A start from the top down: each subtree lies within its parent's reach.

Far out in the ball, a node at radius r is near to whatever lies within an angle of
about e^(-r/2) of it. That is its *reach*. In flat space a bias plays the same part. So
a node here has a *spot*, which is its direction or its flat point, and then a radius
and a bias, each of which goes unused in some spaces.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from ._forest import Forest

FARTHEST = 19.0  # in units of 1/√c: as far out as distances are tested in float64
SHRINK = 0.85  # an only child's reach, as a share of its parent's
ASIDE = 0.6  # how far a child starts from its parent, as a share of that one's reach


class Layout(NamedTuple):
    """A row for each node, in a forest's order: its spot, its radius and its bias."""

    start: Tensor
    stride: Tensor  # how far a step of 1 moves each of those


def radius_of(reach: Tensor) -> Tensor:
    return 1 - 2 * reach.log()


def reach_of(radius: Tensor) -> Tensor:
    return torch.exp((1 - radius) / 2)


def layout(spots: Tensor, reach: Tensor, stride: Tensor, curved: bool) -> Layout:
    """Nodes with these spots and reaches, whose spots move by ``stride``."""
    ones = torch.ones_like(reach)
    start = [spots, radius_of(reach), 0 * ones if curved else reach]
    strides = [
        stride.unsqueeze(1).expand_as(spots),
        2 * ones,
        ones if curved else reach,
    ]
    return Layout(torch.column_stack(start), torch.column_stack(strides))


def nest(
    forest: Forest, dim: int, curved: bool, biased: bool, random: np.random.Generator
) -> Layout:
    """Lay out a forest, with spots of ``dim`` numbers."""
    n, room = len(forest.size), dim - curved
    share = torch.from_numpy(forest.size / n)
    depth = forest.sum_down(torch.ones_like(share)) - 1
    # With fewer directions to spread in, siblings must share the room more strictly.
    fall = depth * math.log(SHRINK) + min(max(0.3, 1.5 / room), 1) * share.log()
    reach = torch.exp(fall / max(1, -2 * fall.min().item() / (FARTHEST - 1)))
    parents = reach[forest.parent]
    if room == 1:  # each subtree has a stretch of the circle, or of a line
        t = (torch.arange(n) - depth / 2) / n + share / 2
        turn = 2 * math.pi * t
        spots = torch.stack([turn.cos(), turn.sin()] if curved else [2 * t], 1)
    else:
        away = normalize(torch.from_numpy(random.normal(size=(n, dim))))
        # A root with most of the nodes stays near the middle, to leave them all sides.
        length = ASIDE * torch.where(depth > 0, parents, 1.3 - share)
        spots = forest.sum_down(length.unsqueeze(1) * away)
    # A flat bias must outweigh the softmax's blur, so a typical parent's is made 1.
    unit = parents.median() if biased and not curved else 1
    stride = reach if room == 1 else parents  # on a line, siblings are in the way
    return layout(spots / unit, reach / unit, stride / unit, curved)
