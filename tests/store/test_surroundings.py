"""Addresses, poolers, server settings, other tools' tables and damaged files."""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path, PureWindowsPath

import networkx as nx
import pandas as pd
import psycopg
import pytest

import netspace as ns
from netspace.store.database import sqlite_uri
from support import raw, sql, wait_for

SWEEP = "sweep gnp n=8 p=0.3,0.5,0.7 --pairs 3 -d JAC,LSD -j 0"
SHAPES = {"café": nx.path_graph(5), "星": nx.star_graph(4), "ring": nx.cycle_graph(5)}


def assert_usable(url, cli):
    """Every sort of statement works, more than once, and gives what a file gives."""
    for address in ("plain.db", url, url):
        assert cli(f"{SWEEP} --note né --db", address).status == 0
        with ns.Store(address) as store:
            store.add_dataset("shapes", SHAPES)
        ns.pairwise("@shapes", "LSD", db=address, jobs=0)
    for line in ("results --raw", "results @shapes"):
        found, expected = (cli(f"{line} --format csv --db", db) for db in (url, "plain.db"))
        assert found.out == expected.out
        assert len(found.table) >= 3
    with ns.Store(url) as store, ns.Store("plain.db") as plain:
        runs = store.status().runs
        assert runs["note"][0] == "né"
        assert abs(runs["started"][0] - plain.status().runs["started"][0]).total_seconds() < 600
        plain.add_dataset("more", SHAPES)
        assert store.merge(plain).added["datasets"] == 1
        assert not plain.merge(store).disagreements


@pytest.fixture
def pooler(postgres):
    """The port of a PgBouncer that gives every transaction the same connection."""
    if not (program := shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PgBouncer is not installed")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with tempfile.TemporaryDirectory() as home:
        Path(home).chmod(0o755)
        Path(home, "users").write_text(f'"lab" "{postgres.password}"\n')
        Path(home, "pooler.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = plain\nauth_file = users\npool_mode = transaction\ndefault_pool_size = 1\n"
        )
        with subprocess.Popen(
            [program, "-q", "pooler.ini"], cwd=home, user=postgres.user
        ) as server:
            try:
                wait_for(listening, 30)
                yield port
            finally:
                server.terminate()


def test_behind_a_pooler_in_transaction_mode(postgres, pooler, cli):
    assert_usable(postgres.new_database().replace(f":{postgres.port}/", f":{pooler}/"), cli)


def test_a_server_with_unusual_settings(postgres, cli):
    postgres.execute("CREATE DATABASE unusual ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0")
    for setting in ("DateStyle = 'SQL, DMY'", "extra_float_digits = -5", "TimeZone = 'Asia/Tokyo'"):
        postgres.execute(f"ALTER DATABASE unusual SET {setting}")
    assert_usable(postgres.url("unusual"), cli)
    fresh = ns.pairwise(SHAPES, "LSD", jobs=0)
    assert ns.pairwise("@shapes", "LSD", db=postgres.url("unusual"), jobs=0).equals(fresh)


@pytest.mark.parametrize(
    "address", ["host=db dbname=lab", "dbname=lab", "Server=db;Database=lab", "postgresql:lab"]
)
def test_a_connection_string_makes_no_file(address, cli):
    assert "postgresql://USER" in cli(f"{SWEEP} --db", address).error
    assert not list(Path().iterdir())


@pytest.mark.parametrize("query", ["port=abc", "connect_timeout=soon", "colour=red"])
def test_a_bad_setting_in_a_url_is_one_error(query, postgres, cli):
    ran = cli("results --db", f"{postgres.url('postgres')}?{query}")
    assert ran.status in (1, 2)
    assert query.partition("=")[0] in ran.err
    assert ran.err.count("\n") == 1


def test_a_network_share_is_no_authority_in_the_uri(tmp_path):
    share = PureWindowsPath(r"\\server\share\my lab.db")
    assert sqlite_uri(share) == "file:////server/share/my%20lab.db"
    assert sqlite_uri(PureWindowsPath(r"C:\lab.db")) == "file:///C:/lab.db"
    # POSIX also takes a path that starts with two slashes, so SQLite can be tried on that form.
    with closing(sqlite3.connect(sqlite_uri(Path(f"/{tmp_path}/a#b.db")), uri=True)) as connection:
        connection.execute("CREATE TABLE made (x)")
    assert Path("a#b.db").exists()


def test_another_tools_table_gets_advice_that_works(postgres, cli):
    url = postgres.new_database()
    name = url.rpartition("/")[2]
    postgres.execute("CREATE TABLE runs AS SELECT 'theirs' AS owner", name)
    advice = cli(f"{SWEEP} --db", url).error
    assert "another tool's runs" in advice
    postgres.execute(advice.split("`")[1], name)
    (query,) = [word for word in advice.split() if word.startswith("?")]
    assert_usable(url + query, cli)
    with psycopg.connect(url) as connection:
        assert connection.execute("SELECT * FROM runs").fetchall() == [("theirs",)]


@pytest.mark.parametrize("lost", [1, 4096, 50_000])
def test_a_truncated_store_is_called_damaged(lost, cli):
    cli(SWEEP)
    cut = Path("netspace.db").read_bytes()[:-lost]
    Path("netspace.db").write_bytes(cut)
    for line in (SWEEP, "results", "db status", "db upgrade"):
        ran = cli(line)
        assert ran.status == 1
        assert "is damaged" in ran.err
        assert "intact" not in ran.err
    assert Path("netspace.db").read_bytes() == cut


@ns.ensemble("mine")
def awkward_names(rng, *, id: int, column: int = 1, a: int = 2):
    return nx.path_graph(id)


def test_parameters_may_have_the_names_of_inner_columns(db, cli):
    table = ns.sweep(awkward_names, id=[4, 5], pairs=2, distances="JAC", raw=True, db=db, jobs=0)
    assert table["id"].tolist() == [4, 4, 5, 5]
    assert raw(db, "mine", id=5)[["id", "column", "a"]].to_numpy().tolist() == [[5, 1, 2]] * 2
    ns.pairwise(SHAPES, "JAC", db=db, jobs=0)
    cli("db export all.parquet --db", db)
    exported = pd.read_parquet("all.parquet")
    assert (set(exported["a"].dropna()), set(exported["a_parameter"].dropna())) == ({*SHAPES}, {2})


@ns.descriptor("fails")
def fails(graph):
    raise ValueError("a\0b\udce9")


def test_text_that_no_database_can_hold(db):
    awkward = "a\0b\udce9"

    failing = ns.Distance("failing", descriptor=fails, metric="euclidean")
    graphs = {awkward: nx.path_graph([awkward, "x"]), "other": nx.path_graph("abc")}
    dataset = ns.Dataset(graphs).with_columns({awkward: [awkward, None]})
    with ns.Store(db, create=True) as store:
        store.add_dataset(awkward, dataset, note=awkward)
        with ns.Runner(store, jobs=0, note=awkward):
            ns.pairwise(f"@{awkward}", failing, undefined="empty")
        escaped = r"a\x00b\udce9"
        back = store.dataset(awkward)
        assert back.annotations == {escaped: [escaped, None]}
        assert back[escaped] == dataset[awkward]
        assert store.results(f"@{awkward}")["note"].str.contains(escaped, regex=False).tolist() == [
            True
        ]
    assert sql(db, "SELECT note FROM runs") == [(escaped,)]
