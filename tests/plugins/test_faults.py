"""A plugin's fault is shown where it lies, and spoils nothing else."""

import os
import threading
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy

import netspace as ns
from netspace.engine.descriptors import size_of
from support import count

G, H = nx.path_graph(6), nx.star_graph(5)
SET = [ns.sample("gnp", n=9, p=0.5, index=index) for index in range(40)]


def distance_of(function, metric="euclidean", **traits):
    return ns.Distance("mine", descriptor=ns.descriptor("mine", **traits)(function), metric=metric)


def test_an_option_is_not_captured_by_a_descriptor_that_it_needs():
    def first(spectrum, *, k: int = 3):
        return spectrum[:k]

    distance = distance_of(first, needs=["heat-trace"])
    for options, inner in (({}, {}), ({"k": 2}, {}), ({"heat-trace.k": 4}, {"k": 4})):
        a, b = (
            ns.describe(graph, "heat-trace", raw=True, **inner)[: options.get("k", 3)]
            for graph in (G, H)
        )
        assert ns.distance(G, H, distance, **options) == pytest.approx(np.linalg.norm(a - b))


def test_an_option_is_not_captured_by_the_metric():
    def power(graph, *, p: float = 3.0):
        return np.sort(graph.degrees) ** p

    expected = np.linalg.norm(power(ns.as_graph(G)) - power(ns.as_graph(H)))
    assert ns.distance(G, H, distance_of(power, "minkowski")) == pytest.approx(expected)


def test_a_histogram_may_repeat_its_bins_and_be_kept(caplog):
    caplog.set_level("INFO")

    def degrees(graph):
        return ns.Histogram(graph.degrees, np.ones(graph.n))

    distance = distance_of(degrees, "jsd", kind="histogram", keep=True)
    assert ns.distance(G, H, distance) == pytest.approx(ns.distance(G, H, "DJS"))
    assert np.allclose(ns.pairwise(SET, distance, jobs=0), ns.pairwise(SET, "DJS"))
    for _ in range(2):
        (kept,) = ns.describe_many([G], distance.descriptor, db="a.db", jobs=0).values()
    assert "descriptors: 1 reused" in caplog.messages[-1]
    assert kept.bins.tolist() == [1, 2, 2, 2, 2, 1]


def divide(graph):
    return graph.n // (graph.n - graph.n)


@pytest.mark.parametrize("jobs", [0, 1])
def test_a_failure_has_its_cause_and_its_line(jobs, caplog):
    caplog.set_level("DEBUG", "netspace")
    where = f"at test_faults.py:{divide.__code__.co_firstlineno + 1}"
    with pytest.raises(ns.Failed, match=where) as raised:
        ns.distance(G, H, distance_of(divide))
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    with pytest.raises(ns.Failed, match=where) as raised:
        ns.describe_many([G], distance_of(divide).descriptor, jobs=jobs)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    assert where in ns.compare(G, H, distance_of(divide), jobs=jobs).note[0]
    assert "in divide" in caplog.text


@pytest.mark.parametrize(("text", "line"), [("x = 1\nx.y\n", 2), ("x = 1\n\ndef (:\n", 3)])
def test_a_plugin_that_does_not_load_shows_its_line(monkeypatch, caplog, text, line):
    Path("mine.py").write_text(text)
    monkeypatch.setenv("NETSPACE_PLUGINS", "mine.py")
    ns.distance(G, H, "JAC")
    assert f"(at mine.py:{line})" in caplog.text


class Unprintable(Exception):
    def __str__(self):
        raise TypeError


@pytest.mark.parametrize("error", [ValueError("a\0b"), ValueError("\udcff"), Unprintable()])
def test_any_exception_can_be_stored(db, error):
    def fail(g, h):
        raise error

    summary = ns.sweep("gnp", n=6, p=0.5, pairs=3, distances=[fail, "JAC"], db=db, jobs=1)
    assert (summary.failed.tolist(), summary.pairs.tolist()) == ([3, 0], [0, 3])


