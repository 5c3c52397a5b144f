"""The small subgraphs at each node: all 15 graphlet orbits, or only triangles and 4-cycles."""

import numpy as np

import netspace as ns
from netspace_plugins.descriptors.orbits.listing import RankedGraph

_MOST_DEGREE = 2_000_000
"""A hub of this degree is the centre of nearly as many stars as 64 bits can count."""
_MOST_STEPS = 10**10
"""Listing that many paths of two edges takes many minutes."""
_DENSE_ROWS = 1024


def _by_orbit(counts: ns.Ints, graph: ns.Graph) -> tuple[ns.Columns, ns.Columns]:
    return {"node": graph.labels}, {f"orbit {orbit}": row for orbit, row in enumerate(counts)}


def _by_cycle(counts: ns.Ints, graph: ns.Graph) -> tuple[ns.Columns, ns.Columns]:
    return {"node": graph.labels}, {"triangles": counts[0], "4-cycles": counts[1]}


@ns.descriptor("orbit-counts", kind="features", readable=_by_orbit)
def orbit_counts(graph: ns.Graph) -> ns.Ints:
    """A row for each graphlet orbit, numbered 0 to 14 as by Pržulj, and a column for each node.

    Only triangles, 4-cycles and 4-cliques are searched for, and the other counts follow from
    equations (Hočevar and Demšar, Bioinformatics 30, 2014). The search takes a step for each edge
    and each neighbour of its end of lower degree, so hubs cost little.

    >>> ns.describe(nx.star_graph(3), "orbit-counts", raw=True)[:, 0]
    array([3, 0, 3, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0])
    """
    graph = graph.as_unweighted().as_undirected()
    if graph.degrees.max() > _MOST_DEGREE:
        raise ns.TooLarge(f"a node has more than {_MOST_DEGREE:,} neighbours")
    ranked = _ranked(graph)
    return _induced(_subgraph_counts(ranked))[:, ranked.ranks]


@ns.descriptor("short-cycles", kind="features", readable=_by_cycle)
def short_cycles(graph: ns.Graph) -> ns.Ints:
    """Two rows: the triangles at each node, and the 4-cycles, with or without chords."""
    graph = graph.as_unweighted().as_undirected()
    if graph.n**3 / 600 + graph.n**2 / 4 < _steps(graph) + 5000:  # the two routes' times, in steps
        return _cycles_by_squaring(graph)
    ranked = _ranked(graph)
    return np.array([ranked.node_triangles(), ranked.cycle_counts()])[:, ranked.ranks]


def _cycles_by_squaring(graph: ns.Graph) -> ns.Ints:
    """From the paths of two edges between all nodes, which single precision counts exactly."""
    adjacency = np.zeros((graph.n, graph.n), dtype=np.float32)
    adjacency[graph.ends] = adjacency[graph.ends[::-1]] = 1
    counts = np.empty((2, graph.n), dtype=np.int64)
    for start in range(0, graph.n, _DENSE_ROWS):
        rows = slice(start, start + _DENSE_ROWS)
        paths = (adjacency[rows] @ adjacency).astype(np.int64)
        counts[0, rows] = (paths * (adjacency[rows] > 0)).sum(axis=1) // 2
        counts[1, rows] = np.vecdot(paths, paths - 1) // 2 - _pairs(graph.degrees[rows])
    return counts


def _steps(graph: ns.Graph) -> int:
    sources, targets = graph.ends
    return int(np.minimum(graph.degrees[sources], graph.degrees[targets]).sum())


def _ranked(graph: ns.Graph) -> RankedGraph:
    if _steps(graph) > _MOST_STEPS:
        raise ns.TooLarge(f"a graph of {graph.m:,} edges is too dense to search for subgraphs")
    return RankedGraph(graph)


def _subgraph_counts(graph: RankedGraph) -> ns.Ints:
    """The copies of each graphlet, whether or not further edges join their nodes."""
    k, around = graph.degrees, graph.neighbour_sums
    on_edge, diamond_tips, cliques = graph.triangle_counts()
    triangles = graph.edge_sums(on_edge, on_edge) // 2
    paths = around(k - 1)
    spare = k - 2  # the edges of a triangle's corner that lead out of it
    return np.array([
        k,
        paths,
        _pairs(k),
        triangles,
        around(paths) - k * (k - 1) - 2 * triangles,
        (k - 1) * paths - 2 * triangles,
        around(_pairs(k - 1)),
        _pairs(k) * spare // 3,
        graph.cycle_counts(),
        around(triangles) - 2 * triangles,
        graph.edge_sums(on_edge * spare[graph.upper], on_edge * spare[graph.lower]),
        triangles * spare,
        diamond_tips,
        graph.edge_sums(_pairs(on_edge), _pairs(on_edge)),
        cliques,
    ])  # fmt: skip


_COPIES_WITHIN = {
    1: {3: 2},
    2: {3: 1},
    4: {8: 2, 9: 2, 10: 1, 12: 4, 13: 2, 14: 6},
    5: {8: 2, 10: 1, 11: 2, 12: 2, 13: 4, 14: 6},
    6: {9: 1, 10: 1, 12: 2, 13: 1, 14: 3},
    7: {11: 1, 13: 1, 14: 1},
    8: {12: 1, 13: 1, 14: 3},
    9: {12: 2, 14: 3},
    10: {12: 2, 13: 2, 14: 6},
    11: {13: 2, 14: 3},
    12: {14: 3},
    13: {14: 3},
}
"""For each orbit, how many copies of it a node has within each denser orbit."""


def _induced(counts: ns.Ints) -> ns.Ints:
    """From the densest graphlet down, shed the copies that lie within denser ones."""
    for orbit, within in reversed(_COPIES_WITHIN.items()):
        for denser, copies in within.items():
            counts[orbit] -= copies * counts[denser]
    return counts


def _pairs(counts: ns.Ints) -> ns.Ints:
    return counts * (counts - 1) // 2


@ns.hookimpl
def netspace_descriptors() -> list[ns.Descriptor]:
    return [orbit_counts, short_cycles]
