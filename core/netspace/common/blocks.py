"""Sums over every two rows of two arrays, from which a metric can fill a whole block at once.

Rows may be dense or sparse. These routes subtract large sums from each other, so each leaves NaN
in the cells where that would cost digits: those of near-equal rows.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import scipy

from netspace.common.arrays import CACHE_ENTRIES, Floats

Rows: TypeAlias = Any
"""A NumPy array or a SciPy sparse array of floats, with a row for each descriptor."""

_LEAST_SHARE = 1e-5
"""A difference that is this share of its terms still has about ten correct digits."""
_DENSE_ENTRIES = 1 << 25


def inner_products(a: Rows, b: Rows, weights: Floats | None = None) -> Floats:
    """Compute Σ weights·x·y for each row x of `a` and y of `b`.

    Parameters
    ----------
    a, b : array or sparse array
        Of shapes (m, columns) and (n, columns).
    weights : array, optional
        One for each column.

    Returns
    -------
    array of shape (m, n)
    """
    a, b = _dense_if_fuller(a, b, 0.03)
    products: Any = (a if weights is None else a * weights) @ b.T
    return np.asarray(products if isinstance(products, np.ndarray) else products.toarray())


def squared_distances(a: Rows, b: Rows, weights: Floats | None = None) -> Floats:
    """Compute Σ weights·(x − y)² for each row x of `a` and y of `b`, by one matrix product.

    Parameters
    ----------
    a, b : array or sparse array
        Of shapes (m, columns) and (n, columns).
    weights : array, optional
        One for each column.

    Returns
    -------
    array of shape (m, n)
        NaN for rows too near each other to be told apart this way.

    Examples
    --------
    >>> squared_distances(np.array([[0.0, 0], [3, 4]]), np.array([[0.0, 0], [3, 0]]))
    array([[nan,  9.],
           [25., 16.]])
    """
    same = a is b
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        centre = a.mean(axis=0)  # what the rows have in common would only cancel
        a = a - centre
        b = a if same else b - centre
    sizes = _row_sums(a * a, weights)
    scale = sizes[:, None] + (sizes if same else _row_sums(b * b, weights))
    return _unless_cancelled(scale - 2 * inner_products(a, b, weights), scale)


def absolute_distances(a: Rows, b: Rows, weights: Floats | None = None) -> Floats:
    """Compute Σ weights·|x − y| for each row x of `a` and y of `b`.

    Parameters
    ----------
    a, b : array or sparse array
        Of shapes (m, columns) and (n, columns).
    weights : array, optional
        One for each column, none of them negative.

    Returns
    -------
    array of shape (m, n)
        NaN for rows too near each other to be told apart this way.
    """
    if all(not isinstance(rows, np.ndarray) and (rows.data == 1).all() for rows in (a, b)):
        return squared_distances(a, b, weights)
    if weights is not None:
        a, b = a * weights, b * weights
    a, b = _dense_if_fuller(a, b, 0.2)
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        distances = scipy.spatial.distance.cdist(a, b, "cityblock")
        return _unless_cancelled(distances, _row_sums(abs(a))[:, None] + _row_sums(abs(b)))
    scale = _row_sums(abs(a))[:, None] + _row_sums(abs(b))
    overlap = _shared_sums(lambda x, y: abs(x) + abs(y) - abs(x - y), a, b)
    return _unless_cancelled(scale - overlap, scale)


def jensen_shannon(a: Rows, b: Rows, weights: Floats | None = None) -> Floats:
    """Compute the Jensen-Shannon divergence in nats between each row of `a` and each of `b`.

    Parameters
    ----------
    a, b : array or sparse array
        Of shapes (m, columns) and (n, columns). Each row is scaled to sum to 1.
    weights : array, optional
        What each column is multiplied by first.

    Returns
    -------
    array of shape (m, n)
        NaN for rows too near each other to be told apart this way, and for a row that is all 0
        or has a negative entry.
    """
    p = _shares(a, weights)
    p, q = _dense_if_fuller(p, p if a is b else _shares(b, weights), 0.25)
    if isinstance(p, np.ndarray) and isinstance(q, np.ndarray):
        own = _entropies(p)[:, None] + _entropies(q)
        divergences = _mixture_entropies(p, q) - own / 2
        scale = 1 + own / 2
    else:

        def overlap(x: Floats, y: Floats) -> Floats:
            return np.asarray(x * np.log1p(y / x) + y * np.log1p(x / y))

        divergences = np.log(2) - _shared_sums(overlap, p, q) / 2
        scale = np.ones(divergences.shape)
    divergences[~_is_distribution(a, weights)] = np.nan
    divergences[:, ~_is_distribution(b, weights)] = np.nan
    return _unless_cancelled(divergences.clip(max=np.log(2)), scale)


def _is_distribution(rows: Rows, weights: Floats | None) -> Any:
    return (_row_sums(rows < 0) == 0) & (_row_sums(rows, weights) > 0)


def _shares(rows: Rows, weights: Floats | None) -> Any:
    masses = rows if weights is None else rows * weights
    return masses * (1 / _row_sums(masses))[:, None]


def _entropies(shares: Floats) -> Floats:
    logarithms = np.log(shares + np.finfo(float).tiny)
    return np.asarray(-np.einsum("ij,ij->i", shares, logarithms))


def _mixture_entropies(p: Floats, q: Floats) -> Floats:
    """The entropy of the mean of every two rows. Of a set against itself, half are computed."""
    symmetric = p is q
    halves_p, halves_q = p / 2 + np.finfo(float).tiny, q / 2
    entropies = np.zeros((len(p), len(q)))
    step = max(1, CACHE_ENTRIES // p.shape[1])
    for row, half in enumerate(halves_p):
        for start in range(row if symmetric else 0, len(q), step):
            mixtures = halves_q[start : start + step] + half
            entropies[row, start : start + step] = -np.vecdot(mixtures, np.log(mixtures))
    return entropies + np.triu(entropies, 1).T if symmetric else entropies


def _shared_sums(term: Callable[[Floats, Floats], Floats], a: Rows, b: Rows) -> Floats:
    """Σ term(x, y) for every two rows, over the columns in which both have an entry."""
    by_row, by_column = scipy.sparse.csr_array(a, copy=True), scipy.sparse.csc_array(b, copy=True)
    by_row.eliminate_zeros()
    by_column.eliminate_zeros()
    sums = np.empty((a.shape[0], b.shape[0]))
    for row, (start, stop) in enumerate(zip(by_row.indptr, by_row.indptr[1:], strict=False)):
        shared = by_column[:, by_row.indices[start:stop]]
        own = by_row.data[start:stop].repeat(np.diff(shared.indptr))
        sums[row] = np.bincount(shared.indices, term(own, shared.data), b.shape[0])
    return sums


def _dense_if_fuller(a: Any, b: Any, share: float) -> tuple[Any, Any]:
    """Sparse rows as dense ones, if more than this share of their entries is filled."""
    if isinstance(a, np.ndarray):
        return a, b
    entries = (a.shape[0] + b.shape[0]) * a.shape[1]
    if a.nnz + b.nnz <= share * entries or entries > _DENSE_ENTRIES:
        return a, b
    dense = a.toarray()
    return dense, dense if a is b else b.toarray()


def _row_sums(rows: Any, weights: Floats | None = None) -> Floats:
    return np.asarray(rows.sum(axis=1) if weights is None else rows @ weights)


def _unless_cancelled(differences: Floats, scale: Floats) -> Floats:
    return np.where(differences > _LEAST_SHARE * scale, differences, np.nan)
