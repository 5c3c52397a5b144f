"""Approximations on large graphs: a million nodes, the power grid and the router graph."""

import csv
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import scipy
from approximation_errors import rewired
from harness import DATA, Row, ask_peer, cli, run, timed

import netspace as ns

_POWER_GRID = DATA / "networks" / "power.gml"
_ROUTERS = DATA / "networks" / "internet_routers-22july06.gml.zip"

# A process of its own, so that its memory is its own. Drawing the graphs is timed too.
_SCRIPT = """
import sys, netspace as ns
graphs = [ns.sample("gnk", n=int(sys.argv[1]), k=10, seed=seed) for seed in (0, 1)]
found = ns.distance(*graphs, "LSD", approximate=True)
print(f"value {found:.3g}, noise {found.noise:.2g}", end="")
"""


def rows() -> Iterator[Row]:
    yield from map(_scaling, (125_000, 250_000, 500_000, 1_000_000))
    if _POWER_GRID.exists():
        yield _against_netlsd()
    if _ROUTERS.exists():
        yield _routers()


def _scaling(n: int) -> Row:
    done, edges = run(sys.executable, "-c", _SCRIPT, n), 5 * n
    note = f"{1e6 * done.seconds / edges:.0f} µs an edge, {done.memory}, {done.output}"
    pair = f"two of gnk, {n:,} nodes, {edges:,} edges"
    return Row("Approximate LSD", pair, "Python", done.seconds, note=note)


def _against_netlsd() -> Row:
    graph = ns.read(_POWER_GRID)
    with tempfile.TemporaryDirectory() as folder:
        scipy.sparse.save_npz(saved := Path(folder, "power.npz"), graph.sparse)
        peer = ask_peer("netlsd_peer.py", saved)

    def signature() -> ns.Floats:
        return ns.describe(graph.with_edges(*graph.ends), "heat-trace-estimate")[0]  # no caches

    exact = ns.describe(graph, "heat-trace", raw=True)
    ours, theirs = (
        np.linalg.norm(found - exact) / np.linalg.norm(exact)
        for found in (signature(), peer["signature"])
    )
    return Row(
        "Approximate LSD signature",
        "power grid, 4,941 nodes",
        "Python",
        timed(signature),
        "netlsd",
        peer["seconds"],
        f"error {ours:.4%}, against netlsd's {theirs:.2%}",
    )


def _routers() -> Row:
    graph = ns.read(_ROUTERS)
    copy = rewired(graph, graph.m // 10)
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(saved := Path(folder, "copy.txt"), copy.labels[np.transpose(copy.ends)], "%s")
        done = cli("compare", _ROUTERS, saved, "--approximate", "--format", "csv")
    statuses = [row["status"] for row in csv.DictReader(done.output.splitlines())]
    note = f"{statuses.count('ok')} of {len(statuses)} have a value, {done.memory}"
    pair = "routers, 22,963 nodes, and a copy with 10% of its edges moved"
    return Row("compare --approximate", pair, "CLI", done.seconds, note=note)
