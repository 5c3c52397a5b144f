"""`netspace fit` against all default models: from nothing, from a store, and at 5,000 nodes."""

from collections.abc import Iterator

import networkx as nx
from harness import Row, cli


def rows() -> Iterator[Row]:
    for name, n, seed in (("a", 200, 1), ("b", 200, 2), ("large", 5_000, 3)):
        nx.write_edgelist(nx.watts_strogatz_graph(n, 8, 0.1, seed=seed), f"{name}.txt", data=False)
    cases = [
        ("no store", "n=200 k=8", ["a.txt"], "30 s"),
        ("empty store", "n=200 k=8", ["a.txt", "--db", "fit.db"], "30 s"),
        ("warm store", "another, n=200 k=8", ["b.txt", "--db", "fit.db"], "5 s"),
        ("no store", "n=5,000 k=8", ["large.txt"], "300 s"),
    ]
    for state, network, arguments, target in cases:
        done = cli("fit", *arguments, "--format", "csv")
        assert done.output.splitlines()[1].startswith("ws,")
        yield Row(
            f"fit, {state}", network, "CLI", done.seconds, note=f"target {target}; {done.memory}"
        )
