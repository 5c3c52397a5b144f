"""Onion divergence: the JSD, in bits, of the kinds of node at the two ends of an edge.

A node's kind is its degree, its core number and its onion layer within that core. It is undefined
without edges, and about 1 between any two dense random graphs.

>>> ns.distance(nx.path_graph(4), nx.star_graph(3), "onion")
1.0

Source: Hébert-Dufresne, Grochow and Allard (2016).
"""

from itertools import groupby
from operator import itemgetter

import numpy as np

import netspace as ns
from netspace.numerics import onion_layers, scrambled


def _by_kinds(histogram: ns.Histogram, graph: ns.Graph) -> tuple[ns.Columns, ns.Columns]:
    """A hash cannot be undone, so each bin is named after one of its edges."""
    places = _places(graph)
    kinds = list(zip(graph.degrees, *np.divmod(places, 2**32), strict=True))
    _, examples = np.unique(_edge_hashes(graph, places), return_index=True)
    pairs = [sorted([kinds[a], kinds[b]]) for a, b in np.transpose(graph.ends)[examples]]
    names = {
        end: ["degree {}, core {}, layer {}".format(*pair[side]) for pair in pairs]
        for side, end in enumerate(["one end", "other end"])
    }
    return names, {"share of edges": histogram.masses}


@ns.descriptor("onion-pairs", kind="histogram", readable=_by_kinds)
def onion_pairs(graph: ns.Graph) -> ns.Histogram:
    """The share of edges between each two kinds of node, in bins that are 64-bit hashes.

    Counting each edge once, with its ends unordered, gives the same divergence as counting both
    directions.
    """
    if not graph.m:
        raise ns.Undefined("a graph has no edges")
    return ns.Histogram.of(_edge_hashes(graph, _places(graph)))


def _places(graph: ns.Graph) -> ns.Array:
    """Each node's core number · 2³² + its layer within that core."""
    places = np.empty(graph.n, dtype=np.uint64)
    for core, layers in groupby(onion_layers(graph), itemgetter(0)):
        for depth, (_, nodes) in enumerate(layers):
            places[nodes] = core << 32 | depth
    return places


def _edge_hashes(graph: ns.Graph, places: ns.Array) -> ns.Ints:
    """An edge's six numbers fit no integer, but their hash does."""
    kinds = scrambled(scrambled(places) + graph.degrees.astype(np.uint64))
    sources, targets = graph.ends
    return np.asarray(kinds[sources] + kinds[targets]).view(np.int64)


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "onion", label="OND", descriptor=onion_pairs, metric="jsd", cost="linear", doc=__doc__
        )
    ]
