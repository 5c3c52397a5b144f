"""Do `regress` and a cohort's `explain` hold their level? Prints the table that the docs show.

python benchmarks/calibration_regression.py [--trials N] [--case WORD]

Each trial is a whole run on a new cohort of graphs, in which `x` has no effect.
"""

import argparse
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

import netspace as ns

PERMUTATIONS = 199
NODES = 16
SOURCES, TARGETS = np.triu_indices(NODES, 1)
EDGES = len(SOURCES)
DISTANCES = ["FRO", "HAM", "COR"]
LEVELS = ["nodes", "edges", "subnetworks"]
COLUMNS = ["regress", "pairs", "spread", *LEVELS]
TRIALS = 100

Generator = np.random.Generator


@dataclass(frozen=True)
class Cohort:
    """How each graph's weights depart from the usual ones, and the table."""

    departures: ns.Floats
    columns: dict[str, Any]
    options: dict[str, Any] = field(default_factory=dict)
    equal_spread: bool = True


def noise(rng: Generator, rows: int) -> ns.Floats:
    """Skewed, and correlated among the edges of a node, as a connectome's is."""
    by_node = rng.normal(size=(rows, NODES))
    skewed = (rng.gamma(4, size=(rows, EDGES)) - 4) / 2
    return skewed + 0.4 * (by_node[:, SOURCES] + by_node[:, TARGETS])


def effect(rng: Generator, column: ns.Array) -> ns.Floats:
    return np.outer(column, rng.normal(size=EDGES))


def confounded(rng: Generator) -> Cohort:
    x = np.repeat([0, 1], 20)
    age, sex = x + rng.normal(size=40), rng.random(40) < 0.25 + 0.5 * x
    departures = noise(rng, 40) + effect(rng, age) + effect(rng, sex)
    return Cohort(departures, {"x": x, "age": age, "sex": sex}, {"adjust": "age,sex"})


def number(rng: Generator) -> Cohort:
    age = rng.normal(size=40)
    columns = {"x": age + rng.exponential(size=40), "age": age}
    return Cohort(noise(rng, 40) + effect(rng, age), columns, {"adjust": "age"})


def curved(share: float) -> Callable[[Generator], Cohort]:
    """The groups differ in age, which bends this share of the edges."""

    def cohort(rng: Generator) -> Cohort:
        x = np.repeat([0, 1], 20)
        age = np.where(x, rng.uniform(-1, 1, 40), rng.uniform(-2, 2, 40))
        bent = rng.permutation(EDGES) < share * EDGES
        departures = noise(rng, 40) + bent * effect(rng, age**2)
        return Cohort(departures, {"x": x, "age": age}, {"adjust": "age"}, equal_spread=False)

    return cohort


def groups(sizes: list[int], spreads: list[float]) -> Callable[[Generator], Cohort]:
    def cohort(rng: Generator) -> Cohort:
        departures = noise(rng, sum(sizes)) * np.repeat(spreads, sizes)[:, None]
        x = np.repeat(list("abc")[: len(sizes)], sizes)
        return Cohort(departures, {"x": x}, equal_spread=len(set(spreads)) == 1)

    return cohort


def between_subjects(rng: Generator) -> Cohort:
    """The smaller group also has fewer graphs a subject."""
    x = np.repeat([0, 1], [14, 8])
    who = np.repeat(np.arange(22), rng.integers(1, 3, size=22) + 2 * (1 - x))
    departures = noise(rng, 22)[who] + noise(rng, len(who))
    return Cohort(departures, {"x": x[who], "who": who}, {"subject": "who"})


def within_subjects(rng: Generator) -> Cohort:
    """Two visits, with more motion at the second, and a fifth of the graphs missing."""
    kept = np.sort(rng.permutation(40)[:32])
    who, x = np.divmod(kept, 2)
    motion = x + rng.normal(size=32)
    departures = 2 * noise(rng, 20)[who] + noise(rng, 32) + effect(rng, motion)
    options = {"subject": "who", "adjust": "motion"}
    return Cohort(departures, {"x": x, "who": who, "motion": motion}, options)


