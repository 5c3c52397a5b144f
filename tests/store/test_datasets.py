"""Users' own graphs in a store: their names, their table, and the way back to their results."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netspace as ns
from netspace.store import named
from support import count, sql

GRAPHS = {f"sub-{i}_dti": nx.gnp_random_graph(9, 0.2 + i / 12, seed=i) for i in range(1, 7)}
GRAPHS["sub-7_dti"] = GRAPHS["sub-2_dti"]  # equal graphs share their results, but not their names
TABLE = pd.DataFrame(
    {
        "id": [f"sub-{i}" for i in range(1, 8)],
        "genotype": [*"AABBCCA"],
        "age": [9, 12, 8.5, None, 30, 11, 10],
    }
)


@pytest.fixture
def store(db):
    with ns.Store(db, create=True) as store:
        store.add_dataset("cohort", GRAPHS, TABLE, note="the first batch")
        yield store


@pytest.fixture
def files():
    Path("scans").mkdir()
    for name, graph in GRAPHS.items():
        nx.write_gml(graph, f"scans/{name}.gml")
    TABLE.to_csv("people.tsv", sep="\t", index=False, na_rep="n/a")


def cells(rows):
    """The value of each pair of names, which must appear just once."""
    rows = list(rows[["a", "b", "value"]].itertuples(index=False)) if hasattr(rows, "a") else rows
    found = {frozenset((a, b)): value for a, b, value in rows}
    assert len(found) == len(rows)
    return pytest.approx(found)


def cells_of(matrix):
    return {frozenset((a, b)): matrix.loc[a, b] for a, b in combinations(matrix, 2)}


def test_a_dataset_comes_back_as_it_went_in(store):
    back, given = store.dataset("@cohort"), ns.Dataset(GRAPHS, table=TABLE)
    assert list(back.items()) == list(given.items())
    pd.testing.assert_frame_equal(back.table, given.table)
    assert repr(back) == "<Dataset: 7 graphs from @cohort, with id, genotype, age>"
    assert store.datasets()[["name", "graphs", "note"]].to_numpy().tolist() == [
        ["cohort", 7, "the first batch"]
    ]
    with pytest.raises(ns.InputError, match="cohort"):
        store.dataset("cohrt")


def test_a_name_is_never_silently_given_to_other_data(store, db, monkeypatch):
    assert not store.add_dataset("cohort", GRAPHS, TABLE)
    for graphs, table in [(GRAPHS, TABLE.assign(age=1)), (dict(list(GRAPHS.items())[1:]), TABLE)]:
        with pytest.raises(ns.InputError, match="choose a new name"):
            store.add_dataset("cohort", graphs, table)
    with monkeypatch.context() as patch:
        patch.setenv("LOGNAME", "colleague")
        ns.pairwise("@cohort", "JAC", db=db, jobs=0)
    with pytest.raises(ns.InputError, match="used by colleague"):
        store.remove_dataset("cohort")
    store.remove_dataset("cohort", everyone=True)
    assert store.datasets().empty
    assert set(store.results()["a"]) < set(GRAPHS)


def test_every_way_back_gives_the_matrix(store, db, monkeypatch):
    monkeypatch.setattr(named, "_ROWS_A_PAGE", 4)
    ns.sweep("gnp", n=9, p=0.5, pairs=2, distances="LSD", db=db, jobs=0)
    ns.pairwise({"x": nx.path_graph(9), "y": nx.star_graph(8)}, "LSD", db=db, jobs=0)
    monkeypatch.setenv("LOGNAME", "colleague")
    expected = cells_of(ns.pairwise("@cohort", ["LSD", "JAC"], db=db, jobs=0)["LSD"])
    for filters in ({"run": 3}, {"author": "colleague"}):
        assert cells(store.results(distances="LSD", **filters)) == expected
    assert cells(store.results("@cohort", distances="LSD")) == expected
    query = "SELECT a, b, value FROM dataset_results WHERE dataset = 'cohort' AND distance = 'LSD'"
    assert cells(sql(db, query)) == expected
    one = {pair: value for pair, value in expected.items() if "sub-7_dti" in pair}
    assert cells(store.results(graphs="sub-7_dti", distances="LSD")) == one
    assert len(store.results(own=True)) == 1 + 2 * len(expected)
    assert store.export("all.csv") == 2 + 3 + 2 * (len(expected) + len(GRAPHS))
    exported = pd.read_csv("all.csv").query("run == 3 and distance == 'LSD' and a != b")
    assert cells(exported) == expected
    with ns.Store("copy.db", create=True) as copy:
        ns.pairwise([nx.wheel_graph(5), GRAPHS["sub-5_dti"]], "DJS", db=copy, jobs=0)  # other ids
        assert not copy.merge(store).disagreements
        assert cells(copy.results("@cohort", distances="LSD")) == expected
        pd.testing.assert_frame_equal(copy.dataset("cohort").table, store.dataset("cohort").table)
        assert repr(copy.merge(store)) == "<MergeReport: added nothing; disagreed on nothing>"


def test_a_run_with_a_sweep_and_a_matrix_gives_each_result_once(store, db):
    with ns.Runner(db, jobs=0):
        ns.pairwise("@cohort", "JAC")
        ns.pairwise("@cohort", "JAC")
        ns.sweep("gnp", n=9, p=0.5, pairs=3, distances="JAC")
    assert (len(store.results(own=True)), len(store.results("gnp", raw=True))) == (21, 3)
    assert count(db, "run_inputs") == 1
    store.prune(ensemble="gnp").apply()
    assert (len(store.results()), len(store.results("gnp", raw=True))) == (21, 0)


def test_aligned_results_keep_their_names_and_stay_apart(db):
    graphs = {"a": nx.path_graph("pqr"), "b": nx.path_graph("qrs"), "c": nx.cycle_graph("pqrst")}
    with ns.Store(db, create=True) as store:
        store.add_dataset("stages", graphs)
        for nodes in ("union", "common"):
            expected = cells_of(ns.pairwise("@stages", "HAM", nodes=nodes, db=db, jobs=0))
            found = store.results("@stages")
            assert cells(found[found["nodes"].str.startswith(nodes)]) == expected
            query = "SELECT a, b, value FROM dataset_results WHERE nodes LIKE :nodes"
            assert cells(sql(db, query, nodes=f"{nodes}%")) == expected


@ns.descriptor("oxygen")
def oxygen(graph):
    return (graph.attributes["kind"] == "O").astype(float)


def test_node_attributes_survive_the_store_and_an_export(db, cli):
    atoms = ns.Distance("atoms", descriptor=oxygen, metric="euclidean", attributes=["kind"])
    path = ns.as_graph(nx.path_graph(3))
    molecules = {
        kinds: path.with_attributes({"kind": [*kinds], "charge": [0.5, None, -1.25]})
        for kinds in ("CCC", "CCO", "OOO")
    }
    with ns.Store(db, create=True) as store:
        store.add_dataset("molecules", molecules)
        expected = cells_of(ns.pairwise("@molecules", atoms, db=db, jobs=0))
        assert list(expected.values()) == pytest.approx(np.sqrt([1, 3, 2]))
        ns.pairwise("@molecules", "JAC", db=db, jobs=0)
        assert cells(store.results("@molecules", distances="atoms")) == expected
        assert store.results("@molecules", distances="JAC")["value"].tolist() == [0, 0, 0]
    assert cli("datasets export molecules out --db", db).status == 0
    for kinds, graph in molecules.items():
        written = nx.read_graphml(f"out/graphs/{kinds}.graphml", node_type=int)
        assert dict(written.nodes(data=True)) == dict(graph.to_networkx().nodes(data=True))
        assert written.nodes[0] == {"kind": kinds[0], "charge": 0.5}


@pytest.mark.usefixtures("files")
def test_the_commands(cli):
    assert "7 graphs, added" in cli("datasets add cohort scans --table people.tsv").err
    shown = cli("datasets show cohort --where age>=11 --format csv").table
    assert shown["id"].tolist() == ["sub-2", "sub-5", "sub-6"]
    from_files = cli("matrix scans --table people.tsv --where genotype=A,C -d LSD -j 0").out
    assert cli("matrix @cohort --where genotype=A,C -d LSD -j 0 --note pilot").out == from_files
    assert cli("compare @cohort/sub-1_dti scans/sub-3_dti.gml -d JAC --unweighted").status == 0
    with ns.Store("netspace.db") as store:
        runs = store.status().runs
    assert runs["note"][0] == "pilot"
    assert runs["inputs"][0] == "@cohort table=people.tsv where=genotype=A,C"
    assert "scans/sub-3_dti.gml unweighted=true" in runs["inputs"][1]
    pair = cli("results --run 2 --format csv").table
    assert pair[["a", "b"]].to_numpy().tolist() == [["sub-1_dti", "sub-3_dti"]]

    assert "3 values" in cli("between @cohort --by genotype -d JAC").error
    divided = cli("between @cohort --by genotype --where genotype!=B -d JAC -j 0 --format csv")
    assert "A is genotype A, and B is genotype C" in divided.err
    assert divided.table[["graphs_a", "graphs_b"]].to_numpy().tolist() == [[3, 2]]

    cli("datasets export cohort out")
    assert "not an empty folder" in cli("datasets export cohort out").error
    again, stored = (
        ns.load_dataset("out/graphs", "out/table.csv"),
        ns.load_dataset("@cohort", db="netspace.db"),
    )
    assert list(again.items()) == list(stored.items())
    pd.testing.assert_frame_equal(again.table.drop(columns="file"), stored.table)
    assert cli("datasets remove cohort --yes").status == 0
    assert "cohort" in cli("matrix @cohort").error


def test_nearest_uses_the_stored_descriptors(store, db, cli):
    ns.pairwise("@cohort", "NES", db=db, jobs=0)
    nx.write_gml(new := nx.gnp_random_graph(9, 0.5, seed=99), "new.gml")
    ran = cli("matrix new.gml --against @cohort --nearest 3 -d NES -j 0 --format csv --db", db)
    assert "descriptors: 6 reused" in ran.err
    expected = pd.Series({name: ns.distance(new, graph, "NES") for name, graph in GRAPHS.items()})
    expected = expected.sort_values(kind="stable")[:3]
    assert ran.table["neighbour"].tolist() == list(expected.index)
    assert np.allclose(ran.table["value"], expected)
    assert ran.table["id"].tolist() == [name[:5] for name in expected.index]


def test_a_measurement_colours_the_map_by_quarters_in_order(cli):
    ages = [8, 9, 10, 11, 12, 13, 100, 101, 102, 103, 104, 105, None]
    graphs = ns.Dataset([nx.path_graph(n) for n in range(3, 16)]).with_columns({"age": ages})
    with ns.Store("netspace.db", create=True) as store:
        store.add_dataset("paths", graphs)
    cli("matrix @paths -d DJS -j 0 --color age --coordinates map.csv --plot map.svg")
    labels = ["8 to 10", "11 to 13", "100 to 102", "103 to 105", "unknown"]
    assert pd.read_csv("map.csv")["class"].tolist() == np.repeat(labels, [3, 3, 3, 3, 1]).tolist()
    figure = Path("map.svg").read_text("utf-8")
    places = [figure.index(f"<!-- {text} -->") for text in ["age", *labels]]
    assert places == sorted(places)


@pytest.mark.parametrize("data", ["generated", "mice"])
def test_a_reader_with_no_files_gets_named_results_and_the_map(data, postgres, cli, request):
    if data == "mice":
        mice = request.getfixturevalue("shared") / "data/cohorts/mice"
        graphs, table, size = mice / "edgelists.tar.xz", mice / "participants.csv", 32
    else:
        request.getfixturevalue("files")
        graphs, table, size = "scans", "people.tsv", 7
    url = postgres.new_database()
    cli("datasets add mice", graphs, "--table", table, "--db", url)
    matrix = cli("matrix @mice -d JAC -j 0 --format csv --db", url).table.set_index("graph")
    name = url.rpartition("/")[2]
    postgres.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'reader'")
    postgres.execute(f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {name}", name)
    reader = postgres.url(name, name, "reader")

    assert cli("datasets list --format csv --db", reader).table["graphs"].tolist() == [size]
    assert cells(cli("results @mice --format csv --db", reader).table) == cells_of(matrix)
    line = "matrix @mice -d JAC -j 0 --color genotype --plot map.png --coordinates map.csv --db"
    assert "results: 0 computed" in cli(line, reader).err
    genotypes = cli("datasets show mice --format csv --db", reader).table["genotype"]
    assert pd.read_csv("map.csv")["class"].tolist() == genotypes.tolist()
    assert Path("map.png").stat().st_size > 10_000
    assert "were not stored" in cli("matrix @mice -d DJS -j 0 --db", reader).err
    assert "read-only" in cli("datasets add copy @mice --db", reader).error
    assert count(url, "runs") == 1


def test_of_racing_writers_one_gets_the_name(db):
    ns.Store.upgrade(db)
    rivals = [[nx.path_graph(n) for n in range(first, first + 30)] for first in (2, 2, 10, 20)]

    def add(graphs):
        with ns.Store(db) as store:
            try:
                store.add_dataset("contested", graphs)
            except ns.InputError:
                return None
            return graphs

    with ThreadPoolExecutor(len(rivals)) as pool:
        winners = list(filter(None, pool.map(add, rivals)))
    stored = [graph.n for graph in ns.load_dataset("@contested", db=db).values()]
    assert len(winners) == (2 if stored[0] == 2 else 1)
    assert all(list(map(len, graphs)) == stored for graphs in winners)


KILLED_WRITER = """
import os, signal, sys
import netspace as ns, sqlalchemy as sa

