"""How many nodes lie at each distance from each node."""

from collections.abc import Iterator

import numpy as np

import netspace as ns
from netspace.numerics import compiled

_MAX_LEVELS = 80
"""Each level of the bit-parallel search costs a pass over all edges. Past this, plain BFS wins."""
_FEW_NODES = 700
"""Up to this size, any number of levels takes less time than starting numba."""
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
        cells = (np.arange(sizes.shape[1]) * graph.n + sizes)[sizes > 0]
        found, found_counts = np.unique(cells, return_counts=True)
        codes, places = np.unique(np.concatenate([codes, found]), return_inverse=True)
        counts = np.bincount(places, np.concatenate([counts, found_counts]))
    return np.array([codes // graph.n - 1, codes % graph.n, counts], dtype=np.int64)


def _search_by_bits(graph: ns.Graph) -> ns.Ints | None:
    """Shell sizes by node and distance, or None if the paths are too long for this route.

    It searches for 64 targets in each machine word.
    """
    n, matrix = graph.n, graph.sparse
    leaving = np.flatnonzero(np.diff(matrix.indptr))
    starts, neighbours = matrix.indptr[leaving], matrix.indices.astype(np.intp)
    sizes = [np.ones(n, dtype=np.int64)]
    max_levels = n if n <= _FEW_NODES else _MAX_LEVELS
    stride = 64 * max(1, _WORK_ENTRIES // (n + len(neighbours)))
    for first in range(0, n if graph.m else 0, stride):
        bits = np.arange(min(stride, n - first))
        frontier = np.zeros((bits[-1] // 64 + 1, n), dtype=np.uint64)
        frontier[bits // 64, first + bits] = np.uint64(1) << (bits % 64).astype(np.uint64)
        unseen, missing = ~frontier, len(bits) * (n - 1)
        for level in range(1, max_levels + 1):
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
        sizes = np.zeros((min(stride, graph.n - first), graph.n), dtype=np.int64)
        levels = compiled(_breadth_first)(graph.sparse.indptr, graph.sparse.indices, first, sizes)
        yield sizes[:, :levels]


def _breadth_first(starts: ns.Array, neighbours: ns.Array, first: int, sizes: ns.Ints) -> int:
    """Write a row of shell sizes for each node from `first` on, and return the longest's length."""
    n, most_levels = len(starts) - 1, 0
    queue, reached_from = np.empty(n, np.int64), np.full(n, -1)
    for row in range(len(sizes)):
        queue[0], reached_from[first + row] = first + row, row
        done, queued, level = 0, 1, 0
        while done < queued:
            shell_end = queued
            for place in range(done, shell_end):
                for entry in range(starts[queue[place]], starts[queue[place] + 1]):
                    neighbour = neighbours[entry]
                    if reached_from[neighbour] != row:
                        reached_from[neighbour], queue[queued] = row, neighbour
                        queued += 1
            sizes[row, level] = shell_end - done
            done, level = shell_end, level + 1
        most_levels = max(most_levels, level)
    return most_levels


@ns.hookimpl
def netspace_descriptors() -> list[ns.Descriptor]:
    return [shells]
