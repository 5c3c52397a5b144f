"""`regress` and a cohort's `explain`, in CPU time on one thread.

python benchmarks/cohorts.py
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import DATA, Row, ask_peer
from threadpoolctl import threadpool_limits

import netspace as ns

_PERMUTATIONS = 5_000
# Each has its graphs to keep, its two groups, its covariates and the peer's permutations.
_STUDIES = {
    "adhd": ((), "Group", "Sex,Age", 100),
    "mice": ("genotype=B6,BTBR", "genotype", "sex", 2),
}


def _seconds(work: Callable[[], Any]) -> float:
    with threadpool_limits(1):
        started = time.process_time()
        work()
        return time.process_time() - started


def _cohort(name: str) -> ns.Dataset:
    folder = DATA / "cohorts" / name
    return ns.load_dataset(next(folder.glob("*.xz")), next(folder.glob("participants.*")))


def _against_bctpy(name: str, whole: ns.Dataset) -> Row:
    where, by, adjust, peer_permutations = _STUDIES[name]
    data = ns.load_dataset(whole, where=where)
    test = partial(ns.explain, data, by=by, adjust=adjust, level="subnetworks")
    seconds = _seconds(partial(test, permutations=_PERMUTATIONS)) / _PERMUTATIONS
    with tempfile.TemporaryDirectory() as folder:
        file, groups = Path(folder, "cohort.npz"), data.column(by).to_numpy()
        np.savez(
            file, matrices=[graph.dense() for graph in data.values()], first=groups == groups[0]
        )
        theirs = ask_peer("bctpy_peer.py", file, peer_permutations, one_core=True)
    what = "Subnetworks with covariates, a permutation"
    return Row(what, f"{name}, {len(data)} graphs", "Python", seconds, "bctpy", theirs)


def _many_graphs(count: int = 2_000) -> Row:
    rng = np.random.default_rng(0)
    graphs = [ns.sample("gnp", n=30, p=0.3, index=i) for i in range(count)]
    columns = {
        "group": rng.choice(list("abcd"), count),
        "sex": rng.choice(list("FM"), count),
        "age": rng.uniform(8, 18, count),
    }
    data = ns.Dataset(graphs).with_columns(columns)
    seconds = _seconds(lambda: ns.regress(data, None, "FRO", by="group", adjust="sex,age", jobs=0))
    what = "regress, four groups with their pairs, sex and age, 9,999 permutations"
    return Row(what, f"{count:,} graphs", "Python", seconds, note="with the matrix")


def _correlation_matrices(count: int) -> Row:
    rng = np.random.default_rng(3)
    mixing = rng.normal(size=(30, 4))
    signals = mixing @ rng.normal(size=(count, 4, 120)) + rng.normal(size=(count, 30, 120))
    columns = {
        "group": np.arange(count) % 2,
        "age": rng.integers(20, 70, count),
        "site": rng.integers(101, 106, count),
    }
    data = ns.Dataset(list(map(np.corrcoef, signals))).with_columns(columns)
    seconds = _seconds(
        lambda: ns.regress(data, by="group", adjust="age,site", categorical="site", jobs=0)
    )
    what = "regress, default distances, two groups with age and site"
    return Row(what, f"{count} correlation matrices", "Python", seconds)


def rows() -> Iterator[Row]:
    if (DATA / "cohorts").exists():
        cohorts = {name: _cohort(name) for name in _STUDIES}
        for name, data in cohorts.items():
            yield _against_bctpy(name, data)
        test = partial(ns.explain, cohorts["mice"], by="genotype", adjust="sex")
        for level in ("edges", "nodes", "subnetworks"):
            seconds = _seconds(partial(test, level=level, permutations=_PERMUTATIONS))
            what = f"explain's {level}, four genotypes and sex, {_PERMUTATIONS:,} permutations"
            yield Row(what, "mice, 32 graphs", "Python", seconds)
    yield from map(_correlation_matrices, (50, 500))
    yield _many_graphs()


if __name__ == "__main__":
    for row in rows():
        peer = f", {row.peer} {row.peer_seconds:.3g} s" if row.peer_seconds else ""
        print(f"{row.what} ({row.input}): {row.seconds:.3g} s{peer}", flush=True)
