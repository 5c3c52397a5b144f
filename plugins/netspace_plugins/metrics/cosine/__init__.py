"""The cosine distance."""

from typing import Any

import numpy as np

import netspace as ns
from netspace.numerics import Rows, squared_distances

_KINDS = ("vector", "sequence", "matrix", "histogram", "density", "edges")


def _unit(values: ns.Array, weights: ns.Floats) -> Any:
    largest = np.abs(values * (weights > 0)).max(axis=-1, keepdims=True, initial=0)
    if not largest.all():
        raise ns.Undefined("a descriptor is all zero, so it has no direction")
    scaled = values / largest  # so that the squares neither overflow nor underflow
    return scaled / np.sqrt(np.abs(scaled) ** 2 @ weights)[..., None]


def _block(a: Rows, b: Rows, weights: ns.Floats | None = None) -> Any:
    if a.dtype.kind == "c":
        return np.full((a.shape[0], b.shape[0]), np.nan)
    columns = np.ones(a.shape[1]) if weights is None else weights
    squares = [(rows * rows) @ columns for rows in (a, b)]
    usable = [(square > 1e-200) & (square < 1e200) for square in squares]
    a, b = (
        rows * np.where(fit, square, 1)[:, None] ** -0.5
        for rows, square, fit in zip((a, b), squares, usable, strict=True)
    )
    return np.where(np.outer(*usable), squared_distances(a, b, weights) / 2, np.nan)


def _terms(a: ns.Array, b: ns.Array, weights: ns.Floats | None = None) -> Any:
    """Half the squared gap between unit vectors keeps its digits when the angle is small."""
    weights = np.ones(a.shape[-1]) if weights is None else weights
    return np.abs(_unit(a, weights) - _unit(b, weights)) ** 2 * weights / 2


@ns.metric("cosine", kinds=_KINDS, broadcasts=True, block=_block, terms=_terms)
def cosine(a: ns.Array, b: ns.Array, weights: ns.Floats | None = None) -> Any:
    """1 - the cosine of the angle between the descriptors, which ignores their scale.

    It lies between 0 and 2, and can break the triangle inequality.

    >>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "edges/cosine"), 4)
    0.6667
    """
    return _terms(a, b, weights).sum(axis=-1)


@ns.hookimpl
def netspace_metrics() -> list[ns.Metric]:
    return [cosine]
