"""Shuffle edges and keep degrees, by letting couples of nodes trade neighbours."""

import numpy as np

import netspace as ns
from netspace.numerics import compiled, worth_compiling
from netspace_plugins.ensembles.rewire import loops

_ROUNDS = 50
"""A round moves about a quarter of the edges that can move, at any density."""
_SECONDS_A_ROUND, _SECONDS_AN_EDGE = 4e-5, 3e-8


def trade(rng: np.random.Generator, graph: ns.Graph, loose: ns.Array) -> ns.Ints:
    """The ends of every edge, of shape (2, m), once the loose ones are shuffled.

    A round redraws part of the graph uniformly given the rest, and which part depends only on what
    trades conserve. So the chain is reversible, and favours no graph. Null models rely on that.
    """
    ends = np.array(graph.ends)
    stock = np.bincount(ends[:, loose].ravel(), minlength=graph.n)
    if worth_compiling(_ROUNDS * (_SECONDS_A_ROUND + graph.m * _SECONDS_AN_EDGE)):
        compact = ends.astype(np.uint32)
        compiled(loops.trade)(rng, compact, loose, stock, graph.directed, _ROUNDS)
        return compact.astype(np.int64)
    for _ in range(_ROUNDS):
        _trade_once(rng, ends, loose, _couples(rng, stock), graph.directed)
    return ends


def _couples(rng: np.random.Generator, stock: ns.Ints) -> ns.Ints:
    """Each node's couple, or -1 for the half that sit out. A hub needs a hub to trade much."""
    traders = np.flatnonzero((rng.random(len(stock)) < 0.5) & (stock > 0))
    by_stock = traders[np.argsort(stock[traders] * rng.lognormal(0, 0.5, len(traders)))]
    couples = np.full(len(stock), -1)
    couples[by_stock[::-1]] = np.arange(len(traders)) // 2
    return couples


def _trade_once(
    rng: np.random.Generator, ends: ns.Ints, loose: ns.Array, couples: ns.Ints, directed: bool
) -> None:
    """Only edges to nodes that sit out are traded, so all couples can trade at once."""
    n, m, flat = len(couples), len(loose), ends.reshape(-1)
    trading = (couples >= 0)[ends]
    own = np.flatnonzero(trading & ~trading[::-1])  # the places in `flat` of the traders' ends
    pools = 2 * couples[flat[own]]
    if directed:  # a couple trades its outgoing and its incoming arcs apart
        pools += own >= m
    offers = pools * n + flat[own - m]  # each edge's other end is m places away, either way round
    order = np.argsort(offers)
    ascending = offers[order]
    differs = np.ones(len(order) + 1, dtype=bool)
    differs[1:-1] = ascending[1:] != ascending[:-1]
    unshared = order[differs[1:] & differs[:-1]]  # a neighbour of both would get a repeated edge
    free = unshared[loose[own[unshared] % m]]
    dealt = free[np.argsort(pools[free] * len(free) + rng.permutation(len(free)))]
    flat[own[free]] = flat[own[dealt]]
