"""The planted partition."""

import numpy as np

import netspace as ns
from netspace.numerics import random_places


def _pairs(n: int, blocks: int) -> tuple[int, int]:
    """How many pairs of nodes lie within blocks, and how many between them."""
    size, larger = divmod(n, blocks)
    within = blocks * size * (size - 1) // 2 + larger * size
    return within, n * (n - 1) // 2 - within


def _check(n: int, k: float, blocks: int, mixing: float) -> None:
    ns.require(blocks <= n, "blocks must be at most n")
    within, between = _pairs(n, blocks)
    for where, share, pairs in (("within", 1 - mixing, within), ("between", mixing, between)):
        edges = share * n * k / 2
        ns.require(
            edges <= pairs * (1 + 1e-9),
            f"that needs {edges:,.6g} edges {where} blocks, which have only {pairs:,} such pairs: "
            "lower k, or change mixing or blocks",
        )


@ns.ensemble(
    "planted",
    check=_check,
    size=lambda n, k, blocks, mixing: (n, n * k / 2),
    density="k",
    plausible={"blocks": "lin:2:8", "mixing": "lin:0:0.5"},
)
def planted(
    rng: np.random.Generator,
    *,
    n: ns.NodeCount,
    k: ns.NonNegative,
    blocks: ns.Count,
    mixing: ns.Probability,
) -> ns.Graph:
    """Planted partition: equal blocks and mean degree k, with a share of edges between blocks.

    Pairs are joined independently, with one probability within blocks and another between them,
    so that the share `mixing` of the expected edges lies between. Near mixing = 1 - 1/blocks it
    is `gnk`. Nodes are numbered block by block, and the first blocks take any left over. Time is
    linear in the nodes, plus that of sorting the edges.

    >>> ns.sample("planted", n=12, k=3, blocks=3, mixing=0)
    <Graph: 12 nodes, 18 edges>

    Source: Condon and Karp, Random Struct. Algorithms 18, 116 (2001).
    """
    sizes = n // blocks + (np.arange(blocks) < n % blocks)
    nodes, block_ends = np.arange(n), sizes.cumsum().repeat(sizes)
    # Each node has two runs of later nodes: the rest of its block, and all the blocks after it.
    starts = np.concatenate([nodes + 1, block_ends])
    lengths = np.concatenate([block_ends - nodes - 1, n - block_ends])
    edges = np.array([1 - mixing, mixing]) * n * k / 2
    chances = edges / np.maximum(_pairs(n, blocks), 1)
    runs, offsets = random_places(rng, lengths, chances.repeat(n))
    return ns.Graph.from_edges(n, runs % n, starts[runs] + offsets)


@ns.hookimpl
def netspace_ensembles() -> list[ns.Ensemble]:
    return [planted]
