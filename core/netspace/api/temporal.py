"""From contacts or ready snapshots to their distances, their period and their changes."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
import pandas as pd

from netspace.api.changed_nodes import changed_nodes, first_nodes
from netspace.api.compare import command_text
from netspace.api.defaults import aligned_default, period_default
from netspace.api.inputs import Graphs, is_one_graph, load_dataset, note_input
from netspace.api.pairwise import pairwise
from netspace.api.snapshots import Timeline, from_contacts, from_dataset
from netspace.api.time_series import find_changes, find_period
from netspace.api.windows import TimeLike, WindowLike, parse_window
from netspace.common.docstrings import shared_parameters
from netspace.common.durations import Window, date_text
from netspace.common.errors import InputError, TooLarge, Undefined, require
from netspace.engine.backends import ExecutorLike
from netspace.engine.runner import StoreLike, running
from netspace.graph.graph import Graph
from netspace.io.contacts import Contacts, read_contacts
from netspace.plugins.binding import BoundDistance
from netspace.plugins.selection import DistanceLike, resolve_distance, resolve_distances
from netspace.stats.periods import Periodicity, check_test
from netspace.stats.significance import LEVEL

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from netspace.plots.style import Target

MAX_ALIGNED_BYTES = 50e9
"""A cubic aligned distance keeps an n×n array for each snapshot, on disk if need be."""
_DECIMALS = 12
"""Relabelled copies of a graph are about 1e-15 apart, which must not pass for a pattern."""
_LISTED = 20

log = logging.getLogger("netspace")


class _Compared(NamedTuple):
    """The snapshots as a distance saw them, and the distances between those that have any."""

    graphs: dict[int, Graph]
    matrix: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class TemporalAnalysis:
    """What `temporal` found. Printing it states the period and any changes.

    Attributes
    ----------
    distance : str
        The label of the distance that the period was tested with.
    window : Window
        Its `length` is in seconds if it is `timed`, and otherwise a count of its `unit`.
    windows : DataFrame
        A row for each window: `start`, `contacts`, `nodes`, `edges` and `largest_component`.
        Unix times also get a `date`. For ready snapshots, `start` is the name or the time.
    snapshots : dict of int to Graph
        By window, the graphs as the distance saw them.
    matrix : DataFrame
        The distances between the snapshots that have any, by window.
    periodicity : Periodicity
        The test, in steps of one window.
    changes : DataFrame
        As from `find_changes`, with each window's `time` and the five `nodes` that changed most.
    changed_nodes : DataFrame
        By `window` and `kind`, up to 50 rows of a `node` and its `share` of the difference.
    change_matrix : DataFrame
        The distances that the changes were found in. It is `matrix` if a distance was named.
    """

    distance: str
    window: Window
    windows: pd.DataFrame
    snapshots: dict[int, Graph]
    matrix: pd.DataFrame
    periodicity: Periodicity
    changes: pd.DataFrame
    changed_nodes: pd.DataFrame
    change_matrix: pd.DataFrame

    @property
    def period(self) -> timedelta | pd.DateOffset | float | None:
        """An offset for months, a plain number where no unit is known, or None for no period."""
        if self.periodicity.period is None:
            return None
        length = self.periodicity.period * self.window.length
        if self.window.unit == "month":
            return pd.DateOffset(months=int(length))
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
    def times(self) -> pd.Series[Any]:
        """When each window begins, as a date if one is known."""
        return _times(self.windows)

    @property
    def mostly_empty(self) -> bool:
        """Whether most windows have no snapshot."""
        return 2 * len(self.matrix) < len(self.windows)

    def plot(self, path: Target = None) -> Figure:
        """Draw the sizes, the distances, the changes and Z over time.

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

    @property
    def period_text(self) -> str:
        """The period, or why there is none, in one line."""
        found = self.periodicity
        if found.period is None:
            why = found.note or f"p = {found.p_value:.3g}"
            if self.mostly_empty and not found.note:
                why += ", in the snapshots' structure (empty windows are no evidence)"
            return f"no period found with {self.distance}: {why}"
        windows = "" if self.window.unit == "snapshot" else f" ({found.period:,} windows)"
        return (
            f"period: {self.window.text(found.period)}{windows} "
            f"with {self.distance}, p = {found.p_value:.3g}"
        )

    @property
    def changes_text(self) -> str:
        """A line for each of the clearest changes and outliers, or one to say there are none."""
        label, note = self.change_matrix.attrs["distance"], self.changes.attrs["note"]
        if self.changes.empty:
            return f"no abrupt change found with {label}" + (f": {note}" if note else "")
        lines = [
            f"{row.kind} at {date_text(row.time)} (window {row.window}) with {label}, "
            f"p = {row.p_value:.2g}; most at the nodes {row.nodes}"
            for row in self.changes.nsmallest(_LISTED, "p_value").sort_index().itertuples()
        ]
        if unlisted := len(self.changes) - len(lines):
            lines.append(f"and {unlisted:,} less clear ones, which the table of changes has")
        return "\n".join(lines)

    def __repr__(self) -> str:
        windows = f"{len(self.windows):,} windows of {self.window.text()}"
        changes = f"; changes and outliers: {len(self.changes):,}" if len(self.changes) else ""
        return f"<TemporalAnalysis of {windows}; {self.period_text}{changes}>"

    def __str__(self) -> str:
        return self.period_text + (f"\n{self.changes_text}" if len(self.changes) else "")


