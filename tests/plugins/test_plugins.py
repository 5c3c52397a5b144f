"""The plugin author's path, and what happens when a plugin misbehaves."""

import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

import netspace as ns
from support import count, finish, start

SWEEP = "sweep gnp n=12 p=0.5 --pairs 6 --format csv"


def plugin(body, name="mine", before="", traits=""):
    """The text of a plugin whose descriptor has this body."""
    return dedent(f"""
        import os
        import numpy as np
        import netspace as ns
        {before}
        @ns.descriptor("{name}-size", {traits})
        def size(graph):
            {body}

        @ns.hookimpl
        def netspace_distances():
            return [ns.Distance("{name}", descriptor=size, metric="manhattan")]
    """)


def test_a_loose_file_is_keyed_by_its_source(cli, monkeypatch):
    Path("mine.py").write_text(plugin("return np.array([graph.m])"))
    first = cli(f"{SWEEP} --plugin mine.py -d mine -j 2")
    monkeypatch.setenv("NETSPACE_PLUGINS", "mine.py")
    assert "0 computed" in cli(f"{SWEEP} -d mine -j 2").err
    Path("mine.py").write_text(plugin("return np.array([graph.m*2])"))
    second = cli(f"{SWEEP} -d mine -j 2")
    assert "graphs: 0 sampled" in second.err
    assert second.table["mean"][0] == pytest.approx(2 * first.table["mean"][0])
    assert len(cli("results --format csv").table) == 2  # never averaged together


def test_an_installed_plugin_that_changes_must_raise_its_version(install):
    install("ours", plugin("return np.array([graph.m])"))
    finish(start(f"{SWEEP} -d mine -j 1"))
    install("ours", plugin("return np.array([graph.m + 1e-12 * graph.m])"))
    assert "0 computed" in finish(start(f"{SWEEP} -d mine -j 0"))[1]
    install("ours", plugin("return np.array([2 * graph.m])"))
    assert "mine behaves differently" in (error := finish(start(f"{SWEEP} -d mine -j 0"), 2)[1])
    assert "raise its version" in error
    install("ours", plugin("return np.array([2 * graph.m])", traits="version=2"))
    assert "6 computed" in finish(start(f"{SWEEP} -d mine -j 0"))[1]
    assert ns.Store("netspace.db").results().version.tolist() == [1, 2]


def test_a_function_with_no_stable_identity_is_not_cached():
    for factor in (1, 2):
        summary = ns.sweep(
            "gnp", n=8, p=0.5, pairs=3, distances=[lambda g, h, f=factor: f, "JAC"], db="a.db"
        )
        assert summary["mean"][0] == factor
    assert ns.Store("a.db").results().distance.tolist() == ["JAC"]
    assert count("a.db") == 3
    unnamed = ns.ensemble("e")(lambda rng: ns.sample("gnp", n=5, p=0.5, seed=rng.integers(99)))
    assert ns.sweep(unnamed, pairs=2, distances="JAC", db="b.db", jobs=0).pairs[0] == 2
    assert not Path("b.db").exists()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("1 / 0", "mine-size raised ZeroDivisionError"),
        ("np.array([np.nan])", "returned nan"),
        ("os._exit(9)", "killed its worker"),
    ],
)
def test_a_fault_on_some_graphs_spoils_nothing_else(cli, fault, message):
    bad = ns.sample("gnp", n=12, p=0.5, index=4).key
    unmended = f"not os.path.exists({str(Path('mended').resolve())!r})"
    body = f"return {fault} if graph.key == {bad} and {unmended} else graph.degrees.sum()"
    Path("mine.py").write_text(plugin(body))
    line = f"{SWEEP} --plugin mine.py -d JAC,mine,POR -j 2"
    ran = cli(line)
    assert ran.status == 1
    assert (ran.table.pairs.tolist(), ran.table.failed.tolist()) == ([6, 5, 6], [0, 1, 0])
    assert "mine failed on 1 pair" in ran.err
    assert message in ran.err
    Path("mended").touch()
    again = cli(line)
    assert (again.status, again.table.failed.sum()) == (0, 0)
    assert "1 computed, 17 reused" in again.err


def test_compare_survives_a_plugin_that_kills_its_process():
    Path("mine.py").write_text(plugin("os.abort()"))
    Path("a.txt").write_text("1 2\n2 3\n")
    out, _ = finish(start("compare a.txt a.txt --plugin mine.py -d mine,JAC --format csv"), 1)
    assert "mine,,failed," in out
    assert "JAC,0.0,ok" in out


def test_an_ensemble_that_fails_sometimes(caplog):
    @ns.ensemble("flaky")
    def flaky(rng):
        return ns.sample("gnp", n=6, p=0.5, seed=rng.integers(99)) if rng.random() > 0.2 else 1 / 0

    summary = ns.sweep(flaky, pairs=30, distances="JAC", jobs=0).iloc[0]
    assert 0 < summary.failed == 30 - summary.pairs < 30
    assert "the ensemble flaky failed" in caplog.text


def test_broken_and_clashing_plugins_are_named_and_the_rest_work(install):
    install("broken", "import no_such_library")
    install("typo", "import netspace as ns\n@ns.hookimpl\ndef netspace_distance(): return []")
    install("first", plugin("return graph.degrees.sum()"))
    install("second", plugin("return graph.n"))
    _, err = finish(start(f"{SWEEP} -d JAC -j 1"))
    assert err.count("the plugin broken was not loaded: ModuleNotFoundError") == 1
    assert "the plugin typo was not loaded" in err
    assert (
        "error: first and second both offer the distance 'mine'"
        in finish(start(f"{SWEEP} -d mine"), 2)[1]
    )


def test_names_that_the_api_uses_are_refused_as_parameters():
    with pytest.raises(ns.InputError, match="cannot name a parameter seed"):
        ns.ensemble("e")(lambda rng, *, seed=0: None)


def test_the_check_command(cli):
    Path("mine.py").write_text(plugin("return graph.degrees"))
    ran = cli("plugins check mine --plugin mine.py")
    assert ran.status == 1
    assert "declare aligned=True" in ran.out
    assert cli("plugins check ws k=6").status == 0


@pytest.mark.parametrize("kind", ["distance", "ensemble"])
def test_a_new_package_passes_its_own_tests(cli, kind):
    assert cli(f"plugins new my-idea --kind {kind}").status == 0
    done = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd="my-idea", capture_output=True, text=True
    )
    assert "2 passed" in done.stdout, done.stdout
    assert "exists already" in cli("plugins new my-idea").error
    for name in ("POR", "paper", "unaligned"):
        assert "taken" in cli(f"plugins new {name}").error
    assert "will not do" in cli("plugins new ../x").error
