"""A series of snapshots, cut from contacts or ready, and the part of them that a distance sees."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from netspace.api import windows
from netspace.api.dated_names import dates_in
from netspace.api.windows import TimeLike
from netspace.common.arrays import Floats, Ints, run_starts
from netspace.common.durations import Window, date_text
from netspace.common.errors import require, unknown
from netspace.common.notation import some_of
from netspace.engine.metrics import NEARLY_COMPLETE
from netspace.graph.alignment import align
from netspace.graph.dataset import Dataset
from netspace.graph.graph import Graph
from netspace.graph.preparation import largest_component
from netspace.io.contacts import Contacts
from netspace.io.sources import natural_order
from netspace.plugins.binding import BoundDistance
from netspace.stats.periods import MAX_STEPS

MAX_SNAPSHOTS = 20_000
"""More than two years of hours. Their matrix is 3.2 GB."""

_DIGITS = re.compile(r"\d+")
_DECIMAL = re.compile(r"(?:(?<!\w)-)?\d+(?:\.\d+)?")
_COUNT_AND_YEAR = re.compile(r"\D*(\d\d?)[-_. ]((?:19|20)\d\d)\D*")
_YEAR_LAST = re.compile(r"\D*(\d\d?[-_.]){2}(19|20)\d\d\D*")
_SORTED_BY_CHANCE = 6
"""So few names may be in alphabetical order by chance, and are too few for either test."""
_NEARLY_WHOLE = 0.9
_LEAST_EFFECTIVE_SHARE = 0.25
"""Weights are skewed if they count for no more than this share of as many equal ones would."""
_BY_TABLE = "give their times in a column of a table, and name it with `time=`"

log = logging.getLogger("netspace")


@dataclass(frozen=True)
class Timeline:
    """The graphs of the windows that have edges, and a row for every window."""

    window: Window
    graphs: dict[int, Graph]
    table: pd.DataFrame
    nodes: Graph
    """Every node, and no edge."""
    partial: Collection[int] = ()
    """The windows that the data covers only in part."""
    uneven_times: pd.Series[float] | None = None
    """Each window's time as a number, if the windows are not evenly spaced."""

    @property
    def weighted(self) -> bool:
        return any(graph.weighted for graph in self.graphs.values())

    def has_skewed_weights(self) -> bool:
        """Whether a few heavy edges, as of sums of money, would hide what all the others do."""
        weights = [graph.edge_weights for graph in self.graphs.values()]
        if any(own.min() < 0 for own in weights):
            return False
        effective_shares = [own.mean() ** 2 / np.mean(own**2) for own in weights]
        return bool(np.median(effective_shares) < _LEAST_EFFECTIVE_SHARE)

    def with_log_weights(self) -> Timeline:
        """Each weight w becomes log(1 + w / median), with one median for all snapshots."""
        median = np.median(np.concatenate([graph.edge_weights for graph in self.graphs.values()]))
        graphs = {
            window: graph.with_edges(*graph.ends, np.log1p(graph.edge_weights / median))
            for window, graph in self.graphs.items()
        }
        return replace(self, graphs=graphs)

    def as_seen_by(self, distance: BoundDistance) -> dict[int, Graph]:
        """On every node for an aligned distance, and connected for one that needs that."""
        graphs = self.graphs
        # A small snapshot or component is often complete, and with weights would have no value.
        if self.weighted and not distance.definition.weights and not self._nearly_complete():
            log.info(f"{distance.label}: weights ignored")
            graphs = {window: graph.as_unweighted() for window, graph in graphs.items()}
        if distance.aligned:
            return {window: graph.on_nodes_of(self.nodes) for window, graph in graphs.items()}
        if distance.definition.connected:
            if not distance.definition.direction:  # or arcs that it cannot see would break ties
                graphs = {window: graph.as_undirected() for window, graph in graphs.items()}
            return {window: largest_component(graph) for window, graph in graphs.items()}
        return graphs

    def _nearly_complete(self) -> bool:
        densities = [graph.on_nodes_of(self.nodes).density for graph in self.graphs.values()]
        return bool(np.median(densities) >= NEARLY_COMPLETE)


