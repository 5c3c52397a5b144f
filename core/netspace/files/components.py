"""The largest connected component, chosen without regard to labels or the order of rows."""

from dataclasses import replace

import numpy as np

from netspace.arrays import Array, Ints
from netspace.graph import Graph


def largest_component(graph: Graph) -> Graph:
    """The weakly connected component with the most nodes, then edges, then by canonical form."""
    if graph.connected:
        return graph
    components = graph.components
    edge_components = components[graph.ends[0]]
    nodes = np.bincount(components)
    edges = np.bincount(edge_components, minlength=len(nodes))
    tied = np.flatnonzero(nodes == nodes.max())
    tied = tied[edges[tied] == edges[tied].max()]
    # Up to three nodes, the counts alone fix the shape of a plain graph.
    if not graph.m or (nodes.max() <= 3 and not (graph.weighted or graph.directed)):
        tied = tied[:1]
    groups = zip(_members(components, tied), _members(edge_components, tied), strict=True)
    candidates = (_subgraph(graph, *group) for group in groups)
    return max(candidates, key=_canonical_form) if len(tied) > 1 else next(candidates)


def _members(components: Ints, chosen: Ints) -> Array:
    """For each chosen component, all of one size, a row of its members' ascending positions."""
    members = np.flatnonzero(np.isin(components, chosen))
    return members[np.argsort(components[members], kind="stable")].reshape(len(chosen), -1)


def _subgraph(graph: Graph, nodes: Ints, edges: Ints) -> Graph:
    sources, targets = (np.searchsorted(nodes, end[edges]) for end in graph.ends)
    weights = None if graph.weights is None else graph.weights[edges]
    built = Graph.from_edges(
        graph.labels[nodes], sources, targets, weights, directed=graph.directed
    )
    return replace(built, positional=graph.positional, loops=graph.loops)


def _canonical_form(graph: Graph) -> tuple[list[tuple[int, int]], list[list[float]]]:
    """The edges in canonical order, then the weights around each node in an order of their own."""
    shape = graph.to_igraph()
    edges = shape.permute_vertices(shape.canonical_permutation()).get_edgelist()
    rows = np.split(graph.sparse.data, graph.sparse.indptr[1:-1]) if graph.weighted else []
    return sorted(edges), sorted(sorted(row.tolist()) for row in rows)
