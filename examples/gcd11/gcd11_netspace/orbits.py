"""How often each node takes each of the 15 roles in connected graphs of 2 to 4 nodes."""

import numpy as np


def count_orbits(adjacency: np.ndarray) -> np.ndarray:
    """A row for each orbit, numbered as by Pržulj, and a column for each node.

    Matrix products count subgraphs whether or not they are induced. Going from the densest
    graphlet to the sparsest, each count then sheds the copies that lie inside denser ones.
    """
    k = adjacency.sum(axis=1)
    walks = adjacency @ adjacency
    shared = walks * adjacency  # the triangles on each edge
    t = shared.sum(axis=1) / 2
    paths = adjacency @ (k - 1)

    o = np.zeros((15, len(k)))
    o[:4] = k, paths - 2 * t, _choose_2(k) - t, t
    o[14] = [_triangles(adjacency[np.ix_(row, row)]) for row in adjacency > 0]
    o[13] = _choose_2(shared).sum(axis=1) - 3 * o[14]
    o[12] = (adjacency @ (shared - adjacency) * adjacency).sum(axis=1) / 2 - 3 * o[14]
    o[11] = t * (k - 2) - 2 * o[13] - 3 * o[14]
    o[10] = shared @ (k - 2) - [2, 2, 6] @ o[12:]
    o[9] = adjacency @ t - 2 * t - [2, 0, 3] @ o[12:]
    o[8] = _choose_2(walks).sum(axis=1) - _choose_2(k) - [1, 1, 3] @ o[12:]
    o[7] = _choose_2(k) * (k - 2) / 3 - [1, 0, 1, 1] @ o[11:]
    o[6] = adjacency @ _choose_2(k - 1) - [1, 1, 0, 2, 1, 3] @ o[9:]
    o[5] = (k - 1) * paths - 2 * t - [2, 0, 1, 2, 2, 4, 6] @ o[8:]
    o[4] = adjacency @ paths - k * (k - 1) - 2 * t - [2, 2, 1, 0, 4, 2, 6] @ o[8:]
    return o


def _choose_2(x: np.ndarray) -> np.ndarray:
    return x * (x - 1) / 2


def _triangles(adjacency: np.ndarray) -> float:
    return float(np.vdot(adjacency @ adjacency, adjacency)) / 6
