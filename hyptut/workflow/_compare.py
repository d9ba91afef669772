"""Is hyperbolic space worth it for this data?"""

import warnings
from collections.abc import Iterable

import networkx as nx
import numpy as np
from tqdm import tqdm

from .._checks import require_counts, require_one_of
from .._runtime import StoppedEarly
from ..metrics import delta_hyperbolicity
from ._inputs import Data, Matrix, path_lengths, understand
from ._trials import EFFORTS, DistanceTrials, RankingTrials
from .comparison import Comparison, Result

FEWEST = 4  # δ is about sets of four


def compare(
    data: Data,
    *,
    dims: int | Iterable[int] = (2, 5, 10, 20),
    effort: str = "normal",
    kind: str | None = None,
    direction: str | None = None,
    weight: str | None = "weight",
    seed: int = 0,
    progress: bool = True,
) -> Comparison:
    """Measure δ, embed the data in both spaces with equal effort, and give a verdict.

    A hierarchy is embedded by ranking, and scored by MAP. Anything else is embedded to
    keep its distances, and scored by distortion. Either score says how well the space
    can *hold* the data. It does not say how well a model will do with it, nor
    entailment cones, which often do as well in flat space.

    A hierarchy has a third arm, ``"flat + bias"``: flat space in which one of a node's
    numbers is a bias, subtracted from distances to it. It is usually the one to beat.

    At each dimension, each arm takes the best of as many settings, and then repeats
    that with other seeds. For a hierarchy, those settings are of the paper's recipe,
    and every arm tries the top-down recipe at two rates too. Large data is cut down to
    a random sample first, in which a hierarchy's nodes keep their ancestors. δ is of a
    sample too.

    ======== ======== ===== ==================== =====================
    Effort   Settings Seeds Nodes of a hierarchy Points of other data
    ======== ======== ===== ==================== =====================
    low      2        1     2,000                250
    normal   3        2     2,000                500
    high     4        3     10,000               1,500
    ======== ======== ===== ==================== =====================

    Args:
        data: A graph, a table of edges or a matrix, as for :func:`embed`.
        dims: The dimensions to try.
        effort: ``"low"`` takes under a minute, ``"normal"`` a few, and ``"high"`` many
            times as long. More effort also trains for longer.
        kind: As for :func:`embed`. A square matrix always needs it.
        direction: For a table of edges, as in :func:`read_edges`.
        weight: The attribute that holds an edge's length, or ``None`` to count edges.
        seed: For the sample and the training.
        progress: Show a progress bar.

    Example:
        >>> ring = compare(nx.cycle_graph(20), dims=[2], effort="low", progress=False)
        >>> ring.worth_it
        False
    """
    require_one_of(EFFORTS, effort=effort)
    dims = sorted(set(dims)) if isinstance(dims, Iterable) else [dims]
    plan = EFFORTS[effort]
    for dim in dims or [0]:
        require_counts(1, **{"each of dims": dim})
    require_counts(0, seed=seed)
    given = understand(data, kind, direction)
    size = len(given.names if isinstance(given, Matrix) else given)
    if size < FEWEST:
        raise ValueError(f"A comparison needs {FEWEST} points or more, not {size}.")

    trials: RankingTrials | DistanceTrials
    if isinstance(given, nx.DiGraph):
        trials = RankingTrials(given, plan, seed)
    rows = np.sort(np.random.default_rng(seed).permutation(size)[: plan.points])
    if isinstance(given, Matrix):
        distances = given.distances(rows)
    else:
        distances = path_lengths(given, weight, rows)
    if not isinstance(given, nx.DiGraph):
        trials = DistanceTrials(distances, plan)
    delta = delta_hyperbolicity(distances, seed=seed)

    results = {}
    arms = [(dim, *arm) for dim in dims for arm in trials.settings(dim).items()]
    best = max if trials.metric == "MAP" else min
    quiet = {} if progress else {"disable": True}
    with warnings.catch_warnings():
        warnings.simplefilter("error", StoppedEarly)  # half a fit would be unfair
        try:
            for dim, space, settings in tqdm(arms, leave=False, **quiet):
                found = [trials.score(dim, s, seed) for s in settings]
                setting = settings[found.index(best(found))]
                seeds = range(seed + 1, seed + plan.seeds)
                more = [trials.score(dim, setting, other) for other in seeds]
                results[dim, space] = Result([best(found), *more], dict(setting))
        except StoppedEarly:
            raise KeyboardInterrupt from None
    return Comparison(
        metric=trials.metric,
        results=results,
        trivial=trials.trivial(),
        delta=delta,
        size=size,
        delta_sample=len(rows),
        sample=trials.size,
        effort=effort,
    )
