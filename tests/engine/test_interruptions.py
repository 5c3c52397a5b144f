"""Long work stops when it is told to, keeps what it has done and leaves no process behind."""

import signal
import time
from pathlib import Path

import psutil

import netspace as ns
from support import count, start, wait_for

STUCK = """
import ctypes, os, pathlib
import netspace as ns

@ns.descriptor("stuck")
def stuck(graph):
    if graph.n > 40:  # the probes pass
        pathlib.Path("worker").write_text(str(os.getpid()))
        ctypes.PyDLL(None).sleep(200)  # compiled code that holds Python's lock
    return graph.m

@ns.hookimpl
def netspace_distances():
    return [ns.Distance("stuck", descriptor=stuck, metric="euclidean")]
"""


def stuck_worker():
    Path("stuck.py").write_text(STUCK)
    Path("worker").touch()
    return lambda: psutil.Process(int(wait_for(Path("worker").read_text)))


def has_ended(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def test_a_worker_that_holds_the_lock_dies_with_its_parent():
    find_worker = stuck_worker()
    with start("sweep gnp n=50 p=0.1 --pairs 1 -j 1 --plugin stuck.py -d stuck") as command:
        worker = find_worker()
        time.sleep(0.1)
        command.kill()
        wait_for(lambda: has_ended(worker), 30)


def test_a_long_comparison_stores_each_step_and_hears_ctrl_c():
    for index in (0, 1):
        ns.save_graph(ns.sample("gnk", n=2500, k=2, index=index), f"{index}.graphml")
    find_worker = stuck_worker()
    command = start("compare 0.graphml 1.graphml --db a.db --plugin stuck.py -d stuck,JAC,DJS")
    worker = find_worker()
    command.send_signal(signal.SIGINT)
    command.communicate(timeout=30)
    assert (command.returncode, count("a.db")) == (130, 2)
    assert has_ended(worker)


def test_ctrl_c_ends_compiled_code_in_the_commands_own_process():
    find_process = stuck_worker()
    deaf = "lock = ctypes.create_string_buffer(64); "
    deaf += "[ctypes.CDLL(None).pthread_mutex_lock(lock) for _ in range(2)]"
    Path("stuck.py").write_text(STUCK.replace("ctypes.PyDLL(None).sleep(200)", deaf))
    command = start("sweep gnp n=50 p=0.1 --pairs 1 -j 0 --plugin stuck.py -d stuck")
    assert find_process().pid == command.pid
    time.sleep(0.2)
    command.send_signal(signal.SIGINT)
    assert "interrupted" in command.communicate(timeout=30)[1]
    assert command.returncode == 130
