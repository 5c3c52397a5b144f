"""How often are changes found where there are none, and where there are? Prints the docs' tables.

python benchmarks/calibration_changes.py [--trials N] [--seed N]

If ruptures is installed, its kernel method runs on the same matrices.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from scipy.special import expit

import netspace as ns

Course = Callable[[ns.Floats, ns.Floats, ns.Floats, np.random.Generator], ns.Floats]
"""From time (a column, 0 to 1) and two laws to each window's probability for each node pair."""
Intervals = Callable[[int, np.random.Generator], ns.Floats]
Method = Callable[[pd.DataFrame], list[int]]

TOLERANCE = 2


def blend(share: Callable[[ns.Floats], ns.Floats]) -> Course:
    return lambda time, old, new, _: old + (new - old) * share(time)


def wander(time: ns.Floats, old: ns.Floats, _: ns.Floats, rng: np.random.Generator) -> ns.Floats:
    walk = rng.normal(scale=0.15, size=(len(time), len(old))).cumsum(axis=0)
    return np.asarray(expit(np.log(old + 0.01) + walk))


def switch(time: ns.Floats, old: ns.Floats, new: ns.Floats, rng: np.random.Generator) -> ns.Floats:
    """From 40% of the way on, a third of the node pairs follow a new law."""
    return np.where((time >= 0.4) & (rng.random(len(old)) < 1 / 3), new, old)


STEADY = blend(np.zeros_like)
LINEAR = blend(lambda time: time)


