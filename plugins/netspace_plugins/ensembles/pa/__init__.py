"""Nonlinear preferential attachment."""

from heapq import heapify, heappop, heappush, heapreplace
from typing import Annotated, Any

import numpy as np

import netspace as ns
from netspace.numerics import compiled, worth_compiling

_SECONDS_AN_EDGE = 1e-6


def _check(n: int, m: int, alpha: float) -> None:
    ns.require(m < n, "m must be less than n")


def _from_star(rng: np.random.Generator, *, n: int, m: int, alpha: float) -> ns.Graph:
    """As networkx's `barabasi_albert_graph` starts."""
    return _grow(rng, n, m, alpha, (np.arange(1, m + 1), np.zeros(m, dtype=int)))


@ns.ensemble(
    "pa",
    check=_check,
    size=lambda n, m, alpha: (n, m * (n - (m + 1) / 2)),
    density="m",
    plausible={"alpha": "lin:0:2"},
    variants=[_from_star],
)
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
    O(edges · log n). `fit` also allows growth to start from a star, as it does in networkx.

    >>> ns.sample("pa", n=500, m=2, alpha=1)
    <Graph: 500 nodes, 997 edges>

    Source: Krapivsky, Redner and Leyvraz, Phys. Rev. Lett. 85, 4629 (2000).
    """
    return _grow(rng, n, m, alpha, np.tri(m + 1, k=-1).nonzero())


def _grow(
    rng: np.random.Generator, n: int, m: int, alpha: float, first_edges: tuple[ns.Ints, ...]
) -> ns.Graph:
    """Attach the other nodes to a graph on the first m + 1."""
    waits = rng.standard_exponential(n * (m + 1))
    mean_waits = np.append(0, np.arange(1.0, n) ** -alpha)
    degrees = np.append(np.bincount(np.concatenate(first_edges)), np.full(n - m - 1, m))
    if worth_compiling(n * m * _SECONDS_AN_EDGE):
        targets = compiled(_attach)(m, degrees, waits, mean_waits)
    else:
        targets = _attach(m, degrees.tolist(), waits.tolist(), mean_waits.tolist())
    sources = np.concatenate([first_edges[0], np.arange(m + 1, n).repeat(m)])
    return ns.Graph.from_edges(n, sources, np.concatenate([first_edges[1], targets]))


def _attach(m: int, degrees: Any, waits: Any, mean_waits: Any) -> ns.Ints:
    """The targets of each new node in turn. It takes lists in Python, and arrays when compiled.

    Each node holds an exponential clock of rate degree^alpha. Clocks have no memory, so the next
    to ring is a draw with those odds, and only the clocks that rang need setting again.
    """
    clocks = [(waits[node] * mean_waits[degrees[node]], node) for node in range(m + 1)]
    heapify(clocks)
    targets = []
    drawn = m + 1
    for new in range(m + 1, len(degrees)):
        for _ in range(m - 1):
            targets.append(heappop(clocks)[1])
        # The new node's clock takes the place of the last to ring. Its wait is drawn after theirs.
        now, last = clocks[0]
        heapreplace(clocks, (now + waits[drawn + m] * mean_waits[m], new))
        targets.append(last)
        for node in targets[-m:]:
            degrees[node] += 1
            heappush(clocks, (now + waits[drawn] * mean_waits[degrees[node]], node))
            drawn += 1
        drawn += 1
    return np.array(targets, dtype=np.int64)


@ns.hookimpl
def netspace_ensembles() -> list[ns.Ensemble]:
    return [pa]
