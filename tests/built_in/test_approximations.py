"""Approximations against the exact distances, on graphs large enough that probes are used."""

from functools import cache

import networkx as nx
import numpy as np
import pytest
import scipy

import netspace as ns
from netspace.numerics import conjugate_gradients, jackknife, random_bytes
from netspace_plugins.distances.nonbacktracking import leading_eigenvalues

SPECTRAL = ["LSD", "LGJ", "LLE", "IPM"]
SEEDED = [*SPECTRAL, "DCN", "REP", "RRP"]
RANDOM = [*SEEDED, "HIM"]
N = 300

SMALL_WORLD = ns.as_graph(nx.connected_watts_strogatz_graph(N, 6, 0.1, seed=0))
SCALE_FREE = ns.as_graph(nx.barabasi_albert_graph(N, 3, seed=0))
EDITED = SCALE_FREE.with_edges(*np.hstack([SCALE_FREE.ends, [[100, 150, 200], [250, 260, 270]]]))


def rough(g, h, label, **options):
    return ns.distance(g, h, label, approximate=True, **options)


def assert_close(g, h, label, within, **options):
    """The estimate is near the exact value, and its noise admits to the error."""
    found, exact = rough(g, h, label, **options), ns.distance(g, h, label, **options)
    assert found == pytest.approx(exact, rel=within)
    assert abs(found - exact) <= 4 * found.noise
    assert found.resolved


def weighted(graph, scale=1):
    return graph.with_edges(*graph.ends, scale * np.random.default_rng(0).uniform(0.2, 3, graph.m))


def relabelled(graph):
    return graph.with_edges(*np.random.default_rng(0).permutation(graph.n)[np.array(graph.ends)])


@pytest.mark.parametrize("label", RANDOM)
def test_different_networks_are_estimated_closely(label):
    assert_close(SMALL_WORLD, SCALE_FREE, label, within=0.02 if label == "LSD" else 0.05)


@pytest.mark.parametrize("label", RANDOM)
def test_three_added_edges_stand_clear_of_the_noise(label):
    assert_close(SCALE_FREE, EDITED, label, within=0.3)


@pytest.mark.parametrize("label", SEEDED)
def test_weights_are_used(label):
    assert_close(SCALE_FREE, weighted(SCALE_FREE), label, within=0.2)


@pytest.mark.parametrize("label", [*SPECTRAL, "HIM", "DCN", "RRP"])
def test_components_of_every_size(label):
    parts = [nx.cycle_graph(100), nx.star_graph(79), nx.gnm_random_graph(120, 50, seed=0)]
    assert_close(nx.disjoint_union_all(parts), SCALE_FREE, label, within=0.05)


@pytest.mark.parametrize(
    ("label", "options"),
    [
        ("LSD", {"start": 100, "stop": 5000, "times": 20}),
        ("LGJ", {"sigma": 0.003}),
        ("LGJ", {"sigma": 2}),
        ("LLE", {"width": 0.003}),
        ("IPM", {"width": 0.02}),
        ("IPM", {"width": 5}),
        ("HIM", {"xi": 100}),
    ],
)
def test_the_resolution_follows_the_options(label, options):
    assert_close(nx.path_graph(N), SCALE_FREE, label, within=0.1, **options)


@pytest.mark.parametrize("label", RANDOM)
def test_a_graph_is_zero_from_itself_and_the_order_is_immaterial(label):
    itself = rough(SCALE_FREE, SCALE_FREE.to_networkx(), label)
    assert (itself, itself.noise) == (0, 0)
    there, back = rough(SCALE_FREE, EDITED, label), rough(EDITED, SCALE_FREE, label)
    assert (there, there.noise) == pytest.approx((back, back.noise), rel=1e-9)


