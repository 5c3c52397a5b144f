"""Effective resistances."""

import numpy as np

import netspace as ns
from netspace.numerics import component_stacks, laplacians, positive_definite_inverse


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


@ns.hookimpl
def netspace_descriptors() -> list[ns.Descriptor]:
    return [resistances]
