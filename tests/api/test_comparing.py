import os
import pickle
import tracemalloc
from collections import Counter

import networkx as nx
import numpy as np
import pytest

import netspace as ns
from netspace.engine import descriptors

SET = [ns.sample("ws", n=12, k=4, p=0.4, index=index) for index in range(40)]


def counted(calls):
    @ns.descriptor("counted", kind="matrix")
    def describe(graph):
        calls[graph] += 1
        return graph.dense()

    return describe


def test_a_descriptor_is_computed_once_and_handed_over_read_only():
    calls = Counter()
    shared = counted(calls)

    @ns.descriptor("vandal", needs=[shared])
    def vandal(matrix):
        matrix[0] = 0

    rows = ns.descriptor("rows", needs=[shared])(lambda matrix: matrix.sum(axis=1))
    distances = [
        ns.Distance(name, descriptor=descriptor, metric="euclidean")
        for name, descriptor in (("a", shared), ("b", vandal), ("c", rows))
    ]
    table = ns.compare(*SET[:2], distances, jobs=0)
    assert list(calls.values()) == [1, 1]
    assert table.status.tolist() == ["ok", "failed", "ok"]
    assert "vandal" in table.note[1]
    assert "read-only" in table.note[1]


def test_pairwise_describes_each_distinct_graph_once():
    calls = Counter()
    distance = ns.Distance("a", descriptor=counted(calls), metric="euclidean")
    matrix = ns.pairwise(SET + SET[:3], distance, jobs=0)
    assert list(calls.values()) == [1] * len(SET)
    assert np.allclose(matrix, ns.pairwise(SET + SET[:3], "FRO"))


def test_workers_a_store_and_spilling_change_nothing(monkeypatch):
    def process(g, h):
        return os.getpid() * (g.edges != h.edges)

    expected = ns.pairwise(SET, "DCN", jobs=0)
    assert np.allclose(ns.pairwise(SET, "DCN", jobs=2), expected)
    assert os.getpid() not in ns.pairwise(SET[:4], process, jobs=2).to_numpy()
    assert np.allclose(ns.pairwise(SET[:20], "DCN", db="a.db", jobs=0), expected.iloc[:20, :20])
    assert np.allclose(ns.pairwise(SET, "DCN", db="a.db", jobs=0), expected)
    assert ns.Store("a.db").status().runs.results.tolist() == [210, 610]

    read_back, load = [], pickle.load
    monkeypatch.setattr(descriptors, "_CACHE_BYTES", 5000)
    monkeypatch.setattr(pickle, "load", lambda file: read_back.append(file) or load(file))
    assert np.allclose(ns.pairwise(SET, "DCN", jobs=0), expected)
    assert len(read_back) == len(SET) - 5000 // (8 * 12 * 12)


def test_one_set_against_another():
    table = ns.pairwise({"x": SET[0], "y": SET[1]}, "POR", others=SET[1:4])
    assert (list(table.index), list(table.columns)) == (["x", "y"], [0, 1, 2])
    assert np.allclose(table, ns.pairwise(SET[:4], "POR").iloc[:2, 1:])


def test_gaps_name_the_graphs_at_fault():
    graphs = {"a": SET[0], "tree": nx.path_graph(12), "b": SET[1], "small": nx.cycle_graph(5)}
    with pytest.raises(ns.Undefined, match=r"2-core.*At fault: tree\..*undefined=.drop"):
        ns.pairwise(graphs, "NBD")
    with pytest.raises(ns.Undefined, match=r"nodes=.union.*At fault: small\."):
        ns.pairwise(graphs, "JAC")
    assert list(ns.pairwise(graphs, "NBD", undefined="drop")) == ["a", "b", "small"]
    assert ns.pairwise(graphs, "JAC", undefined="empty").isna().sum().tolist() == [1, 1, 1, 3]


def test_node_sets_are_taken_over_the_whole_set_for_aligned_distances_only():
    a, b, c = nx.path_graph("abc"), nx.path_graph("abd"), nx.path_graph("abce")
    assert ns.compare(a, b, "HAM").status[0] == "undefined"
    assert ns.compare(a, b, "HAM,DJS", nodes="union").value.tolist() == [2 / 6, 0]
    assert ns.compare(a, c, "HAM,DJS", nodes="common").value.tolist() == [
        0,
        ns.distance(a, c, "DJS"),
    ]
    assert ns.pairwise([a, b, c], "HAM", nodes="union")[0][1] == 2 / 10
    assert not ns.pairwise([a, b, c], "HAM", nodes="common").any(axis=None)
    assert (
        ns.distance(nx.Graph([(1, 2)]), nx.Graph([("1", "2"), ("2", "x")]), "JAC", nodes="union")
        == 0.5
    )


def test_notes_say_what_was_left_out():
    rich = nx.DiGraph([(0, 1, {"weight": 2}), (1, 2), (2, 0)])
    notes = ns.compare(rich, 1 - np.eye(3) - np.eye(3)[::-1] * [1, 0, 1], "JAC,POR,LSD,CSE").note
    one_weighted = "only one graph is weighted: `unweighted=True` compares the edges alone"
    assert notes.tolist() == [
        f"{one_weighted}; unlabelled nodes matched by position",
        "weights ignored",
        f"{one_weighted}; direction ignored",
        "weights ignored; direction ignored",
    ]


def test_past_its_limit_a_distance_says_so_and_the_others_run():
    g, h = (ns.sample("gnk", n=300_000, k=4, index=index) for index in (0, 1))
    tracemalloc.start()
    table = ns.compare(g, h, "all", jobs=0).set_index("distance")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert set(table.index[table.status == "ok"]) == {
        "JAC",
        "HAM",
        "FRO",
        "DJS",
        "DKS",
        "OND",
        "NMI",
        "COR",
        "EMD",
        "WLD",
        "LPD",
    }
    assert table.status["LSD"] == "too_large"
    assert "max_nodes=" in table.note["LSD"]
    assert peak < 300e6
    with pytest.raises(ns.TooLarge, match="limit is 11 nodes"):
        ns.distance(*SET[:2], "POR", max_nodes=11)


def test_a_plain_function_gets_networkx_graphs():
    def edge_gap(g, h):
        return abs(g.size("weight") - h.size("weight"))

    assert ns.distance(nx.karate_club_graph(), nx.path_graph(2), edge_gap) == 230
    assert ns.compare(*SET[:2], [edge_gap, "JAC"], jobs=1).distance.tolist() == ["edge_gap", "JAC"]
    with pytest.raises(ns.Failed, match="returned -1"):
        ns.distance(*SET[:2], lambda g, h: -1)
