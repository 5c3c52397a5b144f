"""Correlation: 1 - Pearson's r between the two graphs' weights over all node pairs.

An absent edge counts as 0, and with direction it runs over ordered pairs. It lies between 0 and 2,
and is near 1 between unrelated graphs. It is blind to the weights' unit and to a constant added to
all of them, and is undefined if a graph has the same weight on every pair. It can break the
triangle inequality.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "correlation"), 4)
1.3333

Source: Pearson's correlation, as it is commonly applied to connectivity matrices.
"""

from typing import Any

import numpy as np

import netspace as ns
from netspace.numerics import Rows, inner_products

_ROUNDING = 1e-12
_SAFE_SHARE = 1e-3


def _correlation_block(a: Rows, b: Rows, weights: ns.Floats) -> Any:
    """From raw moments, which keep sparse rows sparse. Cells that lose digits so are left NaN."""
    shares = weights / weights.sum()
    means, spreads = [], []
    for rows in (a, b):
        mean, square = rows @ shares, (rows * rows) @ shares
        variance = square - mean**2
        means.append(mean)
        spreads.append(np.sqrt(np.where(variance > _SAFE_SHARE * square, variance, np.nan)))
    values = 1 - (inner_products(a, b, shares) - np.outer(*means)) / np.outer(*spreads)
    return np.where(np.isfinite(values) & (values > _SAFE_SHARE), values, np.nan)


def _terms(a: ns.Floats, b: ns.Floats, weights: ns.Floats) -> Any:
    shares = weights / weights.sum()
    return (_z_scores(a, shares) - _z_scores(b, shares)) ** 2 * shares


@ns.metric("correlation", kinds=["edges"], broadcasts=True, block=_correlation_block, terms=_terms)
def correlation(a: ns.Floats, b: ns.Floats, weights: ns.Floats) -> Any:
    """1 - Pearson's r over all node pairs."""
    occurs = weights > 0
    shares = weights[occurs] / weights.sum()
    # Half the mean squared gap of the z-scores is 1 - r, and keeps its digits when r is near 1.
    gaps = _z_scores(a[..., occurs], shares) - _z_scores(b[..., occurs], shares)
    return gaps**2 @ shares / 2


def _z_scores(values: ns.Floats, shares: ns.Floats) -> Any:
    largest = np.abs(values).max(axis=-1, keepdims=True)
    if (np.ptp(values, axis=-1, keepdims=True) <= _ROUNDING * largest).any():
        raise ns.Undefined("a graph has no edges, or the same weight on every pair of nodes")
    scaled = values / largest  # so that the squares neither overflow nor underflow
    centred = scaled - (scaled @ shares)[..., None]
    return centred / np.sqrt(centred**2 @ shares)[..., None]


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "correlation",
            label="COR",
            descriptor="edges",
            metric=correlation,
            aligned=True,
            weights=True,
            signed=True,
            direction=True,
            cost="linear",
            default_for="correlations",
            doc=__doc__,
        )
    ]