def test_a_sample_that_kills_its_worker_spoils_only_its_own_pair():
    def model(rng, *, n: int = 6):
        return rng.random(), ns.sample("gnp", n=n, p=0.5, seed=rng.integers(99))

    def deadly(rng):
        luck, graph = model(rng)
        return os._exit(1) if luck < 0.03 else graph

    def raising(rng):
        luck, graph = model(rng)
        return 1 / 0 if luck < 0.03 else graph

    died, raised = (
        ns.sweep(ns.ensemble("e")(function), pairs=40, distances="JAC", jobs=1)
        for function in (deadly, raising)
    )
    assert 0 < died.failed[0] == raised.failed[0] < 6
    assert died.attrs["reuse"]["results_reused"] <= died.pairs[0] - 30


def test_an_ensemble_that_always_fails_reuses_nothing():
    summary = ns.sweep(ns.ensemble("e")(lambda rng: 1 / 0), pairs=5, distances="JAC", jobs=0)
    assert (summary.failed[0], summary.attrs["reuse"]["results_reused"]) == (5, 0)


def test_a_graph_that_kills_its_worker_spoils_only_its_own_pairs():
    bad = SET[0]
    distance = distance_of(lambda graph: os._exit(1) if graph == bad else np.sort(graph.degrees))
    matrix = ns.pairwise(SET[:14], distance, undefined="empty", jobs=1)
    assert matrix.isna().sum().tolist() == [14] + [1] * 13


@pytest.mark.parametrize("graphs", [3, 40])
def test_where_a_plugin_runs_depends_on_the_plugin_alone(graphs):
    lock = threading.Lock()

    def processes(descriptor):
        found = ns.describe_many(SET[:graphs], ns.descriptor("pid")(descriptor))
        return set(found.values())

    assert processes(lambda graph: lock and os.getpid()) == {os.getpid()}
    assert os.getpid() not in processes(lambda graph: os.getpid())


def test_functions_of_one_name_are_told_apart():
    class Edges:
        def dist(self, g, h):
            return abs(g.size() - h.size())

    class Hubs:
        def dist(self, g, h):
            return abs(len(g[0]) - len(h[0]))

    hubs = Hubs()
    table = ns.compare(G, H, [Edges().dist, hubs.dist, hubs.dist, Hubs().dist], jobs=0)
    assert table.distance.tolist() == ["Edges.dist", "Hubs.dist", "Hubs.dist (2)"]
    assert table.value.tolist() == [0, 4, 4]


def test_a_subclass_of_distance_is_a_distance(monkeypatch):
    Path("mine.py").write_text(
        "import netspace as ns\n"
        "class Spectral(ns.Distance):\n"
        "    def __init__(self, metric):\n"
        "        super().__init__('sub', descriptor='laplacian-spectrum', metric=metric)\n"
        "@ns.hookimpl\n"
        "def netspace_distances(): return [Spectral('euclidean')]\n"
    )
    monkeypatch.setenv("NETSPACE_PLUGINS", "mine.py")
    expected = ns.distance(G, H, "laplacian-spectrum/euclidean")
    assert ns.compare(G, H, "sub", jobs=1).value[0] == pytest.approx(expected)


def test_every_form_of_descriptor_counts_against_the_memory_bound():
    dense = np.ones((100, 100))
    for value in (dense, [dense], {"a": dense}, scipy.sparse.csr_array(dense), dense.tolist()):
        assert dense.nbytes <= size_of(value) < 5 * dense.nbytes


def test_graphs_past_every_limit_are_neither_drawn_nor_stored(caplog):
    unstated = ns.ensemble("unstated")(without_a_size)
    for ensemble, drawn in (("gnp", 0), (unstated, 2)):
        caplog.clear()
        summary = ns.sweep(
            ensemble, n=30, p=0.5, pairs=50, distances="LSD", max_nodes=20, db="a.db", jobs=0
        )
        assert (summary.too_large[0], summary.attrs["reuse"]["graphs_sampled"]) == (50, drawn)
        assert "the limit is 20 nodes" in caplog.text
    assert count("a.db", "graphs") == 0


def without_a_size(rng, *, n: int, p: float):
    return np.triu(rng.random((n, n)) < p)


def test_running_out_of_memory_is_not_blamed_on_the_node_limit(caplog):
    greedy = distance_of(lambda graph: np.ones(2**58))
    assert ns.sweep("gnp", n=9, p=0.5, pairs=2, distances=greedy, jobs=0).too_large[0] == 2
    assert "ran out of memory" in caplog.text
    assert "limit" not in caplog.text
