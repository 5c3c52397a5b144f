"""Graphlet correlation distance: how differently nodes' roles in small subgraphs go together.

It is the Euclidean distance between the Spearman correlations of 11 graphlet orbit counts
(Yaveroğlu et al. 2014). It is blind to size, and to how common each orbit is.
"""

import numpy as np
import scipy

import netspace as ns
from gcd11_netspace.orbits import count_orbits

NON_REDUNDANT = [0, 1, 2, 4, 5, 6, 7, 8, 9, 10, 11]


@ns.descriptor("graphlet-correlations", kind="vector", keep=True, version=1)
def graphlet_correlations(graph: ns.Graph) -> np.ndarray:
    """The 55 Spearman correlations among 11 orbit counts."""
    counts = count_orbits(graph.dense())[NON_REDUNDANT]
    # A dummy node with a count of 1 everywhere gives orbits that never occur a correlation.
    ranks = scipy.stats.rankdata(np.column_stack([counts, np.ones(len(counts))]), axis=1)
    if (ranks.std(axis=1) == 0).any():
        raise ns.Undefined("every node is in some orbit exactly once, so it has no correlation")
    return np.corrcoef(ranks)[np.triu_indices(len(counts), 1)]


GCD = ns.Distance(
    "gcd11", label="GCD", descriptor=graphlet_correlations, metric="euclidean", doc=__doc__
)


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [GCD]
