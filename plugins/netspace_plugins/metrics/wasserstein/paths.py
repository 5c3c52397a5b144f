"""Optimal transport between small clouds, by successive shortest paths.

POT takes a second to import in every process, which is longer than most runs spend on transport.
This is plain NumPy that numba can also compile, with the same result to the bit.
"""

import numpy as np

import netspace as ns

_NEGLIGIBLE = 1e-15
"""Of a total mass of 1. Less is what rounding leaves."""


def cheapest_plan(supply: ns.Floats, demand: ns.Floats, costs: ns.Floats) -> ns.Floats:
    """The mass that moves from each source to each target."""
    n, m = costs.shape
    plan, wanted = np.zeros((n, m)), demand.copy()
    # Less these prices no cost is negative, and every route in use costs 0.
    source_prices, target_prices = np.zeros(n), np.zeros(m)
    for start in range(n):
        left = supply[start]
        while left > _NEGLIGIBLE and wanted.max() > _NEGLIGIBLE:
            end, source_before, target_before = _shortest_path(
                start, costs, plan, wanted, source_prices, target_prices
            )
            # The path alternates between routes that gain mass and routes that give it back.
            moved, source = min(left, wanted[end]), source_before[end]
            while source != start:
                moved = min(moved, plan[source, target_before[source]])
                source = source_before[target_before[source]]
            source = source_before[end]
            plan[source, end] += moved
            while source != start:
                target = target_before[source]
                plan[source, target] -= moved
                source = source_before[target]
                plan[source, target] += moved
            left -= moved
            wanted[end] -= moved
    return plan


def _shortest_path(
    start: int,
    costs: ns.Floats,
    plan: ns.Floats,
    wanted: ns.Floats,
    source_prices: ns.Floats,
    target_prices: ns.Floats,
) -> tuple[int, ns.Ints, ns.Ints]:
    """Dijkstra's search for the nearest target that still wants mass. It updates the prices."""
    n, m = costs.shape
    source_before, target_before = np.full(m, start), np.full(n, -1)
    to_source, to_target = np.full(n, np.inf), np.full(m, np.inf)
    tentative = costs[start] - target_prices - source_prices[start]
    to_source[start] = 0
    while True:
        target = int(tentative.argmin())
        reach = to_target[target] = tentative[target]
        tentative[target] = np.inf
        if wanted[target] > _NEGLIGIBLE:
            break
        for source in np.flatnonzero(plan[:, target]):
            if to_source[source] == np.inf:
                to_source[source], target_before[source] = reach, target
                through = costs[source] - target_prices + (reach - source_prices[source])
                for nearer in np.flatnonzero((through < tentative) & (to_target == np.inf)):
                    tentative[nearer], source_before[nearer] = through[nearer], source
    source_prices += reach - np.minimum(to_source, reach)
    target_prices -= reach - np.minimum(to_target, reach)
    return target, source_before, target_before
