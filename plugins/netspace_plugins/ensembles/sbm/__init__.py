"""The stochastic block model."""

import numpy as np

import netspace as ns
from netspace.numerics import random_places

_MAX_NODES = 10_000_000


def _check(sizes: list[int], probabilities: list[list[float]]) -> None:
    blocks = len(sizes)
    ns.require(2 <= sum(sizes) <= _MAX_NODES, f"sizes must add up to between 2 and {_MAX_NODES:,}")
    ns.require(
        [len(row) for row in probabilities] == [blocks] * blocks,
        f"probabilities must be a {blocks} × {blocks} matrix, with a row for each of the sizes",
    )
    matrix = np.array(probabilities)
    ns.require((matrix == matrix.T).all(), "probabilities must be symmetric")


def _size(sizes: list[int], probabilities: list[list[float]]) -> tuple[float, float]:
    _check(sizes, probabilities)  # the size is asked for first, and needs shapes that fit
    pairs = np.outer(sizes, sizes) - np.diag(sizes)
    return sum(sizes), float((pairs * np.array(probabilities)).sum() / 2)


@ns.ensemble("sbm", check=_check, size=_size)
def sbm(
    rng: np.random.Generator, *, sizes: list[ns.Count], probabilities: list[list[ns.Probability]]
) -> ns.Graph:
    """Stochastic block model: each pair is joined with the probability of its two blocks.

    `probabilities` is a symmetric matrix with a row for each of the `sizes`. Nodes are numbered
    block by block. Time is linear in the nodes and the matrix, plus that of sorting the edges.

    >>> ns.sample("sbm", sizes=[3, 4], probabilities=[[1, 0], [0, 1]])
    <Graph: 7 nodes, 9 edges>

    Source: Holland, Laskey and Leinhardt, Social Networks 5, 109 (1983).
    """
    counts = np.array(sizes)
    firsts = counts.cumsum() - counts
    rows, columns = np.triu_indices(len(sizes))
    chances = np.array(probabilities)[rows, columns]
    cells, places = random_places(rng, counts[rows] * counts[columns], chances)
    down, across = np.divmod(places, counts[columns[cells]])
    sources, targets = firsts[rows[cells]] + down, firsts[columns[cells]] + across
    once = sources < targets  # a block's own square holds each of its pairs twice
    return ns.Graph.from_edges(sum(sizes), sources[once], targets[once])


@ns.hookimpl
def netspace_ensembles() -> list[ns.Ensemble]:
    return [sbm]
