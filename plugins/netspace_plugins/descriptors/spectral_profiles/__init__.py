"""Spectra of normalised matrices, as properties by which `fit` tells models apart.

Small graphs are decomposed. Larger ones get estimates from a fixed number of sparse products,
whose errors do no harm: a network and the samples of its size all have errors of the same law.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import scipy

import netspace as ns
from netspace.numerics import Sparse, profile

_MOST_DECOMPOSED = 300
_MODES = 9
_PROBES, _STEPS, _POINTS = 16, 24, 512
_FILTER_ROUNDS, _FILTER_STEPS, _FILTER_SPARE = 3, 12, 3
_HIGHEST_CUT = 0.999
_SMALLEST_RATE = 1e-6


@ns.descriptor("spectral-summary", kind="summary")
def spectral_summary(graph: ns.Graph) -> tuple[ns.Floats, ns.Floats]:
    """The profile of the normalised Laplacian's spectrum, and its smallest eigenvalues above 0."""
    scales = np.maximum(graph.degrees, 1) ** -0.5
    if graph.n > _MOST_DECOMPOSED:
        isolated = scipy.sparse.diags_array((graph.degrees == 0).astype(float))
        walk, rng = _scaled(graph, scales) + isolated, _own_generator(graph)
        return _estimated_profile(rng, walk), 1 - _estimated_largest(rng, walk, _stationary(graph))
    laplacian = np.diag(np.sign(graph.degrees)) - graph.dense() * np.outer(scales, scales)
    spectrum = np.linalg.eigvalsh(laplacian)
    components = graph.components.max() + 1
    return profile(spectrum), spectrum[components : components + _MODES]


def _scaled(graph: ns.Graph, scales: ns.Floats) -> Sparse:
    """The adjacency matrix, with each row and each column multiplied by its node's scale."""
    matrix = graph.sparse.copy()
    matrix.data = scales.repeat(graph.degrees) * scales[matrix.indices]
    return matrix


def _own_generator(graph: ns.Graph) -> np.random.Generator:
    """Fixed probes would err alike on graphs that are numbered alike, as a model's samples are."""
    return np.random.default_rng(list(graph.key))


def _stationary(graph: ns.Graph) -> Sparse:
    """The normalised Laplacian's eigenvectors of eigenvalue 0, a column for each component."""
    volumes = np.bincount(graph.components, np.maximum(graph.degrees, 1))
    entries = np.sqrt(np.maximum(graph.degrees, 1) / volumes[graph.components])
    return scipy.sparse.csr_array((entries, (np.arange(graph.n), graph.components)))


def _chebyshev(matrix: Sparse, vectors: ns.Array) -> Iterator[ns.Array]:
    """T_k(matrix) times the vectors, for k from 0."""
    doubled = 2 * matrix
    previous, current = vectors, matrix @ vectors
    while True:
        yield previous
        previous, current = current, doubled @ current - previous


def _estimated_profile(rng: np.random.Generator, walk: Sparse) -> ns.Floats:
    """The kernel polynomial method, whose moments come two from each product."""
    probes = rng.choice(np.array([-1, 1], np.float32), (walk.shape[0], _PROBES))
    terms = _chebyshev(walk.astype(np.float32), probes)
    current, products = next(terms), []
    for following in islice(terms, _STEPS):
        products.append([np.vdot(current, current), np.vdot(current, following)])
        current = following
    # T_2k = 2·T_k² - T₀ and T_2k+1 = 2·T_k·T_k+1 - T₁
    moments = (2 * np.array(products, dtype=float) - products[0]).ravel()
    damping = np.sinc(np.arange(len(moments)) / len(moments)) ** 3  # Lanczos's, against ringing
    masses = scipy.fft.dct(moments * damping, type=3, n=_POINTS).clip(0)
    return profile(1 - np.cos(np.pi * (np.arange(_POINTS) + 0.5) / _POINTS), masses)


