"""The roots of det(z²·I - z·A + diag(excess)) by an iteration that checks its own result.

They are the eigenvalues of [[A, iS], [iS, 0]], with S² = diag(excess). That matrix is complex
symmetric, so Lanczos' method makes it tridiagonal with one product a step, and Ehrlich-Aberth
iteration then finds all the eigenvalues at once. Neither step is sure to be accurate. But both
start from random complex numbers, so only the true roots have a reason to come in conjugate pairs.
"""

import math

import numpy as np

import netspace as ns
from netspace.numerics import aligned_zeros, compiled
from netspace_plugins.descriptors.nonbacktracking import kernels
from netspace_plugins.descriptors.nonbacktracking.quadratics import quadratic_roots

_ATTEMPTS = 3
_HOPELESS = 1e-6
"""An error this large comes from the graph, and another start would not mend it."""
_SETTLED = 1e-10
"""A root stops moving once its relative step is this small."""
_MAX_SWEEPS = 600
"""Most roots settle in ten or twenty, but those of a large cluster arrive one by one."""
_UNCOUPLED = 1e-9
"""Beside the diagonal, an entry this small is rounding noise."""
_SMALL_BLOCK = 64
"""Up to this order LAPACK solves a block sooner."""
_CLOSE = 1e-4
"""Roots this near each other may be the halves of a double one."""
_DENSE_FROM = 0.04
"""The density from which a product with a matrix of bytes beats a sparse one."""
_FLOATS_A_LINE = 8


def checked_roots(adjacency: ns.Floats, excess: ns.Floats) -> ns.Array | None:
    """All 2n roots, or None if they cannot be trusted. The same input gives the same answer."""
    rng = np.random.default_rng(0)
    values = _evened_eigenvalues(adjacency, excess)
    if abs(values[0]) < 1e-10:
        null_vectors, null_excess = _null_vectors(adjacency, excess)
    else:
        null_vectors, null_excess = np.empty((0, len(excess))), np.empty(0)
    known = quadratic_roots(np.zeros(len(null_excess)), null_excess)
    guesses = _guesses(values[len(null_vectors) :], excess, rng)
    tolerance, unconfirmed = _tolerance(len(adjacency)), None
    for _ in range(_ATTEMPTS):
        diagonal, beside_squared = _tridiagonal(adjacency, excess, null_vectors, rng)
        if not np.isfinite([diagonal, beside_squared]).all():
            return None
        roots = np.concatenate([_eigenvalues(diagonal, beside_squared, guesses), known])
        if not np.isfinite(roots).all():
            return None
        mirrored = _nearest(roots, roots.conj())
        error = max(_relative_gap(roots, mirrored), _invariants_error(roots, adjacency, excess))
        if error > _HOPELESS:
            return None
        if error <= tolerance:
            paired: ns.Array = (roots + mirrored) / 2
            needs_confirming = _has_close_real_roots(paired, tolerance)
            if not needs_confirming or _agree(paired, unconfirmed, tolerance):
                return paired
            unconfirmed = paired
    return None


def _tolerance(n: int) -> float:
    """The largest relative error that the checks may show. Rounding errors grow as n².

    It stays well below the 1e-6 that NBD's ties and DNB's cells allow.
    """
    return float(np.clip(3e-14 * n**2, 1e-8, 1e-7))


def _typical(excess: ns.Floats) -> float:
    return float(np.exp(np.log(excess).mean()))


def _evened_eigenvalues(adjacency: ns.Floats, excess: ns.Floats) -> ns.Floats:
    """A's eigenvalues as if all degrees were alike, smallest modulus first. Zeros stay zeros."""
    scale = np.sqrt(2 / (1 + excess / _typical(excess)))
    values = np.linalg.eigvalsh(scale[:, None] * adjacency * scale)
    return np.asarray(values[np.argsort(np.abs(values))], dtype=float)


def _null_vectors(adjacency: ns.Floats, excess: ns.Floats) -> tuple[ns.Floats, ns.Floats]:
    """Orthonormal null vectors of A that lie on nodes of one degree, and each one's excess.

    Sparse graphs have many. All those of one degree give the same two roots, and a root that is
    repeated so often would stall the iteration.
    """
    vectors, levels = [], []
    for level in np.unique(excess):
        nodes = np.flatnonzero(excess == level)
        rows = adjacency[nodes]
        values, directions = np.linalg.eigh(rows @ rows.T)
        null = directions[:, values < 1e-12].T
        on_all_nodes = np.zeros((len(null), len(excess)))
        on_all_nodes[:, nodes] = null
        vectors.append(on_all_nodes)
        levels += [level] * len(null)
    return np.vstack(vectors), np.array(levels)


def _guesses(values: ns.Floats, excess: ns.Floats, rng: np.random.Generator) -> ns.Array:
    """The roots of a regular graph with these eigenvalues, scattered as the degrees are."""
    roots = rng.permutation(quadratic_roots(values, np.full(len(values), _typical(excess))))
    stretch = rng.normal(0, 0.22 * np.log(excess).std(), len(roots))
    turn = rng.normal(0, 1e-3, len(roots))
    guesses: ns.Array = roots * np.exp(stretch + 1j * turn)
    return guesses


