"""`netspace fit` against all default models: from nothing and from a store, at several sizes."""

import sys
from collections.abc import Iterator

import networkx as nx
from harness import Row, cli, run

# A process of its own, so that its memory is its own.
_SCRIPT = "import sys, netspace as ns; assert ns.fit(sys.argv[1]).models['model'][0] == 'ws'"


def rows() -> Iterator[Row]:
    for k in (8, 30):
        yield _row("empty store", 200, k, 1, "--db", f"{k}.db", target="30 s")
        yield _row("warm store", 200, k, 2, "--db", f"{k}.db", target="5 s")
    for n in (200, 2_000):
        done = run(sys.executable, "-c", _SCRIPT, _network(n, 8, 1))
        yield Row("fit, no store", f"n={n:,} k=8", "Python", done.seconds, note=done.memory)
    yield _row("no store", 5_000, 8, 3, target="300 s")


def _network(n: int, k: int, seed: int) -> str:
    nx.write_edgelist(nx.watts_strogatz_graph(n, k, 0.1, seed=seed), "network.txt", data=False)
    return "network.txt"


def _row(state: str, n: int, k: int, seed: int, *arguments: str, target: str) -> Row:
    done = cli("fit", _network(n, k, seed), *arguments, "--format", "csv")
    assert done.output.splitlines()[1].startswith("ws,")
    note = f"target {target}; {done.memory}"
    return Row(f"fit, {state}", f"n={n:,} k={k}", "CLI", done.seconds, note=note)
