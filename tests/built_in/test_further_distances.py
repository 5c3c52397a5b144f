"""GEO, ADJ, EMD, WLD and LPD, the orbit counts, and the added options, metrics and ensembles."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import scipy
from hypothesis import given, settings

import netspace as ns
from netspace.testing import check_distance
from netspace_plugins.descriptors import orbits
from netspace_plugins.descriptors.orbits import listing
from support import graphs, renamed

CLUB, NOVEL = nx.karate_club_graph(), nx.les_miserables_graph()
KARATE, MISERABLES = nx.Graph(CLUB.edges), nx.Graph(NOVEL.edges)
LAGS = abs(np.arange(6)[:, None] - np.arange(6))

ORBITS = {
    (1, 1): {1: 0},
    (1, 1, 2): {1: 1, 2: 2},
    (2, 2, 2): {2: 3},
    (1, 1, 2, 2): {1: 4, 2: 5},
    (1, 1, 1, 3): {1: 6, 3: 7},
    (2, 2, 2, 2): {2: 8},
    (1, 2, 2, 3): {1: 9, 2: 10, 3: 11},
    (2, 2, 3, 3): {2: 12, 3: 13},
    (3, 3, 3, 3): {3: 14},
}
"""By a graphlet's degrees, and then by the node's own."""


def assert_matrix_is_its_pairs(some, distance):
    pairs = combinations(some, 2)
    expected = [ns.compare(g, h, distance, jobs=0).value[0] for g, h in pairs]
    found = ns.pairwise(some, distance, undefined="empty", jobs=0).to_numpy()
    assert np.isfinite(expected).any()
    assert found[np.triu_indices(len(some), 1)] == pytest.approx(expected, abs=1e-9, nan_ok=True)


def mixed_sizes():
    some = [nx.gnm_random_graph(n, 2 * n, seed) for seed, n in enumerate([8, 8, 16, 11, 16, 13])]
    return [*some, renamed(some[2]), nx.empty_graph(8)]


@given(graphs())
def test_orbit_counts_against_every_subset(graph):
    a, expected = graph.dense().astype(int), np.zeros((15, graph.n), dtype=int)
    for size in (2, 3, 4):
        for nodes in combinations(range(graph.n), size):
            degrees = a[np.ix_(nodes, nodes)].sum(axis=1).tolist()
            if roles := ORBITS.get(tuple(sorted(degrees))):
                expected[[roles[degree] for degree in degrees], nodes] += 1
    assert ns.describe(graph, "orbit-counts", raw=True).tolist() == expected.tolist()


def test_orbit_counts_are_orcas():
    totals = [156, 786, 393, 135, 1362, 1362, 3294, 1098, 144, 452, 904, 452, 170, 170, 44]
    assert ns.describe(CLUB, "orbit-counts", raw=True).sum(axis=1).tolist() == totals


@pytest.mark.parametrize(
    "graph", [nx.gnp_random_graph(90, 0.85, seed=0), nx.powerlaw_cluster_graph(700, 3, 0.5, seed=0)]
)
def test_subgraph_counts_by_every_route(graph, monkeypatch):
    counts = ns.describe(graph, "orbit-counts", raw=True)
    a = nx.to_numpy_array(graph)
    neighbourhoods = (a[np.ix_(row, row)] for row in a > 0)
    assert counts[14].tolist() == [np.vdot(each @ each, each) / 6 for each in neighbourhoods]
    cycles = [counts[3].tolist(), ([1, 1, 1, 3] @ counts[[8, 12, 13, 14]]).tolist()]
    assert ns.describe(graph, "short-cycles", raw=True).tolist() == cycles
    monkeypatch.setattr(orbits, "_DENSE_ROWS", 64)
    assert orbits._cycles_by_squaring(ns.as_graph(graph)).tolist() == cycles
    for name, value in ("_STEPS_A_SLICE", 999), ("_KEPT_TRIANGLES", 99), ("_CELLS_A_STEP", 0):
        monkeypatch.setattr(listing, name, value)
    assert (ns.describe(graph, "orbit-counts", raw=True) == counts).all()


def test_a_hub_of_100_000_neighbours():
    n = 100_001
    star = ns.Graph.from_edges(n, np.zeros(n - 1), np.arange(1, n))
    assert ns.describe(star, "orbit-counts", raw=True)[7, 0] == scipy.special.comb(
        n - 1, 3, exact=True
    )
    assert ns.distance(star, nx.star_graph(1000), "LPD") < 0.02


@settings(max_examples=8)
@given(graphs(), graphs())
def test_netemd_is_the_least_area_over_shifts(g, h):
    def least(x, y):
        x, y = (counts / (counts.std() or 1) for counts in (x, y))
        shifts = np.unique(np.subtract.outer(x, y))
        return min(scipy.stats.wasserstein_distance(x, y + shift) for shift in shifts)

    areas = map(
        least, ns.describe(g, "orbit-counts", raw=True), ns.describe(h, "orbit-counts", raw=True)
    )
    assert ns.distance(g, h, "EMD") == pytest.approx(np.mean(list(areas)), abs=1e-12)


def test_netemd_of_large_graphs_ignores_copies_of_a_graph():
    many = nx.disjoint_union_all([KARATE] * 70)
    assert ns.distance(many, MISERABLES, "EMD") == pytest.approx(
        ns.distance(KARATE, MISERABLES, "EMD")
    )


def test_netemd_is_netdists(shared):
    read = ns.read_set(shared / "data/collections/protein_interactions.tar.xz")
    ebv, *others = (graph.on_nodes(graph.labels[graph.degrees > 0]) for graph in read.values())
    found = [ns.distance(ebv, other, "EMD") for other in others]
    assert found == pytest.approx([0.4876039401, 0.1994605195])


def test_geodesic_is_pyriemanns():
    a, b = 0.6**LAGS, (-0.4) ** LAGS
    assert ns.distance(a, b, "GEO") == pytest.approx(3.3187015118322303)
    assert ns.distance(a, b, "GEO", tau=1) == pytest.approx(1.5217152175478643)


def test_geodesic_keeps_its_digits_near_singular_matrices():
    r = 1 - 1e-8
    a, b = np.array([[1, r], [r, 1]]), np.array([[1, -r], [-r, 1]])
    assert ns.distance(a, b, "GEO") == pytest.approx(2**0.5 * np.log((1 + r) / (1 - r)))


@pytest.mark.parametrize("seed", range(5))
def test_geodesic_of_too_few_time_points_names_tau(seed):
    singular = np.corrcoef(np.random.default_rng(seed).normal(size=(6, 6)))
    with pytest.raises(ns.Undefined, match=r"positive definite.*GEO:tau=1 would do"):
        ns.distance(singular, 0.6**LAGS, "GEO")
    assert ns.distance(singular, 0.6**LAGS, "GEO:tau=1") > 0


def test_geodesic_in_a_matrix():
    some = [np.corrcoef(np.random.default_rng(t).normal(size=(6, t))) for t in range(5, 13)]
    assert_matrix_is_its_pairs(some, "GEO")


@given(graphs(weighted=True), graphs())
def test_adjacency_spectrum(g, h):
    g = g.with_edges(*g.ends, g.edge_weights - 1.5)
    a, b = (np.pad(np.linalg.eigvalsh(x.dense())[::-1], (0, 12 - x.n)) for x in (g, h))
    assert ns.distance(g, h, "ADJ") == pytest.approx(np.linalg.norm(a - b), abs=1e-9)
    assert ns.distance(g, h, "ADJ", k=3) == pytest.approx(np.linalg.norm((a - b)[:3]), abs=1e-9)


def coloured(graph, name="kind", form=int):
    triangles = ns.describe(graph, "short-cycles", raw=True)[0].tolist()
    return ns.as_graph(graph).with_attributes({name: [form(count % 3) for count in triangles]})


def test_weisfeiler_lehman_is_grakels_kernel():
    def kernel(g, h, **options):
        return 1 - ns.distance(g, h, "WLD", **options) ** 2 / 2

    plain, with_kinds = pytest.approx(0.8191921958816282), pytest.approx(0.5104500078619999)
    g, h = coloured(KARATE), coloured(MISERABLES)
    assert kernel(g, h) == kernel(g, coloured(MISERABLES, form=str)) == with_kinds
    assert kernel(KARATE, MISERABLES) == plain
    assert kernel(g, MISERABLES) == plain
    assert kernel(g, h, plain=True) == plain
    g, h = coloured(KARATE, "atom"), coloured(MISERABLES, "atom")
    assert kernel(g, h) == plain
    assert kernel(g, h, attribute="atom") == with_kinds
    with pytest.raises(ns.Undefined, match="no node attribute 'atoms'"):
        kernel(g, h, attribute="atoms")


def test_a_missing_attribute_changes_no_other_nodes_colour():
    whole, gapped = (
        ns.Graph.from_edges(2, [], [], attributes={"kind": kinds}) for kinds in ([7, 8], [7, None])
    )
    assert ns.distance(whole, gapped, "WLD") == pytest.approx(1)


@pytest.mark.parametrize(
    "distance", ["EMD", "WLD", "degree/cosine", "degree/earth-mover", "LSD/earth-mover"]
)
def test_blocks_give_each_pairs_value(distance):
    some = mixed_sizes()
    assert_matrix_is_its_pairs([*map(coloured, some[:4]), *some[4:]], distance)


def test_local_profile_is_its_formula():
    def ratios(graph):
        a = nx.to_numpy_array(graph)
        k, mean_around = a.sum(axis=1), np.array([*nx.average_neighbor_degree(graph).values()])
        closing = [
            [
                graph.has_edge(back, far)
                for back in graph[node]
                for near in graph[node]
                for far in graph[near]
                if len({back, node, near, far}) == 4
            ]
            for node in graph
        ]
        squares = [max(np.mean(paths or [0]) - nx.density(graph), 0) for paths in closing]
        mixing = mean_around / np.maximum(k + mean_around, 1)
        return 6 * k / (k + k.mean()), [*nx.clustering(graph).values()], squares, mixing / 2

    # With 16 and 32 nodes, averaging within slices changes nothing.
    g, h = nx.gnm_random_graph(16, 16, seed=1), nx.powerlaw_cluster_graph(32, 3, 0.5, seed=0)
    density = 0.05 * np.log((1 + h.size() / 16) / (1 + g.size() / 8))
    expected = sum(map(scipy.stats.wasserstein_distance, ratios(g), ratios(h))) + density
    assert ns.distance(g, h, "LPD") == pytest.approx(expected)


def test_weighted_portraits_are_netrds():
    assert ns.distance(CLUB, NOVEL, "POR:weights=length") == pytest.approx(0.43726157315839587)
    assert ns.distance(CLUB, NOVEL, "POR:weights=length,bins=5") == pytest.approx(0.6527265375611)


@given(graphs(weighted=True, directed=True), graphs(weighted=True))
def test_strengths_are_reciprocal_lengths_in_any_unit(g, h):
    lengths = [graph.with_edges(*graph.ends, 0.7 / graph.edge_weights) for graph in (g, h)]
    expected = ns.distance(*lengths, "POR:weights=length")
    assert ns.distance(g, h, "POR:weights=strength") == pytest.approx(expected, abs=1e-12)


@given(graphs(directed=True), graphs())
def test_without_weights_a_weighted_portrait_is_the_plain_one(g, h):
    for weighting in ("paths", "pairs"):
        found = ns.distance(g, h, "POR:weights=length", weighting=weighting)
        assert found == pytest.approx(ns.distance(g, h, "POR", weighting=weighting), abs=1e-12)


@pytest.mark.parametrize(("way", "netrds"), [("empty", 0.130876534534), ("complete", 6.6578746065)])
def test_netlsd_normalizations(way, netrds):
    assert ns.distance(KARATE, MISERABLES, "LSD", normalization=way) == pytest.approx(netrds)
    estimate = ns.distance(KARATE, MISERABLES, "LSD", normalization=way, approximate=True)
    assert abs(estimate - netrds) <= 4 * estimate.noise < netrds / 4


def test_added_options_at_their_defaults_keep_the_key_and_the_traits():
    plain = ns.resolve_distances("POR,LSD:k=3")
    spelt = ns.resolve_distances("POR:weights=ignore,LSD:k=3,normalization=none")
    assert [each.key for each in spelt] == [each.key for each in plain]
    notes = ns.compare(CLUB, NOVEL, "POR,POR:weights=strength", jobs=0).note
    assert ["weights ignored" in str(note) for note in notes] == [True, False]
    assert "normalization=none" in ns.show_plugin("LSD")


@pytest.mark.parametrize(
    "distance", ["POR:weights=strength", "edges/cosine", "laplacian-spectrum/earth-mover"]
)
def test_options_and_metrics_conform(distance):
    check_distance(distance)


@given(graphs(), graphs())
def test_earth_mover_and_cosine_are_scipys(g, h):
    expected = scipy.stats.wasserstein_distance(g.degrees, h.degrees)
    assert ns.distance(g, h, "degree/earth-mover") == pytest.approx(expected, abs=1e-12)
    expected = scipy.spatial.distance.cosine(ns.describe(g, "LSD"), ns.describe(h, "LSD"))
    assert ns.distance(g, h, "LSD/cosine") == pytest.approx(expected, abs=1e-12)


def test_earth_mover_on_a_density_and_off_the_line():
    spectra = [ns.describe(g, "normalized-laplacian-spectrum") for g in (KARATE, MISERABLES)]
    smoothed = ns.distance(KARATE, MISERABLES, "LGJ/earth-mover")
    assert smoothed == pytest.approx(scipy.stats.wasserstein_distance(*spectra), abs=0.003)
    with pytest.raises(ns.Undefined, match="two dimensions"):
        ns.distance(KARATE, MISERABLES, "portrait/earth-mover")
    with pytest.raises(ns.Undefined, match="all zero"):
        ns.distance(nx.empty_graph(4), nx.path_graph(4), "edges/cosine")


def test_earth_mover_takes_no_category_for_a_place():
    path, cut = nx.path_graph(4), nx.Graph([(0, 1), (2, 3)])
    by_path_length = "distance-distribution/earth-mover"
    assert ns.distance(path, nx.complete_graph(4), by_path_length) == pytest.approx(2 / 3)
    with pytest.raises(ns.Undefined, match="pairs with no path"):
        ns.distance(path, cut, by_path_length)
    for n in range(3, 12):  # each has a single bin, which is a hash of either sign
        with pytest.raises(ns.Undefined, match="not lie on a line"):
            ns.distance(nx.complete_graph(n), nx.complete_graph(n + 2), "onion/earth-mover")


def test_the_adjacency_matrix_keeps_weights_signs_and_direction():
    a, b = np.array([[0, 2, 0], [0, 0, -3], [1, 0, 0]]), np.array([[0, 0, 1], [2, 0, 0], [0, 3, 0]])
    np.testing.assert_array_equal(ns.describe(a, "adjacency"), a)
    assert ns.distance(a, b, "adjacency/euclidean") == pytest.approx(np.linalg.norm(a - b))


@pytest.mark.parametrize("name", ["cube", "budding"])
def test_spatial_ensembles_join_the_nearest_pairs(name):
    assert [ns.sample(name, n=9, k=k).m for k in (0, 4, 8)] == [0, 18, 36]
    assert nx.is_chordal(ns.sample(name, n=80, k=6, dimensions=1).to_networkx())


def test_budding_gathers_its_points():
    even, gathered = (ns.sample(name, n=500, k=10).degrees.std() for name in ("cube", "budding"))
    assert gathered > 1.5 * even
