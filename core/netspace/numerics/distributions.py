"""Spectra and other samples on a line: their ends, their quantiles and their smoothed densities."""

from functools import cache, lru_cache
from typing import Literal

import numpy as np

from netspace.common.arrays import CACHE_ENTRIES, Array, Floats, Ints, distinct, read_only

End = Literal["smallest", "largest"]
"""The type of an option that chooses an end of a spectrum."""


def extremes(ascending: Array, k: int | None, which: End) -> Array:
    """Take the values at one end of a sorted array.

    Parameters
    ----------
    ascending : array
    k : int or None
        How many to take, or None for all.
    which : {"smallest", "largest"}

    Returns
    -------
    array
        Still ascending.
    """
    if k is None:
        return ascending
    return ascending[:k] if which == "smallest" else ascending[-k:]


@lru_cache(maxsize=256)
def common_steps(n: int, m: int) -> tuple[Ints, Ints, Floats]:
    """Find the stretches of [0, 1] on which two samples' quantile functions are both constant.

    Parameters
    ----------
    n, m : int
        The sizes of the samples.

    Returns
    -------
    in_first, in_second : array of int
        Each stretch's place among the n sorted values, and among the m.
    widths : array of float
    """
    cuts = distinct(np.concatenate([np.arange(n + 1) * m, np.arange(m + 1) * n]))
    return read_only((cuts[:-1] // m, cuts[:-1] // n, np.diff(cuts) / (n * m)))


@cache
def _unit_rule() -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(8)
    return read_only(((nodes + 1) / 2, weights / 2))


def gauss_legendre(edges: Floats) -> tuple[Floats, Floats]:
    """Lay the 8-point Gauss-Legendre rule on each of a row of panels.

    Parameters
    ----------
    edges : array of float, shape (panels + 1,)
        Ascending.

    Returns
    -------
    nodes, weights : array of float, shape (8 * panels,)
        The integral of f is about ``f(nodes) @ weights``.
    """
    nodes, weights = _unit_rule()
    widths = (edges[1:] - edges[:-1])[:, None]
    return (edges[:-1, None] + widths * nodes).ravel(), (widths * weights).ravel()


def lorentzian_sum(at: Floats, centres: Floats, masses: Floats, half_width: float) -> Floats:
    """Evaluate Σ mass · γ / ((x - centre)² + γ²).

    Parameters
    ----------
    at : array of float, shape (points,)
        The values of x.
    centres : array of float, shape (peaks,)
    masses : array of float, shape (..., peaks)
        Each row gives a sum of its own.
    half_width : float
        γ.

    Returns
    -------
    array of float, shape (..., points)
    """
    total = np.zeros((*masses.shape[:-1], len(at)))
    step = max(total.size, CACHE_ENTRIES) // len(at)
    for start in range(0, len(centres), step):
        terms = at - centres[start : start + step, None]
        terms *= terms
        terms += half_width**2
        total += masses[..., start : start + step] @ np.divide(half_width, terms, out=terms)
    return total
