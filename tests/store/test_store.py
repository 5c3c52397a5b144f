"""Everything here runs on SQLite and on Postgres."""

import io
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

import netspace as ns
from netspace.engine.storage import point_row
from netspace.graph.packing import pack_graph
from netspace.plugins.points import Point
from netspace.store import schema, versions
from netspace.store.records import Records
from support import assert_same_values, count, raw, sql


def sweep(db, **changes):
    settings = {"n": 16, "k": 4, "p": [0.1, 0.5], "pairs": 4, "distances": "JAC,LSD,NBD", "jobs": 0}
    return ns.sweep("ws", **settings | changes, db=db)


def plant(db, graph, number=0):
    """Store another graph for a sample, as a colleague with another NumPy might."""
    with ns.Store(db, create=True) as store:
        records = Records(store.database)
        row = point_row(Point.of("ws", {"n": 16, "k": 4, "p": 0.1}))
        records.add_samples(*records.register(schema.points, [row]), 0, {number: pack_graph(graph)})


def test_only_what_is_new_is_computed(db):
    def work(**changes):
        reuse = sweep(db, **changes).attrs["reuse"]
        return reuse["results_computed"], reuse["graphs_sampled"], reuse["descriptors_reused"]

    assert work() == (24, 16, 0)
    assert work() == (0, 0, 0)
    assert work(pairs=5) == (6, 4, 0)
    assert work(p=[0.1, 0.3, 0.5]) == (12, 8, 0)
    assert work(distances="LGJ,DNB") == (16, 0, 32)
    assert work(distances="LSD:times=10") == (8, 0, 16)
    assert_same_values(sweep(db, distances="paper"), sweep(None, distances="paper"))


def test_a_sweep_reports_its_own_pairs_and_results_pools_the_seeds(db):
    sweep(db, pairs=6, seed=10**18)
    sweep(db, pairs=6)
    assert_same_values(sweep(db, pairs=2), sweep(None, pairs=2))
    with ns.Store(db) as store:
        pooled = store.results("ws", p=0.5, distances="JAC", quantiles=[0.25, 0.5]).iloc[0]
    values = raw(db, p=0.5, distances="JAC").value
    assert pooled.pairs == 12
    expected = [values.mean(), values.std(), values.quantile(0.25), values.median()]
    assert pooled[["mean", "sd", "q0.25", "q0.5"]].tolist() == pytest.approx(expected)


def test_filters(db):
    sweep(db, p="lin:0.1:0.5:5", distances=["JAC", "QJS", "QJS:beta=1"])
    sweep(db, p=0.1, seed=7, distances="JAC")
    ns.sweep("pa", n=16, m=2, alpha=-1, pairs=1, distances="JAC", db=db, jobs=0)
    with ns.Store(db) as store:

        def found(column, *ensemble, **filters):
            return sorted(set(store.results(*ensemble, **filters)[column]))

        assert found("ensemble", n=np.int64(16)) == ["pa", "ws"]
        assert found("p", p=0.1 + 0.2) == [0.3]
        assert found("p", p="0.2..0.4") == found("p", p=slice(0.2, 0.4)) == [0.2, 0.3, 0.4]
        assert found("p", p="..0.1") == found("p", "WS", seed=7) == found("p", run=2) == [0.1]
        assert found("distance", distances="quantum") == ["QJS", "QJS:beta=1"]
        assert found("distance", distances="qjs:beta=1.0") == ["QJS:beta=1"]
        assert found("distance", distances="paper") == ["JAC", "QJS"]
        assert found("distance", p=0.9) == []
        assert store.results().k.dropna().dtype.kind == "i"
        with pytest.raises(ns.InputError, match="did you mean 'alpha'"):
            store.results("pa", alpah=1)


