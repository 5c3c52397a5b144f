"""DeltaCon from the affinities of each node to random groups of nodes.

Summing over a group lets differences cancel, so its authors' grouped distance always falls short.
A sample of whole rows, drawn mostly near the edges that differ, measures by how much.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

import netspace as ns
from netspace.numerics import Sparse, conjugate_gradients, estimate_from_square, random_bytes

_COLUMNS_AT_ONCE = 16


class Grouped(NamedTuple):
    """The matrix S⁻¹, and the roots of S summed over each group's columns."""

    system: Sparse
    roots: ns.Floats

    @classmethod
    def of(cls, system: Sparse, labels: ns.Array, count: int, seed: int) -> Grouped:
        groups = random_bytes(labels, "groups", seed, 4).view("<u4")[:, 0].astype(np.int64) % count
        blocks = (_solve(system, groups[:, None] == batch) for batch in _batches(np.arange(count)))
        return cls(system, np.hstack([np.sqrt(block) for block in blocks]))


def _batches(values: ns.Ints) -> list[ns.Ints]:
    return np.array_split(values, math.ceil(len(values) / _COLUMNS_AT_ONCE))


def _solve(system: Sparse, right: ns.Array) -> ns.Floats:
    """Affinities are never negative, but the solver's rounding may be."""
    return np.maximum(conjugate_gradients(system, right.astype(float)), 0)


def _squared_gaps(a: ns.Floats, b: ns.Floats) -> ns.Floats:
    gaps = a - b
    squares: ns.Floats = np.einsum("ij,ij->i", gaps, gaps)
    return squares


def _whole_rows(a: Grouped, b: Grouped, nodes: ns.Ints) -> ns.Floats:
    """These nodes' shares of the exact squared distance. S is symmetric, so columns serve."""
    chosen = np.arange(a.system.shape[0])[:, None] == nodes
    return _squared_gaps(np.sqrt(_solve(a.system, chosen)).T, np.sqrt(_solve(b.system, chosen)).T)


def _nearness_to_changes(a: Grouped, b: Grouped) -> ns.Floats:
    """A guess at each node's share: the gaps in the first term of S's series, spread by S."""
    gaps = abs(a.system).sqrt() - abs(b.system).sqrt()
    local: ns.Floats = np.reshape(gaps.power(2).sum(axis=1), (-1, 1))
    return (_solve(a.system, local) + _solve(b.system, local))[:, 0]


def estimate(a: Grouped, b: Grouped, rows: int, seed: int) -> ns.Estimate:
    shares = _squared_gaps(a.roots, b.roots)
    chances = _nearness_to_changes(a, b) + shares
    if not chances.any():
        return ns.Estimate(0)
    chances /= chances.sum()
    draws = random_bytes(np.arange(rows), "rows", seed, 4).view("<u4")[:, 0] / 2**32
    nodes = chances.cumsum()[:-1].searchsorted(draws)
    whole = np.concatenate([_whole_rows(a, b, batch) for batch in _batches(nodes)])
    shortfalls = (whole - shares[nodes]) / chances[nodes]
    error = shortfalls.std(ddof=1) / np.sqrt(rows)
    return estimate_from_square(shares.sum() + shortfalls.mean(), error)
