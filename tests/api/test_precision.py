from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import netspace as ns
from netspace.api.sweep import SweepPlan, pairs_needed
from netspace.plugins.points import Series

POINT = {"n": 12, "p": 0.3}


def sweep(**options):
    return ns.sweep("gnp", **POINT, **{"distances": ["HAM", "DJS"], "jobs": 0} | options)


def test_pooled_takes_all_pairs_of_each_five_and_its_error_from_the_blocks():
    graphs = [ns.sample("gnp", **POINT, index=i) for i in range(20)]
    blocks = np.array(
        [
            [ns.distance(g, h, "HAM") for g, h in combinations(graphs[start : start + 5], 2)]
            for start in range(0, 20, 5)
        ]
    )
    row = sweep(design="pooled", pairs=35, db="lab.db").iloc[0]
    expected = [40, blocks.mean(), blocks.mean(axis=1).std(ddof=1) / 2]
    assert row[["pairs", "mean", "sem"]].tolist() == pytest.approx(expected)
    stored = ns.Store("lab.db").results("gnp", distances="HAM").iloc[0]
    assert stored["sem"] == pytest.approx(row["sem"])


def test_one_block_has_no_error():
    assert sweep(design="pooled", pairs=10)["sem"].isna().all()


def test_a_pooled_sweep_grows_without_redoing_anything():
    sweep(design="pooled", pairs=20, db="lab.db")
    reuse = sweep(design="pooled", pairs=30, db="lab.db").attrs["reuse"]
    assert (reuse["graphs_sampled"], reuse["results_computed"]) == (5, 20)


def test_pooled_errors_are_the_scatter_about_the_true_mean():
    densities = np.linspace(0.05, 0.06, 40)
    table = ns.sweep("gnp", n=20, p=densities, design="pooled", pairs=200, distances="HAM", jobs=0)
    misses = table["mean"] - 2 * densities * (1 - densities)
    assert np.sqrt(((misses / table["sem"]) ** 2).mean()) == pytest.approx(1, abs=0.3)
    assert (table["sem"] / (table["sd"] / np.sqrt(200))).mean() > 1.5


def test_the_default_has_enough_blocks_for_an_interval():
    assert SweepPlan("gnp", **POINT).pairs == 100
    assert SweepPlan("gnp", **POINT, design="pooled").pairs == 600


@pytest.mark.parametrize(("design", "pilot"), [("independent", 100), ("pooled", 600)])
def test_each_distance_gets_the_pairs_that_it_needs(design, pilot):
    table = sweep(design=design, precision=0.03).set_index("distance")
    assert table["pairs"]["HAM"] == pilot < table["pairs"]["DJS"]
    assert (table["sem"] <= 0.03 * table["mean"]).all()


def test_the_outcome_depends_neither_on_the_store_nor_on_the_workers():
    fresh = sweep(precision=0.04)
    sweep(pairs=500, db="lab.db")
    assert 100 < fresh["pairs"].max() < 500
    pd.testing.assert_frame_equal(sweep(precision=0.04, db="lab.db"), fresh)
    pd.testing.assert_frame_equal(sweep(precision=0.04, jobs=2), fresh)


def test_counts_from_pilots_that_say_little():
    pilot = pd.DataFrame(
        [(1, 0.04), (1, 0.02), (0, 0), (1e-16, 1e-16), (np.nan, np.nan), (1, np.nan), (1, 9)],
        columns=["mean", "sem"],
    )
    plan = SweepPlan("gnp", **POINT, precision=0.02, pairs=50_000)
    counts = pairs_needed(plan, 0.02, pilot, np.full(len(pilot), 100))
    assert counts.tolist() == [600, 100, 10_000, 10_000, 100, 50_000, 50_000]


def test_a_pilot_of_zeros_is_not_taken_for_a_precise_mean():
    p = 3e-4
    rare = partial(ns.sweep, "gnp", n=4, p=p, distances="HAM", jobs=0)
    assert rare(pairs=100)["mean"].item() == 0
    row = rare(precision=0.1, pairs=2000).iloc[0]
    assert row["pairs"] == 2000
    assert row["mean"] == pytest.approx(2 * p * (1 - p), abs=1.96 * row["sem"])


def test_outliers_that_come_after_the_pilot_get_more_pairs():
    """A rare disconnected graph moves LSD a long way, and this pilot has none."""
    rare = partial(ns.sweep, "gnp", n=12, p=0.5, distances="LSD", jobs=0)
    pilot, row = rare(pairs=100).iloc[0], rare(precision=0.06).iloc[0]
    assert row["sd"] > 2 * pilot["sd"]
    assert row["sem"] <= 0.06 * row["mean"]


def test_a_later_round_takes_pairs_that_another_distance_already_has():
    plan = SweepPlan("gnp", **POINT, distances=["HAM", "DJS"])
    with ns.Runner(jobs=0) as runner:
        sampled = runner.sampled_pairs([Series(plan.points[0], 0, plan.design)], plan.distances)
        runner.evaluate_samples(sampled, np.array([[5, 20]]), "")
        assert sampled.pairs_to_add(np.array([[10, 22]])) == 5 + 2
        runner.evaluate_samples(sampled, np.array([[10, 22]]), "")
        assert sampled.results().summary()["pairs"].tolist() == [10, 22]


def test_a_cap_that_is_too_low_is_reported(caplog):
    assert sweep(precision=0.025, pairs=120)["pairs"].max() == 120
    assert "DJS fell short of the precision 0.025 with 120 pairs" in caplog.text
    assert "HAM" not in caplog.text


def test_a_precision_needs_room_for_its_pilot():
    with pytest.raises(ns.InputError, match="at least 100"):
        sweep(precision=0.02, pairs=50)
