"""Renormalised resistance: REP on R/(R+1), which is 1 between components.

So disconnected graphs have a value. It can hardly tell a long path from none.

>>> round(ns.distance(nx.path_graph(2), nx.empty_graph(2), "renormalized-resistance"), 4)
0.7071

Source: Wills and Meyer, PLoS ONE 15 (2020).
"""

import netspace as ns


@ns.descriptor("renormalized-resistances", kind="matrix", needs=["resistances"])
def renormalized_resistances(resistances: ns.Floats) -> ns.Floats:
    """R/(R+1) for each effective resistance R, and 1 between components."""
    return 1 - 1 / (1 + resistances)


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "renormalized-resistance",
            label="RRP",
            descriptor=renormalized_resistances,
            metric="minkowski",
            aligned=True,
            weights=True,
            doc=__doc__,
        )
    ]
