"""The Canberra distance."""

from typing import Any

import numpy as np

import netspace as ns


def _terms(a: ns.Array, b: ns.Array) -> Any:
    scale = np.abs(a) + np.abs(b)
    return np.abs(1.0 * a - b) / np.where(scale == 0, 1, scale)


@ns.metric(
    "canberra", kinds=["vector", "sequence", "matrix", "histogram"], broadcasts=True, terms=_terms
)
def canberra(a: ns.Array, b: ns.Array) -> Any:
    """Σ |a - b| / (|a| + |b|), with 0/0 = 0."""
    return _terms(a, b).sum(axis=-1)


@ns.hookimpl
def netspace_metrics() -> list[ns.Metric]:
    return [canberra]
