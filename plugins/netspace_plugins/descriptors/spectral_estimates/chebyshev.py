"""Stochastic traces of the Chebyshev polynomials T_k of a sparse symmetric matrix.

They hold what Lanczos quadrature draws from the same products: two degrees for each. But they can
be averaged with control variates, and need no orthogonality, so single precision is enough.
"""

from __future__ import annotations

import numpy as np
import scipy

import netspace as ns
from netspace.numerics import REPLICATES, aligned_zeros
from netspace_plugins.descriptors.spectral_estimates.products import Products

_MAX_FILL = 64
"""Entries of a matrix's square for each of its own, beyond which that is not worth forming."""


def first_traces(products: Products) -> ns.Floats:
    """The exact traces up to T₄, or only to T₂ where high degrees make the square dense."""
    matrix = products.matrix
    n, first, second = matrix.shape[0], matrix.trace(), matrix.data @ matrix.data
    known = [n, first, 2 * second - n]
    if np.square(np.diff(matrix.indptr), dtype=float).sum() > _MAX_FILL * matrix.nnz:
        return np.array(known)
    third, fourth = products.higher_traces()
    return np.array([*known, 4 * third - 3 * first, 8 * fourth - 8 * second + n])


def moments(products: Products, probes: ns.Array, degree: int) -> ns.Floats:
    """zᵀ·T_k·z, with a row for each k up to at least `degree` and a column for each probe z."""
    steps = degree // 2 + 1
    current, previous = probes, aligned_zeros(probes.shape, np.float32)
    sums = np.empty((steps, 2, probes.shape[1]))
    ones = np.ones(probes.shape[1])
    for step in range(steps):
        sums[step] = products.advance(current, previous, 2 * ones if step else ones, ones)
        previous, current = current, previous
    # T_2k = 2·T_k² - T₀ and T_2k+1 = 2·T_k·T_k+1 - T₁
    found: ns.Floats = (2 * sums - sums[0]).reshape(2 * steps, -1)
    return found


def traces(found: ns.Floats, known: ns.Floats) -> ns.Floats:
    """The rows that `SpectrumEstimate.quadrature` promises, as traces. The first few are known."""
    groups = np.arange(found.shape[1]) % REPLICATES
    whole = _controlled_mean(found, known)
    coarse = np.where(np.arange(len(whole)) < 0.8 * len(whole), whole, 0)
    left_out = [_controlled_mean(found[:, groups != group], known) for group in range(REPLICATES)]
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
