"""Files and objects that a first guess would misread."""

import gzip
import logging
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy

import netspace as ns
from netspace.io import byte_cells

EDGES = pd.DataFrame({"source": list("aabc"), "target": list("bccd"), "weight": [1.5, 2, 3, 4]})
GRAPH = ns.Graph.from_edges(list("abcd"), [0, 0, 1, 2], [1, 2, 2, 3], EDGES["weight"])
MATRIX = pd.DataFrame(GRAPH.dense(), list("abcd"), list("abcd"))


@pytest.mark.parametrize(
    "content",
    [
        MATRIX.stack().reset_index().to_csv(index=False),
        MATRIX.reset_index().to_csv(),
        MATRIX.astype(object).mask(np.eye(4, dtype=bool), "X").to_csv(),
        '"from" "to" "weight"\n"7" "a" "b" 1.5\n"2" "a" "c" 2\n"9" "b" "c" 3\n"4" "c" "d" 4\n',
        EDGES.to_json(orient="records"),
    ],
    ids=["stacked", "saved twice", "crossed diagonal", "filtered in R", "records"],
)
def test_ways_of_saving(read, content):
    assert read(content) == GRAPH


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("subject,sex,age\ns1,F,9\ns2,M,11\ns3,F,12\ns4,M,9\n", "table about nodes or graphs"),
        ("TF,target,source\na,b,BioGRID\nb,c,STRING\n", "may be in column 'TF'"),
        ("source,target\na,b\nsource,target\nb,c\n", "line 3.*repeats the header"),
        ("country,partner,2019\nFR,DE,5\nDE,IT,3\n", "header or data"),
        ("gene1,gene2\ngene5,gene6\ngene6,gene7\n", "header or data"),
        (",1.0,2.0\n1.0,,3.0\n2.0,3.0,\n", "with a row of labels.* or .*without"),
        (
            ",3.0,1.0,2.0,0.0\n3.0,,1,0,0\n1.0,1,,0,0\n2.0,0,0,,0\n0.0,0,0,0,\n",
            "with a row of labels",
        ),
        ("0,1\n11,48\n11,85\n48,85\n", "header or data"),
        ("5 4\n1 2\n1 3\n3 4\n4 5\n", "header or data"),
        ('"from","to"\n"a",NA\n"b",NA\n', "'NA' names no node"),
        ("from,to\na,#N/A\nb,#N/A\n", "'#N/A' names no node"),
        ("1,2\n#N/A,3\n2,3\n3,4\n", "line 2, column 1: '#N/A' names no node"),
        ("1,2\n2,#VALUE!\n2,3\n3,4\n", "line 2, column 2: '#VALUE!' names no node"),
        (",2,5\n1,3,2\n2,3,1\n3,4,4\n1,4,2\n2,4,2\n", "header or data"),
        ("a,b,about 2\nb,c,3\nc,a,4\n", "line 1, column 3"),
        ('{"directed": "yes please", "edges": []}', "neither true nor false"),
        ("(1, 2)\n(2, 3)\n", "brackets"),
        (",a,b,Total\na,0,1,1\nb,1,0,1\nTotal,1,1,2\n", "totals"),
        (",a,b,c,e\na,0,1,0,1\nb,1,0,1,1\nc,0,1,0,0\nd,1,1,0,0\n", "different labels"),
        (",a,b\na,0%,50%\nb,50%,0%\n", "'50%' is not a number"),
        ("digraph {\n a -> b\n}", "Graphviz DOT"),
        ('<?xml version="1.0"?>\n<graph xmlns="http://www.cs.rpi.edu/XGMML"/>', "XGMML"),
        (pickle.dumps({}), "pickle"),
        (gzip.compress(b"X\n\0\0\0\3"), "RDS"),
        (b"MATLAB 7.3 MAT-file\0", "-v7"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_what_only_looks_like_a_graph_is_refused(read, content, cause):
    with pytest.raises(ns.InputError, match=cause):
        read(content)


def test_lists_of_neighbours_and_two_mode_tables_with_a_header(read):
    friends = "pupil,first,second\nAnn Lee,Bo,Cy\nBo,Ann Lee,Dee\nCy,Bo,\n"
    with pytest.raises(ns.InputError, match='`format="adjlist"`'):
        read(friends, header=True)
    graph = read(friends, header=True, format="adjlist")
    assert (graph.labels.tolist(), graph.m) == (["Ann Lee", "Bo", "Cy", "Dee"], 4)
    graph = read("id,ball,fair\n4,1,0\n9,1,1\n", format="incidence")
    assert (graph.labels.tolist(), graph.m) == (["4", "9", "ball", "fair"], 3)


def test_a_folder_names_what_it_skips(tmp_path, caplog):
    caplog.set_level(logging.INFO, "netspace")
    for name in "citation.csv", "citation_2019.csv", "license_deals.csv", "README.md", "LICENSE":
        EDGES.to_csv(tmp_path / name)
    assert list(ns.read_set(tmp_path)) == ["citation", "citation_2019", "license_deals"]
    assert "skipped LICENSE, README.md" in caplog.text


def test_sheets_and_merged_cells(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as workbook:
        EDGES.set_index(["source", "target"]).to_excel(workbook, sheet_name="merged")
        MATRIX.to_excel(workbook, sheet_name="offset", startrow=3, startcol=2)
        pd.DataFrame(["Collected in 2020"]).to_excel(workbook, sheet_name="notes", index=False)
    assert dict(ns.read_set(tmp_path)) == {"a/merged": GRAPH, "a/offset": GRAPH}
    assert ns.read(tmp_path / "a.xlsx", variable="offset") == GRAPH


def test_matlab_variables_stacks_and_cells(tmp_path):
    matrices = [GRAPH.dense() * k for k in (1, 2, 3, 4)]
    cells = np.empty((1, 4), dtype=object)
    cells[0] = matrices
    scipy.io.savemat(tmp_path / "a.mat", {"stack": np.dstack(matrices), "cells": cells, "n": 4})
    for variable in "stack", "cells":
        graphs = ns.read_set(tmp_path / "a.mat", variable=variable)
        assert list(graphs.values()) == list(map(ns.from_matrix, matrices))


def test_objects_in_memory():
    numbered = ns.Graph.from_edges(4, *GRAPH.ends)
    assert ns.as_graph(EDGES) == ns.as_graph(EDGES.set_axis(["who", "whom", "n"], axis=1)) == GRAPH
    assert ns.as_graph(list(EDGES.itertuples(index=False))) == GRAPH
    assert ns.as_graph([(0, 1), (0, 2), (1, 2), (2, 3)]) == numbered
    assert ns.as_graph(np.array(GRAPH.ends)) == ns.as_graph(np.array(GRAPH.ends).T) == numbered
    assert ns.as_graph(np.ma.masked_less(GRAPH.dense(), 3)).weights.tolist() == [3, 4]
    assert ns.as_graph(np.column_stack([*GRAPH.ends, GRAPH.weights])) == ns.from_matrix(
        GRAPH.dense()
    )
    assert ns.as_graph([[1, 0.5, 0.2], [0.5, 1, 0], [0.2, 0, 1]]).weights.tolist() == [0.5, 0.2]
    for doubtful in pd.DataFrame([(0, 1), (1, 2)]), [[0, 1, 2], [1, 2, 0]], np.eye(5, 3) / 2:
        with pytest.raises(ns.InputError, match=r"may be|square"):
            ns.as_graph(doubtful)
    for axis in 0, 2:
        stack = ns.load_dataset(np.stack([GRAPH.dense(), numbered.dense()], axis))
        assert list(stack.values()) == [ns.from_matrix(GRAPH.dense()), numbered]


@pytest.mark.parametrize(
    "form", [np.array, np.ndarray.tolist, scipy.sparse.coo_array, pd.DataFrame]
)
def test_one_triangle_in_memory_needs_its_direction(form):
    whole, triangle = ns.from_matrix(GRAPH.dense()), form(np.triu(GRAPH.dense()))
    with pytest.raises(ns.InputError, match=r"one triangle.*`directed=False`.*`directed=True`"):
        ns.as_graph(triangle)
    assert ns.prepare(triangle, directed=False) == whole
    assert ns.load_dataset([triangle], directed=False)[0] == whole
    arcs = whole.with_edges(*whole.ends, whole.weights, directed=True)
    assert ns.prepare(triangle, directed=True) == arcs


def test_one_triangle_is_arcs_where_the_format_says_so(read):
    arcs = ns.Graph.from_edges([1, 2, 3], [0, 1], [1, 2], directed=True)
    assert read("*Vertices 3\n*Matrix\n0 1 0\n0 0 1\n0 0 0\n") == arcs
    assert read("dl n=3\ndata:\n0 1 0\n0 0 1\n0 0 0\n") == arcs
    with pytest.raises(ns.InputError, match="one triangle"):
        ns.from_matrix(arcs.dense())


def test_options_apply_to_objects_as_to_files(read):
    arcs = read(EDGES.to_csv(), directed=True)
    for edges in EDGES, list(EDGES.itertuples(index=False)):
        assert ns.prepare(edges, directed=True) == ns.load_graph(edges, directed=True) == arcs
    assert ns.prepare(np.array(GRAPH.ends), directed=True).m == 4
    assert ns.load_graph(GRAPH.to_networkx(), threshold=3).weights.tolist() == [3, 4]


@pytest.mark.parametrize(
    "rows",
    [
        [(0, 1), (1, 2)],
        [(0, 1), (2, 0)],
        [(1.0, 2.0), (2.0, 3.0)],
        [(0, 1, 5), (1, 2, 0.5), (0, 2, 1)],
        [(0, 1, 2), (1, 2, 3), (2, 3, 4)],
    ],
    ids=str,
)
def test_a_small_square_that_may_be_edges_is_refused(tmp_path, rows):
    edges = nx.Graph([(*row[:2], {"weight": (*row, 1)[2]}) for row in rows])
    np.save(tmp_path / "a.npy", rows)
    for doubtful in np.array(rows), pd.DataFrame(rows):
        with pytest.raises(ns.InputError, match="may be a matrix"):
            ns.as_graph(doubtful)
    assert ns.as_graph(rows) == ns.read(tmp_path / "a.npy", format="edgelist") == ns.as_graph(edges)
    assert ns.read(tmp_path / "a.npy", format="adjacency") == ns.from_matrix(np.array(rows))
    if len(rows) == 2:
        with pytest.raises(ns.InputError, match="may be a matrix"):
            ns.read(tmp_path / "a.npy")


@pytest.mark.parametrize("rows", [[[0, 3], [3, 0]], [[1, 0.5], [0.5, 1]], [[0, 1.0], [2.0, 0]]])
def test_a_matrix_of_two_nodes_is_still_one(rows):
    assert ns.as_graph(np.array(rows)).n == ns.as_graph(rows).n == 2


@pytest.mark.parametrize("delimiter", [",", " "])
def test_the_header_0_1_is_told_from_an_edge(read, delimiter):
    def saved(edges, header):
        return pd.DataFrame(edges).to_csv(sep=delimiter, index=False, header=header)

    club = nx.karate_club_graph()
    for edges in club.edges, nx.bfs_edges(club, 0), sorted(club.edges, key=max):
        edges = list(edges)
        assert read(saved(edges, False)) == read(saved(edges, True)) == ns.as_graph(edges)
    club.remove_edge(0, 1)
    both_ways = np.argwhere(nx.to_numpy_array(club))
    assert read(saved(both_ways, True)) == ns.as_graph(list(club.edges))
    shuffled = np.random.default_rng(0).permutation(list(club.edges))
    with pytest.raises(ns.InputError, match="header or data"):
        read(saved(shuffled, True))
    with pytest.raises(ns.InputError, match="header or data"):
        read(saved([(0, 2, 0.5), (1, 2, 1.5), (2, 3, 1.0), (3, 4, 2.0)], True))


@pytest.mark.parametrize(
    ("links", "cause"),
    [
        ("1 2 NaN\n2 3 1", "weight is missing"),
        ("1 2 1\n2 3 NA", "line 4.*malformed"),
        ("1 2\n2 4", "line 4.*no vertex 4"),
        ("1 2\n2 1.5", "line 4.*malformed"),
    ],
)
def test_bad_links_in_pajek(read, links, cause):
    with pytest.raises(ns.InputError, match=cause):
        read(f"*Vertices 3\n*Edges\n{links}\n")


@pytest.mark.parametrize("name", ["weight", "Weight", "value"])
def test_a_file_and_the_graph_loaded_from_it_agree(tmp_path, name):
    graph = nx.MultiGraph([("a", "b", {name: 1}), ("b", "a", {name: 2}), ("b", "c", {name: 4})])
    nx.write_graphml(graph, tmp_path / "a.graphml")
    assert ns.read(tmp_path / "a.graphml") == ns.as_graph(graph)
    assert ns.as_graph(graph).weights.tolist() == [3, 4]


def test_a_list_numbered_from_one_meets_its_unlabelled_matrix(read):
    listed = read("1 2\n1 3\n2 3\n3 4\n")
    assert ns.distance(listed, GRAPH.dense() > 0, "JAC", nodes="union") == 0
    with pytest.raises(ns.InputError, match="no node labels"):
        ns.distance(GRAPH, GRAPH.dense(), "JAC", nodes="union")


def test_a_graph_knows_its_file(read):
    graph = ns.prepare(read("1 2\n2 3\n4 5\n", "club.txt"), largest_component=True)
    assert (graph.file_name, ns.read(EDGES).file_name) == ("club.txt", "")


@pytest.mark.parametrize(
    "row",
    ["{}\t{}\n", '"{}","{}",2.5\n', '{},"{}"\n\n', "{} {} 3\n", '"{}, jr.",{}\n', "{}, {}\n"],
)
def test_long_tables_are_read_as_short_ones_are(read, monkeypatch, row):
    names = [f"{'é' * (i % 11)}n{i}" for i in range(1500)]
    text = "".join(row.format(*ends) for ends in np.random.default_rng(0).choice(names, (3000, 2)))
    short = read(text.strip(), header=False)
    monkeypatch.setattr(byte_cells, "FEWEST_BYTES", 0)
    assert read(text.strip(), header=False) == short
    assert short.m > 2900
