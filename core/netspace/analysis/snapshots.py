"""The graph of each window, and the part of it that a distance looks at."""

import numpy as np
import pandas as pd

from netspace.arrays import Ints, run_starts
from netspace.errors import require
from netspace.files.components import largest_component
from netspace.files.contacts import Contacts
from netspace.graph import Graph
from netspace.plugins.measures import Measure

MAX_SNAPSHOTS = 20_000
"""More than two years of hours. Their matrix is 3.2 GB."""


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
        "give a longer --window",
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


def as_seen_by(measure: Measure, graphs: dict[int, Graph], contacts: Contacts) -> dict[int, Graph]:
    """On every node for an aligned distance, and connected for one that needs that."""
    if measure.aligned:
        everyone = Graph.from_edges(contacts.labels, [], [])
        return {window: graph.on_nodes_of(everyone) for window, graph in graphs.items()}
    if measure.distance.connected:
        if not measure.distance.direction:  # or arcs that it cannot see would break ties
            graphs = {window: graph.as_undirected() for window, graph in graphs.items()}
        return {window: largest_component(graph) for window, graph in graphs.items()}
    return graphs


def sizes(graphs: dict[int, Graph], windows: Ints) -> pd.DataFrame:
    """A row for every window, the empty ones too."""
    rows = [(it.n, it.m, np.bincount(it.components).max()) for it in graphs.values()]
    table = pd.DataFrame(rows, list(graphs), ["nodes", "edges", "largest_component"])
    table = table.reindex(pd.RangeIndex(windows[-1] + 1, name="window"), fill_value=0)
    table.insert(0, "contacts", np.bincount(windows))
    return table
