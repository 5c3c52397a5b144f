"""Outside values are from statsmodels' `ols` and bctpy's `nbs_bct`."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netspace as ns
from cohorts import NODES, cohort, noise, real, study

TWO = ["a", "b"] * 6


def explain(data, level, **options):
    return ns.explain_cohort(data, level=level, **{"permutations": 199} | options)


def by_edge(found):
    return found.set_index(["source", "target"])


def components(found):
    edges = pd.DataFrame(found.attrs["edges"]).groupby("subnetwork")
    return [sorted(zip(own["source"], own["target"], strict=True)) for _, own in edges]


def test_edges_have_the_linear_models_values():
    found = explain(study(), "edges", by="ill", adjust="site,age")
    assert by_edge(found).loc[(0, 1), ["effect", "t"]].tolist() == pytest.approx(
        [4.09142268, 8.19041341]
    )
    assert set(by_edge(found).query("p_adjusted <= 0.01").index) == {(0, i) for i in (1, 2, 3, 4)}
    assert found["share"].sum() == pytest.approx(1)
    slopes = by_edge(explain(study(), "edges", by="age", adjust="site,ill"))
    assert slopes.loc[(0, 1), ["effect", "t"]].tolist() == pytest.approx([0.04629118, 0.58899746])
    groups = by_edge(explain(study(), "edges", by="site", adjust="age,ill"))
    assert groups.loc[(0, 1), "f"] == pytest.approx(0.18150773)


def test_within_subjects_an_edge_has_the_paired_t():
    found = by_edge(explain(study(), "edges", by="visit", subject="who"))
    assert found.loc[(8, 9), ["effect", "t"]].tolist() == pytest.approx([-2.28607276, -5.6160775])


def test_a_node_has_the_regression_on_its_row():
    data = study()
    found = explain(data, "nodes", by="ill", adjust="age")
    stars = [
        ns.Graph.from_edges(NODES, [0] * NODES, range(NODES), graph.dense()[0])
        for graph in data.values()
    ]
    rows = ns.Dataset(stars).with_columns(data.annotations)
    expected = ns.regress(rows, distances="FRO", by="ill", adjust="age", permutations=1, jobs=0)
    assert found.loc[0, ["node", "f"]].tolist() == pytest.approx([0, expected["f"].iloc[0]])
    assert found["share"].sum() == pytest.approx(1)


def test_subnetworks_are_bctpys():
    found = explain(study(), "subnetworks", by="ill", t_threshold=1.8, permutations=1999)
    at_0 = [(0, 1), (0, 2), (0, 3), (0, 4), (0, 9)]
    assert components(found) == [[*at_0, (1, 6), (1, 8), (2, 5), (3, 7), (4, 5)]]
    assert found[["edges", "nodes"]].to_numpy().tolist() == [[10, 10]]
    assert found["p_adjusted"].item() == pytest.approx(0.017, abs=0.02)


def test_the_adhd_cohort_has_bctpys_components(shared):
    data = real(shared, "adhd")
    found = explain(data, "subnetworks", by="Group", permutations=4999)
    assert found["edges"].tolist() == [10, 7]
    assert found["p_adjusted"].tolist() == pytest.approx([0.003, 0.01], abs=0.008)
    places = {label: place for place, label in enumerate(data[0].labels)}
    second = [(places[a], places[b]) for a, b in components(found)[1]]
    assert second == [(7, 9), (7, 11), (9, 17), (11, 13), (11, 17), (11, 21), (13, 15)]


def test_btbr_mice_lack_the_corpus_callosum(shared):
    found = explain(real(shared, "mice").where("genotype=B6,BTBR"), "nodes", by="genotype")
    assert {120, 286} <= set(found["node"].head(5))


@pytest.mark.parametrize("level", ["nodes", "edges", "subnetworks"])
def test_a_curved_effect_of_a_covariate_is_not_put_down_to_the_groups(level):
    age = np.linspace(-2, 2, 40)
    group = np.abs(age + 0.3 * noise(40, 2)[:, 0]) < 1
    departures = noise(40) + np.outer(age**2, noise(1, 1))
    found = explain(cohort(departures, x=group, age=age), level, by="x", adjust="age")
    assert (found["p_adjusted"] > 0.05).all()
    departures[group, :4] += 5
    found = explain(cohort(departures, x=group, age=age), level, by="x", adjust="age")
    assert found["p_adjusted"].min() <= 0.05


def test_no_edge_past_the_threshold(caplog):
    found = explain(study(), "subnetworks", by="ill", t_threshold=50)
    assert (len(found), "p_adjusted" in found) == (0, True)
    assert "no edge has |t| above the threshold of 50" in caplog.text
    ns.save_cohort_graphml(found, "none.graphml")
    assert not nx.read_graphml("none.graphml")


@pytest.mark.parametrize("level", ["nodes", "edges", "subnetworks"])
def test_perfect_fits_and_edges_without_variance(level):
    departures, sex = noise(12), np.repeat([0, 1], 6)
    departures[:, 0], departures[:, 1], departures[:, 2] = [0, 1] * 6, 0.1, 0.7 * sex
    found = explain(cohort(departures, x=TWO, sex=sex), level, by="x", adjust="sex")
    assert not found.isna().any(axis=None)
    ns.plot_explanation(found, "figure.svg")
    if level == "edges":
        assert found.loc[0, ["source", "target", "t"]].tolist() == [0, 1, np.inf]
        assert len(found) == 43
        assert not {(0, 2), (0, 3)} & set(by_edge(found).index)


def test_graphs_that_do_not_vary_are_refused():
    with pytest.raises(ns.InputError, match="nothing to test: the edges' weights do not vary"):
        explain(cohort(0 * noise(12), x=TWO), "edges", by="x")


def test_nodes_must_correspond():
    graphs = [nx.gnm_random_graph(20, 50, seed=i) for i in range(12)]
    data = ns.Dataset(graphs).with_columns({"x": TWO})
    with pytest.raises(ns.InputError, match=r"do not correspond .*trust_labels"):
        explain(data, "edges", by="x")
    assert explain(data, "edges", by="x", trust_labels=True)["p_adjusted"].min() > 0.05


def test_a_group_with_its_nodes_in_another_order_is_refused():
    order = np.random.default_rng(3).permutation(NODES)
    matrices = [graph.dense() for graph in cohort(noise(12)).values()]
    matrices[:3] = [matrix[np.ix_(order, order)] for matrix in matrices[:3]]
    data = ns.Dataset(matrices).with_columns({"x": np.repeat(["odd", "p", "q"], [3, 4, 5])})
    with pytest.raises(ns.InputError, match="between x=odd and the other graphs, the nodes do not"):
        explain(data, "nodes", by="x")


def test_differing_node_sets_are_refused_or_joined():
    graphs = dict(cohort(noise(12)))
    graphs["g4"] = graphs["g4"].on_nodes(range(NODES - 1))
    data = ns.Dataset(graphs).with_columns({"x": TWO})
    with pytest.raises(ns.InputError, match="only one of g0 and g4 has 9"):
        explain(data, "nodes", by="x")
    sizes = [len(explain(data, "nodes", by="x", nodes=nodes)) for nodes in ("union", "common")]
    assert sizes == [10, 9]


def test_arcs_keep_their_direction():
    rng = np.random.default_rng(0)
    matrices = rng.uniform(5, 30, (6, 6)) + rng.normal(size=(12, 6, 6))
    matrices[1::2, 4, 2] += 9
    data = ns.Dataset(matrices).with_columns({"x": TWO})
    found = explain(data, "edges", by="x")
    assert (len(found), *found.loc[0, ["source", "target"]]) == (30, 4, 2)
    ns.save_cohort_graphml(found.head(1), "arc.graphml")
    assert list(nx.read_graphml("arc.graphml").out_edges) == [("4", "2")]


ATLAS = {"Region": [f"area ${i}" for i in range(NODES)], "Lobe": ["front", "back"] * 5}


def with_atlas(data):
    graphs = {name: graph.with_attributes(ATLAS) for name, graph in data.items()}
    return ns.Dataset(graphs).with_columns(data.annotations)


@pytest.mark.parametrize("level", ["nodes", "edges", "subnetworks"])
def test_names_and_systems_reach_the_figure_and_graphml(level):
    found = explain(with_atlas(study()), level, by="ill").head(4)
    figure = ns.plot_explanation(found, "figure.svg")
    assert {"front", "back"} <= {text.get_text() for text in figure.legends[0].texts}
    ns.save_cohort_graphml(found, "found.graphml")
    saved = nx.read_graphml("found.graphml")
    assert (saved.nodes["0"]["name"], saved.nodes["0"]["system"]) == ("area $0", "front")
    if level != "nodes":
        assert saved.edges["0", "1"]["t"] > 3
        assert saved.edges["0", "1"]["p_adjusted"] in found["p_adjusted"].tolist()


def test_columns_of_the_node_table_can_be_chosen():
    data = with_atlas(study())
    assert explain(data, "nodes", by="ill", node_name="Lobe")["name"].iloc[0] == "front"
    with pytest.raises(ns.InputError, match="did you mean 'Lobe'"):
        explain(data, "nodes", by="ill", node_system="lobes")


def test_a_node_table_is_matched_by_label():
    atlas = pd.DataFrame({"id": range(NODES), **ATLAS}).iloc[::-1]
    atlas.to_csv("atlas.csv", index=False)
    for node_table in (atlas, "atlas.csv"):
        found = explain(study(), "nodes", by="ill", node_table=node_table)
        assert found.loc[0, ["node", "name", "system"]].tolist() == [0, "area $0", "front"]


def test_a_node_table_that_counts_from_one_names_nodes_that_count_from_zero():
    table = pd.DataFrame({"ROI": [3, 1, 2], "name": ["c", "a", "b"]})
    for first in (0, 1):
        path = nx.path_graph(range(first, first + 3))
        (graph,) = ns.load_dataset([path], node_table=table).values()
        assert graph.attributes["name"].tolist() == ["a", "b", "c"]
    with pytest.raises(ns.InputError, match="count from 0"):
        ns.load_dataset([nx.path_graph(6)], node_table=table, missing="absent")
