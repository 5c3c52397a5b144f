"""From contacts to snapshots, their distances and their period (Shimada et al., V and VI)."""

from __future__ import annotations

import logging
from dataclasses import dataclass, field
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


@dataclass(frozen=True, eq=False)
class TemporalAnalysis:
    """What `temporal` found. Printing it states the period."""

    distance: str
    window: Window
    windows: pd.DataFrame = field(repr=False)
    """A row for each window: `start`, `contacts`, `nodes`, `edges` and `largest_component`."""
    snapshots: dict[int, Graph] = field(repr=False)
    """By window, the graphs as the distance saw them."""
    matrix: pd.DataFrame = field(repr=False)
    """The distances between the snapshots that have any, by window."""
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
        return 2 * len(self.matrix) < len(self.windows)

    def plot(self, path: Target = None) -> Figure:
        """Sizes, distances and Z over time, saved to `path` if there is one."""
        from netspace.plots.temporal import plot_temporal

        return plot_temporal(self, path)

    def __str__(self) -> str:
        found = self.periodicity
        if found.period is None:
            scope = ", in the snapshots' structure (empty windows are no evidence)"
            why = found.note or f"p = {found.p_value:.3g}{scope * self.mostly_empty}"
            return f"no period found with {self.distance}: {why}"
        return (
            f"period: {self.window.text(found.period)} ({found.period:,} windows) "
            f"with {self.distance}, p = {found.p_value:.3g}"
        )


def temporal(
    contacts: Any,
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

    `contacts` is what `read_contacts` takes, or what it returns. `window` is a length such as
    "1h", or a bare number in the times' own units. Snapshots are undirected and unweighted, unless
    they are `directed` or are weighted by the `counts` of contacts. `options` are the distance's.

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
    assumed = "; times are taken as seconds (see `time_unit=`)" * (
        length.timed and not contacts.unit
    )
    log.info(
        f"windows of {length.text()}: {len(windows):,}, with contacts in {len(active):,}{assumed}"
    )

    snapshots = as_seen_by(bound, active, contacts)
    matrix = pairwise(
        snapshots, bound, undefined="drop", db=db, jobs=jobs, executor=executor,
        progress=progress,
    )  # fmt: skip
    if dropped := len(snapshots) - len(matrix):
        log.warning(f"windows that have no {bound.label} and count as empty: {dropped:,}")
    periodicity = find_period(
        matrix.round(_DECIMALS), times=matrix.index, neighbours=neighbours,
        permutations=permutations, seed=seed,
    )  # fmt: skip
    return TemporalAnalysis(bound.label, length, windows, snapshots, matrix, periodicity)


def _check_size(bound: BoundDistance, nodes: int, snapshots: int) -> None:
    size = 8 * nodes**2 * snapshots * (bound.aligned and bound.definition.cost == "cubic")
    require(
        size <= MAX_ALIGNED_BYTES,
        f"{bound.label} puts all {nodes:,} nodes in each of {snapshots:,} snapshots, which takes "
        f"{size / 1e9:,.0f} GB: choose a distance that is not aligned, or insist with `max_nodes=`",
    )


def _starts(contacts: Contacts, window: Window, count: int) -> Any:
    """When each window begins, in the terms of the file."""
    starts = contacts.times[0] + np.arange(count) * window.length / (contacts.unit or 1)
    return (
        pd.to_datetime((starts * 1e6).round().astype(np.int64), unit="us")
        if contacts.dated
        else starts
    )
