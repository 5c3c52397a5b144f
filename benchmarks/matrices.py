"""Every distance's matrix beside one row of it, which has to describe the same graphs."""

from collections.abc import Iterator
from functools import partial

from harness import Row, timed
from threadpoolctl import threadpool_limits

import netspace as ns

PAIR_BOUND = ("QJS", "GDD", "NBD", "SGD", "CSE", "GEO")
"""Their metrics do a decomposition, a transport problem or n² logarithms for each pair."""
WITH_OPTIONS = {"GEO": "GEO:tau=5"}
"""At its default it is undefined on these graphs."""


def rows() -> Iterator[Row]:
    graphs = [ns.sample("ws", n=100, k=8, p=0.2, index=index) for index in range(400)]
    ns.compare(*graphs[:2], "all")  # loads every BLAS, so that the limit reaches it
    for given in ns.resolve_distances("all"):
        (distance,) = ns.resolve_distances(WITH_OPTIONS.get(given.label, given))
        some = graphs[:40] if given.label in PAIR_BOUND else graphs
        with threadpool_limits(1):
            whole = timed(partial(ns.pairwise, some, distance, jobs=0))
            row = timed(partial(ns.pairwise, some[:1], distance, some[1:], jobs=0))
        name = f"{len(some)} of ws n=100 k=8 p=0.2"
        note = f"{whole / row:.1f}× one row"
        yield Row(f"matrix {distance.label}", name, "Python", whole, note=note)