def own_trends(rng: Generator) -> Cohort:
    """Each subject drifts in a direction of its own, and the mean drift is none."""
    who, x = np.divmod(np.arange(48), 4)
    departures = noise(rng, 12)[who] + 0.5 * x[:, None] * noise(rng, 12)[who] + noise(rng, 48)
    return Cohort(departures, {"x": x, "who": who}, {"subject": "who", "numeric": "x"})


CASES = {
    "confounded with age and sex": confounded,
    "a number, confounded with age": number,
    "confounded with age, whose effect is curved": curved(1),
    "the same, curved on a tenth of the edges": curved(0.1),
    "groups of 8 and 32": groups([8, 32], [1, 1]),
    "the same, the small one twice as varied": groups([8, 32], [2, 1]),
    "groups of 6, 12 and 24, the smallest twice as varied": groups([6, 12, 24], [2, 1, 1]),
    "between subjects with 1 to 4 graphs": between_subjects,
    "within subjects, confounded, with gaps": within_subjects,
    "within subjects that each have a trend": own_trends,
}


def alarms(case: Callable[[Generator], Cohort], rng: Generator, seed: int) -> dict[str, bool]:
    """Whether each test finds anything. One that does not apply is absent."""
    cohort = case(rng)
    weights = rng.uniform(20, 40, EDGES) + cohort.departures
    graphs = [ns.Graph.from_edges(NODES, SOURCES, TARGETS, row) for row in weights]
    data = ns.Dataset(graphs).with_columns(cohort.columns)
    shared = {"by": "x", "permutations": PERMUTATIONS, "seed": seed, **cohort.options}
    # To any distance but the Euclidean one, a noisier group also lies elsewhere.
    distances = DISTANCES if cohort.equal_spread else ["FRO"]
    table = ns.regress(data, distances=distances, jobs=0, **shared)
    found = {"regress": table.loc[table["term"] == "x", "p_adjusted"].min()}
    if cohort.equal_spread:
        found["spread"] = table.loc[table["distance"] == "FRO", "spread_p"].iloc[0]
    found["pairs"] = table.loc[table["term"].str.contains(" vs "), "p_adjusted"].min()
    for level in LEVELS:
        rows = ns.explain_cohort(data, level=level, trust_labels=True, **shared)
        found[level] = rows["p_adjusted"].min()
    return {name: p <= ns.LEVEL for name, p in found.items() if name in LEVELS or not np.isnan(p)}


def just_density(rng: Generator, seed: int) -> dict[str, bool]:
    """Random graphs whose two groups differ in nothing but their density."""
    x = np.repeat([0, 1], 15)
    chances = rng.normal(0.15 + 0.1 * x, 0.03).clip(0.05)
    graphs = [ns.sample("gnp", n=40, p=p, seed=seed, index=i) for i, p in enumerate(chances)]
    data = ns.Dataset(graphs).with_columns({"x": x})
    table = ns.regress(
        data,
        None,
        "POR,DJS",
        by="x",
        adjust="density",
        permutations=PERMUTATIONS,
        seed=seed,
        jobs=0,
    )
    return {"regress": table["p_adjusted"].iloc[0] <= ns.LEVEL}


def lines(trials: int, word: str = "") -> Iterator[list[str]]:
    studies = {title: partial(alarms, case) for title, case in CASES.items()}
    for title, trial in (studies | {"gnp, confounded with density": just_density}).items():
        if word in title:
            runs = [trial(np.random.default_rng([seed, 1]), seed) for seed in range(trials)]
            rates = pd.DataFrame(runs).mean().map("{:.1%}".format)
            yield [title, *(rates.get(name, "") for name in COLUMNS)]


def main(trials: int = TRIALS, word: str = "") -> None:
    logging.getLogger("netspace").setLevel(logging.ERROR)
    headings = ["case", *COLUMNS]
    for cells in chain([headings, ["---"] * len(headings)], lines(trials, word)):
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=TRIALS)
    parser.add_argument("--case", default="", help="Only the cases whose titles have this.")
    arguments = parser.parse_args()
    main(arguments.trials, arguments.case)
