"""Turn whatever a user holds into a `Graph`, without changing it."""

import logging
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np
import scipy

from netspace.common.arrays import Array, Floats
from netspace.common.errors import InputError, require
from netspace.graph.attributes import from_node_data, is_missing
from netspace.graph.columns import weight_name
from netspace.graph.graph import Graph

if TYPE_CHECKING:
    import igraph
    import networkx
    import pandas as pd

Matrix: TypeAlias = "Array | scipy.sparse.sparray[Any, Any] | scipy.sparse.spmatrix[Any]"
Pairs: TypeAlias = "Sequence[tuple[Any, ...]]"
GraphObject: TypeAlias = "Graph | networkx.Graph | igraph.Graph | pd.DataFrame | Matrix | Pairs"

_SINGLE_PRECISION = 1e-5
"""How far apart two copies of a single-precision number may be, once printed to six digits."""
_MATRIX_OR_EDGES = (
    "so small a square may be a matrix or a list of edges: "
    "give a matrix through ns.from_matrix, or edges as a list of tuples"
)

log = logging.getLogger("netspace")


def from_object(source: GraphObject, directed: bool | None = None) -> Graph:
    """The `Graph` of a networkx or igraph graph, an adjacency matrix, or a list of edges.

    `directed` settles what the object leaves open: a list's pairs, or a matrix's lone triangle.
    """
    given: Any = source
    if isinstance(given, Graph):
        return given
    if _is(given, "networkx", "Graph"):
        return _from_networkx(given)
    if _is(given, "igraph", "Graph"):
        return _from_igraph(given)
    if _is(given, "pandas", "DataFrame"):
        return _from_frame(given, directed)
    if scipy.sparse.issparse(given):
        return matrix_graph(given, allow_triangle=directed is not None)
    if hasattr(given, "__array__"):
        return _from_array(np.asanyarray(given), directed)
    if isinstance(given, Collection) and given and all(isinstance(e, tuple | list) for e in given):
        return _from_rows(given, directed)
    raise InputError(
        f"a {type(given).__name__} is not a graph: give a netspace, networkx or igraph graph, "
        "an adjacency matrix, a table or list of edges, or a path"
    )


def _is(source: object, module: str, name: str) -> bool:
    """`isinstance` with no import: an object of a library that is not loaded cannot exist."""
    return module in sys.modules and isinstance(source, getattr(sys.modules[module], name))


def _numbers(values: Any) -> Floats:
    try:
        require(not np.iscomplexobj(values), "they are complex")
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"weights must be real numbers: {error}") from None


def _weights(edge_data: Sequence[Mapping[Any, Any]]) -> Floats | None:
    """The weights under the names that files use. With none, repeated edges must not add up."""
    name = weight_name(key for key in set().union(*edge_data) if isinstance(key, str))
    given = [data.get(name) for data in edge_data] if name else []
    if all(weight is None for weight in given):
        return None
    try:
        return _numbers([1 if weight is None else weight for weight in given])
    except InputError:
        if name == "value":  # which may as well be a description
            return None
        raise


def _attributes(node_data: Sequence[Mapping[Any, Any]]) -> dict[str, list[Any]]:
    kept, dropped = from_node_data(node_data)
    if dropped:
        log.info("node attributes that are no numbers or text are left out: %s", ", ".join(dropped))
    return kept


def _from_networkx(graph: Any) -> Graph:
    directed = graph.is_directed()
    attributes = _attributes([data for _, data in graph.nodes(data=True)])
    if graph.is_multigraph():
        places = {node: i for i, node in enumerate(graph)}
        edges = list(graph.edges(data=True))
        tails, heads = ([places[edge[end]] for edge in edges] for end in (0, 1))
        weights = _weights([data for _, _, data in edges])
        return Graph.from_edges(
            list(graph), tails, heads, weights, directed=directed, attributes=attributes
        )
    rows = dict(graph.adjacency())
    neighbours: Any = chain.from_iterable(rows.values())
    numbered = list(rows) == list(range(len(rows)))
    if not numbered:
        neighbours = map({node: i for i, node in enumerate(rows)}.__getitem__, neighbours)
    sources = np.repeat(np.arange(len(rows)), list(map(len, rows.values())))
    targets = np.fromiter(neighbours, np.int64, len(sources))
    once = slice(None) if directed else sources <= targets
    weights = None
    if any(any(row.values()) for row in rows.values()):
        weights = _weights([data for row in rows.values() for data in row.values()])
    return Graph.from_edges(
        len(rows) if numbered else list(rows),
        sources[once],
        targets[once],
        None if weights is None else weights[once],
        directed=directed,
        attributes=attributes,
    )


