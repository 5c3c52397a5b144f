"""Files that are easy to misread, with their right answers in cases/cases.tsv."""

import csv
import re
from datetime import UTC, datetime
from pathlib import Path

import networkx as nx
import pytest

import netspace as ns

CASES = Path(__file__).parent / "cases"
ROWS = list(csv.DictReader((CASES / "cases.tsv").read_text().splitlines(), delimiter="\t"))
REFUSED = {
    "upper.csv": "`directed=False`.*`directed=True`",
    "biogrid.tab3.txt": "'-' names no node",
    "small.dot": "Graphviz DOT",
}
REFUSED_BY_DEFAULT = {
    "nan_parcel.tsv": "'c'.*`missing=\"absent\"`",
    "two_mode.csv": '`format="incidence"`',
    "all_dyads.csv": "`weight=`.*'friend' or 'advice'",
    "multiplex_small.edges": "`source=` and `target=`",
    "cp1252.csv": "UTF-8.*`encoding=",
}


def assert_right(graph, row):
    facts = graph.n, graph.m, graph.directed
    assert facts == (int(row["nodes"]), int(row["edges"]), row["directed"] == "yes")
    if row["total_weight"]:
        assert graph.edge_weights.sum() == pytest.approx(float(row["total_weight"]))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_case(row):
    path = CASES / row["file"]
    options = dict(re.findall(r"--(?:input-)?(\w+) (\S+)", row["options"]))
    if cause := (REFUSED | REFUSED_BY_DEFAULT).get(row["file"]):
        with pytest.raises(ns.InputError, match=cause):
            ns.read(path)
    if row["file"] in REFUSED:
        assert row["must"] == "read or refuse"
        return
    graphs = list(ns.read_set(path, **options).values())
    assert len(graphs) == (2 if row["must"] == "set" else 1)
    assert_right(graphs[0], row)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("upper.csv", {"directed": False}),
        ("biogrid.tab3.txt", {"source": 4, "target": 5}),
    ],
)
def test_advice_leads_to_the_right_graph(name, options):
    assert_right(ns.read(CASES / name, **options), next(r for r in ROWS if r["file"] == name))


def test_what_counts_do_not_show():
    assert ns.read(CASES / "yed1.graphml") == ns.read(CASES / "yed2.graphml")
    assert ns.read(CASES / "value.gml") == ns.as_graph(nx.read_gml(CASES / "value.gml"))
    assert ns.read(CASES / "gephi_export.json").labels.tolist() == ["ann", "bo", "cy"]
    assert ns.read(CASES / "small_weights.csv").weights.tolist() == [1.23e-19, 1.2345678e-13, 1]
    assert ns.read(CASES / "multiarcs2.net", variable="dislikes").weights.tolist() == [-1]
    assert ns.read(CASES / "biogrid.tab3.txt", missing="absent").m == 1
    layers = ns.read_set(CASES / "multiplex_small.edges", layer=1)
    assert {name[-1]: (graph.n, graph.m) for name, graph in layers.items()} == {
        "1": (4, 2),
        "2": (4, 2),
    }


@pytest.mark.parametrize(
    ("name", "dates"),
    [
        ("gmt_offset.csv", [(2024, 3, 31, 0, 30), (2024, 3, 31, 1, 30)]),
        ("two_digit_year.csv", [(1975, 3, 1), (1979, 3, 1)]),
        ("letters_1600s.csv", [(1620, 3, 13), (1650, 3, 14), (1690, 3, 14)]),
    ],
)
def test_dated_files(name, dates):
    times = [datetime(*date, tzinfo=UTC).timestamp() for date in dates]
    assert ns.read_contacts(CASES / name).times.tolist() == times
