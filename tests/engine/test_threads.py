"""A pair's two graphs are described side by side, where there are BLAS threads to share out."""

import threading

import networkx as nx
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import netspace as ns

PAIR = [ns.sample("gnk", n=300, k=2, index=index) for index in (0, 1)]


def blas_threads():
    return {
        library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"
    }


@pytest.fixture
def before_each_spectrum(monkeypatch):
    """Have a function called as each graph's spectrum is begun."""
    from netspace_plugins.descriptors import nonbacktracking

    ns.distance(*PAIR, "DNB")  # loads every BLAS, so that a limit reaches it
    stacks = nonbacktracking.component_stacks

    def watch(observe):
        def watched(core):
            observe()
            return stacks(core)

        monkeypatch.setattr(nonbacktracking, "component_stacks", watched)

    return watch


def test_both_graphs_are_under_way_at_once_with_half_the_threads(before_each_spectrum):
    with threadpool_limits(1):
        in_turn = ns.distance(*PAIR, "DNB")
    both_begun, seen = threading.Barrier(2, timeout=20), []

    def meet():
        both_begun.wait()
        seen.append(blas_threads())

    before_each_spectrum(meet)
    with threadpool_limits(2):
        assert ns.distance(*PAIR, "DNB") == in_turn
        assert blas_threads() == {2}
    assert seen == [{1}, {1}]


def test_with_one_thread_they_go_in_turn(before_each_spectrum):
    seen = []
    before_each_spectrum(lambda: seen.append(threading.current_thread()))
    with threadpool_limits(1):
        ns.distance(*PAIR, "DNB")
    assert seen == [threading.main_thread()] * 2


def test_the_reason_for_no_value_comes_back_from_the_other_thread():
    with threadpool_limits(2), pytest.raises(ns.Undefined, match="no cycle"):
        ns.distance(PAIR[0], nx.path_graph(300), "DNB")
