"""Frobenius: the norm of the difference between the adjacency matrices.

It is not normalised, so it grows with the graphs. Every edge counts alike, a bridge as much as any.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "frobenius"), 4)
2.8284

Source: Hartle et al. (2020), SI B3.
"""

import netspace as ns


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "frobenius",
            label="FRO",
            paper=4,
            descriptor="edges",
            metric="euclidean",
            aligned=True,
            weights=True,
            signed=True,
            direction=True,
            cost="linear",
            doc=__doc__,
        )
    ]
