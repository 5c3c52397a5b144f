"""A released store is upgraded with every row intact, on SQLite and on Postgres."""

import shutil
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

import netspace as ns
from netspace.store import schema, versions
from netspace.store.database import Database
from support import count, sql

RELEASED = Path(__file__).with_name("released")
SWEEP = "sweep ws n=30 k=4 p=0.05 --pairs 6 -d JAC -j 0 --db"
KILLED_UPGRADE = """
import os, signal, sys
import sqlalchemy as sa
from netspace.store.database import Database
from netspace.store.versions import upgrade

@sa.event.listens_for(sa.Engine, "after_cursor_execute")
def die_at_the_last_step(connection, cursor, statement, *_):
    if statement.startswith("UPDATE netspace_schema"):
        os.kill(os.getpid(), signal.SIGKILL)

upgrade(Database(sys.argv[1]))
"""


def old_rows(address):
    """Every row of the first schema's tables, in its columns."""
    rows = {}
    with closing(Database(address)) as database:
        for table in schema.metadata.sorted_tables:
            if columns := [column for column in table.c if not schema.is_new(column)]:
                query = sa.select(*columns).order_by(*table.primary_key)
                rows[table] = [row._asdict() for row in database.rows(query)]
    return rows


@pytest.fixture
def old(db):
    """The address of the released store, or of its copy in Postgres."""
    if "://" not in db:
        return shutil.copy(RELEASED / "423cff7.db", db)

    def fill(connection):
        config = Config(attributes={"connection": connection, "version_table": "netspace_schema"})
        config.set_main_option("script_location", "netspace_migrations:.")
        command.upgrade(config, versions.FIRST)
        for table, rows in old_rows(RELEASED / "423cff7.db").items():
            connection.execute(sa.insert(table), rows)
            if "id" in table.c:
                connection.exec_driver_sql(f"SELECT setval('{table}_id_seq', max(id)) FROM {table}")

    with closing(Database(db)) as database:
        database.write(fill)
    return db


def test_an_upgrade_keeps_every_row_even_after_a_kill(old, cli):
    before = old_rows(old)
    assert all(before.values())
    killed = subprocess.run([sys.executable, "-c", KILLED_UPGRADE, old])
    assert killed.returncode == -signal.SIGKILL
    assert old_rows(old) == before
    assert sql(old, "SELECT * FROM netspace_schema") == [(versions.FIRST,)]
    assert "upgraded to" in cli("db upgrade --db", old).err
    assert old_rows(old) == before
    found = cli("results --raw --format csv --db", old).table
    pd.testing.assert_frame_equal(found, pd.read_csv(RELEASED / "423cff7.csv"))
    assert "results: 0 computed" in cli(SWEEP, old).err


def test_results_on_own_graphs_come_out_under_their_keys(old, cli):
    sampled = count(old, "tidy_results")
    own = count(old) - sampled
    assert own > 0
    for _ in ("as released", "upgraded"):
        assert f"wrote {sampled + own:,} results" in cli("db export all.csv --db", old).err
        with ns.Store(old) as store:
            pairs = store.results(own=True, raw=True)
            assert len(pairs) == own
            assert pairs["a"].str.fullmatch("[0-9a-f]{32}").all()
            key = pairs["b"].iloc[-1]
            having_it = (pairs[["a", "b"]] == key).any(axis=1)
            assert len(store.results(graphs=key, raw=True)) == having_it.sum()
        ns.Store.upgrade(old)
    assert count(old, "pair_results") == sampled + own


def test_a_file_upgrades_itself_and_a_server_names_the_step(old, cli):
    ran = cli(SWEEP, old)
    assert "`netspace db upgrade`" in ran.err
    assert ran.status == (2 if "://" in old else 0)


def test_an_old_store_can_be_merged_and_is_left_as_it_is(old):
    with ns.Store("new.db", create=True) as store:
        assert store.merge(old).added["results"] == count(old)
    assert sql(old, "SELECT * FROM netspace_schema") == [(versions.FIRST,)]


@pytest.mark.parametrize("db", ["postgres"], indirect=True)
def test_members_keep_their_rights(old, postgres, cli):
    name = old.rpartition("/")[2]
    postgres.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'member'")
    for rights in ("SELECT, INSERT, UPDATE, DELETE ON ALL TABLES", "USAGE ON ALL SEQUENCES"):
        postgres.execute(f"GRANT {rights} IN SCHEMA public TO {name}", name)
    ns.Store.upgrade(old)
    member = postgres.url(name, name, "member")
    with ns.Store(member) as store:
        store.add_dataset("few", [ns.sample("gnp", n=6, p=p) for p in (0.3, 0.8)])
    assert cli("matrix @few -d JAC -j 0 --db", member).status == 0
    assert count(member, "dataset_results") == 1
