"""The earth mover's distance between clouds of points."""

import numpy as np
import scipy

import netspace as ns
from netspace.numerics import compiled, worth_compiling
from netspace_plugins.metrics.wasserstein.paths import cheapest_plan

Weighted = tuple[ns.Array, ns.Floats]

_SMALL = 120**2
_SECONDS_A_CELL = 2e-5


def _terms(a: ns.Array | Weighted, b: ns.Array | Weighted) -> ns.Columns:
    """A row for each point of either cloud, with the cost of moving its mass."""
    (sources, supply), (targets, demand) = _normalised(a), _normalised(b)
    costs = _costs(sources, targets)
    spent = _plan(supply, demand, costs) * costs
    points = np.concatenate([sources, targets])
    if np.iscomplexobj(points):
        names = {"real part": points.real, "imaginary part": points.imag}
    else:
        names = {f"x{axis}": values for axis, values in enumerate(np.atleast_2d(points.T), 1)}
    return names | {
        "a": np.append(supply, 0 * demand),
        "b": np.append(0 * supply, demand),
        "share": np.append(spent.sum(axis=1), spent.sum(axis=0)),
    }


@ns.metric("wasserstein", kinds=["points", "weighted-points"], terms=_terms)
def wasserstein(a: ns.Array | Weighted, b: ns.Array | Weighted) -> float:
    """The least mean distance that moves one cloud of points onto the other.

    Points are complex numbers, or rows of coordinates. They have equal masses, unless a cloud is a
    tuple of its points and their masses. Each cloud's masses are scaled to sum to 1.
    """
    a, b = _normalised(a), _normalised(b)
    most_points = max(len(a[0]), len(b[0]))
    is_assignment = len(a[1]) == len(b[1]) and not np.ptp([a[1], b[1]])
    if not is_assignment and _is_own_conjugate(a) and _is_own_conjugate(b):
        a, b = _folded(a), _folded(b)
    (sources, supply), (targets, demand) = a, b
    costs = _costs(sources, targets)

    # If a few equal units make up all masses, that is an assignment, which is quicker.
    masses = np.concatenate([supply, demand])
    units = masses / masses[masses > 0].min()
    if units.sum() < 2 * most_points + 1 and np.abs(units - units.round()).max() < 1e-12:
        rows, columns = np.split(units.round().astype(int), [len(supply)])
        costs = costs.repeat(rows, axis=0).repeat(columns, axis=1)
        return float(costs[scipy.optimize.linear_sum_assignment(costs)].mean())
    return float(np.vdot(_plan(supply, demand, costs), costs))


def _costs(sources: ns.Array, targets: ns.Array) -> ns.Floats:
    gaps = np.abs(sources[:, None] - targets[None, :])
    return np.asarray(np.linalg.norm(gaps, axis=-1) if gaps.ndim == 3 else gaps)


def _plan(supply: ns.Floats, demand: ns.Floats, costs: ns.Floats) -> ns.Floats:
    """The mass that moves from each source to each target."""
    if costs.size <= _SMALL and np.isfinite(costs).all():
        plain = not worth_compiling(costs.size * _SECONDS_A_CELL)
        solve = cheapest_plan if plain else compiled(cheapest_plan)
        return np.asarray(solve(supply, demand, np.ascontiguousarray(costs, dtype=float)))
    import ot

    plan, log = ot.emd(
        supply, demand, costs, 2**31 - 1, log=True, center_dual=False, check_marginals=False
    )
    if log["warning"]:
        raise ArithmeticError(log["warning"])
    return np.asarray(plan)


def _normalised(cloud: ns.Array | Weighted) -> Weighted:
    points, masses = cloud if isinstance(cloud, tuple) else (cloud, np.ones(len(cloud)))
    if masses.min() < 0 or not masses.any():
        raise ValueError("masses must not be negative, nor all 0")
    return points, masses / masses.sum()


def _is_own_conjugate(cloud: Weighted) -> bool:
    points, masses = cloud
    if points.ndim > 1 or not np.iscomplexobj(points):
        return False
    order, mirrored_order = np.argsort(points), np.argsort(points.conj())
    same_points = np.array_equal(points[order], points.conj()[mirrored_order])
    return same_points and np.array_equal(masses[order], masses[mirrored_order])


def _folded(cloud: Weighted) -> Weighted:
    """Each point joined with its conjugate. Between such clouds no mass need cross the axis."""
    points, masses = cloud
    upper, places = np.unique(points.real + 1j * np.abs(points.imag), return_inverse=True)
    return upper, np.bincount(places, masses).astype(float)


@ns.hookimpl
def netspace_metrics() -> list[ns.Metric]:
    return [wasserstein]
