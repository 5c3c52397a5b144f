"""Erdős-Rényi graphs by density."""

import numpy as np

import netspace as ns
from netspace.numerics import uniform_graph


@ns.ensemble("gnp", size=lambda n, p: (n, p * n * (n - 1) / 2), density="p")
def gnp(rng: np.random.Generator, *, n: ns.NodeCount, p: ns.Probability) -> ns.Graph:
    """Erdős-Rényi: each pair of n nodes is joined independently with probability p.

    Time is linear in nodes plus edges.

    >>> ns.sample("gnp", n=10, p=1)
    <Graph: 10 nodes, 45 edges>

    Source: Erdős and Rényi, Publ. Math. 6, 290 (1959).
    """
    return uniform_graph(rng, n, rng.binomial(n * (n - 1) // 2, p))


@ns.hookimpl
def netspace_ensembles() -> list[ns.Ensemble]:
    return [gnp]
