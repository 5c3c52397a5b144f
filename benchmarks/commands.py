"""Start-up, matrices, and the largest graphs that the exact distances take."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import DATA, Row, cli, timed
from inputs import as_files, netrd_seconds, sampled, with_rewired_copy
from together import ALL

import netspace as ns

LINEAR = "JAC,HAM,FRO,DJS,DKS,OND,NMI"


def rows() -> Iterator[Row]:
    small = as_files(sampled("ws", n=30, k=4, p=0.2))
    lines = {("--help",): "", ("plugins", "list"): "", ("compare", *small): "ws n=30"}
    if DATA.exists():
        real = [DATA / "networks" / name for name in ("karate.gml", "got-edges.csv")]
        lines["compare", *real] = "GML of 34 nodes, CSV of 107"
    for line, name in lines.items():
        best = min(cli(*line).seconds for _ in range(5))
        yield Row(f"`{line[0] if name else ' '.join(line)}`", name, "CLI", best)

    for n in (100_000, 1_000_000):
        pair = sampled("gnk", n=n, k=10)
        name = f"n={n:,}, {5 * n:,} edges"
        yield Row("The 7 linear ones", name, "Python", timed(partial(ns.compare, *pair, LINEAR), 0))
    command = cli("compare", *as_files(pair), "-d", LINEAR)
    yield Row("The 7 linear ones", name, "CLI", command.seconds, note=command.memory)

    for n, count in ((30, 300), (30, 3000), (500, 30), (500, 300), (5000, 10)):
        graphs = [ns.sample("ws", n=n, k=6, p=0.2, index=index) for index in range(count)]
        for label in ("LSD", "POR") if n < 5000 else ("POR",):
            ours = timed(partial(ns.pairwise, graphs, label), 0.5)
            yield Row(f"pairwise {label}", f"{count:,} graphs, n={n:,}", "Python", ours)
    if DATA.exists():
        yield from _real()


def _real() -> Iterator[Row]:
    routers = as_files(with_rewired_copy("internet_routers-22july06.gml.zip"))
    command = cli("compare", *routers, "-d", "POR,DMD,NES")
    yield Row("POR, DMD, NES", "routers, n=22,963", "CLI", command.seconds, note=command.memory)

    folder = DATA / "collections" / "MUTAG"
    graphs = list(ns.read_set(folder).values())
    pairs = np.transpose(np.triu_indices(len(graphs), 1))
    picks = [(graphs[a], graphs[b]) for a, b in np.random.default_rng(0).choice(pairs, 30)]
    # A call that netrd refuses, as for unequal sizes, is counted as free.
    each = [sum(filter(None, it.values())) for it in netrd_seconds(picks, ALL, one_core=False)]
    theirs, peer = float(np.mean(each)) * len(pairs), "netrd, from 30 pairs"
    each_matrix = partial(ns.pairwise, graphs, nodes="union", undefined="empty")
    ours = timed(lambda: list(map(each_matrix, ALL)), 0)
    yield Row("pairwise, all 20", "MUTAG, 188 graphs", "Python", ours, peer, theirs)
    options = "--nodes", "union", "--undefined", "empty", "--format", "csv"
    ours = sum(cli("matrix", folder, "-d", label, *options).seconds for label in ALL)
    yield Row("matrix, all 20", "MUTAG, 188 graphs", "CLI", ours, peer, theirs, "20 commands")
