"""Find a period in a series from its distance matrix alone (Shimada et al., section VI)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import scipy

from netspace.common.arrays import Array, Floats, Ints
from netspace.common.errors import require
from netspace.stats.significance import LEVEL

MAX_STEPS = 200_000
"""The longest time axis: more than a year in steps of five minutes."""

_TIE = 1e-9
"""Distances that differ by this share of the largest are equal but for rounding."""
_MAX_COUNTS = 1000 * MAX_STEPS
"""The counts of every lag in every permutation are held at once: 800 MB."""
_CELLS_A_BLOCK = 1 << 21


@dataclass(frozen=True, eq=False, repr=False)
class Periodicity:
    """What `find_period` found.

    Attributes
    ----------
    period : int or None
        In steps of the series, or None if no period passes the test.
    p_value : float
        How often a series in random order scores as well as this one's best candidate.
    lags : DataFrame
        For each `lag`, the `count` of nearest neighbours at it and its `z`, where it can vary.
    note : str
        Why no test was possible, if none was.
    """

    period: int | None
    p_value: float
    lags: pd.DataFrame
    note: str = ""

    def __repr__(self) -> str:
        found = f"a period of {self.period:,} steps" if self.period else "no period"
        evidence = self.note or f"p = {self.p_value:.3g}"
        return f"<Periodicity: {found}, {evidence}>"


def search_period(
    distances: Floats,
    steps: Ints,
    neighbours: int,
    permutations: int,
    seed: int,
    advance: Callable[[int], None],
) -> Periodicity:
    """See `find_period`. `advance` is told of each permutation twice: when counted and scored."""
    steps = steps - min(steps, default=0)
    span = int(steps.max(initial=0)) + 1
    most = _MAX_COUNTS // span
    require(permutations <= most, f"{span:,} steps allow up to {most:,} permutations")

    rng = np.random.default_rng(seed)
    nearest = _nearest(distances, max(0, min(neighbours, len(steps) - 1)), rng)
    counts = _count_lags(steps, nearest, span)
    mean, variance = _chance(steps, nearest.shape[1], span)
    z = np.divide(counts - mean, np.sqrt(variance), out=np.full(span, np.nan), where=variance > 0)
    lags = pd.DataFrame({"lag": np.arange(1, span), "count": counts[1:], "z": z[1:]})
    if note := _obstacle(distances, neighbours):
        return Periodicity(None, 1.0, lags, note)
    period, p_value = _test(steps, nearest, mean > 0, permutations, rng, advance)
    return Periodicity(period if p_value <= LEVEL else None, p_value, lags)


def check_test(neighbours: int, permutations: int, seed: int) -> None:
    """Refuse bad settings, which a caller can do before it has the distances."""
    ranges = {
        "neighbours": (neighbours, 1, 1000),
        "permutations": (permutations, round(1 / LEVEL) - 1, 100_000),
        "seed": (seed, 0, 2**63 - 1),
    }
    for name, (value, low, high) in ranges.items():
        require(
            isinstance(value, Integral) and low <= value <= high,
            f"`{name}=` must be a whole number from {low} to {high:,}, not {value}",
        )


def _obstacle(distances: Floats, neighbours: int) -> str:
    if len(distances) < neighbours + 2:
        return f"the test needs {neighbours + 2} snapshots, and has {len(distances)}"
    apart = scipy.spatial.distance.squareform(distances, checks=False)
    return "" if np.ptp(apart) > _TIE * apart.max() else "all snapshots are equally far apart"


def _nearest(distances: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Each row's nearest others. Ties fall at random, since any rule would favour some lags."""
    nearest = np.empty((len(distances), count), dtype=np.int64)
    jitter = _TIE * distances.max(initial=0) or 1
    for i, row in enumerate(distances):
        keys = row + jitter * rng.random(len(row))
        keys[i] = np.inf
        nearest[i] = np.argpartition(keys, count)[:count]
    return nearest


