"""The normalised Laplacian's spectrum, smoothed into a density on [0, 2]."""

import math
from functools import lru_cache
from typing import Annotated

import numpy as np

import netspace as ns
from netspace.numerics import End, extremes, gauss_legendre, lorentzian_sum

Width = Annotated[float, ns.Range(1e-4, 100)]

_GAUSSIAN_REACH = 10
"""Standard deviations beyond which a Gaussian is below 1e-21 of its peak."""


@lru_cache(maxsize=8)
def _grid(width: float) -> tuple[ns.Floats, ns.Floats]:
    """Panels no wider than a peak. Adaptive integration would miss peaks."""
    return gauss_legendre(np.linspace(0, 2, max(200, math.ceil(2 / width)) + 1))


def gaussian_density(centres: ns.Floats, masses: ns.Floats, sigma: float) -> ns.Density:
    nodes, weights = _grid(sigma)
    values = np.zeros(len(nodes))
    for start in range(0, len(centres), 32):  # neighbouring centres reach few nodes
        near = centres[start : start + 32]
        reach = _GAUSSIAN_REACH * sigma
        low, high = nodes.searchsorted([near[0] - reach, near[-1] + reach])
        exponents = np.square(nodes[low:high] - near[:, None]) * (-0.5 / sigma**2)
        np.maximum(exponents, -300, out=exponents)  # underflow is slow
        values[low:high] += masses[start : start + 32] @ np.exp(exponents, out=exponents)
    return ns.Density(values / (values @ weights), weights)


def lorentzian_density(centres: ns.Floats, masses: ns.Floats, width: float) -> ns.Density:
    nodes, weights = _grid(width)
    values = lorentzian_sum(nodes, centres, masses, width)
    return ns.Density(values / (values @ weights), weights)


@ns.descriptor("laplacian-gaussian", kind="density", needs=["normalized-laplacian-spectrum"])
def laplacian_gaussian(
    spectrum: ns.Floats, *, sigma: Width = 0.01, k: ns.Count | None = None, which: End = "smallest"
) -> ns.Density:
    """The normalised Laplacian's spectrum smoothed by a Gaussian, renormalised on [0, 2]."""
    centres = extremes(spectrum, k, which)
    return gaussian_density(centres, np.ones(len(centres)), sigma)


@ns.descriptor("laplacian-lorentzian", kind="density", needs=["normalized-laplacian-spectrum"])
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


@ns.hookimpl
def netspace_descriptors() -> list[ns.Descriptor]:
    return [laplacian_gaussian, laplacian_lorentzian]
