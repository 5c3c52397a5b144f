"""A plugin that is edited: which variant is the latest, and what pruning and merging do."""

from pathlib import Path

import networkx as nx
import pytest

import netspace as ns
from support import count, finish, sql, start

PLUGIN = """
import netspace as ns

@ns.descriptor("size", keep=True)
def size(graph):
    return graph.degrees * {factor}.0

@ns.hookimpl
def netspace_distances():
    return [ns.Distance("mine", descriptor=size, metric="euclidean")]
"""
SWEEP = "sweep gnp n=8 p=0.3,0.6 --pairs 2 -d mine -j 0"


def test_the_latest_variant_is_marked_and_the_rest_can_go(db, cli):
    with ns.Store(db, create=True) as store:
        store.add_dataset("two", [nx.path_graph(4), nx.star_graph(3)])
    for factor in (1, 20, 300, 20):  # the last edit is undone
        Path("mine.py").write_text(PLUGIN.format(factor=factor))
        cli(f"{SWEEP} --plugin mine.py --db", db)
        cli("matrix @two -d mine -j 0 --plugin mine.py --db", db)
    pairs = cli("results @two --format csv --db", db).table.sort_values("value")
    assert pairs["latest"].tolist() == [False, True, False]
    summary = cli("results gnp --format csv --db", db).table
    assert summary["latest"].sum() == 2
    cli("plot gnp -o curves.svg --db", db)
    assert Path("curves.svg").read_text("utf-8").count("(latest)") == 1
    assert cli("db prune --outdated --yes --db", db).status == 0
    left = cli("results gnp --format csv --db", db).table
    assert left["mean"].tolist() == summary["mean"][summary["latest"]].tolist()
    assert "latest" not in left
    assert cli("results @two --format csv --db", db).table["value"].tolist() == [
        pairs["value"].iloc[1]
    ]


def test_pruning_lets_in_an_edited_plugin(cli, install):
    db = "netspace.db"
    install("edited", PLUGIN.format(factor=1))
    finish(start(f"{SWEEP} --db", db))
    assert any(key.endswith(":code") for (key,) in sql(db, "SELECT key FROM probes"))
    cli("db prune -d mine --descriptors --yes --db", db)
    assert all(":numpy-" in key for (key,) in sql(db, "SELECT key FROM probes"))
    install("edited", PLUGIN.format(factor=20))
    assert "4 computed" in finish(start(f"{SWEEP} --db", db))[1]


def test_probes_stay_while_anyone_has_results(db, cli, monkeypatch):
    for author, p in (("colleague", 0.3), ("me", 0.6)):
        monkeypatch.setenv("LOGNAME", author)
        ns.sweep("gnp", n=8, p=p, pairs=2, distances="LSD", db=db, jobs=0)
    before = count(db, "probes")
    cli("db prune -d LSD --yes --db", db)
    assert (count(db), count(db, "probes")) == (2, before)
    assert "colleague used these" in cli("db prune --ensemble gnp --yes --db", db).error
    cli("db prune --ensemble gnp --everyone --yes --db", db)
    cli("db prune -d LSD --descriptors --yes --db", db)
    assert (count(db), count(db, "probes"), count(db, "samples")) == (0, 0, 0)
    assert ns.sweep("gnp", n=8, p=0.3, pairs=2, distances="LSD", db=db, jobs=0)["pairs"][0] == 2


@pytest.mark.parametrize(
    ("ours", "theirs", "codes"),
    [("a", "b", {"a", "b"}), ("a", None, {"a", "unknown"}), (None, "b", {"unknown", "b"})],
)
def test_a_merge_keeps_track_of_whose_code_made_the_results(ours, theirs, codes):
    for address, code in (("ours.db", ours), ("theirs.db", theirs)):
        ns.compare(nx.path_graph(4), nx.star_graph(3), "JAC", db=address, jobs=0)
        if code:
            row = f"SELECT key || ':{code}:code', '[\"{code}\"]' FROM distances".replace(":", r"\:")
            sql(address, f"INSERT INTO probes {row}")
    with ns.Store("ours.db") as store:
        assert not store.merge("theirs.db").disagreements
    keys = [key for (key,) in sql("ours.db", "SELECT key FROM probes")]
    assert {key.split(":")[1] for key in keys if key.endswith(":code")} == codes
