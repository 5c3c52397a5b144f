import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import odeint
from scipy.signal import lfilter
from scipy.spatial.distance import pdist, squareform
from scipy.stats import binom

import netspace as ns

RUNS = 200
TOO_MANY = binom.ppf(0.99, RUNS, 0.05)
"""A test of level 5% stays within this many false periods 99 times in 100."""
OFFICE_HOURS = np.array([hour for hour in range(24 * 10) if 9 <= hour % 24 < 18])


def distances(points):
    return squareform(pdist(np.reshape(points, (len(points), -1))))


def cycle(period, length, noise=0.2, seed=0):
    phases = 2 * np.pi * np.arange(length) / period
    points = np.column_stack([np.cos(phases), np.sin(phases)])
    return points + np.random.default_rng(seed).normal(scale=noise, size=points.shape)


def false_periods(matrix_of, times=None):
    matrices = (matrix_of(np.random.default_rng([1, seed])) for seed in range(RUNS))
    found = (
        ns.find_period(it, times=times, permutations=99, seed=i) for i, it in enumerate(matrices)
    )
    return sum(it.period is not None for it in found)


def test_the_noisy_rossler_orbit_has_its_period_and_pure_noise_has_none():
    def flow(point, _):
        x, y, z = point
        return -(y + z), x + 0.2 * y, 0.2 + z * (x - 2.5)

    orbit = odeint(flow, [1, 1, 0], 0.03 * np.arange(12_000))[-2000:]
    noise = np.random.default_rng(0).random(orbit.shape)
    found = ns.find_period(distances(orbit + 2 * noise))
    assert abs(found.period - 191) <= 2
    assert found.lags.set_index("lag")["z"][found.period] > 3
    assert ns.find_period(distances(noise)).period is None


@given(st.integers(2, 20), st.integers(0, 1000))
def test_a_planted_period_is_found_and_not_its_multiple(period, seed):
    assert (
        ns.find_period(distances(cycle(period, 160, seed=seed)), permutations=99).period == period
    )


@pytest.mark.parametrize("times", [np.arange(100), OFFICE_HOURS], ids=["even", "with nights"])
@pytest.mark.parametrize("memory", [0, 0.5, 0.9, 1], ids=["noise", "AR", "slow AR", "walk"])
def test_series_without_a_period_seldom_get_one(memory, times):
    def series(rng):
        return distances(lfilter([1], [1, -memory], rng.normal(size=(240, 3)), axis=0)[times])

    assert false_periods(series, times) <= TOO_MANY


def test_a_trend_seldom_gets_a_period():
    trend = np.linspace(0, 3, 100)[:, None]
    assert false_periods(lambda rng: distances(trend + rng.normal(size=(100, 3)))) <= TOO_MANY


def test_a_smooth_drift_that_retraces_its_path_seldom_gets_a_period():
    def drift(rng):
        return distances(lfilter([1], [1, -1.9, 0.95**2], rng.normal(size=700))[200:])

    assert false_periods(drift) <= TOO_MANY


def test_the_rhythm_of_sampling_is_not_taken_for_a_period():
    def walk(rng):
        return distances(rng.normal(size=(40, 3)).cumsum(axis=0))

    assert false_periods(walk, 24 * np.arange(40)) <= TOO_MANY


def test_ties_favour_no_lag():
    assert false_periods(lambda rng: distances(rng.random(80) < 0.1)) <= TOO_MANY


@pytest.mark.parametrize("distance", ["SGD", "POR"])
def test_the_hospital_has_a_daily_period_that_shuffling_destroys(shared, distance):
    path = shared / "data/temporal/detailed_list_of_contacts_Hospital.dat"
    found = ns.temporal(path, "1h", distance, jobs=0)
    assert (len(found.windows), len(found.matrix)) == (97, 86)
    assert str(found).startswith("period: 24 hours")
    assert (found.lags.set_index("lag")["z"][[24, 48, 72]] > 3).all()

    def shuffled(rng):
        order = rng.permutation(86)
        return found.matrix.to_numpy()[np.ix_(order, order)]

    assert false_periods(shuffled, found.matrix.index) <= TOO_MANY


