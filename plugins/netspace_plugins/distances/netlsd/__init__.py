"""NetLSD: the Euclidean distance between the heat traces Σ exp(-tλ) of the normalised Laplacians.

The traces are taken at `times` log-spaced t from `start` to `stop`, and are not normalised, so a
difference in size outweighs most else. `k` keeps only the k eigenvalues at the end that `which`
names. It is 0 between all complete bipartite graphs of one size.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "netlsd"), 4)
1.2729

Source: Tsitsulin et al., KDD (2018); Hartle et al. (2020), SI B11.
"""

from functools import lru_cache
from typing import Annotated

import numpy as np

import netspace as ns
from netspace.numerics import End, extremes

Times = Annotated[int, ns.Range(1, 10_000)]


@lru_cache(maxsize=8)
def _times(start: float, stop: float, count: int) -> ns.Floats:
    return np.geomspace(start, stop, count)


@ns.descriptor("heat-trace", needs=["normalized-laplacian-spectrum"])
def heat_trace(
    spectrum: ns.Floats,
    *,
    start: ns.Positive = 0.01,
    stop: ns.Positive = 100,
    times: Times = 256,
    k: ns.Count | None = None,
    which: End = "smallest",
) -> ns.Floats:
    """Σ exp(-tλ) over the normalised Laplacian's eigenvalues, at log-spaced t."""
    exponents = np.outer(-_times(start, stop, times), extremes(spectrum, k, which))
    trace: ns.Floats = np.exp(exponents, out=exponents).sum(axis=1)
    return trace


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "netlsd",
            label="LSD",
            paper=12,
            descriptor=heat_trace,
            metric="euclidean",
            weights=True,
            doc=__doc__,
        )
    ]
