"""Portrait divergence: the Jensen-Shannon divergence, in bits, of the network portraits.

The portrait B[l,k] counts the nodes that have k nodes at distance l. `weighting=paths` is the
paper's P(l,k) ∝ B[l,k]·Σ k′·B[l,k′]; `weighting=pairs` is P(l,k) ∝ k·B[l,k], which its author has
used since 2019. Paths follow direction. It is 0 between distance-regular graphs with the same
parameters.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "portrait"), 6)
0.522433

Source: Bagrow and Bollt, Appl. Netw. Sci. 4 (2019); Hartle et al. (2020), SI B6.
"""

from typing import Literal

import numpy as np

import netspace as ns


@ns.descriptor("portrait", kind="histogram", needs=["shells"])
def portrait(shells: ns.Ints, *, weighting: Literal["paths", "pairs"] = "paths") -> ns.Histogram:
    """The distribution P(l,k) over distances l and shell sizes k, in the bin l·2³² + k."""
    levels, sizes, counts = shells[:, shells[0] >= 0]
    bins, masses = levels << 32 | sizes, 1.0 * sizes * counts
    if weighting == "paths":
        paths = np.bincount(levels, masses)
        without = counts[0] - np.bincount(levels, counts)  # every node has a shell at l = 0
        bins = np.concatenate([bins, np.arange(len(paths)) << 32])
        masses = np.concatenate([counts * paths[levels], without * paths])
    order = np.argsort(bins)
    return ns.Histogram(bins[order], masses[order] / masses.sum())


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "portrait",
            label="POR",
            paper=7,
            descriptor=portrait,
            metric="jsd",
            direction=True,
            cost="quadratic",
            doc=__doc__,
        )
    ]
