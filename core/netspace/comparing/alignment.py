"""Give graphs one node set, for the distances that match nodes by label."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Literal, get_args

import numpy as np

from netspace.errors import unknown
from netspace.graph import Graph

Nodes = Literal["same", "union", "common"]


def align(graphs: Sequence[Graph], nodes: Nodes, *, needed: bool = True) -> Sequence[Graph]:
    """The graphs on all the nodes that any has, or those that all have. `same` changes nothing."""
    if nodes not in get_args(Nodes):
        raise unknown("choice of nodes", str(nodes), get_args(Nodes))
    if nodes == "same" or not needed or len({graph.label_bytes for graph in graphs}) < 2:
        return graphs
    least = 1 if nodes == "union" else len(graphs)
    if all(graph.labels.dtype != object for graph in graphs):
        labels, counts = np.unique(np.concatenate([it.labels for it in graphs]), return_counts=True)
        kept = labels[counts >= least]
    else:
        seen = Counter(map(str, chain.from_iterable(graph.labels.tolist() for graph in graphs)))
        kept = np.array([label for label, count in seen.items() if count >= least], dtype=object)
    frame = Graph.from_edges(kept, [], [])
    return [graph.on_nodes_of(frame) for graph in graphs]
