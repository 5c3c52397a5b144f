"""Nonlinear preferential attachment."""

from heapq import heapify, heappop, heappush
from typing import Annotated

import numpy as np

import netspace as ns


def _check(n: int, m: int, alpha: float) -> None:
    ns.require(m < n, "m must be less than n")


@ns.ensemble("pa", check=_check, size=lambda n, m, alpha: (n, m * (n - (m + 1) / 2)))
def pa(
    rng: np.random.Generator,
    *,
    n: ns.NodeCount,
    m: ns.Count,
    alpha: Annotated[float, ns.Range(-20, 20)],
) -> ns.Graph:
    """Preferential attachment: each new node joins m others, with odds of degree^alpha.

    Growth starts from a clique of m+1 nodes, and a node's m distinct targets are drawn one after
    another. alpha = 1 is the Barabási-Albert model; large alpha gives stars. Time is
    O(edges · log n).

    >>> ns.sample("pa", n=500, m=2, alpha=1)
    <Graph: 500 nodes, 997 edges>

    Source: Krapivsky, Redner and Leyvraz, Phys. Rev. Lett. 85, 4629 (2000).
    """
    # Each node holds an exponential clock of rate degree^alpha. Clocks have no memory, so the
    # next to ring is a draw with those odds, and only the clocks that rang need setting again.
    waits = iter(rng.standard_exponential(n * (m + 1)).tolist())
    mean_wait = [0.0, *(np.arange(1.0, n) ** -alpha).tolist()]
    degrees = [m] * n
    clocks = [(next(waits) * mean_wait[m], node) for node in range(m + 1)]
    heapify(clocks)
    targets = []
    for new in range(m + 1, n):
        rung = [heappop(clocks) for _ in range(m)]
        now = rung[-1][0]
        for _, node in rung:
            targets.append(node)
            degrees[node] += 1
            heappush(clocks, (now + next(waits) * mean_wait[degrees[node]], node))
        heappush(clocks, (now + next(waits) * mean_wait[m], new))
    clique = np.triu_indices(m + 1, 1)
    sources = np.concatenate([clique[0], np.arange(m + 1, n).repeat(m)])
    return ns.Graph.from_edges(n, sources, np.concatenate([clique[1], targets]))


@ns.hookimpl
def netspace_ensembles() -> list[ns.Ensemble]:
    return [pa]
