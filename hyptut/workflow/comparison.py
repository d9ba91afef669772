"""What ``compare`` found, as a verdict, a table and a plot."""

import base64
import html
import io
import textwrap
from dataclasses import dataclass
from statistics import mean
from typing import TYPE_CHECKING, Any, NamedTuple

from ..metrics import Hyperbolicity
from ._trials import RIVAL, to_options

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

SPACES = ("hyperbolic", "flat", RIVAL)
MATTERS = {"MAP": 0.05, "distortion": 0.02}  # the least lead that counts
SCORES = {
    "MAP": "MAP is 1 if each node's nearest points are its ancestors. The baseline "
    "guesses the commonest ancestors for every node. A bias counts as a dimension. "
    "Cones are not tested.",
    "distortion": "Distortion is the mean relative error of a distance. The baseline "
    "is a star, which knows only how remote each point is.",
}


class Result(NamedTuple):
    """One space at one dimension."""

    scores: list[float]
    setting: dict[str, Any]


@dataclass(frozen=True, repr=False, kw_only=True)
class Comparison:
    """The report from :func:`compare`. Print it, or show it in a notebook.

    Call a fit's *error* its distortion, or 1 less its MAP. Hyperbolic space **wins** at
    a dimension if its worst seed's error is

    - at most two thirds of that of the best seed of any flat arm,
    - lower than it by 0.05 in MAP or 0.02 in distortion, and
    - at most half of the baseline's. Without this, it would win on pure noise.

    Example:
        >>> ring = nx.cycle_graph(8)
        >>> report = hyptut.compare(ring, dims=[2], effort="low", progress=False)
        >>> report.wins, report.options["manifold"]
        ([], Euclidean())
    """

    metric: str
    """``"MAP"`` or ``"distortion"``."""
    results: dict[tuple[int, str], Any]
    """For each dimension and space, its ``scores`` by seed and its best ``setting``."""
    trivial: float
    """The score of a baseline that has no geometry."""
    delta: Hyperbolicity
    """δ of the sample, which for the whole of the data is a lower bound."""
    size: int
    """How many points the data has."""
    sample: int
    """How many of them were embedded."""
    delta_sample: int
    """How many δ was measured on."""
    effort: str
    """As it was given."""

    @property
    def wins(self) -> list[int]:
        """The dimensions at which hyperbolic space wins."""
        fit = self._error(self.trivial) / 2
        return [
            dim
            for dim in self._dims
            if self._leads(dim) and max(self._errors(dim, "hyperbolic")) <= fit
        ]

    @property
    def worth_it(self) -> bool:
        """Whether it wins at any."""
        return bool(self.wins)

    @property
    def verdict(self) -> str:
        """The answer in words. It begins with "Yes" or "No"."""
        if self.wins:
            return self._yes()
        dim, space = self._choice()
        if space == RIVAL and self._beats(dim, "flat"):
            return (
                f"No, unless you need true distances. {self._figures(dim)} The bias "
                "does the curvature's work, but what it ranks by is no metric."
            )
        if any(map(self._leads, self._dims)):
            return (
                "No. Where hyperbolic space leads, it does not do much better than the "
                "baseline, so it has found little structure. Stay flat."
            )
        return (
            "No. Hyperbolic space has no clear lead at any dimension that was tried. "
            "Stay flat, which is simpler and quicker."
        )

    @property
    def options(self) -> dict[str, Any]:
        """The best space, dimension and setting, for ``embed(data, **options)``.

        The space is flat if the verdict is no, with a bias if that helps. The dimension
        is the least that scored about as well as any.
        """
        dim, space = self._choice()
        method = "ranking" if self.metric == "MAP" else "distortion"
        setting = to_options(method, self.results[dim, space].setting)
        return {"method": method, "dim": dim} | setting

    @property
    def table(self) -> "pd.DataFrame":
        """The mean score of each space, and the baseline's, at each dimension."""
        import pandas as pd

        means = {
            s: {d: self._score(d, s) for d in self._tried(s)} for s in self._spaces
        }
        index = pd.Index(self._dims, name="dim")
        return pd.DataFrame(means, index).assign(baseline=self.trivial)

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the score against the dimension, with a band from seed to seed."""
        import matplotlib.pyplot as plt

        from ..plot import COLOURS, FLAT, HYPERBOLIC, TRIVIAL

        ax = ax or plt.subplots(figsize=(5, 3), layout="constrained")[1]
        looks = (HYPERBOLIC, "o"), (FLAT, "s"), (COLOURS[2], "D")
        for space, (colour, marker) in zip(self._spaces, looks, strict=False):
            dims = self._tried(space)
            runs = [self.results[dim, space].scores for dim in dims]
            ax.plot(dims, [*map(mean, runs)], c=colour, marker=marker, label=space)
            low, high = [*map(min, runs)], [*map(max, runs)]
            ax.fill_between(dims, low, high, color=colour, alpha=0.2, linewidth=0)
        ax.axhline(self.trivial, color=TRIVIAL, linestyle=":", label="baseline")
        ax.set(xscale="log", xlabel="dimension", ylabel=self._heading)
        ax.set_ylim(0, 1.05 if self.metric == "MAP" else None)
        ax.set_xticks(self._dims, map(str, self._dims))
        ax.set_xticks([], minor=True)
        ax.legend(frameon=True, edgecolor="none", framealpha=0.9)
        return ax

    def __repr__(self) -> str:
        table = self._shown().to_string(index=False)
        verdict, notes = (textwrap.fill(t, 72) for t in (self.verdict, self._notes()))
        return f"{verdict}\n\n{self._heading}\n{table}\n\n{notes}"

    def _repr_html_(self) -> str:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(5, 2.8), layout="constrained")
        self.plot(ax=figure.subplots())
        figure.savefig(png := io.BytesIO(), format="png", dpi=130)
        return (
            f"<p><b>{html.escape(self.verdict)}</b></p>"
            + self._shown().to_html(index=False, border=0)
            + f'<img width="500" alt="{self._heading} against dimension, as in the '
            'table." src="data:image/png;base64,'
            f'{base64.b64encode(png.getvalue()).decode()}">'
            f"<p>{html.escape(self._notes())}</p>"
        )

    @property
    def _dims(self) -> list[int]:
        return sorted({dim for dim, _ in self.results})

    @property
    def _spaces(self) -> list[str]:
        return [space for space in SPACES if self._tried(space)]

    def _tried(self, space: str) -> list[int]:
        return [dim for dim in self._dims if (dim, space) in self.results]

    @property
    def _heading(self) -> str:
        better = "higher" if self.metric == "MAP" else "lower"
        return f"{self.metric} ({better} is better)"

    def _score(self, dim: int, space: str) -> float:
        return mean(self.results[dim, space].scores)

    def _error(self, score: float) -> float:
        return 1 - score if self.metric == "MAP" else score

    def _errors(self, dim: int, space: str) -> list[float]:
        return [self._error(score) for score in self.results[dim, space].scores]

    def _beats(self, dim: int, space: str) -> bool:
        ours, theirs = max(self._errors(dim, SPACES[0])), min(self._errors(dim, space))
        return ours <= min(2 / 3 * theirs, theirs - MATTERS[self.metric])

    def _leads(self, dim: int) -> bool:
        return all(self._beats(*arm) for arm in self._flat if arm[0] == dim)

    def _within(
        self, good: float, arms: list[tuple[int, str]]
    ) -> list[tuple[int, str]]:
        """Those whose error is about as low as ``good``, the simplest first."""
        near = good + MATTERS[self.metric] / 2
        return sorted(arm for arm in arms if mean(self._errors(*arm)) <= near)

    def _choice(self) -> tuple[int, str]:
        arms = [(dim, "hyperbolic") for dim in self.wins] or self._flat
        return self._within(min(mean(self._errors(*arm)) for arm in arms), arms)[0]

    @property
    def _flat(self) -> list[tuple[int, str]]:
        return [arm for arm in self.results if arm[1] != "hyperbolic"]

    def _figures(self, dim: int) -> str:
        ours, flat = self._score(dim, "hyperbolic"), self._score(dim, "flat")
        return (
            f"In {dim} dimensions, hyperbolic space has a {self.metric} of {ours:.2f}, "
            f"and flat space {flat:.2f}"
        ) + (
            f", or {self._score(dim, RIVAL):.2f} with a bias for each node."
            if (dim, RIVAL) in self.results
            else "."
        )

    def _yes(self) -> str:
        dim, space = self._choice()
        gain = self._figures(dim)
        if level := self._within(mean(self._errors(dim, space)), self._flat):
            enough, space = level[0]
            return (
                f"Yes, if you are short of dimensions. {gain} But flat space does as "
                f"well in {enough}{', with a bias' * (space == RIVAL)}."
            )
        return f"Yes. {gain} Flat space has not caught up by {self._dims[-1]}."

    def _shown(self) -> "pd.DataFrame":
        table = self.table.map("{:.3f}".format, na_action="ignore").fillna("")
        table["wins"] = ["yes" if dim in self.wins else "no" for dim in self._dims]
        return table.reset_index()

    def _notes(self) -> str:
        def part(count: int) -> str:
            whole = count == self.size
            return f"all {count:,}" if whole else f"{count:,} of the {self.size:,}"

        seeds = len(next(iter(self.results.values())).scores)
        return (
            f"{SCORES[self.metric]} At {self.effort} effort, {part(self.sample)} "
            f"points were embedded, with {seeds} seed{'s' * (seeds > 1)}. Relative δ "
            f"is {self.delta.relative:.2f} on {part(self.delta_sample)}, where a tree "
            "has 0 and a square grid 1."
        )
