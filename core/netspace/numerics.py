"""Numerical building blocks for plugins."""

import hashlib
import math
from collections.abc import Iterator
from functools import cache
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
from netspace.common.outcomes import RESOLUTION, Estimate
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
    "component_stacks",
    "conjugate_gradients",
    "distinct",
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
    "random_bytes",
    "random_places",
    "ranges",
    "spectral_estimate",
    "squared_distances",
    "strengths_of",
    "uniform_graph",
    "uniform_stream",
]  # fmt: skip

End = Literal["smallest", "largest"]
Sparse: TypeAlias = "scipy.sparse.csr_array[Any]"

REPLICATES = 16
"""How many groups an approximation's random probes fall into. Their scatter gives its noise."""

Probes = Annotated[int, Range(2 * REPLICATES, 4096)]
Seed = Annotated[int, Range(0)]

_SOLVER_TOLERANCE = 1e-10
_SOLVER_STEPS = 5_000


def component_stacks(graph: Graph) -> Iterator[tuple[Ints, Floats]]:
    """The components, stacked by size so that NumPy can decompose each stack in one call.

    Yields the nodes, of shape (components, size), and new adjacency matrices, of shape
    (components, size, size).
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
    """The runs `start, start + 1, …` of the given lengths, joined."""
    ends = counts.cumsum()
    runs: Ints = np.arange(ends[-1] if len(ends) else 0) + (starts - ends + counts).repeat(counts)
    return runs


def onion_layers(graph: Graph) -> Iterator[tuple[int, Ints]]:
    """Peel an undirected graph from the outside in, yielding each layer's core number and nodes."""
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
    """The summed weights at each node of an undirected graph."""
    return np.asarray(graph.sparse.sum(axis=1))


def laplacians(adjacency: Floats) -> Floats:
    """Turn an adjacency matrix, or a stack of them, into diag(k) - A, in place."""
    strengths = adjacency.sum(axis=-1)
    np.subtract(0, adjacency, out=adjacency)
    np.einsum("...ii->...i", adjacency)[...] = strengths
    return adjacency


def positive_definite_inverse(matrix: Floats) -> Floats:
    """The inverse by Cholesky's factors, in a third of the general time. Overwrites `matrix`."""
    factor, fault = scipy.linalg.lapack.dpotrf(matrix.T, overwrite_a=True)
    if fault:
        raise np.linalg.LinAlgError("the weights span too many orders of magnitude to invert")
    triangle, _ = scipy.linalg.lapack.dpotri(factor, overwrite_c=True)
    inverse: Floats = np.ascontiguousarray(triangle + triangle.T)
    np.fill_diagonal(inverse, triangle.diagonal())
    return inverse


