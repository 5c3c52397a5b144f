"""Norms of the difference. Densities are integrated, and matrices taken entry by entry."""

from functools import partial
from typing import Annotated, Any

import numpy as np

import netspace as ns
from netspace.numerics import Rows, absolute_distances, squared_distances

_KINDS = ("vector", "sequence", "matrix", "histogram", "density", "edges")


def _total(terms: ns.Array, weights: ns.Floats | None) -> Any:
    return terms.sum(axis=-1) if weights is None else terms @ weights


def _difference(a: ns.Array, b: ns.Array) -> ns.Array:
    """In floating point, since unsigned counts would wrap around."""
    difference: ns.Array = np.subtract(a, b, dtype=np.result_type(a, b, float))
    return difference


def _powers(a: ns.Array, b: ns.Array, weights: ns.Floats | None = None, *, p: float = 2) -> Any:
    """Each entry's term in the sum under a p-norm's root, as a multiple of the largest."""
    gaps = np.abs(_difference(a, b))
    return (gaps / gaps.max()) ** p * (1 if weights is None else weights)


def _euclidean_block(a: Rows, b: Rows, weights: ns.Floats | None = None, *, p: float = 2) -> Any:
    if p != 2 or a.dtype.kind == "c":
        return np.full((a.shape[0], b.shape[0]), np.nan)
    return np.sqrt(squared_distances(a, b, weights))


def _manhattan_block(a: Rows, b: Rows, weights: ns.Floats | None = None) -> Any:
    if a.dtype.kind == "c":
        return np.full((a.shape[0], b.shape[0]), np.nan)
    return absolute_distances(a, b, weights)


@ns.metric("euclidean", kinds=_KINDS, broadcasts=True, block=_euclidean_block, terms=_powers)
def euclidean(a: ns.Array, b: ns.Array, weights: ns.Floats | None = None) -> Any:
    """The root of the summed squared differences: the Frobenius norm, or the L² distance."""
    gap = _difference(a, b)
    # BLAS would wake NumPy's threads for this, and they would then starve SciPy's.
    squares = np.einsum("...i,...i", gap.conj(), gap if weights is None else gap * weights)
    return np.sqrt(squares.real)


@ns.metric(
    "manhattan", kinds=_KINDS, broadcasts=True, block=_manhattan_block, terms=partial(_powers, p=1)
)
def manhattan(a: ns.Array, b: ns.Array, weights: ns.Floats | None = None) -> Any:
    """The summed absolute differences."""
    return _total(np.abs(_difference(a, b)), weights)


@ns.metric("chebyshev", kinds=_KINDS, broadcasts=True, terms=partial(_powers, p=np.inf))
def chebyshev(a: ns.Array, b: ns.Array, weights: ns.Floats | None = None) -> Any:
    """The largest absolute difference."""
    gaps = np.abs(_difference(a, b))
    return gaps.max(axis=-1, initial=0, where=True if weights is None else weights > 0)


@ns.metric("minkowski", kinds=_KINDS, broadcasts=True, block=_euclidean_block, terms=_powers)
def minkowski(
    a: ns.Array,
    b: ns.Array,
    weights: ns.Floats | None = None,
    *,
    p: Annotated[float, ns.Range(1)] = 2,
) -> Any:
    """The p-norm of the difference."""
    if p == 2:
        return euclidean(a, b, weights)
    gaps = np.abs(_difference(a, b))
    scale = gaps.max(axis=-1, keepdims=True, initial=np.finfo(float).tiny)  # powers overflow
    return scale[..., 0] * _total((gaps / scale) ** p, weights) ** (1 / p)


@ns.hookimpl
def netspace_metrics() -> list[ns.Metric]:
    return [euclidean, manhattan, chebyshev, minkowski]
