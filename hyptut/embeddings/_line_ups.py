"""The ranking loss of every pair at once, against each node's hardest negatives.

The loss is written twice: in torch, and for numba with its gradient by hand. Points lie
in the unit ball or in flat space, and are in a forest's order.
"""

import math

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import softplus

from ..manifolds import Manifold
from ._forest import Forest
from ._kernel import NEGLIGIBLE, compiled
from ._tables import KnownPairs

# Scores are multiplied by this, as if the curvature were -1/16. A blunter softmax would
# go on asking for wider leads, and spend radius on pairs that are ranked right already.
SHARPNESS = 4.0


class LineUps:
    """Each node's negatives, which all of its pairs share.

    Of those ``kept`` from last time and those just ``drawn``, a loss counts only the
    nearest, and puts them in ``kept``. So a stranger, once found, stays in the line-up
    until a harder one takes its place.
    """

    def __init__(self, related: csr_array, forest: Forest, negatives: int) -> None:
        order, self.forest = forest.place.argsort(), forest
        self.related = related[order][:, order].sorted_indices()
        self.kept = np.zeros((len(order), math.ceil(negatives / 8)), np.uint32)
        self.drawn = np.zeros((len(order), math.ceil(negatives / 5)), np.uint32)
        self.work = related.nnz + self.kept.size + self.drawn.size

    def split(self, parts: int) -> list[slice]:
        """Runs of nodes that have about as many scores each."""
        starts, each = self.related.indptr, self.kept.shape[1] + self.drawn.shape[1]
        done = starts + each * np.arange(len(starts))
        cuts = np.unique(done.searchsorted(np.linspace(0, self.work, parts + 1)))
        return [*map(slice, cuts[:-1].tolist(), cuts[1:].tolist())]

    def draw(self, random: np.random.Generator) -> None:
        """Draw negatives that are likely to be hard, by turns from five sources."""
        (n, keep), (_, parent, size) = self.kept.shape, self.forest
        own, starts = np.arange(n), self.related.indptr

        def below(limit: int | np.ndarray) -> np.ndarray:
            return (random.random(n) * limit).astype(np.int64)

        def under(nodes: np.ndarray) -> np.ndarray:
            return nodes + below(size[nodes])

        def kept_by(nodes: np.ndarray) -> np.ndarray:
            return self.kept.take(nodes * keep + below(keep))

        def partner() -> np.ndarray:
            chosen = starts[:-1] + below(np.diff(starts))
            return self.related.indices.take(chosen, mode="clip")

        sources = [
            lambda: under(parent),  # siblings, and what lies below them or the node
            lambda: parent[under(partner())],  # inner nodes, of cousins of any degree
            lambda: kept_by((own + below(9) - 4) % n),  # what nodes close by have found
            lambda: kept_by(kept_by(own).astype(np.int64)),
            lambda: below(n),
        ]
        for turn, column in enumerate(self.drawn.T, int(random.integers(len(sources)))):
            column[:] = sources[turn % len(sources)]()


def torch_loss(
    x: Tensor,
    bias: Tensor,
    space: Manifold,
    lines: LineUps,
    nodes: slice,
    known: KnownPairs,
) -> list[Tensor]:
    """The summed loss of these nodes' pairs, and its gradients in x and in bias."""
    x, bias = x.detach().requires_grad_(), bias.detach().requires_grad_()

    def score(u: Tensor, v: Tensor) -> Tensor:
        return SHARPNESS * (space.dist(x[u], x[v]) - bias[v])

    asked = torch.arange(nodes.start, nodes.stop, device=x.device).unsqueeze(1)
    line = np.sort(np.hstack([lines.kept[nodes], lines.drawn[nodes]]).astype(np.int64))
    others = torch.from_numpy(line).to(x.device)
    repeated = others.diff(prepend=others[:, :1] - 1) == 0
    # Not infinity, which would give NaN where a node has no stranger at all.
    scores = score(asked, others).masked_fill(
        known.holds(asked, others) | repeated, 1e9
    )
    scores, best = scores.topk(lines.kept.shape[1], largest=False)
    lines.kept[nodes] = others.gather(1, best).cpu().numpy()
    u, v = (torch.from_numpy(end).to(asked) for end in lines.related[nodes].nonzero())
    loss = softplus(score(nodes.start + u, v) + (-scores).logsumexp(1)[u]).sum()
    return [loss.detach(), *torch.autograd.grad(loss, (x, bias))]


