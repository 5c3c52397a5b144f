"""Communicability sequence entropy: the Jensen-Shannon divergence of the sorted entries of exp(A).

The entries i ≤ j are sorted and normalised, and the shorter sequence gets zeros in front. It is 0
between regular graphs that mix quickly, such as K100 and K50,50.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "communicability"), 4)
0.011

Source: Chen et al., Phys. Rev. E 98 (2018); Hartle et al. (2020), SI B8.
"""

from contextlib import suppress

import numpy as np

import netspace as ns
from netspace.numerics import component_stacks

_NEGLIGIBLE = -np.log(np.finfo(float).eps)
"""An eigenvalue this far below the largest adds no more than rounding does."""
_POWER_STEPS = 60


@ns.descriptor("communicability", kind="sequence")
def communicability(graph: ns.Graph) -> ns.Floats:
    """The entries i ≤ j of exp(A), ascending and scaled to sum to 1."""
    systems = [
        _leading_pair(stack) or np.linalg.eigh(stack) for _, stack in component_stacks(graph)
    ]
    top = max(values.max() for values, _ in systems)  # exp(A) overflows past mean degree 709
    pieces = []
    for values, vectors in systems:
        first = int((values.max(axis=0) < top - _NEGLIGIBLE).sum())
        factor = vectors[..., first:] * np.exp((values[:, None, first:] - top) / 2)
        lower = np.tri(vectors.shape[1], dtype=bool)
        blocks = factor @ factor.mT
        pieces.append(blocks[0][lower] if len(blocks) == 1 else blocks[:, lower].ravel())
    entries = np.sort(np.maximum(np.concatenate(pieces), 0))
    between_components = np.zeros(graph.n * (graph.n + 1) // 2 - len(entries))
    return np.concatenate([between_components, entries / entries.sum()])


def _leading_pair(stack: ns.Floats) -> tuple[ns.Floats, ns.Floats] | None:
    """The largest eigenvalue and its vector, if all others are negligible, as in dense graphs."""
    adjacency = stack[0]
    image = adjacency.sum(axis=1)
    if len(stack) > 1 or image.mean() < _NEGLIGIBLE:
        return None
    for _ in range(_POWER_STEPS):
        vector = image / np.linalg.norm(image)
        image = adjacency @ vector
        value = vector @ image
        if np.linalg.norm(image - value * vector) < 1e-14 * value:
            slack = np.outer(vector, value * vector) - adjacency
            np.einsum("ii->i", slack)[...] += value - _NEGLIGIBLE
            with suppress(np.linalg.LinAlgError):
                np.linalg.cholesky(slack)  # exists only if every other eigenvalue is that far below
                return np.array([[value]]), vector[None, :, None]
            break
    return None


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "communicability",
            label="CSE",
            paper=9,
            descriptor=communicability,
            metric="jsd",
            doc=__doc__,
        )
    ]