def test_undefined_is_stored_and_the_view_is_tidy(db):
    ns.sweep("gnp", n=6, p=0, pairs=2, distances="HAM,NBD", db=db, jobs=0)
    rows = sql(
        db, "SELECT parameters, pair, distance, value, status FROM tidy_results ORDER BY 2, 3"
    )
    assert [row[1:] for row in rows] == [
        (pair, *its) for pair in (0, 1) for its in (("HAM", 0, "ok"), ("NBD", None, "undefined"))
    ]
    assert rows[0][0] in ({"n": 6, "p": 0.0}, json.dumps({"n": 6, "p": 0.0}))
    assert count(db) == 2


def test_the_stored_graph_is_the_truth(db):
    plant(db, planted := ns.sample("gnp", n=16, p=0.5))
    sweep(db)
    with ns.Store(db) as store:
        a, b = store.graphs("ws", p=0.1, pair=0)
    assert (a, b) == (planted, ns.sample("ws", n=16, k=4, p=0.1, index=1))
    assert raw(db, p=0.1, distances="LSD").value[0] == pytest.approx(ns.distance(a, b, "LSD"))


def test_a_writer_that_loses_the_race_uses_the_winners_graph(db):
    planted = ns.sample("gnp", n=16, p=0.5)

    class Interloper(ThreadPoolExecutor):
        def submit(self, run, caller, function, *arguments):
            if function.__name__ == "_draw_on_worker":
                plant(db, planted)
            return super().submit(run, caller, function, *arguments)

    with Interloper(1) as executor:
        found = sweep(db, p=0.1, pairs=1, distances="JAC", executor=executor)
    assert found.attrs["reuse"]["graphs_sampled"] == 2
    assert found["mean"][0] == ns.distance(
        planted, ns.sample("ws", n=16, k=4, p=0.1, index=1), "JAC"
    )


def test_a_damaged_descriptor_is_recomputed(db, caplog):
    sweep(db)
    sql(db, "UPDATE descriptors SET data = :junk WHERE graph_id = 1", junk=b"junk")
    swapped = "(SELECT data FROM descriptors d WHERE d.graph_id = 3 AND d.key = descriptors.key)"
    sql(db, f"UPDATE descriptors SET data = {swapped} WHERE graph_id = 2")
    assert_same_values(sweep(db, distances="LGJ"), sweep(None, distances="LGJ"))
    assert "2 damaged" in caplog.text
    assert sweep(db, distances="LLE").attrs["reuse"]["descriptors_reused"] == 16


def test_the_models_match_the_migrations(db):
    def differences(connection):
        context = MigrationContext.configure(connection, opts={"version_table": "netspace_schema"})
        return compare_metadata(context, schema.metadata)

    with ns.Store(db, create=True) as store:
        assert store.database.read(differences) == []
    config = Config()
    config.set_main_option("script_location", "netspace_migrations:.")
    assert ScriptDirectory.from_config(config).get_heads() == [versions.HEAD]


def test_other_schemas_are_refused_with_the_command_to_run(db, cli):
    assert "created at" in cli("db upgrade --db", db).err
    assert "already at" in cli("db upgrade --db", db).err
    with ns.Store(db) as store:
        for revision, command in (
            ("0000", "netspace db upgrade"),
            ("9999", "pip install --upgrade"),
        ):
            update = f"UPDATE netspace_schema SET version_num = '{revision}'"
            store.database.write(lambda connection, it=update: connection.exec_driver_sql(it))
            assert command in cli("results --db", db).error
            assert command in cli("sweep gnp n=5 p=1 --db", db).error
    assert "newer schema" in cli("db upgrade --db", db).error


def test_status(db, cli):
    sweep(db)
    sweep(db, distances="HAM")
    status = json.loads(cli("db status --format json --db", db).out)
    assert status["bytes"] > 0
    assert status["ensembles"] == [
        {"ensemble": "ws", "version": 1, "points": 2, "seeds": 1, "pairs": 8}
    ]
    assert [run["results"] for run in status["runs"]] == [24, 8]
    assert "sweep ws n=16 k=4 p=0.1,0.5" in status["runs"][0]["command"]
    assert f"numpy {np.__version__}" in cli("db status --db", db).out


