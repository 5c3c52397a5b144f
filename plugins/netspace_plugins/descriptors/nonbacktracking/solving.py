"""The roots z of det(z²·I - z·A + diag(k - 1)) for one component.

The general route is a non-symmetric eigenproblem of order 2n, by far the slowest step in netspace.
Regular graphs, twin nodes and bipartite graphs each allow an exact saving.
"""

import numpy as np

import netspace as ns

_WORTH_REDUCING = 48
"""Below this many nodes, looking for a saving costs as much as it could save."""


def component_spectrum(adjacency: ns.Floats) -> ns.Array:
    excess = adjacency.sum(axis=1) - 1
    if excess.min() == excess.max():
        return _roots(np.linalg.eigvalsh(adjacency), excess)
    if len(adjacency) < _WORTH_REDUCING:
        return _eigenvalues(_companion(adjacency, excess))
    adjacency, excess, of_twins = _merge_twins(adjacency, excess)
    matrix, side = _companion(adjacency, excess), _bipartition(adjacency)
    if side is None:
        return np.concatenate([_eigenvalues(matrix), of_twins])
    # The matrix swaps two halves of its coordinates, so its square splits in two like blocks.
    half = np.concatenate([side, ~side])
    roots = np.sqrt(_eigenvalues(matrix[half][:, ~half] @ matrix[~half][:, half]))
    return np.concatenate([roots, -roots, of_twins])


def _eigenvalues(matrix: ns.Floats) -> ns.Array:
    return np.linalg.eigvals(matrix).astype(complex)


def _companion(adjacency: ns.Floats, excess: ns.Floats) -> ns.Floats:
    """[[A, -S], [S, 0]] with S² = diag(k - 1): the same roots, from a matrix that is balanced."""
    n, root = len(adjacency), np.sqrt(excess)
    matrix, nodes = np.zeros((2 * n, 2 * n)), np.arange(n)
    matrix[:n, :n], matrix[nodes, n + nodes], matrix[n + nodes, nodes] = adjacency, -root, root
    return matrix


def _roots(values: ns.Array, excess: ns.Floats) -> ns.Array:
    """Both roots of z² - value·z + excess, for eigenvectors of A on nodes of one degree."""
    discriminant = values**2 - 4 * excess
    discriminant[np.abs(discriminant) < 1e-12 * excess] = 0  # the root would magnify rounding
    spread = np.sqrt(discriminant.astype(complex))
    return np.concatenate([(values + spread) / 2, (values - spread) / 2])


def _merge_twins(adjacency: ns.Floats, excess: ns.Floats) -> tuple[ns.Floats, ns.Floats, ns.Array]:
    """Merge nodes with equal neighbours, whose differences are eigenvectors of A for 0 or -1."""
    nodes = np.arange(len(adjacency))
    apart, joined = (_first_equal_row(adjacency + loop * np.eye(len(nodes))) for loop in (0, 1))
    leaders = np.minimum(apart, joined)
    merged = leaders != nodes
    roots = _roots(np.where(joined != nodes, -1.0, 0.0)[merged], excess[merged])
    if not merged.any():
        return adjacency, excess, roots
    members = leaders[:, None] == nodes[~merged]
    basis = members / np.sqrt(members.sum(axis=0))
    return basis.T @ adjacency @ basis, excess[~merged], roots


def _first_equal_row(matrix: ns.Floats) -> ns.Ints:
    firsts: dict[bytes, int] = {}
    rows = np.packbits(matrix != 0, axis=1)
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
