"""Geodesic: ‖log(C^-½ C′ C^-½)‖ between correlation matrices, with C = A + (1 + tau)·I.

It is the length of the shortest path between them through positive definite matrices, and is
undefined unless both are such. A correlation matrix from fewer time points than nodes needs a `tau`
above 0, and 1 is usual. Fisher's z and thresholded matrices often need one too. Directions of small
variance count as much as those of large, so without `tau` the noise in a nearly singular matrix
can outweigh all else.

>>> round(ns.distance(np.array([[1, 0.5], [0.5, 1]]), np.eye(2), "geodesic"), 4)
0.803

Source: Venkatesh, Jaja and Pessoa, NeuroImage 207, 116398 (2020).
"""

import math
from typing import Any

import numpy as np

import netspace as ns

_SINGULAR = 1e-10
"""An eigenvalue below this share of the largest may be a rounded 0."""
_ILL_CONDITIONED = 1e-6
_BLOCK_NODES = 16
"""Past this, a pair's arithmetic takes longer than the calls that a block would save."""


@ns.descriptor("correlation-roots", kind="roots")
def correlation_roots(graph: ns.Graph, *, tau: ns.NonNegative = 0) -> ns.Floats:
    """A factor R with R·Rᵀ = A + (1 + tau)·I, stacked on its inverse."""
    matrix = graph.dense()
    np.fill_diagonal(matrix, 1 + tau)
    values, vectors = np.linalg.eigh(matrix)
    if values[0] <= _SINGULAR * values[-1]:
        enough = math.floor(tau - values[0] + 1e-6 * values[-1]) + 1
        raise ns.Undefined(
            f"a graph's A + (1 + tau)·I is not positive definite at tau={tau:g}: "
            f"GEO:tau={enough} would do for that graph, and others may need more"
        )
    roots = np.sqrt(values)
    return np.array([vectors * roots, (vectors / roots).T])


def _lengths(inverse: ns.Floats, factors: ns.Floats) -> Any:
    """The eigenvalues of C⁻¹C′ are the squared singular values of R⁻¹R′."""
    ratios = inverse @ factors
    values = np.linalg.eigvalsh(ratios @ ratios.mT)
    if (values[..., 0] < _ILL_CONDITIONED * values[..., -1]).any():  # squaring lost the smallest
        values = np.linalg.svdvals(ratios) ** 2
    return np.linalg.norm(np.log(values), axis=-1)


def _block(a: ns.Array, b: ns.Array) -> ns.Floats:
    if a[0].shape[-1] > _BLOCK_NODES:
        return np.full((len(a), len(b)), np.nan)
    factors = np.array([factor for factor, _ in b])
    return np.array([_lengths(inverse, factors) for _, inverse in a])


@ns.metric("geodesic", kinds=["roots"], block=_block)
def geodesic(a: ns.Floats, b: ns.Floats) -> float:
    """The affine-invariant distance between two positive definite matrices."""
    return 0.0 if np.array_equal(a, b) else float(_lengths(a[1], b[0]))


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "geodesic",
            label="GEO",
            descriptor=correlation_roots,
            metric=geodesic,
            aligned=True,
            weights=True,
            signed=True,
            doc=__doc__,
        )
    ]
