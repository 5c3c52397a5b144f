"""The loops of `iterating`, for numba to compile.

A complex vector is two rows, its real and its imaginary parts, so that the processor can work on
many entries at once. The loops spell out each entry, as array expressions are slow to compile.
"""

import numpy as np

import netspace as ns

BLOCK = 32
"""How many Lanczos vectors are tested together for their overlap with a new one."""
_LARGEST_OVERLAP = 1e-6
"""Up to here, a loss of orthogonality adds less to the eigenvalues' errors than rounding does."""
_TOLERABLE_OVERLAP = 1e-7
_NEGLIGIBLE_OVERLAP = 1e-9
_BATCH = 64
"""How many roots move together. Their working values then stay in the fastest cache."""


def _get(vector: ns.Floats, i: int) -> complex:
    return complex(vector[0, i], vector[1, i])


def _set(vector: ns.Floats, i: int, value: complex) -> None:
    vector[0, i] = value.real
    vector[1, i] = value.imag


def _inverse(z: complex) -> complex:
    """1/z, but 0 at 0."""
    scale = 1 / (z.real * z.real + z.imag * z.imag + 1e-200)
    return complex(z.real * scale, -z.imag * scale)


def _dot(x: ns.Floats, y: ns.Floats) -> complex:
    """Σ xᵢ·yᵢ, with no conjugate."""
    total = 0j
    for i in range(x.shape[1]):
        total += _get(x, i) * _get(y, i)
    return total


def _add(target: ns.Floats, factor: complex, x: ns.Floats) -> None:
    for i in range(x.shape[1]):
        _set(target, i, _get(target, i) + factor * _get(x, i))


def _normalise(x: ns.Floats) -> complex:
    """Divide x by the root of x·x, and return that root."""
    norm: complex = _dot(x, x) ** 0.5
    scale = _inverse(norm)
    for i in range(x.shape[1]):
        _set(x, i, scale * _get(x, i))
    return norm


