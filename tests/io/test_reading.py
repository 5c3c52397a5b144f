import bz2
import csv
import gzip
import json
import logging
import lzma
import shutil
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy

import netspace as ns
from netspace.io import sources

DATA = Path(__file__).parents[3] / "shared" / "data"
NAMES = ["Zoé", "NA", "Al", "Bo"]
NETWORK = ns.Graph.from_edges(NAMES, [0, 1, 2, 0], [1, 2, 3, 2], [1.5, 2, 3, 4])
ROWS = "Zoé,NA,1.5\nNA,Al,2\nAl,Bo,3\nZoé,Al,4\n"
CSV = "Source,Target,Weight\n" + ROWS
MATRIX = ",Zoé,NA,Al,Bo\nZoé,0,1.5,4,0\nNA,1.5,0,2,0\nAl,4,2,0,3\nBo,0,0,3,0\n"
MTX = "%%MatrixMarket matrix coordinate pattern symmetric\n"


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        ROWS,
        CSV.replace("Weight", "meetings"),
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace("\n", ",\n"),
        CSV.replace(",", ";").replace(".", ","),
        CSV.replace(",", " , "),
        CSV.replace("é", "e\u0301", 1),
        CSV.replace("\nAl", "\n,,\n\n# a remark\nAl"),
        "sep=,\nMy network,,\n\n" + CSV,
        "Who,,How often\n" + CSV,
        "# source, target, weight\n" + ROWS,
        ROWS.replace(",", " ").replace(".", ","),
        ROWS.replace(",", "\t"),
        "WEIGHT,id,to,from\n1.5,1,Zoé,NA\n2,2,NA,Al\n3,3,Al,Bo\n4,4,Zoé,Al\n",
        "from to weight\n1 Zoé NA 1.5\n2 NA Al 2\n3 Al Bo 3\n4 Zoé Al 4\n",
        MATRIX,
        MATRIX[1:],
        MATRIX.replace(",", " "),
        MATRIX.replace(",", ";").replace(".", ","),
        ",Zoé,NA,Al,Bo\nBo,0,0,3,\nZoé,,1.5,4,0\nNA,1.5,,2,0\nAl,4,2,,3\n",
        gzip.compress(CSV.encode()),
        bz2.compress(CSV.encode()),
        lzma.compress(CSV.encode()),
    ],
    ids=lambda content: "",
)
def test_ways_of_saving_a_table_give_one_graph(read, content):
    assert read(content) == NETWORK


def write_json(graph, path):
    path.write_text(json.dumps(nx.node_link_data(graph, edges="links")))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("suffix", ["gml", "graphml", "gexf", "pajek", "json"])
def test_formats_keep_labels_weights_direction_and_isolated_nodes(tmp_path, suffix, directed):
    graph = NETWORK.with_edges(*NETWORK.ends, NETWORK.weights, directed=directed)
    graph = graph.on_nodes([*NAMES, "all alone"])
    write = write_json if suffix == "json" else getattr(nx, f"write_{suffix}")
    for path in tmp_path / f"graph.{suffix}", tmp_path / "no_suffix":
        write(graph.to_networkx(), path)
        assert ns.read(path) == graph
        path.write_bytes(path.read_bytes()[:30])
        with pytest.raises(ns.InputError, match=path.name):
            ns.read(path)


def test_networkx_edge_list(tmp_path):
    nx.write_edgelist(NETWORK.to_networkx(), tmp_path / "edges")
    assert ns.read(tmp_path / "edges") == NETWORK


@pytest.mark.parametrize("n", [3, 30])
def test_unlabelled_matrices(tmp_path, n):
    matrix = np.random.default_rng(0).random((n, n))
    sparse = scipy.sparse.csr_array(matrix)
    np.savetxt(tmp_path / "a.txt", matrix)
    np.save(tmp_path / "b.npy", matrix)
    np.savez(tmp_path / "c.npz", matrix)
    scipy.sparse.save_npz(tmp_path / "d.npz", sparse)
    scipy.io.mmwrite(tmp_path / "e.mtx", sparse)
    scipy.io.mmwrite(tmp_path / "f.mtx", matrix)
    assert dict(ns.read_set(tmp_path)) == dict.fromkeys("abcdef", ns.from_matrix(matrix))


