"""Shells by weighted path length, in bins that two graphs share."""

from typing import Literal

import numpy as np
import scipy

import netspace as ns
from netspace.numerics import distinct

_SAME_LENGTH = 1e-10
"""Lengths this close, relative to their size, differ only in the order of their additions."""


@ns.descriptor("path-lengths", kind="path-lengths")
def path_lengths(
    graph: ns.Graph, *, weights: Literal["ignore", "length", "strength"] = "ignore"
) -> tuple[ns.Floats, ns.Array]:
    """The distinct lengths of shortest paths, and each ordered pair's place among those.

    A pair without a path has the place past the last.
    """
    steps = graph.sparse.copy()
    if weights == "strength":
        steps.data = 1 / steps.data
    table = scipy.sparse.csgraph.dijkstra(steps, unweighted=weights == "ignore")
    lengths, places = np.unique(table, return_inverse=True)
    return lengths[np.isfinite(lengths)], places.reshape(table.shape).astype(np.int32)


def shared_bins(first: ns.Floats, second: ns.Floats, bins: int) -> list[ns.Ints]:
    """The bin of each of two graphs' distinct lengths, cut at quantiles of them all together."""
    lengths = distinct(np.concatenate([first, second]))
    ranks = np.concatenate([[0], np.diff(lengths) > _SAME_LENGTH * lengths[1:]]).cumsum()
    levels = np.minimum(ranks * bins // max(ranks[-1], 1), bins - 1)
    return [levels[lengths.searchsorted(own)] for own in (first, second)]


def binned_shells(levels: ns.Ints, places: ns.Array, bins: int) -> ns.Ints:
    """Rows (l, k, count), as in the descriptor `shells`, with a bin of lengths for each l."""
    n = len(places)
    cells = np.append(levels, bins)[places] + (bins + 1) * np.arange(n)[:, None]
    sizes = np.bincount(cells.ravel(), minlength=n * (bins + 1)).reshape(n, -1)[:, :bins]
    codes, counts = np.unique((np.arange(bins) * (n + 1) + sizes)[sizes > 0], return_counts=True)
    return np.array([*np.divmod(codes, n + 1), counts])
