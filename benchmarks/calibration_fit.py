"""Does `fit` name the right model, cover its parameters, and know when none fits?

python benchmarks/calibration_fit.py [--trials N] [--seed N] [--jobs N] [--db STORE]

Test networks come from networkx wherever it has the generator. Each has its parameters drawn from
the model's plausible ranges, and is kept if its mean degree is within 4% of the case's. So they
share their samples, and few forests are grown, as for real networks of one size and density.
"""

import argparse
import logging
import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice
from tempfile import TemporaryDirectory
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from harness import DATA

import netspace as ns
from netspace.api.candidates import Matcher, candidates_for
from netspace.api.fit import Fitter, described, match_all
from netspace.api.simulations import feature_descriptors
from netspace.stats.significance import LEVEL

Truth = dict[str, Any]

NODES, DEGREES, SAMPLES = 200, (4, 8), 500


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def _parameters(family: str, degree: int, rng: np.random.Generator) -> Truth:
    """Written out, and not read from the ensembles, so that a fault in their ranges would show."""
    near, wide = (_log_uniform(rng, degree / factor, degree * factor) for factor in (1.3, 4))
    gamma = _log_uniform(rng, 2.1, 6)
    return {
        "gnk": {"k": near},
        "rgg": {"p": near / (NODES - 1)},
        "ws": {"k": degree, "p": _log_uniform(rng, 1e-3, 1)},
        "pa": {"m": degree // 2, "alpha": rng.uniform(0, 2)},
        "holme-kim": {"m": degree // 2, "triads": rng.random()},
        "duplication": {"keep": rng.uniform(0, 0.8)},
        "planted": {"k": near, "blocks": int(rng.integers(2, 9)), "mixing": rng.uniform(0, 0.5)},
        "geometric": {"k": near, "dimensions": int(rng.integers(2, 7))},
        "scm": {"k": wide, "gamma": gamma},
        "hyperbolic": {"k": wide, "gamma": gamma, "temperature": rng.uniform(0, 0.9)},
    }[family]


def _planted(seed: int, k: float, blocks: int, mixing: float) -> nx.Graph:
    sizes = [len(part) for part in np.array_split(range(NODES), blocks)]
    within = sum(math.comb(size, 2) for size in sizes)
    between, edges = math.comb(NODES, 2) - within, NODES * k / 2
    chances = (1 - mixing) * edges / within, mixing * edges / between
    return nx.random_partition_graph(sizes, *chances, seed=seed)


GENERATORS: dict[str, Callable[..., nx.Graph]] = {
    "gnk": lambda seed, k: nx.fast_gnp_random_graph(NODES, k / (NODES - 1), seed=seed),
    "ws": lambda seed, k, p: nx.watts_strogatz_graph(NODES, k, p, seed=seed),
    "holme-kim": lambda seed, m, triads: nx.powerlaw_cluster_graph(NODES, m, triads, seed=seed),
    "duplication": lambda seed, keep: nx.duplication_divergence_graph(NODES, keep, seed=seed),
    "planted": _planted,
}
"""networkx's geometric graphs are not on a torus, and its attachment is only linear."""
FAMILIES = [*GENERATORS, "pa", "rgg", "geometric", "scm", "hyperbolic"]


def _network(family: str, degree: int, rng: np.random.Generator) -> tuple[ns.Graph, Truth]:
    while True:
        truth, seed = _parameters(family, degree, rng), int(rng.integers(2**31))
        if family == "duplication" and truth["keep"] < 0.05:  # networkx would take very long
            continue
        if family in GENERATORS:
            graph = ns.as_graph(GENERATORS[family](seed, **truth)).with_attributes({})
        else:
            graph = ns.sample(family, n=NODES, seed=seed, **truth)
        if _has_degree(graph, degree):
            return graph, truth


def _has_degree(graph: ns.Graph, degree: int) -> bool:
    return abs(math.log(max(2 * graph.m, 1) / NODES / degree)) < 0.04


def _is_distinct(family: str, truth: Truth) -> bool:
    """Whether these parameters lie away from those at which a family turns into another."""
    if family == "planted":  # above the Kesten-Stigum threshold, below which it looks like gnk
        signal = 1 - truth["mixing"] / (1 - 1 / truth["blocks"])
        return bool(truth["k"] * signal**2 > 1)
    if family == "holme-kim":  # without triads it is pa
        return bool(truth["triads"] > 0.1)
    if family == "pa":  # linear, it is holme-kim without triads
        return bool(abs(truth["alpha"] - 1) > 0.2)
    if family == "hyperbolic":  # hot, it nears scm
        return bool(truth["temperature"] < 0.8)
    return True


class SharedFitters:
    """`ns.fit`, with one `Fitter` for all the networks whose samples are the same."""

    def __init__(self, runner: ns.Runner, seed: int) -> None:
        self._runner, self._seed, self._descriptors = runner, seed, feature_descriptors(None)
        self._by_edges: dict[int, Fitter] = {}
        self._by_points: dict[tuple[str, ...], Fitter] = {}

    def fit(self, graph: ns.Graph) -> ns.Fit:
        network = described(self._runner, graph, self._descriptors)
        if graph.m not in self._by_edges:
            matcher = Matcher(self._runner, graph, SAMPLES, self._seed)
            # Among networks of nearly one density, only these models' samples can differ.
            coarse = match_all(matcher, candidates_for(["ws", "pa", "holme-kim"], graph))
            key = tuple(each.point.key for each in coarse.values())
            if key not in self._by_points:
                matches = match_all(matcher, candidates_for(None, graph))
                fitter = Fitter(self._runner, matches, self._descriptors, network, self._seed)
                self._by_points[key] = fitter
            self._by_edges[graph.m] = self._by_points[key]
        return self._by_edges[graph.m].fit(network)


def _study(trials: int, seed: int, runner: ns.Runner) -> None:
    networks, intervals = [], []
    for degree in DEGREES:
        fitters = SharedFitters(runner, seed)
        for number, family in enumerate(FAMILIES):
            rng = np.random.default_rng([seed, degree, number])
            for _ in range(trials // len(DEGREES)):
                graph, truth = _network(family, degree, rng)
                found = fitters.fit(graph)
                networks.append(_verdict(found, family, truth) | {"degree": degree})
                intervals += [row | {"degree": degree} for row in _intervals(found, family, truth)]
    assert ns.fit(graph, seed=seed).models.equals(found.models), "sharing must change nothing"
    _report(pd.DataFrame(networks), pd.DataFrame(intervals))
    _report_special(fitters, trials, seed)


def _report_special(fitters: SharedFitters, trials: int, seed: int) -> None:
    """Networks of mean degree 8 at the very end of a range, or made by another convention."""
    cases = {
        "`barabasi_albert_graph`": partial(nx.barabasi_albert_graph, NODES, 4),
        "`random_geometric_graph`": partial(nx.random_geometric_graph, NODES, 0.119),
        "`geometric_soft_configuration_graph`": partial(
            nx.geometric_soft_configuration_graph, n=NODES, beta=2.5, gamma=3, mean_degree=8.5
        ),
        "`watts_strogatz_graph`, p = 1": partial(nx.watts_strogatz_graph, NODES, 8, 1),
        "`powerlaw_cluster_graph`, p = 1": partial(nx.powerlaw_cluster_graph, NODES, 4, 1),
        "`gnm_random_graph`": partial(nx.gnm_random_graph, NODES, 4 * NODES),
    }
    rows = []
    for name, generator in cases.items():
        drawn = (ns.as_graph(generator(seed=each)) for each in count(seed))
        graphs = islice((graph for graph in drawn if _has_degree(graph, 8)), trials)
        tables = pd.concat(fitters.fit(graph.with_attributes({})).models for graph in graphs)
        means = tables.assign(rejected=tables["fit_p_value"] <= LEVEL).groupby("model")
        for model, row in (
            means[["probability", "rejected"]].mean().nlargest(2, "probability").iterrows()
        ):
            rows.append([name, f"`{model}`", *row])
    _print("Generator | Model | Mean probability | Rejected", rows)


def _verdict(found: ns.Fit, family: str, truth: Truth) -> dict[str, Any]:
    table = found.models.set_index("model")
    rejected = table["fit_p_value"] <= LEVEL
    return {
        "family": family,
        "distinct": _is_distinct(family, truth),
        "stated": table["probability"].iloc[0],
        "right": table.index[0] == family,
        "rejected": rejected[family],
        # A model's test does not depend on the other candidates.
        "none": rejected.drop(family).all(),
    }


def _intervals(found: ns.Fit, family: str, truth: Truth) -> Iterator[dict[str, Any]]:
    for row in found.parameters[found.parameters["model"] == family].itertuples():
        value, width = truth[row.parameter], np.nan
        if row.range == "matched" and isinstance(value, int):
            continue
        # Of those that set the density, only this one has a range that means anything.
        tried = "lin:0:1" if row.parameter == "keep" else row.range
        if tried != "matched":
            scale, low, high = tried.split(":")
            scaled = np.log if scale == "log" else np.asarray
            width = np.ptp(scaled([row.low, row.high])) / np.ptp(scaled([float(low), float(high)]))
        covered = row.low <= value <= row.high
        name = f"`{family}` {row.parameter}"
        yield {"name": name, "covered": covered, "width": width}


def _print(header: str, rows: list[list[Any]]) -> None:
    print(f"\n| {header} |\n|{'---|' * (header.count('|') + 1)}")
    for row in rows:
        cells = (f"{cell:.1%}" if isinstance(cell, float) else str(cell) for cell in row)
        print("|", " | ".join(cells).replace("nan%", ""), "|", flush=True)


def _totals(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    by_degree = [(f"All of mean degree {degree}", rows) for degree, rows in table.groupby("degree")]
    return [*by_degree, ("All", table)]


def _report(networks: pd.DataFrame, intervals: pd.DataFrame) -> None:
    families = [(f"`{name}`", rows) for name, rows in networks.groupby("family")]
    _print(
        "Family | Networks | Named | Named, if distinct | Rejected | None fits without it",
        [
            [
                name,
                len(rows),
                rows["right"].mean(),
                rows["right"][rows["distinct"]].mean(),
                rows["rejected"].mean(),
                # gnk is a special case of planted, which rightly fits it.
                rows["none"][rows["distinct"] & (rows["family"] != "gnk")].mean(),
            ]
            for name, rows in [*families, *_totals(networks)]
        ],
    )
    bins = networks.groupby(pd.cut(networks["stated"], [0, 0.7, 0.9, 0.99, 1]), observed=True)
    _print(
        "Winner's probability | Networks | Stated | Right",
        [
            [f"{ends.left:.0%} to {ends.right:.0%}", len(rows), *rows[["stated", "right"]].mean()]
            for ends, rows in bins
        ],
    )
    _print(
        "Parameter | Covered | Width over range",
        [
            [name, rows["covered"].mean(), rows["width"].mean()]
            for name, rows in [*intervals.groupby("name"), *_totals(intervals)]
        ],
    )


def main(
    trials: int = 100, db: str | None = None, seed: int = 16180, jobs: int | None = None
) -> None:
    """Print the tables of docs/evidence/calibration.md, from this many networks of each family."""
    logging.getLogger("netspace").setLevel(logging.ERROR)
    with TemporaryDirectory() as folder, ns.Runner(db or f"{folder}/fit.db", jobs) as runner:
        _study(trials, seed, runner)
    if (power_grid := DATA / "networks" / "power.gml").exists():
        print(f"\nThe power grid: {ns.fit(power_grid, seed=seed, db=db, jobs=jobs)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, kind in {"--trials": int, "--seed": int, "--jobs": int, "--db": str}.items():
        parser.add_argument(flag, type=kind, default=argparse.SUPPRESS)
    main(**vars(parser.parse_args()))
