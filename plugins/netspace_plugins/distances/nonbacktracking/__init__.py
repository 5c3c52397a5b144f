"""Non-backtracking spectral distance: the earth mover's distance between leading eigenvalues.

It keeps the `count` non-backtracking eigenvalues of largest modulus, in both half-planes, and any
within `tolerance` of the last, so that ties and conjugates stay together. `keep=outliers` keeps
those of modulus above √λ₁ instead, and is undefined if there are none. It sees only the 2-core:
trees that hang off a graph are invisible, and a forest is undefined.

>>> round(ns.distance(nx.cycle_graph(4), nx.complete_graph(4), "nonbacktracking"), 4)
0.7

Source: Torres, Suárez-Serrato and Eliassi-Rad, Appl. Netw. Sci. 4, 41 (2019); Hartle et al.
(2020), SI B15.
"""

from typing import Literal

import numpy as np

import netspace as ns


@ns.descriptor("nonbacktracking-leading", kind="points", needs=["nonbacktracking-spectrum"])
def leading_eigenvalues(
    spectrum: ns.Array,
    *,
    count: ns.Count = 100,
    keep: Literal["largest", "outliers"] = "largest",
    tolerance: ns.Probability = 1e-6,
) -> ns.Array:
    """The non-backtracking eigenvalues of largest modulus, with ties kept together."""
    moduli = np.abs(spectrum)
    if keep == "largest":
        kept = moduli >= (1 - tolerance) * moduli[:count][-1]
    else:
        kept = moduli > (1 + tolerance) * np.sqrt(moduli[0])
    if not kept.any():
        raise ns.Undefined("no non-backtracking eigenvalue has a modulus above √λ₁")
    return spectrum[kept]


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
            doc=__doc__,
        )
    ]