def uniform_graph(rng: np.random.Generator, n: int, m: int) -> Graph:
    """A graph of n nodes and m edges chosen uniformly, in time linear in both."""
    ranks = np.sort(rng.choice(n * (n - 1) // 2, m, replace=False, shuffle=False))
    nodes = np.arange(n)
    firsts = nodes * (2 * n - nodes - 1) // 2  # the rank of each node's first pair i < j
    rows = nodes.repeat(np.diff(ranks.searchsorted(firsts), append=m))
    return Graph(nodes, rows * n + (ranks - firsts[rows] + rows + 1))


def uniform_stream(rng: np.random.Generator) -> Iterator[float]:
    """Endless uniform numbers from [0, 1), for a loop that needs them one at a time."""
    while True:
        yield from rng.random(1024).tolist()


def random_places(rng: np.random.Generator, lengths: Ints, chances: Floats) -> tuple[Ints, Ints]:
    """Choose each place in some runs independently, with its run's chance.

    Returns the run of each chosen place and its offset in that run. The work grows with the runs
    and the places chosen, and not with the lengths.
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
    """The k smallest or largest of sorted values, or all of them if k is None."""
    if k is None:
        return ascending
    return ascending[:k] if which == "smallest" else ascending[-k:]


@cache
def _unit_rule() -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(8)
    return read_only(((nodes + 1) / 2, weights / 2))


def gauss_legendre(edges: Floats) -> tuple[Floats, Floats]:
    """Nodes and weights of the 8-point rule on each panel between ascending edges."""
    nodes, weights = _unit_rule()
    widths = (edges[1:] - edges[:-1])[:, None]
    return (edges[:-1, None] + widths * nodes).ravel(), (widths * weights).ravel()


def lorentzian_sum(at: Floats, centres: Floats, masses: Floats, half_width: float) -> Floats:
    """Σ mass · γ / ((x - centre)² + γ²) at each x, for the half width γ and each row of masses."""
    total = np.zeros((*masses.shape[:-1], len(at)))
    step = max(total.size, CACHE_ENTRIES) // len(at)
    for start in range(0, len(centres), step):
        terms = at - centres[start : start + step, None]
        terms *= terms
        terms += half_width**2
        total += masses[..., start : start + step] @ np.divide(half_width, terms, out=terms)
    return total


def metric_named(name: str) -> Metric:
    """A registered metric, for an approximation that wraps the one of its exact distance."""
    metric: Metric = current_registry().find("metric", name)
    return metric


def random_bytes(names: Array, purpose: str, seed: int, count: int) -> Array:
    """A row of random bytes for each name, which is the same whatever other names there are.

    Graphs that share nodes or edges thus share their probes, and much of their noise cancels.
    Draws for different purposes are independent.
    """
    texts = (f"{purpose} {seed} {name}".encode(errors="replace") for name in names.tolist())
    rows = (hashlib.shake_128(text).digest(count) for text in texts)
    return np.frombuffer(b"".join(rows), np.uint8).reshape(len(names), count)


def conjugate_gradients(matrix: Sparse, right: Floats) -> Floats:
    """Solve a positive definite system for every column at once, which SciPy's solver cannot."""
    scales = 1 / matrix.diagonal()[:, None]
    solution, residual, direction = np.zeros(right.shape), right.copy(), right * scales
    sizes = np.einsum("ij,ij->j", residual, direction)
    goals = sizes * _SOLVER_TOLERANCE**2
    for _ in range(_SOLVER_STEPS):
        active = ~(sizes <= goals)
        if not active.any():
            return solution
        image = np.asarray(matrix @ direction)
        steps = np.where(active, sizes, 0) / (np.einsum("ij,ij->j", direction, image) + ~active)
        residual -= np.multiply(image, steps, out=image)
        solution += np.multiply(direction, steps, out=image)
        scaled = np.multiply(residual, scales, out=image)
        sizes, before = np.einsum("ij,ij->j", residual, scaled), sizes
        direction *= np.where(active, sizes, 0) / (before + ~active)
        direction += scaled
    raise np.linalg.LinAlgError(f"a sparse solve did not converge in {_SOLVER_STEPS:,} steps")


def estimate_from_square(square: float, error: float) -> Estimate:
    """A distance from an estimate of its square and that estimate's standard error.

    It is resolved exactly when the square is. The noise spans the interval below the value, which
    the root makes the wider side.
    """
    value, margin = math.sqrt(max(square, 0)), RESOLUTION * error
    if square <= margin:
        return Estimate(value, math.sqrt(margin) / RESOLUTION)
    return Estimate(value, margin / (value + math.sqrt(square - margin)) / RESOLUTION)


def jackknife(whole: float, left_out: Floats, bias: float = 0) -> Estimate:
    """A distance from its square by all probes, and by all but each group of them in turn.

    Noise in two descriptors only ever adds to their squared distance, and adds more with fewer
    probes. That shows how much to take off. `bias` is a further error in the square.
    """
    others = len(left_out) - 1
    square = whole - others * float((left_out - whole).mean())
    return estimate_from_square(square, math.sqrt(others * left_out.var() + bias**2))


class SpectrumEstimate(Protocol):
    """The descriptors `laplacian-estimate` and `normalized-laplacian-estimate`."""

    @property
    def top(self) -> float:
        """A bound on the eigenvalues that are estimated, or 0 if all are known."""

    def quadrature(self, degree: int) -> tuple[Floats, Floats]:
        """Ascending points, the first at 0, and rows of masses that stand in for the spectrum.

        They sum a function as the eigenvalues do, if on [0, top] it is close to a polynomial of
        this degree. Masses may be negative. Treat each row alike, and give the distances between
        two graphs' rows to `spectral_estimate`.
        """


def spectral_estimate(distances: Floats, floor: float = 0) -> Estimate:
    """One distance from those by all probes, by a lower degree, and by all but each group.

    `floor` is an error in the square that those do not show, unless both spectra are exact.
    """
    squares, probed = distances**2, bool(np.ptp(distances) > 1e-12)
    return jackknife(squares[0], squares[2:], bias=abs(squares[1] - squares[0]) + floor * probed)
