import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

import netspace as ns
from netspace_cli.flags import as_flags, use_flags_of
from netspace_cli.main import app
from support import finish, start

SWEEP = "sweep ws n=20 k=4 p=0.1,0.5 --pairs 3 -d JAC -d portrait --jobs 0"


def test_sweep_results_and_plot(cli):
    first = cli(f"{SWEEP} --format csv --plot ws.svg")
    assert first.status == 0
    assert list(first.table)[:13] == (
        [
            "ensemble",
            "n",
            "k",
            "p",
            "distance",
            "mean",
            "sd",
            "sem",
            "pairs",
            "undefined",
            "failed",
            "too_large",
            "version",
        ]
    )
    assert "results: 12 computed, 0 reused; graphs: 12 sampled" in first.err
    assert "results: 0 computed, 12 reused; graphs: 0 sampled" in cli(SWEEP).err
    assert cli("results --format csv").out == first.out
    (row,) = json.loads(cli("results ws p=0.5 -d por --format json").out)
    assert (row["distance"], row["mean"]) == ("POR", pytest.approx(first.table["mean"][3]))
    assert list(cli("results --raw --format csv").table)[4:8] == [
        "seed",
        "pair",
        "distance",
        "value",
    ]
    assert cli("plot ws p=0.1 -o one.pdf").status == 0
    assert Path("one.pdf").read_bytes().startswith(b"%PDF")
    assert "<svg" in Path("ws.svg").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sweep wss n=20", "did you mean 'ws'"),
        ("sweep ws n=20 k=4 p=0.1 -d portriat", "did you mean 'portrait'"),
        ("sweep ws n=20 k=4 p=0.1 -d quantum:bta=1", "did you mean 'beta'"),
        ("sweep scm n=20 k=4 gama=3", "did you mean 'gamma'"),
        ("sweep ws n=20 k=4,5 p=0.1", "k must be even"),
        ("sweep ws n=20 k=4 p=0.1,1.5", "p=1.5"),
        ("sweep ws n=20 k=4 p=nan", "p=nan"),
        ("sweep ws n=20.5 k=4 p=0.1", "an integer"),
        ("sweep scm n=20 k=4 gamma=lin:3:2:3", "above 2"),
        ("sweep scm n=200 k=190 gamma=4", "1,000 draws"),
        ("sweep gnp n=1e9 p=0.1", "at most 10,000,000"),
        ("sweep gnp n=1e6 p=0.5", "edges; the limit is"),
        ("sweep ws n=20 k=4", "ws needs p="),
        ("sweep gnp n=20 p=log:0:1:5", "above 0"),
        ("sweep gnp n=20 p=lin:0:1", "START:STOP:COUNT"),
        ("sweep gnp n=lin:2:1000:999 p=lin:0:1:999", "the limit is 100,000"),
        ("sweep gnp n=20 p=0.1 p=0.2", "twice"),
        ("sweep gnp n=20 0.1", "NAME=VALUE"),
        ("sweep gnp n=20 p=0.1 seed=3", "not a parameter"),
        ("sweep gnp n=20 p=0.1 --pairs 0", "pairs"),
        ("sweep gnp n=20 p=0.1 --seed -1", "seed"),
        ("sweep gnp n=20 p=0.1 --jobs -1", "jobs"),
        ("sweep gnp n=20 p=0.1 --plot a.jpg", ".png or .svg or .pdf"),
        ("sweep gnp n=20 p=0.1 --plot nowhere/a.png", "does not exist"),
        ("sweep gnp n=20 p=0.1 --pears 3", "--pairs"),
        ("sweep gnp n=20 p=0.1 --plugin missing.py", "missing.py"),
        ("swep", "sweep"),
        ("results", "no store at netspace.db"),
        ("plot ws -o a.png", "no store"),
        ("db status", "no store"),
        ("db merge missing.db", "no store at missing.db"),
        ("compare a.txt b.txt", "a.txt"),
        ("plugins show portriat", "did you mean 'portrait'"),
    ],
)
def test_bad_input_is_refused_before_any_work(cli, line, cause):
    assert cause in cli(line).error
    assert not list(Path().iterdir())


