"""The normalised Laplacian's spectrum, smoothed into a density on [0, 2]."""

import math
from functools import lru_cache
from typing import Annotated

import numpy as np

import netspace as ns
from netspace.numerics import End, SpectrumEstimate, extremes, gauss_legendre, lorentzian_sum

Width = Annotated[float, ns.Range(1e-4, 100)]

_GAUSSIAN_REACH = 10
"""Standard deviations beyond which a Gaussian is below 1e-21 of its peak."""
_DEGREE_BY_WIDTH = 6
"""A polynomial of degree 6/width misses 1e-8 of a Gaussian, and 0.2% of a Lorentzian."""


@lru_cache(maxsize=8)
def _panels(count: int) -> tuple[ns.Floats, ns.Floats]:
    return gauss_legendre(np.linspace(0, 2, count + 1))


def _grid(width: float) -> tuple[ns.Floats, ns.Floats]:
    """Panels no wider than a peak. Adaptive integration would miss peaks."""
    return _panels(max(200, math.ceil(2 / width)))


def _normalized(values: ns.Floats, weights: ns.Floats) -> ns.Density:
    values = np.maximum(values, 0)  # an estimate dips below 0 where there are no eigenvalues
    return ns.Density(values / (values @ weights)[..., None], weights)


def gaussian_density(centres: ns.Floats, masses: ns.Floats, sigma: float) -> ns.Density:
    nodes, weights = _grid(sigma)
    values = np.zeros((*masses.shape[:-1], len(nodes)))
    for start in range(0, len(centres), 32):  # neighbouring centres reach few nodes
        near = centres[start : start + 32]
        reach = _GAUSSIAN_REACH * sigma
        low, high = nodes.searchsorted([near[0] - reach, near[-1] + reach])
        exponents = np.square(nodes[low:high] - near[:, None]) * (-0.5 / sigma**2)
        np.maximum(exponents, -300, out=exponents)  # underflow is slow
        values[..., low:high] += masses[..., start : start + 32] @ np.exp(exponents, out=exponents)
    return _normalized(values, weights)


def lorentzian_density(centres: ns.Floats, masses: ns.Floats, width: float) -> ns.Density:
    nodes, weights = _grid(width)
    return _normalized(lorentzian_sum(nodes, centres, masses, width), weights)


def _by_eigenvalue(density: ns.Density, graph: ns.Graph) -> tuple[ns.Columns, ns.Columns]:
    nodes, _ = _panels(len(density.values) // len(_panels(1)[0]))
    return {"eigenvalue": nodes}, {"density": density.values}


@ns.descriptor(
    "laplacian-gaussian",
    kind="density",
    needs=["normalized-laplacian-spectrum"],
    readable=_by_eigenvalue,
)
def laplacian_gaussian(
    spectrum: ns.Floats, *, sigma: Width = 0.01, k: ns.Count | None = None, which: End = "smallest"
) -> ns.Density:
    """The normalised Laplacian's spectrum smoothed by a Gaussian, renormalised on [0, 2]."""
    centres = extremes(spectrum, k, which)
    return gaussian_density(centres, np.ones(len(centres)), sigma)


@ns.descriptor(
    "laplacian-lorentzian",
    kind="density",
    needs=["normalized-laplacian-spectrum"],
    readable=_by_eigenvalue,
)
def laplacian_lorentzian(
    spectrum: ns.Floats,
    *,
    width: Width = 0.011775,
    k: ns.Count | None = None,
    which: End = "smallest",
) -> ns.Density:
    """The normalised Laplacian's spectrum smoothed by a Lorentzian, renormalised on [0, 2]."""
    centres = extremes(spectrum, k, which)
    return lorentzian_density(centres, np.ones(len(centres)), width)


def _resolved(spectrum: SpectrumEstimate, width: float) -> tuple[ns.Floats, ns.Floats]:
    return spectrum.quadrature(10 + math.ceil(_DEGREE_BY_WIDTH / width))


@ns.descriptor(
    "laplacian-gaussian-estimate", kind="density-estimate", needs=["normalized-laplacian-estimate"]
)
def gaussian_estimate(spectrum: SpectrumEstimate, *, sigma: Width = 0.01) -> ns.Density:
    """`laplacian-gaussian` from an estimated spectrum, with a row for each of its replicates."""
    return gaussian_density(*_resolved(spectrum, sigma), sigma)


@ns.descriptor(
    "laplacian-lorentzian-estimate",
    kind="density-estimate",
    needs=["normalized-laplacian-estimate"],
)
def lorentzian_estimate(spectrum: SpectrumEstimate, *, width: Width = 0.011775) -> ns.Density:
    """`laplacian-lorentzian` from an estimated spectrum, with a row for each of its replicates."""
    return lorentzian_density(*_resolved(spectrum, width), width)


@ns.hookimpl
def netspace_descriptors() -> list[ns.Descriptor]:
    return [laplacian_gaussian, laplacian_lorentzian, gaussian_estimate, lorentzian_estimate]
