"""Effective resistances."""

from contextlib import suppress

import numpy as np

import netspace as ns
from netspace.numerics import (
    Probes,
    Seed,
    component_stacks,
    eliminate_nodes,
    laplacians,
    positive_definite_inverse,
    strengths_of,
    unsuitable_units,
)
from netspace_plugins.descriptors.resistances.projection import Projection, estimate

_WORST_CONDITION = 1e4
"""A strength times a resistance. Inverting L errs by its square, in roundings of the smallest."""
_PANEL = 64
"""The rows that share one matrix product."""
_LEAST_STRENGTH = 1e-3
"""If no node is stronger, every R/(R+1) is above 0.999."""


@ns.descriptor("resistances", kind="matrix", version=2)
def resistances(graph: ns.Graph) -> ns.Floats:
    """The effective resistance between each two nodes, infinite between components."""
    within_component = _by_safest_route if graph.weighted else _by_inversion
    if graph.connected:
        return within_component(graph.dense())
    matrix = np.full((graph.n, graph.n), np.inf)
    for nodes, stack in component_stacks(graph):
        blocks = [within_component(block) for block in stack] if nodes.shape[1] > 1 else 0
        matrix[nodes[:, :, None], nodes[:, None, :]] = blocks
    return matrix


def _by_safest_route(adjacency: ns.Floats) -> ns.Floats:
    """Inversion is faster, and its result shows whether it can be trusted."""
    with suppress(np.linalg.LinAlgError), np.errstate(over="ignore", invalid="ignore"):
        matrix = _by_inversion(adjacency.copy())
        if matrix.max() * adjacency.sum(axis=1).max() < _WORST_CONDITION:
            return matrix
    return _by_elimination(adjacency)


def _by_inversion(adjacency: ns.Floats) -> ns.Floats:
    laplacian = laplacians(adjacency)
    # A constant added to every entry lifts the zero eigenvalue and cancels in the resistances.
    laplacian += laplacian.trace() / len(laplacian) ** 2
    matrix = positive_definite_inverse(laplacian)
    diagonal = matrix.diagonal().copy()
    matrix *= -2
    matrix += diagonal
    matrix += diagonal[:, None]
    return matrix


def _by_elimination(adjacency: ns.Floats) -> ns.Floats:
    """Put eliminated nodes back, last first. Each resistance is accurate relative to its own size.

    A node of strength k, with the shares p, is 1/k + R·p - pᵀ·R·p/2 from those already there. The
    last term is at most its degree times the first, so little cancels.
    """
    strengths, shares = eliminate_nodes(adjacency)
    matrix = np.zeros_like(adjacency)
    for stop in range(len(strengths), 0, -_PANEL):
        start = max(stop - _PANEL, 0)
        via_earlier_panels = shares[start:stop, stop:] @ matrix[stop:, stop:]
        for node in reversed(range(start, stop)):
            later, recent = slice(node + 1, None), slice(node + 1, stop)
            to_recent = matrix[recent, later] @ shares[node, later]
            to_rest = (
                via_earlier_panels[node - start] + shares[node, recent] @ matrix[recent, stop:]
            )
            via_neighbours = np.concatenate([to_recent, to_rest])
            among_neighbours = via_neighbours @ shares[node, later] / 2
            row = 1 / strengths[node] + via_neighbours - among_neighbours
            matrix[node, later] = matrix[later, node] = row
    return matrix


@ns.descriptor("renormalized-resistances", kind="matrix", needs=[resistances, "graph"])
def renormalized_resistances(resistances: ns.Floats, graph: ns.Graph) -> ns.Floats:
    """R/(R+1) for each effective resistance R, and 1 between components."""
    _check_units(graph)
    return _renormalized(resistances)


def _renormalized(resistances: ns.Floats) -> ns.Floats:
    joined = np.isfinite(resistances)
    ratios: ns.Floats = np.ones_like(resistances)
    return np.divide(resistances, resistances + 1, out=ratios, where=joined)


def _check_units(graph: ns.Graph) -> None:
    if graph.weighted and strengths_of(graph).max() < _LEAST_STRENGTH:
        raise unsuitable_units("every R/(R+1) is nearly 1")


@ns.descriptor("projected-resistances", kind="projection", version=2)
def projected_resistances(graph: ns.Graph, *, probes: Probes = 256, seed: Seed = 0) -> Projection:
    """A point for each node, such that squared distances estimate effective resistances."""
    return Projection.of(graph, probes, seed)


@ns.descriptor(
    "renormalizable-projection", kind="projection", needs=[projected_resistances, "graph"]
)
def renormalizable_projection(projection: Projection, graph: ns.Graph) -> Projection:
    """`projected-resistances`, unless the units of the weights make every R/(R+1) nearly 1."""
    _check_units(graph)
    return projection


@ns.metric("estimated-resistance", kinds=["projection"])
def estimated_resistance(a: Projection, b: Projection, *, seed: Seed = 0) -> ns.Estimate:
    """The Frobenius distance between projected resistances, with its noise."""
    if a.components.any() or b.components.any():
        raise ns.Undefined("a graph is disconnected, so some of its resistances are infinite")
    return estimate(a, b, seed, lambda resistances: resistances)


@ns.metric("estimated-renormalized-resistance", kinds=["projection"])
def estimated_renormalized(a: Projection, b: Projection, *, seed: Seed = 0) -> ns.Estimate:
    """The Frobenius distance between R/(R+1) for projected resistances R, with its noise."""
    return estimate(a, b, seed, _renormalized)


@ns.hookimpl
def netspace_metrics() -> list[ns.Metric]:
    return [estimated_resistance, estimated_renormalized]


@ns.hookimpl
def netspace_descriptors() -> list[ns.Descriptor]:
    return [resistances, renormalized_resistances, projected_resistances, renormalizable_projection]
