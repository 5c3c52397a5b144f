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
from netspace.numerics import onion_layers


@ns.descriptor("onion-pairs", kind="histogram")
def onion_pairs(graph: ns.Graph) -> ns.Histogram:
    """The share of edges between each two kinds of node, in bins that are 64-bit hashes.

    Counting each edge once, with its ends unordered, gives the same divergence as counting both
    directions.
    """
    if not graph.m:
        raise ns.Undefined("a graph has no edges")
    places = np.empty(graph.n, dtype=np.uint64)
    for core, layers in groupby(onion_layers(graph), itemgetter(0)):
        for depth, (_, nodes) in enumerate(layers):
            places[nodes] = core << 32 | depth
    kinds = _scramble(_scramble(places) + graph.degrees.astype(np.uint64))
    sources, targets = graph.ends
    return ns.Histogram.of((kinds[sources] + kinds[targets]).view(np.int64))


def _scramble(x: ns.Array) -> ns.Array:
    """SplitMix64's finaliser. Six numbers fit no integer, but their hash does."""
    x = (x ^ x >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> 27) * np.uint64(0x94D049BB133111EB)
    return np.asarray(x ^ x >> 31)


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "onion", label="OND", descriptor=onion_pairs, metric="jsd", cost="linear", doc=__doc__
        )
    ]
