import subprocess
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest
import threadpoolctl

import netspace as ns
from netspace.common import machine
from netspace.engine.pool import Pool
from netspace.plugins.points import Point
from netspace.plugins.selection import resolve_distance
from support import assert_same_values

WS = {"n": 24, "k": 4}


def test_values_are_those_of_the_samples():
    table = ns.sweep("ws", **WS, p=0.3, pairs=3, seed=5, distances="POR", raw=True, jobs=0)
    graphs = [ns.sample("ws", **WS, p=0.3, seed=5, index=index) for index in range(6)]
    expected = [ns.distance(*graphs[2 * i : 2 * i + 2], "POR") for i in range(3)]
    assert table.value.tolist() == pytest.approx(expected)
    assert not list(Path().iterdir())  # with no db, nothing is stored


def test_values_hang_on_the_seed_alone():
    def run(**how):
        table = ns.sweep("ws", **WS, **{"p": 0.3, "pairs": 6, "raw": True, "jobs": 0, **how})
        return table[(table.p == 0.3) & (table.pair < 6)]

    expected = run()
    assert_same_values(run(jobs=2), expected)
    assert_same_values(run(p="lin:0.5:0.1:5", pairs=9), expected)
    for label in ("IPM", "HIM", "NES"):
        assert_same_values(run(distances=label), expected[expected.distance == label])
    with ThreadPoolExecutor(2) as threads:
        assert_same_values(run(executor=threads), expected)
    with ProcessPoolExecutor(1, get_context("spawn")) as processes:
        assert_same_values(run(executor=processes), expected)
    assert not np.allclose(run(seed=1).value, expected.value)


def test_the_summary_is_that_of_the_raw_values():
    settings = {"n": 14, "k": 1.6, "pairs": 2500, "distances": "HAM,REP,DKS", "jobs": 0}
    summary = ns.sweep("gnk", **settings).set_index("distance")
    values = ns.sweep("gnk", **settings, raw=True).groupby("distance").value
    for column, expected in (("mean", values.mean()), ("sd", values.std()), ("sem", values.sem())):
        assert summary[column][expected.index].tolist() == pytest.approx(
            expected.tolist(), nan_ok=True
        )
    assert (summary.pairs + summary.undefined == 2500).all()
    assert summary.undefined["REP"] > 2400


def test_near_constant_values_keep_their_spread():
    def offset(g, h):
        return 1e9 + (g.size() + h.size()) / 1024

    settings = {"n": 10, "p": 0.5, "pairs": 50, "distances": offset, "jobs": 0}
    values = ns.sweep("gnp", **settings, raw=True).value - 1e9
    assert ns.sweep("gnp", **settings).sd[0] == pytest.approx(values.std(), rel=1e-9)


def test_equal_graphs_are_computed_once_and_every_pair_counts():
    summary = ns.sweep("gnk", n=50, k=0.001, pairs=200, db="a.db", jobs=2)
    assert (summary.pairs + summary.undefined == 200).all()
    assert summary.attrs["reuse"]["results_computed"] < 20 * 25
    graphs = [ns.sample("gnk", n=50, k=0.001, index=index) for index in range(400)]
    differing = np.mean([a != b for a, b in zip(graphs[::2], graphs[1::2], strict=True)])
    assert 0 < summary["mean"][0] == pytest.approx(differing)


def test_too_large_is_counted_and_not_stored(caplog):
    settings = {"n": [10, 30], "p": 0.5, "pairs": 3, "distances": "LSD", "db": "a.db", "jobs": 0}
    assert ns.sweep("gnp", **settings, max_nodes=20).too_large.tolist() == [0, 3]
    assert "max_nodes=" in caplog.text
    assert ns.sweep("gnp", **settings).pairs.tolist() == [3, 3]


def test_memory_does_not_grow_with_the_sweep(monkeypatch):
    monkeypatch.setattr("netspace.engine.series._PAIRS_A_LOOKUP", 200)
    monkeypatch.setattr("netspace.store.results._BLOCKS_A_READ", 200)

    def peak(pairs):
        tracemalloc.start()
        ns.sweep("gnp", n=4, p=0.5, pairs=pairs, distances="HAM", db=f"{pairs}.db", jobs=1)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(10)
    assert peak(4000) < 1.5 * peak(1000)


def test_a_script_needs_no_main_guard():
    Path("script.py").write_text(
        "import netspace as ns\n"
        "print(ns.sweep('gnp', n=9, p=0.5, pairs=4, distances=lambda g, h: 2, jobs=2)['mean'][0])"
    )
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("2.0\n", "")


def test_workers_have_one_blas_thread(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")

    def threads(g, h):
        return max(library["num_threads"] for library in threadpoolctl.threadpool_info())

    assert ns.sweep("gnp", n=5, p=0.5, pairs=2, distances=threads, jobs=3)["mean"][0] == 1


def test_the_pool_is_sized_by_memory(tmp_path):
    pool = Pool()
    assert pool.size <= machine.cores()
    pool.reserve(machine.total_memory())
    assert pool.size == 1
    limits = {
        "memory.max": "max",
        "job/memory.max": "4000",
        "memory/old/memory.limit_in_bytes": "9",
    }
    for name, text in limits.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert machine.cgroup_memory_limits("0::/job/step\n4:memory:/old\n", tmp_path) == [4000, 9]


def test_one_point_however_it_is_written():
    forms = [0.3, "0.30", 0.1 + 0.2, np.float64(0.3)]
    assert (
        len({Point.of("gnp", {"p": p, "n": n}).key for p in forms for n in (50, "50", 50.0)}) == 1
    )
    grid = ns.sweep("pa", n=5, m=1, alpha="lin:-0.3:0.3:7", pairs=1, distances="JAC", jobs=0)
    assert grid.alpha.tolist() == [-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3]


def test_keys_never_change():
    """A change here orphans every existing store."""
    graph = ns.Graph.from_edges(["a", "b", "c"], [0, 1], [1, 2], [2.0, 0.5], directed=True)
    assert graph.key.hex() == "c51b9ef47196d9f110606a8340ee0186"
    assert ns.Graph.from_edges(3, [0], [2]).key.hex() == "5493961d39c0f251504a6be2bc9c4477"
    assert ns.Graph.from_edges([5, 9], [0], [1]).key.hex() == "169062bb480e353ec6ada3eb9690071e"
    assert Point.of("ws", {"n": 500, "k": 8, "p": 0.1}).key == "4657a3f1bcce7a040920fd82e690c368"
    assert resolve_distance("netlsd:times=64").key == "72d027951a6df051e262e23aca7612c5"
    assert resolve_distance("DMD").key == "f180bc21aaa5591ebff7e32a290ed413"
    assert resolve_distance("POR").descriptors[1].key == "7989afd260bfa30ee5cf14fc687ebd81"