def from_contacts(
    contacts: Contacts,
    window: Window,
    start: TimeLike | None,
    end: TimeLike | None,
    *,
    directed: bool,
    counts: bool,
) -> Timeline:
    """Cut contacts into windows."""
    window = windows.fitted(window, contacts)
    first = windows.own_time(start, "start", contacts)
    last = windows.own_time(end, "end", contacts)
    contacts = windows.between(contacts, first, last)
    numbers, bounds = windows.assign_windows(contacts, window, first)
    graphs = _cut(contacts, numbers, directed=directed, counts=counts)

    table = _sizes(graphs, len(bounds) - 1)
    table.insert(0, "contacts", np.bincount(numbers))
    table.insert(0, "start", bounds[:-1])
    summary = f"windows of {window.text()}: {len(table):,}, with contacts in {len(graphs):,}"
    if contacts.dated:
        table["start"] = windows.as_dates(bounds[:-1], contacts)
    elif windows.has_dates(contacts):
        table["date"] = windows.as_dates(bounds[:-1], contacts)
        summary += f"; the times are taken as Unix times, from {date_text(table['date'][0])} UTC"
    elif window.timed and not contacts.unit:
        summary += "; times are taken as seconds (see `time_unit=`)"
    log.info(summary)

    covered = np.diff(bounds.clip(contacts.times[0], contacts.times[-1])) / np.diff(bounds)
    partial = np.flatnonzero(covered < _NEARLY_WHOLE).tolist()
    return Timeline(window, graphs, table, Graph.from_edges(contacts.labels, [], []), partial)


def _cut(contacts: Contacts, numbers: Ints, *, directed: bool, counts: bool) -> dict[int, Graph]:
    """The graph on the active nodes of each window that has any."""
    proper = contacts.ends[0] != contacts.ends[1]
    require(proper.any(), "every contact is of a node with itself")
    ends, numbers = contacts.ends[:, proper], numbers[proper]
    weights = np.ones(len(contacts)) if counts else contacts.weights
    if not directed:  # so that the weights of the two directions add up
        ends = np.sort(ends, axis=0)
    starts = np.flatnonzero(run_starts(numbers))
    require(
        len(starts) <= MAX_SNAPSHOTS,
        f"{len(starts):,} windows hold contacts, and the limit is {MAX_SNAPSHOTS:,}: "
        "give a longer `window=`",
    )
    weights = None if weights is None else weights[proper]
    graphs = {}
    for start, stop in pairwise([*starts, len(numbers)]):
        active, positions = np.unique(ends[:, start:stop], return_inverse=True)
        sources, targets = positions.reshape(2, -1)
        own = None if weights is None else weights[start:stop]
        graph = Graph.from_edges(contacts.labels[active], sources, targets, own, directed=directed)
        if graph.m:  # weights may add up to 0
            graphs[int(numbers[start])] = graph
    require(graphs, "no window has an edge, since the weights are 0")
    return graphs


def from_dataset(
    dataset: Dataset, time: str | None, start: TimeLike | None, end: TimeLike | None
) -> Timeline:
    """Put ready snapshots in order. One without edges is an empty window."""
    times = _times_in_column(dataset, time) if time else _names_in_order(list(dataset))
    times = times.iloc[_position(times, start, 0) : _position(times, end, len(times)) + 1]
    require(len(times), "`end=` is before `start=`")
    require(
        len(times) <= MAX_SNAPSHOTS,
        f"there are {len(times):,} snapshots, and the limit is {MAX_SNAPSHOTS:,}",
    )
    numbers = _as_numbers(times)
    steps, uneven_times = _whole_steps(numbers), None
    if steps is None:
        steps, uneven_times = np.arange(len(times)), pd.Series(numbers)
    members = [dataset[name] for name in times.index]
    graphs = {step: graph for step, graph in zip(steps.tolist(), members, strict=True) if graph.m}
    require(graphs, "no snapshot has an edge")

    table = _sizes(graphs, steps[-1] + 1)
    starts = pd.Series(times.to_numpy(), steps)
    table.insert(0, "start", starts if len(steps) == len(table) else starts.astype(object))
    summary = f"{len(times):,} snapshots, in the order {some_of(list(map(date_text, times)))}"
    if missing := len(table) - len(times):
        summary += f"; their times skip {missing:,}, which count as empty"
    if uneven_times is not None:
        summary += "; their uneven spacing is allowed for in the search for changes"
    log.info(summary)
    nodes = Graph.from_edges(align(members, "union")[0].labels, [], [])
    window = Window(1, timed=False, unit="snapshot")
    return Timeline(window, graphs, table, nodes, uneven_times=uneven_times)


def _names_in_order(names: list[Any]) -> pd.Series[Any]:
    """By their dates, or their numbers if they differ in nothing else, or as they were given."""
    dates = dates_in(list(map(str, names)))
    if dates is not None and dates.is_unique:
        names = [names[position] for position in dates.argsort()]
    elif len({_DECIMAL.sub("0", str(name)) for name in names}) == 1:
        names = _by_numbers(names) if isinstance(names[0], str) else sorted(names)
    elif len(names) > 2 and _only_alphabetical(list(map(str, names))):
        require(
            len(names) <= _SORTED_BY_CHANCE,
            f"{some_of(names, 3)} are in alphabetical order, which need not be that of time: "
            f"number them, or {_BY_TABLE}",
        )
        log.warning(f"the snapshots are in alphabetical order. If that is wrong, {_BY_TABLE}")
    return pd.Series(names, pd.Index(names, tupleize_cols=False))


