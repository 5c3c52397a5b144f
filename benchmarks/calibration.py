"""Do intervals cover, and do p-values hold their level? Prints the tables that the docs show.

python benchmarks/calibration.py STUDY [--trials N] [--db STORE]

The studies are coverage, outliers, between, null, regression, changes, choose and fit.
"""

import argparse
import logging
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

import netspace as ns
from netspace.api.sweep import SweepPlan, pairs_needed
from netspace.store.results import RunningSummary

Model = tuple[str, dict[str, Any]]
Lines = Iterator[dict[str, Any]]

LEVEL = 0.05
POPULATION_PAIRS, TRIALS_AT_ONCE = 15_000, 100
SWEEPS: dict[str, dict[str, Any]] = {
    "independent, 100 pairs": {},
    "pooled, 100 pairs": {"design": "pooled", "pairs": 100},
    "pooled, 600 pairs": {"design": "pooled"},
    "precision 0.02": {"precision": 0.02},
    "pooled, precision 0.02": {"design": "pooled", "precision": 0.02},
}


def models(n: int, k: int) -> list[Model]:
    return [
        ("gnp", {"n": n, "p": 0.2}),
        ("ws", {"n": n, "k": k, "p": 0.1}),
        ("pa", {"n": n, "m": 2, "alpha": 1}),
    ]


def coverage(trials: int, db: str | None) -> Lines:
    for model in models(50, 8):
        yield from _coverage(model, None, "pooled", SWEEPS, trials, db)


def outliers(trials: int, db: str | None) -> Lines:
    """Distances whose mean hangs on rare pairs: one in 500 is not 0, or a few lie far out."""
    precisions = {f"precision {each}": {"precision": each} for each in (0.1, 0.05, 0.02)}
    for model, distance in (
        (("ws", {"n": 30, "k": 4, "p": 2e-5}), "HAM"),
        (("gnp", {"n": 12, "p": 0.5}), "LSD"),
        (("gnp", {"n": 30, "p": 0.3}), "LSD"),
    ):
        sweeps = {"100 pairs": {}, **precisions}
        yield from _coverage(model, distance, "independent", sweeps, trials, db)


