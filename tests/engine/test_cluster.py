"""A real Dask scheduler and worker processes, on loopback."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import Client

import netspace as ns
from support import assert_same_values, count, finish, raw, start, wait_for

PLUGIN = """
import time
import netspace as ns

@ns.descriptor("slow", version={version})
def slow(graph):
    time.sleep(0.01)
    return graph.degrees.max()

@ns.hookimpl
def netspace_distances():
    return [ns.Distance("slow", descriptor=slow, metric="manhattan")]
"""
SWEEP = "sweep ws n=20 k=4 p=0.2,0.4 --pairs 60 -d JAC,NBD,slow"


class Cluster:
    def __init__(self):
        self.processes = []
        file = Path("scheduler.json").resolve()
        self._start(
            "scheduler",
            "--port",
            "0",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            file,
        )
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def _start(self, role, *arguments, **environment):
        """In a folder of its own, so that it can see neither a loose plugin nor the store."""
        (folder := Path(f"{role}{len(self.processes)}")).mkdir()
        command = [
            sys.executable,
            "-m",
            "dask",
            role,
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]
        self.processes.append(
            subprocess.Popen(
                command, cwd=folder, env=os.environ | environment, stderr=subprocess.DEVNULL
            )
        )

    def add_workers(self, *environments):
        present = len(self.client.nthreads())
        for environment in environments:
            self._start("worker", self.address, "--nthreads", "1", "--no-nanny", **environment)
        self.client.wait_for_workers(present + len(environments), timeout=120)


@pytest.fixture
def cluster():
    cluster = Cluster()
    yield cluster
    cluster.client.close()
    for process in cluster.processes:
        process.kill()
        process.wait()


def test_a_sweep_survives_the_loss_of_a_worker(cluster):
    cluster.add_workers({}, {})
    Path("slow.py").write_text(PLUGIN.format(version=1))
    process = start(f"{SWEEP} --plugin slow.py --db far.db --scheduler", cluster.address)
    wait_for(lambda: count("far.db") or process.poll() is not None)
    cluster.processes[1].kill()
    assert count("far.db") < 360
    finish(process)
    finish(start(f"{SWEEP} --plugin slow.py --db near.db"))
    assert_same_values(raw("far.db"), raw("near.db"))

    settings = {"n": 20, "k": 4, "p": 0.2, "pairs": 60, "distances": "JAC", "raw": True}
    from_python = ns.sweep("ws", **settings, executor=cluster.client)
    assert_same_values(from_python, raw("near.db", p=0.2, distances="JAC"))


def test_a_worker_without_the_same_plugin_is_refused_by_name(cluster, install):
    newer = {"PYTHONPATH": install("ours", PLUGIN.format(version=2), "newer")}
    here = {"PYTHONPATH": install("ours", PLUGIN.format(version=1), "here")}
    for environment, refusal in (
        (newer, "has version 2, not 1, of the descriptor 'slow'"),
        ({"PYTHONPATH": ""}, "lacks the distance 'slow'"),
    ):
        cluster.add_workers(environment)
        process = start(f"{SWEEP} --scheduler", cluster.address, env=os.environ | here)
        assert refusal in finish(process, 2)[1]
        cluster.processes[-1].kill()
        wait_for(lambda: not cluster.client.nthreads())
    assert not Path("netspace.db").exists()