def test_the_store_comes_from_the_option_then_the_environment(cli, monkeypatch):
    Path("a.txt").write_text("1 2\n2 3\n")
    cli("compare a.txt a.txt -d JAC")
    assert not list(Path().glob("*.db"))
    monkeypatch.setenv("NETSPACE_DB", "lab.db")
    assert cli("compare a.txt a.txt -d JAC").status == 0
    assert cli(f"{SWEEP} --db mine.db").status == 0
    assert sorted(path.name for path in Path().glob("*.db")) == ["lab.db", "mine.db"]


def test_compare(cli):
    Path("a.txt").write_text("a b\nb c\nc d\n")
    Path("b.txt").write_text("a b\na c\na d\n")
    ran = cli("compare a.txt b.txt --format csv")
    assert (ran.status, list(ran.table), len(ran.table)) == (
        0,
        ["distance", "value", "status", "note"],
        20,
    )
    assert "JAC,0.8,ok,\n" in ran.out
    assert "NBD,,undefined," in ran.out
    assert "4 nodes, 3 edges" in ran.err


def test_dry_run_writes_nothing_and_counts_what_is_missing(cli):
    table = cli(f"{SWEEP} --dry-run --format csv").table
    assert (table.stored.sum(), table.missing.sum()) == (0, 12)
    assert not list(Path().iterdir())
    cli(SWEEP)
    before = Path("netspace.db").read_bytes()
    ran = cli(f"{SWEEP} -d LSD --pairs 5 --dry-run --format csv")
    assert (ran.table.stored.tolist(), ran.table.missing.tolist()) == ([6, 6], [9, 9])
    assert (ran.table[["seconds", "bytes"]] > 0).all(axis=None)
    assert Path("netspace.db").read_bytes() == before


def test_the_graphs_behind_a_pair(cli):
    cli(SWEEP)
    paths = cli("graphs ws p=0.5 --pair 2 -o out").out.split()
    assert [ns.read(path) for path in paths] == [
        ns.sample("ws", n=20, k=4, p=0.5, index=i) for i in (4, 5)
    ]
    assert "2 points match" in cli("graphs ws --pair 2").error


def test_users_text_stays_text(cli):
    Path("odd.py").write_text(
        "import netspace as ns\n"
        "@ns.hookimpl\n"
        "def netspace_distances():\n"
        "    labels = ['=1+1', '[bold]x', 'a\\x1b[2Jb', \"'; DROP TABLE results; --\"]\n"
        "    return [ns.Distance(f'd{i}', label=label, descriptor='edges', metric='hamming')\n"
        "            for i, label in enumerate(labels)]\n"
    )
    table = cli("sweep gnp n=5 p=0.5 --pairs 2 -j 0 --plugin odd.py -d d0,d1,d2,d3").out
    assert all(text in table for text in (" =1+1", "[bold]x", "a\\x1b[2Jb", "DROP TABLE"))
    assert ",'=1+1," in cli("results --format csv").out
    cli("db export all.csv")
    assert ",'=1+1," in Path("all.csv").read_text()