def _tridiagonal(
    adjacency: ns.Floats, excess: ns.Floats, null_vectors: ns.Floats, rng: np.random.Generator
) -> tuple[ns.Array, ns.Array]:
    """The diagonal, and the squares beside it, of a matrix with the roots not yet known."""
    order = 2 * len(excess)
    known = np.kron(np.eye(2), null_vectors)
    start = rng.standard_normal((2, order))
    basis = _aligned_vectors(order + 1, order)
    block_sums = _aligned_vectors(order // kernels.BLOCK + 2, order)
    basis[: len(known), 0, :order] = known
    basis[len(known), :, :order] = start - start @ known.T @ known
    diagonal, beside_squared = np.zeros((2, order - len(known)), dtype=complex)
    dense, sparse = _dense_and_sparse(adjacency)
    compiled(kernels.lanczos, reorder=True)(
        dense, *sparse, np.sqrt(excess), basis, block_sums, len(known), diagonal, beside_squared
    )
    return diagonal, beside_squared


def _aligned_vectors(count: int, length: int) -> ns.Floats:
    """Complex zero vectors, padded so that each row starts a cache line, which loads faster."""
    padded = _FLOATS_A_LINE * math.ceil(length / _FLOATS_A_LINE)
    return aligned_zeros((count, 2, padded), np.float64)


def _dense_and_sparse(matrix: ns.Floats) -> tuple[ns.Array, tuple[ns.Array, ns.Array, ns.Floats]]:
    """The matrix as a sum: its ones as bytes if they are many, and the rest in compressed rows."""
    ones, rest = matrix == 1, matrix != 0
    if np.count_nonzero(ones) >= _DENSE_FROM * ones.size:
        dense, rest = ones.astype(np.uint8, order="C"), rest & ~ones
    else:
        dense = np.zeros((len(matrix), 0), dtype=np.uint8)
    rows, columns = np.divmod(np.flatnonzero(rest), len(matrix))
    row_starts = rows.searchsorted(np.arange(len(matrix) + 1))
    return dense, (row_starts.astype(np.uint32), columns.astype(np.uint32), matrix[rows, columns])


def _eigenvalues(diagonal: ns.Array, beside_squared: ns.Array, guesses: ns.Array) -> ns.Array:
    """Repeated eigenvalues split the matrix in blocks. Solved together, they converge slowly."""
    splits = np.flatnonzero(np.abs(beside_squared[1:]) < _UNCOUPLED**2) + 1
    blocks = zip(
        *(np.split(row, splits) for row in (diagonal, beside_squared, guesses)), strict=True
    )
    return np.concatenate([_block_eigenvalues(*block) for block in blocks])


def _block_eigenvalues(diagonal: ns.Array, beside_squared: ns.Array, guesses: ns.Array) -> ns.Array:
    if len(diagonal) <= _SMALL_BLOCK:
        beside = np.sqrt(beside_squared[1:])
        return np.linalg.eigvals(np.diag(diagonal) + np.diag(beside, 1) + np.diag(beside, -1))
    roots, moving = np.array([guesses.real, guesses.imag]), np.arange(len(guesses))
    for _ in range(_MAX_SWEEPS):
        before = roots[:, moving]
        compiled(kernels.aberth_sweep, reorder=True)(diagonal, beside_squared, roots, moving)
        steps = np.hypot(*(roots[:, moving] - before))
        moving = moving[steps > _SETTLED * np.hypot(*before)]
        if not len(moving):
            break
    eigenvalues: ns.Array = roots[0] + 1j * roots[1]
    return eigenvalues


def _nearest(points: ns.Array, candidates: ns.Array) -> ns.Array:
    nearest = np.zeros_like(points)
    compiled(kernels.find_nearest, reorder=True)(points, candidates, nearest)
    return nearest


def _relative_gap(roots: ns.Array, others: ns.Array) -> float:
    return float(np.abs(others / roots - 1).max())


def _invariants_error(roots: ns.Array, adjacency: ns.Floats, excess: ns.Floats) -> float:
    """The errors in the trace and the determinant, which show a root that is missing."""
    moduli = np.abs(roots)
    in_trace = abs(roots.sum() - adjacency.trace()) / moduli.max()
    in_determinant = abs(np.log(moduli).sum() - np.log(excess).sum())
    return float(max(in_trace, in_determinant))


def _has_close_real_roots(roots: ns.Array, tolerance: float) -> bool:
    """Whether a double root on the real axis may have split in two.

    Its halves can be each other's conjugates, or both real, by chance, and so hide their error.
    """
    near_axis = roots[np.abs(roots.imag) < _CLOSE]
    gaps = np.abs(near_axis[:, None] - near_axis)
    return bool(((gaps > tolerance) & (gaps < _CLOSE)).any())


def _agree(roots: ns.Array, others: ns.Array | None, tolerance: float) -> bool:
    return others is not None and _relative_gap(roots, _nearest(roots, others)) <= tolerance
