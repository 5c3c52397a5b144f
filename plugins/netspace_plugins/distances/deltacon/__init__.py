"""DeltaCon: ‖√S - √S′‖ entrywise, for the affinities S = (I + ε²·diag(k) - εA)⁻¹.

ε = 1/(1 + the largest degree) of each graph, so one hub shrinks every affinity, and a change in
that hub's degree moves them all. It is undefined when weights are so large that S is all but
singular, which takes a strength of over a million.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "deltacon"), 4)
0.8158

Source: Koutra et al., ACM TKDD 10 (2016); Hartle et al. (2020), SI B18.
"""

from contextlib import suppress
from typing import Annotated, Any

import numpy as np
import scipy

import netspace as ns
from netspace.numerics import (
    Probes,
    Rows,
    Seed,
    Sparse,
    conjugate_gradients,
    positive_definite_inverse,
    squared_distances,
    strengths_of,
    unsuitable_units,
)
from netspace_plugins.distances.deltacon import grouping

_LARGEST_TOTAL = 1e6
"""Of a node's affinities. Beyond it, the rounding of the largest hides changes in the rest."""
_SINGULAR = "the affinities grow without bound"


def _coefficients(strengths: ns.Floats) -> tuple[ns.Floats, float]:
    """The diagonal of S⁻¹, and the multiple of A that is the rest of it."""
    epsilon = 1 / (1 + strengths.max())
    return 1 + epsilon**2 * strengths, -epsilon


@ns.descriptor("affinities", kind="matrix", version=2)
def affinities(graph: ns.Graph) -> ns.Floats:
    """DeltaCon's belief-propagation affinities, (I + ε²·diag(k) - εA)⁻¹ with ε = 1/(1 + max k)."""
    matrix = graph.dense()
    diagonal, multiple = _coefficients(matrix.sum(axis=1))
    matrix *= multiple
    np.fill_diagonal(matrix, diagonal)
    with suppress(np.linalg.LinAlgError):
        inverse = positive_definite_inverse(matrix)
        if _bounded(inverse.sum(axis=1)):
            return inverse
    raise unsuitable_units(_SINGULAR)


def _bounded(totals: ns.Floats) -> bool:
    """Whether the sums of S's rows can be trusted. Rounding may even make them negative."""
    return bool(totals.min() > 0 and totals.max() < _LARGEST_TOTAL)


def _matusita_block(a: Rows, b: Rows) -> Any:
    return np.sqrt(squared_distances(np.sqrt(a), np.sqrt(b)))


def _terms(a: ns.Array, b: ns.Array) -> Any:
    return (np.sqrt(a) - np.sqrt(b)) ** 2


@ns.metric(
    "matusita",
    kinds=["vector", "sequence", "matrix", "histogram"],
    broadcasts=True,
    block=_matusita_block,
    terms=_terms,
)
def matusita(a: ns.Array, b: ns.Array) -> Any:
    """The Euclidean distance between the entries' square roots."""
    if min(a.min(initial=0), b.min(initial=0)) < 0:
        raise ns.Undefined("a descriptor has negative entries, which have no square root")
    gap = np.sqrt(b)
    gap -= np.sqrt(a)
    return np.sqrt(np.einsum("...i,...i", gap, gap))


@ns.descriptor("grouped-affinities", kind="grouped-affinities", version=2)
def grouped_affinities(
    graph: ns.Graph, *, groups: Annotated[int, ns.Range(1, 4096)] = 32, seed: Seed = 0
) -> grouping.Grouped:
    """Each node's affinity to random groups of nodes, which are drawn from their labels."""
    strengths = strengths_of(graph)
    diagonal, multiple = _coefficients(strengths)
    system = (scipy.sparse.diags_array(diagonal) + multiple * graph.sparse).tocsr()
    if strengths.max() > _LARGEST_TOTAL:  # which bounds the totals
        with np.errstate(all="ignore"):
            _check_bounded(system)
    return grouping.Grouped.of(system, graph.labels, groups, seed)


def _check_bounded(system: Sparse) -> None:
    with suppress(np.linalg.LinAlgError):
        if _bounded(conjugate_gradients(system, np.ones((system.shape[0], 1)))):
            return
    raise unsuitable_units(_SINGULAR)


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
