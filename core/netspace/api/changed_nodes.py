"""The nodes whose edges differ most across a change, or in an outlying snapshot."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from netspace.api.snapshots import Timeline
from netspace.common.arrays import Floats
from netspace.graph.graph import Graph

_SIDE, _OUTLIER_SIDE = 12, 3
"""The snapshots to average on either side."""
_KEPT, _NAMED = 50, 5


def changed_nodes(timeline: Timeline, changes: pd.DataFrame) -> pd.DataFrame:
    """For each finding, the `node`s with the largest `share` of the difference, in that order."""
    outliers = changes["window"][changes["kind"] == "outlier"]
    ordinary = np.setdiff1d(list(timeline.graphs), outliers)
    cuts = ordinary.searchsorted(changes["window"][changes["kind"] == "change"])
    rows = []
    for window, kind in zip(changes["window"], changes["kind"], strict=True):
        place = ordinary.searchsorted(window)
        if kind == "change":  # neither side reaches past another change
            first = max([0, place - _SIDE, *cuts[cuts < place]])
            last = min([place + _SIDE, *cuts[cuts > place]])
            groups = ordinary[first:place], ordinary[place:last]
        else:
            groups = (
                ordinary[max(0, place - _OUTLIER_SIDE) : place + _OUTLIER_SIDE],
                np.array([window]),
            )
        graphs = (
            [timeline.graphs[each].on_nodes_of(timeline.nodes) for each in group]
            for group in groups
        )
        scores = _squared_differences(*graphs).clip(0)
        for node in np.argsort(-scores, kind="stable")[: min(_KEPT, np.count_nonzero(scores))]:
            rows.append((window, kind, timeline.nodes.labels[node], scores[node] / scores.sum()))
    return pd.DataFrame(rows, columns=["window", "kind", "node", "share"])


def first_nodes(changes: pd.DataFrame, shares: pd.DataFrame) -> list[str]:
    """For each finding, the nodes with the largest shares as one text."""
    nodes = shares.groupby(["window", "kind"])["node"].agg(list)
    keys = zip(changes["window"], changes["kind"], strict=True)
    return [", ".join(map(str, nodes.get(key, [])[:_NAMED])) for key in keys]


def _squared_differences(before: Sequence[Graph], after: Sequence[Graph]) -> Floats:
    """For each node, how far its edges' mean weights moved, less what noise would give.

    Without that correction, the busiest nodes would always come first.
    """
    means: list[Any] = []
    noise = np.zeros(before[0].n)
    for group in (before, after):
        matrices = [graph.sparse for graph in group]
        mean: Any = sum(matrices[1:], matrices[0]) / len(group)
        means.append(mean)
        if len(group) > 1:
            spread = np.sum([_squares_by_node(matrix - mean) for matrix in matrices], axis=0)
            noise += spread / (len(group) * (len(group) - 1))
    return _squares_by_node(means[1] - means[0]) - noise


def _squares_by_node(matrix: Any) -> Floats:
    squares = matrix * matrix
    return np.asarray(squares.sum(axis=0) + squares.sum(axis=1))
