"""Resistance perturbation: the entrywise p-norm of the difference in effective resistances.

It is undefined if either graph is disconnected, or so weakly joined that a resistance is 1e9 times
the inverse of the median strength. For those see RRP. In dense graphs a resistance reflects little
but the degrees of its two ends. It scales inversely with any weights.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "resistance"), 4)
3.7417

Source: Monnig and Meyer, Discrete Appl. Math. 236, 347 (2018); Hartle et al. (2020), SI B10.
"""

import netspace as ns


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "resistance",
            label="REP",
            paper=11,
            descriptor="comparable-resistances",
            metric="minkowski",
            aligned=True,
            weights=True,
            connected=True,
            approximation=ns.Distance(
                "resistance",
                descriptor="projected-resistances",
                metric="estimated-resistance",
                aligned=True,
                weights=True,
                connected=True,
                cost="linear",
            ),
            doc=__doc__,
        )
    ]
