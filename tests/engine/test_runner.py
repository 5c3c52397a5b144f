"""One runner serves the whole of a command."""

import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

import netspace as ns
from netspace.store import versions
from support import count

RANGE = "gnp n=12 p=lin:0.2:0.8:4"


def test_between_is_one_run_and_opens_no_store_unless_asked(monkeypatch):
    migrations = []
    upgrade = versions.upgrade
    monkeypatch.setattr(versions, "upgrade", lambda db: migrations.append(db) or upgrade(db))
    settings = {"samples": 4, "permutations": 19, "jobs": 0}
    ns.between("gnp n=12 p=0.3", RANGE, "DJS", **settings)
    assert migrations == []
    ns.between("gnp n=12 p=0.3", RANGE, "DJS", db="a.db", **settings)
    assert (len(migrations), count("a.db", "runs")) == (1, 1)


def test_calls_inside_a_runner_share_its_store_and_its_run():
    g, h = nx.path_graph(5), nx.star_graph(4)
    with ns.Runner("a.db", jobs=0):
        ns.compare(g, h, "JAC")
        ns.sweep("gnp", n=9, p=0.5, pairs=2, distances="DJS")
        ns.compare(g, h, "HAM", jobs=0)  # it has settings of its own
    (run,) = ns.Store("a.db").status().runs.itertuples()
    assert run.results == 3
    assert run.command.startswith("compare -d JAC; sweep gnp n=9")


def test_a_plugin_that_calls_netspace_does_not_join_the_run():
    def nested(g, h):
        return ns.compare(g, h, "JAC").value[0]

    assert ns.compare(nx.path_graph(4), nx.star_graph(3), nested, db="a.db", jobs=0).value[0] == 0.8
    assert count("a.db") == 0


def test_describe_many_describes_through_the_store(caplog):
    caplog.set_level("INFO")
    graphs = {"path": nx.path_graph(5), "star": nx.star_graph(4), "copy": nx.path_graph(5)}
    for jobs, reused in ((1, 0), (0, 2)):
        found = ns.describe_many(graphs, "laplacian-spectrum", db="a.db", jobs=jobs)
        assert f"descriptors: {reused} reused" in caplog.messages[-1]
        for name, graph in graphs.items():
            assert np.allclose(found[name], nx.laplacian_spectrum(graph))
    assert (count("a.db"), count("a.db", "distances")) == (0, 0)
    with pytest.raises(ns.Undefined, match="of the graph dot is undefined"):
        ns.describe_many({"dot": nx.empty_graph(1)}, "laplacian-spectrum")


def test_map_survives_a_call_that_kills_its_worker():
    with ns.Runner(jobs=1) as runner:
        found = runner.map(lambda number: os._exit(1) if number == 2 else -number, [1, 2, 3])
    assert found == [-1, None, -3]


GROWING_WORKER = """
import os, time
import netspace as ns

def grow(_):
    os.__dict__.setdefault("ballast", []).append(b"x" * 20_000_000)
    time.sleep(0.6)
    return os.getpid()

with ns.Runner(jobs=1) as runner:
    print(len(set(runner.map(grow, range(4)))))
"""


def test_a_worker_that_has_grown_is_renewed_in_silence(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_MEMORY_LEAK_SIZE", "1e7")
    ran = subprocess.run([sys.executable, "-c", GROWING_WORKER], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("2\n", "")
