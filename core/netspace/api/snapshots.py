"""A series of snapshots, cut from contacts or ready, and the part of them that a distance sees."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netspace.api import windows
from netspace.api.windows import TimeLike
from netspace.common.arrays import Ints, run_starts
from netspace.common.durations import Window, date_text
from netspace.common.errors import require, unknown
from netspace.common.notation import some_of
from netspace.graph.alignment import align
from netspace.graph.dataset import Dataset
from netspace.graph.graph import Graph
from netspace.graph.preparation import largest_component
from netspace.io.contacts import Contacts
from netspace.plugins.binding import BoundDistance

MAX_SNAPSHOTS = 20_000
"""More than two years of hours. Their matrix is 3.2 GB."""

_DIGITS = re.compile(r"\d+")
_DECIMAL = re.compile(r"(?:(?<!\w)-)?\d+(?:\.\d+)?")
_YEAR_LAST = re.compile(r"\D*(\d\d?[-_.]){1,2}(19|20)\d\d\D*")
_LARGEST_COUNT = 9999
"""A larger number in a name may be a date such as 202401, which does not count steps."""
_NEARLY_WHOLE = 0.9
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

    def as_seen_by(self, distance: BoundDistance) -> dict[int, Graph]:
        """On every node for an aligned distance, and connected for one that needs that."""
        graphs = self.graphs
        if distance.aligned:
            return {window: graph.on_nodes_of(self.nodes) for window, graph in graphs.items()}
        if distance.definition.connected:
            if not distance.definition.direction:  # or arcs that it cannot see would break ties
                graphs = {window: graph.as_undirected() for window, graph in graphs.items()}
            return {window: largest_component(graph) for window, graph in graphs.items()}
        return graphs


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
    if not directed:  # so that the counts of the two directions add up
        ends = np.sort(ends, axis=0)
    starts = np.flatnonzero(run_starts(numbers))
    require(
        len(starts) <= MAX_SNAPSHOTS,
        f"{len(starts):,} windows hold contacts, and the limit is {MAX_SNAPSHOTS:,}: "
        "give a longer `window=`",
    )
    graphs = {}
    for start, own in zip(starts, np.split(ends, starts[1:], axis=1), strict=True):
        active, positions = np.unique(own, return_inverse=True)
        sources, targets = positions.reshape(2, -1)
        weights = np.ones(len(sources)) if counts else None
        graphs[int(numbers[start])] = Graph.from_edges(
            contacts.labels[active], sources, targets, weights, directed=directed
        )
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
    steps = _steps(times)
    members = [dataset[name] for name in times.index]
    graphs = {step: graph for step, graph in zip(steps.tolist(), members, strict=True) if graph.m}
    require(graphs, "no snapshot has an edge")

    table = _sizes(graphs, steps[-1] + 1)
    starts = pd.Series(times.to_numpy(), steps)
    table.insert(0, "start", starts if len(steps) == len(table) else starts.astype(object))
    summary = f"{len(times):,} snapshots, in the order {some_of(list(map(date_text, times)))}"
    if missing := len(table) - len(times):
        summary += f"; their numbers skip {missing:,}, which count as empty"
    log.info(summary)
    nodes = Graph.from_edges(align(members, "union")[0].labels, [], [])
    return Timeline(Window(1, timed=False, unit="snapshot"), graphs, table, nodes)


def _names_in_order(names: list[Any]) -> pd.Series[Any]:
    """By their numbers, if they differ in nothing else, and otherwise as they were given."""
    if len({_DECIMAL.sub("0", str(name)) for name in names}) == 1:
        names = _by_numbers(names) if isinstance(names[0], str) else sorted(names)
    elif len(names) > 2 and names == sorted(names, key=str):
        log.warning(f"the snapshots are in alphabetical order. If that is wrong, {_BY_TABLE}")
    return pd.Series(names, pd.Index(names, tupleize_cols=False))


def _by_numbers(names: list[str]) -> list[str]:
    """Refuses 31-01-2024, and 0.5 beside 0.25, which natural order would get wrong."""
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


def _steps(times: pd.Series[Any]) -> Ints:
    """Successive steps, unless the times are evenly spaced numbers of which a few are missing."""
    successive = np.arange(len(times))
    numbers = [_DIGITS.findall(date_text(time)) for time in times]
    if len(times) < 3 or any(
        len(found) != 1 or int(found[0]) > _LARGEST_COUNT for found in numbers
    ):
        return successive
    counts = np.array([int(found[0]) for found in numbers])
    spacing = np.diff(counts)
    usual = spacing.min()
    is_regular = usual > 0 and not (spacing % usual).any() and (spacing == usual).mean() > 0.5
    return (counts - counts[0]) // usual if is_regular else successive


def _sizes(graphs: dict[int, Graph], count: int) -> pd.DataFrame:
    """A row for every window, the empty ones too."""
    rows = [(graph.n, graph.m, np.bincount(graph.components).max()) for graph in graphs.values()]
    table = pd.DataFrame(rows, list(graphs), ["nodes", "edges", "largest_component"])
    return table.reindex(pd.RangeIndex(count, name="window"), fill_value=0)