def test_counts_and_z_are_those_of_the_papers_random_draws():
    rng = np.random.default_rng(0)
    times = np.sort(rng.choice(30, 20, replace=False))
    matrix = distances(rng.normal(size=(20, 2)))

    def lag_counts(matrix):
        nearest = np.argsort(matrix + np.diag([np.inf] * 20))[:, :5]
        return np.bincount(
            abs(times[nearest] - times[:, None]).ravel(), minlength=np.ptp(times) + 1
        )[1:]

    draws = np.array([lag_counts(rng.random((20, 20))) for _ in range(10_000)])
    lags = ns.find_period(matrix, times=times).lags
    assert lags["count"].tolist() == lag_counts(matrix).tolist()
    z = (lag_counts(matrix) - draws.mean(axis=0)) / draws.std(axis=0)
    assert lags["z"].to_numpy() == pytest.approx(z, rel=0.03, abs=0.04)


def test_gaps_keep_their_place_as_empty_rows_or_as_times():
    matrix = distances(cycle(12, 120))
    kept = np.flatnonzero(np.random.default_rng(1).random(120) < 0.6)
    cells = np.ix_(kept, kept)
    gapped = np.where(np.eye(120), 0, np.nan)
    gapped[cells] = matrix[cells]
    by_rows, by_times = ns.find_period(gapped), ns.find_period(matrix[cells], times=kept + 500)
    assert by_rows.period == by_times.period == 12
    assert by_rows.lags.equals(by_times.lags)
    assert ns.find_period(matrix[cells][::-1, ::-1], times=kept[::-1]).period == 12


def test_a_lag_that_no_pair_has_gets_no_z():
    lags = ns.find_period(distances(cycle(5, 20)), times=2 * np.arange(20)).lags
    assert (lags["z"].isna() == (lags["lag"] % 2 == 1)).all()


@pytest.mark.parametrize(
    ("matrix", "note"),
    [
        ([[0]], "has 1"),
        (np.full((3, 3), np.nan), "has 0"),
        (distances(cycle(2, 6)), "needs 7"),
        (np.zeros((50, 50)), "equally far"),
        (1 - np.eye(50), "equally far"),
    ],
)
def test_a_series_with_nothing_to_test_says_so(matrix, note):
    found = ns.find_period(matrix)
    assert (found.period, found.p_value) == (None, 1)
    assert note in found.note


def test_the_seed_alone_decides_ties_whatever_the_scale():
    matrix = distances(np.arange(60) % 3)
    first = ns.find_period(matrix, seed=1)
    assert first.period == 3
    assert first.lags.equals(ns.find_period(matrix * 1e-12, seed=1).lags)
    assert not first.lags.equals(ns.find_period(matrix, seed=2).lags)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"neighbours": 0}, "neighbours="),
        ({"permutations": 18}, "from 19"),
        ({"seed": -1}, "seed="),
        ({"times": [0, 1]}, "3 different integers"),
        ({"times": [0, 1, 1]}, "3 different integers"),
        ({"times": [0, 0.5, 1]}, "3 different integers"),
        ({"times": [0, 1, 10**9]}, "the limit is"),
        ({"times": [0, 1, 10**5], "permutations": 10**4}, "allow up to"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(ns.InputError, match=cause):
        ns.find_period(distances([1, 2, 4]), **options)


def test_an_index_with_gaps_gives_the_steps():
    steps = np.flatnonzero(np.arange(70) % 7 < 5)  # weekdays
    matrix = pd.DataFrame(abs(steps % 7 - steps[:, None] % 7), steps, steps)
    assert ns.find_period(matrix, permutations=99).period == 7
