import json
import os
import sys
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import netspace as ns

GRAPHS = {
    "=1+1": nx.cycle_graph(9),
    "[bold]": nx.cycle_graph(10),
    "$x^$": nx.complete_graph(6),
    "graph": nx.complete_graph(7),
}


@pytest.fixture(autouse=True)
def _folder(_own_folder_and_settings):
    Path("set").mkdir()
    for name, graph in GRAPHS.items():
        nx.write_edgelist(graph, f"set/{name}.txt", data=False)


def test_the_matrix_is_that_of_the_library_and_no_name_is_lost(cli):
    ran = cli("matrix set --format json")
    table = pd.DataFrame(json.loads(ran.out)).set_index("graph_")
    expected = ns.pairwise(GRAPHS, "LPD")
    assert ran.status == 0
    assert table.loc[list(GRAPHS), list(GRAPHS)].to_numpy() == pytest.approx(expected.to_numpy())
    assert not Path("netspace.db").exists()


def test_names_stay_text_in_the_terminal_the_csv_files_and_the_figure(cli):
    assert set(GRAPHS) < set(cli("matrix set").out.splitlines()[0].split())
    ran = cli("matrix set --format csv --plot map.svg --coordinates xy.csv")
    inert = {"'=1+1", "[bold]", "$x^$", "graph"}
    assert set(ran.table["graph_"]) == set(ran.table.columns[1:]) == inert
    assert set(pd.read_csv("xy.csv")["graph"]) == inert
    drawn = Path("map.svg").read_text().replace("\\$", "$")
    assert all(drawn.count(f"<!-- {name} -->") == 3 for name in GRAPHS)


def test_clusters_are_reported_and_saved(cli):
    ran = cli("matrix set -d NES --clusters 2 --coordinates xy.csv")
    assert "cluster 1: $x^$, graph\ncluster 2: =1+1, [bold]\n" in ran.err
    assert pd.read_csv("xy.csv")["cluster"].tolist() == [1, 2, 2, 1]


def test_a_collections_classes_reach_the_map(cli, shared):
    ran = cli("matrix -d DJS -j 0 --coordinates xy.csv", shared / "data/collections/MUTAG")
    assert "triangle inequality" in ran.err
    assert pd.read_csv("xy.csv")["class"].value_counts().to_dict() == {1: 125, -1: 63}


def test_undefined_cells_stop_it_or_are_dropped_or_left_empty(cli):
    Path("set/apart.txt").write_text("1 2\n3 4\n")
    line = "matrix set -d SGD --format csv"
    assert "At fault: apart" in cli(line).error
    assert cli(line, "--undefined", "drop", "--check").table.shape == (4, 5)
    assert cli(line, "--undefined", "empty").table["apart"].isna().all()
    assert cli(line, "--largest-component").table.notna().all(axis=None)
    unmapped = cli(line, "--undefined", "empty", "--check")
    assert "--undefined drop" in unmapped.error
    assert len(unmapped.table) == 5


def test_aligned_distances_need_one_node_set(cli):
    assert "--nodes union" in cli("matrix set -d JAC").error
    table = cli("matrix set -d JAC --nodes union --format csv").table.set_index("graph_")
    assert table.loc["graph", "$x^$"] == pytest.approx(1 - 15 / 21)


def test_a_store_is_used_when_named(cli):
    first = cli("matrix set --db lab.db")
    assert Path("lab.db").exists()
    assert cli("matrix set --db lab.db").out == first.out


def test_several_distances_are_stacked(cli):
    Path("set/distance.txt").write_text("1 2\n3 4\n")
    table = cli("matrix set -d SGD,POR --undefined drop --format csv").table
    assert table["distance_"].tolist() == ["SGD"] * 4 + ["POR"] * 5
    alone = cli("matrix set -d POR --format csv").table
    pd.testing.assert_frame_equal(table.iloc[4:, 1:].reset_index(drop=True), alone)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_utf8_is_escaped(cli):
    Path(os.fsdecode(b"set/caf\xe9.txt")).write_text("1 2\n2 3\n")
    ran = cli("matrix set --format csv --db lab.db --plot map.svg --coordinates xy.csv")
    assert ran.status == 0
    assert r"caf\xe9" in set(ran.table["graph_"]) & set(pd.read_csv("xy.csv")["graph"])


def test_an_approximation_is_named_as_one(cli):
    assert "LSD:approximate=true between" in cli("matrix set -d LSD --approximate").err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("set -d POR -d DJS --check", "one distance, not 2"),
        ("set -d paper --plot map.png", "one distance, not 20"),
        ("set --clusters 5", "from 1 to 4"),
        ("set/graph.txt --plot map.png", "2 to 12,000 graphs, not 1"),
        ("set --plot map.doc", "must end in"),
        ("nowhere", "nowhere"),
    ],
)
def test_bad_requests_are_refused_before_any_work(cli, line, cause):
    ran = cli(f"matrix {line}")
    assert cause in ran.error
    assert not ran.out


PLUGIN = """
import netspace as ns

@ns.metric("fragile", kinds=["graph"])
def fragile(a, b):
    return abs(a.n - b.n) / (a.n != 7) / (b.n != 7)

@ns.hookimpl
def netspace_distances():
    return [ns.Distance("fragile", descriptor="graph", metric=fragile, cost="linear")]
"""


def test_a_failure_makes_both_commands_exit_1_once_the_rest_is_done(cli, monkeypatch):
    Path("fragile.py").write_text(PLUGIN)
    monkeypatch.setenv("NETSPACE_PLUGINS", str(Path("fragile.py").resolve()))
    ran = cli("matrix set -d fragile -j 0 --undefined drop --format csv")
    assert (ran.status, len(ran.table)) == (1, 3)
    Path("c.txt").write_text("".join(f"{t} hub n{i}\n" for t in range(9) for i in range(t + 1)))
    ran = cli("temporal c.txt --window 1 -d fragile -j 0 --format csv")
    assert (ran.status, len(ran.table)) == (1, 8)
