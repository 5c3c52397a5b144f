"""The graph of each window, and the part of it that a distance looks at."""

import math
import re
from datetime import timedelta
from numbers import Real

import numpy as np
import pandas as pd

from netspace.common.arrays import Ints, run_starts
from netspace.common.durations import Window, seconds_in, unit_seconds
from netspace.common.errors import require
from netspace.graph.graph import Graph
from netspace.graph.preparation import largest_component
from netspace.io.contacts import Contacts
from netspace.plugins.binding import BoundDistance
from netspace.stats.periods import MAX_STEPS

MAX_SNAPSHOTS = 20_000
"""More than two years of hours. Their matrix is 3.2 GB."""

WindowLike = str | float | timedelta | np.timedelta64

_TERM = re.compile(r"(\d*\.?\d+(?:e[-+]?\d+)?)\s*([a-zA-Zµ]*)\s*")
_NO_LONGER_SECONDS = 1e11
"""The year 5138 in seconds since 1970, and 1973 in milliseconds."""
_SPREADSHEET_DAYS = 25_569, 62_094
"""1970 to 2070, as spreadsheets count."""
_TWENTY_YEARS = 7305
_CALENDAR = "months and years vary in length: give `window=` in days, as 30d"


def cut(contacts: Contacts, windows: Ints, *, directed: bool, counts: bool) -> dict[int, Graph]:
    """The graph on the active nodes of each window that has any."""
    proper = contacts.ends[0] != contacts.ends[1]
    require(proper.any(), "every contact is of a node with itself")
    ends, windows = contacts.ends[:, proper], windows[proper]
    if not directed:  # so that the counts of the two directions add up
        ends = np.sort(ends, axis=0)
    starts = np.flatnonzero(run_starts(windows))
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
        graphs[int(windows[start])] = Graph.from_edges(
            contacts.labels[active], sources, targets, weights, directed=directed
        )
    return graphs


def as_seen_by(
    distance: BoundDistance, graphs: dict[int, Graph], contacts: Contacts
) -> dict[int, Graph]:
    """On every node for an aligned distance, and connected for one that needs that."""
    if distance.aligned:
        everyone = Graph.from_edges(contacts.labels, [], [])
        return {window: graph.on_nodes_of(everyone) for window, graph in graphs.items()}
    if distance.definition.connected:
        if not distance.definition.direction:  # or arcs that it cannot see would break ties
            graphs = {window: graph.as_undirected() for window, graph in graphs.items()}
        return {window: largest_component(graph) for window, graph in graphs.items()}
    return graphs


def sizes(graphs: dict[int, Graph], windows: Ints) -> pd.DataFrame:
    """A row for every window, the empty ones too."""
    rows = [(graph.n, graph.m, np.bincount(graph.components).max()) for graph in graphs.values()]
    table = pd.DataFrame(rows, list(graphs), ["nodes", "edges", "largest_component"])
    table = table.reindex(pd.RangeIndex(windows[-1] + 1, name="window"), fill_value=0)
    table.insert(0, "contacts", np.bincount(windows))
    return table


def parse_window(given: WindowLike) -> Window:
    """A window from `1h`, `1h30min`, `2 days`, a `timedelta` or a bare number.

    >>> parse_window("1h 30min")
    Window(length=5400.0, timed=True)
    """
    if isinstance(given, np.timedelta64):
        require(np.datetime_data(given.dtype)[0] not in ("M", "Y"), _CALENDAR)
    if isinstance(given, timedelta | np.timedelta64):
        window = Window(seconds_in(pd.Timedelta(given)), timed=True)
    elif isinstance(given, Real):
        window = Window(float(given), timed=False)
    else:
        window = _written_window(str(given).strip())
    require(0 < window.length < math.inf, f"`window=` must be finite and above 0, not {given}")
    return window


def _written_window(text: str) -> Window:
    """`pd.Timedelta` is not given the text, since it reads 1,5h as 15 hours and 1 2h as 12."""
    terms = _TERM.findall(text)
    units = [unit for _, unit in terms]
    is_bare = units == [""]
    require(
        terms and not _TERM.sub("", text) and (is_bare or all(units)),
        f"`window=` is a length of time such as 20s, 15min, 1h or 7d, not {text!r}",
    )
    if is_bare:
        return Window(float(text), timed=False)
    for unit in units:
        require(unit != "M" and not unit.lower().startswith(("mo", "y")), _CALENDAR)
    return Window(sum(float(count) * unit_seconds(unit) for count, unit in terms), timed=True)


def fitted(window: Window, contacts: Contacts) -> Window:
    """The window in seconds, if the unit of the contacts' times is known."""
    require(
        window.timed or not contacts.dated,
        "the times are dates, so `window=` needs a unit, as in 1h",
    )
    if window.timed or not contacts.unit:
        return window
    return Window(window.length * contacts.unit, timed=True)


def window_numbers(contacts: Contacts, window: Window) -> Ints:
    """Each contact's window. They are half-open, and numbered from 0 at the first contact."""
    times = contacts.times
    largest = np.abs(times[[0, -1]]).max()
    if window.timed and not contacts.unit:
        _check_seconds(times[0], times[-1])
    length = window.length / (contacts.unit or 1)
    # A contact on a boundary, such as 0.3 in windows of 0.1, must not be rounded to before it.
    numbers = (times - times[0] + min(4 * np.spacing(largest), length / 4)) / length
    require(
        numbers[-1] < MAX_STEPS,
        f"that makes {numbers[-1] // 1 + 1:,.10g} windows of {window.text()}, and the limit is "
        f"{MAX_STEPS:,}: give a longer `window=`",
    )
    return np.asarray(numbers, dtype=np.int64)


def _check_seconds(first: float, last: float) -> None:
    """Numbers count as seconds, unless they look like another common way to write a date."""
    require(
        last < _NO_LONGER_SECONDS,
        f"times such as {last:.0f} are too large for seconds: give `time_unit='ms'`, us or ns",
    )
    earliest, latest = _SPREADSHEET_DAYS
    require(
        not (earliest <= first <= last <= min(latest, first + _TWENTY_YEARS)),
        f"times such as {first:.10g} may be a spreadsheet's dates: give `time_unit='d'` or s",
    )
