"""The verdict counts every fair pair, and its rules of thumb follow from them."""

import re
from collections import Counter
from statistics import median

import pytest
from scipy.stats import ttest_rel

from tools import verdict
from tools.comparisons import Comparison, comparisons, listed
from tools.records import ROOT, records

FOUND = comparisons()


def pair(ours, flat, *trivial, higher=True, exact=False):
    ours, flat, *trivial = (
        {"values": v, "higher_is_better": higher} for v in (ours, flat, *trivial)
    )
    return Comparison("network", ours, flat, trivial, exact)


def group(kind, low=0, high=9999):
    chosen = [c for c in FOUND if c.kind == kind and low <= c.ours["dim"] <= high]
    return chosen, Counter(c.outcome for c in chosen), median(c.gain for c in chosen)


def test_the_gain_and_its_interval_are_a_paired_t_tests():
    ours, flat = [9.0, 10, 11], [7.0, 9, 8]
    low, high = ttest_rel(ours, flat).confidence_interval(0.9)
    assert pair(ours, flat).gain == pytest.approx(0.2)
    assert pair(ours, flat).spread == pytest.approx((high - low) / 2 / 10)


@pytest.mark.parametrize(
    ("comparison", "outcome"),
    [
        (pair([2, 2.1, 2], [1, 1, 1]), "win"),
        (pair([2, 2.1, 2], [1, 1, 1], higher=False), "loss"),
        (pair([-1, -1, -1], [-2, -2, -2]), "win"),
        (pair([9, 1, 2], [1, 2, 3]), "tie"),
        (pair([100.5] * 3, [100] * 3), "tie"),
        (pair([2], [1]), "one seed"),
        (pair([2], [1], exact=True), "win"),
    ],
)
def test_outcomes(comparison, outcome):
    assert comparison.outcome == outcome


def test_a_baseline_must_beat_both():
    assert not pair([3], [1], [2]).outdone
    assert pair([3], [2], [1], higher=False).outdone


def test_no_pair_counts_twice():
    assert len({(id(c.ours), id(c.flat)) for c in FOUND}) == len(FOUND)


def test_every_model_with_a_flat_one_beside_it_is_counted_or_excused():
    counted = {(c.ours["chapter"], c.ours["dataset"], c.ours["method"]) for c in FOUND}
    for path in (ROOT / "notebooks").glob("*.ipynb"):
        found = records(number := path.stem[:2])
        tasks = {r["dataset"] for r in found if r["role"] == "flat"}
        for r in (r for r in found if r["role"] == "hyperbolic"):
            excused = r["dataset"] not in tasks or any(
                e["chapter"] == number
                and re.fullmatch(e["data"], r["dataset"])
                and re.fullmatch(e.get("models", ".*"), r["method"])
                for e in listed()["left out"]
            )
            key = r["chapter"], r["dataset"], r["method"]
            assert (key in counted) != excused, key


def test_the_figure_is_up_to_date():
    assert verdict.is_current(FOUND), "run: make pages"
    assert not verdict.is_current(FOUND[1:])


def test_a_bias_ranks_a_hierarchy_as_well():
    chosen = [c for c in FOUND if c.flat["method"] == "flat + bias"]
    outcomes = Counter(c.outcome for c in chosen)
    assert outcomes["loss"] > outcomes["win"] > 0
    assert abs(median(c.gain for c in chosen)) < 0.01


def test_a_trees_distances_are_kept_better_in_few_dimensions():
    def kept(**dims):
        chosen = group("hierarchy", **dims)[0]
        return [c for c in chosen if c.ours["metric"] == "distortion"]

    assert {c.outcome for c in kept(high=3)} == {"win"}
    assert min(c.gain for c in kept(high=3)) > 0.2
    assert {c.outcome for c in kept(low=10)} == {"win", "tie", "loss"}


def test_other_data_goes_either_way():
    chosen, outcomes, _ = group("other")
    assert 2 / 3 < outcomes["win"] / outcomes["loss"] < 3 / 2
    assert min(c.gain for c in chosen) < -0.5 < 0.5 < max(c.gain for c in chosen)
    globe = [c for c in chosen if c.ours["dataset"] in ("cities", "earthquakes")]
    assert median(c.gain for c in globe) < -0.3


def test_networks_mostly_tie():
    chosen, outcomes, gain = group("network")
    assert outcomes["tie"] > len(chosen) / 2
    assert abs(gain) < 0.01
    assert outcomes["win"] > outcomes["loss"]
    wins = Counter(c.ours["chapter"][:2] for c in chosen if c.outcome == "win")
    assert wins["13"] + wins["28"] > outcomes["win"] / 2


def test_simple_baselines_often_beat_both():
    assert sum(c.outdone for c in FOUND) > len(FOUND) / 4
