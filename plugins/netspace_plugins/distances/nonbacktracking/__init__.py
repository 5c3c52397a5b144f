"""Non-backtracking spectral distance: the earth mover's distance between leading eigenvalues.

It keeps the `count` non-backtracking eigenvalues of largest modulus, in both half-planes, and any
within `tolerance` of the last, so that ties and conjugates stay together. `keep=outliers` keeps
those of modulus above √λ₁ instead, and is undefined if there are none. It sees only the 2-core:
trees that hang off a graph are invisible, and a forest is undefined.

>>> round(ns.distance(nx.cycle_graph(4), nx.complete_graph(4), "nonbacktracking"), 4)
0.7761

Source: Torres, Suárez-Serrato and Eliassi-Rad, Appl. Netw. Sci. 4, 41 (2019); Hartle et al.
(2020), SI B15.
"""

from typing import Literal

import numpy as np

import netspace as ns
from netspace.numerics import Seed, metric_named
from netspace_plugins.distances.nonbacktracking import arnoldi

Keep = Literal["largest", "outliers"]


def _least_kept(spectrum: ns.Array, count: int, keep: Keep, tolerance: float) -> float:
    """The modulus from which eigenvalues are kept. They come by descending modulus."""
    moduli = np.abs(spectrum[:count])
    if keep == "largest":
        return float((1 - tolerance) * moduli[-1])
    return float(np.nextafter((1 + tolerance) * np.sqrt(moduli[0]), np.inf))


@ns.descriptor("nonbacktracking-leading", kind="points", needs=["nonbacktracking-spectrum"])
def leading_eigenvalues(
    spectrum: ns.Array,
    *,
    count: ns.Count = 100,
    keep: Keep = "largest",
    tolerance: ns.Probability = 1e-6,
) -> ns.Array:
    """The non-backtracking eigenvalues of largest modulus, with ties kept together."""
    kept = np.abs(spectrum) >= _least_kept(spectrum, count, keep, tolerance)
    if not kept.any():
        raise ns.Undefined("no non-backtracking eigenvalue has a modulus above √λ₁")
    leading: ns.Array = spectrum[kept]
    return leading


@ns.descriptor(
    "nonbacktracking-leading-estimate", kind="points-estimate", needs=["two-core"], keep=True
)
def leading_estimate(
    core: ns.Graph,
    *,
    count: ns.Count = 100,
    keep: Keep = "largest",
    tolerance: ns.Probability = 1e-6,
    seed: Seed = 0,
) -> ns.Array:
    """`nonbacktracking-leading` by ARPACK on the sparse matrix."""
    found = arnoldi.leading(core, count, lambda it: _least_kept(it, count, keep, tolerance), seed)
    leading: ns.Array = leading_eigenvalues(found, count=count, keep=keep, tolerance=tolerance)
    return leading


@ns.metric("estimated-wasserstein", kinds=["points-estimate"])
def estimated_wasserstein(a: ns.Array, b: ns.Array) -> ns.Estimate:
    """`wasserstein` between eigenvalues from ARPACK, with the accuracy asked of them as noise."""
    if np.array_equal(a, b):
        return ns.Estimate(0)
    largest = max(np.abs(a).max(), np.abs(b).max())
    return ns.Estimate(metric_named("wasserstein")(a, b), arnoldi.ACCURACY * largest)


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "nonbacktracking",
            label="NBD",
            paper=16,
            descriptor=leading_eigenvalues,
            metric="wasserstein",
            order=2,
            approximation=ns.Distance(
                "nonbacktracking",
                descriptor=leading_estimate,
                metric=estimated_wasserstein,
                cost="quadratic",
                order=2,
            ),
            doc=__doc__,
        )
    ]
