"""Give graphs one node set, for the distances that match nodes by label."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from netspace.common.arrays import run_starts
from netspace.common.errors import unknown
from netspace.graph.convert import numbered_alike
from netspace.graph.graph import Graph

Nodes = Literal["same", "union", "common"]


def align(graphs: Sequence[Graph], nodes: Nodes, *, needed: bool = True) -> Sequence[Graph]:
    """The graphs on all the nodes that any has, or those that all have. `same` changes nothing."""
    if nodes not in get_args(Nodes):
        raise unknown("choice of nodes", str(nodes), get_args(Nodes))
    if nodes == "same" or not needed:
        return graphs
    if all(np.array_equal(graph.labels, graphs[0].labels) for graph in graphs[1:]):
        return graphs
    graphs = numbered_alike(graphs)
    labels = [graph.labels for graph in graphs]
    if any(array.dtype == object for array in labels):
        labels = [a if a.dtype == object else a.astype(str).astype(object) for a in labels]
    merged = np.sort(np.concatenate(labels), kind="stable")  # which merges the sorted runs
    starts = np.flatnonzero(run_starts(merged))
    if nodes == "common":
        starts = starts[np.diff(starts, append=len(merged)) == len(graphs)]
    frame = Graph.from_edges(merged[starts], [], [])
    return [graph.on_nodes_of(frame) for graph in graphs]
