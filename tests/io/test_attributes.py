import json

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netspace as ns
from netspace.graph.alignment import align

KINDS, CHARGES = ["C", "N", None, "007"], [0.5, -1, 2, np.nan]


@pytest.fixture
def molecule():
    graph = nx.Graph([("d", "a"), ("a", "b")])
    graph.add_node("c")
    nx.set_node_attributes(graph, {"a": "C", "b": "N", "d": "007"}, "kind")
    nx.set_node_attributes(graph, {"a": 0.5, "b": -1.0, "c": 2.0}, "charge")
    return graph


def assert_attributes(graph, kinds=KINDS, charges=CHARGES):
    assert sorted(graph.attributes) == ["charge", "kind"]
    assert graph.attributes["kind"].tolist() == kinds
    np.testing.assert_array_equal(graph.attributes["charge"], charges)


WRITERS = {
    "a.gml": nx.write_gml,
    "a.graphml": nx.write_graphml,
    "a.gexf": nx.write_gexf,
    "a.json": lambda graph, path: path.write_text(
        json.dumps(nx.node_link_data(graph, edges="links"))
    ),
    "a.cyjs": lambda graph, path: path.write_text(json.dumps(nx.cytoscape_data(graph))),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_has_the_attributes_of_the_graph_it_was_written_from(molecule, tmp_path, name):
    WRITERS[name](molecule, tmp_path / name)
    graph = ns.read(tmp_path / name)
    assert_attributes(graph)
    assert graph.full_key == ns.as_graph(molecule).full_key


def test_igraph_and_the_files_that_it_writes(molecule, tmp_path):
    graph = igraph.Graph.from_networkx(molecule, vertex_attr_hashable="name")
    assert_attributes(ns.as_graph(graph))
    graph.vs["kind"] = [kind or "" for kind in graph.vs["kind"]]
    graph.write_graphml(str(tmp_path / "a.graphml"))
    assert_attributes(ns.read(tmp_path / "a.graphml"))


def test_attributes_survive_preparation_and_alignment(molecule):
    prepared = ns.prepare(molecule, largest_component=True, directed=True, density=0.6, ties="keep")
    assert_attributes(prepared, ["C", "N", "007"], [0.5, -1, np.nan])

    other = nx.relabel_nodes(molecule, {"b": "e"})
    graphs = [ns.as_graph(molecule), ns.as_graph(other)]
    assert_attributes(align(graphs, "union")[0], [*KINDS, None], [*CHARGES, np.nan])
    assert_attributes(align(graphs, "common")[1], ["C", None, "007"], [0.5, 2, np.nan])


def test_tudataset_node_labels_are_the_kind(tmp_path):
    parts = {"A": "1, 2\n3, 4\n", "graph_indicator": "1\n1\n2\n2\n", "node_labels": "0\n1\n5\n0\n"}
    for part, text in (parts | {"graph_labels": "1\n-1\n"}).items():
        (tmp_path / f"T_{part}.txt").write_text(text)
    graphs = ns.read_set(tmp_path, unweighted=True)
    assert [graph.attributes["kind"].tolist() for graph in graphs.values()] == [[0, 1], [5, 0]]
    assert graphs.table["class"].tolist() == ["1", "-1"]
    assert (graphs.paths["T_A/1"].name, graphs.reading) == ("T_A.txt", {"unweighted": True})


def test_a_node_table_is_matched_by_label_and_may_lie_among_the_graphs(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\nd,a\na,b\nc,c\n")
    table = tmp_path / "nodes.csv"
    table.write_text("kind;id;charge\n007;d;\nC;a;0,5\nN;b;-1\nn/a;c;2\nC;spare;1\n")
    for given in table, ns.read_table(table).set_index("id"):
        assert_attributes(ns.read(tmp_path / "edges.csv", node_table=given))
    assert_attributes(ns.read(tmp_path, node_table=table))
    assert list(ns.read_set(tmp_path, exclude=[table])) == ["edges"]
    table.write_text("id,kind\na,C\nb,N\nc,C\n")
    with pytest.raises(ns.InputError, match="lacks the nodes d"):
        ns.read(tmp_path, node_table=table)
    graph = ns.read(tmp_path, node_table=table, missing="absent")
    assert graph.attributes["kind"].tolist() == ["C", "N", "C", None]


@pytest.mark.parametrize("ids", [[1, 2, 3], [0, 1, 2], ["x", "y", "z"]])
def test_an_unlabelled_matrix_takes_the_rows_of_a_node_table_in_order(tmp_path, ids):
    np.save(tmp_path / "a.npy", 1 - np.eye(3))
    table = pd.DataFrame({"id": ids, "lobe": ["F", "T", "F"], "rank": [2, 0, 1]})
    assert ns.read(tmp_path / "a.npy", node_table=table).attributes["lobe"].tolist() == list("FTF")


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_read_table_keeps_ids_as_text(tmp_path, suffix):
    table = pd.DataFrame(
        {"id": ["007", "010"], "age": [9.5, np.nan], "visits": [1, 2], "sex": ["F", None]}
    )
    path = tmp_path / f"people{suffix}"
    if suffix in (".csv", ".tsv"):
        table.to_csv(path, index=False, sep="," if suffix == ".csv" else "\t")
    else:
        (table.to_excel if suffix == ".xlsx" else table.to_parquet)(path, index=False)
    pd.testing.assert_frame_equal(ns.read_table(path), table)
