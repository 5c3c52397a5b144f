"""Random geometric graphs on a ring."""

import numpy as np

import netspace as ns
from netspace.numerics import ranges


@ns.ensemble("rgg", size=lambda n, p: (n, p * n * (n - 1) / 2), density="p", plausible={})
def rgg(rng: np.random.Generator, *, n: ns.NodeCount, p: ns.Probability) -> ns.Graph:
    """Random geometric: n uniform points on a ring of length 1, joined when within p/2.

    The expected density is p, and the clustering 3/4 up to p = 2/3. Labels stay in the order
    drawn, so they say nothing of position. Time is that of sorting the edges.

    >>> ns.sample("rgg", n=10, p=1)
    <Graph: 10 nodes, 45 edges>

    Source: Dall and Christensen, Phys. Rev. E 66, 016121 (2002).
    """
    points = rng.random(n)
    order = np.argsort(points)
    ring = points[order]
    nexts = np.arange(1, n + 1)
    ahead = np.concatenate([ring, ring + 1]).searchsorted(ring + p / 2, side="right") - nexts
    return ns.Graph.from_edges(n, order.repeat(ahead), np.tile(order, 2)[ranges(nexts, ahead)])


@ns.hookimpl
def netspace_ensembles() -> list[ns.Ensemble]:
    return [rgg]
