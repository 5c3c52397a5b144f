"""Estimates of the Laplacians' spectra, for graphs too large to decompose.

Zero eigenvalues and small components are exact. Random probes measure the rest.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

import netspace as ns
from netspace.numerics import (
    REPLICATES,
    Probes,
    Seed,
    Sparse,
    SpectrumEstimate,
    aligned_zeros,
    metric_named,
    random_bytes,
    spectral_estimate,
    strengths_of,
)
from netspace_plugins.descriptors.spectral_estimates import chebyshev, lanczos
from netspace_plugins.descriptors.spectral_estimates.products import CompiledProducts, products_with

_SMALL_COMPONENT = 32
_MAX_DEGREE = 20_000
_STRAY_MASS = 5e-7
"""What single precision leaves where there are no eigenvalues. A divergence counts it in full."""


@dataclass(frozen=True)
class _Spectrum:
    """What every `SpectrumEstimate` is. It probes when it is told the degree that is needed."""

    small: ns.Floats
    """The small components' eigenvalues, and a 0 for each large one."""
    large: ns.Graph
    normalized: bool
    probes: int
    seed: int

    @property
    def top(self) -> float:
        if not self.large.n:
            return 0
        if self.normalized:
            return 2
        # The row sums of diag(k) + A, taken in the basis that the strengths scale.
        strengths = strengths_of(self.large)
        return float((strengths + np.asarray(self.large.sparse @ strengths) / strengths).max())

    def quadrature(self, degree: int, *, decaying: bool = False) -> tuple[ns.Floats, ns.Floats]:
        points, counts = np.unique(self.small, return_counts=True)
        masses = np.tile(counts.astype(float), (2 + REPLICATES, 1))
        if not self.large.n:
            return points, masses
        if degree > _MAX_DEGREE:
            raise ns.TooLarge(
                f"this resolution needs a polynomial of degree {degree:,}, and the limit is "
                f"{_MAX_DEGREE:,}: smooth the spectrum more, or scale down any weights "
                'with `weights="mean"`'
            )
        nodes, shares = chebyshev.quadrature(self._traces(degree, decaying))
        points = np.concatenate([points, (nodes + 1) * self.top / 2])
        order = np.argsort(points)
        return points[order], np.hstack([masses, shares])[:, order]

    def _traces(self, degree: int, decaying: bool) -> ns.Floats:
        """Of 2L/top - I, whose spectrum lies in [-1, 1], without L's zero eigenvalues."""
        graph = self.large
        strengths = strengths_of(graph)
        scales = strengths**-0.5 if self.normalized else np.ones(graph.n)
        matrix = graph.sparse.copy()
        matrix.data *= (-2 / self.top) * scales.repeat(graph.degrees) * scales[matrix.indices]
        if not self.normalized:  # whose diagonal is 0
            matrix = (matrix + scipy.sparse.diags_array(strengths * (2 / self.top) - 1)).tocsr()
        kernel, products = _kernel(graph, 1 / scales), products_with(matrix)
        blocks = self._signs_outside(kernel, products.probes_at_once)
        # Lanczos's steps cost more, which stopping early repays only on large graphs.
        if decaying and isinstance(products, CompiledProducts):
            found = [lanczos.moments(products, signs, degree) for signs in blocks]
        else:
            found = [chebyshev.moments(products, signs, degree) for signs in blocks]
        known = chebyshev.first_traces(products)
        of_zeros = kernel.shape[0] * (-1) ** np.arange(len(known))
        return chebyshev.traces(np.hstack(found), known - of_zeros)

    def _signs_outside(self, kernel: Sparse, width: int) -> Iterator[ns.Array]:
        """Blocks of random signs, less their parts along the kernel's rows."""
        drawn = random_bytes(self.large.labels, "signs", self.seed, math.ceil(self.probes / 8))
        bits = np.unpackbits(drawn, axis=1, count=self.probes)
        for block in np.array_split(bits, math.ceil(self.probes / width), axis=1):
            signs = aligned_zeros(block.shape, np.float32)
            np.subtract(2 * block, 1, out=signs, dtype=np.float32)
            signs -= kernel.T @ (kernel @ signs)
            yield signs


