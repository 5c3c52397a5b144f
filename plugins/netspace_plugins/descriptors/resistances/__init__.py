"""Effective resistances."""

import numpy as np

import netspace as ns
from netspace.numerics import Probes, Seed, component_stacks, laplacians, positive_definite_inverse
from netspace_plugins.descriptors.resistances.projection import Projection, estimate


@ns.descriptor("resistances", kind="matrix")
def resistances(graph: ns.Graph) -> ns.Floats:
    """The effective resistance between each two nodes, infinite between components."""
    if graph.connected:
        return _within_component(graph.dense())
    matrix = np.full((graph.n, graph.n), np.inf)
    for nodes, stack in component_stacks(graph):
        blocks = [_within_component(block) for block in stack] if nodes.shape[1] > 1 else 0
        matrix[nodes[:, :, None], nodes[:, None, :]] = blocks
    return matrix


def _within_component(adjacency: ns.Floats) -> ns.Floats:
    laplacian = laplacians(adjacency)
    # A constant added to every entry lifts the zero eigenvalue and cancels in the resistances.
    laplacian += laplacian.trace() / len(laplacian) ** 2
    matrix = positive_definite_inverse(laplacian)
    diagonal = matrix.diagonal().copy()
    matrix *= -2
    matrix += diagonal
    matrix += diagonal[:, None]
    return matrix


@ns.descriptor("renormalized-resistances", kind="matrix", needs=["resistances"])
def renormalized_resistances(resistances: ns.Floats) -> ns.Floats:
    """R/(R+1) for each effective resistance R, and 1 between components."""
    return 1 - 1 / (1 + resistances)


@ns.descriptor("projected-resistances", kind="projection")
def projected_resistances(graph: ns.Graph, *, probes: Probes = 256, seed: Seed = 0) -> Projection:
    """A point for each node, such that squared distances estimate effective resistances."""
    return Projection.of(graph, probes, seed)


@ns.metric("estimated-resistance", kinds=["projection"])
def estimated_resistance(a: Projection, b: Projection, *, seed: Seed = 0) -> ns.Estimate:
    """The Frobenius distance between projected resistances, with its noise."""
    return estimate(a, b, seed, lambda resistances: resistances)


@ns.metric("estimated-renormalized-resistance", kinds=["projection"])
def estimated_renormalized(a: Projection, b: Projection, *, seed: Seed = 0) -> ns.Estimate:
    """The Frobenius distance between R/(R+1) for projected resistances R, with its noise."""
    return estimate(a, b, seed, renormalized_resistances)


@ns.hookimpl
def netspace_metrics() -> list[ns.Metric]:
    return [estimated_resistance, estimated_renormalized]


@ns.hookimpl
def netspace_descriptors() -> list[ns.Descriptor]:
    return [resistances, renormalized_resistances, projected_resistances]