def _only_alphabetical(names: list[str]) -> bool:
    """Whether names are sorted as by a folder or a shell, and have no order of their own."""
    if names not in (sorted(names), sorted(names, key=natural_order)):
        return False
    numbers = [list(map(int, _DIGITS.findall(name))) for name in names]
    is_numbered = all(earlier < later for earlier, later in pairwise(numbers))
    is_lettered = len({name[:-1] for name in names}) == 1
    return not (is_numbered or is_lettered)


def _by_numbers(names: list[str]) -> list[str]:
    """Refuses 01-02-2024, and 0.5 beside 0.25, which natural order would get wrong."""
    if all(map(_COUNT_AND_YEAR.fullmatch, names)):  # as week5_2024
        return sorted(names, key=lambda name: list(map(int, _DIGITS.findall(name)))[::-1])
    ordered = sorted(names, key=lambda name: list(map(int, _DIGITS.findall(name))))
    as_decimals = sorted(names, key=lambda name: list(map(float, _DECIMAL.findall(name))))
    require(
        ordered == as_decimals and not all(map(_YEAR_LAST.fullmatch, names)),
        f"the order of {some_of(names, 3)} is open to doubt: {_BY_TABLE}",
    )
    return ordered


def _times_in_column(dataset: Dataset, column: str) -> pd.Series[Any]:
    times = dataset.column(column)
    lacking = list(times.index[times.isna()])
    require(not lacking, f"the column {column!r} has no time for {some_of(lacking)}")
    if times.dtype.kind not in "iufM":
        times = pd.to_datetime(times, format="ISO8601", errors="coerce", utc=True)
        require(times.notna().all(), f"{column!r} must hold numbers, or dates such as 2024-01-31")
        times = times.dt.tz_localize(None)
    shared = list(times.index[times.duplicated(keep=False)])
    require(not shared, f"each snapshot needs its own time in {column!r}, unlike {some_of(shared)}")
    return times.sort_values()


def _position(times: pd.Series[Any], given: TimeLike | None, default: int) -> int:
    """That of the snapshot with this name or time."""
    if given is None:
        return default
    texts = list(map(date_text, times))
    for known in (texts, list(map(str, times.index))):
        if date_text(given) in known:
            return known.index(date_text(given))
    raise unknown("snapshot", date_text(given), texts)


def _as_numbers(times: pd.Series[Any]) -> Floats:
    """The times, or the dates or the one varying number in the names, or else the positions."""
    texts = list(map(date_text, times))
    dates = pd.DatetimeIndex(times) if times.dtype.kind == "M" else dates_in(texts)
    if dates is not None:
        months = (12 * dates.year + dates.month).to_numpy(float)
        same_day = dates.day.nunique() == 1 or dates.is_month_end.all()
        seconds = (dates - dates[0]).total_seconds().to_numpy()
        numbers = months if same_day and np.diff(months).all() else seconds
    elif times.dtype.kind in "iuf":
        numbers = times.to_numpy(float)
    else:
        found = pd.DataFrame(map(_DECIMAL.findall, texts)).astype(float)
        varying = found.loc[:, found.nunique() > 1]
        numbers = varying.to_numpy().ravel()
    are_times = len(numbers) == len(times) and (np.diff(numbers) > 0).all()
    return np.asarray(numbers if are_times else range(len(times)), dtype=float)


def _whole_steps(times: Floats) -> Ints | None:
    """Each snapshot's step, if the times are evenly spaced but for a few that are missing."""
    if len(times) < 3:
        return np.arange(len(times))
    intervals = np.diff(times) / np.median(np.diff(times))
    whole = intervals.round()
    is_regular = np.allclose(intervals, whole, rtol=0.01, atol=0) and (whole == 1).mean() > 0.5
    if not is_regular or whole.sum() >= MAX_STEPS:
        return None
    return np.append(0, whole.cumsum()).astype(np.int64)


def _sizes(graphs: dict[int, Graph], count: int) -> pd.DataFrame:
    """A row for every window, the empty ones too."""
    rows = [(graph.n, graph.m, np.bincount(graph.components).max()) for graph in graphs.values()]
    table = pd.DataFrame(rows, list(graphs), ["nodes", "edges", "largest_component"])
    return table.reindex(pd.RangeIndex(count, name="window"), fill_value=0)
