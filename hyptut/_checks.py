"""Checks on the numbers, choices and shapes that users pass."""

import math
from collections.abc import Iterable
from numbers import Integral

import numpy as np
from scipy.sparse import csr_array
from torch import Tensor


def require_counts(least: int, **counts: int) -> None:
    """Refuse any of the named arguments that is not a whole number of ``least`` up."""
    for name, value in counts.items():
        if not isinstance(value, Integral) or value < least:
            raise ValueError(
                f"{name} must be a whole number, {least} or more, but is {value!r}."
            )


def require_positive(**numbers: float) -> None:
    """Refuse any of the named arguments that is not positive and finite."""
    for name, value in numbers.items():
        if isinstance(value, str | None) or not 0 < value < math.inf:
            raise ValueError(f"{name} must be positive and finite, but is {value!r}.")


def require_one_of(known: Iterable[object], **choices: object) -> None:
    """Refuse any of the named arguments that is not among ``known``."""
    known = tuple(known)
    for name, value in choices.items():
        if value not in known:
            raise ValueError(f"{name} must be one of {known}, not {value!r}.")


def require_tensors(**given: object) -> None:
    """Refuse any of the named arguments that is not a tensor, such as an array."""
    for name, value in given.items():
        if not isinstance(value, Tensor):
            raise TypeError(
                f"{name} must be a tensor, not {type(value).__name__}. Pass "
                f"torch.as_tensor({name})."
            )


def require_last_axis(who: str, x: Tensor, width: int, note: str = "") -> None:
    """Refuse, in the name of ``who``, what is no tensor of ``width`` columns."""
    if not isinstance(x, Tensor):
        raise TypeError(f"{who} expects a tensor, not {type(x).__name__}.")
    if x.shape[-1:] != (width,):
        raise ValueError(
            f"{who} expects a last axis of {width}{note}, but got "
            f"{x.shape[-1] if x.ndim else 'none'}, in the shape {tuple(x.shape)}."
        )


def require_rows(name: str, rows: Tensor) -> None:
    """Refuse what is not a tensor of rows."""
    require_tensors(**{name: rows})
    if rows.ndim != 2:
        raise ValueError(
            f"{name} must have two axes, with a row for each, but its shape is "
            f"{tuple(rows.shape)}."
        )


def require_bias(bias: Tensor | None, size: int) -> None:
    """Refuse anything but ``None`` or a number for each of ``size`` points."""
    if bias is not None and (bias.shape != (size,) or not bias.isfinite().all()):
        raise ValueError(f"bias must be {size} finite numbers, one for each point.")


def relation(pairs: Tensor, size: int) -> csr_array:
    """A user's pairs of indices as a sparse matrix, or an error that says why not."""
    if pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.is_floating_point():
        raise ValueError(
            f"Pairs must be integers of shape (m, 2), but are {pairs.dtype} of shape "
            f"{tuple(pairs.shape)}."
        )
    u, v = pairs.cpu().numpy().T
    if len(pairs) and not 0 <= pairs.min() <= pairs.max() < size:
        raise ValueError(f"Pairs must hold indices from 0 to {size - 1}.")
    if (u == v).any():
        raise ValueError(f"Node {u[u == v][0]} is paired with itself. Drop that pair.")
    return csr_array((np.ones(len(u), bool), (u, v)), shape=(size, size))
