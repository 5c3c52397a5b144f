"""D-measure: w1·√JSD(μ,μ′) + w2·|√NND - √NND′| + w3/2·(√JSD(α,α′) + the same for complements).

μ is the distribution of distances between nodes, with a bin for those out of reach. NND, the
network node dispersion, is how much the nodes' own distributions differ from μ. α is the sorted
alpha-centrality. It is 0 between distance-regular graphs with the same parameters.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "d-measure"), 4)
0.2048

Source: Schieber et al., Nat. Commun. 8 (2017); Hartle et al. (2020), SI B17.
"""

import math
from typing import Any

import numpy as np
import scipy

import netspace as ns

_DENSE_NODES = 120
"""Up to this size a direct solve is quicker than iterating."""


def _by_distance(histogram: ns.Histogram, graph: ns.Graph) -> tuple[ns.Columns, ns.Columns]:
    lengths = np.where(histogram.bins < 0, np.inf, histogram.bins)
    return {"path length": lengths}, {"share of node pairs": histogram.masses}


@ns.descriptor("distance-distribution", kind="histogram", needs=["shells"], readable=_by_distance)
def distance_distribution(shells: ns.Ints) -> ns.Histogram:
    """The share of node pairs at each distance, with those out of reach in the bin -1."""
    levels, sizes, counts = shells[:, shells[0] != 0]
    pairs = np.bincount(levels + 1, sizes * counts)
    return ns.Histogram(np.arange(len(pairs)) - 1, pairs / pairs.sum())


@ns.descriptor("node-dispersion", needs=["graph", "shells"])
def node_dispersion(graph: ns.Graph, shells: ns.Ints) -> ns.Floats:
    """√NND: the mean divergence of the nodes' distance distributions from their mean."""
    levels, sizes, counts = shells[:, shells[0] != 0]
    pairs = np.bincount(levels + 1, sizes * counts)
    divergence = (sizes * counts) @ np.log(sizes * graph.n / pairs[levels + 1]) / pairs.sum()
    return np.sqrt([max(divergence, 0) / math.log(max(2, levels.max() + 1))])


@ns.descriptor("alpha-centrality", kind="sequence")
def alpha_centrality(graph: ns.Graph, *, complement: bool = False) -> ns.Floats:
    """The solution of x = Ax/n + k/(n-1), ascending and over n², and then what is left of 1."""
    n = graph.n
    source = (n - 1 - graph.degrees if complement else graph.degrees) / (n - 1)
    adjacency: Any = graph.dense() if n <= _DENSE_NODES else graph.sparse

    def system(x: ns.Floats) -> ns.Floats:
        walked = x.sum(axis=0) - x - adjacency @ x if complement else adjacency @ x
        remainder: ns.Floats = x - walked / n
        return remainder

    if n <= _DENSE_NODES:
        centrality = np.linalg.solve(system(np.eye(n)), source)
    else:
        operator = scipy.sparse.linalg.LinearOperator((n, n), system, dtype=np.float64)
        centrality, unfinished = scipy.sparse.linalg.cg(operator, source, rtol=1e-14)
        if unfinished:
            raise ArithmeticError("the alpha-centrality did not converge")
    shares = np.sort(np.where(source > 0, centrality, 0)) / n**2
    left = 1 - shares.sum()
    return np.append(shares, left if left > 1e-9 else 0)  # the root would magnify rounding


@ns.metric("d-measure", kinds=[])
def combine(
    distances: float,
    dispersion: float,
    centrality: float,
    complement: float,
    *,
    w1: ns.NonNegative = 0.45,
    w2: ns.NonNegative = 0.45,
    w3: ns.NonNegative = 0.1,
) -> float:
    """The weighted sum of the D-measure's parts."""
    centralities = (math.sqrt(centrality) + math.sqrt(complement)) / 2
    return w1 * math.sqrt(distances) + w2 * dispersion + w3 * centralities


_PARTS = [
    ns.Distance("distances", descriptor=distance_distribution, metric="jsd"),
    ns.Distance("dispersion", descriptor=node_dispersion, metric="manhattan"),
    ns.Distance("centrality", descriptor=alpha_centrality, metric="jsd"),
    ns.Distance(
        "complement", descriptor=alpha_centrality, metric="jsd", defaults={"complement": True}
    ),
]


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "d-measure",
            label="DMD",
            paper=18,
            parts=_PARTS,
            metric=combine,
            cost="quadratic",
            doc=__doc__,
        )
    ]