def _overlapping(block_sums: ns.Floats, earlier: int, a: ns.Floats, b: ns.Floats) -> int:
    """How many of the `earlier` vectors, from the first, must be taken out of a and b.

    Overlaps grow fastest along the eigenvectors of outlying eigenvalues, which the first few
    vectors span. So most of the time the rest can wait.
    """
    count = earlier
    for first in range(0, earlier, BLOCK):
        block_sum = block_sums[first // BLOCK]
        overlap = max(abs(_dot(a, block_sum)), abs(_dot(b, block_sum)))
        if count == earlier and overlap <= _NEGLIGIBLE_OVERLAP:
            count = first
        elif count < earlier and overlap > _TOLERABLE_OVERLAP:
            return earlier
    return count


def _orthogonalise(basis: ns.Floats, count: int, a: ns.Floats, b: ns.Floats) -> None:
    """Take the basis' first `count` vectors out of a and b, and then a out of b.

    Most of the time is spent here, so one pass over the basis serves both, two vectors at a time.
    """
    for j in range(1, count, 2):
        x, y = basis[j - 1], basis[j]
        ax = ay = bx = by = 0j
        for i in range(a.shape[1]):
            ax += _get(a, i) * _get(x, i)
            ay += _get(a, i) * _get(y, i)
            bx += _get(b, i) * _get(x, i)
            by += _get(b, i) * _get(y, i)
        for i in range(a.shape[1]):
            xi, yi = _get(x, i), _get(y, i)
            _set(a, i, _get(a, i) - ax * xi - ay * yi)
            _set(b, i, _get(b, i) - bx * xi - by * yi)
    if count % 2:
        unpaired = basis[count - 1]
        _add(a, -_dot(a, unpaired), unpaired)
        _add(b, -_dot(b, unpaired), unpaired)
    _add(b, -_dot(b, a), a)


def lanczos(
    dense: ns.Array,
    row_starts: ns.Array,
    columns: ns.Array,
    entries: ns.Floats,
    coupling: ns.Floats,
    basis: ns.Floats,
    block_sums: ns.Floats,
    known: int,
    diagonal: ns.Array,
    beside_squared: ns.Array,
) -> None:
    """Make [[A, iS], [iS, 0]] tridiagonal, writing its `diagonal` and the squares beside it.

    A is `dense`, which may have no columns, plus a matrix in compressed rows. S is diag(coupling).
    `basis` has room for 2n + 1 vectors. The first `known` span an invariant subspace, which is
    left out, and the next is the start. `block_sums` has room for the sum of each block of them
    and, last, of all: one product with a sum shows when a new vector has lost its orthogonality.
    """
    n, basis_sum = len(coupling), block_sums[-1]
    for k in range(2 * n):
        if k >= 2:
            _add(block_sums[(k - 2) // BLOCK], 1 + 0j, basis[k - 2])
            _add(basis_sum, 1 + 0j, basis[k - 2])
        if k < known:
            continue
        previous, current, following = basis[k - 1], basis[k], basis[k + 1]
        norm = _normalise(current)
        # One pass is enough, unless repeated eigenvalues have left only rounding noise to go on.
        for _ in range(3):
            if k == known or abs(_dot(current, basis_sum)) <= _LARGEST_OVERLAP:
                break
            count = _overlapping(block_sums, k - 1, previous, current)
            _orthogonalise(basis, count, previous, current)
            norm *= _normalise(current)

        for i in range(n):
            real, imag = -coupling[i] * current[1, n + i], coupling[i] * current[0, n + i]
            for j in range(dense.shape[1]):
                real += dense[i, j] * current[0, j]
                imag += dense[i, j] * current[1, j]
            for at in range(row_starts[i], row_starts[i + 1]):
                real += entries[at] * current[0, columns[at]]
                imag += entries[at] * current[1, columns[at]]
            _set(following, i, complex(real, imag))
            _set(following, n + i, 1j * coupling[i] * _get(current, i))

        if k > known:
            beside_squared[k - known] = norm * norm
            _add(following, -norm, previous)
        for _ in range(2):  # the second pass removes what rounding left of the first
            along = _dot(following, current)
            diagonal[k - known] += along
            _add(following, -along, current)


def aberth_sweep(
    diagonal: ns.Array, beside_squared: ns.Array, roots: ns.Floats, moving: ns.Ints
) -> None:
    """Move the `moving` roots one Ehrlich-Aberth step towards a tridiagonal matrix's eigenvalues.

    The characteristic polynomial p is the product of the pivots of z - T, so p'/p is the sum of
    their logarithmic derivatives.
    """
    work = np.empty((4, 2, _BATCH))
    points, inverse_pivots, derivatives, totals = work[0], work[1], work[2], work[3]
    for first in range(0, len(moving), _BATCH):
        batch = moving[first : first + _BATCH]
        work[:] = 0
        for i in range(len(batch)):
            _set(points, i, _get(roots, batch[i]))
        for k in range(len(diagonal)):
            centre, beside = diagonal[k], beside_squared[k]
            for i in range(_BATCH):
                carried = beside * _get(inverse_pivots, i)
                inverse_pivot = _inverse(_get(points, i) - centre - carried)
                derivative = (1 + carried * _get(derivatives, i)) * inverse_pivot
                _set(inverse_pivots, i, inverse_pivot)
                _set(derivatives, i, derivative)
                _set(totals, i, _get(totals, i) + derivative)
        for i in range(len(batch)):
            point, repulsion = _get(points, i), 0j
            for j in range(len(diagonal)):
                repulsion += _inverse(point - _get(roots, j))
            _set(roots, batch[i], point - _inverse(_get(totals, i) - repulsion))


def find_nearest(points: ns.Array, candidates: ns.Array, nearest: ns.Array) -> None:
    """Write the candidate that is nearest to each point."""
    for i in range(len(points)):
        least = np.inf
        for candidate in candidates:
            gap = candidate - points[i]
            square = gap.real * gap.real + gap.imag * gap.imag
            if square < least:
                least, nearest[i] = square, candidate
