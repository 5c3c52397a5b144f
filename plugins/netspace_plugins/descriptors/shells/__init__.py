"""How many nodes lie at each distance from each node."""

from collections.abc import Iterator

import numpy as np
import scipy

import netspace as ns

_MAX_LEVELS = 300
"""Each level of the bit-parallel search costs a pass over all edges. Past this, plain BFS wins."""
_WORK_ENTRIES = 1 << 19


@ns.descriptor("shells", kind="shells", keep=True)
def shells(graph: ns.Graph) -> ns.Ints:
    """Three rows (l, k, count): `count` nodes have exactly k nodes at distance l.

    Paths follow direction. l runs from 0 to the largest finite distance, and l = -1 stands for the
    nodes out of reach. Only k ≥ 1 is listed: all other nodes have k = 0.
    """
    table = _search_by_bits(graph)
    tables = _search_by_source(graph) if table is None else [table]
    codes: ns.Array = np.empty(0, np.int64)
    counts: ns.Array = np.empty(0)
    for sizes in tables:
        sizes = np.column_stack([graph.n - sizes.sum(axis=1), sizes])
        found = (np.arange(sizes.shape[1]) * graph.n + sizes)[sizes > 0]
        codes, places = np.unique(np.concatenate([codes, found]), return_inverse=True)
        counts = np.bincount(places, np.concatenate([counts, np.ones(len(found))]))
    return np.array([codes // graph.n - 1, codes % graph.n, counts], dtype=np.int64)


def _search_by_bits(graph: ns.Graph) -> ns.Ints | None:
    """Shell sizes by node and distance, searching for 64 targets in each machine word."""
    n, matrix = graph.n, graph.sparse
    leaving = np.flatnonzero(np.diff(matrix.indptr))
    starts, neighbours = matrix.indptr[leaving], matrix.indices.astype(np.intp)
    sizes = [np.ones(n, dtype=np.int64)]
    stride = 64 * max(1, _WORK_ENTRIES // (n + len(neighbours)))
    for first in range(0, n if graph.m else 0, stride):
        bits = np.arange(min(stride, n - first))
        frontier = np.zeros((bits[-1] // 64 + 1, n), dtype=np.uint64)
        frontier[bits // 64, first + bits] = np.uint64(1) << (bits % 64).astype(np.uint64)
        unseen, missing = ~frontier, len(bits) * (n - 1)
        for level in range(1, _MAX_LEVELS + 1):
            reached = np.bitwise_or.reduceat(frontier.take(neighbours, axis=1), starts, axis=1)
            if len(leaving) < n:
                frontier = np.zeros_like(frontier)
                frontier[:, leaving] = reached
            else:
                frontier = reached
            frontier &= unseen
            unseen ^= frontier
            counts = np.bitwise_count(frontier).sum(axis=0, dtype=np.int64)
            found = int(counts.sum())
            if not found:
                break
            if level == len(sizes):
                sizes.append(np.zeros(n, dtype=np.int64))
            sizes[level] += counts
            missing -= found
            if not missing:
                break
        else:
            return None
    return np.array(sizes).T


def _search_by_source(graph: ns.Graph) -> Iterator[ns.Ints]:
    """The same table in slices of a few nodes, for graphs with very long paths."""
    stride = max(1, 8 * _WORK_ENTRIES // graph.n)
    for first in range(0, graph.n, stride):
        sources = np.arange(first, min(first + stride, graph.n))
        lengths = scipy.sparse.csgraph.dijkstra(graph.sparse, indices=sources, unweighted=True)
        finite = np.isfinite(lengths)
        levels = int(lengths[finite].max()) + 1
        cells = (lengths + levels * np.arange(len(sources))[:, None])[finite].astype(np.int64)
        yield np.bincount(cells, minlength=levels * len(sources)).reshape(-1, levels)


@ns.hookimpl
def netspace_descriptors() -> list[ns.Descriptor]:
    return [shells]
