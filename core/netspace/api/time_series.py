"""Periods and changes in any series, given the distances between its steps."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from netspace.common.arrays import Floats, Ints
from netspace.common.docstrings import shared_parameters
from netspace.common.errors import require
from netspace.engine.progress import progress_bar
from netspace.stats.changes import FEWEST_SNAPSHOTS, search_changes
from netspace.stats.matrices import distance_matrix
from netspace.stats.periods import MAX_STEPS, Periodicity, check_test, search_period


@shared_parameters
def find_period(
    matrix: pd.DataFrame | ArrayLike,
    *,
    times: ArrayLike | None = None,
    neighbours: int = 5,
    permutations: int = 999,
    seed: int = 0,
    progress: bool = False,
) -> Periodicity:
    """Test whether the states of a series come back at regular intervals.

    A period is announced if its multiples hold more of the lags between nearest neighbours than
    the best candidate does in 95% of the permutations of time.

    Parameters
    ----------
    matrix : DataFrame or array of shape (n, n)
        The distances between successive steps. A row of NaN is a gap.
    times : array of n integers, optional
        Each row's step, if the rows are not successive.
    neighbours : int, default 5
        The nearest other steps to take for each.
    permutations : int, default 999
        The random orders to test the period against.
    $seed $progress

    Returns
    -------
    Periodicity

    Examples
    --------
    >>> phases = np.arange(60) % 6
    >>> find_period(abs(phases - phases[:, None])).period
    6
    """
    check_test(neighbours, permutations, seed)
    distances, steps, _ = _series(matrix, times)
    with progress_bar("testing for a period", 2 * (permutations + 1), progress) as advance:
        return search_period(distances, steps, neighbours, permutations, seed, advance)


@shared_parameters
def find_changes(
    matrix: pd.DataFrame | ArrayLike, *, times: ArrayLike | None = None, progress: bool = False
) -> pd.DataFrame:
    """Find where a series changes abruptly, and the steps that are unlike those around them.

    Persistence, a smooth drift and a switch that recurs regularly are no changes. About 5% or
    fewer of the series that have nothing else get any finding. Nothing is random.

    Parameters
    ----------
    matrix : DataFrame or array of shape (n, n)
        The distances between successive steps. A row of NaN is a gap.
    times : array of n integers, optional
        Each row's step, if the rows are not successive. The default is the matrix's index if that
        holds ascending integers, as that of `temporal` does.
    $progress

    Returns
    -------
    DataFrame
        A row for each finding, in order of time. `window` is its step, which for a change is the
        first of the new state, and `time` is its row's name. `kind` is "change" or "outlier", and
        `p_value` is adjusted for the whole search. ``attrs["note"]`` says why no test was possible,
        if none was.

    Examples
    --------
    >>> points = np.random.default_rng(0).normal(size=(40, 50))
    >>> points[25:] += 1
    >>> distances = np.linalg.norm(points - points[:, None], axis=2)
    >>> find_changes(distances)[["window", "kind"]]
       window    kind
    0      25  change
    """
    if times is None and isinstance(matrix, pd.DataFrame) and _counts_steps(matrix.index):
        times = matrix.index
    distances, steps, names = _series(matrix, times)
    if (np.diff(steps) < 0).any():
        order = np.argsort(steps)
        distances, steps, names = distances[np.ix_(order, order)], steps[order], names[order]
    with progress_bar("looking for changes", len(steps), progress) as advance:
        table = search_changes(distances, steps, advance)
    positions = table.pop("position").to_numpy()
    table.insert(0, "window", steps[positions])
    table.insert(1, "time", names[positions])
    shortage = f"the test needs {FEWEST_SNAPSHOTS} snapshots, and has {len(steps)}"
    table.attrs["note"] = shortage if len(steps) < FEWEST_SNAPSHOTS else ""
    return table


def _counts_steps(index: pd.Index[Any]) -> bool:
    """Numbers that never follow each other, such as Unix times or census years, are only names."""
    if index.dtype.kind not in "iu" or len(index) < 2:
        return False
    return bool(np.diff(index).min() == 1 and index[-1] - index[0] < MAX_STEPS)


def _series(matrix: Any, times: ArrayLike | None) -> tuple[Floats, Ints, pd.Index[Any]]:
    """The distances, steps and names of the rows that are no gaps."""
    table, kept = distance_matrix(matrix, empty_rows=True)
    rows = np.shape(matrix)[0]
    given = np.arange(rows) if times is None else np.asarray(times)
    require(
        given.shape == (rows,) and given.dtype.kind in "iu" and len(np.unique(given)) == rows,
        f"times must be {rows} different integers, one for each row",
    )
    steps = given.astype(np.int64)[kept]
    span = int(np.ptp(steps)) + 1 if len(steps) else 0
    require(span <= MAX_STEPS, f"the series has {span:,} steps, and the limit is {MAX_STEPS:,}")
    return table.to_numpy(), steps, table.index
