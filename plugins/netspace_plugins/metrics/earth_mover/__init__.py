"""The earth mover's distance between distributions on a line."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import netspace as ns
from netspace.numerics import absolute_distances, distinct

_BLOCK_ENTRIES = 1 << 22
_WASTE = 16
"""A block pays while all its places together are at most this many times one descriptor's."""


def _on_a_line(descriptor: Any) -> tuple[ns.Array, ns.Floats]:
    """A descriptor's places, and the share of its mass at each."""
    if isinstance(descriptor, ns.Density):
        # A quadrature weight is the length of the stretch that its node stands for.
        places = descriptor.weights.cumsum() - descriptor.weights / 2
        masses = descriptor.values * descriptor.weights
    elif isinstance(descriptor, tuple) and np.ndim(descriptor[0]):
        bins, masses = map(np.asarray, descriptor)
        places, masses = _single_bins(bins[masses != 0]), masses[masses != 0]
    else:
        places = np.ravel(descriptor)
        masses = np.ones(len(places))
    if np.iscomplexobj(places):
        raise ns.Undefined("a descriptor is complex, so it does not lie on a line")
    if masses.min(initial=0) < 0 or not masses.any():
        raise ns.Undefined("a descriptor is empty or has negative masses, so it is no distribution")
    return places.astype(float), masses / masses.sum()


def _single_bins(bins: ns.Array) -> ns.Array:
    """Two numbers share the bin a·2³² + b. They lie on a line if they are always equal."""
    if bins.min(initial=0) < 0:
        raise ns.Undefined(
            "some of a histogram's bins are categories, such as pairs with no path, "
            "so it does not lie on a line"
        )
    if bins.max(initial=0) < 1 << 32:
        return bins
    first, second = np.divmod(bins, 1 << 32)
    if (first != second).any():
        raise ns.Undefined("a histogram has two dimensions, so it does not lie on a line")
    return np.asarray(first)


def _cumulative(
    lines: Sequence[tuple[ns.Array, ns.Floats]], places: ns.Array
) -> tuple[ns.Array, ns.Floats]:
    """Each distribution function between neighbouring places, and the gaps between those."""
    masses = [np.bincount(places.searchsorted(own), shares, len(places)) for own, shares in lines]
    return np.cumsum(masses, axis=1)[:, :-1], np.diff(places)


def _block(a: ns.Array, b: ns.Array) -> ns.Floats:
    lines = list(map(_on_a_line, (*a, *b)))
    every_place = np.concatenate([own for own, _ in lines])
    places = distinct(every_place)
    if len(lines) * len(places) > max(_BLOCK_ENTRIES, _WASTE * len(every_place)):
        return np.full((len(a), len(b)), np.nan)
    heights, gaps = _cumulative(lines, places)
    return absolute_distances(heights[: len(a)], heights[len(a) :], gaps)


def _terms(a: Any, b: Any) -> ns.Columns:
    lines = _on_a_line(a), _on_a_line(b)
    places = distinct(np.concatenate([own for own, _ in lines]))
    (first, second), gaps = _cumulative(lines, places)
    return {"up to": places[:-1], "a": first, "b": second, "share": np.abs(first - second) * gaps}


@ns.metric(
    "earth-mover",
    kinds=["histogram", "density", "sequence", "vector"],
    matched=False,
    block=_block,
    terms=_terms,
)
def earth_mover(a: Any, b: Any) -> float:
    """The area between two distribution functions on a line: the 1-Wasserstein distance.

    A histogram's masses lie at its bins, and a density's along its axis. The entries of a sequence
    or a vector are a sample, each of equal mass. Unlike `jsd`, it grows with how far the mass has
    to move. It is undefined for a histogram of two dimensions, such as in- and out-degree, and for
    one with mass in a negative bin, which stands for a category and not for a place.

    >>> ns.distance(nx.cycle_graph(6), nx.complete_graph(6), "degree/earth-mover")
    3.0
    """
    return float(_terms(a, b)["share"].sum())


@ns.hookimpl
def netspace_metrics() -> list[ns.Metric]:
    return [earth_mover]
