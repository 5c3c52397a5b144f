"""Growth by duplication and divergence."""

import math

import numpy as np
import scipy

import netspace as ns
from netspace.numerics import uniform_stream


def _size(n: int, keep: float) -> tuple[float, float]:
    """A mean-field estimate: a copy has one edge for sure, and its share of the others."""
    growth, exponent = math.log(n / 2), 2 * keep - 1
    sure_edges = (1 - keep) * growth * float(scipy.special.exprel(exponent * growth))
    return n, n * (math.exp(exponent * growth) / 2 + sure_edges)


@ns.ensemble("duplication", size=_size, density="keep", plausible={"keep": "lin:0:1"})
def duplication(rng: np.random.Generator, *, n: ns.NodeCount, keep: ns.Probability) -> ns.Graph:
    """Duplication-divergence: each new node copies a uniform node's edges, each with chance `keep`.

    Growth starts from one edge, and a copy that keeps no edge is discarded: the law of networkx's
    `duplication_divergence_graph`. The graph is connected and bipartite, and its mean degree grows
    with n once `keep` passes 1/2. `keep` = 0 is the limit, a tree. Time is about linear in the
    edges.

    >>> ns.sample("duplication", n=500, keep=0)
    <Graph: 500 nodes, 499 edges>

    Source: Ispolatov, Krapivsky and Yuryev, Phys. Rev. E 71, 061911 (2005).
    """
    uniform = uniform_stream(rng)
    neighbours = [[1], [0]]
    owners, places = [0, 1], [0, 0]  # each end of each edge: its node, and its place in that list
    while len(neighbours) < n:
        # Draw the first edge that the copy keeps, so that no time goes on copies that keep none.
        end = int(next(uniform) * len(owners))
        original, first = neighbours[owners[end]], places[end]
        if next(uniform) >= (1 - keep) ** first:
            continue
        kept = [original[first], *(node for node in original[first + 1 :] if next(uniform) < keep)]
        new = len(neighbours)
        owners += [new] * len(kept) + kept
        places += [*range(len(kept)), *(len(neighbours[node]) for node in kept)]
        for node in kept:
            neighbours[node].append(new)
        neighbours.append(kept)
    sources = np.arange(n).repeat([len(row) for row in neighbours])
    return ns.Graph.from_edges(n, sources, [node for row in neighbours for node in row])


@ns.hookimpl
def netspace_ensembles() -> list[ns.Ensemble]:
    return [duplication]
