"""Numerical building blocks for plugins."""

import hashlib
import math
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Annotated, Any, Literal, Protocol, TypeAlias

import numpy as np
import scipy

from netspace.common.arrays import CACHE_ENTRIES, Array, Floats, Ints, distinct, read_only
from netspace.common.blocks import (
    Rows,
    absolute_distances,
    inner_products,
    jensen_shannon,
    squared_distances,
)
from netspace.common.compiling import compiled, worth_compiling
from netspace.common.errors import Undefined
from netspace.common.outcomes import RESOLUTION, Estimate
from netspace.common.profiles import profile
from netspace.graph.graph import Graph
from netspace.plugins.options import Range
from netspace.plugins.parts import Metric
from netspace.plugins.registry import current_registry

__all__ = [
    "CACHE_ENTRIES",
    "REPLICATES",
    "End",
    "Probes",
    "Rows",
    "Seed",
    "Sparse",
    "SpectrumEstimate",
    "absolute_distances",
    "common_steps",
    "compiled",
    "component_stacks",
    "conjugate_gradients",
    "distinct",
    "eliminate_nodes",
    "estimate_from_square",
    "extremes",
    "gauss_legendre",
    "inner_products",
    "jackknife",
    "jensen_shannon",
    "laplacians",
    "lorentzian_sum",
    "metric_named",
    "onion_layers",
    "positive_definite_inverse",
    "profile",
    "random_bytes",
    "random_places",
    "ranges",
    "spectral_estimate",
    "squared_distances",
    "strengths_of",
    "uniform_graph",
    "uniform_stream",
    "unsuitable_units",
    "worth_compiling",
]

End = Literal["smallest", "largest"]
"""The type of an option that chooses an end of a spectrum."""

Sparse: TypeAlias = "scipy.sparse.csr_array[Any]"
"""A matrix in compressed rows, such as `Graph.sparse`."""

REPLICATES = 16
"""How many groups an approximation's random probes fall into. Their scatter gives its noise."""

Probes = Annotated[int, Range(2 * REPLICATES, 4096)]
"""The type of an option that counts random probes."""

Seed = Annotated[int, Range(0)]
"""The type of an option that seeds random probes."""

_SOLVER_TOLERANCE = 1e-10
_SOLVER_STEPS = 5_000
_PANEL = 64
"""The rows of a matrix that are worked on together."""
_WEAKEST_LINK = 1e-280
"""Below this, products of weights lose digits to underflow, and sums of inverses overflow."""


def component_stacks(graph: Graph) -> Iterator[tuple[Ints, Floats]]:
    """Stack a graph's components by size, so that NumPy can decompose each stack in one call.

    Parameters
    ----------
    graph : Graph

    Yields
    ------
    nodes : array of int, shape (components, size)
        The positions of each component's nodes.
    adjacency : array of float, shape (components, size, size)
        New adjacency matrices, which the caller may overwrite.
    """
    if graph.connected:
        yield np.arange(graph.n)[None], graph.dense()[None]
        return
    sizes = np.bincount(graph.components)[graph.components]
    order = np.lexsort((graph.components, sizes))
    arcs = graph.as_directed()
    sources, targets = arcs.ends
    places = np.empty(graph.n, dtype=np.int64)
    for size in distinct(sizes).tolist():
        nodes = order[sizes[order] == size]
        places[nodes] = np.arange(len(nodes))
        inside = sizes[sources] == size
        stack = np.zeros((len(nodes), size))
        stack[places[sources[inside]], places[targets[inside]] % size] = arcs.edge_weights[inside]
        yield nodes.reshape(-1, size), stack.reshape(-1, size, size)


def ranges(starts: Ints, counts: Ints) -> Ints:
    """Join runs of consecutive integers.

    Parameters
    ----------
    starts, counts : array of int
        The first value and the length of each run.

    Returns
    -------
    array of int

    Examples
    --------
    >>> ranges(np.array([5, 0]), np.array([3, 2]))
    array([5, 6, 7, 0, 1])
    """
    ends = counts.cumsum()
    runs: Ints = np.arange(ends[-1] if len(ends) else 0) + (starts - ends + counts).repeat(counts)
    return runs


def onion_layers(graph: Graph) -> Iterator[tuple[int, Ints]]:
    """Peel a graph from the outside in, as the onion decomposition does.

    Parameters
    ----------
    graph : Graph
        Undirected.

    Yields
    ------
    core : int
        The layer's core number.
    nodes : array of int
        The positions of its nodes.
    """
    left = graph.degrees.copy()
    peeled = np.zeros(graph.n, dtype=bool)
    remaining = np.arange(graph.n)
    while len(remaining):
        core = int(left[remaining].min())
        layer = remaining[left[remaining] == core]
        while len(layer):
            yield core, layer
            peeled[layer] = True
            touched = graph.sparse.indices[ranges(graph.sparse.indptr[layer], graph.degrees[layer])]
            touched = touched[~peeled[touched]]
            np.subtract.at(left, touched, 1)
            layer = distinct(touched[left[touched] <= core])
        remaining = remaining[~peeled[remaining]]


