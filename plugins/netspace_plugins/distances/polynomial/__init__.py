"""Polynomial dissimilarity: ‖P - P′‖/n², with P = Σ A^j/(n-1)^(alpha·(j-1)) for j = 1..order.

It counts walks, the longer ones for less. On sparse graphs the first term rules, and it is close
to FRO/n². It depends strongly on the units of any weights, and is undefined when those
make its powers overflow.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "polynomial"), 4)
0.1973

Source: Donnat and Holmes, Ann. Appl. Stat. 12, 971 (2018); Hartle et al. (2020), SI B4.
"""

from typing import Annotated

import numpy as np

import netspace as ns
from netspace.numerics import unsuitable_units

_SPARSE_DENSITY = 0.025
"""Below this, a sparse product with a dense matrix beats a dense one."""


@ns.descriptor("polynomial", kind="matrix")
def polynomial(
    graph: ns.Graph, *, order: Annotated[int, ns.Range(1, 100)] = 5, alpha: ns.NonNegative = 1
) -> ns.Floats:
    """Σ A^j/(n-1)^(alpha·(j-1)) for j = 1..order, divided by n²."""
    with np.errstate(over="ignore", invalid="ignore"):
        total = _damped_sum(graph, order, float(graph.n - 1) ** -alpha)
        # The metric squares differences of entries.
        if graph.weighted and not np.isfinite(4 * np.einsum("ij,ij", total, total)):
            raise unsuitable_units("the powers of A overflow")
    return total


def _damped_sum(graph: ns.Graph, order: int, damping: float) -> ns.Floats:
    step = graph.dense()
    step *= damping
    if graph.n > 100 and 2 * graph.m < _SPARSE_DENSITY * graph.n**2:
        total, sparse_step = step, graph.sparse * damping
        for _ in range(order - 1):
            total = np.asarray(sparse_step @ total)
            total += step
    else:
        total = _dense_sum(step, order, symmetric=not graph.directed)
    total /= damping * graph.n**2
    return total


def _dense_sum(step: ns.Floats, order: int, *, symmetric: bool) -> ns.Floats:
    """X + … + X^order, with the odd powers got from the even ones in a single product."""

    def times(a: ns.Floats, b: ns.Floats) -> ns.Floats:
        return a @ (b.T if symmetric else b)  # NumPy does a @ a.T in half the time

    if order < 3:
        return step if order == 1 else step + times(step, step)
    evens = square = power = times(step, step)
    for _ in range(4, order, 2):
        power = times(power, square)
        evens = evens + power
    total = step @ evens
    total += evens
    total += step
    return total if order % 2 else total + times(power, square)


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "polynomial",
            label="POD",
            paper=5,
            descriptor=polynomial,
            metric="euclidean",
            aligned=True,
            weights=True,
            signed=True,
            direction=True,
            doc=__doc__,
        )
    ]
