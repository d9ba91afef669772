"""Embeddings in which each node is nearer to its relatives than to strangers."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._checks import relation, require_counts, require_one_of, require_positive
from .._files import FilePath
from ..manifolds import Manifold, PoincareBall, require_manifold
from . import _checkpoint
from ._epochs import Callback, Fit, train
from ._schedules import count_nodes, fewer_if_crowded, over_pairs
from ._tables import Table, checked_start, choose_trainer, is_fixed
from .ranking_torch import TorchRanking
from .ranking_torch import ranking_loss as ranking_loss


def fit_ranking(
    pairs: Tensor,
    manifold: Manifold,
    *,
    nodes: int | None = None,
    dim: int = 10,
    bias: bool = False,
    recipe: str | None = None,
    epochs: int | None = None,
    lr: float = 0.2,
    negatives: int = 50,
    burn_in: int | None = None,
    squared: bool = False,
    max_step: float = 0.5,
    retraction: bool | None = None,
    start: Tensor | None = None,
    trainer: str | None = None,
    batch_size: int | None = None,
    threads: int = 1,
    device: torch.device | str | None = None,
    seed: int = 0,
    progress: bool = True,
    checkpoint: FilePath | None = None,
    callback: Callback | None = None,
) -> Fit:
    """Place points so that each pair is closer than strangers are.

    The objective is :func:`ranking_loss`, and there are two recipes.

    - ``"top-down"`` is for a hierarchy. It starts with each subtree nested under its
      parent. Then each epoch is one step of Adam, on all of the pairs against each
      node's hardest negatives, in which a node carries its subtree with it. No point
      ends further out than ``22/√c``, and the curvature sets only the scale.
    - ``"paper"`` is that of the papers below: Riemannian SGD from the origin, with
      burn-in and uniform negatives. It takes any pairs, in any manifold.

    Ctrl-C stops the training and returns the points so far. Every hyperbolic space of
    one fixed curvature is trained as the ball, and so gets the same embedding, in its
    own coordinates.

    Args:
        pairs: Indices ``(u, v)``, ``(m, 2)``: see :func:`related_pairs`.
        manifold: The space to use. It is moved to ``device``, and a learnable
            curvature is trained in place. How it moves depends on the model, since its
            gradient is taken with the coordinates held still.
        nodes: How many points to make. By default, enough for ``pairs``.
        dim: How many numbers a node gets. It is the dimension of the space, plus 1 if
            there is a ``bias``.
        bias: Give each node a number that is subtracted from distances to it, and
            return those as ``fit.bias``. With this, flat space fits a hierarchy about
            as well as the ball does, but the score is no metric.
        recipe: By default it is ``"top-down"`` if the pairs are those of a hierarchy,
            with at most half left out, and the space is hyperbolic or has a ``bias``.
            Otherwise it is ``"paper"``. Only that takes a curvature to learn, a
            hyperbolic line, or ``burn_in``, ``squared``, ``max_step``, ``retraction``,
            ``start`` and ``batch_size``, so any of those chooses it too. In the disk,
            ask for it if the hierarchy is a hundred levels deep.
        epochs: Passes over the pairs. Top-down, the default is 150. For the paper's
            recipe it is 200 after burn-in, and fewer in proportion if there are over
            50 pairs for each node.
        lr: The rate, which falls in a straight line to 0. Top-down, it first rises for
            ten epochs.
        negatives: How many nodes the paper's recipe draws for each pair. Top-down, a
            node draws a fifth as many an epoch, and keeps an eighth as many. Those that
            are ``u`` or are paired with it are dropped, so any graph has enough.
        burn_in: Epochs to start with at a tenth of the rate, drawing negatives as
            often as they occur as ``v``. They settle the directions of the main
            branches while these can still pass one another. By default 20, cut
            as ``epochs`` is.
        squared: Use the squared Lorentzian distance, or the squared flat one.
        max_step: The longest step that a point may take, in units of ``1/√c``.
        retraction: In hyperbolic space, whether to add each step to the ball's
            coordinates, as in the first paper below. If False, points follow
            geodesics, as in the second, which is as good and is somewhat slower. By
            default it is True, or what a checkpoint began with. With a curvature to
            learn, the retraction is the manifold's own.
        start: Points of ``manifold`` to start from, in place of random ones almost at
            the origin. To refine an embedding, also pass ``burn_in=0``.
        trainer: ``"numba"`` is compiled, and leaves alone a negative whose share of the
            softmax is under 1e-4. ``"torch"`` runs in any manifold and on any device.
            The default is numba wherever it can run: on the CPU, in a hyperbolic or
            flat space with no curvature to learn. A GPU gains only from large batches,
            so on a small graph ask for numba.
        batch_size: For the torch trainer. By default, a sixteenth of ``nodes``. The
            numba trainer takes one pair at a time.
        threads: How many cores the numba trainer uses. With more than one, the paper's
            recipe gives other points each time. Top-down repeats for the same count.
        device: By default, :func:`hyptut.experiment.default_device`.
        seed: The same seed gives the same points on one machine.
        progress: Show a progress bar.
        checkpoint: A file in which to keep the run: every 30 seconds, on Ctrl-C and at
            the end. The same call then goes on from there, and ends with the points
            that it would have had without the break. The file's points take the place
            of ``start``.
        callback: Called after each epoch as ``callback(epoch, points, loss)``. Epochs
            count from 0, burn-in included, and ``points`` is a copy, on ``manifold``.
            To stop early, raise ``KeyboardInterrupt``.

    References:
        Nickel and Kiela, "Poincaré Embeddings for Learning Hierarchical
        Representations", NeurIPS 2017, https://arxiv.org/abs/1705.08039, and "Learning
        Continuous Hierarchies in the Lorentz Model of Hyperbolic Geometry", ICML 2018,
        https://arxiv.org/abs/1806.03417.

    Example:
        >>> pairs = hyptut.embeddings.related_pairs(hyptut.datasets.balanced_tree(3, 2))
        >>> ball = hyptut.PoincareBall()
        >>> fit = fit_ranking(pairs, ball, dim=3, progress=False)
        >>> hyptut.metrics.ranking(fit.points, ball, pairs)
        Ranking(mean_rank=1.0, map=1.0)
    """
    nodes = count_nodes(pairs, nodes)
    require_counts(1 + bool(bias), dim=dim)
    require_counts(1, negatives=negatives, threads=threads)
    require_counts(0, seed=seed)
    require_positive(lr=lr, max_step=max_step)
    require_one_of((None, "top-down", "paper"), recipe=recipe)
    related = relation(pairs, nodes)
    require_manifold(manifold)
    begun = _checkpoint.read(checkpoint).get("run", {})
    trainer = trainer or begun.get("trainer", "numba" if threads > 1 else None)
    trainer, device = choose_trainer(trainer, device, manifold)
    if threads > 1 and trainer == "torch":
        raise ValueError("threads is for the numba trainer: torch has its own setting.")
    manifold.to(device)
    dim, bias = dim - bool(bias), bool(bias)
    random = np.random.default_rng(seed)
    run: dict[str, Any] = {"trainer": trainer, "bias": bias, "negatives": negatives}

    curved = manifold.geometry == "hyperbolic"
    rules_out_top_down = {
        "start": start is not None,
        "burn_in": burn_in is not None,
        "squared": squared,
        "max_step": max_step != 0.5,
        "retraction": retraction is not None,
        "batch_size": batch_size is not None,
        repr(manifold): not is_fixed(manifold, "hyperbolic", "flat"),
        "a hyperbolic line": curved and dim == 1,
    }
    against = [reason for reason, holds in rules_out_top_down.items() if holds]
    if recipe == "top-down" and against:
        raise ValueError(f"Top-down cannot take {against[0]}. Pass recipe='paper'.")
    recipe = recipe or begun.get("recipe", None if curved or bias else "paper")
    if recipe != "paper" and not against:
        from ._forest import spanning_forest  # these load numba
        from ._nesting import nest
        from ._top_down import EPOCHS, TopDown

        forest = spanning_forest(related)
        if recipe or forest.borne_out(related) >= 0.5:
            require_counts(1, epochs=(epochs := EPOCHS if epochs is None else epochs))
            about = nest(forest, dim, curved, bias, random), manifold, related, forest
            nested = TopDown(*about, threads=threads, device=device, **run)
            schedule = nested.schedule(
                pairs, random, epochs, lr, recipe="top-down", seed=seed, **run
            )
            return train(nested, schedule, manifold, progress, checkpoint, callback)

    batch_size = max(16, nodes // 16) if batch_size is None else batch_size
    epochs = fewer_if_crowded(200, len(pairs), nodes) if epochs is None else epochs
    burn_in = fewer_if_crowded(20, len(pairs), nodes) if burn_in is None else burn_in
    require_counts(1, epochs=epochs, batch_size=batch_size)
    require_counts(0, burn_in=burn_in)
    if retraction is None:
        retraction = begun.get("retraction") != "False"
    space, retraction = manifold, bool(retraction) and curved
    if as_ball := retraction and is_fixed(manifold, "hyperbolic"):
        space = PoincareBall(-manifold.kappa, margin=manifold.margin)
    if start is None:
        v = torch.from_numpy(random.uniform(-2e-3, 2e-3, (nodes, dim)))
        x = space.from_flat(v.to(device))
    else:
        x = checked_start(start, manifold, nodes, dim, device)
        x = space.project(manifold.to_ball(x) if as_ball else x)

    rule: dict[str, Any]
    rule = {"squared": squared, "max_step": max_step, "retraction": retraction}
    table: Table
    if trainer == "numba":
        from ._kernel import NumbaRanking  # loads numba

        table = NumbaRanking(x, space, related, bias=bias, threads=threads, **rule)
    else:
        table = TorchRanking(
            x, space, related, bias=bias, batch_size=batch_size, **rule
        )
    run |= {"recipe": "paper", "seed": seed, "batch_size": batch_size} | rule
    schedule = over_pairs(
        table, pairs, random, epochs=epochs, lr=lr, burn_in=burn_in, **run
    )
    output = manifold.from_ball if as_ball else lambda x: x
    return train(table, schedule, manifold, progress, checkpoint, callback, output)
