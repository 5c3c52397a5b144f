"""Real processes that overlap, die, or lose their database."""

import os
import random
import re
import resource
import signal
import time
from pathlib import Path

import psutil
import pytest

import netspace as ns
from support import assert_same_values, count, finish, raw, sql, start, wait_for

# A distance that sleeps makes a sweep long enough to disturb, and costs no CPU.
SLOW = """
import time
import netspace as ns

@ns.descriptor("slow")
def slow(graph):
    time.sleep(0.02 * (graph.n == 20))
    return graph.degrees.max()

@ns.hookimpl
def netspace_distances():
    return [ns.Distance("slow", descriptor=slow, metric="manhattan")]
"""


def line(pairs, p="0.2,0.4", jobs=2):
    return f"sweep gnp n=20 p={p} --pairs {pairs} -d JAC,DJS,slow -j {jobs} --db"


@pytest.fixture(autouse=True)
def _slow_plugin(monkeypatch):
    Path("slow.py").write_text(SLOW)
    monkeypatch.setenv("NETSPACE_PLUGINS", "slow.py")


def assert_undisturbed(db, pairs, p="0.2,0.4"):
    def widest(g, h):
        return abs(max(dict(g.degree).values()) - max(dict(h.degree).values()))

    widest.__name__ = "slow"
    expected = ns.sweep(
        "gnp", n=20, p=p, pairs=pairs, distances=["JAC,DJS", widest], raw=True, jobs=0
    )
    assert_same_values(raw(db).drop(columns="key"), expected.drop(columns="key"))
    assert count(db) == len(expected)


def workers_of(process):
    children = psutil.Process(process.pid).children(recursive=True)
    return children, [child for child in children if "popen_loky" in " ".join(child.cmdline())]


def gone(processes):
    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(alive, processes))


def test_four_overlapping_sweeps_give_the_rows_of_one(db):
    grids = ["0.2,0.3,0.4", "0.4,0.3,0.2", "0.2,0.3", "0.3,0.4"]
    processes = [start(line(100, grid, jobs=1), db) for grid in grids]
    computed = [int(re.search(r"results: (\d+)", finish(it)[1])[1]) for it in processes]
    assert_undisturbed(db, 100, grids[0])
    assert [count(db, table) for table in ("samples", "graphs", "pairings")] == [600, 600, 300]
    assert sum(computed) - 900 < (3000 - 900) / 2  # they share more of the overlap than they repeat


@pytest.mark.parametrize("how", ["ctrl-c", "kill -9"])
def test_an_interruption_keeps_finished_work_and_leaves_no_worker(how):
    process = start(line(100_000), "a.db", start_new_session=True)
    before = wait_for(lambda: count("a.db"))
    children, workers = workers_of(process)
    assert len(workers) == 2
    if how == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)
        assert "the same command resumes" in finish(process, 130)[1]
    else:
        process.kill()
    wait_for(lambda: gone(children), 30)
    process.communicate()
    assert count("a.db") >= before


def test_twenty_kills_then_a_resume(db):
    rng = random.Random(0)
    for kill in range(20):
        runs, results = count(db, "runs"), count(db)
        process = start(line(150, jobs=0), db)
        # The first die while the store is being made, and the rest in the midst of work.
        if kill >= 4:
            wait_for(lambda: count(db, "runs") > runs or process.poll() is not None)  # noqa: B023
        time.sleep(rng.uniform(0, 0.4 if kill >= 4 else 1.2))
        process.kill()
        process.communicate()
        assert count(db) >= results
    assert 0 < count(db) < 900
    finish(start(line(150), db))
    assert_undisturbed(db, 150)


def test_a_killed_worker_costs_nothing(db):
    process = start(line(100), db)
    wait_for(lambda: count(db))
    workers_of(process)[1][0].kill()
    finish(process)
    assert_undisturbed(db, 100)


def test_a_server_restart_is_waited_out(postgres):
    process = start(line(100), db := postgres.new_database())
    wait_for(lambda: count(db))
    postgres.control("restart")
    assert "trying again for 300 s" in finish(process)[1]
    assert_undisturbed(db, 100)


def test_a_lasting_outage_ends_in_one_clear_error(postgres, monkeypatch):
    monkeypatch.setenv("NETSPACE_RETRY_SECONDS", "1")
    process = start(line(100), db := postgres.new_database())
    before = wait_for(lambda: count(db))
    postgres.control("stop")
    try:
        _, err = finish(process, 1)
    finally:
        postgres.control("start")
    assert err.splitlines()[-1].endswith("What was stored before this is intact")
    assert postgres.password not in err
    assert count(db) >= before
    finish(start(line(100), db))
    assert_undisturbed(db, 100)


def test_a_full_disk_ends_in_one_clear_error():
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (220_000, 220_000))

    _, err = finish(start(line(200), "a.db", preexec_fn=small_disk), 1)
    assert err.splitlines()[-1].endswith("What was stored before this is intact")
    assert count("a.db") > 0
    assert sql("a.db", "SELECT * FROM pragma_integrity_check") == [("ok",)]
    finish(start(line(200), "a.db"))
    assert_undisturbed("a.db", 200)
