"""The earth mover's distance between clouds of points."""

import numpy as np
import scipy

import netspace as ns


@ns.metric("wasserstein", kinds=["points"])
def wasserstein(a: ns.Array, b: ns.Array) -> float:
    """The least mean distance that moves one cloud of equal masses onto the other.

    Points are complex numbers, or rows of coordinates.
    """
    costs = np.abs(a[:, None] - b[None, :])
    if costs.ndim == 3:
        costs = np.linalg.norm(costs, axis=-1)
    if len(a) == len(b):  # an assignment, which spares the slow import of POT
        return float(costs[scipy.optimize.linear_sum_assignment(costs)].mean())
    import ot

    # Whole-number masses make the two totals exactly equal.
    supply, demand = np.full(len(a), float(len(b))), np.full(len(b), float(len(a)))
    _, log = ot.emd(
        supply, demand, costs, 2**31 - 1, log=True, center_dual=False, check_marginals=False
    )
    if log["warning"]:
        raise ArithmeticError(log["warning"])
    return float(log["cost"] / costs.size)


@ns.hookimpl
def netspace_metrics() -> list[ns.Metric]:
    return [wasserstein]