def strengths_of(graph: Graph) -> Floats:
    """Sum the weights at each node.

    Parameters
    ----------
    graph : Graph
        Undirected.

    Returns
    -------
    array of float, shape (nodes,)
    """
    return np.asarray(graph.sparse.sum(axis=1))


def unsuitable_units(effect: str) -> Undefined:
    """Make the error for weights whose units alone keep a distance from telling graphs apart.

    Parameters
    ----------
    effect : str
        What the units do, as a clause.

    Returns
    -------
    Undefined
        For the caller to raise. It names the option that rescales weights.
    """
    return Undefined(f'in the units of these weights {effect}: use `weights="mean"`')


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


def uniform_graph(rng: np.random.Generator, n: int, m: int) -> Graph:
    """Draw a graph uniformly among those of its size, in time linear in that size.

    Parameters
    ----------
    rng : numpy.random.Generator
    n, m : int
        The numbers of nodes and of edges.

    Returns
    -------
    Graph
    """
    ranks = np.sort(rng.choice(n * (n - 1) // 2, m, replace=False, shuffle=False))
    nodes = np.arange(n)
    firsts = nodes * (2 * n - nodes - 1) // 2  # the rank of each node's first pair i < j
    rows = nodes.repeat(np.diff(ranks.searchsorted(firsts), append=m))
    return Graph(nodes, rows * n + (ranks - firsts[rows] + rows + 1))


def uniform_stream(rng: np.random.Generator) -> Iterator[float]:
    """Draw uniform numbers without end, for a loop that needs them one at a time.

    Parameters
    ----------
    rng : numpy.random.Generator

    Yields
    ------
    float
        From [0, 1).
    """
    while True:
        yield from rng.random(1024).tolist()


def random_places(rng: np.random.Generator, lengths: Ints, chances: Floats) -> tuple[Ints, Ints]:
    """Choose each place in some runs independently, with its run's chance.

    The work grows with the runs and the places chosen, and not with the lengths.

    Parameters
    ----------
    rng : numpy.random.Generator
    lengths : array of int, shape (runs,)
    chances : array of float, shape (runs,)

    Returns
    -------
    runs, offsets : array of int
        The run of each chosen place, and its offset in that run.
    """
    starts = lengths.cumsum() - lengths
    likely = chances > 0.5
    tried = ranges(starts[likely], lengths[likely])
    passed = tried[rng.random(len(tried)) < chances[likely].repeat(lengths[likely])]
    # A Poisson number of uniform throws, at this rate, hits each place with its chance.
    throws = rng.poisson(-np.log1p(-np.where(likely, 0, chances)) * lengths)
    hit = starts.repeat(throws) + rng.integers(lengths.repeat(throws))
    places = distinct(np.concatenate([passed, hit]))
    runs = starts.searchsorted(places, side="right") - 1
    return runs, places - starts[runs]


def extremes(ascending: Array, k: int | None, which: End) -> Array:
    """Take the values at one end of a sorted array.

    Parameters
    ----------
    ascending : array
    k : int or None
        How many to take, or None for all.
    which : {"smallest", "largest"}

    Returns
    -------
    array
        Still ascending.
    """
    if k is None:
        return ascending
    return ascending[:k] if which == "smallest" else ascending[-k:]


@lru_cache(maxsize=256)
def common_steps(n: int, m: int) -> tuple[Ints, Ints, Floats]:
    """The stretches of [0, 1] on which the quantile functions of n and m values are both constant.

    Returns each stretch's place among the n sorted values, its place among the m, and its width.
    """
    cuts = distinct(np.concatenate([np.arange(n + 1) * m, np.arange(m + 1) * n]))
    return read_only((cuts[:-1] // m, cuts[:-1] // n, np.diff(cuts) / (n * m)))


@cache
def _unit_rule() -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(8)
    return read_only(((nodes + 1) / 2, weights / 2))


def gauss_legendre(edges: Floats) -> tuple[Floats, Floats]:
    """Lay the 8-point Gauss-Legendre rule on each of a row of panels.

    Parameters
    ----------
    edges : array of float, shape (panels + 1,)
        Ascending.

    Returns
    -------
    nodes, weights : array of float, shape (8 * panels,)
        The integral of f is about ``f(nodes) @ weights``.
    """
    nodes, weights = _unit_rule()
    widths = (edges[1:] - edges[:-1])[:, None]
    return (edges[:-1, None] + widths * nodes).ravel(), (widths * weights).ravel()


def lorentzian_sum(at: Floats, centres: Floats, masses: Floats, half_width: float) -> Floats:
    """Evaluate Σ mass · γ / ((x - centre)² + γ²).

    Parameters
    ----------
    at : array of float, shape (points,)
        The values of x.
    centres : array of float, shape (peaks,)
    masses : array of float, shape (..., peaks)
        Each row gives a sum of its own.
    half_width : float
        γ.

    Returns
    -------
    array of float, shape (..., points)
    """
    total = np.zeros((*masses.shape[:-1], len(at)))
    step = max(total.size, CACHE_ENTRIES) // len(at)
    for start in range(0, len(centres), step):
        terms = at - centres[start : start + step, None]
        terms *= terms
        terms += half_width**2
        total += masses[..., start : start + step] @ np.divide(half_width, terms, out=terms)
    return total


def metric_named(name: str) -> Metric:
    """Find a registered metric, as an approximation does to wrap that of its exact distance.

    Parameters
    ----------
    name : str

    Returns
    -------
    Metric
        It can be called like its function.
    """
    metric: Metric = current_registry().find("metric", name)
    return metric


def random_bytes(names: Array, purpose: str, seed: int, count: int) -> Array:
    """Draw random bytes for each name, which are the same whatever other names there are.

    Graphs that share nodes or edges thus share their probes, and much of their noise cancels.

    Parameters
    ----------
    names : array
        Such as node labels. An integer draws the same as its text.
    purpose : str
        Draws for different purposes are independent.
    seed : int
    count : int
        The bytes for each name.

    Returns
    -------
    array of uint8, shape (names, count)
    """
    texts = (f"{purpose} {seed} {name}".encode(errors="replace") for name in names.tolist())
    rows = (hashlib.shake_128(text).digest(count) for text in texts)
    return np.frombuffer(b"".join(rows), np.uint8).reshape(len(names), count)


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


def estimate_from_square(square: float, error: float) -> Estimate:
    """Turn an estimate of a squared distance into one of the distance.

    Parameters
    ----------
    square : float
        It counts as 0 if it is negative.
    error : float
        Its standard error.

    Returns
    -------
    Estimate
        It is resolved exactly when the square is. Its noise spans the interval below the value,
        which the root makes the wider side.
    """
    value, margin = math.sqrt(max(square, 0)), RESOLUTION * error
    if square <= margin:
        return Estimate(value, math.sqrt(margin) / RESOLUTION)
    return Estimate(value, margin / (value + math.sqrt(square - margin)) / RESOLUTION)


def jackknife(whole: float, left_out: Floats, bias: float = 0) -> Estimate:
    """Estimate a distance and its noise by leaving out each group of probes in turn.

    Noise in two descriptors only ever adds to their squared distance, and adds more with fewer
    probes. That shows how much to take off.

    Parameters
    ----------
    whole : float
        The squared distance by all probes.
    left_out : array of float, shape (groups,)
        The squared distance by all but each group.
    bias : float, default 0
        A further error in the square, which adds to the noise.

    Returns
    -------
    Estimate
    """
    others = len(left_out) - 1
    square = whole - others * float((left_out - whole).mean())
    return estimate_from_square(square, math.sqrt(others * left_out.var() + bias**2))


class SpectrumEstimate(Protocol):
    """The value of the descriptors `laplacian-estimate` and `normalized-laplacian-estimate`."""

    @property
    def top(self) -> float:
        """A bound on the eigenvalues that are estimated, or 0 if all are known."""

    def quadrature(self, degree: int, *, decaying: bool = False) -> tuple[Floats, Floats]:
        """Give points and masses that sum a smooth function as the eigenvalues do.

        Parameters
        ----------
        degree : int
            On [0, top], the function must be close to a polynomial of this degree.
        decaying : bool, default False
            Whether the function is exp(-tλ), or a mean of such. Probing may then stop as soon as
            its sum is known to single precision, and the result suits no other function.

        Returns
        -------
        points : array of float, shape (points,)
            Ascending, with the first at 0.
        masses : array of float, shape (2 + REPLICATES, points)
            They may be negative. Treat each row alike, and give the distances between two
            graphs' rows to `spectral_estimate`.
        """


def spectral_estimate(distances: Floats, floor: float = 0) -> Estimate:
    """Make one estimate of the distances between the rows of two estimated spectra.

    Parameters
    ----------
    distances : array of float, shape (2 + REPLICATES,)
        By all probes, by a lower degree, and by all but each group of probes.
    floor : float, default 0
        An error in the square that those do not show. It is left out if both spectra are exact.

    Returns
    -------
    Estimate
    """
    squares = distances**2
    bias = abs(squares[1] - squares[0])
    if np.ptp(distances) > 1e-12:  # the rows of exact spectra are all alike
        bias += floor
    return jackknife(squares[0], squares[2:], bias)
