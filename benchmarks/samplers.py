"""Each ensemble beside the nearest generator of networkx and, where it has one, of igraph."""

from collections.abc import Iterator
from functools import partial

import igraph
import networkx as nx
import numpy as np
from harness import Row, timed

import netspace as ns
from netspace_plugins.ensembles.scm import pareto_degrees


def _cases(n: int) -> Iterator[tuple[str, dict[str, object], object, object]]:
    p, make = 8 / (n - 1), igraph.Graph
    erdos_renyi = partial(nx.fast_gnp_random_graph, n, p), partial(make.Erdos_Renyi, n, p)
    degrees = pareto_degrees(np.random.default_rng(0), n, 12, 3).tolist()
    yield "gnp", {"p": p}, *erdos_renyi
    yield "gnk", {"k": 8}, *erdos_renyi
    yield (
        "gnm",
        {"m": 4 * n},
        partial(nx.gnm_random_graph, n, 4 * n),
        partial(make.Erdos_Renyi, n, m=4 * n),
    )
    yield "rgg", {"p": p}, partial(nx.random_geometric_graph, n, p / 2, dim=1), None
    for share in (0.1, 1):
        peers = (
            partial(nx.watts_strogatz_graph, n, 8, share),
            partial(make.Watts_Strogatz, 1, n, 4, share),
        )
        yield "ws", {"k": 8, "p": share}, *peers
    yield (
        "scm",
        {"k": 12, "gamma": 3, "fit": "sparse"},
        partial(nx.expected_degree_graph, degrees),
        None,
    )
    for alpha in (1, 1.5):
        peers = partial(nx.barabasi_albert_graph, n, 2), partial(make.Barabasi, n, 2, power=alpha)
        yield "pa", {"m": 2, "alpha": alpha}, *peers


def rows() -> Iterator[Row]:
    for n in (500, 100_000):
        for (name, given, theirs, in_c), (_, at_ten_times, _, _) in zip(
            _cases(n), _cases(10 * n), strict=True
        ):
            ours = timed(partial(ns.sample, name, n=n, **given), 1)
            notes = [f"igraph {1000 * timed(in_c):.3g} ms"] if in_c else []
            if n > 500:
                larger = timed(partial(ns.sample, name, n=10 * n, **at_ten_times), 3)
                notes.append(f"10× the nodes take {larger / ours:.1f}×")
            settings = " ".join(
                f"{key}={value:.3g}" if key == "p" else f"{key}={value}"
                for key, value in given.items()
            )
            yield Row(
                f"sample {name}",
                f"n={n:,} {settings}",
                "Python",
                ours,
                "networkx",
                timed(theirs),
                "; ".join(notes),
            )
        graph = ns.sample("ws", n=n, k=8, p=0.1)
        ours = timed(partial(ns.sample, "rewire", graph=graph, share=0.5))
        theirs = timed(partial(nx.double_edge_swap, graph.to_networkx(), n, 100 * n))
        note = "networkx moves each of those edges once, and netspace a dozen times, to mix them"
        name = f"n={n:,} k=8 share=0.5"
        yield Row("sample rewire", name, "Python", ours, "networkx", theirs, note)
    yield Row(
        "sample scm",
        "n=1,000 k=12 gamma=2.2",
        "Python",
        timed(partial(ns.sample, "scm", n=1000, k=12, gamma=2.2)),
    )
