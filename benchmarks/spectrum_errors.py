"""Compare the iteration for the non-backtracking spectrum with LAPACK's `geev`, on many graphs.

python benchmarks/spectrum_errors.py [--rounds N] [--large N] [--rows FILE.csv]
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import networkx as nx
import numpy as np
import pandas as pd
import scipy
from harness import DATA
from threadpoolctl import threadpool_limits

import netspace as ns
from netspace_plugins.descriptors.nonbacktracking import iterating, solving
from netspace_plugins.descriptors.nonbacktracking import nonbacktracking_spectrum as spectrum_of
from netspace_plugins.descriptors.nonbacktracking import two_core as core_of
from netspace_plugins.distances.nonbacktracking import leading_eigenvalues
from netspace_plugins.distances.nonbacktracking_distribution import cumulative_spectrum
from netspace_plugins.metrics.wasserstein import wasserstein

REAL = [
    "USAir97.net",
    "Yeast.paj",
    "airlines.graphml",
    "celegansneural.gml",
    "diseasome.gexf",
    "dolphins.gml",
    "galFiltered.sif",
    "got-edges.csv",
    "lesmis.gml",
    "moreno_oz.edges",
    "sp_data_school_day_1_g.gexf",
    "starwars-full-interactions.json",
]

Named = tuple[str, ns.Graph]


def ensembles(n: int, rng: np.random.Generator) -> Iterator[Named]:
    """A graph of each of the paper's ensembles, from anywhere on its grid."""

    def log_uniform(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    points = {
        "gnp": {"p": rng.uniform(0.01, 0.99)},
        "rgg": {"p": rng.uniform(0.01, 0.99)},
        "gnk": {"k": log_uniform(1, n - 1)},
        "ws": {"k": 8, "p": log_uniform(1e-4, 1)},
        "scm": {"k": 12, "gamma": rng.uniform(2.01, 6)},
        "pa": {"m": 2, "alpha": rng.uniform(-5, 5)},
    }
    for name, parameters in points.items():
        yield name, ns.sample(name, n=n, seed=int(rng.integers(2**31)), **parameters)


def structured(n: int, rng: np.random.Generator) -> Iterator[Named]:
    """Graphs with repeated or defective eigenvalues, and eigenvalues on DNB's cell edges."""

    def with_edges(graph: nx.Graph, most: int) -> nx.Graph:
        graph = nx.convert_node_labels_to_integers(graph)
        for _ in range(rng.integers(most + 1)):
            graph.add_edge(*rng.choice(len(graph), 2, replace=False).tolist())
        return graph

    seed = int(rng.integers(2**31))
    chains = nx.Graph()
    for u, v in nx.gnm_random_graph(n // 8, n // 4, seed=seed).edges:
        nx.add_path(chains, [u, *((u, v, step) for step in range(rng.integers(1, 7))), v])
    part = nx.gnm_random_graph(n // 2, n, seed=seed)
    mirrored = nx.disjoint_union(part, part)
    mirrored.add_edges_from((node, node + n // 2) for node in range(3))
    graphs = {
        "regular, or nearly": with_edges(nx.random_regular_graph(4, n, seed=seed), 3),
        "lattice, or nearly": with_edges(nx.grid_2d_graph(8, n // 8, periodic=seed % 2 == 0), 3),
        "bipartite, or nearly": with_edges(
            nx.bipartite.random_graph(n // 3, n - n // 3, 8 / n, seed=seed), 3
        ),
        "star-like": with_edges(nx.wheel_graph(n) if seed % 2 else nx.star_graph(n), n),
        "chain-rich": with_edges(chains, 1),
        "ring with chords": with_edges(nx.cycle_graph(n), 6),
        "cliques": with_edges(nx.ring_of_cliques(n // 4, 4), 5),
        "mirrored": mirrored,
        "disconnected": nx.disjoint_union(part, nx.powerlaw_cluster_graph(n // 2, 2, 0.5, seed)),
    }
    for name, graph in graphs.items():
        yield name, ns.Graph.from_edges(len(graph), *np.transpose(graph.edges))


def real() -> Iterator[Named]:
    """Real networks, and copies of them with a few edges moved."""
    for name in REAL if DATA.exists() else []:
        read = ns.read(DATA / "networks" / name, unweighted=True, directed=False)
        graph = ns.Graph.from_edges(read.n, *read.ends)
        yield "real", graph
        for seed in range(3):
            yield "real", ns.sample("rewire", graph=graph, share=0.02, seed=seed)


def graphs(rounds: int, large: int) -> Iterator[Named]:
    rng = np.random.default_rng(2027)
    yield from real()
    for n in np.geomspace(60, 250, rounds).astype(int).tolist():
        yield from ensembles(n, rng)
        yield from ensembles(n, rng)
        yield from structured(n, rng)
    for n in np.geomspace(500, 1000, large).astype(int).tolist():
        yield from ensembles(n, rng)
        yield from structured(500, rng)


def compare(graph: ns.Graph) -> dict[str, float]:
    """How the iteration fared on one graph, and how far its results are from LAPACK's."""
    core, answers, iterate = core_of(graph), [], iterating.checked_roots

    def recorded(*arguments: ns.Floats) -> ns.Array | None:
        answers.append(iterate(*arguments))
        return answers[-1]

    with (
        patch.object(solving, "ITERATED_SIZES", range(solving.ITERATED_SIZES.stop)),
        patch.object(iterating, "checked_roots", recorded),
    ):
        started = time.process_time()
        found = spectrum_of(core)
        seconds = time.process_time() - started
    row = {"n": graph.n, "iterated": bool(answers), "fell back": any(a is None for a in answers)}
    if not answers:
        return row
    with patch.object(solving, "ITERATED_SIZES", ()):
        started = time.process_time()
        expected = spectrum_of(core)
        row["speed-up"] = (time.process_time() - started) / seconds
    gaps = np.abs(found[:, None] / expected - 1)
    matching = scipy.optimize.linear_sum_assignment(np.sqrt(gaps))
    row["eigenvalue"] = gaps[matching].max()
    row["NBD"] = wasserstein(leading_eigenvalues(found), leading_eigenvalues(expected))
    row["DNB"] = np.linalg.norm(cumulative_spectrum(found) - cumulative_spectrum(expected))
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=125, help="sizes from 60 to 250 nodes")
    parser.add_argument("--large", type=int, default=12, help="sizes from 500 to 1,000 nodes")
    parser.add_argument("--rows", type=Path, help="write each graph's row to this CSV")
    given = parser.parse_args()
    rows = []
    with threadpool_limits(1):
        for kind, graph in graphs(given.rounds, given.large):
            with suppress(ns.Undefined):
                rows.append({"kind": kind, **compare(graph)})
    table = pd.DataFrame(rows)
    if given.rows:
        table.to_csv(given.rows, index=False)
    print("| Kind | Graphs | Iterated | Fell back | Worst eigenvalue | Worst NBD | Worst DNB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    totals = [("500 nodes or more", table[table.n >= 500]), ("All", table)]
    for kind, group in [*table.groupby("kind", sort=False), *totals]:
        counts = (len(group), group["iterated"].sum(), group["fell back"].sum())
        errors = group[["eigenvalue", "NBD", "DNB"]].max()
        cells = [kind, *(f"{count:,}" for count in counts), *(f"{error:.1g}" for error in errors)]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