def _from_igraph(graph: Any) -> Graph:
    ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int64)
    names = [name for name in ("name", "_nx_name") if name in graph.vs.attributes()]
    others = [name for name in graph.vs.attributes() if name not in names]
    weight = weight_name(graph.es.attributes())
    node_data = zip(*(graph.vs[name] for name in others), strict=True)
    return Graph.from_edges(
        graph.vs[names[0]] if names else graph.vcount(),
        ends[::2],
        ends[1::2],
        _weights([{weight: value} for value in graph.es[weight]]) if weight else None,
        directed=graph.is_directed(),
        positional=not names,
        attributes=_attributes([dict(zip(others, row, strict=True)) for row in node_data]),
    )


def _from_array(array: Array, directed: bool | None) -> Graph:
    if is_edge_index(array):
        return from_edge_index(array, bool(directed))
    is_tall = array.ndim == 2 and array.shape[1] in (2, 3) and len(array) > array.shape[1]
    if is_tall and len(set(array[:, :2].flat)) > 2:
        return _from_rows(array.tolist(), directed)
    require(not may_be_edges(array), _MATRIX_OR_EDGES)
    return matrix_graph(array, allow_triangle=directed is not None)


def _from_rows(rows: Collection[Any], directed: bool | None) -> Graph:
    """Pairs, each with any weight or dictionary of attributes, or a matrix as nested lists."""
    widths = set(map(len, rows))
    are_lists = isinstance(next(iter(rows)), list)
    if widths == {len(rows)} and (are_lists or len(rows) > 2) and _looks_like_matrix(rows):
        square = np.array([[np.nan if cell is None else cell for cell in row] for row in rows])
        if not may_be_edges(square):
            return matrix_graph(square, allow_triangle=directed is not None)
        require(not are_lists, _MATRIX_OR_EDGES)
    if are_lists and len(rows) == 2 and len(widths) == 1 and widths != {2} and is_edge_index(rows):
        require(widths != {3}, "two lists of three may be edges or their ends: give tuples")
        return from_edge_index(rows, bool(directed))
    require(widths <= {2, 3}, "each edge in a list is two nodes, with any weight after them")
    nodes = list(dict.fromkeys(node for row in rows for node in row[:2]))
    require(not any(map(is_missing, nodes)), "an edge in the list lacks an end")
    fractions = [node for node in nodes if isinstance(node, float) and node % 1]
    require(
        not fractions, "its rows are no square matrix, and no edges, as they start with fractions"
    )
    places = {node: i for i, node in enumerate(nodes)}
    sources, targets = ([places[row[end]] for row in rows] for end in (0, 1))
    extras: list[Any] = [row[2] if len(row) == 3 else {} for row in rows]
    weights = _weights([e if isinstance(e, Mapping) else {"weight": e} for e in extras])
    return Graph.from_edges(nodes, sources, targets, weights, directed=bool(directed))


def _looks_like_matrix(square: Any) -> bool:
    """Whether a square of cells is too large for a list of edges, or as regular as matrices are."""
    try:
        matrix = np.nan_to_num(np.array(square, dtype=np.float64), posinf=0)
    except (TypeError, ValueError):
        return False
    if len(matrix) not in (2, 3):
        return True
    symmetric = len(matrix) == 3 and np.array_equal(matrix, matrix.T)
    constant_diagonal = not np.ptp(matrix.diagonal())
    has_fractions = (matrix[:, :2] % 1).any()
    return bool(symmetric or constant_diagonal or has_fractions or matrix.max() <= 1)


def may_be_edges(square: Array) -> bool:
    """Whether a square also reads as two edges, in rows or columns, or as three weighted ones."""
    if square.shape not in ((2, 2), (3, 3)) or square.dtype.kind not in "iuf":
        return False
    is_float_matrix = square.dtype.kind == "f" and not square.diagonal().any()
    if is_float_matrix or not np.isfinite(square).all():
        return False
    if len(square) == 2:
        return _are_distinct_edges(square) or _are_distinct_edges(square.T)
    return _are_distinct_edges(square[:, :2]) and bool(square[:, 2].all())


