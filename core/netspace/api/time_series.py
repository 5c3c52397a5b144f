"""Periods and changes in any series, given the distances between its steps."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from netspace.common.arrays import Array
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
        Each row's step, if the rows are not successive. The default is the matrix's index if that
        counts steps, as that of `temporal` does.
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
    table, kept = distance_matrix(matrix, empty_rows=True)
    given = _steps(matrix) if times is None else _checked(times, matrix, "iu", "integers")
    steps = given[kept].astype(np.int64)
    span = int(np.ptp(steps)) + 1 if len(steps) else 0
    require(span <= MAX_STEPS, f"the series has {span:,} steps, and the limit is {MAX_STEPS:,}")
    with progress_bar("testing for a period", 2 * (permutations + 1), progress) as advance:
        return search_period(table.to_numpy(), steps, neighbours, permutations, seed, advance)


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
    times : array of n numbers or dates, optional
        Each row's time, if the rows are not evenly spaced. The default is the matrix's index if
        that holds ascending numbers or dates, as that of `temporal` does.
    $progress

    Returns
    -------
    DataFrame
        A row for each finding, in order of time. A change is placed at the first row of the new
        state. `window` is that row's step, which is its position unless `times` are integers or
        the index counts steps, and `time` is its name. `kind` is "change" or "outlier", and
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
    table, kept = distance_matrix(matrix, empty_rows=True)
    given = _times(matrix) if times is None else _checked(times, matrix, "iufM", "numbers or dates")
    steps = given if times is not None and given.dtype.kind in "iu" else _steps(matrix)
    if (given[1:] < given[:-1]).any():
        order = np.argsort(given[kept])
        table, kept = table.iloc[order, order], kept[order]
    with progress_bar("looking for changes", len(kept), progress) as advance:
        found = search_changes(table.to_numpy(), given[kept].astype(float), advance)
    positions = found.pop("position").to_numpy()
    found.insert(0, "window", steps[kept[positions]])
    found.insert(1, "time", table.index[positions])
    shortage = f"the test needs {FEWEST_SNAPSHOTS} snapshots, and has {len(kept)}"
    found.attrs["note"] = shortage if len(kept) < FEWEST_SNAPSHOTS else ""
    return found


def _times(matrix: Any) -> Array:
    """The index if it holds ascending numbers or dates, and otherwise the rows' positions."""
    if isinstance(matrix, pd.DataFrame):
        index = matrix.index
        if index.dtype.kind in "iufM" and index.is_monotonic_increasing and index.is_unique:
            return _as_array(index)
    return np.arange(len(matrix))


def _as_array(times: Any) -> Array:
    """Dates of any kind become NumPy's, in UTC."""
    series = pd.Series(times)
    return np.asarray(series, dtype="datetime64[us]" if series.dtype.kind == "M" else None)


def _steps(matrix: Any) -> Array:
    times = _times(matrix)
    return times if _counts_steps(times) else np.arange(len(times))


def _counts_steps(times: Array) -> bool:
    """Integers that never follow each other, such as Unix times or census years, do not."""
    if times.dtype.kind not in "iu" or len(times) < 2:
        return False
    return bool(np.diff(times).min() == 1 and times[-1] - times[0] < MAX_STEPS)


def _checked(times: ArrayLike, matrix: Any, kinds: str, what: str) -> Array:
    """The times as an array, one for each row, of one of these kinds of NumPy type."""
    given = _as_array(times)
    require(
        given.dtype.kind in kinds
        and np.isfinite(given).all()
        and len(np.unique(given)) == len(given) == len(matrix),
        f"times must be {len(matrix)} different {what}, one for each row",
    )
    return given
