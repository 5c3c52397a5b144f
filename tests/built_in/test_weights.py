"""Whatever the range and the units of the weights, a distance is right or is undefined."""

import re
import tarfile

import networkx as nx
import numpy as np
import pytest
import scipy

import netspace as ns
import precise
from netspace.plugins.selection import resolve_distances


def barbell(bridge, without=None):
    matrix = nx.to_numpy_array(nx.barbell_graph(6, 0))
    matrix[5, 6] = matrix[6, 5] = bridge
    if without:
        matrix[without] = matrix[without[::-1]] = 0
    return matrix


def gaussian_kernel(seed, apart, clusters=2, n=12):
    points = np.random.default_rng(seed).normal(0, 0.5, (n, 2))
    points[:, 0] += apart * (np.arange(n) % clusters)
    return np.exp(-np.square(points[:, None] - points).sum(axis=2)) * (1 - np.eye(n))


def scattered(seed, lowest, density, n=10):
    """Weights from 10^lowest to 30 orders of magnitude more, on a ring with random chords."""
    rng = np.random.default_rng(seed)
    edges = (rng.random((n, n)) < density) | (nx.to_numpy_array(nx.cycle_graph(n)) > 0)
    upper = np.triu(edges * 10 ** rng.uniform(lowest, lowest + 30, (n, n)), 1)
    return upper + upper.T


def edited(matrix, change):
    copy = matrix.copy()
    copy[0, 2] = copy[2, 0] = copy[0, 2] + change
    return copy


def reordered(seed, *matrices):
    order = np.random.default_rng(seed).permutation(len(matrices[0]))
    return [matrix[np.ix_(order, order)] for matrix in matrices]


WEIGHTED = [each.label for each in resolve_distances("all") if each.definition.weights]

# Two graphs, and the distances that decline although their definition has a value.
PAIRS = {
    "weak bridge": (barbell(1e-14), barbell(1e-14, without=(0, 1)), {"REP"}),
    "weaker bridge": (barbell(1e-30), barbell(1e-30, without=(0, 1)), {"REP"}),
    "near clusters": (gaussian_kernel(0, 4), gaussian_kernel(1, 4), set()),
    "far clusters": (gaussian_kernel(0, 8), gaussian_kernel(1, 8), set()),
    "three clusters": (gaussian_kernel(0, 9, 3), gaussian_kernel(1, 9, 3), set()),
    "edited cluster": (gaussian_kernel(0, 8), edited(gaussian_kernel(0, 8), 0.5), {"REP"}),
    "small, sparse": (scattered(0, -30, 0.1), scattered(1, -30, 0.1), set()),
    "small, dense": (scattered(0, -30, 1), scattered(1, -30, 1), set()),
    "middling, sparse": (scattered(2, -15, 0.1), scattered(3, -15, 0.1), {"DCN", "IPM"}),
    "middling, dense": (scattered(2, -15, 1), scattered(3, -15, 1), {"QJS", "IPM"}),
    "large, sparse": (scattered(4, 0, 0.1), scattered(5, 0, 0.1), {"DCN", "IPM"}),
}


@pytest.mark.parametrize("name", PAIRS)
def test_values_agree_with_200_digits_in_any_node_order(name):
    a, b, declined = PAIRS[name]
    exact = precise.Precise(a), precise.Precise(b)
    expected = [
        np.nan if label in declined else precise.distance(label, *exact) for label in WEIGHTED
    ]
    for seed in range(2):
        table = ns.compare(*reordered(seed, a, b), WEIGHTED, jobs=0)
        assert set(table["status"]) <= {"ok", "undefined"}
        assert table["value"].tolist() == pytest.approx(expected, rel=1e-6, abs=0, nan_ok=True)


def test_each_component_keeps_its_small_eigenvalue():
    graph = scipy.linalg.block_diag(barbell(1e-20), barbell(1), barbell(1e-30), [[0]])
    spectrum = ns.describe(*reordered(0, graph), "laplacian-spectrum")
    # A weak bridge between two sets of six nodes gives its weight times 1/6 + 1/6.
    np.testing.assert_allclose(spectrum[:6], [0, 0, 0, 0, 1e-30 / 3, 1e-20 / 3], rtol=1e-12)


