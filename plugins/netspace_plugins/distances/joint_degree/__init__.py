"""Joint degree divergence: the JSD, in bits, of the degree pairs at the ends of an edge.

It is the dK-series distance for d = 2. It is undefined without edges, and blind to isolated nodes
and to clustering.

>>> ns.distance(nx.path_graph(4), nx.star_graph(3), "joint-degree")
1.0

Source: Orsini et al. (2015).
"""

import numpy as np

import netspace as ns


def _by_degrees(histogram: ns.Histogram, graph: ns.Graph) -> tuple[ns.Columns, ns.Columns]:
    lower, higher = np.divmod(histogram.bins, 2**32)
    return {"lower degree": lower, "higher degree": higher}, {"share of edges": histogram.masses}


@ns.descriptor("joint-degrees", kind="histogram", readable=_by_degrees)
def joint_degrees(graph: ns.Graph) -> ns.Histogram:
    """The share of edges with each pair of degrees k ≤ k′, in the bin k·2³² + k′."""
    if not graph.m:
        raise ns.Undefined("a graph has no edges")
    a, b = (graph.degrees[end] for end in graph.ends)
    return ns.Histogram.of(np.minimum(a, b) << 32 | np.maximum(a, b))


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "joint-degree",
            label="DKS",
            descriptor=joint_degrees,
            metric="jsd",
            cost="linear",
            doc=__doc__,
        )
    ]