def _coverage(
    model: Model,
    distance: str | None,
    design: str,
    sweeps: dict[str, dict[str, Any]],
    trials: int,
    db: str | None,
) -> Lines:
    """Trials draw their blocks from one long sweep, whose mean is the truth."""
    rng, (name, parameters) = np.random.default_rng(0), model
    long = {"distances": distance, "design": design, "pairs": POPULATION_PAIRS}
    population = ns.sweep(name, **parameters, **long, raw=True, db=db, jobs=0)
    population = population.pivot(index="pair", columns="distance", values="value")
    for title, options in sweeps.items():
        plan = SweepPlan(name, **parameters, **options)
        covered, reached = {}, {}
        for label, values in population.items():
            blocks = values.to_numpy().reshape(-1, plan.design.block)
            runs = pd.concat(_sweeps(plan, blocks, rng) for _ in range(trials // TRIALS_AT_ONCE))
            covered[label] = ((runs["mean"] - values.mean()).abs() <= 1.96 * runs["sem"]).mean()
            reached[label] = (runs["sem"] <= (plan.precision or 0) * runs["mean"]).mean()
        line = {"ensemble": name, "sweep": title, "covered": _spread(covered, min)}
        yield line | {"precision reached": _spread(reached, min) if plan.precision else ""}


def _sweeps(plan: SweepPlan, blocks: ns.Floats, rng: np.random.Generator) -> pd.DataFrame:
    """A summary row for each trial, by the sweep's own rule and statistics."""
    tally, size = RunningSummary(TRIALS_AT_ONCE), plan.design.block

    def add(counts: ns.Ints) -> pd.DataFrame:
        if counts.any():
            drawn = blocks[rng.integers(len(blocks), size=(TRIALS_AT_ONCE, counts.max() // size))]
            cells = drawn.reshape(TRIALS_AT_ONCE, -1).T
            tally.add(np.where(np.arange(len(cells))[:, None] < counts, cells, np.nan), size)
        return pd.DataFrame(tally.statistics())

    counts = np.full(TRIALS_AT_ONCE, plan.first_pairs)
    summary = add(counts)
    while plan.precision:
        needed = pairs_needed(plan, plan.precision, summary, counts)
        if np.array_equal(needed, counts):
            break
        summary, counts = add(needed - counts), needed
    return summary


def _spread(rates: dict[Any, float], worst: Callable[..., Any]) -> str:
    label = worst(rates, key=rates.get)
    return f"{np.mean(list(rates.values())):.1%} ({label} {rates[label]:.1%})"


def _false_alarms(title: str, trial: Callable[[int], pd.DataFrame], trials: int) -> dict[str, Any]:
    tables = pd.concat([trial(seed) for seed in range(trials)], keys=range(trials))
    tested = tables.dropna(subset="p_value")
    rates = (tested["p_value"] <= LEVEL).groupby(tested["distance"]).mean()
    family = (tables["p_adjusted"] <= LEVEL).groupby(level=0).any().mean()
    return {"case": title, "p_value": _spread(dict(rates), max), "any p_adjusted": f"{family:.1%}"}


def _graphs(model: Model, seed: int, count: int) -> list[ns.Graph]:
    return [ns.sample(model[0], **model[1], seed=seed, index=i) for i in range(count)]


def _weighted(graph: ns.Graph, rng: np.random.Generator) -> ns.Graph:
    return graph.with_edges(*graph.ends, rng.lognormal(size=graph.m))


def between(trials: int, db: str | None) -> Lines:
    """Each trial is a whole run of `ns.between` on two sides that follow one law."""
    test = partial(ns.between, samples=7, permutations=199, jobs=0, db=db)
    few = ["JAC", "DJS", "POR", "REP", "LSD"]
    sparse: Model = "gnk", {"n": 30, "k": 4}
    tied: Model = "ws", {"n": 12, "k": 4, "p": 0.05}

    def with_itself(model: Model, distances: list[str] | None, seed: int) -> pd.DataFrame:
        return test(model, model, distances, seed=seed)

    def against_data(seed: int) -> pd.DataFrame:
        return test(tied, _graphs(tied, trials + seed, 12), few, seed=seed)

    def paired(seed: int) -> pd.DataFrame:
        subjects = list(enumerate(_graphs(sparse, seed, 10)))
        scan = partial(ns.sample, "rewire", share=0.1, keep_degrees=False, seed=seed)
        a, b = ([scan(graph=it, index=2 * i + visit) for i, it in subjects] for visit in (0, 1))
        return test(a, b, few, paired=True, seed=seed)

    def along_range(seed: int) -> pd.DataFrame:
        alike = "gnk", {"n": 30, "k": [4 + step * 1e-6 for step in range(1, 9)]}
        return test(sparse, alike, ["JAC", "DJS"], permutations=999, seed=seed)

    def one_weighted(seed: int) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        weighted = [_weighted(graph, rng) for graph in _graphs(sparse, seed, 7)]
        return test(sparse, weighted, few, seed=seed)

    cases = {model[0]: partial(with_itself, model, None) for model in models(30, 4)}
    extras: dict[str, Callable[[int], pd.DataFrame]] = {
        "often disconnected": partial(with_itself, sparse, few),
        "a model against data, with ties": against_data,
        "paired": paired,
        "a range of 8 points": along_range,
        "only one side weighted": one_weighted,
    }
    for title, trial in (cases | extras).items():
        yield _false_alarms(title, trial, trials)


def null(trials: int, db: str | None) -> Lines:
    """Each trial is a whole run of `ns.against_null` on two independent graphs, tails in turn."""

    def trial(source: Model, model: Any, weights: bool, distances: Any, seed: int) -> pd.DataFrame:
        g, h = _graphs(source, seed, 2)
        if weights:
            rng = np.random.default_rng([seed, 2])
            g, h = _weighted(g, rng), _weighted(h, rng)
        tail: Any = "upper" if seed % 2 else "lower"
        return ns.against_null(
            g, h, model, distances, samples=19, tail=tail, seed=seed, jobs=0, db=db
        )

    for model in models(30, 4):
        yield _false_alarms(model[0], partial(trial, model, model, False, None), trials)
    few, gnp = ["JAC", "FRO", "DJS", "POR", "REP", "LSD"], models(30, 4)[0]
    for fitted, weights in (
        ("gnm", True),
        ("gnp", True),
        ("rewire", False),
        ("rewire share=0.2", False),
    ):
        title = f"{'weighted ' * weights}gnp, fitted {fitted}"
        yield _false_alarms(title, partial(trial, gnp, fitted, weights, few), trials)


def main() -> None:
    studies = {
        "coverage": (coverage, 2_000),
        "outliers": (outliers, 1_000),
        "between": (between, 200),
        "null": (null, 200),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    in_own_files = ["regression", "changes", "choose", "fit"]
    parser.add_argument("study", choices=[*studies, *in_own_files])
    parser.add_argument("--trials", type=int)
    parser.add_argument("--db")
    arguments = parser.parse_args()
    logging.getLogger("netspace").setLevel(logging.ERROR)
    if arguments.study in in_own_files:
        given = {"trials": arguments.trials, "db": arguments.study == "fit" and arguments.db}
        module = import_module(f"calibration_{arguments.study}")
        module.main(**{name: value for name, value in given.items() if value})
        return
    study, trials = studies[arguments.study]
    for i, line in enumerate(study(arguments.trials or trials, arguments.db)):
        for cells in [line, ["---"] * len(line)] * (i == 0) + [line.values()]:
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
