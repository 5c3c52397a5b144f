"""Watts-Strogatz small worlds."""

from collections.abc import Iterator

import numpy as np

import netspace as ns


def _check(n: int, k: int, p: float) -> None:
    ns.require(k % 2 == 0, "k must be even")
    ns.require(k < n, "k must be less than n")


@ns.ensemble(
    "ws",
    check=_check,
    size=lambda n, k, p: (n, n * k / 2),
    density="k",
    plausible={"p": "log:1e-3:1"},
)
def ws(rng: np.random.Generator, *, n: ns.NodeCount, k: ns.Count, p: ns.Probability) -> ns.Graph:
    """Watts-Strogatz: a ring lattice of even degree k, each edge rewired with probability p.

    A rewired edge moves its far end to a uniform node, avoiding loops and repeats, and stays if
    its near end is joined to every node. Time is linear in the edges.

    >>> ns.sample("ws", n=500, k=8, p=0.1)
    <Graph: 500 nodes, 2000 edges>

    Source: Watts and Strogatz, Nature 393, 440 (1998).
    """
    reach = k // 2
    near = np.tile(np.arange(n), reach)
    far = near + np.arange(1, reach + 1).repeat(n)
    far[far >= n] -= n
    moved = np.flatnonzero(rng.random(len(near)) < p)
    far[moved] = _new_ends(rng, n, k, near[moved].tolist(), far[moved].tolist())
    return ns.Graph.from_edges(n, near, far)


def _new_ends(
    rng: np.random.Generator, n: int, k: int, nears: list[int], fars: list[int]
) -> list[int]:
    """Rewire one edge after another, remembering only how the graph differs from the lattice."""
    changed: dict[int, bool] = {}
    degrees = [k] * n
    reach, ends = k // 2, []
    candidates = _uniform_nodes(rng, n, len(nears) + 16)
    for near, far in zip(nears, fars, strict=True):
        end = far
        if degrees[near] < n - 1:
            for end in candidates:
                code = near * n + end if near < end else end * n + near
                if not changed.get(code, not reach < abs(near - end) < n - reach):
                    break
            changed[code] = True
            changed[near * n + far if near < far else far * n + near] = False
            degrees[far] -= 1
            degrees[end] += 1
        ends.append(end)
    return ends


def _uniform_nodes(rng: np.random.Generator, n: int, batch: int) -> Iterator[int]:
    while True:
        yield from rng.integers(n, size=batch).tolist()


@ns.hookimpl
def netspace_ensembles() -> list[ns.Ensemble]:
    return [ws]
