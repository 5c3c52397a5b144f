"""Monte Carlo p-values, for each distance alone and for all of them together."""

import numpy as np

from netspace.common.arrays import Floats

_RELATIVE_ROUNDING, _ABSOLUTE_ROUNDING = 1e-9, 1e-13


def rounding(values: Floats) -> float:
    """Distances among these that differ by no more than this are taken to be equal."""
    return _RELATIVE_ROUNDING * float(np.nanmax(values, initial=0)) + _ABSOLUTE_ROUNDING


def p_values(statistics: Floats, ties: Floats) -> tuple[Floats, Floats]:
    """For each column, how often a draw reaches the observed statistic, and the same adjusted.

    The first row is observed and the others are drawn under the null hypothesis. NaN is no value,
    and a draw within `ties` of the observed counts against it. Every step treats the first row like
    the rest, which is what makes the level exact.

    >>> p_values(np.array([[3.0, 1], [1, 1], [2, 1], [0, 1]]), np.zeros(2))
    (array([0.25, 1.  ]), array([0.25, 1.  ]))
    """
    valued = ~np.isnan(statistics)
    counts = np.maximum(valued.sum(axis=0), 1)
    bars = statistics[0] - ties
    alone = np.where(valued[0], (statistics >= bars).sum(axis=0) / counts, np.nan)

    # The distances' scales differ by many orders of magnitude, so the maximum is of z-scores.
    centres = np.nansum(statistics, axis=0) / counts
    spreads = np.sqrt(np.nansum((statistics - centres) ** 2, axis=0) / counts)
    spreads[spreads <= ties] = np.nan
    maxima = np.fmax.reduce((statistics - centres) / spreads, axis=1)
    together = (maxima[:, None] >= (bars - centres) / spreads).mean(axis=0)
    return alone, np.maximum(alone, np.where(np.isnan(spreads), 1, together))
