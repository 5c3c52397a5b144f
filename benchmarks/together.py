"""The paper's distances together, on one core, beside netrd on the same networkx graphs."""

from collections.abc import Iterator
from functools import partial

import lapack
from harness import Row, cli, timed
from inputs import as_files, netrd_seconds, sampled
from threadpoolctl import threadpool_limits

import netspace as ns
from netspace.plugins.selection import resolve_distances

ALL = [measure.label for measure in resolve_distances("paper")]
WITHOUT_NB = [label for label in ALL if label not in ("NBD", "DNB")]


def rows() -> Iterator[Row]:
    pairs = {
        "ws n=30 k=4 p=0.1": sampled("ws", n=30, k=4, p=0.1),
        "ws n=500 k=8 p=0.1": sampled("ws", n=500, k=8, p=0.1),
        "gnp n=500 p=0.1": sampled("gnp", n=500, p=0.1),
        "gnp n=500 p=0.5": sampled("gnp", n=500, p=0.5),
    }
    ns.compare(*sampled("gnp", n=9, p=0.5))  # loads every BLAS, so that the limit reaches it
    for name, pair in pairs.items():
        (theirs,) = netrd_seconds([pair], ALL, one_core=True)
        g, h = (graph.to_networkx() for graph in pair)
        for what, labels, calls in (
            ("All 20", ALL, lapack.CALLS["NBD"]),
            ("The 18", WITHOUT_NB, lapack.ALL_18),
        ):
            with threadpool_limits(1):
                ours = timed(partial(ns.compare, g, h, labels, jobs=0), 2.5)
                bare = lapack.seconds(calls, pair)
            note = f"{ours / bare:.2f}× {'two geev' if labels is ALL else 'their LAPACK calls'}"
            peer = sum(theirs[label] for label in labels)
            yield Row(what, name, "Python", ours, "netrd", peer, note)
        command = cli("compare", *as_files(pair), one_core=True)
        yield Row("All 20", name, "CLI", command.seconds, note="start-up included")
