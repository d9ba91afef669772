"""Finding places for new points among old ones, which do not move.

New points are given as ``links``: each one's row, the row of a point that has a place
by its turn, and whether that is its parent. Only a neighbourhood takes part in
training, so the negatives are hard and the cost is low.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from .._checks import relation
from ..manifolds import Euclidean, Manifold
from ._epochs import Schedule
from ._schedules import fewer_if_crowded, over_pairs
from ._tables import UnitSpace
from .distances import FLOOR, distortion_loss
from .entailment_torch import Objective, above_floor, cone_floor

Links = list[tuple[int, int, bool]]

RIVALS = 200  # old points to tell each new one from: its nearest, and as many at random
EPOCHS = 300


@torch.no_grad()
def place_in_cones(
    old: Tensor, links: Links, pairs: Tensor, m: Manifold, k: float
) -> Tensor:
    """New points that keep ``pairs`` as cones of width ``k``."""
    from ._cones_kernel import NumbaEntailment  # loads numba

    points = torch.cat([old, old.new_empty(len(links), old.shape[1])])
    for row, known, is_parent in links:
        v = m.to_flat(points[known])
        noise = normalize(torch.randn_like(v), dim=-1)
        way = normalize(v + 1e-9 * noise, dim=-1) * (1 if is_parent else -1)
        step = m.from_flat(m.unit * (0.3 * way + 0.01 * noise))
        points[row] = m.add(points[known], step)
    near, pairs = _neighbourhood(points, len(old), pairs, m)

    unit, fixed = UnitSpace(m), int(near[: len(old)].sum())
    objective = Objective(k, 0.01, True, cone_floor(unit.space, k))
    x = above_floor(unit.enter(points[near]), objective.floor)
    table = NumbaEntailment(
        x, unit.space, relation(pairs, len(x)), objective, fixed=fixed
    )
    epochs = fewer_if_crowded(EPOCHS, len(pairs), len(x))
    _run(over_pairs(table, pairs, _random(), epochs=epochs, lr=0.1, negatives=50))
    return unit.leave(table.points()[fixed:])


@torch.no_grad()
def place_in_ranking(
    old: Tensor,
    bias: Tensor | None,
    links: Links,
    pairs: Tensor,
    m: Manifold,
) -> tuple[Tensor, Tensor | None]:
    """New points and biases, which find their partners and keep out of others' way.

    Old nodes ask their questions too. Otherwise a new child of the root would sit on
    the root, and come before everyone else's ancestors.
    """
    from ._forest import spanning_forest  # these load numba
    from ._nesting import LAST, Layout, extend
    from ._top_down import TopDown

    unit, n = UnitSpace(m), len(old)
    (u, v), size = pairs.T, n + len(links)
    above, below = (end.bincount(minlength=size) for end in (u, v))
    leaves = pairs[(u < n) & (below[u] == 0) & (above[u] == above[v] + 1)]
    start, stride = extend(
        unit, unit.enter(old), bias, links, dict(leaves.flip(1).tolist())
    )
    # A new node can get in the way of those near its spot, whatever their radius.
    near, pairs = _neighbourhood(start[:, :-2], n, pairs, Euclidean(), whole=True)

    related = relation(pairs, int(near.sum()))
    forest = spanning_forest(related)
    rows = near.nonzero()[forest.place.argsort(), 0]
    about = Layout(start[rows], stride[rows]), m, related, forest
    table = TopDown(*about, bias=bias is not None, negatives=100, farthest=LAST)
    _run(table.schedule(pairs, _random(), EPOCHS // 2, 0.4))
    biases = table.biases()
    new = slice(-len(links), None)
    return table.points()[new], None if biases is None else biases[new]


def _neighbourhood(
    points: Tensor, old: int, pairs: Tensor, m: Manifold, whole: bool = False
) -> tuple[Tensor, Tensor]:
    """Which points take part, and their pairs, numbered afresh.

    With ``whole``, those old points bring all their partners along.
    """
    near = torch.rand(len(points)) < RIVALS / len(points)
    for new in points[old:].split(max(1, 2**22 // len(points))):
        apart = m.cdist(new, points[:old])
        near[apart.topk(min(RIVALS, old), largest=False).indices] = True
    near[old:] = near[pairs[(pairs >= old).any(1)]] = True
    if whole:
        near[pairs[near[pairs[:, 0]], 1]] = True
    return near, (near.cumsum(0) - 1)[pairs[near[pairs].all(1)]]


def _random() -> np.random.Generator:
    return np.random.default_rng(int(torch.randint(2**31, ())))


@torch.enable_grad()
def _run(schedule: Schedule) -> None:
    for number in range(schedule.epochs):  # not by train(), which would swallow Ctrl-C
        schedule.epoch(number)


def place_by_distances(points: Tensor, true: Tensor, manifold: Manifold) -> Tensor:
    """New points that lie about ``true``, ``(m, n)``, from the ``n`` old ones."""
    (least, nearest), floor = true.min(1), FLOOR * true.mean().item()
    reach = least.clamp_min(floor).unsqueeze(1)
    base = points[nearest]
    step = torch.randn_like(manifold.to_flat(base).detach()) / 100
    adam = torch.optim.Adam([step.requires_grad_()], betas=(0.9, 0.99), eps=1e-30)

    def placed() -> Tensor:
        return manifold.add(base, manifold.enter(reach * step))

    with torch.enable_grad():
        for epoch in range(EPOCHS):
            adam.param_groups[0]["lr"] = 0.1 * (1 - epoch / EPOCHS)
            loss = distortion_loss(manifold.cdist(placed(), points), true, floor=floor)
            (step.grad,) = torch.autograd.grad(loss, step)
            adam.step()
    return placed().detach()