@dataclass(frozen=True)
class Series:
    """Each node pair keeps its state with the probability `persistence`, or is drawn anew."""

    course: Course = STEADY
    persistence: float = 0.0
    windows: int = 80
    nodes: int = 50
    empty: float = 0.0
    law: tuple[float, float] = 0.4, 3
    """The pairs' probabilities follow this beta distribution."""
    metric: str = "jaccard"
    intervals: Intervals | None = None
    """The times between uneven snapshots. `persistence` is then that over a time of 1."""

    @property
    def time(self) -> ns.Floats:
        return np.linspace(0, 1, self.windows)[:, None]

    def matrix(self, rng: np.random.Generator) -> pd.DataFrame:
        old, new = rng.beta(*self.law, size=(2, self.nodes * (self.nodes - 1) // 2))
        chances = self.course(self.time, old, new, rng)
        edges = rng.random(chances.shape) < chances
        intervals = self.intervals(self.windows, rng) if self.intervals else np.ones(self.windows)
        for window in range(1, self.windows):
            kept = rng.random(len(old)) < self.persistence ** intervals[window]
            edges[window, kept] = edges[window - 1, kept]
        present = np.flatnonzero(rng.random(self.windows) >= self.empty)
        times = intervals.cumsum()[present] if self.intervals else present
        return pd.DataFrame(_distances(edges[present], self.metric), times, times)


def at_random(count: int, rng: np.random.Generator) -> ns.Floats:
    return rng.exponential(size=count)


def one_long(count: int, _: np.random.Generator) -> ns.Floats:
    return np.where(np.arange(count) == count // 2, 5.5, 1)


def closer_later(count: int, _: np.random.Generator) -> ns.Floats:
    return np.where(np.arange(count) < count // 2, 3, 0.25)


def _distances(edges: ns.Array, metric: str) -> ns.Floats:
    """JAC, HAM, or the difference in size or its square, without building graphs."""
    if metric in ("size", "squared size"):
        differences = np.asarray(squareform(pdist(edges.sum(axis=1, keepdims=True))))
        return differences if metric == "size" else differences**2
    rows = edges.astype(np.float32)
    shared = (rows @ rows.T).astype(float)
    differing = shared.diagonal() + shared.diagonal()[:, None] - 2 * shared
    return np.asarray(
        differing / (differing + shared).clip(1) if metric == "jaccard" else differing
    )


WITHOUT_CHANGE = {
    "steady": Series(),
    "linear drift": Series(LINEAR),
    "S-shaped drift": Series(blend(lambda time: expit(8 * (time - 0.45)))),
    "random drift": Series(wander),
    "size grows fivefold": Series(lambda time, old, *_: old * (0.25 + time)),
    "size varies at random": Series(
        lambda time, old, _, rng: old * rng.uniform(0.4, 1.2, time.shape)
    ),
    "5 smooth cycles": Series(blend(lambda time: np.sin(5 * np.pi * time) ** 2)),
    "4 days and nights": Series(blend(lambda time: np.floor(7.99 * time) % 2)),
    "drift, 30% of windows empty": Series(LINEAR, empty=0.3),
    "drift, 10 windows": Series(LINEAR, windows=10),
    "drift, 25 windows": Series(LINEAR, windows=25),
    "3 smooth cycles, 400 windows": Series(
        blend(lambda time: np.sin(3 * np.pi * time) ** 2), windows=400, nodes=30
    ),
    "12 nodes": Series(nodes=12),
    "drift, by HAM": Series(LINEAR, metric="hamming"),
    "steady, by size alone": Series(metric="size"),
    "steady, by the square of that": Series(metric="squared size"),
    "intervals at random": Series(intervals=at_random),
    "one long interval": Series(intervals=one_long),
    "intervals shrink twelvefold": Series(intervals=closer_later),
}
WITH_CHANGE = {
    "80 windows, 50 nodes": Series(switch),
    "40 windows": Series(switch, windows=40),
    "20 windows": Series(switch, windows=20),
    "30 nodes": Series(switch, nodes=30),
    "100 nodes, 40 windows": Series(switch, nodes=100, windows=40),
    "more even probabilities": Series(switch, law=(1, 7)),
    "30% of windows empty": Series(switch, empty=0.3),
    "intervals at random": Series(switch, intervals=at_random),
}


def by_netspace(matrix: pd.DataFrame) -> list[int]:
    return list(ns.find_changes(matrix)["window"])


def by_ruptures(penalty: float) -> Method:
    """Its penalty counts in units of the noise, which is half the distance between neighbours."""
    ruptures = import_module("ruptures")

    def method(matrix: pd.DataFrame) -> list[int]:
        cells = matrix.to_numpy()
        centring = np.eye(len(cells)) - 1 / len(cells)
        values, vectors = np.linalg.eigh(-centring @ cells @ centring / 2)
        points = np.ascontiguousarray(vectors * np.sqrt(values.clip(0)))
        search = ruptures.KernelCPD("linear", min_size=3).fit(points)
        steps = cells.diagonal(1)
        ends = search.predict(pen=penalty * (np.median(steps) or steps.mean() or 1) / 2)
        return list(matrix.index[ends[:-1]] if matrix.index.dtype.kind == "i" else ends[:-1])

    return method


@cache
def _fair_penalty() -> float:
    """The least that gives ruptures at most 5% false alarms on steady, independent series."""
    rng = np.random.default_rng(0)
    matrices = [Series().matrix(rng) for _ in range(40)]
    return next(
        float(penalty)
        for penalty in np.arange(1.1, 10, 0.1).tolist()
        if np.mean([bool(by_ruptures(penalty)(matrix)) for matrix in matrices]) <= 0.05
    )


def rates(series: Series, methods: list[Method], trials: int, seed: int) -> list[str]:
    """For each method, how often it finds anything or, if there is a change, finds that."""
    truth = np.argmax(series.time >= 0.4)
    rng = np.random.default_rng([seed, series.windows, series.nodes])
    hits = np.zeros(len(methods))
    for _ in range(trials):
        matrix = series.matrix(rng)
        for column, method in enumerate(methods):
            found = method(matrix)
            if series.course is switch:
                found = [window for window in found if abs(window - truth) <= TOLERANCE]
            hits[column] += bool(found)
    return [f"{count / trials:.0%}" for count in hits]


def lines(cases: dict[str, Series], heading: str, trials: int, seed: int) -> Iterator[list[str]]:
    methods: dict[str, Method] = {"netspace": by_netspace}
    if find_spec("ruptures"):
        methods["ruptures"] = by_ruptures(_fair_penalty())
    shares = (0, 0.5, 0.8) if cases is WITH_CHANGE else (0, 0.5, 0.8, 0.98)
    yield [heading, *(f"{' / '.join(methods)}, {share:.0%} persist" for share in shares)]
    yield ["---"] * (1 + len(shares))
    for title, series in cases.items():
        variants = (replace(series, persistence=share) for share in shares)
        cells = (rates(variant, list(methods.values()), trials, seed) for variant in variants)
        yield [title, *map(" / ".join, cells)]


def main(trials: int = 100, seed: int = 2027) -> None:
    for heading, cases in (("False alarms", WITHOUT_CHANGE), ("Found", WITH_CHANGE)):
        for cells in lines(cases, heading, trials, seed):
            print("|", " | ".join(cells), "|", flush=True)
        print()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seed", type=int, default=2027)
    main(**vars(parser.parse_args()))
