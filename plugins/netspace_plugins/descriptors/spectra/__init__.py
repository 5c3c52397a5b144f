"""Eigenvalues and eigenvectors of the Laplacians, found component by component."""

from collections.abc import Iterator
from operator import itemgetter

import numpy as np
import scipy

import netspace as ns
from netspace.numerics import component_stacks, eliminate_nodes, laplacians

_WIDEST_SPREAD = 1e8
"""An eigenvalue this many times below the largest gets only eight digits from the usual solver."""


@ns.descriptor("laplacian-eigensystem", kind="eigensystem")
def laplacian_eigensystem(graph: ns.Graph) -> tuple[ns.Floats, ns.Floats]:
    """The ascending eigenvalues of L = diag(k) - A, and its eigenvectors as columns."""
    stacks = list(_stacked_eigensystems(graph))
    if graph.connected:
        _, values, vectors = stacks[0]
        return values[0], vectors[0]
    all_values = np.concatenate([values.ravel() for _, values, _ in stacks])
    order = np.argsort(all_values, kind="stable")
    columns_by_stack = np.split(np.argsort(order), np.cumsum([nodes.size for nodes, *_ in stacks]))
    all_vectors = np.zeros((graph.n, graph.n))
    for (nodes, _, vectors), columns in zip(stacks, columns_by_stack, strict=False):
        all_vectors[nodes[:, :, None], columns.reshape(nodes.shape)[:, None, :]] = vectors
    return all_values[order], all_vectors


def _stacked_eigensystems(graph: ns.Graph) -> Iterator[tuple[ns.Ints, ns.Floats, ns.Floats]]:
    """The nodes, eigenvalues and eigenvectors of each stack of equally large components."""
    for nodes, stack in component_stacks(graph):
        values, vectors = np.linalg.eigh(laplacians(stack))
        for place in _drowned(graph, values):
            values[place], vectors[place] = _accurate_eigensystem(-stack[place])
        values[:, 0] = 0
        yield nodes, values, vectors


def _drowned(graph: ns.Graph, values: ns.Array) -> list[int]:
    """The components of a stack whose weights leave small eigenvalues to rounding."""
    if not graph.weighted or values.shape[1] == 1:
        return []
    return [int(place) for place in np.flatnonzero(values[:, 1] < values[:, -1] / _WIDEST_SPREAD)]


def _accurate_eigensystem(adjacency: ns.Floats) -> tuple[ns.Floats, ns.Floats]:
    """A component's eigensystem, with each eigenvalue accurate relative to its own size.

    L = F·Fᵀ for a factor that is well conditioned but for the scales of its columns, and Jacobi's
    SVD is indifferent to those (Demmel and others, Linear Algebra Appl. 299, 1999).
    """
    n = len(adjacency)
    strengths, shares = eliminate_nodes(adjacency)
    factor = (np.eye(n - 1, n) - shares).T * np.sqrt(strengths)
    # The jobs: scaled columns, left vectors only, and no small value dropped or perturbed.
    roots, vectors, _, scaling, _, fault = scipy.linalg.lapack.dgejsv(
        factor, joba=0, jobu=0, jobv=3, jobr=0, jobp=0
    )
    if fault:
        raise np.linalg.LinAlgError("the Laplacian's eigenvalues did not converge")
    values = np.square(roots[::-1] * (scaling[0] / scaling[1]))
    return np.append(0, values), np.column_stack([np.full(n, n**-0.5), vectors[:, ::-1]])


@ns.descriptor(
    "laplacian-spectrum",
    kind="sequence",
    keep=True,
    via={"laplacian-eigensystem": itemgetter(0)},
    version=2,
)
def laplacian_spectrum(graph: ns.Graph) -> ns.Floats:
    """The ascending eigenvalues of L = diag(k) - A, with an exact 0 for each component."""
    spectra = []
    for _, stack in component_stacks(graph):
        values = np.linalg.eigvalsh(laplacians(stack))
        for place in _drowned(graph, values):
            values[place], _ = _accurate_eigensystem(-stack[place])
        values[:, 0] = 0
        spectra.append(values.ravel())
    return np.sort(np.concatenate(spectra))


@ns.descriptor("normalized-laplacian-spectrum", kind="sequence", keep=True)
def normalized_laplacian_spectrum(graph: ns.Graph) -> ns.Floats:
    """The ascending eigenvalues of the normalised Laplacian. An isolated node gives 0."""
    spectra = []
    for _, stack in component_stacks(graph):
        values = np.linalg.eigvalsh(_normalized(laplacians(stack)))
        # Each component has exactly one zero eigenvalue, whatever rounding says.
        values = np.maximum(values, np.finfo(float).eps * values[:, -1:])
        values[:, 0] = 0
        spectra.append(values.ravel())
    return np.sort(np.concatenate(spectra))


def _normalized(stack: ns.Floats) -> ns.Floats:
    if stack.shape[1] > 1:
        scales = np.einsum("cii->ci", stack) ** -0.5
        stack *= scales[:, :, None]
        stack *= scales[:, None, :]
    return stack


@ns.hookimpl
def netspace_descriptors() -> list[ns.Descriptor]:
    return [laplacian_eigensystem, laplacian_spectrum, normalized_laplacian_spectrum]
