"""Degree divergence: the Jensen-Shannon divergence, in bits, of the degree distributions.

With direction it uses the joint distribution of in- and out-degree. It is 0 between any graphs
with the same degrees, and 1 between any with no degree in common.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "degree"), 4)
0.3932

Source: Hartle et al. (2020), SI B5.
"""

import numpy as np

import netspace as ns


def _by_degree(histogram: ns.Histogram, graph: ns.Graph) -> tuple[ns.Columns, ns.Columns]:
    leaving, arriving = np.divmod(histogram.bins, 2**32)
    names = (
        {"out-degree": leaving, "in-degree": arriving} if graph.directed else {"degree": leaving}
    )
    return names, {"share of nodes": histogram.masses}


@ns.descriptor("degree-distribution", kind="histogram", readable=_by_degree)
def degree_distribution(graph: ns.Graph) -> ns.Histogram:
    """The share of nodes with each out- and in-degree, in the bin out·2³² + in."""
    if not graph.directed:
        counts = np.bincount(graph.degrees)
        degrees = np.flatnonzero(counts)
        return ns.Histogram(degrees << 32 | degrees, counts[degrees] / graph.n)
    leaving, arriving = (np.bincount(end, minlength=graph.n) for end in graph.ends)
    return ns.Histogram.of(leaving << 32 | arriving)


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "degree",
            label="DJS",
            paper=6,
            descriptor=degree_distribution,
            metric="jsd",
            direction=True,
            cost="linear",
            doc=__doc__,
        )
    ]
