"""The reference values, and each fault that netrd 0.3.0 is known to have."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy

import netspace as ns
from support import renamed, shuffled

PAIRS = json.loads(Path(__file__).with_name("values.json").read_text())
ALIGNED = ["JAC", "HAM", "HIM", "FRO", "POD", "QJS", "GDD", "REP", "DCN", "RRP", "NMI"]
KARATE = nx.Graph(nx.karate_club_graph().edges)


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair["name"])
def test_reference_values_together_and_alone(pair):
    g, h = (nx.from_graph6_bytes(pair[side].encode()) for side in "ab")
    together = ns.compare(g, h, list(pair["distances"]), jobs=0).set_index("distance")
    for label, expected in pair["distances"].items():
        if expected is None:
            assert together.status[label] == "undefined"
            assert together.note[label]
            with pytest.raises(ns.Undefined):
                ns.distance(g, h, label)
        else:
            close = pytest.approx(expected, rel=1e-6, abs=1e-7)
            assert (together.value[label], ns.distance(h, g, label)) == (close, close), label


@pytest.mark.parametrize("label", ALIGNED)
def test_nodes_are_matched_by_label_not_by_insertion_order(label):
    assert ns.distance(nx.Graph([(0, 1), (1, 2)]), nx.Graph([(1, 2), (1, 0)]), label) == 0
    assert ns.distance(KARATE, shuffled(KARATE), label) == 0


def test_djs_counts_nodes_joined_to_all():
    assert ns.distance(nx.complete_graph(4), nx.complete_graph(4), "DJS") == 0
    assert ns.distance(nx.complete_graph(4), nx.cycle_graph(4), "DJS") == pytest.approx(1)


def test_pod_and_gdd_with_repeated_eigenvalues():
    star, cycle = nx.star_graph(11), nx.cycle_graph(12)
    a, b = (nx.to_numpy_array(graph) for graph in (star, cycle))
    power = np.linalg.matrix_power
    gap = sum((power(a, j) - power(b, j)) / 11 ** (j - 1) for j in range(1, 6))
    assert ns.distance(star, cycle, "POD") == pytest.approx(np.linalg.norm(gap) / 144)

    def heat(matrix, t):
        return scipy.linalg.expm(t * (matrix - np.diag(matrix.sum(axis=1))))

    scan = max(np.linalg.norm(heat(a, t) - heat(b, t)) for t in np.geomspace(0.01, 3.7, 1500))
    assert ns.distance(star, cycle, "GDD") == pytest.approx(scan, rel=1e-5)


def test_qjs_keeps_tiny_eigenvalues_on_dense_graphs():
    # All complete graphs share their eigenvectors, so QJS has a closed form, exact as s → 0.
    n = 400
    a, b = 1 - np.eye(n), 1.01 * (1 - np.eye(n))
    s, t = ((n - 1) * np.exp(-0.1 * n * weight) for weight in (1, 1.01))
    expected = np.sqrt((s * np.log2(2 * s / (s + t)) + t * np.log2(2 * t / (s + t))) / 2)
    assert expected < 1e-8
    assert ns.distance(a, b, "QJS") == pytest.approx(expected, rel=1e-6, abs=0)


def test_por_keeps_every_shell_of_a_long_graph():
    bins, masses = ns.describe(nx.path_graph(700), "portrait", raw=True)
    assert set(bins[masses > 0] >> 32) == set(range(700))


def test_nbd_keeps_ties_and_both_half_planes():
    kept, masses = ns.describe(
        nx.random_regular_graph(3, 80, seed=1), "nonbacktracking-leading", raw=True
    )
    on_circle = np.isclose(np.abs(kept), np.sqrt(2))
    assert len(kept) > 100
    assert on_circle.sum() > 140
    assert (kept.imag > 1e-6).sum() == (kept.imag < -1e-6).sum() > 0
    larger = (~on_circle).sum()
    assert masses[~on_circle] == pytest.approx(0.01)
    assert masses[on_circle] == pytest.approx((1 - larger / 100) / on_circle.sum())


@pytest.mark.parametrize("seed", range(5))
def test_dnb_is_not_decided_by_rounding(seed):
    assert ns.distance(KARATE, renamed(KARATE, seed), "DNB") == 0


def test_dmd_on_disconnected_and_unequal_graphs():
    pieces = nx.disjoint_union(nx.path_graph(3), nx.cycle_graph(4))
    assert 0 < ns.distance(pieces, KARATE, "DMD") < 1


@pytest.mark.parametrize("n", [40, 200])
def test_dmd_solves_for_alpha_where_fifty_steps_would_not(n):
    graph = nx.gnp_random_graph(n, 0.99, seed=0)
    a = nx.to_numpy_array(graph)
    exact = np.sort(np.linalg.solve(np.eye(n) - a / n, a.sum(axis=1) / (n - 1))) / n**2
    assert ns.describe(graph, "alpha-centrality")[:-1] == pytest.approx(exact, rel=1e-10)


def test_nes_counts_the_terms_of_a_constant_feature():
    # Every feature is constant on a cycle. On a path degree varies, which alone adds three 1s.
    cycle, path = (
        ns.describe(graph, "NES", raw=True) for graph in (nx.cycle_graph(9), nx.path_graph(9))
    )
    assert cycle[:5].tolist() == [2, 2, 0, 0, 0]
    expected = scipy.spatial.distance.canberra(cycle, path)
    assert ns.distance(nx.cycle_graph(9), nx.path_graph(9), "NES") == pytest.approx(expected)
    assert expected > 3


def test_jac_without_edges():
    assert ns.distance(nx.empty_graph(5), nx.empty_graph(5), "JAC") == 0
