import os
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import netspace as ns
from netspace.common.output import replacing

TABLE = pd.DataFrame({"a": [1]})


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_replacing_a_file_keeps_its_mode_and_follows_a_link(mode):
    Path("elsewhere").mkdir()
    target, link = Path("elsewhere/real"), Path("link.csv")
    target.write_text("old")
    target.chmod(mode)
    link.symlink_to(target)
    ns.save_table(TABLE, link)
    assert link.is_symlink()
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == ("a\n1\n", mode)
    assert list(Path("elsewhere").iterdir()) == [target]


def test_a_new_file_gets_the_usual_mode():
    Path("usual").touch()
    ns.save_table(TABLE, "n" * 251 + ".csv")
    assert len({path.stat().st_mode for path in Path().iterdir()}) == 1


def test_a_failed_write_leaves_the_old_file():
    def write_half():
        with replacing(Path("a.csv")) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    Path("a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"a.csv": "old"}


def test_what_is_not_a_regular_file_is_not_replaced():
    os.mkfifo("pipe.csv")
    Path("loop.csv").symlink_to("loop.csv")
    for name in ("pipe.csv", "loop.csv"):
        with pytest.raises(ns.InputError, match="not a regular file"):
            ns.save_table(TABLE, name)


@pytest.mark.parametrize(
    "write",
    [
        lambda path: ns.save_table(TABLE, path),
        lambda path: ns.save_graph(nx.path_graph(3), path),
        lambda path: ns.map_networks([[0, 1], [1, 0]]).plot(path),
    ],
)
def test_python_never_replaces_a_database(write):
    with closing(sqlite3.connect("lab.db")) as connection:
        connection.execute("CREATE TABLE t (a)")
    before = Path("lab.db").read_bytes()
    Path("figure.png").symlink_to("lab.db")
    with pytest.raises(ns.InputError, match="is a store"):
        write("figure.png")
    assert Path("lab.db").read_bytes() == before
