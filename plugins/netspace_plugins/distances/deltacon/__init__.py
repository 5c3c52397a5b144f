"""DeltaCon: ‖√S - √S′‖ entrywise, for the affinities S = (I + ε²·diag(k) - εA)⁻¹.

ε = 1/(1 + the largest degree) of each graph, so one hub shrinks every affinity, and a change in
that hub's degree moves them all.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "deltacon"), 4)
0.8158

Source: Koutra et al., ACM TKDD 10 (2016); Hartle et al. (2020), SI B18.
"""

from typing import Annotated, Any

import numpy as np
import scipy

import netspace as ns
from netspace.numerics import (
    Probes,
    Rows,
    Seed,
    positive_definite_inverse,
    squared_distances,
    strengths_of,
)
from netspace_plugins.distances.deltacon import grouping


def _coefficients(strengths: ns.Floats) -> tuple[ns.Floats, float]:
    """The diagonal of S⁻¹, and the multiple of A that is the rest of it."""
    epsilon = 1 / (1 + strengths.max())
    return 1 + epsilon**2 * strengths, -epsilon


@ns.descriptor("affinities", kind="matrix")
def affinities(graph: ns.Graph) -> ns.Floats:
    """DeltaCon's belief-propagation affinities, (I + ε²·diag(k) - εA)⁻¹ with ε = 1/(1 + max k)."""
    matrix = graph.dense()
    diagonal, multiple = _coefficients(matrix.sum(axis=1))
    matrix *= multiple
    np.fill_diagonal(matrix, diagonal)
    return positive_definite_inverse(matrix)


def _matusita_block(a: Rows, b: Rows) -> Any:
    return np.sqrt(squared_distances(np.sqrt(a), np.sqrt(b)))


@ns.metric(
    "matusita",
    kinds=["vector", "sequence", "matrix", "histogram"],
    broadcasts=True,
    block=_matusita_block,
)
def matusita(a: ns.Array, b: ns.Array) -> Any:
    """The Euclidean distance between the entries' square roots."""
    if min(a.min(initial=0), b.min(initial=0)) < 0:
        raise ns.Undefined("a descriptor has negative entries, which have no square root")
    gap = np.sqrt(b)
    gap -= np.sqrt(a)
    return np.sqrt(np.einsum("...i,...i", gap, gap))


@ns.descriptor("grouped-affinities", kind="grouped-affinities")
def grouped_affinities(
    graph: ns.Graph, *, groups: Annotated[int, ns.Range(1, 4096)] = 32, seed: Seed = 0
) -> grouping.Grouped:
    """Each node's affinity to random groups of nodes, which are drawn from their labels."""
    diagonal, multiple = _coefficients(strengths_of(graph))
    system = (scipy.sparse.diags_array(diagonal) + multiple * graph.sparse).tocsr()
    return grouping.Grouped.of(system, graph.labels, groups, seed)


@ns.metric("estimated-matusita", kinds=["grouped-affinities"])
def estimated_matusita(
    a: grouping.Grouped, b: grouping.Grouped, *, probes: Probes = 128, seed: Seed = 0
) -> ns.Estimate:
    """`matusita` of the grouped affinities, plus what `probes` whole rows show that it misses."""
    return grouping.estimate(a, b, probes, seed)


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
            approximation=ns.Distance(
                "deltacon",
                descriptor=grouped_affinities,
                metric=estimated_matusita,
                aligned=True,
                weights=True,
                cost="linear",
            ),
            doc=__doc__,
        )
    ]
