"""Numerical building blocks for plugins."""

from collections.abc import Iterator
from functools import cache
from typing import Literal

import numpy as np
import scipy

from netspace.arrays import Array, Floats, Ints, distinct, read_only
from netspace.graph import Graph

__all__ = [
    "CACHE_ENTRIES",
    "End",
    "component_stacks",
    "distinct",
    "extremes",
    "gauss_legendre",
    "laplacians",
    "lorentzian_sum",
    "onion_layers",
    "positive_definite_inverse",
    "ranges",
    "uniform_graph",
]  # fmt: skip

CACHE_ENTRIES = 32_768
"""A size for temporary arrays at which they stay in the processor's cache."""

End = Literal["smallest", "largest"]


def component_stacks(graph: Graph) -> Iterator[tuple[Ints, Floats]]:
    """The components, stacked by size so that NumPy can decompose each stack in one call.

    Yields the nodes, of shape (components, size), and new adjacency matrices, of shape
    (components, size, size).
    """
    if graph.connected:
        yield np.arange(graph.n)[None], graph.dense()[None]
        return
    sizes = np.bincount(graph.components)[graph.components]
    order = np.lexsort((graph.components, sizes))
    arcs = graph.as_directed()
    sources, targets = arcs.ends
    places = np.empty(graph.n, dtype=np.int64)
    for size in distinct(sizes).tolist():
        nodes = order[sizes[order] == size]
        places[nodes] = np.arange(len(nodes))
        inside = sizes[sources] == size
        stack = np.zeros((len(nodes), size))
        stack[places[sources[inside]], places[targets[inside]] % size] = arcs.edge_weights[inside]
        yield nodes.reshape(-1, size), stack.reshape(-1, size, size)


def ranges(starts: Ints, counts: Ints) -> Ints:
    """The runs `start, start + 1, …` of the given lengths, joined."""
    ends = counts.cumsum()
    return np.arange(ends[-1] if len(ends) else 0) + (starts - ends + counts).repeat(counts)


def onion_layers(graph: Graph) -> Iterator[tuple[int, Ints]]:
    """Peel an undirected graph from the outside in, yielding each layer's core number and nodes."""
    left = graph.degrees.copy()
    peeled = np.zeros(graph.n, dtype=bool)
    remaining = np.arange(graph.n)
    while len(remaining):
        core = int(left[remaining].min())
        layer = remaining[left[remaining] == core]
        while len(layer):
            yield core, layer
            peeled[layer] = True
            touched = graph.sparse.indices[ranges(graph.sparse.indptr[layer], graph.degrees[layer])]
            touched = touched[~peeled[touched]]
            np.subtract.at(left, touched, 1)
            layer = distinct(touched[left[touched] <= core])
        remaining = remaining[~peeled[remaining]]


def laplacians(adjacency: Floats) -> Floats:
    """Turn an adjacency matrix, or a stack of them, into diag(k) - A, in place."""
    strengths = adjacency.sum(axis=-1)
    np.subtract(0, adjacency, out=adjacency)
    np.einsum("...ii->...i", adjacency)[...] = strengths
    return adjacency


def positive_definite_inverse(matrix: Floats) -> Floats:
    """The inverse by Cholesky's factors, in a third of the general time. Overwrites `matrix`."""
    factor, fault = scipy.linalg.lapack.dpotrf(matrix.T, overwrite_a=True)
    if fault:
        raise np.linalg.LinAlgError("the weights span too many orders of magnitude to invert")
    triangle, _ = scipy.linalg.lapack.dpotri(factor, overwrite_c=True)
    inverse: Floats = np.ascontiguousarray(triangle + triangle.T)
    np.fill_diagonal(inverse, triangle.diagonal())
    return inverse


def uniform_graph(rng: np.random.Generator, n: int, m: int) -> Graph:
    """A graph of n nodes and m edges chosen uniformly, in time linear in both."""
    ranks = np.sort(rng.choice(n * (n - 1) // 2, m, replace=False, shuffle=False))
    nodes = np.arange(n)
    firsts = nodes * (2 * n - nodes - 1) // 2  # the rank of each node's first pair i < j
    rows = nodes.repeat(np.diff(ranks.searchsorted(firsts), append=m))
    return Graph(nodes, rows * n + (ranks - firsts[rows] + rows + 1))


def extremes(ascending: Array, k: int | None, which: End) -> Array:
    """The k smallest or largest of sorted values, or all of them if k is None."""
    if k is None:
        return ascending
    return ascending[:k] if which == "smallest" else ascending[-k:]


@cache
def _unit_rule() -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(8)
    return read_only(((nodes + 1) / 2, weights / 2))


def gauss_legendre(edges: Floats) -> tuple[Floats, Floats]:
    """Nodes and weights of the 8-point rule on each panel between ascending edges."""
    nodes, weights = _unit_rule()
    widths = (edges[1:] - edges[:-1])[:, None]
    return (edges[:-1, None] + widths * nodes).ravel(), (widths * weights).ravel()


def lorentzian_sum(at: Floats, centres: Floats, masses: Floats, half_width: float) -> Floats:
    """Σ mass · γ / ((x - centre)² + γ²) at each x, for the half width γ."""
    total = np.zeros(len(at))
    step = max(1, CACHE_ENTRIES // len(at))
    for start in range(0, len(centres), step):
        terms = at - centres[start : start + step, None]
        terms *= terms
        terms += half_width**2
        total += masses[start : start + step] @ np.divide(half_width, terms, out=terms)
    return total
