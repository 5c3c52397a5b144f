"""Distributional non-backtracking: the distance between cumulative histograms of the spectra.

Eigenvalues in the upper half-plane are placed at (log|z|/log max|z|, |arg z|/π) on a grid of
`bins`×`bins` cells, and the histograms are compared in the Euclidean norm; `DNB/chebyshev` takes
the largest difference instead. It sees only the 2-core: trees that hang off a graph are invisible,
and a forest is undefined.

>>> round(ns.distance(nx.cycle_graph(4), nx.complete_graph(4), "DNB"), 4)
28.482

Source: Mellor and Grusovin, Phys. Rev. E 99, 052309 (2019); Hartle et al. (2020), SI B16.
"""

from typing import Annotated

import numpy as np

import netspace as ns


def _by_cell(cumulative: ns.Floats, graph: ns.Graph) -> tuple[ns.Columns, ns.Columns]:
    """Each cell goes by its upper edges."""
    radii, angles = (np.indices(cumulative.shape).reshape(2, -1) + 1) / len(cumulative)
    return {"radius": radii, "angle / π": angles}, {"cumulative share": cumulative.ravel()}


@ns.descriptor("nonbacktracking-cumulative", needs=["nonbacktracking-spectrum"], readable=_by_cell)
def cumulative_spectrum(
    spectrum: ns.Array,
    *,
    bins: Annotated[int, ns.Range(1, 2000)] = 100,
    tolerance: ns.Probability = 1e-6,
    nudge: ns.Probability = 1e-4,
) -> ns.Floats:
    """The cumulative histogram of the non-backtracking spectrum, by modulus and by angle."""
    upper = spectrum[spectrum.imag >= -tolerance]
    moduli = np.abs(upper)
    if moduli.max() > 1 + tolerance:
        radii = np.log(moduli) / np.log(moduli.max())
    else:  # cycles alone, whose eigenvalues all lie on the unit circle
        radii = np.zeros(len(upper))
    coordinates = np.array([radii, np.abs(np.angle(upper)) / np.pi])
    # Many eigenvalues lie exactly on cell edges, where the nudge keeps rounding from deciding.
    rows, columns = np.floor(bins * coordinates + nudge).clip(0, bins - 1).astype(np.int64)
    counts = np.bincount(rows * bins + columns, minlength=bins**2).reshape(bins, bins)
    cumulative: ns.Floats = counts.cumsum(axis=0).cumsum(axis=1) / len(upper)
    return cumulative


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "nonbacktracking-distribution",
            label="DNB",
            paper=17,
            descriptor=cumulative_spectrum,
            metric="euclidean",
            order=2,
            doc=__doc__,
        )
    ]