def _are_distinct_edges(ends: Array) -> bool:
    """Whether each row has two different node numbers, and no other row has the same two."""
    pairs = {frozenset(row) for row in ends.tolist() if row[0] != row[1]}
    return len(pairs) == len(ends) and bool(ends.min() >= 0) and not (ends % 1).any()


def is_edge_index(array: Any) -> bool:
    """Whether an array is integers in two rows or two columns, and no square."""
    given = np.asarray(array)
    has_shape = given.ndim == 2 and given.shape.count(2) == 1
    return has_shape and given.dtype.kind in "iu" and not (given.size > 4 and given.max() < 2)


def from_edge_index(array: Any, directed: bool = False) -> Graph:
    """The graph of two rows, or two columns, of node numbers."""
    given = np.asarray(array)
    ends = given if len(given) == 2 else given.T
    nodes, positions = np.unique(ends, return_inverse=True)
    sources, targets = positions.reshape(2, -1)
    return Graph.from_edges(nodes, sources, targets, directed=directed)


def is_edge_table(source: object) -> "TypeGuard[pd.DataFrame]":
    """Whether something is a DataFrame whose rows are not labelled as its columns are."""
    frame: Any = source
    if not _is(frame, "pandas", "DataFrame"):
        return False
    if len(frame) != len(frame.columns):
        return True
    has_text = any(isinstance(cell, str) for cell in frame.iloc[:1].to_numpy().flat)
    return has_text or sorted(map(str, frame.index)) != sorted(map(str, frame.columns))


def _from_frame(frame: Any, directed: bool | None) -> Graph:
    require(
        not is_edge_table(frame),
        "its rows and columns have different labels: read a table of edges with ns.read",
    )
    matrix = frame.to_numpy()
    has_names = list(frame.columns) != list(range(len(frame)))
    require(
        has_names or (_looks_like_matrix(matrix) and not may_be_edges(matrix)),
        "a small DataFrame without names may be a matrix or edges: name its columns",
    )
    places = {str(label): i for i, label in enumerate(frame.columns)}
    order = [places[str(label)] for label in frame.index]
    return matrix_graph(matrix[:, order], list(frame.index), allow_triangle=directed is not None)


def from_matrix(
    matrix: Any,
    labels: list[Any] | None = None,
    *,
    missing: str | None = None,
    directed: bool | None = None,
) -> Graph:
    """Make the graph of an adjacency matrix, which is undirected if the matrix is symmetric.

    Rounding in single precision does not count against symmetry. The diagonal is ignored, a
    masked entry is no edge, and a triangle of NaN mirrors the other.

    Parameters
    ----------
    matrix : array or sparse matrix
        Square, with the sources as rows.
    labels : list, optional
        One for each row. The default numbers the nodes from 0.
    missing : {"absent"}, optional
        Take any other NaN for no edge. By default it is an error.
    directed : bool, optional
        As in `prepare`. A matrix with one triangle of zeros needs it, since the other triangle
        may stand for both, or hold arcs that all lead one way.

    Returns
    -------
    Graph

    Examples
    --------
    >>> from_matrix(np.array([[np.nan, 2], [np.nan, np.nan]]), ["a", "b"])
    <Graph: 2 nodes, 1 edges, weighted>
    """
    graph = matrix_graph(matrix, labels, missing, allow_triangle=directed is not None)
    if directed is None:
        return graph
    return graph.as_directed() if directed else graph.as_undirected()


def matrix_graph(
    matrix: Any,
    labels: list[Any] | None = None,
    missing: str | None = None,
    *,
    allow_triangle: bool,
) -> Graph:
    """A matrix's arcs, or its edges if it is symmetric. A lone triangle is arcs, if allowed."""
    require(
        matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1],
        f"an adjacency matrix must be square, not of shape {matrix.shape}",
    )
    if isinstance(matrix, np.ndarray):
        matrix = _without_gaps(matrix, labels, missing)
        sources, targets = np.nonzero(matrix)
        weights = matrix[sources, targets]
    else:
        entries = matrix.tocoo()
        weights = _numbers(entries.data)
        stored = (weights != 0) & ~(np.isnan(weights) & (missing == "absent"))
        sources, targets, weights = entries.row[stored], entries.col[stored], weights[stored]
    require(
        allow_triangle or (sources < targets).any() == (sources > targets).any(),
        "only one triangle of its matrix is filled: read or prepare it with `directed=False` if "
        "that stands for both, or `directed=True` if all arcs lead one way",
    )
    nodes = matrix.shape[0] if labels is None else labels
    arcs = Graph.from_edges(nodes, sources, targets, weights, directed=True)
    return replace(undirected_if_mutual(arcs), positional=labels is None)


