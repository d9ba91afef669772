"""The accuracy and speed of the geometry, beside geoopt's.

python -m benchmarks.geometry
"""

from collections.abc import Callable
from functools import partial

import geoopt
import torch
from torch import Tensor

from hyptut.geometry import lorentz, poincare
from tests.support import exact_dist, pairs_apart

from .timing import best_times

MODELS = {
    "ball": (poincare, geoopt.PoincareBall),
    "hyperboloid": (lorentz, geoopt.Lorentz),
}


def accuracy() -> None:
    print("Worst relative error against mpmath, pairs from 1 apart to opposite")
    for name, (model, theirs) in MODELS.items():
        for dtype, limit in ((torch.float32, 9), (torch.float64, 19)):
            spans = [
                (r, 1 + t * (2 * r - 1))
                for r in range(1, limit + 1)
                for t in (0, 0.1, 0.5, 1)
            ]
            sides = zip(*(pairs_apart(model, *span) for span in spans), strict=True)
            x, y = (torch.cat(side).to("cpu", dtype) for side in sides)
            exact = [exact_dist(model, a, b) for a, b in zip(x, y, strict=True)]
            found = {
                "dist": model.dist(x, y),
                "cdist": model.cdist(x, y).diagonal(),
                "geoopt": theirs().to(dtype).dist(x, y),
            }
            true = torch.tensor(exact, dtype=torch.float64)
            errors = (f"{k} {(d / true - 1).abs().max():.0e}" for k, d in found.items())
            print(f"  {name}, {dtype} to radius {limit}:", ", ".join(errors))


def compare(title: str, ours: Callable, theirs: Callable, *inputs: Tensor) -> None:
    """Print the best of several times for each, taken in turn."""
    best = best_times(partial(ours, *inputs), partial(theirs, *inputs))
    ratio = best[1] / best[0]
    print(f"  {title}: {ratio:.2f} times ({best[0]:.1f} ms against {best[1]:.1f} ms)")


def with_backward(function: Callable, x: Tensor, y: Tensor) -> None:
    function(x.clone().requires_grad_(), y.clone().requires_grad_()).sum().backward()


def broadcast(dist: Callable, x: Tensor, y: Tensor) -> Tensor:
    return dist(x[:, None], y)


def speed() -> None:
    print(
        f"Speed as a multiple of geoopt's, float32, {torch.get_num_threads()} threads"
    )
    flat = torch.randn(2, 100_000, 32) / 8
    for name, (model, theirs) in MODELS.items():
        x, y = model.expmap0(flat)
        compare(f"{name} dist, 100,000 x 32", model.dist, theirs().dist, x, y)
        compare(
            f"{name} dist and backward, 100,000 x 32",
            partial(with_backward, model.dist),
            partial(with_backward, theirs().dist),
            x,
            y,
        )
        compare(
            f"{name} cdist and backward, 1,000 x 1,000 x 32",
            partial(with_backward, model.cdist),
            partial(with_backward, partial(broadcast, theirs().dist)),
            x[:1000],
            y[:1000],
        )
    theirs_add = geoopt.PoincareBall().mobius_add
    x, y = poincare.expmap0(flat)
    compare("mobius_add, 100,000 x 32", poincare.mobius_add, theirs_add, x, y)


if __name__ == "__main__":
    torch.manual_seed(0)
    accuracy()
    speed()
