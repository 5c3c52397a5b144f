"""Kinds of descriptor: how descriptors of different graphs are lined up for a metric.

Each function takes two or more descriptors and returns one row for each, all of one shape, and
the weight of each column where columns differ in weight. A kind that is not listed here is a
plugin's own: its descriptors reach its metric as they are.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import scipy

from netspace.common.arrays import Array, Density, Floats, Ints, distinct, read_only
from netspace.common.errors import Undefined
from netspace.graph.graph import Graph

Matched = tuple[Sequence[Array], Floats | None]

ALIGNED_KINDS = ("matrix", "edges")


def _pad(values: Sequence[Any], *, in_front: bool) -> Matched:
    arrays = [np.ravel(value) for value in values]
    length = max(map(len, arrays))

    def padded(array: Array) -> Array:
        zeros = np.zeros(length - len(array))
        return np.concatenate([zeros, array] if in_front else [array, zeros])

    return [array if len(array) == length else padded(array) for array in arrays], None


def _match_matrices(values: Sequence[Array]) -> Matched:
    if any(value.shape != values[0].shape for value in values):
        raise Undefined("the graphs have different numbers of nodes")
    return values, None


def _match_histograms(values: Sequence[tuple[Ints, Floats]], spare: int = 0) -> Matched:
    union = distinct(np.concatenate([bins for bins, _ in values]))
    rows = np.zeros((len(values), len(union) + spare))
    for row, (bins, masses) in zip(rows, values, strict=True):
        np.add.at(row, union.searchsorted(bins), masses)
    return list(rows), None


def _match_densities(values: Sequence[Density]) -> Matched:
    rule = values[0][1]
    if not all(weights is rule or np.array_equal(weights, rule) for _, weights in values):
        raise ValueError("two densities have different quadrature weights")
    return [density for density, _ in values], rule


_IN_FIRST, _IN_SECOND = read_only((np.array([1.0, 1, 0, 0]), np.array([1.0, 0, 1, 0])))


def _match_edges(graphs: Sequence[Graph]) -> Matched:
    """The adjacency matrices' distinct entries, weighted by how many ordered pairs hold each."""
    if any(graph.directed for graph in graphs):
        graphs = [graph.as_directed() for graph in graphs]
    a, b, *_ = graphs
    pairs, copies = a.n * (a.n - 1), 1.0 if a.directed else 2.0
    if len(graphs) == 2 and not (a.weighted or b.weighted):
        merged = np.concatenate([a.codes, b.codes])
        merged.sort(kind="stable")  # a single pass, since both halves are sorted
        shared = int(np.count_nonzero(merged[1:] == merged[:-1]))
        counts = [shared, a.m - shared, b.m - shared, pairs / copies - a.m - b.m + shared]
        return (_IN_FIRST, _IN_SECOND), copies * np.array(counts)
    rows, _ = _match_histograms([(graph.codes, graph.edge_weights) for graph in graphs], spare=1)
    return rows, pair_counts(a, len(rows[0]))


MATCHERS: dict[str, Callable[[Sequence[Any]], Matched]] = {
    "vector": partial(_pad, in_front=False),
    "sequence": partial(_pad, in_front=True),
    "matrix": _match_matrices,
    "histogram": _match_histograms,
    "density": _match_densities,
    "edges": _match_edges,
}


def matched_length(kind: str, values: Sequence[Any]) -> int:
    """How long the rows would be, without building them."""
    if kind in ("histogram", "edges"):
        bins = [value.codes if kind == "edges" else value[0] for value in values]
        return len(distinct(np.concatenate(bins)))
    return max(np.size(value[0] if kind == "density" else value) for value in values)


def stack(kind: str, values: Sequence[Any]) -> tuple[Any, Floats | None]:
    """Many descriptors as the rows of one array, and the columns' weights if they have any.

    Histograms and edges give a sparse array, and a plugin's own kind an array of objects.
    """
    if kind == "histogram":
        return _sparse_rows(values), None
    if kind == "edges":
        directed = any(graph.directed for graph in values)
        graphs = [graph.as_directed() for graph in values] if directed else values
        rows = _sparse_rows([(graph.codes, graph.edge_weights) for graph in graphs], spare=1)
        return rows, pair_counts(graphs[0], rows.shape[1])
    if kind not in MATCHERS:
        return np.fromiter(values, object, len(values)), None
    matched, weights = MATCHERS[kind](values)
    dense = np.array(matched).reshape(len(values), -1)
    return dense.astype(np.result_type(dense, float), copy=False), weights


def _sparse_rows(values: Sequence[tuple[Ints, Floats]], spare: int = 0) -> Any:
    all_bins = np.concatenate([bins for bins, _ in values])
    are_integers = len(all_bins) > 0 and all_bins.dtype.kind == "i"
    if are_integers and 0 <= all_bins.min() <= all_bins.max() < 2**20:
        places = np.cumsum(np.bincount(all_bins) > 0) - 1  # several times faster than sorting
        columns = places[all_bins]
    else:
        columns = distinct(all_bins).searchsorted(all_bins)
    starts = np.cumsum([0, *(len(bins) for bins, _ in values)])
    masses = np.concatenate([masses for _, masses in values], dtype=float)
    shape = len(values), int(columns.max(initial=-1)) + 1 + spare
    rows = scipy.sparse.csr_array((masses, columns, starts), shape)
    rows.sum_duplicates()
    return rows


def pair_counts(graph: Graph, columns: int) -> Floats:
    """The ordered pairs that each edge stands for, and last those that are an edge in no graph."""
    counts = np.full(columns, 1.0 if graph.directed else 2.0)
    counts[-1] = graph.n * (graph.n - 1) - counts[:-1].sum()
    return counts
