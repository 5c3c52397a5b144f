"""What lies within two steps of the nodes, as properties by which `fit` tells models apart."""

import numpy as np

import netspace as ns
from netspace.numerics import compiled, profile, worth_compiling

_SECONDS_A_WALK = 2e-7


@ns.descriptor(
    "local-profiles",
    kind="profile",
    keep=True,
    properties=["degree", "clustering", "triangles", "neighbours' degree", "two-step reach"],
)
def local_profiles(graph: ns.Graph) -> ns.Floats:
    """The profiles over the nodes of degree, clustering, triangles, neighbours' degree and reach.

    Reach counts the nodes at distance exactly 2. Time grows as the sum of the squared degrees.

    >>> ns.describe(nx.complete_graph(4), "local-profiles")[:, 0].round(9)
    array([3., 1., 3., 3., 0.])
    """
    degrees, adjacency = graph.degrees, graph.sparse
    is_long = worth_compiling(_SECONDS_A_WALK * float(degrees @ degrees))
    count = compiled(_count_walks) if is_long else _count_walks
    triangles, reach = count(adjacency.indptr, adjacency.indices)
    clustering = 2 * triangles / np.maximum(degrees * (degrees - 1), 1)
    around = adjacency @ degrees / np.maximum(degrees, 1)
    return np.array([profile(each) for each in (degrees, clustering, triangles, around, reach)])


def _count_walks(starts: ns.Array, neighbours: ns.Array) -> tuple[ns.Ints, ns.Ints]:
    """Each node's triangles, and its nodes at distance 2, from all its walks of two steps."""
    n = len(starts) - 1
    triangles, reach = np.zeros(n, np.int64), np.zeros(n, np.int64)
    last_beside, last_reached_from = np.full(n, -1), np.full(n, -1)
    for node in range(n):
        own = neighbours[starts[node] : starts[node + 1]]
        last_beside[own] = node
        last_reached_from[node] = node
        closed = reached = 0
        for middle in own:
            for end in neighbours[starts[middle] : starts[middle + 1]]:
                if last_beside[end] == node:
                    closed += 1
                elif last_reached_from[end] != node:
                    last_reached_from[end] = node
                    reached += 1
        triangles[node], reach[node] = closed // 2, reached
    return triangles, reach


@ns.hookimpl
def netspace_descriptors() -> list[ns.Descriptor]:
    return [local_profiles]
