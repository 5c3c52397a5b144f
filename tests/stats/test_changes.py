import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import netspace as ns
from netspace.stats.jumps import _regress

PAIRS = 700


def distances(shares, persistence=0.0, seed=0, changed=1.0):
    """JAC between snapshots in which some node pairs are these shares of the way to a new law."""
    rng = np.random.default_rng(seed)
    old, new = rng.beta(0.3, 2, (2, PAIRS))
    shift = (new - old) * (rng.random(PAIRS) < changed)
    edges = rng.random((len(shares), PAIRS)) < old + np.outer(shares, shift)
    for step in range(1, len(edges)):
        edges[step] = np.where(rng.random(PAIRS) < persistence, edges[step - 1], edges[step])
    return squareform(pdist(edges, "jaccard"))


def findings(matrix, **options):
    table = ns.find_changes(matrix, **options)
    return list(zip(table["window"], table["kind"], strict=True))


def test_the_regression_is_least_squares_on_lags_and_snapshots():
    products = squareform(np.random.default_rng(0).normal(size=45))
    rows, columns = np.triu_indices(10, 1)
    design = np.hstack([np.eye(10)[columns - rows], np.eye(10)[rows] + np.eye(10)[columns]])
    cells = products[rows, columns]
    expected = cells - design @ np.linalg.lstsq(design, cells)[0]
    assert _regress(products)[0][rows, columns] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("shares", "persistence"),
    [
        (np.zeros(50), 0),
        (np.zeros(50), 0.7),
        (np.linspace(0, 1, 50), 0.5),
        (np.arange(60) % 20 < 10, 0),
    ],
)
def test_few_series_without_a_change_get_one(shares, persistence):
    assert sum(bool(findings(distances(shares, persistence, seed))) for seed in range(30)) <= 4


def walk(rng):
    return squareform(pdist(rng.normal(size=(40, 1)).cumsum(axis=0)))


def squares(rng):
    return squareform(pdist(rng.normal(size=(60, 1)), "sqeuclidean"))


def growth(rng):
    edges = 50 + rng.poisson(5, 60).cumsum()
    return 1 - np.minimum.outer(edges, edges) / np.maximum.outer(edges, edges)


def rare_flips(rng):
    return squareform(pdist((rng.random((60, 200)) < 0.001).cumsum(axis=0) % 2, "hamming"))


@pytest.mark.parametrize("series", [walk, squares, growth, rare_flips])
def test_few_series_that_vary_in_one_way_or_very_slowly_get_a_change(series):
    rng = np.random.default_rng(0)
    assert sum(bool(findings(series(rng))) for _ in range(20)) <= 2


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean"])
def test_a_change_in_one_number_is_found(metric):
    values = np.random.default_rng(0).normal(size=60) + 5 * (np.arange(60) >= 25)
    assert findings(squareform(pdist(values[:, None], metric))) == [(25, "change")]


def test_uneven_times_may_be_numbers_dates_or_an_index():
    times = np.sort(np.random.default_rng(0).choice(300, 40, replace=False))
    matrix = distances(np.arange(300) >= times[25], 0.6)[np.ix_(times, times)]
    dates = pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(times, "D")
    ((place, _),) = expected = findings(matrix, times=times / 7)
    assert place in (25, 26)  # edges that persist delay it
    assert findings(matrix, times=times) == [(times[place], "change")]
    assert findings(matrix, times=dates) == findings(matrix, times=list(dates)) == expected
    for index in (times / 7, 86_400 * times, dates):
        assert findings(pd.DataFrame(matrix, index, index)) == expected
    with pytest.raises(ns.InputError, match="40 different numbers or dates"):
        findings(matrix, times=times * np.nan)


def test_a_change_in_a_third_of_the_pairs_is_placed_though_half_the_edges_persist():
    runs = (findings(distances(np.arange(80) >= 40, 0.5, seed, 1 / 3)) for seed in range(20))
    assert sum(any(abs(window - 40) <= 2 for window, _ in found) for found in runs) >= 16


@pytest.mark.parametrize("length", [8, 12, 60, 200])
def test_series_without_noise(length):
    steps, middle = np.arange(length), length // 2

    def of(values):
        return findings(squareform(pdist(values[:, None])))

    assert of(steps >= middle) == of(steps / length + (steps >= middle)) == [(middle, "change")]
    assert of(steps == middle) == [(middle, "outlier")]
    assert of(0 * steps) == of(steps) == of(steps % 6) == of(np.sin(steps / 5)) == []


def test_a_state_that_returns_once_makes_two_changes_at_any_scale():
    matrix = distances(np.repeat([0, 1, 0], 20))
    assert findings(matrix) == findings(matrix * 1e6) == [(20, "change"), (40, "change")]


def test_gaps_may_be_empty_rows_times_or_an_index():
    whole = distances(np.arange(40) >= 25)
    kept = np.setdiff1d(range(40), [3, 4, 17, 30])
    table = pd.DataFrame(whole).loc[kept, kept]
    expected = ns.find_changes(table)
    assert expected["window"].tolist() == [25]
    assert ns.find_changes(table.reindex(index=range(40), columns=range(40))).equals(expected)
    assert findings(table.to_numpy()[::-1, ::-1], times=kept[::-1]) == [(25, "change")]


def test_a_short_series_says_that_it_was_not_tested():
    found = ns.find_changes(distances(np.arange(7) >= 3))
    assert list(found.columns) == ["window", "time", "kind", "p_value"]
    assert (len(found), found.attrs["note"]) == (0, "the test needs 8 snapshots, and has 7")
