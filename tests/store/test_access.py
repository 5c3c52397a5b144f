"""Passwords, read-only users, and files that are not stores."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

import netspace as ns
from support import NETSPACE, sql

SWEEP = "sweep gnp n=8 p=0.5 --pairs 2 -d JAC -j 0"


def test_no_password_is_shown_or_stored(postgres, cli, monkeypatch):
    secret, url = postgres.password, postgres.new_database()
    in_query = url.replace(f":{secret}", "") + f"?password={secret}"
    bad = [
        url + "_missing",
        postgres.url("postgres", "nobody"),
        url.replace(secret, f"x@{secret}"),
        url.replace(str(postgres.port), "port"),
        url.replace("://", ":/"),
        url.replace("postgresql", "mysql"),
        url.removeprefix("postgresql://"),
        f"host=127.0.0.1 port={postgres.port} password={secret}",
    ]
    ran = [cli(f"{SWEEP} --db", address) for address in (url, in_query, *bad)]
    assert [bool(it.status) for it in ran] == [False, False] + [True] * len(bad)
    ran += [cli("results", url), cli("db status", url), cli("db merge", url, "--db", "copy.db")]
    monkeypatch.setenv("NETSPACE_DB", in_query)
    ran += [cli(line) for line in ("db status", "db upgrade", "db prune -d JAC -y", "sweep --help")]
    with pytest.raises(ns.StoreError) as refusal:
        ns.Store(url + "_missing")
    texts = [repr(ns.Store(url)), str(refusal.value), str(sql(url, "SELECT * FROM runs"))]
    assert secret not in "".join([*texts, *(it.out + it.err for it in ran)])
    assert [path.name for path in Path().iterdir()] == ["copy.db"]
    assert secret.encode() not in Path("copy.db").read_bytes()


def test_a_read_only_role_can_query(postgres, cli):
    url = postgres.new_database()
    cli(f"{SWEEP} --db", url)
    name = url.rpartition("/")[2]
    postgres.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'reader'")
    postgres.execute(f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {name}", name)
    reader = postgres.url(name, name, "reader")
    for line in ("results", "db status", "db export a.csv", f"{SWEEP} --dry-run"):
        assert cli(f"{line} --db", reader).status == 0
    refused = cli(f"{SWEEP} --db", reader)
    assert refused.status == 1
    assert "read-only for you" in refused.err


def test_a_read_only_file_can_be_queried_and_is_not_touched(cli):
    cli(SWEEP)
    (path := Path("netspace.db")).chmod(0o444)
    before = path.read_bytes()
    # Root ignores permissions, unless it gives up the capability.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    for line, status in (("results", 0), ("db status", 0), (SWEEP, 1)):
        done = subprocess.run([*as_user, *NETSPACE, *line.split()], capture_output=True, text=True)
        assert done.returncode == status, done.stderr
    assert "read-only for you" in done.stderr
    assert path.read_bytes() == before


def test_a_file_that_is_not_a_store_is_left_untouched(cli):
    Path("notes.txt").write_text("my thesis\n" * 100)
    Path("tiny.txt").write_text("x")
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE people (name)")
    for name in ("notes.txt", "tiny.txt", "other.db"):
        before = Path(name).read_bytes()
        for line in (SWEEP, "results", "db upgrade"):
            assert "not a netspace store" in cli(f"{line} --db {name}").error
        assert Path(name).read_bytes() == before


def test_postgres_may_be_shared_with_other_tools(postgres, cli):
    url = postgres.new_database()
    postgres.execute("CREATE TABLE alembic_version (version_num text)", url.rpartition("/")[2])
    assert "no netspace store yet" in cli("results --db", url).error
    assert cli(f"{SWEEP} --db", url).status == 0