def _count_lags(steps: Ints, nearest: Ints, span: int) -> Ints:
    return np.bincount(np.abs(steps[nearest] - steps[:, None]).ravel(), minlength=span)


def _chance(steps: Ints, draws: int, span: int) -> tuple[Floats, Floats]:
    """Each lag's mean and variance if every row drew its neighbours at random.

    The paper estimates these from 1,000 draws. A row has up to two others at a lag, so its count
    there is hypergeometric, and the rows are independent.
    """
    present = np.zeros(3 * span, dtype=bool)
    present[span + steps] = True
    either, both = np.zeros((2, span), dtype=np.int32)
    for step in span + steps:
        before, after = present[step : step - span : -1], present[step : step + span]
        either += before | after
        both += before & after
    others = max(len(steps) - 1, 1)
    shares, squares = (either + both) / others, (either + 3 * both) / others**2
    shares[0] = squares[0] = 0
    return draws * shares, draws * (shares - squares) * (others - draws) / max(others - 1, 1)


def _test(
    steps: Ints,
    nearest: Ints,
    possible: Array,
    permutations: int,
    rng: np.random.Generator,
    advance: Callable[[int], None],
) -> tuple[int, float]:
    """The best candidate and its p-value.

    The true order is treated exactly as one more permutation, which makes the test exact.
    """
    lags = np.flatnonzero(possible)
    candidates = lags[(lags > 1) & (lags <= _observed_span(steps) // 2)]
    if not len(candidates):
        return 0, 1.0
    excess = np.empty((permutations + 1, len(lags)), dtype=np.float32)
    for i, row in enumerate(excess):
        row[:] = _count_lags(rng.permutation(steps) if i else steps, nearest, len(possible))[lags]
        advance(1)
    excess -= excess.mean(axis=0, dtype=np.float64)
    excess /= np.sqrt(np.einsum("ij,ij->j", excess, excess, dtype=np.float64) / len(excess)).clip(1)

    sums = _sums_over_multiples(candidates, lags)
    maxima = []
    for block in np.array_split(excess, excess.size // _CELLS_A_BLOCK + 1):
        maxima.append(_scores(block, lags, candidates, sums).max(axis=1))
        advance(len(block))
    best = np.concatenate(maxima)
    period = candidates[_scores(excess[:1], lags, candidates, sums).argmax()]
    return int(period), float(np.mean(best >= best[0]))


def _observed_span(steps: Ints) -> int:
    """Without a gap that is longer than all the rest, such as one false date makes."""
    span, gap = int(steps.max()) + 1, int(np.diff(np.sort(steps)).max()) - 1
    return span - gap if 2 * gap > span else span


def _sums_over_multiples(candidates: Ints, lags: Ints) -> Any:
    """A row for each candidate, which sums the lags that are its multiples and has length 1."""
    places = np.full(lags[-1] + 1, -1)
    places[lags] = np.arange(len(lags))
    multiples = (places[step::step] for step in candidates)
    columns = [found[found >= 0] for found in multiples]
    counts = np.array([len(found) for found in columns])
    weights = np.repeat(counts**-0.5, counts)
    row_starts = np.append(0, counts.cumsum())
    return scipy.sparse.csr_array(
        (weights, np.concatenate(columns), row_starts), shape=(len(candidates), len(lags))
    )


def _scores(excess: Array, lags: Ints, candidates: Ints, sums: Any) -> Floats:
    """Each order's score for each candidate.

    Lags before the excess first falls to 0 show only that the series changes slowly. Later ones
    scatter more than in a random order if it retraces its path, so their scatter is the unit.
    """
    past_drift = np.logical_or.accumulate(excess <= 0, axis=1)
    scatter = np.sqrt(
        (excess**2).sum(axis=1, where=past_drift) / past_drift.sum(axis=1).clip(1)
    ).clip(1)
    scores = (sums @ excess.T).T / scatter[:, None]
    return np.where(past_drift[:, lags.searchsorted(candidates)], scores, -np.inf)
