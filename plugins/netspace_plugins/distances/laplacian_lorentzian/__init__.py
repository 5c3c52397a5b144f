"""Laplacian, Lorentzian, Euclidean: the L² distance between the smoothed normalised spectra.

Each spectrum is smoothed by a Lorentzian of half width `width` and renormalised on [0, 2]. `k`
keeps only the k eigenvalues at the end that `which` names. It is 0 between all complete bipartite
graphs of one size.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "laplacian-lorentzian"), 4)
3.0182

Source: Hartle et al. (2020), SI B12.
"""

import netspace as ns


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "laplacian-lorentzian",
            label="LLE",
            paper=14,
            descriptor="laplacian-lorentzian",
            metric="euclidean",
            weights=True,
            approximation=ns.Distance(
                "laplacian-lorentzian",
                descriptor="laplacian-lorentzian-estimate",
                metric="estimated-l2",
                weights=True,
                cost="linear",
            ),
            doc=__doc__,
        )
    ]
