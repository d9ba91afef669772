"""The one loop that trains every table: progress, Ctrl-C, checkpoints and callbacks.

A method brings a ``Table``, which holds the points and can move them, and a
``Schedule``, which says what an epoch does. :func:`train` knows nothing else of it.
"""

import hashlib
import math
import warnings
from collections.abc import Callable
from copy import deepcopy
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from .._files import FilePath
from .._runtime import StoppedEarly
from ..manifolds import Manifold
from ..manifolds.saving import fingerprint
from ._checkpoint import Checkpoint
from ._tables import Table

Callback: TypeAlias = Callable[[int, Tensor, float], object]


class _Triple(NamedTuple):
    points: Tensor
    losses: list[float]
    finished: bool


class Fit(_Triple):
    """A trained table of points. It unpacks as ``points, losses, finished``.

    Attributes:
        points: One for each node, ``(n, ·)``, in float64, on the device that trained
            them.
        losses: The mean loss of each epoch that was completed.
        finished: False if Ctrl-C stopped the training.
        manifold: A copy of the space as training left it. Whatever trains the
            original's curvature later, the points still lie in this.
        bias: One for each node, ``(n,)``, if :func:`fit_ranking` was asked for them.

    Example:
        >>> pairs, sheet = torch.tensor([[0, 1], [2, 1]]), hyptut.Lorentz()
        >>> fit = hyptut.embeddings.fit_ranking(pairs, sheet, dim=2, progress=False)
        >>> fit.points.shape, len(fit.losses), fit.finished
        (torch.Size([3, 3]), 150, True)
    """

    manifold: Manifold
    bias: Tensor | None = None


def result(x: Tensor, losses: list[float], finished: bool, manifold: Manifold) -> Fit:
    """A ``Fit`` that owns its space."""
    fit = Fit(x, losses, finished)
    fit.manifold = deepcopy(manifold)
    return fit


class Schedule(NamedTuple):
    """What training does to a table."""

    epoch: Callable[[int], float]  # runs epoch 0, 1, 2, … and returns its mean loss
    epochs: int
    random: np.random.Generator | torch.Generator  # all that an epoch draws from
    data: Tensor  # this and the settings tell one run from another
    settings: dict[str, Any]


def train(
    table: Table,
    schedule: Schedule,
    manifold: Manifold,
    progress: bool,
    checkpoint: FilePath | None,
    callback: Callback | None,
    output: Callable[[Tensor], Tensor] = lambda x: x,
) -> Fit:
    """Run the schedule. ``output`` turns the table's points into ``manifold``'s."""
    if not (callback is None or callable(callback)):
        raise TypeError("callback must be a function of (epoch, points, loss).")
    losses: list[float] = []
    file = None if checkpoint is None else Checkpoint(checkpoint, _run(table, schedule))
    if file and (saved := file.resume()):
        table.restore(saved)
        _restore(schedule.random, saved["random"])
        losses = saved["losses"]

    count = schedule.epochs
    left = range(len(losses), count)
    # Passing disable=False would override the user's TQDM_DISABLE.
    quiet = {} if progress else {"disable": True}
    try:
        with tqdm(
            left, initial=left.start, total=count, unit="epoch", leave=False, **quiet
        ) as bar:
            for number in bar:
                with torch.enable_grad():
                    losses.append(loss := schedule.epoch(number))
                if not math.isfinite(loss):
                    raise FloatingPointError(
                        f"The loss became {loss} in epoch {number + 1}. Lower lr."
                    )
                bar.set_postfix(loss=f"{loss:.4f}", refresh=False)
                if file:  # copied now, since Ctrl-C may come in the middle of an epoch
                    state = {"random": _state(schedule.random), "losses": list(losses)}
                    file.keep(table.snapshot() | state)
                if callback is not None:
                    callback(number, output(table.points()), loss)
    except KeyboardInterrupt:
        message = f"Stopped after {len(losses)} of {count} epochs; the points are kept."
        warnings.warn(message, StoppedEarly, stacklevel=3)
    finally:
        if file:
            file.write()
    fit = result(output(table.points()), losses, len(losses) == count, manifold)
    fit.bias = table.biases()
    return fit


def _run(table: Table, schedule: Schedule) -> dict[str, Any]:
    data = hashlib.sha256(schedule.data.cpu().contiguous().numpy().data).hexdigest()
    about = {"data": data, "shape": tuple(table.rows.shape)}
    return schedule.settings | about | fingerprint(table.space)


def _state(random: np.random.Generator | torch.Generator) -> Any:
    if isinstance(random, torch.Generator):
        return random.get_state()
    return random.bit_generator.state


def _restore(random: np.random.Generator | torch.Generator, state: Any) -> None:
    if isinstance(random, torch.Generator):
        random.set_state(state)
    else:
        random.bit_generator.state = state
