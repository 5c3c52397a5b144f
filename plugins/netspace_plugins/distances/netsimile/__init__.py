"""NetSimile: the Canberra distance between five statistics of each of seven node features.

The features are degree, clustering, the neighbours' mean degree and mean clustering, the edges
inside and leaving the ego network, and the nodes at distance exactly 2. The statistics are mean,
median, standard deviation, skewness and excess kurtosis. It sees nothing beyond two steps from a
node, and a statistic near 0 can add as much as any other.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "netsimile"), 4)
13.4942

Source: Berlingerio et al., arXiv:1209.2684 (2012); Hartle et al. (2020), SI B19.
"""

from itertools import pairwise, product

import numpy as np

import netspace as ns
from netspace.numerics import neighbour_sums

_FEATURES = (
    "degree",
    "clustering",
    "neighbours' degree",
    "neighbours' clustering",
    "edges in ego network",
    "edges out of ego network",
    "nodes two steps away",
)
_STATISTICS = ("mean", "median", "standard deviation", "skewness", "kurtosis")
_WALKS_AT_ONCE = 1 << 23


def _by_node(features: ns.Floats, graph: ns.Graph) -> tuple[ns.Columns, ns.Columns]:
    return {"node": graph.labels}, dict(zip(_FEATURES, features, strict=True))


def _by_statistic(signature: ns.Floats, graph: ns.Graph) -> tuple[ns.Columns, ns.Columns]:
    features, statistics = zip(*product(_FEATURES, _STATISTICS), strict=True)
    return {"feature": features, "statistic": statistics}, {"value": signature}


@ns.descriptor("node-features", kind="features", readable=_by_node)
def node_features(graph: ns.Graph) -> ns.Floats:
    """NetSimile's seven features, a row each, with a column for each node."""
    degrees = graph.degrees
    walks = float(degrees @ degrees)
    dense = graph.n <= 200 or walks > graph.n**3 / 800
    triangles, two_away = _by_dense_square(graph) if dense else _by_sparse_square(graph)
    clustering = 2 * triangles / np.maximum(degrees * (degrees - 1), 1)
    around = neighbour_sums(graph, degrees)
    return np.array([
        degrees,
        clustering,
        around / np.maximum(degrees, 1),
        neighbour_sums(graph, clustering) / np.maximum(degrees, 1),
        degrees + triangles,
        around - degrees - 2 * triangles,
        two_away,
    ])  # fmt: skip


def _by_dense_square(graph: ns.Graph) -> tuple[ns.Floats, ns.Ints]:
    """Each node's triangles, and its nodes at distance 2. Single precision counts exactly."""
    adjacency = graph.dense().astype(np.float32)
    square = adjacency @ adjacency.T
    np.fill_diagonal(square, 0)
    closed = square * adjacency
    return closed.sum(axis=1, dtype=float) / 2, (square != closed).sum(axis=1)


def _by_sparse_square(graph: ns.Graph) -> tuple[ns.Floats, ns.Ints]:
    """The same from a few rows of A² at a time, since a hub makes A² nearly dense."""
    walks = neighbour_sums(graph, graph.degrees).cumsum()
    cuts = walks.searchsorted(np.arange(_WALKS_AT_ONCE, walks[-1], _WALKS_AT_ONCE))
    triangles, reached = [], []
    for start, stop in pairwise([0, *cuts, graph.n]):
        rows = graph.sparse[start:stop]
        square = rows @ graph.sparse
        closed = square.multiply(rows).tocsr()
        triangles.append(closed.sum(axis=1) / 2)
        reached.append(np.diff(square.indptr) - np.diff(closed.indptr))
    return np.concatenate(triangles), np.concatenate(reached) - (graph.degrees > 0)


@ns.descriptor("netsimile-signature", needs=[node_features], keep=True, readable=_by_statistic)
def signature(features: ns.Floats) -> ns.Floats:
    """The mean, median, standard deviation, skewness and excess kurtosis of each feature."""
    ordered = np.sort(features, axis=1)
    n = ordered.shape[1]
    mean = ordered.mean(axis=1)
    median = (ordered[:, (n - 1) // 2] + ordered[:, n // 2]) / 2
    centred = ordered - mean[:, None]
    squares = centred**2
    spread = np.sqrt(squares.mean(axis=1))
    # Canberra would blow rounding noise up to 1, so what is nearly 0 is made exactly 0.
    varies = spread > 1e-12 * np.abs(mean)
    scale = np.where(varies, spread, 1)
    skewness = np.vecdot(squares, centred) / scale**3 / n
    kurtosis = np.vecdot(squares, squares) / scale**4 / n - 3
    shape = np.array([skewness, kurtosis])
    shape[(np.abs(shape) < 1e-9) | ~varies] = 0
    return np.array([mean, median, spread * varies, *shape]).T.ravel()


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "netsimile",
            label="NES",
            paper=20,
            descriptor=signature,
            metric="canberra",
            cost="quadratic",
            doc=__doc__,
        )
    ]
