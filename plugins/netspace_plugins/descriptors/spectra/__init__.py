"""Eigenvalues and eigenvectors of the Laplacians, found component by component."""

from operator import itemgetter

import numpy as np

import netspace as ns
from netspace.numerics import component_stacks, laplacians


def _with_exact_zeros(values: ns.Array) -> ns.Floats:
    """Each component has exactly one zero eigenvalue, whatever rounding says."""
    values = np.maximum(values, np.finfo(float).eps * values[:, -1:])
    values[:, 0] = 0
    return values.ravel()


@ns.descriptor("laplacian-eigensystem", kind="eigensystem")
def laplacian_eigensystem(graph: ns.Graph) -> tuple[ns.Floats, ns.Floats]:
    """The ascending eigenvalues of L = diag(k) - A, and its eigenvectors as columns."""
    parts = [
        (nodes, *np.linalg.eigh(laplacians(stack))) for nodes, stack in component_stacks(graph)
    ]
    values = np.concatenate([_with_exact_zeros(its_values) for _, its_values, _ in parts])
    if graph.connected:
        return values, parts[0][2][0]
    order = np.argsort(values, kind="stable")
    columns = np.split(np.argsort(order), np.cumsum([nodes.size for nodes, _, _ in parts]))
    vectors = np.zeros((graph.n, graph.n))
    for (nodes, _, its_vectors), its_columns in zip(parts, columns, strict=False):
        vectors[nodes[:, :, None], its_columns.reshape(nodes.shape)[:, None, :]] = its_vectors
    return values[order], vectors


@ns.descriptor(
    "laplacian-spectrum", kind="sequence", keep=True, via={"laplacian-eigensystem": itemgetter(0)}
)
def laplacian_spectrum(graph: ns.Graph) -> ns.Floats:
    """The ascending eigenvalues of L = diag(k) - A, with an exact 0 for each component."""
    return _spectrum([laplacians(stack) for _, stack in component_stacks(graph)])


@ns.descriptor("normalized-laplacian-spectrum", kind="sequence", keep=True)
def normalized_laplacian_spectrum(graph: ns.Graph) -> ns.Floats:
    """The ascending eigenvalues of the normalised Laplacian. An isolated node gives 0."""
    return _spectrum([_normalized(laplacians(stack)) for _, stack in component_stacks(graph)])


def _normalized(stack: ns.Floats) -> ns.Floats:
    if stack.shape[1] > 1:
        scales = np.einsum("cii->ci", stack) ** -0.5
        stack *= scales[:, :, None]
        stack *= scales[:, None, :]
    return stack


def _spectrum(stacks: list[ns.Floats]) -> ns.Floats:
    return np.sort(np.concatenate([_with_exact_zeros(np.linalg.eigvalsh(it)) for it in stacks]))


@ns.hookimpl
def netspace_descriptors() -> list[ns.Descriptor]:
    return [laplacian_eigensystem, laplacian_spectrum, normalized_laplacian_spectrum]
