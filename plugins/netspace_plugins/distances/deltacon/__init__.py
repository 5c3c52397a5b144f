"""DeltaCon: ‖√S - √S′‖ entrywise, for the affinities S = (I + ε²·diag(k) - εA)⁻¹.

ε = 1/(1 + the largest degree) of each graph, so one hub shrinks every affinity, and a change in
that hub's degree moves them all.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "deltacon"), 4)
0.8

Source: Koutra et al., ACM TKDD 10 (2016); Hartle et al. (2020), SI B18.
"""

from typing import Any

import numpy as np

import netspace as ns
from netspace.numerics import positive_definite_inverse


@ns.descriptor("affinities", kind="matrix")
def affinities(graph: ns.Graph) -> ns.Floats:
    """DeltaCon's belief-propagation affinities, (I + ε²·diag(k) - εA)⁻¹ with ε = 1/(1 + max k)."""
    matrix = graph.dense()
    strengths = matrix.sum(axis=1)
    epsilon = 1 / (1 + strengths.max())
    matrix *= -epsilon
    np.fill_diagonal(matrix, 1 + epsilon**2 * strengths)
    return positive_definite_inverse(matrix)


@ns.metric("matusita", kinds=["vector", "sequence", "matrix", "histogram"], broadcasts=True)
def matusita(a: ns.Array, b: ns.Array) -> Any:
    """The Euclidean distance between the entries' square roots."""
    if min(a.min(initial=0), b.min(initial=0)) < 0:
        raise ns.Undefined("a descriptor has negative entries, which have no square root")
    gap = np.sqrt(b)
    gap -= np.sqrt(a)
    return np.sqrt(np.vecdot(gap, gap))


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "deltacon",
            label="DCN",
            paper=19,
            descriptor=affinities,
            metric=matusita,
            aligned=True,
            weights=True,
            doc=__doc__,
        )
    ]
