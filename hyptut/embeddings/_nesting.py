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
from ._tables import UnitSpace

# Radii, in units of 1/√c: for training, and for children that are added later. In
# float64, distances are good to 1e-8 at the first, and to 1e-5 at the second.
FARTHEST, LAST = 19.0, 25.0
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


def extend(
    unit: UnitSpace,
    x: Tensor,
    bias: Tensor | None,
    links: list[tuple[int, int, bool]],
    leaves: dict[int, int],
) -> Layout:
    """Old points of ``unit.space``, held still, and then new ones by their links.

    ``leaves`` gives an old node one of its leaves. That has found a way to the node's
    line of ancestors past its other children, so a new child starts beside it.
    """
    n, curved = len(x), bool(unit.s)
    start = x.new_zeros(n + len(links), x.shape[1] + 2)
    stride, spots = torch.zeros_like(start), start[:, :-2]
    # The origin has no direction, so it is given one.
    spots[:n] = normalize(x + 1e-30 * (x == 0), eps=0) if curved else x
    start[:n, -2] = unit.space.radius(x)
    start[:n, -1] = 0 if bias is None else bias * (unit.s or 1)
    least = start[:n, -1].min()
    reaches: dict[int, Tensor] = {}
    # A child starts well out of everyone's way, and its pairs draw it in. With neither
    # a radius nor a bias, only its spot can be far off, and the gaps are narrow.
    plain = not curved and bias is None
    aside, pace = (3, 0.25) if plain else (ASIDE, 1)
    for row, known, is_parent in links:
        radius, b = start[known, -2:]
        if curved:
            reach = reach_of(radius - b).clamp_max(1)
        elif known in reaches:
            reach = reaches[known] / 2
        else:  # a bias is a reach, and failing that, so is the way to a few neighbours
            reach = (x - x[known]).norm(dim=1).kthvalue(min(n, 10))[0]
            reach = reach.clamp_min(b - least).clamp_min(1e-3)
        away = normalize(torch.randn_like(spots[0]), dim=0)
        spots[row], reaches[row] = spots[known] + aside * reach * away, reach
        if is_parent and known in leaves and not plain:
            spots[row] = spots[leaves[known]] + reach / 50 * away
        further = ((LAST - radius) / 2).clamp(0, 8 if known < n else 2)
        start[row, -2] = radius + further if is_parent else radius / 2
        start[row, -1] = least if is_parent and not curved else b
        stride[row, :-2], stride[row, -2] = pace * reach, 2
        stride[row, -1] = 1 if curved else reach
    return Layout(start, stride)
