"""A user's graph with a share of its edges placed anew."""

import numpy as np

import netspace as ns
from netspace.numerics import uniform_graph
from netspace_plugins.ensembles.rewire.trading import trade


@ns.ensemble("rewire", size=lambda graph, **_: (graph.n, graph.m))
def rewire(
    rng: np.random.Generator,
    *,
    graph: ns.Graph,
    share: ns.Probability = 1.0,
    keep_degrees: bool = True,
) -> ns.Graph:
    """A graph with a random share of its edges taken out and put back at random.

    With `keep_degrees` every node keeps its degree, or its in- and out-degree. Otherwise the edges
    go to any free pairs, so that a share of 1 is `gnm`. An edge may land where one was taken out.
    Labels and direction are kept, and the weights of the edges taken out are shuffled among them,
    so strengths are not kept. Time is that of sorting the edges, 50 times with `keep_degrees`.

    >>> ns.sample("rewire", graph=nx.karate_club_graph(), share=0.5)
    <Graph: 34 nodes, 78 edges, weighted>
    """
    loose = rng.permutation(graph.m) < round(share * graph.m)
    if not loose.any():
        return graph
    ends = trade(rng, graph, loose) if keep_degrees else _scatter(rng, graph, loose)
    weights = graph.edge_weights.copy()
    weights[loose] = rng.permutation(weights[loose])
    return graph.with_edges(ends[0], ends[1], weights if graph.weighted else None)


def _scatter(rng: np.random.Generator, graph: ns.Graph, loose: ns.Array) -> ns.Ints:
    """Of m uniform pairs, the edges that stay take too few to leave the loose ones short."""
    if graph.directed:
        ranks = rng.choice(graph.n * (graph.n - 1), graph.m, replace=False)
        offered = ranks + ranks // graph.n + 1  # the codes that are not on the diagonal
    else:
        offered = uniform_graph(rng, graph.n, graph.m).codes
    free = offered[~np.isin(offered, graph.codes[~loose], assume_unique=True)]
    codes = graph.codes.copy()
    codes[loose] = rng.choice(free, loose.sum(), replace=False)
    return np.array(np.divmod(codes, graph.n))


@ns.hookimpl
def netspace_ensembles() -> list[ns.Ensemble]:
    return [rewire]
