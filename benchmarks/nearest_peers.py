"""The rows on which a peer comes nearest: REP, two samplers, and approximate LSD."""

import time
from collections.abc import Iterator
from functools import partial

import networkx as nx
import numpy as np
import scipy
from harness import Row, ask_peer, timed
from inputs import kinds, netrd_seconds, sampled

import netspace as ns


def rows() -> Iterator[Row]:
    yield from map(_resistance, (30, 500))
    yield from _samplers()
    yield _eigenvectors()
    yield _against_slaq("gnk", k=10)
    yield _against_slaq("ws", k=10, p=0.1)


def _resistance(n: int) -> Row:
    pairs = {kind: pair for kind, pair in kinds(n).items() if pair[0].connected}
    peers = netrd_seconds([*pairs.values()], ["REP"], one_core=False)
    found = []
    for (kind, pair), peer in zip(pairs.items(), peers, strict=True):
        g, h = (graph.to_networkx() for graph in pair)
        ours = timed(partial(ns.distance, g, h, "REP"))
        found.append(Row("REP", f"n≈{n}, {kind}", "Python", ours, "netrd", peer["REP"]))
    return min(found, key=lambda row: row.peer_seconds / row.seconds)


def _samplers() -> Iterator[Row]:
    """A process compiles them after a second of sampling, so each is timed before and after."""
    graph = ns.sample("ws", n=500, k=8, p=0.1)
    cases = {
        ("sample pa", "n=500 m=2 alpha=1"): (
            partial(ns.sample, "pa", n=500, m=2, alpha=1),
            partial(nx.barabasi_albert_graph, 500, 2),
        ),
        ("sample rewire", "n=500 k=8 share=0.5"): (
            partial(ns.sample, "rewire", graph=graph, share=0.5),
            partial(nx.double_edge_swap, graph.to_networkx(), 500, 50_000),
        ),
    }
    at_first = {case: timed(ours, 0.1) for case, (ours, _) in cases.items()}
    for case, (ours, theirs) in cases.items():
        deadline = time.perf_counter() + 3
        while time.perf_counter() < deadline:
            ours()
        note = f"{1000 * at_first[case]:.2g} ms in the first second of sampling"
        yield Row(*case, "Python", timed(ours), "networkx", timed(theirs), note)


def _eigenvectors() -> Row:
    complete, other = (
        timed(partial(ns.distance, *sampled("gnp", n=500, p=p), "SGD")) for p in (1, 0.5)
    )
    return Row("SGD", "n=500, complete", "Python", complete, note=f"{complete / other:.2g}× p=0.5")


def _against_slaq(ensemble: str, **parameters: float) -> Row:
    graph, _ = sampled(ensemble, n=125_000, **parameters)
    scipy.sparse.save_npz("graph.npz", graph.sparse, compressed=False)
    peer = ask_peer("slaq_peer.py", "graph.npz", one_core=True)

    def signature(**options: int) -> ns.Floats:
        uncached = ns.Graph(graph.labels, graph.codes)
        return ns.describe(uncached, "heat-trace-estimate", **options)[0]

    reference = signature(probes=512, seed=1)
    ours, theirs = (np.linalg.norm(found - reference) for found in (signature(), peer["signature"]))
    return Row(
        "Approximate LSD signature",
        f"{ensemble}, 125,000 nodes",
        "Python",
        timed(signature, 3),
        "SLaQ",
        peer["seconds"],
        f"{ours:.2g} from an estimate by 512 other probes, against SLaQ's {theirs:.2g}",
    )
