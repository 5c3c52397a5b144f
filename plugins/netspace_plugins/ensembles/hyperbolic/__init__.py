"""Random hyperbolic graphs.

A node's depth is its distance from the rim of the disk. Two nodes' reach is the angle between
them at which their distance equals the disk's radius.
"""

import math
from functools import lru_cache
from typing import Annotated

import numpy as np
import scipy

import netspace as ns
from netspace.numerics import CACHE_ENTRIES, gauss_legendre, random_places

_STEP = 4.0
"""The factor in reach from one band of depths to the next, and in angle from arc to arc."""
_BAND = 2 * math.log(_STEP)


def _check(n: int, k: float, gamma: float, temperature: float) -> None:
    ns.require(k <= (n - 1) / 2, "k must be at most (n - 1) / 2")
    ns.require(temperature < 1, "temperature must be less than 1")


@ns.ensemble(
    "hyperbolic",
    check=_check,
    size=lambda n, k, gamma, temperature: (n, n * k / 2),
    density="k",
    plausible={"gamma": "log:2.1:6", "temperature": "lin:0:0.9"},
)
def hyperbolic(
    rng: np.random.Generator,
    *,
    n: ns.NodeCount,
    k: ns.Positive,
    gamma: Annotated[float, ns.Range(2, 20)],
    temperature: Annotated[float, ns.Range(0, 1)],
) -> ns.Graph:
    """Hyperbolic: points in a disk, with degrees of exponent gamma and tunable clustering.

    Angles are uniform, and radii r up to R have a density ∝ exp((gamma - 1)·r/2). Nodes at
    distance x are joined with probability 1/(1 + exp((x - R)/(2·temperature))), where
    x = r + r' + 2·ln(Δθ/2). These are the source's forms for a large disk. R is solved for, so
    that the expected mean degree is k at any n. Clustering is highest at temperature 0, and fades
    toward 1. Time is O(n log n), plus that of sorting the edges.

    >>> graph = ns.sample("hyperbolic", n=5000, k=8, gamma=4, temperature=0.3)
    >>> round(2 * graph.m / graph.n)
    8

    Source: Krioukov, Papadopoulos, Kitsak, Vahdat and Boguñá, Phys. Rev. E 82, 036106 (2010).
    """
    decay = (gamma - 1) / 2
    radius = disk_radius(k / (n - 1), decay, temperature)
    depths = -np.log1p(rng.random(n) * math.expm1(-decay * radius)) / decay
    return join(rng, rng.uniform(0, 2 * np.pi, n), depths, radius, temperature)


@lru_cache(maxsize=64)
def disk_radius(density: float, decay: float, temperature: float) -> float:
    """The radius at which two random nodes are joined with this probability."""
    # The sum of two depths, in radii. The panels are narrowest where its density is steepest.
    panels = np.concatenate([np.linspace(0, 1, 9) ** 2, 1 + np.linspace(0, 1, 5)[1:] ** 2])
    sums, weights = gauss_legendre(panels)
    weights = weights * np.minimum(sums, 2 - sums)

    def excess(radius: float) -> float:
        masses = weights * np.exp(-decay * radius * sums)
        chances = _mean_chance(_reach(radius * sums, radius), temperature)
        return math.log(masses @ chances / masses.sum() / density)

    return float(scipy.optimize.brentq(excess, 0, 40 - 3 * math.log(density), xtol=1e-4))


def _reach(summed_depths: ns.Floats, radius: float) -> ns.Floats:
    return 2 * np.exp((summed_depths - radius) / 2)


def _chance(reaches_apart: ns.Floats, temperature: float) -> ns.Floats:
    """The probability of an edge, given the angle between two nodes over their reach."""
    if temperature == 0:
        return (reaches_apart < 1).astype(float)
    with np.errstate(over="ignore"):
        return 1 / (1 + reaches_apart ** (1 / temperature))


def _mean_chance(reach: ns.Floats, temperature: float) -> ns.Floats:
    """The mean of `_chance` over a uniform angle, which is an incomplete beta function."""
    if temperature == 0:
        return np.minimum(reach / np.pi, 1)
    opposite_unjoined = _chance(reach / np.pi, temperature)
    share = scipy.special.betainc(temperature, 1 - temperature, opposite_unjoined)
    return np.where(opposite_unjoined < 1e-12, 1, share * reach / np.pi / np.sinc(temperature))


def join(
    rng: np.random.Generator,
    angles: ns.Floats,
    depths: ns.Floats,
    radius: float,
    temperature: float,
) -> ns.Graph:
    """Join each pair with its probability, without looking at every pair.

    Each node looks at the bands of depth up to its own, in arcs that widen away from it. It draws
    candidates with the highest probability that an arc can hold, and thins them to their own.
    """
    by_angle = np.argsort(angles)
    bands = (depths[by_angle] // _BAND).astype(int)
    edges = []
    for band in np.unique(bands):
        members, deeper = by_angle[bands == band], by_angle[bands >= band]
        ring = np.concatenate([angles[members] + turn for turn in (-2 * np.pi, 0, 2 * np.pi)])
        for nodes in np.array_split(deeper, math.ceil(len(deeper) / CACHE_ENTRIES)):
            longest = _reach(depths[nodes] + np.minimum(depths[nodes], (band + 1) * _BAND), radius)
            rows, places, bounds = _candidates(rng, ring, angles[nodes], longest, temperature)
            sources, targets = nodes[rows], members[places % len(members)]
            reach = _reach(depths[sources] + depths[targets], radius)
            chances = _chance(np.abs(ring[places] - angles[sources]) / reach, temperature)
            kept = (depths[targets] < depths[sources]) & (rng.random(len(rows)) * bounds < chances)
            edges.append((sources[kept], targets[kept]))
    return ns.Graph.from_edges(len(angles), *np.concatenate(edges, axis=1))


def _candidates(
    rng: np.random.Generator,
    ring: ns.Floats,
    angles: ns.Floats,
    reach: ns.Floats,
    temperature: float,
) -> tuple[ns.Ints, ns.Ints, ns.Floats]:
    """Positions in `angles` and in `ring`, and the probability with which each pair was drawn."""
    steps = max(0, math.ceil(math.log(np.pi / reach.min(), _STEP)))
    widths = _STEP ** np.arange(steps + 1)
    offsets = np.outer(reach, np.concatenate([-widths[::-1], widths])).clip(-np.pi, np.pi)
    borders = ring.searchsorted(angles[:, None] + offsets)
    nearest = np.concatenate([widths[:-1][::-1], [0], widths[:-1]])
    bounds = np.tile(_chance(nearest, temperature), len(angles))
    arcs, places = random_places(rng, np.diff(borders).ravel(), bounds)
    return arcs // len(nearest), borders[:, :-1].ravel()[arcs] + places, bounds[arcs]


@ns.hookimpl
def netspace_ensembles() -> list[ns.Ensemble]:
    return [hyperbolic]
