"""Resistance perturbation: the entrywise p-norm of the difference in effective resistances.

It is undefined if either graph is disconnected, or if both are so weakly joined that the rounding
of their largest resistances hides the difference. For those see RRP. In dense graphs a resistance
reflects little but the degrees of its two ends. It scales inversely with any weights.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "resistance"), 4)
3.7417

Source: Monnig and Meyer, Discrete Appl. Math. 236, 347 (2018); Hartle et al. (2020), SI B10.
"""

import math
from typing import Annotated, Any

import numpy as np

import netspace as ns
from netspace.numerics import CACHE_ENTRIES, Rows, metric_named, squared_distances

_LEAST_SHARE = 1e-9
"""A gap that is this share of the resistances has about six correct digits."""
_WIDEST_RANGE = 1e6
"""Within this range of resistances, the rounding of the largest is far below the smallest."""


def _least_gap(resistances: ns.Floats) -> Any:
    """For flattened matrices. No resistance is over twice the largest of the first row."""
    n = math.isqrt(resistances.shape[-1])
    return _LEAST_SHARE * n * resistances[..., :n].max(axis=-1)


def _ranges_widely(resistances: ns.Floats) -> bool:
    """Whether the largest dwarfs that from a typical node to its nearest neighbour."""
    matrix = resistances.reshape(math.isqrt(len(resistances)), -1)
    nearest = matrix.min(axis=1, where=matrix > 0, initial=np.inf)
    return bool(matrix.max() > _WIDEST_RANGE * np.median(nearest))


def _resistance_block(a: Rows, b: Rows, *, p: float = 2) -> Any:
    if p != 2:
        return np.full((len(a), len(b)), np.nan)
    gaps = np.sqrt(squared_distances(a, b))
    return np.where(gaps > _least_gap(a)[:, None], gaps, np.nan)


def _resistance_terms(a: ns.Floats, b: ns.Floats, *, p: float = 2) -> Any:
    terms = metric_named("minkowski").terms
    assert terms
    return terms(a, b, p=p)


@ns.metric(
    "resistance-gap",
    kinds=["matrix"],
    broadcasts=True,
    block=_resistance_block,
    terms=_resistance_terms,
)
def resistance_gap(a: ns.Floats, b: ns.Floats, *, p: Annotated[float, ns.Range(1)] = 2) -> Any:
    """`minkowski` between resistances, unless rounding would decide it."""
    norm = metric_named("minkowski").function
    with np.errstate(over="ignore"):
        if len(a) <= CACHE_ENTRIES:
            gaps = norm(a, b, p=p)
        else:  # the norm of the slabs' norms, which spares a matrix of fresh memory
            slabs = [slice(at, at + CACHE_ENTRIES) for at in range(0, len(a), CACHE_ENTRIES)]
            norms = np.stack([norm(a[slab], b[..., slab], p=p) for slab in slabs], axis=-1)
            gaps = norm(norms, np.zeros(1), p=p)
    doubtful = (gaps > 0) & (gaps < _least_gap(a))
    if np.isinf(gaps).any() or (doubtful.any() and _ranges_widely(a)):
        raise ns.Undefined(
            "a graph is all but disconnected, so that its largest resistances hide the "
            "difference: RRP has no such limit"
        )
    return gaps


@ns.hookimpl
def netspace_metrics() -> list[ns.Metric]:
    return [resistance_gap]


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "resistance",
            label="REP",
            paper=11,
            descriptor="resistances",
            metric=resistance_gap,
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