def undirected_if_mutual(arcs: Graph) -> Graph:
    """The undirected graph, if every arc has an opposite of the same weight up to rounding."""
    edges = arcs.as_undirected()
    if 2 * edges.m != arcs.m:
        return arcs
    if arcs.weights is None:
        return edges
    tolerance = _SINGLE_PRECISION / 2 if (arcs.weights % 1).any() else 0  # counts are exact
    # Sums of signed terms, such as correlations, round in proportion to the terms.
    floor = tolerance / 50 * np.abs(arcs.weights).max() if arcs.weights.min() < 0 else 0
    means = edges.as_directed().edge_weights
    return edges if np.allclose(means, arcs.weights, rtol=tolerance, atol=floor) else arcs


def _without_gaps(given: Array, labels: list[Any] | None, missing: str | None) -> Floats:
    matrix = _numbers(given)
    masked = np.zeros(matrix.shape, dtype=bool)
    if hasattr(given, "mask"):
        masked = np.ma.getmaskarray(given)
        matrix = np.where(masked, np.nan, matrix)
    if not (gaps := np.isnan(matrix)).any():
        return matrix
    if lacks_a_triangle(gaps):
        matrix, masked = np.where(gaps, matrix.T, matrix), masked & masked.T
    gaps = np.isnan(matrix) & ~masked & ~np.eye(len(matrix), dtype=bool)
    if gaps.any() and missing != "absent":
        worst = int(np.argmax(gaps.sum(axis=0) + gaps.sum(axis=1)))
        node = f"row {worst + 1}" if labels is None else repr(str(labels[worst]))
        raise InputError(
            f"{gaps.sum():,} weights are missing or infinite, most of all those of {node}: "
            'give `missing="absent"` if they are no edges'
        )
    return np.where(np.isnan(matrix), 0, matrix)


def lacks_a_triangle(gaps: Array) -> bool:
    """Whether a square's gaps cover all that is above its diagonal, or all that is below."""
    below = np.tri(len(gaps), k=-1, dtype=bool)
    return bool(gaps[below].all() != gaps[below.T].all())


def matrices_of(stack: Array) -> list[Array]:
    """The square matrices of a stack along the first axis or, as in MATLAB, the last."""
    first, middle, last = stack.shape
    require(middle in (first, last), f"an array of shape {stack.shape} holds no square matrices")
    if first != last:
        return list(stack if middle == last else stack.transpose(2, 0, 1))
    # In a cube only the matrices can tell: they are symmetric, or else have an empty diagonal.
    ways = [stack, stack.transpose(2, 0, 1)]
    if np.array_equal(ways[0], ways[1]):
        return list(stack)
    symmetric = [np.allclose(way, way.swapaxes(1, 2), equal_nan=True) for way in ways]
    hollow = [not np.nan_to_num(way.diagonal(axis1=1, axis2=2)).any() for way in ways]
    for fits in symmetric, hollow:
        if fits.count(True) == 1:
            return list(ways[fits.index(True)])
    raise InputError("a cube may be stacked along its first axis or its last: give each matrix")


def numbered_alike(graphs: Sequence[Graph]) -> Sequence[Graph]:
    """Number unlabelled graphs from 1 if the others are, before nodes are matched by label."""
    sizes = {graph.n for graph in graphs if graph.positional}
    labelled = [graph.labels for graph in graphs if graph.n and not graph.positional]
    if not sizes or not labelled:
        return graphs
    if all(labels.dtype != object for labels in labelled):
        lowest, highest = min(ids[0] for ids in labelled), max(ids[-1] for ids in labelled)
        if lowest == 0:
            return graphs
        if lowest > 0 and highest == max(sizes):
            return [replace(g, labels=g.labels + 1) if g.positional else g for g in graphs]
    raise InputError(
        "one graph has no node labels, and it is not clear which of its rows are which of the "
        f"other's nodes ({labelled[0][0]} to {labelled[0][-1]}): label its rows and columns"
    )
