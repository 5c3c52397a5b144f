"""Normalised mutual information: 1 - 2I/(H + H′) of the two edge indicators over all node pairs.

It is 0 between a graph and its complement. If both entropies are 0 it is 0 for equal graphs, and
otherwise undefined.

>>> ns.distance(nx.path_graph(5), nx.complement(nx.path_graph(5)), "mutual-information")
0.0

Source: Felippe, Battiston and Kirkley (2024).
"""

from typing import Any

import numpy as np

import netspace as ns
from netspace.numerics import Rows, inner_products


def _from_counts(joint: ns.Floats, pairs: float) -> Any:
    """From the node pairs that are an edge in both, the first, the second or neither, as 2 by 2.

    It is summed as conditional entropies, so that equal graphs give exactly 0.
    """
    margins = joint.sum(axis=1, keepdims=True), joint.sum(axis=0, keepdims=True)

    def information(part: ns.Floats, whole: ns.Floats | float) -> Any:
        return (part * np.log(np.maximum(whole, 1) / np.maximum(part, 1))).sum(axis=(0, 1))

    entropies = sum(information(margin, pairs) for margin in margins)
    if np.any((entropies == 0) & (joint[0, 1] + joint[1, 0] > 0)):
        raise ns.Undefined("one graph is empty and the other complete, so neither has any entropy")
    return sum(information(joint, margin) for margin in margins) / np.where(entropies, entropies, 1)


def _mutual_information_block(a: Rows, b: Rows, weights: ns.Floats) -> Any:
    x, y = (a != 0).astype(float), (b != 0).astype(float)
    both, pairs = inner_products(x, y, weights), weights.sum()
    first, second = (x @ weights)[:, None] - both, y @ weights - both
    return _from_counts(np.array([[both, first], [second, pairs - both - first - second]]), pairs)


def _terms(a: ns.Floats, b: ns.Floats, weights: ns.Floats) -> Any:
    """How surprising each pair's state in one graph is, given that in the other."""
    x, y = (a != 0).astype(int), (b != 0).astype(int)
    joint = np.bincount(2 * x + y, weights, 4).reshape(2, 2)
    margins = joint.sum(axis=1)[x] * joint.sum(axis=0)[y]
    return weights * np.log(np.maximum(margins, 1) / np.maximum(joint[x, y], 1) ** 2)


@ns.metric(
    "mutual-information",
    kinds=["edges"],
    broadcasts=True,
    block=_mutual_information_block,
    terms=_terms,
)
def mutual_information(a: ns.Floats, b: ns.Floats, weights: ns.Floats) -> Any:
    """1 - 2I/(H + H′) of the two edge indicators."""
    x, y = a != 0, b != 0
    joint = np.array([[(p & q) @ weights for q in (y, ~y)] for p in (x, ~x)])
    return _from_counts(joint, weights.sum())


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "mutual-information",
            label="NMI",
            descriptor="edges",
            metric=mutual_information,
            aligned=True,
            direction=True,
            cost="linear",
            doc=__doc__,
        )
    ]