@pytest.mark.parametrize(
    ("content", "labels", "edges"),
    [
        ("1 2\n2 3\n", [1, 2, 3], 2),
        ("5 900000000000\n-1 5\n7 7\n", [-1, 5, 7, 900000000000], 2),
        ("007 7\n7 8\n8 9\n", ["007", "7", "8", "9"], 3),
        ("1.0 2.0\n2.0 1e+05\n1 1e+05\n", [1, 2, 100000], 3),
        ("#a,#b\n#b,#c\n", ["#a", "#b", "#c"], 2),
        ("from,to\nTRUE,null\nnull,=1+1\n", ["=1+1", "TRUE", "null"], 2),
        ("% bip unweighted\n1 1\n2 1\n", ["left 1", "left 2", "right 1"], 2),
        ("# Directed graph\n1\t2\n2\t1\n2\t3\n3\t2\n", [1, 2, 3], 2),
        ("# Directed graph\n1\t2\n2\t1\n2\t3\n", [1, 2, 3], 3),
        ("Source,Target,Type\na,b,Directed\nb,c,Undirected\n", ["a", "b", "c"], 3),
        ("*Vertices 3\n*Arcs\n*Edges\n1 2\n*Partition x\n*Vertices 3\n1\n1\n1\n", [1, 2, 3], 1),
        ('{"nodes":[{"name":"a"},{"name":"b"}],"links":[{"source":0,"target":1}]}', ["a", "b"], 1),
    ],
)
def test_nodes_are_labels(read, content, labels, edges):
    graph = read(content)
    assert (graph.labels.tolist(), graph.m) == (labels, edges)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (bytes(range(256)), "binary"),
        (CSV.encode("latin-1"), "UTF-8"),
        (gzip.compress(CSV.encode())[:-9], "truncated"),
        (CSV + "Al", "line 6, column 2"),
        (CSV + "Al,Cy,n/a\n", "line 6, column 3: 'n/a' is not a number"),
        (CSV + "Al,Cy,1,5\n", "line 6 has 4 cells"),
        (CSV.replace("1.5", '"1,500"'), "thousands"),
        (MATRIX.rsplit("Bo,", 1)[0], "truncated"),
        ("person,friend\nAl,Bo\nBo,Cy\n", "`header=True`"),
        ("0 1 2\n2 0 1\n1 2 0\n", "`format="),
        ("1 2 1082040961\n2 3 1082155839\n", "Unix times"),
        ("140 11 12 MED ADM\n160 11 13 MED MED\n", "`source=`"),
        (MTX + "% 3 3 2\n2 1\n3 1\n", "commented out"),
        (MTX + f"{10**12} {10**12} 1\n2 1\n", "limit"),
        (f"*Vertices {10**12}\n*Edges\n", "limit"),
        ('<!DOCTYPE graphml [<!ENTITY a "b">]><graphml/>', "entities"),
    ],
    ids=lambda value: "",
)
def test_bad_or_ambiguous_files_get_one_line(read, content, cause):
    with pytest.raises(ns.InputError, match=rf"\A.*graph\.txt: .*{cause}.*\Z"):
        read(content)


def test_options_settle_ambiguity(read, caplog):
    caplog.set_level(logging.INFO, "netspace")
    graph = read("9 a b 2\n8 b a 3\n7 c c 1\n", source=2, target="3", weight=4, directed=True)
    assert graph == ns.Graph.from_edges(["a", "b", "c"], [0, 1], [1, 0], [2, 3], directed=True)
    assert caplog.messages[0].endswith("3 nodes, 2 edges, weighted, directed, 1 loop dropped")
    assert [read("person,friend\nAl,Bo\nBo,Cy\n", header=it).m for it in (True, False)] == [2, 3]
    assert read("a pp b c\nd\n", "g.sif") == ns.Graph.from_edges(list("abcd"), [0, 0], [1, 2])


def test_labels_that_differ_only_in_case_are_pointed_out(read, caplog):
    caplog.set_level(logging.INFO, "netspace")
    assert read(CSV + "AL,Bo,1\n").n == 5
    assert "'AL' and 'Al' are different nodes" in caplog.text


