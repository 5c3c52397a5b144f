"""No output lands on an input, a store or another output."""

import os
from pathlib import Path

import pytest

import netspace as ns
from support import finish, start

MATRIX = "matrix nets -d DJS -j 0"


@pytest.fixture(autouse=True)
def _files(monkeypatch):
    Path("nets").mkdir()
    for count in (2, 3, 4):
        Path(f"nets/{count}.csv").write_text("".join(f"{i},{i + 1}\n" for i in range(count)))
    Path("far.png").write_text("0,1\n1,2\n0,2\n")
    Path("nets/linked.csv").symlink_to("../far.png")
    Path("c.csv").write_text("time,source,target\n0,a,b\n3600,b,c\n")
    Path("mine.py").write_text("")
    Path("soft.csv").symlink_to("c.csv")
    os.link("c.csv", "hard.csv")
    os.link("nets/2.csv", "member.csv")
    Path("dangling.csv").symlink_to("new.db")
    ns.Store.upgrade("old.db")
    os.link("old.db", "store.csv")
    Path("store.html").symlink_to("old.db")
    monkeypatch.setenv("NETSPACE_DB", "lab.db")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("temporal c.csv --window 1h --sizes c.csv", "is an input"),
        ("temporal c.csv --window 1h --sizes nets/../soft.csv", "is an input"),
        ("temporal soft.csv --window 1h --matrix hard.csv", "is an input"),
        ("temporal c.csv --window 1h --sizes x.csv --matrix nets/../x.csv", "two outputs"),
        (f"{MATRIX} --coordinates x.png --plot x.png", "two outputs"),
        (f"{MATRIX} --coordinates nets/2.csv", "in the input folder"),
        (f"{MATRIX} --coordinates nets/new.csv", "in the input folder"),
        (f"{MATRIX} --coordinates member.csv", "is an input"),
        (f"{MATRIX} --plot far.png", "is an input"),
        (f"{MATRIX} --plugin mine.py --coordinates mine.py", "is an input"),
        (f"{MATRIX} --db new.db --coordinates new.db", "is a store"),
        (f"{MATRIX} --db sqlite:///new.db --coordinates dangling.csv", "is a store"),
        (f"{MATRIX} --db old.db --coordinates old.db-journal", "is a store"),
        (f"{MATRIX} --coordinates lab.db", "is a store"),
        (f"{MATRIX} --db new.db --coordinates lab.db", "is a store"),
        (f"{MATRIX} --coordinates old.db", "is a store"),
        ("sweep rewire graph=far.png --plot far.png", "is an input"),
        ("sweep gnp n=9 p=0.5 --db x.png --plot x.png", "is a store"),
        ("between nets/l*.csv nets/[234].csv --plot far.png", "is an input"),
        ("db export store.csv --db old.db", "is a store"),
        ("scorecard --html store.html", "is a store"),
        ("scorecard --db x.html --html x.html", "is a store"),
    ],
)
def test_it_is_refused_before_any_work(cli, line, cause):
    before = contents()
    assert cause in cli(line).error
    assert contents() == before


def test_a_figure_may_go_in_an_input_folder_and_a_table_in_one_named_like_an_option(cli):
    Path("DJS").mkdir()
    for _ in range(2):
        assert cli(f"{MATRIX} --plot nets/map.svg --coordinates DJS/map.csv").status == 0


def test_standard_output_is_an_output_too():
    with Path("out.csv").open("w") as out:
        _, err = finish(start(f"{MATRIX} --coordinates out.csv", stdout=out), status=2)
    assert "where this command prints" in err