def test_the_quantum_distance_sees_past_a_weak_bridge():
    found = ns.distance(barbell(1e-14), barbell(1e-14, without=(0, 1)), "QJS")
    assert found == pytest.approx(0.02309, abs=5e-6)


def test_resistances_across_several_panels_keep_their_digits():
    weights = 10 ** np.random.default_rng(0).uniform(-15, 15, 149)
    chain = np.diag(weights, 1) + np.diag(weights, -1)
    in_series = np.zeros_like(chain)
    for node in range(149):
        in_series[node, node + 1 :] = np.cumsum(1 / weights[node:])
    chain, expected = reordered(0, chain, in_series + in_series.T)
    np.testing.assert_allclose(ns.describe(chain, "resistances"), expected, rtol=1e-11)


def test_a_matrix_has_gaps_where_single_pairs_do():
    graphs = [barbell(1e-14, without=(0, node)) for node in range(1, 6)]
    matrix = ns.pairwise(graphs, "REP", undefined="empty", jobs=0)
    assert np.isnan(np.asarray(matrix)[np.triu_indices(5, 1)]).all()


@pytest.mark.parametrize("change", [1e-2, 3e-4, 1e-5, 1e-7])
def test_diffusion_is_right_and_symmetric_between_near_equal_graphs(change):
    a = gaussian_kernel(0, 1, n=8)
    b = edited(a, change)
    expected = precise.distance("GDD", precise.Precise(a), precise.Precise(b))
    assert ns.distance(a, b, "GDD") == ns.distance(b, a, "GDD")
    assert ns.distance(a, b, "GDD") == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("distance", "unit"),
    [
        ("QJS", 1e3),
        ("QJS", 1e-9),
        ("IPM", 1e4),
        ("IPM", 1e-9),
        ("IPM:approximate=true", 1e-9),
        ("RRP", 1e-9),
        ("RRP:approximate=true", 1e-9),
        ("POD", 1e70),
    ],
)
def test_units_that_flatten_a_distance_name_the_remedy(distance, unit):
    pair = [gaussian_kernel(seed, 0) * unit for seed in (0, 1)]
    with pytest.raises(ns.Undefined, match='`weights="mean"`'):
        ns.distance(*pair, distance)
    assert ns.distance(*(ns.prepare(graph, weights="mean") for graph in pair), distance) > 1e-3


def test_the_mice_need_other_units_for_the_quantum_distance(cli, shared):
    with tarfile.open(shared / "data/cohorts/mice/edgelists.tar.xz") as archive:
        files = [member for member in archive if re.search("sub-(54776|54847)", member.name)]
        archive.extractall(members=files, filter="data")
    names = [member.name for member in files]
    raw = cli("compare -j 0 -d QJS,IPM --format csv", *names).table
    assert raw["note"].str.endswith("use --weights mean").tolist() == [True, True]
    scaled = cli("compare -j 0 -d QJS,IPM --format csv --weights mean", *names).table
    assert (scaled["value"] > 0.05).all()


@pytest.mark.parametrize("distance", ["REP", "RRP"])
def test_projections_refuse_links_that_single_precision_would_lose(distance):
    with pytest.raises(ns.Undefined, match="use the exact distance"):
        ns.distance(barbell(1e-14), barbell(1e-14, without=(0, 1)), distance, approximate=True)


def test_resistances_in_slabs_and_in_shares_are_those_of_the_plain_norm():
    g, h = (ns.sample("ws", n=200, k=6, p=0.2, seed=seed) for seed in (0, 1))
    for p in (2, 3):
        plain = ns.distance(g, h, "resistances/minkowski", p=p)
        assert ns.distance(g, h, "REP", p=p) == pytest.approx(plain, rel=1e-12)
    squares = np.square(ns.describe(g, "resistances") - ns.describe(h, "resistances"))
    largest = ns.explain(g, h, "REP", level="nodes")["share"].max()
    assert largest == pytest.approx(squares.sum(axis=1).max() / squares.sum())
