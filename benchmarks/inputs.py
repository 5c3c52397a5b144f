"""The graphs that are timed, and netrd's times on them."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import scipy
from harness import DATA, ask_peer

import netspace as ns

Pair = tuple[ns.Graph, ns.Graph]

_REAL = {30: "karate.gml", 500: "USAir97.net", 5000: "power.gml"}
_SEED = 2027
"""Used nowhere else, so nothing was tuned to these graphs."""


def sampled(ensemble: str, **parameters: object) -> Pair:
    a, b = (ns.sample(ensemble, seed=_SEED, index=index, **parameters) for index in (0, 1))
    return a, b


def with_rewired_copy(name: str) -> Pair:
    """A real network as a simple graph, and a copy with a twentieth of its edges moved."""
    read = ns.read(DATA / "networks" / name, unweighted=True, directed=False)
    graph = ns.Graph.from_edges(read.n, *read.ends)
    return graph, ns.sample("rewire", graph=graph, share=0.05, seed=_SEED)


def kinds(n: int) -> dict[str, Pair]:
    """A pair of each kind at about this size."""
    pairs = {
        "sparse": sampled("ws", n=n, k=6, p=0.2),
        "dense": sampled("gnp", n=n, p=0.2),
        "heavy-tailed": sampled("pa", n=n, m=3, alpha=1.1),
        "disconnected": sampled("gnk", n=n, k=2.2),
    }
    has_real = DATA.exists() and n in _REAL
    return pairs | ({"real": with_rewired_copy(_REAL[n])} if has_real else {})


def as_files(pair: Pair) -> list[str]:
    for name, graph in zip(("a.mtx", "b.mtx"), pair, strict=True):
        scipy.io.mmwrite(name, graph.sparse, field="pattern", symmetry="symmetric")
    return ["a.mtx", "b.mtx"]


def netrd_seconds(
    pairs: Sequence[Pair], labels: Sequence[str], *, one_core: bool
) -> list[dict[str, float | None]]:
    """For each pair, netrd's time by label, or None where it raises."""
    plain = [[(graph.n, np.transpose(graph.ends).tolist()) for graph in pair] for pair in pairs]
    Path("pairs.json").write_text(json.dumps(plain))
    return ask_peer("netrd_peer.py", "pairs.json", ",".join(labels), 0.1, one_core=one_core)
