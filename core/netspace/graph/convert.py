"""Turn whatever a user holds into a `Graph`, without changing it."""

import sys
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import scipy

from netspace.common.arrays import Array
from netspace.common.errors import InputError, require
from netspace.graph.graph import Graph

if TYPE_CHECKING:
    import igraph
    import networkx
    import pandas as pd

Matrix: TypeAlias = "Array | scipy.sparse.sparray[Any, Any] | scipy.sparse.spmatrix[Any]"
GraphObject: TypeAlias = "Graph | networkx.Graph | igraph.Graph | pd.DataFrame | Matrix"


def from_object(source: GraphObject) -> Graph:
    """The `Graph` of a networkx or igraph graph, or of an adjacency matrix."""
    if isinstance(source, Graph):
        return source
    if _is(source, "networkx", "Graph"):
        return _from_networkx(source)
    if _is(source, "igraph", "Graph"):
        return _from_igraph(source)
    if _is(source, "pandas", "DataFrame"):
        return _from_frame(source)
    if isinstance(source, np.ndarray) or scipy.sparse.issparse(source):
        return from_matrix(source)
    raise InputError(
        f"a {type(source).__name__} is not a graph: give a netspace, networkx or igraph graph, "
        "a NumPy or SciPy adjacency matrix, or a path"
    )


def _is(source: object, module: str, name: str) -> bool:
    """`isinstance` with no import: an object of a library that is not loaded cannot exist."""
    return module in sys.modules and isinstance(source, getattr(sys.modules[module], name))


def _numbers(values: Any) -> Any:
    try:
        require(not np.iscomplexobj(values), "they are complex")
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"weights must be real numbers: {error}") from None


def _from_networkx(graph: Any) -> Graph:
    if graph.is_multigraph():
        return _from_multigraph(graph)
    rows = dict(graph.adjacency())
    degrees = list(map(len, rows.values()))
    neighbours: Any = chain.from_iterable(rows.values())
    numbered = list(rows) == list(range(len(rows)))
    if not numbered:
        neighbours = map({node: i for i, node in enumerate(rows)}.__getitem__, neighbours)
    sources = np.repeat(np.arange(len(rows)), degrees)
    targets = np.fromiter(neighbours, np.int64, len(sources))
    once = slice(None) if graph.is_directed() else sources <= targets
    weights = None
    if any(any(row.values()) for row in rows.values()):
        given = [data.get("weight", 1) for row in rows.values() for data in row.values()]
        weights = _numbers(given)[once]
    nodes = len(rows) if numbered else list(rows)
    return Graph.from_edges(
        nodes, sources[once], targets[once], weights, directed=graph.is_directed()
    )


def _from_multigraph(graph: Any) -> Graph:
    places = {node: i for i, node in enumerate(graph)}
    edges = list(graph.edges(data="weight"))
    sources, targets = ([places[edge[end]] for edge in edges] for end in (0, 1))
    weights = _declared([weight for _, _, weight in edges])
    return Graph.from_edges(list(graph), sources, targets, weights, directed=graph.is_directed())


def _declared(weights: list[Any]) -> Any:
    """Weights of which some may be missing. With none, repeated edges must not add up."""
    if all(weight is None for weight in weights):
        return None
    return _numbers([1 if weight is None else weight for weight in weights])


def _from_igraph(graph: Any) -> Graph:
    ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int64)
    names = [name for name in ("name", "_nx_name") if name in graph.vs.attributes()]
    return Graph.from_edges(
        graph.vs[names[0]] if names else graph.vcount(),
        ends[::2],
        ends[1::2],
        _declared(graph.es["weight"]) if graph.is_weighted() else None,
        directed=graph.is_directed(),
        positional=not names,
    )


def _from_frame(frame: Any) -> Graph:
    rows, columns = list(map(str, frame.index)), list(map(str, frame.columns))
    require(
        sorted(rows) == sorted(columns),
        "a DataFrame must be an adjacency matrix, with the same labels on its rows and columns",
    )
    places = {label: i for i, label in enumerate(columns)}
    return from_matrix(frame.to_numpy()[:, [places[label] for label in rows]], list(frame.index))


def from_matrix(matrix: Any, labels: list[Any] | None = None) -> Graph:
    """The graph of a dense or sparse adjacency matrix: undirected if symmetric up to rounding."""
    require(
        matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1],
        f"an adjacency matrix must be square, not of shape {matrix.shape}",
    )
    if isinstance(matrix, np.ndarray):
        matrix = _numbers(matrix)
        sources, targets = np.nonzero(matrix)
        weights = matrix[sources, targets]
    else:
        entries = matrix.tocoo()
        stored = entries.data != 0
        sources, targets = entries.row[stored], entries.col[stored]
        weights = _numbers(entries.data[stored])
    nodes = matrix.shape[0] if labels is None else labels
    arcs = Graph.from_edges(nodes, sources, targets, weights, directed=True)
    edges = arcs.as_undirected()
    symmetric = 2 * edges.m == arcs.m and (
        not arcs.weighted
        or np.allclose(edges.as_directed().edge_weights, arcs.edge_weights, rtol=1e-9, atol=0)
    )
    return replace(edges if symmetric else arcs, positional=labels is None)
