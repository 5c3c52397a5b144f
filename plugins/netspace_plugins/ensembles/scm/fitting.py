"""Fit the fitnesses x for which each node has a given expected degree."""

import numpy as np
import scipy

import netspace as ns

_TOLERANCE = 1e-7


def is_feasible(degrees: ns.Floats) -> bool:
    """Whether the Erdős-Gallai inequalities hold strictly, which is when a fit exists."""
    n = len(degrees)
    if degrees.max() >= n - 1:  # by far the commonest reason, and quick to see
        return False
    ascending = np.sort(degrees)
    sums = np.concatenate([[0], ascending.cumsum()])
    top = np.arange(1, n + 1)
    below = np.minimum(ascending.searchsorted(top), n - top)  # of the rest, those under the cap
    room = top * (top - 1) + sums[below] + top * (n - top - below)
    return bool((sums[-1] - sums[n - top] < room).all())


def fit_fitnesses(degrees: ns.Floats) -> ns.Floats:
    """Newton's method on log x, with each step solved by conjugate gradients."""
    x: ns.Floats = degrees / np.sqrt(degrees.sum())
    links, misses = _expect(x, degrees)
    for _ in range(500):
        if (np.abs(misses) <= _TOLERANCE * np.minimum(degrees, 1)).all():
            return x
        hessian = links * (1 - links)
        diagonal = hessian.sum(axis=1)
        np.fill_diagonal(hessian, diagonal)
        scaling = scipy.sparse.diags_array(1 / diagonal)
        step, _ = scipy.sparse.linalg.cg(hessian, -misses, rtol=1e-4, M=scaling)
        step /= max(1, np.abs(step).max() / 2)
        slope = misses @ step
        while True:  # the objective is convex: halve a step that goes well past its minimum
            links, misses = _expect(x * np.exp(step), degrees)
            if misses @ step <= -slope / 2:
                break
            step, slope = step / 2, slope / 2
        x = x * np.exp(step)
    raise ArithmeticError("the expected degrees could not be fitted")


def _expect(x: ns.Floats, degrees: ns.Floats) -> tuple[ns.Floats, ns.Floats]:
    """Each pair's probability, and how far each node's expected degree is from its target."""
    links = np.outer(x, x)
    links /= links + 1
    np.fill_diagonal(links, 0)
    return links, links.sum(axis=1) - degrees
