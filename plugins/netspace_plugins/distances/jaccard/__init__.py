"""Jaccard: the share of the edges in either graph that are not in both.

With weights it is 1 - Σmin/Σmax. Two edgeless graphs are 0 apart. It is near 1 between any two
independent sparse graphs, however alike in structure.

>>> ns.distance(nx.path_graph(4), nx.star_graph(3), "jaccard")
0.8

Source: Hartle et al. (2020), SI B1.
"""

from typing import Any

import numpy as np

import netspace as ns
from netspace.numerics import Rows, absolute_distances


def _jaccard_block(a: Rows, b: Rows, weights: ns.Floats) -> Any:
    """Σmax is the mean of the two totals, plus half of Σ|a - b|."""
    differences = absolute_distances(a, b, weights)
    return 2 * differences / ((a @ weights)[:, None] + b @ weights + differences)


def _terms(a: ns.Floats, b: ns.Floats, weights: ns.Floats) -> Any:
    return np.abs(a - b) * weights


@ns.metric("jaccard", kinds=["edges"], broadcasts=True, block=_jaccard_block, terms=_terms)
def jaccard(a: ns.Floats, b: ns.Floats, weights: ns.Floats) -> Any:
    """1 - Σmin/Σmax, and 0 if both are all zero."""
    if min(a.min(), b.min()) < 0:
        raise ns.Undefined("a graph has negative weights")
    return np.abs(a - b) @ weights / np.maximum(np.maximum(a, b) @ weights, np.finfo(float).tiny)


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "jaccard",
            label="JAC",
            paper=1,
            descriptor="edges",
            metric=jaccard,
            aligned=True,
            weights=True,
            direction=True,
            cost="linear",
            default_for="corresponding",
            doc=__doc__,
        )
    ]
