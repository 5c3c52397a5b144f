"""A store made by a released netspace opens, whole, and its results are reused."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import netspace as ns
from netspace.plugins.selection import resolve_distances

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def old_store():
    return shutil.copy(RELEASED / "423cff7.db", "old.db")


def test_it_gives_the_results_that_it_gave(cli, old_store):
    found = cli(f"results --raw --format csv --db {old_store}").table
    pd.testing.assert_frame_equal(found, pd.read_csv(RELEASED / "423cff7.csv"))


def test_a_repeat_of_its_sweep_computes_only_the_distances_whose_version_rose(cli, old_store):
    paper = resolve_distances("paper")
    risen = {distance.label for distance in paper if distance.version > 1}  # all were at 1
    assert "NBD" in risen
    assert "DNB" not in risen  # it shares NBD's spectrum, whose values are as they were
    last_run = pd.read_csv(RELEASED / "423cff7.csv").run.max()

    summary = ns.sweep("ws", n=30, k=4, p=[0.05, 0.5], pairs=6, db=old_store, jobs=0)
    reuse = summary.attrs["reuse"]
    assert (reuse["results_computed"], reuse["graphs_sampled"]) == (2 * 6 * len(risen), 0)
    assert reuse["results_reused"] == 2 * 6 * (len(paper) - len(risen))
    results = cli(f"results --raw --format csv --db {old_store}").table
    assert set(results.distance[results.run > last_run]) == risen
