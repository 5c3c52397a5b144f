"""The roots z of det(z²·I - z·A + diag(k - 1)) for one component.

They are the eigenvalues of a non-symmetric matrix of order 2n, which is the slowest step in
netspace. Regular graphs, twin nodes and bipartite graphs each allow an exact saving. What is left
goes to a fast iteration, and to LAPACK wherever that cannot be trusted or would not pay.
"""

import numpy as np

import netspace as ns
from netspace_plugins.descriptors.nonbacktracking import iterating
from netspace_plugins.descriptors.nonbacktracking.quadratics import quadratic_roots

_WORTH_REDUCING = 48
"""Below this many nodes, looking for a saving costs as much as it could save."""
ITERATED_SIZES = range(200, 2_500)
"""With fewer nodes, a few pairs of graphs would not win back the time that numba takes to start.
With more, the iteration's rounding errors too often fail its checks.

Size alone decides, as the two routes round differently and no value may depend on what ran before.
"""


def component_spectrum(adjacency: ns.Floats) -> ns.Array:
    """All 2n roots, in no order, for a connected graph whose degrees are at least 2."""
    excess = adjacency.sum(axis=1) - 1
    if excess.min() == excess.max():
        return quadratic_roots(np.linalg.eigvalsh(adjacency), excess)
    if len(adjacency) < _WORTH_REDUCING:
        return _eigenvalues(_companion(adjacency, excess))
    adjacency, excess, of_twins = _merge_twins(adjacency, excess)
    side = _bipartition(adjacency)
    if side is None:
        return np.concatenate([_general_roots(adjacency, excess), of_twins])
    return np.concatenate([_bipartite_roots(adjacency, excess, side), of_twins])


def _general_roots(adjacency: ns.Floats, excess: ns.Floats) -> ns.Array:
    if len(adjacency) in ITERATED_SIZES:
        roots = iterating.checked_roots(adjacency, excess)
        if roots is not None:
            return roots
    return _eigenvalues(_companion(adjacency, excess))


def _bipartite_roots(adjacency: ns.Floats, excess: ns.Floats, side: ns.Array) -> ns.Array:
    """The matrix swaps two halves of its coordinates, so its square splits in two like blocks."""
    matrix, half = _companion(adjacency, excess), np.concatenate([side, ~side])
    roots = np.sqrt(_eigenvalues(matrix[half][:, ~half] @ matrix[~half][:, half]))
    return np.concatenate([roots, -roots])


def _eigenvalues(matrix: ns.Floats) -> ns.Array:
    return np.linalg.eigvals(matrix).astype(complex)


def _companion(adjacency: ns.Floats, excess: ns.Floats) -> ns.Floats:
    """[[A, -S], [S, 0]] with S² = diag(k - 1): the same roots, from a matrix that is balanced."""
    n, root = len(adjacency), np.sqrt(excess)
    matrix, nodes = np.zeros((2 * n, 2 * n)), np.arange(n)
    matrix[:n, :n], matrix[nodes, n + nodes], matrix[n + nodes, nodes] = adjacency, -root, root
    return matrix


def _merge_twins(adjacency: ns.Floats, excess: ns.Floats) -> tuple[ns.Floats, ns.Floats, ns.Array]:
    """Merge nodes with equal neighbours, whose differences are eigenvectors of A for 0 or -1."""
    nodes = np.arange(len(adjacency))
    neighbours = adjacency != 0
    apart = _first_equal_row(neighbours)
    joined = _first_equal_row(neighbours | np.eye(len(nodes), dtype=bool))
    leaders = np.minimum(apart, joined)
    merged = leaders != nodes
    roots = quadratic_roots(np.where(joined != nodes, -1.0, 0.0)[merged], excess[merged])
    if not merged.any():
        return adjacency, excess, roots
    # The matrix in the basis of each group's normalised indicator vector.
    kept = nodes[~merged]
    sizes = np.bincount(leaders)[kept]
    reduced = adjacency[np.ix_(kept, kept)] * np.sqrt(np.outer(sizes, sizes))
    is_clique = np.isin(kept, joined[joined != nodes])
    np.fill_diagonal(reduced, np.where(is_clique, sizes - 1, 0))
    return reduced, excess[kept], roots


def _first_equal_row(matrix: ns.Array) -> ns.Ints:
    firsts: dict[bytes, int] = {}
    rows = np.packbits(matrix, axis=1)
    return np.array([firsts.setdefault(row.tobytes(), i) for i, row in enumerate(rows)])


def _bipartition(adjacency: ns.Floats) -> ns.Array | None:
    """Which side each node of a connected graph is on, or None if it has an odd cycle."""
    side = np.zeros(len(adjacency), dtype=int)
    frontier, colour = np.array([0]), 1
    while len(frontier):
        side[frontier] = colour
        near = adjacency[frontier].any(axis=0)
        if (side[near] == colour).any():
            return None
        frontier, colour = np.flatnonzero(near & (side == 0)), -colour
    return side > 0
