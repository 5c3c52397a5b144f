from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netspace as ns
from netspace.api.models import matching_point, parse_model

CLUB = ns.as_graph(nx.karate_club_graph()).as_unweighted()
NOVEL = ns.as_graph(nx.les_miserables_graph())


def against(g, h, model, distances="JAC", **options):
    return ns.against_null(g, h, model, distances, **{"samples": 19, "jobs": 0} | options)


def stand_ins(h, model):
    """The graphs that a distance is shown in place of h."""
    seen, other = set(), ns.sample("gnm", n=3, m=1)

    def spy(*graphs):
        seen.update(map(ns.as_graph, graphs))
        return 0

    against(other, h, model, spy)
    return [graph for graph in seen if graph.n > 3 and graph != h]


@pytest.mark.parametrize("tail", ["lower", "upper"])
def test_the_table_against_the_null_worked_out_plainly(tail):
    g = ns.sample("gnm", n=34, m=78)
    null = np.array([ns.distance(g, it, "HAM") for it in stand_ins(CLUB, "gnm")])
    value = ns.distance(g, CLUB, "HAM")
    extreme = (null <= value if tail == "lower" else null >= value).sum()
    row = against(g, CLUB, "gnm", "HAM", tail=tail).iloc[0]
    assert row["p_value"] == row["p_adjusted"] == (1 + extreme) / 20
    assert row["z"] == pytest.approx((value - null.mean()) / null.std(ddof=1))
    assert row[["samples", "randomised", "tail"]].tolist() == [19, "B", tail]


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("gnm", {"n": 34, "m": 78, "directed": False}),
        ("gnm m=5", {"n": 34, "m": 5, "directed": False}),
        ("gnp", {"n": 34, "p": 78 / 561}),
        ("gnk", {"n": 34, "k": 78 / 17}),
        ("ws p=0.3", {"n": 34, "k": 4, "p": 0.3}),
        ("pa alpha=1", {"n": 34, "m": 2, "alpha": 1}),
    ],
)
def test_what_is_left_open_is_fitted(model, expected):
    assert matching_point(*parse_model(model), CLUB).parameters == pytest.approx(expected)


@pytest.mark.parametrize("model", ["gnm", "rewire", "rewire keep_degrees=false"])
@pytest.mark.parametrize("graph", [NOVEL, NOVEL.as_directed()])
def test_stand_ins_have_the_labels_weights_and_direction(graph, model):
    samples = stand_ins(graph, model)
    assert len(samples) == 19
    for sample in samples:
        assert (sample.label_bytes, sample.directed) == (graph.label_bytes, graph.directed)
        assert sorted(sample.weights) == sorted(graph.weights)


def test_numbered_nodes_keep_the_models_order():
    ring = nx.relabel_nodes(nx.cycle_graph(12), lambda i: i + 1)
    assert against(ring, ring, "ws p=0")["null_mean"][0] == 0
    named = nx.relabel_nodes(ring, "node {:02}".format)
    assert against(named, named, "ws p=0")["null_mean"][0] > 0.5


def test_a_constant_null_has_no_z():
    row = against(NOVEL, CLUB, "rewire", "DJS").iloc[0]
    assert row[["p_value", "p_adjusted", "null_sd"]].tolist() == [1, 1, 0]
    assert np.isnan(row["z"])
    assert "the null is constant" in row["note"]


def test_samples_with_no_value_are_counted_out():
    row = against(CLUB, CLUB, "gnm", "REP").iloc[0]
    assert 0 < row["samples"] < 19
    assert row["p_value"] == 1 / (1 + row["samples"])
    assert "null samples have no value: a graph is disconnected" in row["note"]
    assert against(CLUB, CLUB, "gnm m=3", "REP")[["z", "p_value"]].isna().all(axis=None)


def test_a_saved_sample_is_not_among_its_own_stand_ins():
    g = ns.sample("gnp", n=20, p=0.3)
    assert against(g, g, "gnp p=0.3")["p_value"][0] == 0.05


def test_the_level_holds_when_the_rewiring_has_not_mixed():
    """Drawn straight from B, the stand-ins would surround it, and the p-values would bunch."""
    found = []
    for seed in range(50):
        g, h = (ns.sample("gnm", n=20, m=60, seed=seed, index=i) for i in (0, 1))
        model = "rewire share=0.1 keep_degrees=false"
        found.append(against(g, h, model, "LSD", seed=seed)["p_value"][0])
    assert np.mean(found) == pytest.approx(0.525, abs=0.12)
    assert np.std(found) == pytest.approx(0.29, abs=0.05)


def test_the_command_says_what_it_tests_and_reuses_a_store(cli):
    for name, graph in (("a", NOVEL), ("b", ns.sample("rewire", graph=NOVEL, share=0.3))):
        nx.write_graphml(graph.to_networkx(), f"{name}.graphml")
    line = "compare a.graphml b.graphml --null rewire --samples 19 -d JAC -j 0 --format csv"
    fresh = cli(line)
    assert "B, the second graph, is randomised" in fresh.err
    assert "lower tail" in fresh.err
    assert fresh.table["p_value"][0] == 0.05
    assert cli(f"{line} --tail upper").table["p_value"][0] == 1
    assert len(list(Path().iterdir())) == 2
    cli(f"{line} --db lab.db")
    again = cli(f"{line} --db lab.db")
    assert "0 computed, 20 reused" in again.err
    pd.testing.assert_frame_equal(again.table, fresh.table)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--null", "rewrie"], "did you mean 'rewire'"),
        (["--null", "ws k=4"], "ws needs p="),
        (["--null", "gnp p=0.1,0.2"], "p must be a number"),
        (["--null", ""], "name is missing"),
        (["--null", "gnp", "--directed"], "B is directed"),
        (["--null", "gnm", "--samples", "0"], "samples must be"),
        (["--tail", "upper"], "need --null"),
    ],
)
def test_bad_input(cli, arguments, cause):
    nx.write_gml(CLUB.to_networkx(), "club.gml")
    assert cause in cli("compare club.gml club.gml -j 0", *arguments).error
