"""The normalised Laplacian's spectrum, as properties by which `fit` tells models apart.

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
_SMALLEST_RATE = 1e-6


@ns.descriptor("spectral-summary", kind="summary")
def spectral_summary(graph: ns.Graph) -> tuple[ns.Floats, ns.Floats]:
    """The profile of the normalised Laplacian's spectrum, and its smallest eigenvalues above 0."""
    if graph.n > _MOST_DECOMPOSED:
        # Fixed probes would err alike on graphs that are numbered alike, as a model's samples are.
        rng = np.random.default_rng(list(graph.key))
        scaling = scipy.sparse.diags_array(np.maximum(graph.degrees, 1) ** -0.5)
        isolated = scipy.sparse.diags_array((graph.degrees == 0).astype(float))
        walk = (scaling @ graph.sparse @ scaling + isolated).tocsr().astype(np.float32)
        return _estimated_profile(rng, walk), _estimated_smallest(rng, walk, graph)
    scales = np.maximum(graph.degrees, 1) ** -0.5
    laplacian = np.diag(np.sign(graph.degrees)) - graph.dense() * np.outer(scales, scales)
    spectrum = np.linalg.eigvalsh(laplacian)
    components = graph.components.max() + 1
    return profile(spectrum), spectrum[components : components + _MODES]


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
    terms = _chebyshev(walk, probes)
    current, products = next(terms), []
    for following in islice(terms, _STEPS):
        products.append([np.vdot(current, current), np.vdot(current, following)])
        current = following
    # T_2k = 2·T_k² - T₀ and T_2k+1 = 2·T_k·T_k+1 - T₁
    moments = (2 * np.array(products, dtype=float) - products[0]).ravel()
    damping = np.sinc(np.arange(len(moments)) / len(moments)) ** 3  # Lanczos's, against ringing
    masses = scipy.fft.dct(moments * damping, type=3, n=_POINTS).clip(0)
    return profile(1 - np.cos(np.pi * (np.arange(_POINTS) + 0.5) / _POINTS), masses)


def _estimated_smallest(rng: np.random.Generator, walk: Sparse, graph: ns.Graph) -> ns.Floats:
    """Subspace iteration, with a filter that damps all eigenvalues above those found so far."""
    volumes = np.bincount(graph.components, np.maximum(graph.degrees, 1))
    stationary = np.sqrt(np.maximum(graph.degrees, 1) / volumes[graph.components])
    zero_modes = scipy.sparse.csr_array((stationary, (np.arange(graph.n), graph.components)))
    count = min(_MODES + _FILTER_SPARE, graph.n - len(volumes))
    vectors = rng.standard_normal((graph.n, count))
    identity = scipy.sparse.eye_array(graph.n, format="csr")
    rates = np.full(count, 0.1)
    for _ in range(_FILTER_ROUNDS if count else 0):
        cut = np.clip(rates[-1], 1e-3, 0.5)
        stretched = (2 * walk + cut * identity) / (2 - cut)
        vectors = next(islice(_chebyshev(stretched, vectors), _FILTER_STEPS, None))
        vectors, _ = np.linalg.qr(vectors - zero_modes @ (zero_modes.T @ vectors))
        rates = 1 - np.linalg.eigvalsh(vectors.T @ (walk @ vectors))[::-1]
    return rates[:_MODES]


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
    "relaxation-times", needs=[spectral_summary], keep=True, properties=["relaxation times"]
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


@ns.hookimpl
def netspace_descriptors() -> list[ns.Descriptor]:
    return [spectral_profile, relaxation_times]