def test_pickles_and_bombs_are_refused(tmp_path, read, monkeypatch):
    np.save(tmp_path / "objects.npy", np.array([{}]))
    with pytest.raises(ns.InputError, match="pickled"):
        ns.read(tmp_path / "objects.npy")
    monkeypatch.setattr(sources, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(ns.InputError, match="unpacks to more"):
        read(gzip.compress(b"1 2\n" * 1000))


def test_archives_give_natural_names_without_clutter(tmp_path):
    with zipfile.ZipFile(tmp_path / "days.zip", "w") as archive:
        for name in "day10.csv", "day2.csv", "README.txt", "__MACOSX/._day2.csv":
            archive.writestr(name, CSV)
    assert list(ns.read_set(tmp_path / "days.zip")) == ["day2", "day10"]
    with pytest.raises(ns.InputError, match="holds 2 graphs"):
        ns.read(tmp_path / "days.zip")


def test_a_netzschleuder_download_is_one_graph_with_its_isolated_nodes(tmp_path):
    (tmp_path / "edges.csv").write_text("# source, target, weight\n0,1,2\n1,3,5\n")
    (tmp_path / "nodes.csv").write_text("# index, name\n0,a\n1,b\n2,c\n3,d\n")
    (tmp_path / "gprops.csv").write_text("# prop_name, value\nname,toy\n")
    assert ns.read(tmp_path) == ns.Graph.from_edges(4, [0, 1], [1, 3], [2, 5])


def test_a_konect_download_is_one_graph(tmp_path):
    (tmp_path / "out.toy").write_text("% sym unweighted\n1 2\n2 3\n")
    (tmp_path / "meta.toy").write_text("name: Toy\n")
    (tmp_path / "ent.toy.name").write_text("Al\nBo\nCy\n")
    assert ns.read(tmp_path) == ns.Graph.from_edges([1, 2, 3], [0, 1], [1, 2])


def test_pajek_matrices(read):
    one_mode = read("*Vertices 3\n*Matrix\n0 2 0\n2 0 1\n0 1 0\n")
    assert one_mode == ns.Graph.from_edges([1, 2, 3], [0, 1], [1, 2], [2, 1])
    assert read("*Vertices 3 1\n*Matrix\n1 1\n") == ns.Graph.from_edges([1, 2, 3], [0, 0], [1, 2])


def test_labels_keep_their_spelling_where_later_rows_look_like_numbers(read):
    rows = "".join(f"{i:07},{i + 1:07}\n" for i in range(300_000))  # more than pandas' chunk
    graph = read("from,to\nAl,Bo\n" + rows)
    assert (graph.n, graph.labels[0], graph.labels[-3]) == (300_003, "0000000", "0300000")


def test_graph6_and_stacks(tmp_path):
    graphs = [nx.gnp_random_graph(70, 0.2, seed) for seed in range(3)]
    (tmp_path / "a.g6").write_bytes(b"".join(map(nx.to_graph6_bytes, graphs)))
    for axis in 0, 2:
        np.save(tmp_path / f"{axis}.npy", np.stack([nx.to_numpy_array(it) for it in graphs], axis))
    assert list(ns.read_set(tmp_path).values()) == list(map(ns.as_graph, graphs)) * 3


def test_tudataset_as_a_folder_or_an_archive(tmp_path):
    (folder := tmp_path / "T").mkdir()
    parts = {
        "A": "1, 2\n2, 1\n4, 5\n",
        "graph_indicator": "1\n1\n2\n2\n2\n",
        "graph_labels": "1\n-1",
    }
    for part, text in parts.items():
        (folder / f"T_{part}.txt").write_text(text)
    for path in folder, folder / "T_A.txt", shutil.make_archive(folder, "gztar", tmp_path, "T"):
        graphs = ns.read_set(path)
        assert graphs.classes == {"T_A/1": "1", "T_A/2": "-1"}
        assert graphs["T_A/2"] == ns.Graph.from_edges(3, [1], [2])


OPTIONS = {
    "ca-netscience.mtx": {"format": "edgelist"},
    "M_PL_006.csv": {"format": "incidence"},
    "CS-Aarhus_multiplex.edges": {"source": 2, "target": 3},
    "Padgett_Florentine_Families.paj": {"variable": "Marital"},
    "Zachary_Karate_Club.dl": {"variable": "ZACHE"},
}
"""For the files that are refused without them."""


def manifest():
    lines = (DATA / "MANIFEST.tsv").read_text().splitlines() if DATA.exists() else []
    rows = [row for row in csv.DictReader(lines, delimiter="\t") if row["nodes"]]
    return [pytest.param(row, id=row["path"]) for row in rows if "temporal" not in row["path"]]


@pytest.mark.parametrize("row", manifest())
def test_real_files_give_their_counts(row):
    path = DATA / row["path"]
    if options := OPTIONS.get(path.name, {}):
        with pytest.raises(ns.InputError, match=f"`{next(iter(options))}="):
            ns.read(path)
    graphs = ns.read_set(path, **options).values()
    counts = np.array([(graph.n, graph.as_undirected().m) for graph in graphs])
    for nodes, edges in counts if "cohorts" in row["path"] else [counts.sum(axis=0)]:
        assert (nodes, edges) == (int(row["nodes"]), int(row["edges"] or edges))
    traits = {(graph.directed, graph.weighted) for graph in graphs}
    assert traits == {(row["directed"] == "yes", row["weighted"].startswith("yes"))}


@pytest.mark.skipif(not DATA.exists(), reason="the shared data is absent")
def test_two_copies_of_les_miserables_agree():
    gml, konect = (ns.read(DATA / "networks" / it) for it in ("lesmis.gml", "out.moreno_lesmis"))
    assert nx.is_isomorphic(gml.to_networkx(), konect.to_networkx(), edge_match=dict.__eq__)


@pytest.mark.skipif(not DATA.exists(), reason="the shared data is absent")
def test_real_files_without_counts():
    assert len(ns.read_set(DATA / "collections" / "protein_interactions.tar.xz")) == 3
    assert len(ns.read_set(DATA / "temporal" / "worm_stages.tar.xz", directed=True)) == 8
    assert len(ns.read_contacts(DATA / "temporal" / "enron.txt.xz").labels) == 184
    molecules = ns.read_set(DATA / "collections" / "NCI1.tar.xz")
    assert (len(molecules), molecules.table["class"].nunique()) == (4110, 2)
    assert all("kind" in graph.attributes for graph in molecules.values())
    with pytest.raises(ns.InputError, match="more than labels around it"):
        ns.read_set(DATA / "saved" / "synapse_count_matrices.xlsx")
