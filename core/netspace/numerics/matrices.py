"""Linear algebra that NumPy and SciPy lack, or do too slowly or too roughly."""

import math
from typing import Any, TypeAlias

import numpy as np
import scipy
from numpy.typing import DTypeLike

from netspace.common.arrays import Array, Floats
from netspace.common.errors import Undefined

Sparse: TypeAlias = "scipy.sparse.csr_array[Any]"
"""A matrix in compressed rows, such as `Graph.sparse`."""

_SOLVER_TOLERANCE = 1e-10
_SOLVER_STEPS = 5_000
_PANEL = 64
"""The rows of a matrix that are worked on together."""
_WEAKEST_LINK = 1e-280
"""Below this, products of weights lose digits to underflow, and sums of inverses overflow."""
_CACHE_LINE_BYTES = 64


def laplacians(adjacency: Floats) -> Floats:
    """Turn adjacency matrices into Laplacians, diag(k) - A, in place.

    Parameters
    ----------
    adjacency : array of float, shape (..., nodes, nodes)
        One matrix or a stack of them.

    Returns
    -------
    array of float
        The same array.
    """
    strengths = adjacency.sum(axis=-1)
    np.subtract(0, adjacency, out=adjacency)
    np.einsum("...ii->...i", adjacency)[...] = strengths
    return adjacency


def eliminate_nodes(adjacency: Floats) -> tuple[Floats, Floats]:
    """Factorise a connected graph's Laplacian accurately, however widely its weights range.

    The Laplacian's diagonal rounds a weak link away. So each node in turn is replaced by edges
    among its neighbours, and its strength is summed afresh. Nothing is subtracted, and every
    entry keeps its digits (the method of Grassmann, Taksar and Heyman).

    Parameters
    ----------
    adjacency : array of float, shape (n, n)
        Symmetric and not negative. Its diagonal is ignored.

    Returns
    -------
    strengths : array of float, shape (n - 1,)
        Each node's strength when its turn comes.
    shares : array of float, shape (n - 1, n)
        The share of that strength that leads to each later node. With U = I - shares, the
        Laplacian is Uᵀ·diag(strengths)·U.

    Raises
    ------
    Undefined
        If the graph is held together by weights below 1e-280.

    Examples
    --------
    >>> eliminate_nodes(np.array([[0, 1, 0], [1, 0, 1e-30], [0, 1e-30, 0]]))[0]
    array([1.e+00, 1.e-30])
    """
    n = len(adjacency)
    strengths, shares = np.empty(n - 1), np.zeros((n - 1, n))
    for start in range(0, n - 1, _PANEL):
        panel = slice(start, min(start + _PANEL, n - 1))
        inherited = (shares[:start, panel].T * strengths[:start]) @ shares[:start]
        for node, row in enumerate(adjacency[panel] + inherited, start):
            recent, later = slice(start, node), slice(node + 1, n)
            links = row[later] + (shares[recent, node] * strengths[recent]) @ shares[recent, later]
            strengths[node] = links.sum()
            if strengths[node] < _WEAKEST_LINK:
                raise Undefined(
                    f"a graph is held together by weights below {_WEAKEST_LINK:g}: "
                    "drop them with `threshold=`"
                )
            shares[node, later] = links / strengths[node]
    return strengths, shares


def positive_definite_inverse(matrix: Floats) -> Floats:
    """Invert a matrix by Cholesky's factors, in a third of the general time.

    Parameters
    ----------
    matrix : array of float, shape (n, n)
        Symmetric and positive definite. It is overwritten.

    Returns
    -------
    array of float, shape (n, n)

    Raises
    ------
    numpy.linalg.LinAlgError
        If it is not positive definite to working precision.
    """
    factor, fault = scipy.linalg.lapack.dpotrf(matrix.T, clean=False, overwrite_a=True)
    if fault:
        raise np.linalg.LinAlgError("the weights span too many orders of magnitude to invert")
    inverse: Floats = np.asarray(scipy.linalg.lapack.dpotri(factor, overwrite_c=True)[0].T, float)
    # Only the lower triangle is filled. Mirroring it in panels needs no second matrix.
    for start in range(0, len(inverse), _PANEL):
        panel, below = slice(start, start + _PANEL), slice(start + _PANEL, None)
        inverse[panel, below] = inverse[below, panel].T
        corner = inverse[panel, panel]
        np.copyto(corner, corner.T, where=~np.tri(len(corner), dtype=bool))
    return inverse


def conjugate_gradients(matrix: Sparse, right: Floats) -> Floats:
    """Solve a sparse system for every column at once, which SciPy's solver cannot.

    Parameters
    ----------
    matrix : scipy.sparse.csr_array, shape (n, n)
        Symmetric and positive definite.
    right : array of float, shape (n, columns)

    Returns
    -------
    array of float, shape (n, columns)
        The solutions, with residuals of 1e-10 of the right sides.

    Raises
    ------
    numpy.linalg.LinAlgError
        If that takes over 5,000 steps.
    """
    scales = 1 / matrix.diagonal()[:, None]
    solution, residual, direction = np.zeros(right.shape), right.copy(), right * scales
    sizes = np.einsum("ij,ij->j", residual, direction)
    goals = sizes * _SOLVER_TOLERANCE**2
    for _ in range(_SOLVER_STEPS):
        solved = sizes <= goals
        if solved.all():
            return solution
        image = np.asarray(matrix @ direction)
        curvatures = np.einsum("ij,ij->j", direction, image)
        steps = np.divide(sizes, curvatures, out=np.zeros_like(sizes), where=~solved)
        residual -= np.multiply(image, steps, out=image)
        solution += np.multiply(direction, steps, out=image)
        scaled = np.multiply(residual, scales, out=image)
        sizes, before = np.einsum("ij,ij->j", residual, scaled), sizes
        direction *= np.divide(sizes, before, out=np.zeros_like(sizes), where=~solved)
        direction += scaled
    raise np.linalg.LinAlgError(f"a sparse solve did not converge in {_SOLVER_STEPS:,} steps")


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Make an array of zeros that starts on a cache line, which compiled loops load faster.

    Parameters
    ----------
    shape : tuple of int
    dtype : data type

    Returns
    -------
    array
    """
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE_BYTES, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE_BYTES
    return memory[start : start + size].view(dtype).reshape(shape)
