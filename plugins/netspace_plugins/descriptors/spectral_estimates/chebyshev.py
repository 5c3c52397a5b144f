"""Stochastic traces of the Chebyshev polynomials T_k of a sparse symmetric matrix.

They hold what Lanczos quadrature draws from the same products: two degrees for each. But they can
be averaged with control variates, and need no orthogonality, so single precision is enough.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
import scipy

import netspace as ns
from netspace.numerics import REPLICATES, Sparse

Slabs: TypeAlias = list[tuple[slice, Sparse]]

_SLAB_ROWS = 2048
"""Few enough to stay in the cache, and to be summed in single precision."""
_MAX_FILL = 64
"""Entries of a matrix's square for each of its own, beyond which that is not worth forming."""


def _runs(n: int) -> list[slice]:
    return [slice(start, start + _SLAB_ROWS) for start in range(0, n, _SLAB_ROWS)]


def slabs_of(matrix: Sparse) -> Slabs:
    """Twice the matrix, as the recurrence needs it, in runs of rows."""
    doubled = 2 * matrix.astype(np.float32)
    return [(rows, doubled[rows]) for rows in _runs(matrix.shape[0])]


def first_traces(matrix: Sparse) -> ns.Floats:
    """The exact traces up to T₄, or only to T₂ where high degrees make the square dense."""
    n, first, second = matrix.shape[0], matrix.trace(), matrix.data @ matrix.data
    known = [n, first, 2 * second - n]
    if np.square(np.diff(matrix.indptr), dtype=float).sum() > _MAX_FILL * matrix.nnz:
        return np.array(known)
    third = fourth = 0.0
    for rows in _runs(n):
        square = matrix[rows] @ matrix
        third += square.multiply(matrix[rows]).data.sum()
        fourth += float(square.data @ square.data)
    return np.array([*known, 4 * third - 3 * first, 8 * fourth - 8 * second + n])


def moments(slabs: Slabs, probes: ns.Array, degree: int) -> ns.Floats:
    """zᵀ·T_k·z, with a row for each k up to at least `degree` and a column for each probe z."""
    steps = degree // 2 + 1
    current = probes.astype(np.float32)
    previous = np.concatenate([slab @ current for _, slab in slabs]) / 2  # T₋₁ = T₁
    products = np.zeros((steps, 2, probes.shape[1]))
    for squares, crosses in products:
        for rows, slab in slabs:
            following = np.subtract(slab @ current, previous[rows], out=previous[rows])
            squares += np.einsum("ij,ij->j", current[rows], current[rows])
            crosses += np.einsum("ij,ij->j", current[rows], following)
        previous, current = current, previous
    # T_2k = 2·T_k² - T₀ and T_2k+1 = 2·T_k·T_k+1 - T₁
    found: ns.Floats = (2 * products - products[0]).reshape(2 * steps, -1)
    return found


def traces(found: ns.Floats, known: ns.Floats) -> ns.Floats:
    """The rows that `SpectrumEstimate.quadrature` promises, as traces. The first few are known."""
    groups = np.arange(found.shape[1]) % REPLICATES
    whole = _controlled_mean(found, known)
    coarse = np.where(np.arange(len(whole)) < 0.8 * len(whole), whole, 0)
    left_out = [_controlled_mean(found[:, groups != it], known) for it in range(REPLICATES)]
    return np.array([whole, coarse, *left_out])


def _controlled_mean(found: ns.Floats, known: ns.Floats) -> ns.Floats:
    """The mean over probes, less the share of its error that shows in the known traces."""
    mean = found.mean(axis=1)
    scatter = found - mean[:, None]
    weights = np.linalg.lstsq(scatter[: len(known)], known - mean[: len(known)], rcond=1e-4)[0]
    controlled: ns.Floats = mean + scatter @ weights
    return controlled


def quadrature(rows: ns.Floats) -> tuple[ns.Floats, ns.Floats]:
    """Ascending points in (-1, 1), and masses there that have each row as their moments."""
    count = 2 * rows.shape[1]  # spare points, so that higher degrees are dropped and not aliased
    points = -np.cos(np.pi * (np.arange(count) + 0.5) / count)
    return points, scipy.fft.dct(rows, type=3, n=count)[:, ::-1] / count
