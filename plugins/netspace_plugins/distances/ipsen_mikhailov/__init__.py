"""Ipsen-Mikhailov: the L² distance on [0, ∞) between the densities of vibration frequencies.

The frequencies are ω = √λ for L's eigenvalues, less one zero, and each is a Lorentzian of half
width `width`. With `calibrated`, the width is instead the one that puts the empty and the complete
graph of that size 1 apart. `k` keeps only the k frequencies at the end that `which` names. It is 0
between cospectral graphs, and depends strongly on the units of any weights. It is undefined when
those alone merge all the peaks, or part them too far to overlap.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "ipsen-mikhailov"), 4)
1.1111

Source: Ipsen and Mikhailov, Phys. Rev. E 66 (2002); Hartle et al. (2020), SI B13.
"""

import math
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

import numpy as np
import scipy

import netspace as ns
from netspace.numerics import (
    End,
    SpectrumEstimate,
    distinct,
    extremes,
    gauss_legendre,
    lorentzian_sum,
    spectral_estimate,
    squared_distances,
)
from netspace_plugins.distances.ipsen_mikhailov import units

Width = Annotated[float, ns.Range(1e-6)]

_BLOCK_ENTRIES = 1 << 25
_TAIL_SHOWN = 20
"""Half widths past the last peak, where its square has fallen below 1e-5."""


class Lorentzians(NamedTuple):
    """A sum of Lorentzians of one half width, whose integral over [0, ∞) is 1, or rows of them."""

    centres: ns.Floats
    masses: ns.Floats
    width: float

    @classmethod
    def of(cls, centres: ns.Floats, masses: ns.Floats, width: float) -> "Lorentzians":
        integrals = masses @ (np.pi / 2 + np.arctan(centres / width))
        return cls(centres, masses / integrals[..., None], width)


def _by_frequency(density: Lorentzians, graph: ns.Graph) -> tuple[ns.Columns, ns.Columns]:
    nodes, _ = gauss_legendre(_panel_edges(density.centres, density.width))
    nodes = nodes[nodes < density.centres.max() + _TAIL_SHOWN * density.width]
    return {"frequency": nodes}, {"density": lorentzian_sum(nodes, *density)}


@ns.descriptor(
    "vibrations", kind="lorentzians", needs=["laplacian-spectrum", "graph"], readable=_by_frequency
)
def vibrations(
    spectrum: ns.Floats,
    graph: ns.Graph,
    *,
    width: Width = 0.08,
    calibrated: bool = False,
    k: ns.Count | None = None,
    which: End = "smallest",
) -> Lorentzians:
    """A Lorentzian at the root of each Laplacian eigenvalue but the first."""
    frequencies = np.sqrt(extremes(spectrum[1:], k, which))
    width = calibrated_width(len(spectrum)) if calibrated else width
    units.check_not_merged(graph, width)
    units.check_not_scattered(graph, spectrum, width)
    return Lorentzians.of(frequencies, np.ones(len(frequencies)), width)


def _lorentzian_l2_block(a: ns.Array, b: ns.Array) -> Any:
    """Every density on one quadrature rule, which has panels at the peaks of them all."""
    densities: list[Lorentzians] = [*a] if a is b else [*a, *b]
    centres = np.concatenate([density.centres for density in densities])
    width = min(density.width for density in densities)
    nodes, weights = gauss_legendre(_panel_edges(centres, width))
    if len(nodes) * len(densities) > _BLOCK_ENTRIES:
        return np.full((len(a), len(b)), np.nan)
    values = np.array([lorentzian_sum(nodes, *density) for density in densities])
    return np.sqrt(squared_distances(values[: len(a)], values[-len(b) :], weights))


def _terms(a: Lorentzians, b: Lorentzians) -> ns.Columns:
    centres, width = np.concatenate([a.centres, b.centres]), min(a.width, b.width)
    nodes, weights = gauss_legendre(_panel_edges(centres, width))
    shown = nodes < centres.max() + _TAIL_SHOWN * width
    first, second = (lorentzian_sum(nodes[shown], *density) for density in (a, b))
    terms = (first - second) ** 2 * weights[shown]
    return {"frequency": nodes[shown], "a": first, "b": second, "share": terms}


@ns.metric("lorentzian-l2", kinds=["lorentzians"], block=_lorentzian_l2_block, terms=_terms)
def lorentzian_l2(a: Lorentzians, b: Lorentzians) -> Any:
    """The L² distance on [0, ∞), by quadrature, which unlike the closed form does not cancel."""
    edges = _panel_edges(np.concatenate([a.centres, b.centres]), min(a.width, b.width))
    nodes, weights = gauss_legendre(edges)
    gap = lorentzian_sum(nodes, *a) - lorentzian_sum(nodes, *b)
    return np.sqrt(gap**2 @ weights)


@ns.descriptor(
    "vibrations-estimate",
    kind="lorentzians-estimate",
    needs=["laplacian-estimate", "graph"],
    version=2,
)
def vibrations_estimate(
    spectrum: SpectrumEstimate, graph: ns.Graph, *, width: Width = 0.08, calibrated: bool = False
) -> Lorentzians:
    """`vibrations` from an estimated spectrum, with a row for each of its replicates."""
    width = calibrated_width(graph.n) if calibrated else width
    units.check_not_merged(graph, width)
    # A peak's Chebyshev coefficients fall as exp(-2k·width/√top), but the root has a corner at 0,
    # which takes a certain degree however wide the peaks are.
    points, masses = spectrum.quadrature(100 + math.ceil(3 * math.sqrt(spectrum.top) / width))
    masses[:, 0] -= 1
    return Lorentzians.of(np.sqrt(points), masses, width)


@ns.metric("estimated-lorentzian-l2", kinds=["lorentzians-estimate"])
def estimated_lorentzian_l2(a: Lorentzians, b: Lorentzians) -> ns.Estimate:
    """`lorentzian-l2` between vibrations made from estimated spectra, with its noise."""
    distances = lorentzian_l2(a, b)
    # The polynomial's error at a tall peak swings with the degree, so a lower one may not show it.
    return spectral_estimate(distances, floor=1e-4 * distances[0] ** 2)


def _panel_edges(centres: ns.Floats, width: float) -> ns.Floats:
    """Panels one half width wide at the peaks, doubling in size with the distance from them."""
    cells = distinct(centres // width)
    sizes = 2.0 ** np.arange(math.log2(cells[-1] + 1) + 12)[:, None, None]
    edges = (np.floor(cells[:, None] / sizes) + np.arange(-1, 3)) * sizes
    return width * distinct(np.maximum(edges, 0))


@lru_cache(maxsize=1024)
def calibrated_width(n: int) -> float:
    """The half width at which the empty and the complete graph on n nodes are 1 apart."""

    def excess(width: float) -> float:
        peaks = (Lorentzians.of(np.array([at]), np.ones(1), width) for at in (0, math.sqrt(n)))
        return float(lorentzian_l2(*peaks)) - 1

    return float(scipy.optimize.brentq(excess, 0.1, 0.5))


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "ipsen-mikhailov",
            label="IPM",
            paper=15,
            descriptor=vibrations,
            metric=lorentzian_l2,
            weights=True,
            approximation=ns.Distance(
                "ipsen-mikhailov",
                descriptor=vibrations_estimate,
                metric=estimated_lorentzian_l2,
                weights=True,
                cost="linear",
            ),
            doc=__doc__,
        )
    ]