@sa.event.listens_for(sa.Engine, "before_cursor_execute")
def die_at_the_last_step(connection, cursor, statement, *_):
    if statement.startswith("INSERT INTO graph_annotations"):
        os.kill(os.getpid(), signal.SIGKILL)

ns.Store(sys.argv[1]).add_dataset("new", [ns.Graph.from_edges(n, [0], [1]) for n in (2, 3)])
"""


def test_a_killed_writer_leaves_no_half_of_a_dataset(store, db):
    killed = subprocess.run([sys.executable, "-c", KILLED_WRITER, db])
    assert killed.returncode == -signal.SIGKILL
    assert store.datasets()["name"].tolist() == ["cohort"]
    assert store.add_dataset("new", [ns.Graph.from_edges(n, [0], [1]) for n in (2, 3)])
    assert len(store.dataset("new")) == 2


def test_names_and_notes_stay_text(db, cli):
    texts = ["=1+1", "x'); DROP TABLE runs; --", "\x1b[2J[bold]100%", "../up"]
    graphs = {text: nx.path_graph(n) for n, text in enumerate(texts, 3)}
    name = texts[1]
    with ns.Store(db, create=True) as store:
        store.add_dataset(name, ns.Dataset(graphs).with_columns({"=A1": texts}), note=texts[2])
    cli("matrix -d DJS -j 0", f"@{name}", "--note", texts[2], "--db", db)
    assert {row[0] for row in sql(db, "SELECT graph FROM dataset_graphs")} == set(texts)
    for line in (["datasets", "list"], ["datasets", "show", name], ["results"], ["db", "status"]):
        shown = cli("", *line, "--db", db).out
        assert "[bold]100%" in shown
        assert "\x1b" not in shown
    cli("db export all.csv --db", db)
    cli("datasets export", name, "out", "--db", db)
    assert pd.read_csv("all.csv")["a"][0] == pd.read_csv("out/table.csv")["'=A1"][0] == "'=1+1"
    assert len(list(Path("out/graphs").iterdir())) == len(texts)