def _estimated_largest(rng: np.random.Generator, matrix: Sparse, known: Sparse) -> ns.Floats:
    """The largest eigenvalues of a matrix of norm at most 1, but for those of `known` vectors.

    This is subspace iteration, with a filter that damps all eigenvalues below those found so far.
    """
    n, known_count = known.shape
    count = min(_MODES + _FILTER_SPARE, n - known_count)
    vectors = rng.standard_normal((n, count))
    identity = scipy.sparse.eye_array(n, format="csr")
    values: ns.Array = np.zeros(count)
    for _ in range(_FILTER_ROUNDS if count else 0):
        cut = np.clip(values[-1], 0, _HIGHEST_CUT)
        stretched = (2 * matrix + (1 - cut) * identity) / (1 + cut)
        vectors = next(islice(_chebyshev(stretched, vectors), _FILTER_STEPS, None))
        vectors, _ = np.linalg.qr(vectors - known @ (known.T @ vectors))
        values = np.linalg.eigvalsh(vectors.T @ (matrix @ vectors))[::-1]
    return values[:_MODES]


@ns.descriptor(
    "spectral-profile", needs=[spectral_summary], kind="profile", keep=True, properties=["spectrum"]
)
def spectral_profile(summary: tuple[ns.Floats, ns.Floats]) -> ns.Floats:
    """The profile of the normalised Laplacian's spectrum. Above 300 nodes it is an estimate.

    >>> ns.describe(nx.complete_graph(5), "spectral-profile")[[0, -1]].round(9) + 0
    array([0.  , 1.25])
    """
    return summary[0]


@ns.descriptor(
    "relaxation-times",
    version=2,
    needs=[spectral_summary],
    keep=True,
    properties=["relaxation times"],
)
def relaxation_times(summary: tuple[ns.Floats, ns.Floats]) -> ns.Floats:
    """A random walk's nine longest relaxation times, which communities and geometry lengthen.

    Each is one over an eigenvalue of the normalised Laplacian, or 0 where there are no more. Above
    300 nodes they are estimates, which fall short of times that are very long.

    >>> ns.describe(nx.complete_graph(3), "relaxation-times")[:3].round(3)
    array([0.667, 0.667, 0.   ])
    """
    times = 1 / np.maximum(summary[1], _SMALLEST_RATE)
    return np.concatenate([times, np.zeros(_MODES - len(times))])


@ns.descriptor("community-modes", keep=True, properties=["community structure"])
def community_modes(graph: ns.Graph) -> ns.Floats:
    """The nine largest eigenvalues of the regularised adjacency matrix: one for each community.

    An edge counts as 2/√((k + ⟨k⟩)(k' + ⟨k⟩)), for ends of degree k and k'. Adding the mean degree
    keeps a sparse graph's dangling trees from hiding its communities, as they do in its relaxation
    times (Qin and Rohe, NeurIPS 2013). Above 300 nodes the eigenvalues are estimates.

    >>> ns.describe(nx.caveman_graph(2, 5), "community-modes")[:3].round(3)
    array([ 1.  ,  1.  , -0.25])
    """
    scales = np.sqrt(2 / (graph.degrees + (graph.degrees.mean() or 1)))
    if graph.n <= _MOST_DECOMPOSED:
        values = np.linalg.eigvalsh(graph.dense() * np.outer(scales, scales))[::-1][:_MODES]
        return np.pad(values, (0, _MODES - len(values)))
    # No eigenvalue exceeds this. Scaled by it, they fill more of the range that the filter spans.
    bound = float((scales**2 * graph.degrees).max()) or 1
    matrix, nothing = _scaled(graph, scales / bound**0.5), scipy.sparse.csr_array((graph.n, 0))
    return bound * _estimated_largest(_own_generator(graph), matrix, nothing)


@ns.hookimpl
def netspace_descriptors() -> list[ns.Descriptor]:
    return [spectral_profile, relaxation_times, community_modes]