def numba_loss(
    x: Tensor, bias: Tensor, space: Manifold, lines: LineUps, nodes: slice
) -> list[Tensor]:
    """As :func:`torch_loss`, but a share of the softmax under 1e-4 has no gradient."""
    values = x.contiguous().numpy(), bias.numpy(), space.geometry == "hyperbolic"
    about = lines.related.indptr, lines.related.indices, lines.kept, lines.drawn
    loss, *grads = _loss(*values, *about, nodes.start, nodes.stop)
    return [x.new_tensor(loss), *map(torch.from_numpy, grads)]


@compiled
def _loss(
    x: np.ndarray,
    bias: np.ndarray,
    curved: bool,
    starts: np.ndarray,
    partners: np.ndarray,
    kept: np.ndarray,
    drawn: np.ndarray,
    first: int,
    last: int,
) -> tuple[float, np.ndarray, np.ndarray]:
    """The weights ``w`` and the quantity ``q`` are those of ``_kernel.py``."""
    (n, d), keep = x.shape, kept.shape[1]
    w = np.ones(n)
    for u in range(n * curved):
        for k in range(d):
            w[u] -= x[u, k] ** 2
        w[u] = 1 / w[u]
    total, grad, grad_bias = 0.0, np.zeros((n, d)), np.zeros(n)
    most = np.diff(starts).max() + keep
    line, q, score = np.empty(most, np.uint32), np.empty(most), np.empty(most)
    met_by = np.full(n, n, np.uint32)

    for u in range(first, last):
        true = starts[u + 1] - starts[u]  # partners come first in the line
        count, worst, met_by[u] = 0, true, u
        for j in range(true + keep + drawn.shape[1]):
            if j < true:
                v = np.uint32(partners[starts[u] + j])
            else:
                v = kept[u, j - true] if j < true + keep else drawn[u, j - true - keep]
            if met_by[v] == u:
                continue
            met_by[v], square = u, 0.0
            for k in range(d):
                square += (x[u, k] - x[v, k]) ** 2
            square *= w[u] * w[v]
            root = math.sqrt(square * (1 + square) if curved else square)
            distance = math.log(1 + 2 * (square + root)) if curved else root
            sharp = SHARPNESS * (distance - bias[v])
            if count < true + keep:
                line[count], q[count], score[count] = v, square, sharp
                count += 1
            elif sharp < score[worst]:
                line[worst], q[worst], score[worst] = v, square, sharp
            else:
                continue
            if count == true + keep:
                for i in range(true, count):
                    worst = i if score[i] > score[worst] else worst
        if count == true:
            continue

        # Each score is replaced by the derivative of the loss in it.
        least, strangers, lost = math.inf, 0.0, 0.0
        for j in range(true, count):
            kept[u, j - true], least = line[j], min(least, score[j])
        for j in range(true, count):
            score[j] = math.exp(least - score[j])
            strangers += score[j]
        bar = least - math.log(strangers)
        for j in range(true):
            behind = score[j] - bar
            small = math.exp(-abs(behind))
            total += max(behind, 0) + math.log(1 + small)
            score[j] = (1 if behind > 0 else small) / (1 + small)
            lost += score[j]
        for j in range(true, count):
            score[j] *= -lost / strangers

        for j in range(count):
            if abs(score[j]) <= NEGLIGIBLE:
                continue
            v, slope = line[j], SHARPNESS * score[j]
            grad_bias[v] -= slope
            if q[j] == 0:  # the distance's gradient is taken to be 0 there
                continue
            slope /= math.sqrt(q[j] * (1 + q[j])) / 2 if curved else math.sqrt(q[j])
            apart, outward = slope * w[u] * w[v], slope * q[j] * curved
            for k in range(d):
                push = apart * (x[u, k] - x[v, k])
                grad[u, k] += outward * w[u] * x[u, k] + push
                grad[v, k] += outward * w[v] * x[v, k] - push
    return total, grad, grad_bias
