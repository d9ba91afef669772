"""Riemannian SGD on the ranking loss, one pair at a time, compiled by numba.

A row of the table is a point x and then a weight w. In hyperbolic space x lies in
the unit ball, whichever model and curvature it stands for, and w = 1/(1 - |x|²). In
flat space w = 1. Every score is then a function of q = w w' |x - x'|², which is
sinh² of half the distance, or the flat distance squared. A candidate's bias, if the
nodes have them, is taken from its score.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import torch
from numba import njit
from scipy.sparse import csr_array
from torch import Tensor

from ..geometry.numerics import default_margin
from ..manifolds import Manifold
from ._tables import Table, UnitSpace

NEGLIGIBLE = 1e-4
# Reordering sums lets loops vectorise. NaN and infinity keep their meaning.
FAST = {"reassoc", "contract", "arcp", "nsz"}
compiled = njit(cache=True, fastmath=FAST, error_model="numpy", nogil=True)
inlined = njit(inline="always", fastmath=FAST, error_model="numpy")


class Rule(NamedTuple):
    """What a step needs to know."""

    s: float  # √c, or 0 for flat space
    squared: bool
    retraction: bool
    longest_step: float  # in units of 1/√c
    longest_point: float  # the largest norm allowed in the unit ball
    negligible: float  # a negative with less of the softmax than this is left alone
    bias_step: float  # the most that a bias moves in a step, or 0 if there is none
    fixed: int  # how many of the first rows never move


@inlined
def _move(table: np.ndarray, i: int, grad: np.ndarray, lr: float, rule: Rule) -> None:
    """Step row ``i`` against its gradient."""
    d = len(grad)
    w = table[i, d]
    square = along = 0.0
    for k in range(d):
        square += grad[k] * grad[k]
        along += grad[k] * table[i, k]
    if square == 0 or i < rule.fixed:
        return
    stretch = 2 * w if rule.s else 1.0  # the conformal factor
    rate = lr * rule.s**2 if rule.s else lr
    size = math.sqrt(square)
    length = min(rate * size / stretch, rule.longest_step)

    keep, push = 1.0, -length / (stretch * size)  # x becomes keep x + push grad
    if rule.s and not rule.retraction:  # x ⊕ y, for y of norm tanh(length / 2)
        t = math.tanh(length / 2)
        cross = -2 * t * along / size
        denominator = 1 + cross + t * t * (1 - 1 / w)
        keep, push = (1 + cross + t * t) / denominator, -t / (size * w * denominator)
    norm2 = 0.0
    for k in range(d):
        table[i, k] = keep * table[i, k] + push * grad[k]
        norm2 += table[i, k] * table[i, k]
    if rule.s:
        if norm2 > rule.longest_point**2:
            shrink = rule.longest_point / math.sqrt(norm2)
            for k in range(d):
                table[i, k] *= shrink
            norm2 = rule.longest_point**2
        table[i, d] = 1 / (1 - norm2)


@inlined
def _softmax(
    q: np.ndarray,
    bias: np.ndarray,
    others: np.ndarray,
    share: np.ndarray,
    count: int,
    rule: Rule,
) -> float:
    """Fill ``share`` with the softmax of minus the scores, and return the loss."""
    plain = not (rule.squared or rule.bias_step)
    if rule.s == 1 and plain:  # e^-d needs no exponential
        for j in range(count):
            share[j] = 1 / (1 + 2 * (q[j] + math.sqrt(q[j] * (1 + q[j]))))
        first = -math.log(share[0])
    else:
        for j in range(count):
            if rule.squared:
                share[j] = 4 * q[j] / rule.s**2 if rule.s else q[j]
            elif rule.s:
                share[j] = 2 * math.asinh(math.sqrt(q[j])) / rule.s
            else:
                share[j] = math.sqrt(q[j])
            if rule.bias_step:
                share[j] -= bias[others[j]]
        least = share[:count].min()
        first = share[0] - least
        for j in range(count):
            share[j] = math.exp(least - share[j])
    total = 0.0
    for j in range(count):
        total += share[j]
    for j in range(count):
        share[j] /= total
    return first + math.log(total)


@inlined
def _slope(q: float, rule: Rule) -> float:
    """The derivative of the score in q."""
    if rule.squared:
        return 4 / rule.s**2 if rule.s else 1.0
    if q == 0:  # where points coincide, the distance's gradient is taken to be 0
        return 0.0
    return 1 / (rule.s * math.sqrt(q * (1 + q))) if rule.s else 0.5 / math.sqrt(q)


@inlined
def _step(
    table: np.ndarray,
    bias: np.ndarray,
    u: int,
    others: np.ndarray,
    count: int,
    lr: float,
    rule: Rule,
    scratch: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
) -> float:
    """One step for node ``u``. ``others[0]`` is its partner; the rest are negatives."""
    q, share, grad_u, grad_v = scratch
    d = len(grad_u)
    w_u = table[u, d]
    for j in range(count):
        v, square = others[j], 0.0
        for k in range(d):
            square += (table[u, k] - table[v, k]) ** 2
        q[j] = square * w_u * table[v, d]
    loss = _softmax(q, bias, others, share, count, rule)
    share[0] -= 1

    grad_u[:] = 0
    for j in range(count):
        if abs(share[j]) <= rule.negligible:
            continue
        v, w_v = others[j], table[others[j], d]
        pull = -2 * share[j] * _slope(q[j], rule)
        apart, outward = pull * w_u * w_v, pull * q[j] if rule.s else 0.0
        for k in range(d):
            x, y = table[u, k], table[v, k]
            grad_u[k] += apart * (x - y) + outward * w_u * x
            grad_v[k] = apart * (y - x) + outward * w_v * y
        _move(table, v, grad_v, lr, rule)
        if rule.bias_step:
            bias[v] -= min(max(lr * share[j], -rule.bias_step), rule.bias_step)
    _move(table, u, grad_u, lr, rule)
    return loss


@inlined
def _is_paired(u: int, v: int, starts: np.ndarray, partners: np.ndarray) -> bool:
    """Whether ``v`` is ``u`` or is among its partners, which are sorted."""
    known = partners[starts[u] : starts[u + 1]]
    place = np.searchsorted(known, v)
    return bool(u == v or (place < len(known) and known[place] == v))


@compiled
def train(
    table: np.ndarray,
    bias: np.ndarray,
    pairs: np.ndarray,
    drawn: np.ndarray,
    starts: np.ndarray,
    partners: np.ndarray,
    lr: float,
    rule: Rule,
) -> float:
    """Step through ``pairs`` in order, and return the sum of their losses.

    ``drawn`` has a row of negatives for each pair. Those that turn out to be the
    node itself, or among ``partners[starts[u]:starts[u + 1]]``, are passed over.
    """
    d, most = table.shape[1] - 1, drawn.shape[1] + 1
    scratch = np.empty(most), np.empty(most), np.empty(d), np.empty(d)
    others = np.empty(most + 1, np.uint32)
    stranger = np.ones(len(table), np.uint8)
    total = 0.0
    for i in range(len(pairs)):
        u, others[0] = pairs[i, 0], pairs[i, 1]
        count = 1
        if starts[u + 1] - starts[u] > 20 * most:  # quicker to search than to mark
            for j in range(most - 1):
                others[count] = drawn[i, j]
                count += not _is_paired(u, drawn[i, j], starts, partners)
        else:
            stranger[u] = 0
            for p in range(starts[u], starts[u + 1]):
                stranger[partners[p]] = 0
            for j in range(most - 1):
                others[count] = drawn[i, j]
                count += stranger[drawn[i, j]]
            stranger[u] = 1
            for p in range(starts[u], starts[u + 1]):
                stranger[partners[p]] = 1
        total += _step(table, bias, u, others, count, lr, rule, scratch)
    return total


class NumbaRanking(Table):
    """Takes one pair at a time, in a hyperbolic or flat space.

    Several ``threads`` write to the one table with no locks, so runs do not repeat.
    """

    def __init__(
        self,
        points: Tensor,
        space: Manifold,
        related: csr_array,
        *,
        squared: bool = False,
        max_step: float = 0.5,
        retraction: bool = True,
        bias: bool = False,
        fixed: int = 0,
        threads: int = 1,
    ) -> None:
        self.space, self.unit = space, UnitSpace(space)
        x, s = self.unit.enter(points).numpy(), self.unit.s
        weight = 1 / (1 - (x * x).sum(1)) if s else np.ones(len(x))
        self.rows = torch.from_numpy(np.column_stack([x, weight]))
        self.known = related.indptr.astype(np.uint32), related.indices.astype(np.uint32)
        rim = 1 - (space.margin or default_margin(torch.float64))
        self.bias = self.rows.new_zeros(len(x)) if bias else None
        self.threads = threads
        steps = float(max_step), rim, NEGLIGIBLE, max_step / (s or 1) * bias
        self.rule = Rule(s, bool(squared), bool(retraction), *steps, fixed)

    def step(self, pairs: np.ndarray, drawn: np.ndarray, lr: float) -> float:
        rows = self.rows.numpy()
        bias = np.empty(0) if self.bias is None else self.bias.numpy()

        def part(pairs: np.ndarray, drawn: np.ndarray) -> float:
            return train(rows, bias, pairs, drawn, *self.known, lr, self.rule)

        if self.threads == 1:  # in this thread, so that Ctrl-C finds no step under way
            return part(pairs, drawn)
        parts = (np.array_split(array, self.threads) for array in (pairs, drawn))
        with ThreadPoolExecutor(self.threads) as pool:
            return sum(pool.map(part, *parts))

    def points(self) -> Tensor:
        return self.unit.leave(self.rows[:, :-1].clone())
