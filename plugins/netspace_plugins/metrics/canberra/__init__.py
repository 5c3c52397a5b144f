"""The Canberra distance."""

from typing import Any

import numpy as np

import netspace as ns


@ns.metric("canberra", kinds=["vector", "sequence", "matrix", "histogram"], broadcasts=True)
def canberra(a: ns.Array, b: ns.Array) -> Any:
    """Σ |a - b| / (|a| + |b|), with 0/0 = 0."""
    scale = np.abs(a) + np.abs(b)
    return (np.abs(1.0 * a - b) / np.where(scale == 0, 1, scale)).sum(axis=-1)


@ns.hookimpl
def netspace_metrics() -> list[ns.Metric]:
    return [canberra]
