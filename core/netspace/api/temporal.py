"""From contacts to snapshots, their distances and their period (Shimada et al., V and VI)."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from netspace.api.pairwise import pairwise
from netspace.api.snapshots import (
    WindowLike,
    as_seen_by,
    cut,
    fitted,
    parse_window,
    sizes,
    window_numbers,
)
from netspace.common.docstrings import shared_parameters
from netspace.common.durations import Window
from netspace.common.errors import require
from netspace.engine.backends import ExecutorLike
from netspace.engine.runner import StoreLike
from netspace.graph.graph import Graph
from netspace.io.contacts import Contacts, read_contacts
from netspace.plugins.binding import BoundDistance
from netspace.plugins.selection import DistanceLike, resolve_distance
from netspace.stats.periods import Periodicity, check_test, find_period

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from netspace.plots.style import Target

MAX_ALIGNED_BYTES = 50e9
"""A cubic aligned distance keeps an n×n array for each snapshot, on disk if need be."""
_DECIMALS = 12
"""Relabelled copies of a graph are about 1e-15 apart, which must not pass for a pattern."""

log = logging.getLogger("netspace")


@dataclass(frozen=True, eq=False, repr=False)
class TemporalAnalysis:
    """What `temporal` found. Printing it states the period.

    Attributes
    ----------
    distance : str
        The distance's label.
    window : Window
        Its `length` is in seconds if it is `timed`, and otherwise in the contacts' own units.
    windows : DataFrame
        A row for each window: `start`, `contacts`, `nodes`, `edges` and `largest_component`.
    snapshots : dict of int to Graph
        By window, the graphs as the distance saw them.
    matrix : DataFrame
        The distances between the snapshots that have any, by window.
    periodicity : Periodicity
        The test, in steps of one window.
    """

    distance: str
    window: Window
    windows: pd.DataFrame
    snapshots: dict[int, Graph]
    matrix: pd.DataFrame
    periodicity: Periodicity

    @property
    def period(self) -> timedelta | float | None:
        """A plain number if the times have no known unit, and None if there is no period."""
        if self.periodicity.period is None:
            return None
        length = self.periodicity.period * self.window.length
        return timedelta(seconds=length) if self.window.timed else length

    @property
    def lags(self) -> pd.DataFrame:
        """The `count` of nearest neighbours and its `z`, for each `lag` in windows."""
        return self.periodicity.lags

    @property
    def consecutive(self) -> pd.Series[float]:
        """Each window's distance from the one before, or NaN if either has no snapshot."""
        adjacent = np.diff(self.matrix.index) == 1
        steps = self.matrix.to_numpy().diagonal(1)[adjacent]
        return pd.Series(steps, self.matrix.index[1:][adjacent], float).reindex(self.windows.index)

    @property
    def mostly_empty(self) -> bool:
        """Whether most windows have no snapshot."""
        return 2 * len(self.matrix) < len(self.windows)

    def plot(self, path: Target = None) -> Figure:
        """Draw the sizes, the distances and Z over time.

        Parameters
        ----------
        path : str or path, optional
            A .png, .svg or .pdf file to save the figure to.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from netspace.plots.temporal import plot_temporal

        return plot_temporal(self, path)

    def __repr__(self) -> str:
        return (
            f"<TemporalAnalysis of {len(self.windows):,} windows of {self.window.text()}; {self}>"
        )

    def __str__(self) -> str:
        found = self.periodicity
        if found.period is None:
            why = found.note or f"p = {found.p_value:.3g}"
            if self.mostly_empty and not found.note:
                why += ", in the snapshots' structure (empty windows are no evidence)"
            return f"no period found with {self.distance}: {why}"
        return (
            f"period: {self.window.text(found.period)} ({found.period:,} windows) "
            f"with {self.distance}, p = {found.p_value:.3g}"
        )


@shared_parameters
def temporal(
    contacts: Contacts | pd.DataFrame | str | os.PathLike[str] | Iterable[Any],
    window: WindowLike,
    distance: DistanceLike,
    *,
    directed: bool = False,
    counts: bool = False,
    neighbours: int = 5,
    permutations: int = 999,
    seed: int = 0,
    db: StoreLike | None = None,
    jobs: int | None = None,
    executor: ExecutorLike | None = None,
    max_nodes: int | None = None,
    progress: bool = False,
    **options: Any,
) -> TemporalAnalysis:
    """Cut contacts into snapshots, compare every two, and test for a period as `find_period` does.

    Parameters
    ----------
    contacts : path, DataFrame, rows or Contacts
        What `read_contacts` takes, or what it returns.
    window : str, timedelta or float
        A length such as ``"1h"`` or a `pandas.Timedelta`, or a number in the times' own units.
    $distance
    directed : bool, default False
        Keep each contact's direction.
    counts : bool, default False
        Weight each edge by its contacts in the window.
    neighbours : int, default 5
        The nearest snapshots to take for each.
    permutations : int, default 999
        The random orders to test the period against.
    $seed $db $jobs $executor $max_nodes $progress $options

    Returns
    -------
    TemporalAnalysis
        With the `period`, the tables behind it, and a `plot`.

    Examples
    --------
    >>> rows = [("hub", f"n{i}", 3600 * hour) for hour in range(48) for i in range(1 + hour % 4)]
    >>> print(temporal(rows, "1h", "degree"))
    period: 4 hours (4 windows) with DJS, p = 0.001
    """
    bound = resolve_distance(distance, max_nodes=max_nodes, **options)
    length = parse_window(window)
    check_test(neighbours, permutations, seed)
    require(
        bound.definition.weights or not counts,
        f"{bound.label} ignores weights, so `counts=True` has no use",
    )
    contacts = contacts if isinstance(contacts, Contacts) else read_contacts(contacts)
    length = fitted(length, contacts)
    numbers = window_numbers(contacts, length)
    active = cut(contacts, numbers, directed=directed, counts=counts)
    if bound.max_nodes is None:
        _check_size(bound, len(contacts.labels), len(active))
    windows = sizes(active, numbers)
    windows.insert(0, "start", _starts(contacts, length, len(windows)))
    summary = f"windows of {length.text()}: {len(windows):,}, with contacts in {len(active):,}"
    if length.timed and not contacts.unit:
        summary += "; times are taken as seconds (see `time_unit=`)"
    log.info(summary)

    snapshots = as_seen_by(bound, active, contacts)
    matrix = pairwise(
        snapshots,
        bound,
        undefined="drop",
        db=db,
        jobs=jobs,
        executor=executor,
        progress=progress,
    )
    if dropped := len(snapshots) - len(matrix):
        log.warning(f"windows that have no {bound.label} and count as empty: {dropped:,}")
    periodicity = find_period(
        matrix.round(_DECIMALS),
        times=matrix.index,
        neighbours=neighbours,
        permutations=permutations,
        seed=seed,
    )
    return TemporalAnalysis(bound.label, length, windows, snapshots, matrix, periodicity)


def _check_size(bound: BoundDistance, nodes: int, snapshots: int) -> None:
    if not bound.aligned or bound.definition.cost != "cubic":
        return
    size = 8 * nodes**2 * snapshots
    require(
        size <= MAX_ALIGNED_BYTES,
        f"{bound.label} puts all {nodes:,} nodes in each of {snapshots:,} snapshots, which takes "
        f"{size / 1e9:,.0f} GB: choose a distance that is not aligned, or insist with `max_nodes=`",
    )


def _starts(contacts: Contacts, window: Window, count: int) -> Any:
    """When each window begins, in the terms of the file."""
    starts = contacts.times[0] + np.arange(count) * window.length / (contacts.unit or 1)
    if contacts.dated:
        return pd.to_datetime((starts * 1e6).round().astype(np.int64), unit="us")
    return starts