def _kernel(graph: ns.Graph, entries: ns.Floats) -> Sparse:
    """A row for each component: its unit eigenvector for the eigenvalue 0."""
    units = entries / np.sqrt(np.bincount(graph.components, entries**2))[graph.components]
    columns = units.astype(np.float32), graph.components, np.arange(graph.n + 1)
    return scipy.sparse.csc_array(columns).tocsr()


def _split(graph: ns.Graph, exact: str) -> tuple[ns.Floats, ns.Graph]:
    """The eigenvalues that need no estimate, and the graph of the large components."""
    sizes = np.bincount(graph.components)
    large = (sizes > _SMALL_COMPONENT)[graph.components]
    small = _part(graph, ~large & (graph.degrees > 0))
    spectrum = ns.describe(small, exact, max_nodes=small.n) if small.n else np.empty(0)
    known = np.concatenate([np.zeros(len(sizes)), spectrum[spectrum > 0]])
    return known, graph if large.all() else _part(graph, large)


def _part(graph: ns.Graph, chosen: ns.Array) -> ns.Graph:
    """The graph on some whole components. Its edges stay in order, so nothing needs sorting."""
    sources, targets = graph.ends
    places, kept = chosen.cumsum() - 1, chosen[sources]
    codes = places[sources[kept]] * chosen.sum() + places[targets[kept]]
    weights = None if graph.weights is None else graph.weights[kept]
    return ns.Graph(graph.labels[chosen], codes, weights)


@ns.descriptor("laplacian-estimate", kind="spectrum-estimate")
def laplacian_estimate(
    graph: ns.Graph, *, probes: Probes = 128, seed: Seed = 0
) -> SpectrumEstimate:
    """A stand-in for the spectrum of L = diag(k) - A, at whatever resolution is asked of it."""
    return _Spectrum(*_split(graph, "laplacian-spectrum"), False, probes, seed)


@ns.descriptor("normalized-laplacian-estimate", kind="spectrum-estimate")
def normalized_laplacian_estimate(
    graph: ns.Graph, *, probes: Probes = 128, seed: Seed = 0
) -> SpectrumEstimate:
    """A stand-in for the normalised Laplacian's spectrum, at whatever resolution is asked of it."""
    return _Spectrum(*_split(graph, "normalized-laplacian-spectrum"), True, probes, seed)


@ns.metric("estimated-euclidean", kinds=["vector-estimate"])
def estimated_euclidean(a: ns.Floats, b: ns.Floats) -> ns.Estimate:
    """`euclidean` between vectors made from estimated spectra, with its noise."""
    return spectral_estimate(metric_named("euclidean")(a, b))


@ns.metric("estimated-l2", kinds=["density-estimate"])
def estimated_l2(a: ns.Density, b: ns.Density) -> ns.Estimate:
    """`euclidean` between densities made from estimated spectra, with its noise."""
    return spectral_estimate(metric_named("euclidean")(a.values, b.values, a.weights))


@ns.metric("estimated-root-jsd", kinds=["density-estimate"])
def estimated_root_jsd(a: ns.Density, b: ns.Density) -> ns.Estimate:
    """`root-jsd` between densities made from estimated spectra, with its noise."""
    return spectral_estimate(metric_named("root-jsd")(a.values, b.values, a.weights), _STRAY_MASS)


@ns.hookimpl
def netspace_descriptors() -> list[ns.Descriptor]:
    return [laplacian_estimate, normalized_laplacian_estimate]


@ns.hookimpl
def netspace_metrics() -> list[ns.Metric]:
    return [estimated_euclidean, estimated_l2, estimated_root_jsd]
