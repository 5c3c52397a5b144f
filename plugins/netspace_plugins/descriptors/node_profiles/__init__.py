"""What lies within two steps of the nodes, as properties by which `fit` tells models apart."""

import numpy as np

import netspace as ns
from netspace.numerics import compiled, neighbour_sums, profile, worth_compiling

_SECONDS_A_WALK = 6e-7


@ns.descriptor("two-step-summary", kind="summary")
def two_step_summary(graph: ns.Graph) -> tuple[ns.Floats, ns.Floats]:
    """The node profiles and the subgraph counts, which come from the same walks."""
    degrees, adjacency = graph.degrees.astype(float), graph.sparse
    is_long = worth_compiling(_SECONDS_A_WALK * float(degrees @ degrees))
    count = compiled(_count_walks) if is_long else _count_walks
    triangles, reach, diamonds, squares = count(adjacency.indptr, adjacency.indices)
    clustering = 2 * triangles / np.maximum(degrees * (degrees - 1), 1)
    around = neighbour_sums(graph, degrees) / np.maximum(degrees, 1)
    profiles = [profile(each) for each in (degrees, clustering, triangles, around, reach)]
    return np.array(profiles), _subgraph_counts(graph, triangles, diamonds, squares)


def _count_walks(starts: ns.Array, neighbours: ns.Array) -> tuple[ns.Ints, ns.Ints, int, int]:
    """From all walks of two steps, each node's triangles and its nodes at distance 2.

    Two such walks with the same ends make a diamond if those are joined, and a square if not.
    """
    n = len(starts) - 1
    triangles, reach = np.zeros((2, n), np.int64)
    walks_to, ends = np.zeros((2, n + 1), np.int64)
    diamonds = squares = 0
    for node in range(n):
        own = neighbours[starts[node] : starts[node + 1]]
        count = 0
        for middle in own:
            for end in neighbours[starts[middle] : starts[middle + 1]]:
                ends[count] = end  # kept only if it is new, which needs no branch
                count += walks_to[end] == 0
                walks_to[end] += 1
        walks_to[node] = closed = reached = 0
        for end in own:
            closed += walks_to[end]
            diamonds += walks_to[end] * (walks_to[end] - 1) // 2
            walks_to[end] = 0
        for end in ends[:count]:
            reached += walks_to[end] > 0
            squares += walks_to[end] * (walks_to[end] - 1) // 2
            walks_to[end] = 0
        triangles[node], reach[node] = closed // 2, reached
    return triangles, reach, diamonds // 2, squares // 2


def _subgraph_counts(graph: ns.Graph, at_nodes: ns.Ints, diamonds: int, squares: int) -> ns.Floats:
    """From the triangles at the nodes. Here a path, a star or a paw may have further edges."""
    degrees, (sources, targets) = graph.degrees, graph.ends
    triangles = at_nodes.sum() // 3
    wedges = degrees @ (degrees - 1) // 2
    stars = (degrees * (degrees - 1) // 2) @ (degrees - 2) // 3
    paths = (degrees[sources] - 1) @ (degrees[targets] - 1) - 3 * triangles
    paws = at_nodes @ (degrees - 2)  # triangles with a tail
    open_paths = paths - 2 * paws + 2 * diamonds
    claws_and_holes = 3 * (stars - paws) + 4 * diamonds + 2 * squares
    counts = [wedges - 3 * triangles, triangles, open_paths, claws_and_holes, squares, diamonds]
    return np.array([*counts, paws], dtype=float)


@ns.descriptor(
    "node-profiles",
    needs=[two_step_summary],
    kind="profile",
    keep=True,
    properties=["degree", "clustering", "triangles", "neighbours' degree", "two-step reach"],
)
def node_profiles(summary: tuple[ns.Floats, ns.Floats]) -> ns.Floats:
    """The profiles over the nodes of degree, clustering, triangles, neighbours' degree and reach.

    Reach counts the nodes at distance exactly 2. Time grows as the sum of the squared degrees.

    >>> ns.describe(nx.complete_graph(4), "node-profiles")[:, 0].round(9)
    array([3., 1., 3., 3., 0.])
    """
    return summary[0]


@ns.descriptor(
    "subgraph-counts", needs=[two_step_summary], keep=True, properties=["small subgraphs"]
)
def subgraph_counts(summary: tuple[ns.Floats, ns.Floats]) -> ns.Floats:
    """Seven counts of subgraphs on three and four nodes, which need no search for cliques.

    They are: (1) paths of two edges whose ends are not joined; (2) triangles; (3) paths of three
    edges without a triangle; (4) three for each star of three leaves and four for each 4-cycle,
    both without further edges, which is 0 for points joined along a line; (5) pairs of two-edge
    paths between nodes that are not joined; (6) pairs of triangles on one edge; and (7) triangles
    with a tail.

    >>> ns.describe(nx.cycle_graph(4), "subgraph-counts")
    array([4., 0., 4., 4., 2., 0., 0.])
    """
    return summary[1]


@ns.hookimpl
def netspace_descriptors() -> list[ns.Descriptor]:
    return [node_profiles, subgraph_counts]
