"""Erdős-Rényi graphs by mean degree."""

import numpy as np

import netspace as ns
from netspace.numerics import uniform_graph


def _check(n: int, k: float) -> None:
    ns.require(k <= n - 1, "k must be at most n - 1")


@ns.ensemble("gnk", check=_check, size=lambda n, k: (n, n * k / 2), density="k", plausible={})
def gnk(rng: np.random.Generator, *, n: ns.NodeCount, k: ns.NonNegative) -> ns.Graph:
    """Erdős-Rényi with mean degree k: `gnp` with p = k/(n-1).

    A giant component appears at k = 1. Time is linear in nodes plus edges.

    >>> ns.sample("gnk", n=10, k=9)
    <Graph: 10 nodes, 45 edges>

    Source: Erdős and Rényi, Publ. Math. 6, 290 (1959).
    """
    return uniform_graph(rng, n, rng.binomial(n * (n - 1) // 2, k / (n - 1)))


@ns.hookimpl
def netspace_ensembles() -> list[ns.Ensemble]:
    return [gnk]
