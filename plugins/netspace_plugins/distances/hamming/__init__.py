"""Hamming: the share of node pairs that are joined in one graph and not in the other.

With weights it is the mean absolute difference, and with direction it runs over ordered pairs. It
is near 0 between any two large sparse graphs.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "hamming"), 4)
0.6667

Source: Hartle et al. (2020), SI B2.
"""

from typing import Any

import numpy as np

import netspace as ns
from netspace.numerics import Rows, absolute_distances


def _hamming_block(a: Rows, b: Rows, weights: ns.Floats) -> Any:
    return absolute_distances(a, b, weights) / weights.sum()


def _terms(a: ns.Floats, b: ns.Floats, weights: ns.Floats) -> Any:
    return np.abs(a - b) * weights


@ns.metric("hamming", kinds=["edges"], broadcasts=True, block=_hamming_block, terms=_terms)
def hamming(a: ns.Floats, b: ns.Floats, weights: ns.Floats) -> Any:
    """The mean absolute difference over all node pairs."""
    return np.abs(a - b) @ weights / weights.sum()


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "hamming",
            label="HAM",
            paper=2,
            descriptor="edges",
            metric=hamming,
            aligned=True,
            weights=True,
            signed=True,
            direction=True,
            cost="linear",
            doc=__doc__,
        )
    ]