@pytest.mark.parametrize("read", [pd.read_csv, pd.read_parquet])
def test_export(db, cli, read):
    sweep(db)
    ns.sweep("scm", n=9, k=1, gamma=4, pairs=3, distances="REP,JAC", db=db, jobs=0)
    path = f"all.{read.__name__[5:]}"
    assert "wrote 30 results" in cli(f"db export {path} --db", db).err
    exported, expected = read(path), raw(db)
    assert list(exported) == list(expected)
    assert np.allclose(exported.value, expected.value, equal_nan=True, rtol=1e-14)
    assert exported.note.notna().sum() == expected.note.notna().sum() > 0
    assert [it.name for it in Path().glob(".*")] == []


def test_prune_asks_first_and_spares_other_peoples_runs(db, cli, monkeypatch):
    sweep(db, p=0.1)
    sql(db, "UPDATE runs SET author = 'a colleague'")
    sweep(db)
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    ran = cli("db prune -d LSD --db", db)
    assert (ran.status, count(db)) == (1, 24)
    assert "LSD results by" in ran.out
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert cli("db prune -d LSD --db", db).status == 0
    assert set(raw(db, distances="LSD").p) == {0.1}
    cli("db prune -d LSD --everyone --descriptors --yes --db", db)
    assert (count(db), count(db, "descriptors"), count(db, "graphs")) == (16, 0, 16)
    assert_same_values(sweep(db), sweep(None))


@pytest.mark.parametrize("inwards", [True, False])
def test_merge_is_whole_and_repeatable(db, inwards):
    source, target = ("laptop.db", db) if inwards else (db, "laptop.db")
    graphs = [ns.sample("gnp", n=7, p=0.5, index=index) for index in range(3)]
    sweep(source, p=[0.1, 0.3], pairs=6)
    ns.pairwise(graphs, "POR", db=source)
    sweep(target, p=[0.5, 0.3], distances="NBD,HAM")
    with ns.Store(target) as store:
        report = store.merge(source)
        assert (report.added["results"], report.disagreements) == (36 - 4 + 6, {})
        assert not any(store.merge(source).added.values())
    again = sweep(target, p=[0.1, 0.3], pairs=6)
    assert again.attrs["reuse"]["results_computed"] == 0
    assert_same_values(again, sweep(None, p=[0.1, 0.3], pairs=6))
    assert sweep(target, p=0.1, distances="LGJ").attrs["reuse"]["descriptors_reused"] == 8


def test_merge_reports_disagreements_and_keeps_the_target_consistent(db, cli):
    plant("laptop.db", ns.sample("gnp", n=16, p=0.5))
    sweep("laptop.db", distances="JAC,HAM,FRO")
    of = "(SELECT {} FROM distances WHERE label = '{}')".format
    sql("laptop.db", f"UPDATE results SET value = value + 1 WHERE distance_id = {of('id', 'JAC')}")
    sql("laptop.db", f"UPDATE probes SET readings = '[9]' WHERE key = {of('key', 'FRO')}")
    sweep(db, distances="JAC")
    sweep(db, p=0.9, distances="FRO")
    ran = cli("db merge laptop.db --db", db)
    assert ran.status == 1
    assert "(1): a sample of ws n=16 k=4 p=0.1, seed 0 is another graph" in ran.err
    assert "(7): a value of JAC differs" in ran.err
    assert "FRO behaves differently" in ran.err
    assert set(raw(db, distances="FRO").p) == {0.9}
    assert sweep(db, distances="JAC,HAM").attrs["reuse"]["results_computed"] == 1
    assert_same_values(sweep(db, distances="JAC,HAM"), sweep(None, distances="JAC,HAM"))


def test_more_values_than_one_statement_may_hold(db):
    with ns.Store(db, create=True) as store:
        assert Records(store.database).graph_data(range(70_000)) == {}
