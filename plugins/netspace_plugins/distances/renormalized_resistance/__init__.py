"""Renormalised resistance: REP on R/(R+1), which is 1 between components.

So disconnected graphs have a value. It can hardly tell a long path from none. It is undefined when
weights are so small that no strength reaches 0.001, since every ratio is then nearly 1.

>>> round(ns.distance(nx.path_graph(2), nx.empty_graph(2), "renormalized-resistance"), 4)
0.7071

Source: Wills and Meyer, PLoS ONE 15 (2020).
"""

import netspace as ns


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "renormalized-resistance",
            label="RRP",
            descriptor="renormalized-resistances",
            metric="minkowski",
            aligned=True,
            weights=True,
            approximation=ns.Distance(
                "renormalized-resistance",
                descriptor="renormalizable-projection",
                metric="estimated-renormalized-resistance",
                aligned=True,
                weights=True,
                cost="linear",
            ),
            doc=__doc__,
        )
    ]