def test_plugins_list_and_show(cli):
    listed = cli("plugins list").out
    assert all(name in listed for name in ("ws", "POR", "laplacian-spectrum", "kruglov", "graphml"))
    assert "beta=0.1 (a number, above 0)" in cli("plugins show qjs").out
    assert "gamma (a number, above 2)" in cli("plugins show scm").out


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    process = start(SWEEP, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    assert process.wait() == 0
    assert b"6/6" in os.read(ours, 1 << 16)
    os.close(ours)


def test_a_closed_pipe_is_no_error(cli):
    cli(SWEEP)
    process = start("results --raw")
    process.stdout.close()
    assert (process.wait(), process.stderr.read()) == (0, "")


@pytest.mark.parametrize(
    ("line", "unneeded"),
    [
        ("--help", "numpy pandas sqlalchemy"),
        ("plugins list", "pandas sqlalchemy scipy.linalg igraph networkx"),
    ],
)
def test_light_commands_import_nothing_heavy(line, unneeded):
    script = (
        f"import sys; from netspace_cli.main import run; run({line.split()}); print(*sys.modules)"
    )
    process = subprocess.Popen([sys.executable, "-c", script], stdout=-1, stderr=-1, text=True)
    assert not set(finish(process)[0].splitlines()[-1].split()) & set(unneeded.split())


NOISY = """
import atexit, ctypes, os, subprocess, sys
import netspace as ns

def noise(when):
    print(when, "print")
    print(when, "original", file=sys.__stdout__)
    os.write(1, f"{when} descriptor\\n".encode())
    ctypes.CDLL(None).puts(f"{when} C".encode())
    subprocess.run(["echo", when, "child"])

noise("load")
atexit.register(noise, "exit")

@ns.descriptor("size", kind="vector")
def size(graph):
    noise("work")
    return [graph.m]

@ns.hookimpl
def netspace_distances():
    return [ns.Distance("noisy", descriptor=size, metric="euclidean")]
"""


def test_nothing_that_a_plugin_prints_reaches_the_data():
    Path("noisy.py").write_text(NOISY)
    Path("a.txt").write_text("1 2\n2 3\n")
    out, err = finish(start("compare a.txt a.txt -d noisy --plugin noisy.py -j 0 --format json"))
    assert [row["value"] for row in json.loads(out)] == [0]
    for when in ("load", "work", "exit"):
        for how in ("print", "original", "descriptor", "C", "child"):
            assert f"{when} {how}\n" in err


@pytest.mark.parametrize("line", ["--debug db status", "db --debug status", "db status --debug"])
def test_debug_shows_the_traceback_of_an_error(cli, line):
    ran = cli(line)
    assert ran.status == 2
    assert ran.err.startswith("Traceback (most recent call last):\n  File ")
    assert ran.err.splitlines()[-1] == cli("db status").error


def test_debug_records_keep_their_line_breaks(cli):
    Path("talks.py").write_text("import logging\nlogging.getLogger('netspace').debug('a\\n  b')\n")
    assert cli("plugins list --plugin talks.py --debug").err.startswith("a\n  b\n")
    Path("quiet.py").write_text(Path("talks.py").read_text())
    assert "a\n  b" not in cli("plugins list --plugin quiet.py").err


@pytest.mark.parametrize(
    ("line", "resumes"),
    [
        ("compare a.txt a.txt", False),
        ("compare a.txt a.txt --db lab.db", True),
        ("sweep gnp n=5 p=0.5", True),
        ("sweep gnp n=5 p=0.5 --dry-run", False),
        ("plugins list", False),
    ],
)
def test_ctrl_c_promises_to_resume_only_with_a_store(cli, line, resumes):
    Path("a.txt").write_text("1 2\n2 3\n")
    Path("stop.py").write_text("import signal\nsignal.raise_signal(signal.SIGINT)\n")
    ran = cli(f"{line} --plugin stop.py")
    assert (ran.status, ran.err.count("interrupted"), "resumes" in ran.err) == (130, 1, resumes)


@pytest.mark.parametrize(
    ("advice", "shown"),
    [
        ('`nodes="union"`, `max_nodes=`', "--nodes union, --max-nodes"),
        ("`directed=False` `header=False` `directed=True`", "--undirected --no-header --directed"),
        ('`executor=` `format="gml"`', "--scheduler --input-format gml"),
        ('`distances=["JAC", "POR"]` `distance=`', "-d JAC,POR -d"),
        ('`null="ws p=0.1"`', "--null 'ws p=0.1'"),
        ("`fit=exact` `beta=0.5` `approximate=true` `unweighted=False` `window=`", None),
    ],
)
def test_only_the_commands_own_options_become_flags(advice, shown):
    use_flags_of(get_command(app).commands["compare"].params)
    assert as_flags(advice) == (shown or advice)
