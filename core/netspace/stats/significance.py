"""Permutations, and Monte Carlo p-values for each statistic alone and for all of them together."""

from collections.abc import Callable, Iterator

import numpy as np

from netspace.common.arrays import Floats, Ints

Advance = Callable[[int], None]
"""Called with the number of permutations in each batch that is done."""

LEVEL = 0.05

_RELATIVE_ROUNDING, _ABSOLUTE_ROUNDING = 1e-9, 1e-13
_ENTRIES_A_BATCH = 1 << 20


def unwatched(count: int) -> None:
    """The `Advance` of work that has no progress bar."""


def batch_sizes(permutations: int, entries: int, advance: Advance) -> Iterator[int]:
    """Cut permutations that take this many array entries each into batches.

    A batch is small, because Ctrl-C has to wait for its matrix product.
    """
    step = max(1, _ENTRIES_A_BATCH // entries)
    for start in range(0, permutations, step):
        size = min(step, permutations - start)
        yield size
        advance(size)


def shuffles(blocks: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Random orders, a row each, in which only the members of one block change places.

    >>> shuffles(np.array([0, 1, 0, 2]), 2, np.random.default_rng(0))
    array([[2, 1, 0, 3],
           [2, 1, 0, 3]])
    """
    if (blocks == blocks[0]).all():
        return rng.permuted(np.tile(np.arange(len(blocks)), (count, 1)), axis=1)
    shuffled_by_block = np.argsort(blocks + rng.random((count, len(blocks))), axis=1)
    orders = np.empty_like(shuffled_by_block)
    orders[:, np.argsort(blocks, kind="stable")] = shuffled_by_block
    return orders


def rounding(values: Floats) -> float:
    """Distances among these that differ by no more than this are taken to be equal."""
    return _RELATIVE_ROUNDING * float(np.nanmax(values, initial=0)) + _ABSOLUTE_ROUNDING


def is_constant(distances: Floats) -> bool:
    """Whether every two graphs of a matrix are equally far apart."""
    return bool(np.ptp(distances[np.triu_indices(len(distances), 1)]) <= rounding(distances))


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


def holm(p: Floats) -> Floats:
    """Holm's adjustment of each column for its rows, which holds however the tests depend.

    >>> holm(np.array([[0.01], [0.04], [np.nan], [0.03]])).ravel()
    array([0.03, 0.06,  nan, 0.06])
    """
    order = np.argsort(p, axis=0)  # NaN goes last
    remaining = (~np.isnan(p)).sum(axis=0) - np.arange(len(p))[:, None]
    stepped = np.maximum.accumulate(np.take_along_axis(p, order, axis=0) * remaining, axis=0)
    adjusted = np.empty_like(p)
    np.put_along_axis(adjusted, order, np.minimum(stepped, 1), axis=0)
    return adjusted
