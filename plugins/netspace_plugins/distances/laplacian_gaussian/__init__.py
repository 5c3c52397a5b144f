"""Laplacian, Gaussian, Jensen-Shannon: √JSD, in nats, of the smoothed normalised spectra.

Each spectrum is smoothed by a Gaussian of standard deviation `sigma` and renormalised on [0, 2].
`k` keeps only the k eigenvalues at the end that `which` names. It is 0 between all complete
bipartite graphs of one size.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "laplacian-gaussian"), 4)
0.6798

Source: Hartle et al. (2020), SI B12.
"""

import netspace as ns


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "laplacian-gaussian",
            label="LGJ",
            paper=13,
            descriptor="laplacian-gaussian",
            metric="root-jsd",
            weights=True,
            approximation=ns.Distance(
                "laplacian-gaussian",
                descriptor="laplacian-gaussian-estimate",
                metric="estimated-root-jsd",
                weights=True,
                cost="linear",
            ),
            doc=__doc__,
        )
    ]
