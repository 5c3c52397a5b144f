"""Erdős-Rényi graphs by number of edges."""

from typing import Annotated

import numpy as np

import netspace as ns
from netspace.numerics import uniform_graph


def _check(n: int, m: int, directed: bool) -> None:
    most = n * (n - 1) // (1 if directed else 2)
    ns.require(m <= most, f"m must be at most {most:,}, the number of node pairs")


@ns.ensemble("gnm", check=_check, size=lambda n, m, directed: (n, m), density="m")
def gnm(
    rng: np.random.Generator,
    *,
    n: ns.NodeCount,
    m: Annotated[int, ns.Range(0)],
    directed: bool = False,
) -> ns.Graph:
    """Erdős-Rényi with exactly m edges: every such graph on n nodes is equally likely.

    With `directed`, they are m arcs. As a null model it takes all three parameters from the graph
    that it stands in for. Time is linear in nodes plus edges.

    >>> ns.sample("gnm", n=34, m=78)
    <Graph: 34 nodes, 78 edges>

    Source: Erdős and Rényi, Publ. Math. 6, 290 (1959).
    """
    if not directed:
        return uniform_graph(rng, n, m)
    sources, steps = np.divmod(rng.choice(n * (n - 1), m, replace=False, shuffle=False), n - 1)
    return ns.Graph.from_edges(n, sources, (sources + steps + 1) % n, directed=True)


@ns.hookimpl
def netspace_ensembles() -> list[ns.Ensemble]:
    return [gnm]
