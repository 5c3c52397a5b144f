"""Reading files, beside the fastest library that reads the same one."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import scipy
from harness import Row, cli, timed
from inputs import as_files, sampled

import netspace as ns

_PARSING = "pandas, parsing only"


def rows() -> Iterator[Row]:
    for n in (30, 500, 5000):
        pair = sampled("pa", n=n, m=5, alpha=1)
        graph = pair[0].to_networkx()
        nx.write_edgelist(graph, "a.txt", data=False)
        for format in ("gml", "graphml", "gexf"):
            getattr(nx, f"write_{format}")(graph, f"a.{format}")
        pair[0].to_igraph().write_pajek("a.net")
        as_files(pair)
        peers = {
            "a.txt": {"networkx": nx.read_edgelist, "igraph": igraph.Graph.Read_Ncol},
            "a.gml": {"networkx": nx.read_gml, "igraph": igraph.Graph.Read_GML},
            "a.graphml": {"networkx": nx.read_graphml, "igraph": igraph.Graph.Read_GraphML},
            "a.gexf": {"networkx": nx.read_gexf},
            "a.net": {"igraph": igraph.Graph.Read_Pajek},
            "a.mtx": {"scipy": scipy.io.mmread},
        }
        for path, readers in peers.items():
            times = {name: timed(partial(read, path), 0.2) for name, read in readers.items()}
            best = min(times, key=times.get)
            note = "; ".join(
                f"{peer} {1000 * times[peer]:.3g} ms" for peer in times if peer != best
            )
            ours = timed(partial(ns.read, path), 0.2)
            yield Row(f"read {path[1:]}", f"n={n:,}", "Python", ours, best, times[best], note)
    yield from _long_lists()


def _long_lists() -> Iterator[Row]:
    paths, seconds = ["a.tsv", "b.tsv"], {}
    for edges, prefix in ((500_000, ""), (5_000_000, ""), (5_000_000, "user")):
        rng = np.random.default_rng(0)
        labels = np.array([f"{prefix}{node}" for node in range(edges // 5)], dtype=object)
        for path in paths:
            lines = map("\t".join, zip(*rng.choice(labels, (2, edges)), strict=True))
            Path(path).write_text("\n".join(lines) + "\n")
        theirs = sum(timed(partial(pd.read_csv, path, sep="\t", header=None), 1) for path in paths)
        work = partial(ns.distance, *paths, "JAC", nodes="union")
        work()  # after an install, the first long list with text labels compiles a loop
        ours = seconds[edges, prefix] = timed(work, 4)
        name = f"2 lists of {edges:,} edges" + (", text labels" if prefix else "")
        row = partial(Row, "read, then JAC", name)
        if edges == 500_000:
            yield row("Python", ours, _PARSING, theirs)
            continue
        if prefix:
            numbers = seconds[edges, ""]
            note = f"{ours / numbers:.1f}× the time of numbers"
            yield row("Python", ours, "the same with numbers", numbers, note)
            yield row("Python", ours, _PARSING, theirs)
        else:
            note = f"{ours / seconds[500_000, '']:.1f}× the time of a tenth"
            yield row("Python", ours, _PARSING, theirs, note)
        command = cli("compare", *paths, "-d", "JAC", "--nodes", "union")
        yield row("CLI", command.seconds, _PARSING, theirs, command.memory)
