"""Non-backtracking spectral distance: the earth mover's distance between leading eigenvalues.

It keeps the `count` non-backtracking eigenvalues of largest modulus, in both half-planes, each with
mass 1/`count`. All whose modulus is within a factor 1 ± `tolerance` of the last one's share equally
what the larger ones leave, so rounding cannot choose among ties, and a large tie cannot swamp the
rest. `keep=outliers` gives equal masses to those of modulus above √λ₁ instead, and is undefined if
there are none. It sees only the 2-core: trees that hang off a graph are invisible, and a forest is
undefined.

>>> round(ns.distance(nx.cycle_graph(4), nx.complete_graph(4), "nonbacktracking"), 4)
0.7761

Source: Torres, Suárez-Serrato and Eliassi-Rad, Appl. Netw. Sci. 4, 41 (2019); Hartle et al.
(2020), SI B15.
"""

from functools import partial
from typing import Literal

import numpy as np

import netspace as ns
from netspace.numerics import Seed, metric_named
from netspace_plugins.distances.nonbacktracking import arnoldi

Keep = Literal["largest", "outliers"]
WeightedPoints = tuple[ns.Array, ns.Floats]
"""Eigenvalues, and the mass of each. The masses sum to 1."""


def _least_kept(spectrum: ns.Array, count: int, keep: Keep, tolerance: float) -> float:
    """The modulus from which eigenvalues are kept. They come by descending modulus."""
    moduli = np.abs(spectrum[:count])
    if keep == "largest":
        return float((1 - tolerance) * moduli[-1])
    return float(np.nextafter((1 + tolerance) * np.sqrt(moduli[0]), np.inf))


def _by_eigenvalue(leading: WeightedPoints, graph: ns.Graph) -> tuple[ns.Columns, ns.Columns]:
    points, masses = leading
    return {"real part": points.real, "imaginary part": points.imag}, {"mass": masses}


@ns.descriptor(
    "nonbacktracking-leading",
    readable=_by_eigenvalue,
    kind="weighted-points",
    needs=["nonbacktracking-spectrum"],
    version=2,
)
def leading_eigenvalues(
    spectrum: ns.Array,
    *,
    count: ns.Count = 100,
    keep: Keep = "largest",
    tolerance: ns.Probability = 1e-6,
) -> WeightedPoints:
    """The non-backtracking eigenvalues of largest modulus, and their masses."""
    leading = spectrum[np.abs(spectrum) >= _least_kept(spectrum, count, keep, tolerance)]
    if not len(leading):
        raise ns.Undefined("no non-backtracking eigenvalue has a modulus above √λ₁")
    if keep == "outliers" or len(leading) <= count:
        return leading, np.full(len(leading), 1 / len(leading))
    moduli = np.abs(leading)
    larger = moduli > (1 + tolerance) * moduli[count - 1]
    share_of_tied = (count - larger.sum()) / (len(leading) - larger.sum())
    return leading, np.where(larger, 1, share_of_tied) / count


@ns.descriptor(
    "nonbacktracking-leading-estimate",
    kind="weighted-points-estimate",
    needs=["two-core"],
    keep=True,
    version=2,
)
def leading_estimate(
    core: ns.Graph,
    *,
    count: ns.Count = 100,
    keep: Keep = "largest",
    tolerance: ns.Probability = 1e-6,
    seed: Seed = 0,
) -> WeightedPoints:
    """`nonbacktracking-leading` by ARPACK on the sparse matrix."""
    cut_of = partial(_least_kept, count=count, keep=keep, tolerance=tolerance)
    found = arnoldi.leading(core, count, cut_of, seed)
    leading: WeightedPoints = leading_eigenvalues(
        found, count=count, keep=keep, tolerance=tolerance
    )
    return leading


@ns.metric("estimated-wasserstein", kinds=["weighted-points-estimate"])
def estimated_wasserstein(a: WeightedPoints, b: WeightedPoints) -> ns.Estimate:
    """`wasserstein` between eigenvalues from ARPACK, with the accuracy asked of them as noise."""
    (points_a, _), (points_b, _) = a, b
    if np.array_equal(points_a, points_b):
        return ns.Estimate(0)
    largest = max(np.abs(points_a).max(), np.abs(points_b).max())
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