@shared_parameters
def temporal(
    contacts: Contacts | pd.DataFrame | str | os.PathLike[str] | Iterable[Any],
    window: WindowLike | None = None,
    distance: DistanceLike | None = None,
    *,
    snapshots: bool = False,
    time: str | None = None,
    start: TimeLike | None = None,
    end: TimeLike | None = None,
    directed: bool = False,
    counts: bool = False,
    weight: str | int | None = None,
    unweighted: bool = False,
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
    """Compare every two snapshots of a network, and look for a period and for changes.

    Parameters
    ----------
    contacts : path, DataFrame, rows, Contacts or graphs
        What `read_contacts` takes or returns, or for ready snapshots what `load_dataset` takes.
    window : str, timedelta or float, optional
        What to cut contacts into: a length such as ``"1h"`` or a `pandas.Timedelta`, a calendar's
        ``"day"``, ``"week"``, ``"month"`` or ``"year"``, or a number in the times' own units.
    distance : str, Distance or function, optional
        For both tests. By default the period is tested with ``"SGD"``, and the changes with an
        aligned distance: ``"JAC"``, or ``"COR"`` if weights are signed. Where there are weights,
        the period is tested with both.
    snapshots : bool, default False
        The files are ready snapshots, as graph objects always are. Names that differ only in their
        numbers are put in natural order, and others keep theirs.
    time : str, optional
        The column of times, in the contacts or in the table of a `Dataset` of snapshots.
    start, end : str, date or float, optional
        Keep the contacts from `start` to before `end`, given as dates or in the times' own units.
        For ready snapshots, the first and the last to keep.
    directed : bool, default False
        Keep each contact's direction.
    counts : bool, default False
        Weight each edge by the number of its contacts in the window, whatever their own weights.
    weight, unweighted
        As in `read_contacts`, for contacts that have yet to be read.
    neighbours : int, default 5
        The nearest snapshots to take for each.
    permutations : int, default 999
        The random orders to test the period against.
    $seed $db $jobs $executor $max_nodes $progress $options

    Returns
    -------
    TemporalAnalysis
        With the `period`, the `changes`, the tables behind them, and a `plot`.

    See Also
    --------
    find_period, find_changes : The two tests, on any distance matrix.

    Examples
    --------
    >>> rows = [("hub", f"n{i}", 3600 * hour) for hour in range(48) for i in range(1 + hour % 4)]
    >>> print(temporal(rows, "1h", "degree"))
    period: 4 hours (4 windows) with DJS, p = 0.001
    """
    named = None if distance is None else resolve_distance(distance, max_nodes=max_nodes, **options)
    require(
        named or options.keys() <= {"approximate"},
        f"{', '.join(options)}: an option of a distance needs `distance=`",
    )
    check_test(neighbours, permutations, seed)
    if named and counts:
        require(
            named.definition.weights, f"{named.label} ignores weights, so `counts=True` has no use"
        )

    is_ready = snapshots or _holds_graphs(contacts)
    require(
        (weight is None and not unweighted) or not (is_ready or isinstance(contacts, Contacts)),
        "`weight=` and `unweighted=` apply only to contacts that have yet to be read",
    )

    command = command_text("temporal", [named]) if named else "temporal"
    with running(command, db, jobs, executor, progress) as runner:
        if is_ready:
            require(
                window is None and not directed and not counts,
                "`window=`, `directed=` and `counts=` are for contacts, and these are snapshots",
            )
            dataset = load_dataset(cast(Graphs, contacts))
            note_input(dataset)
            timeline = from_dataset(dataset, time, start, end)
        else:
            if window is None:
                raise InputError("give `window=` to cut contacts, or `snapshots=True`")
            length = parse_window(window)
            if not isinstance(contacts, Contacts):
                contacts = read_contacts(
                    contacts, time=time, weight=weight, unweighted=unweighted or counts
                )
            timeline = from_contacts(contacts, length, start, end, directed=directed, counts=counts)
            if named:
                _check_signs(named, timeline)
        if named:
            for_changes = _compare(timeline, named)
            for_period = [for_changes]
        elif timeline.has_skewed_weights():
            timeline = timeline.with_log_weights()
            for_changes, for_period = _compare_by_default(timeline, max_nodes, options)
            for_changes.matrix.attrs["distance"] += " of log weights"
        else:
            for_changes, for_period = _compare_by_default(timeline, max_nodes, options)
        shown = runner.progress

    (graphs, matrix), periodicity = _period(for_period, neighbours, permutations, seed, shown)
    change_matrix = for_changes.matrix
    changes = _changes(timeline, change_matrix, shown)
    shares = changed_nodes(timeline, changes)
    changes["nodes"] = first_nodes(changes, shares)
    return TemporalAnalysis(
        matrix.attrs["distance"],
        timeline.window,
        timeline.table,
        graphs,
        matrix,
        periodicity,
        changes,
        shares,
        change_matrix,
    )


def _holds_graphs(given: object) -> bool:
    if isinstance(given, list | tuple) and given:
        return is_one_graph(given[0]) or getattr(given[0], "ndim", None) == 2
    return isinstance(given, Mapping) or getattr(given, "ndim", None) == 3


def _times(windows: pd.DataFrame) -> pd.Series[Any]:
    return windows["date" if "date" in windows else "start"]


def _period(
    candidates: list[_Compared], neighbours: int, permutations: int, seed: int, progress: bool
) -> tuple[_Compared, Periodicity]:
    """The distance with the clearest period, and its test, adjusted for having tried the others."""
    permutations = max(permutations, round(len(candidates) / LEVEL) - 1)
    tests = [
        find_period(
            matrix.round(_DECIMALS),
            times=matrix.index,
            neighbours=neighbours,
            permutations=permutations,
            seed=seed,
            progress=progress,
        )
        for _, matrix in candidates
    ]
    possible = [position for position, test in enumerate(tests) if not test.note] or [0]
    best = min(possible, key=lambda position: tests[position].p_value)
    p_value = min(1.0, len(possible) * tests[best].p_value)
    period = tests[best].period if p_value <= LEVEL else None
    return candidates[best], replace(tests[best], period=period, p_value=p_value)


def _changes(timeline: Timeline, matrix: pd.DataFrame, progress: bool) -> pd.DataFrame:
    uneven = timeline.uneven_times
    times = matrix.index if uneven is None else uneven.loc[matrix.index]
    changes = find_changes(matrix, times=times, progress=progress)
    changes["window"] = changes["time"]  # the matrix's rows are named by their windows
    changes["time"] = _times(timeline.table)[changes["window"]].to_numpy()
    # A window that the data begins or ends in is small for that reason alone.
    cut_short = (changes["kind"] == "outlier") & changes["window"].isin(timeline.partial)
    return changes[~cut_short].reset_index(drop=True)


def _compare(timeline: Timeline, distance: BoundDistance) -> _Compared:
    graphs = timeline.as_seen_by(distance)
    if distance.max_nodes is None:
        _check_size(distance, timeline.nodes.n, len(graphs))
    matrix = pairwise(graphs, distance, undefined="drop")
    if dropped := len(graphs) - len(matrix):
        log.warning(f"windows that have no {distance.label} and count as empty: {dropped:,}")
    return _Compared(graphs, matrix)


def _compare_by_default(
    timeline: Timeline, max_nodes: int | None, options: dict[str, Any]
) -> tuple[_Compared, list[_Compared]]:
    """For the changes and for the period. Unaligned distances mostly follow the snapshots' size."""
    defaults = [aligned_default(timeline.graphs.values())[0], period_default()]
    aligned, unaligned = resolve_distances(defaults, max_nodes=max_nodes, **options)
    for_changes = _compare(timeline, aligned)
    try:
        for_period = [_compare(timeline, unaligned)]
    except (TooLarge, Undefined):
        log.info(f"these snapshots have no {unaligned.label}, so {aligned.label} tests the period")
        return for_changes, [for_changes]
    if timeline.weighted and not unaligned.definition.weights:  # a rhythm may be in them alone
        log.info(f"{aligned.label} uses the weights, so the period is tested with it too")
        for_period.append(for_changes)
    return for_changes, for_period


def _check_signs(bound: BoundDistance, timeline: Timeline) -> None:
    """Contacts have no `negative=`, which is what the distance's own refusal would advise."""
    if bound.definition.weights and not bound.definition.signed:
        graphs = timeline.graphs.values()
        require(
            all(graph.edge_weights.min() >= 0 for graph in graphs),
            f"{bound.label} is undefined on negative weights: give `unweighted=True`, or "
            f'`distance="{aligned_default(graphs)[0].name}"`',
        )


def _check_size(bound: BoundDistance, nodes: int, snapshots: int) -> None:
    if not bound.aligned or bound.definition.cost != "cubic":
        return
    size = 8 * nodes**2 * snapshots
    require(
        size <= MAX_ALIGNED_BYTES,
        f"{bound.label} puts all {nodes:,} nodes in each of {snapshots:,} snapshots, which takes "
        f"{size / 1e9:,.0f} GB: choose a distance that is not aligned, or insist with `max_nodes=`",
    )
