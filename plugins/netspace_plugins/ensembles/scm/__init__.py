"""The soft configuration model with power-law expected degrees."""

from typing import Annotated, Literal

import numpy as np

import netspace as ns
from netspace_plugins.ensembles.scm.fitting import fit_fitnesses, is_feasible

_MAX_DRAWS = 1000
_MAX_FITTED_NODES = 10_000


def _check(n: int, k: float, gamma: float, fit: str) -> None:
    ns.require(k < n - 1, "k must be less than n - 1")
    if fit == "exact":
        ns.require(n <= _MAX_FITTED_NODES, f"above n = {_MAX_FITTED_NODES:,}, use fit=sparse")
        feasible_degrees(np.random.default_rng(0), n, k, gamma)


def _plausible(n: int) -> dict[str, str]:
    """Hundreds of exact fits are too slow for a large network."""
    return {"gamma": "log:2.1:6", "fit": "exact" if n <= 500 else "sparse"}


@ns.ensemble(
    "scm",
    check=_check,
    size=lambda n, k, gamma, fit: (n, n * k / 2),
    density="k",
    plausible=_plausible,
)
def scm(
    rng: np.random.Generator,
    *,
    n: ns.NodeCount,
    k: ns.Positive,
    gamma: Annotated[float, ns.Range(2, above=True)],
    fit: Literal["exact", "sparse"] = "exact",
) -> ns.Graph:
    """Soft configuration model: expected degrees from a Pareto law of mean k and exponent gamma.

    Nodes i and j are joined with probability x_i·x_j/(1 + x_i·x_j). With `fit=exact`, x is fitted
    so that each node's expected degree is its draw κ to 1e-6, and κ is drawn again until such an x
    exists; that takes O(n²) time a step, up to n = 10,000. `fit=sparse` sets x = κ/√Σκ, in time
    linear in nodes plus edges, which leaves hubs short of their κ. Near gamma = 2 a finite
    sample's mean degree is far below k.

    >>> ns.sample("scm", n=100, k=6, gamma=3).n
    100

    Source: Park and Newman, Phys. Rev. E 70, 066117 (2004).
    """
    if fit == "exact":
        return join(rng, fit_fitnesses(feasible_degrees(rng, n, k, gamma)))
    degrees = pareto_degrees(rng, n, k, gamma)
    return join(rng, degrees / np.sqrt(degrees.sum()))


def pareto_degrees(rng: np.random.Generator, n: int, k: float, gamma: float) -> ns.Floats:
    return k * (gamma - 2) / (gamma - 1) * (1 + rng.pareto(gamma - 1, n))


def feasible_degrees(rng: np.random.Generator, n: int, k: float, gamma: float) -> ns.Floats:
    for _ in range(_MAX_DRAWS):
        if is_feasible(degrees := pareto_degrees(rng, n, k, gamma)):
            return degrees
    raise ns.InputError(
        f"no graph has such expected degrees in {_MAX_DRAWS:,} draws: lower k, or raise n or gamma"
    )


def join(rng: np.random.Generator, x: ns.Floats) -> ns.Graph:
    """Join each pair with odds x_i·x_j, without visiting every pair."""
    n = len(x)
    is_hub = x * x.sum() > n
    # A pair with Poisson(log(1 + x_i·x_j)) links has some with just those odds. Draw links at the
    # higher rate x_i·x_j, whose ends are independent, and thin them.
    ends = np.arange(n).repeat(rng.poisson(np.where(is_hub, 0, x) * x[~is_hub].sum() / 2))
    others = np.arange(n).repeat(rng.multinomial(len(ends), _shares(x, ~is_hub)))
    rng.shuffle(others)
    odds = x[ends] * x[others]
    kept = (rng.random(len(ends)) * odds < np.log1p(odds)) & (ends != others)
    sources, targets = [ends[kept]], [others[kept]]
    for hub in np.flatnonzero(is_hub):  # these would draw more links than there are nodes
        odds = x[hub] * x
        undecided = ~is_hub | (np.arange(n) > hub)
        targets.append(np.flatnonzero(undecided & (rng.random(n) * (1 + odds) < odds)))
        sources.append(np.full(len(targets[-1]), hub))
    return ns.Graph.from_edges(n, np.concatenate(sources), np.concatenate(targets))


def _shares(x: ns.Floats, among: ns.Array) -> ns.Floats:
    shares: ns.Floats = x * among / (x[among].sum() or 1)
    return shares


@ns.hookimpl
def netspace_ensembles() -> list[ns.Ensemble]:
    return [scm]
