"""Array types, and the few array operations that several layers share."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

T = TypeVar("T")

CACHE_ENTRIES = 32_768
"""A size for temporary arrays at which they stay in the processor's cache."""


def read_only(value: T) -> T:
    """Lock an array, or a tuple's arrays, so that no user of it can change it for the others."""
    for item in value if isinstance(value, tuple) else (value,):
        if isinstance(item, np.ndarray):
            item.setflags(write=False)
    return value


def run_starts(ordered: Array) -> NDArray[np.bool_]:
    """Mark the first of each run of equal values."""
    starts = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def split_runs(items: Array, groups: Array) -> list[Array]:
    """The items in pieces, one for each run of equal group numbers."""
    return np.split(items, np.flatnonzero(run_starts(groups)))[1:]


def occurring(positions: Ints) -> Ints:
    """As `distinct`, with no sorting, for many positions in a short list."""
    return np.flatnonzero(np.bincount(positions.ravel("K")))


def rows_where(rows: Array, chosen: Array) -> Array:
    """The rows that a mask has chosen, with no copy if that is all of them."""
    return rows if chosen.all() else rows.compress(chosen, axis=0)


def places_in(positions: Ints | list[int], count: int) -> Ints:
    """For each number below `count`, its place among these distinct positions, or else -1."""
    places = np.full(count, -1)
    places[positions] = np.arange(len(positions))
    return places


def distinct(values: Array, *, reuse: bool = False) -> Array:
    """Find the distinct values. `np.unique` hashes integers, which is many times slower.

    Parameters
    ----------
    values : array
    reuse : bool, default False
        Whether the argument may be sorted in place.

    Returns
    -------
    array
        Flat and ascending.
    """
    ordered = values.ravel() if reuse else values.flatten()
    ordered.sort()
    starts = run_starts(ordered)
    return ordered if starts.all() else ordered[starts]


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """The items in lists of this size, of which the last may be shorter."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def evenly_spaced(values: Array, count: int) -> Array:
    """Up to this many of the values, the first and the last among them."""
    places = np.linspace(0, len(values) - 1, min(count, len(values)))
    return values.take(places.round().astype(int))


class Histogram(NamedTuple):
    """A descriptor of the kind "histogram": the mass in each occupied bin.

    Parameters
    ----------
    bins : array of int
        In any order. The masses of a bin that is repeated add up.
    masses : array of float
        One for each entry of `bins`.
    """

    bins: Ints
    masses: Floats

    @classmethod
    def of(cls, observations: Ints) -> "Histogram":
        """The share of the observations that take each value.

        Parameters
        ----------
        observations : array of int

        Returns
        -------
        Histogram
        """
        bins, counts = np.unique(observations, return_counts=True)
        return cls(bins, counts / len(observations))


class Density(NamedTuple):
    """A descriptor of the kind "density": a function at the nodes of a quadrature rule.

    Parameters
    ----------
    values : array of float
        The function's value at each node. Every graph must use the same nodes.
    weights : array of float
        The rule's weight at each node.
    """

    values: Floats
    weights: Floats
