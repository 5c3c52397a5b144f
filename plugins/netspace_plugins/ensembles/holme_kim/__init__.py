"""Preferential attachment with triangles."""

from collections.abc import Iterator

import numpy as np

import netspace as ns
from netspace.numerics import uniform_stream


def _check(n: int, m: int, triads: float) -> None:
    ns.require(m < n, "m must be less than n")


@ns.ensemble(
    "holme-kim",
    check=_check,
    size=lambda n, m, triads: (n, m * (n - m)),
    density="m",
    plausible={"triads": "lin:0:1"},
)
def holme_kim(
    rng: np.random.Generator, *, n: ns.NodeCount, m: ns.Count, triads: ns.Probability
) -> ns.Graph:
    """Holme-Kim: preferential attachment that closes a triangle with probability `triads`.

    Growth starts from m nodes without edges. Each new node makes m links: the first by degree, and
    each other either to a neighbour of its last such target or again by degree. This is the law of
    networkx's `powerlaw_cluster_graph`, in which a link by degree may repeat an edge, and is then
    lost. For a given m, time is linear in the edges.

    >>> ns.sample("holme-kim", n=500, m=2, triads=0.5)
    <Graph: 500 nodes, 996 edges>

    Source: Holme and Kim, Phys. Rev. E 65, 026107 (2002).
    """
    uniform = uniform_stream(rng)
    neighbours: list[list[int]] = [[] for _ in range(n)]
    urn = list(range(m))  # each node once for each of its links
    sources: list[int] = []
    targets: list[int] = []
    for new in range(m, n):
        by_degree: set[int] = set()  # taken in a set's own order, which is part of networkx's law
        while len(by_degree) < m:
            by_degree.add(urn[int(next(uniform) * len(urn))])
        target = by_degree.pop()
        joined = {target}
        urn.append(target)
        for _ in range(m - 1):
            end = None
            if next(uniform) < triads:
                end = _choose_other(uniform, neighbours[target], joined)
            if end is None:
                end = target = by_degree.pop()
            joined.add(end)
            urn.append(end)
        urn += [new] * m
        neighbours[new] = sorted(joined)
        for end in joined:
            neighbours[end].append(new)
        sources += [new] * len(joined)
        targets += joined
    return ns.Graph.from_edges(n, sources, targets)


def _choose_other(uniform: Iterator[float], nodes: list[int], taken: set[int]) -> int | None:
    """A uniform choice among the nodes not taken. A first try spares reading a hub's whole list."""
    if nodes and (node := nodes[int(next(uniform) * len(nodes))]) not in taken:
        return node
    free = [node for node in nodes if node not in taken]
    return free[int(next(uniform) * len(free))] if free else None


@ns.hookimpl
def netspace_ensembles() -> list[ns.Ensemble]:
    return [holme_kim]