@pytest.mark.parametrize("label", SEEDED)
def test_the_seed_fixes_the_value(label):
    first, again, other = (rough(SCALE_FREE, EDITED, label, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("label", SEEDED)
@pytest.mark.parametrize("other", [SMALL_WORLD, EDITED], ids=["different", "similar"])
def test_the_noise_is_the_typical_error(label, other):
    exact = ns.distance(SCALE_FREE, other, label)
    found = [rough(SCALE_FREE, other, label, seed=seed, probes=64) for seed in range(12)]
    ratios = np.array([(it - exact) / it.noise for it in found])
    assert 0.4 < np.sqrt(np.mean(ratios**2)) < 1.8


@pytest.mark.parametrize("label", SPECTRAL)
@pytest.mark.parametrize("graph", [SCALE_FREE, ns.as_graph(nx.star_graph(N))], ids=["pa", "star"])
def test_a_relabelled_copy_is_not_told_apart(label, graph):
    (row,) = ns.compare(graph, relabelled(graph), label, approximate=True).itertuples()
    assert "cannot tell these graphs apart" in row.note


def test_probes_follow_labels_and_not_positions():
    shifted = SCALE_FREE.to_networkx()
    shifted.add_edge("!first", 0)
    shared, independent = (rough(it, shifted, "LLE") for it in (SCALE_FREE, relabelled(SCALE_FREE)))
    assert shared.noise < independent.noise / 3


@pytest.mark.parametrize("label", [*SPECTRAL, "HIM"])
def test_small_components_are_exact(label):
    g, h = (nx.gnm_random_graph(N, 60, seed=seed) for seed in (0, 1))
    found = rough(g, h, label)
    assert found == pytest.approx(ns.distance(g, h, label), rel=1e-9)
    assert found.noise < 1e-9 * found


def test_zero_eigenvalues_are_counted_exactly():
    cliques = nx.disjoint_union_all([nx.complete_graph(40)] * 5 + [nx.empty_graph(3)])
    assert ns.describe(cliques, "heat-trace-estimate")[:, -1] == pytest.approx(8, abs=1e-3)


def test_lsd_on_a_large_cycle_meets_the_closed_form():
    n, times = 10_000, np.geomspace(0.01, 100, 256)
    found = ns.describe(nx.cycle_graph(n), "heat-trace-estimate")[0]
    assert found == pytest.approx(n * scipy.special.ive(0, times), rel=0.02)


def test_lsd_between_the_power_grid_and_a_collaboration_network(shared):
    """The exact value takes half a minute: it is from `benchmarks/approximation_errors.py`."""
    power, grqc = (ns.read(shared / "data/networks" / it) for it in ("power.gml", "CA-GrQc.txt"))
    assert rough(power, grqc, "LSD") == pytest.approx(3674, rel=0.02)


def test_a_resolution_out_of_reach_is_refused():
    with pytest.raises(ns.TooLarge, match="scale down any weights"):
        rough(weighted(SCALE_FREE, 1e6), SCALE_FREE, "IPM")


def test_deltacon_sees_changes_that_cancel_within_a_group():
    cycle = ns.as_graph(nx.cycle_graph(N))
    found = rough(cycle, relabelled(cycle), "DCN", groups=1)
    assert found == pytest.approx(ns.distance(cycle, relabelled(cycle), "DCN"), rel=0.02)


def test_rrp_sees_one_edge_between_isolated_nodes():
    g, h = (ns.Graph.from_edges(2000, range(m), range(1, 2 * m, 2)) for m in (0, 1))
    assert rough(g, h, "RRP") == pytest.approx(np.sqrt(0.5))


def test_rep_on_an_expander_too_wide_to_factorise():
    g, h = (nx.random_regular_graph(k, 2000, seed=0) for k in (6, 8))
    assert_close(g, h, "REP", within=0.03)


def test_a_solve_that_does_not_converge_is_an_error():
    n = 12_000  # each step reaches one more node of a path
    path = scipy.sparse.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(n, n)).tocsr()
    with pytest.raises(np.linalg.LinAlgError, match="did not converge"):
        conjugate_gradients(path, np.eye(n, 1))


@cache
def cores():
    cliques = nx.gnm_random_graph(420, 900, seed=0)
    for first in (0, 12):
        cliques.add_edges_from(nx.complete_graph([first, *range(500 + first, 511 + first)]).edges)
    return {
        "random": nx.gnm_random_graph(480, 1400, seed=0),
        "repeated eigenvalues": cliques,
        "bipartite": nx.bipartite.random_graph(240, 240, 0.025, seed=0),
        "with a small component": nx.disjoint_union(
            nx.barabasi_albert_graph(450, 2, seed=0), nx.complete_graph(9)
        ),
    }


@cache
def exact_spectrum(name):
    return ns.describe(cores()[name], "nonbacktracking-spectrum")


@pytest.mark.parametrize("name", cores())
@pytest.mark.parametrize("options", [{}, {"keep": "outliers"}, {"tolerance": 0.05}])
def test_arpack_keeps_the_same_eigenvalues(name, options):
    options = {"count": 10, **options}
    found, masses = ns.describe(cores()[name], "nonbacktracking-leading-estimate", **options)
    exact, exact_masses = leading_eigenvalues(exact_spectrum(name), **options)
    assert masses == pytest.approx(exact_masses)
    assert len(found) == len(exact)
    costs = np.abs(found[:, None] - exact)
    assert costs[scipy.optimize.linear_sum_assignment(costs)].max() < 1e-7


def test_arpack_keeps_a_tie_whole_past_the_exact_limit():
    """Long paths are as invisible as trees, so each K₁₀ keeps its 9 roots of z² + z + 8."""
    graph = nx.cycle_graph(6100)
    for at in (0, 2000, 4000):
        graph.add_edges_from(nx.complete_graph([at, *range(7000 + at, 7009 + at)]).edges)
    found, _ = ns.describe(graph, "nonbacktracking-leading-estimate", count=12)
    assert np.isclose(found**2 + found + 8, 0, atol=1e-6).sum() == 3 * 9 * 2


def test_nbd_is_exact_where_arpack_cannot_finish():
    regular = nx.cycle_graph(420)
    found = rough(regular, SCALE_FREE, "NBD", count=5)
    assert found == pytest.approx(ns.distance(regular, SCALE_FREE, "NBD", count=5), abs=found.noise)


def test_nbd_gives_no_value_when_arpack_fails_past_the_exact_limit():
    with pytest.raises(ns.Failed, match="did not converge"):
        rough(nx.cycle_graph(6100), SCALE_FREE, "NBD", count=1)


def test_nbd_is_repeatable():
    graph = cores()["repeated eigenvalues"]
    itself = rough(graph, graph.copy(), "NBD", count=10)
    assert (itself, itself.noise) == (0, 0)


def test_random_bytes_depend_on_the_name_purpose_and_seed_alone():
    drawn = random_bytes(np.array([3, 7]), "a", 0, 8)
    assert (random_bytes(np.array(["7"], dtype=object), "a", 0, 8) == drawn[1]).all()
    for purpose, seed in (("b", 0), ("a", 1)):
        assert (random_bytes(np.array([3, 7]), purpose, seed, 8) != drawn).any(axis=1).all()


def test_the_jackknife_takes_the_noise_out_of_a_square():
    gaps = np.random.default_rng(0).normal(0.1, 1, (16, 10_000))  # the true distance is 10
    whole, left_out = gaps.mean(axis=0), (gaps.sum(axis=0) - gaps) / 15
    assert np.linalg.norm(whole) > 25
    found = jackknife(whole @ whole, (left_out**2).sum(axis=1))
    assert abs(found - 10) < 3 * found.noise < 4


def test_projected_resistances_between_components_have_no_plain_distance():
    pair = nx.path_graph(4), nx.Graph([(0, 1), (2, 3)])
    with pytest.raises(ns.Undefined, match="disconnected"):
        ns.distance(*pair, "renormalizable-projection/estimated-resistance")
