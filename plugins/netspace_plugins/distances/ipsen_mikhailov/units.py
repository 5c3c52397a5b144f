"""Where the units of the weights alone decide IPM, since its peaks have a fixed width."""

import math

import numpy as np

import netspace as ns
from netspace.numerics import strengths_of, unsuitable_units

_FAR_FROM_ONE = 100
"""The units are not to blame if the mean weight is within this factor of 1."""
_HIGHEST = 1e9
"""In half widths. Rounding moves a peak at this frequency by a millionth of its width."""


def check_not_merged(graph: ns.Graph, width: float) -> None:
    """Tiny weights put every frequency within a tenth of a half width of 0."""
    if graph.weighted and graph.edge_weights.mean() < 1 / _FAR_FROM_ONE:
        highest = math.sqrt(2 * strengths_of(graph).max())
        if highest < width / 10:
            raise unsuitable_units("all the peaks merge into one")


def check_not_scattered(graph: ns.Graph, spectrum: ns.Floats, width: float) -> None:
    """Huge weights part the peaks, and the distance then depends only on how many there are."""
    if not graph.weighted or (mean_weight := graph.edge_weights.mean()) < _FAR_FROM_ONE:
        return
    frequencies = np.sqrt(spectrum[1:])
    if frequencies[-1] > _HIGHEST * width:
        raise unsuitable_units("rounding moves the peaks")
    gaps = np.diff(frequencies)
    gaps = gaps[gaps > 1e-9 * frequencies[1:]]  # no units part a repeated eigenvalue
    # Two peaks overlap by less than a tenth from this gap on.
    apart = 2 * math.pi * width
    if len(gaps) and np.median(gaps) / math.sqrt(mean_weight) < apart < np.median(gaps):
        raise unsuitable_units("the peaks are too far apart to overlap")
