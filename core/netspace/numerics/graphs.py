"""A graph's components, layers and neighbourhoods as arrays."""

from collections.abc import Iterator

import numpy as np

from netspace.common.arrays import Array, Floats, Ints, distinct
from netspace.common.errors import Undefined
from netspace.graph.graph import Graph


def component_stacks(graph: Graph) -> Iterator[tuple[Ints, Floats]]:
    """Stack a graph's components by size, so that NumPy can decompose each stack in one call.

    Parameters
    ----------
    graph : Graph

    Yields
    ------
    nodes : array of int, shape (components, size)
        The positions of each component's nodes.
    adjacency : array of float, shape (components, size, size)
        New adjacency matrices, which the caller may overwrite.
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
    """Join runs of consecutive integers.

    Parameters
    ----------
    starts, counts : array of int
        The first value and the length of each run.

    Returns
    -------
    array of int

    Examples
    --------
    >>> ranges(np.array([5, 0]), np.array([3, 2]))
    array([5, 6, 7, 0, 1])
    """
    ends = counts.cumsum()
    runs: Ints = np.arange(ends[-1] if len(ends) else 0) + (starts - ends + counts).repeat(counts)
    return runs


def onion_layers(graph: Graph) -> Iterator[tuple[int, Ints]]:
    """Peel a graph from the outside in, as the onion decomposition does.

    Parameters
    ----------
    graph : Graph
        Undirected.

    Yields
    ------
    core : int
        The layer's core number.
    nodes : array of int
        The positions of its nodes.
    """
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


def neighbour_sums(graph: Graph, values: Array) -> Array:
    """Sum some values over each node's neighbours, whatever the edges' weights.

    Parameters
    ----------
    graph : Graph
        Undirected.
    values : array, shape (nodes,)

    Returns
    -------
    array of float, shape (nodes,)
    """
    a, b = graph.ends
    return np.bincount(a, values[b], graph.n) + np.bincount(b, values[a], graph.n)


def strengths_of(graph: Graph) -> Floats:
    """Sum the weights at each node.

    Parameters
    ----------
    graph : Graph
        Undirected.

    Returns
    -------
    array of float, shape (nodes,)
    """
    return np.asarray(graph.sparse.sum(axis=1))


def unsuitable_units(effect: str) -> Undefined:
    """Make the error for weights whose units alone keep a distance from telling graphs apart.

    Parameters
    ----------
    effect : str
        What the units do, as a clause.

    Returns
    -------
    Undefined
        For the caller to raise. It names the option that rescales weights.
    """
    return Undefined(f'in the units of these weights {effect}: use `weights="mean"`')
