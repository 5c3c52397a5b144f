"""The fast routes against plain ones, the options, and weights and direction."""

from collections import Counter

import networkx as nx
import numpy as np
import ot
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st

import netspace as ns
from netspace.numerics import compiled
from netspace.plugins.registry import installed_registry
from netspace.testing import check_distance
from netspace_plugins.metrics.wasserstein.paths import cheapest_plan
from support import graphs, renamed

PATH, STAR = nx.path_graph(4), nx.star_graph(3)
KARATE = nx.Graph(nx.karate_club_graph().edges)
BUILT_IN = [
    it for it in installed_registry().all("distance") if installed_registry().owners[it].built_in
]


def jsd(p, q):
    """In bits, of two counters."""
    keys = list(p.keys() | q.keys())
    return scipy.spatial.distance.jensenshannon([p[k] for k in keys], [q[k] for k in keys], 2) ** 2


def laplacian(graph):
    return np.diag(graph.dense().sum(axis=1)) - graph.dense()


@pytest.mark.parametrize("distance", BUILT_IN, ids=lambda distance: distance.name)
def test_every_built_in_conforms(distance):
    check_distance(distance.name)


@pytest.mark.parametrize(
    "graph",
    [
        nx.gnp_random_graph(150, 0.012, seed=1),
        nx.gnp_random_graph(70, 0.03, seed=1, directed=True),
        nx.gnp_random_graph(700, 0.5, seed=1),  # more than one slice of targets
        nx.lollipop_graph(5, 100),  # many levels, but too small to compile for
        nx.lollipop_graph(5, 700),  # too long for the bit-parallel search
        nx.disjoint_union(nx.path_graph(650, nx.DiGraph), nx.cycle_graph(90, nx.DiGraph)),
        nx.empty_graph(3),
    ],
)
def test_shells(graph):
    lengths = scipy.sparse.csgraph.shortest_path(nx.to_scipy_sparse_array(graph), unweighted=True)
    rows = np.where(np.isinf(lengths), -1, lengths).astype(int)
    expected = Counter(item for row in rows.tolist() for item in Counter(row).items())
    assert {(lv, k): n for lv, k, n in ns.describe(graph, "shells").T.tolist()} == expected


def test_the_shells_of_a_long_ring_add_up_over_slices_of_sources():
    levels, sizes, counts = ns.describe(nx.cycle_graph(2501), "shells")
    assert levels.tolist() == list(range(1251))
    assert sizes.tolist() == [1] + [2] * 1250
    assert (counts == 2501).all()


@pytest.mark.parametrize(
    "graph",
    [
        ns.sample("pa", n=90, m=2, alpha=2.5).to_networkx(),  # twins that are apart
        ns.sample("rgg", n=70, p=0.15).to_networkx(),  # twins that are joined
        nx.convert_node_labels_to_integers(nx.grid_2d_graph(7, 9)),  # bipartite
        nx.complete_bipartite_graph(20, 35),
        nx.random_regular_graph(4, 60, seed=0),
        nx.gnp_random_graph(120, 0.02, seed=3),
    ],
)
def test_each_exact_saving_keeps_the_nonbacktracking_spectrum(graph):
    a = nx.to_numpy_array(nx.k_core(graph, 2))
    one = np.eye(len(a))
    expected = np.linalg.eigvals(np.block([[0 * a, np.diag(a.sum(axis=1)) - one], [-one, a]]))
    found = ns.describe(graph, "nonbacktracking-spectrum")
    costs = np.abs(found[:, None] - expected)
    assert len(found) == len(expected)
    assert costs[scipy.optimize.linear_sum_assignment(costs)].max() < 1e-6


@pytest.mark.parametrize("n", [60, 400])
def test_netsimile_features_by_both_routes(n):
    graph = nx.powerlaw_cluster_graph(n - 1, 2, 0.5, seed=0)
    graph.add_node(n - 1)
    clustering = nx.clustering(graph)

    def features(v):
        ego, around = nx.ego_graph(graph, v), list(graph[v]) or [v]
        return [
            graph.degree[v],
            clustering[v],
            np.mean([graph.degree[u] for u in around]),
            np.mean([clustering[u] for u in around]),
            ego.size(),
            nx.cut_size(graph, ego),
            len(nx.descendants_at_distance(graph, v, 2)),
        ]

    expected = np.array([features(v) for v in range(n)]).T
    assert ns.describe(graph, "node-features", raw=True) == pytest.approx(expected)


@pytest.mark.parametrize("order", range(1, 9))
@pytest.mark.parametrize(
    ("n", "p", "directed"), [(20, 0.3, False), (20, 0.3, True), (150, 0.01, True)]
)
def test_polynomial_orders(order, n, p, directed):
    graph = nx.gnp_random_graph(n, p, seed=0, directed=directed)
    a = nx.to_numpy_array(graph)
    terms = (np.linalg.matrix_power(a, j + 1) / (n - 1) ** (0.9 * j) for j in range(order))
    assert np.allclose(ns.describe(graph, "POD", order=order, alpha=0.9), sum(terms) / n**2, atol=0)


@pytest.mark.parametrize(
    "graph",
    [
        nx.gnp_random_graph(120, 0.6, seed=0),  # the leading eigenvalue alone counts
        nx.gnp_random_graph(120, 0.32, seed=0),  # the second is just too near
        nx.barbell_graph(50, 0),
        nx.complete_bipartite_graph(40, 50),
        nx.disjoint_union(nx.complete_graph(45), nx.complete_graph(44)),
    ],
)
def test_communicability_of_dense_graphs(graph):
    entries = np.sort(scipy.linalg.expm(nx.to_numpy_array(graph))[np.triu_indices(len(graph))])
    found = ns.describe(graph, "communicability")
    assert found == pytest.approx(entries / entries.sum(), rel=1e-10, abs=1e-15)


def test_communicability_does_not_overflow():
    assert (
        0 < ns.distance(nx.complete_graph(800), nx.gnp_random_graph(800, 0.95, seed=0), "CSE") < 1
    )


@given(graphs(n=7, weighted=True, directed=True), graphs(n=7, weighted=True))
def test_edge_distances_with_weights_and_direction(g, h):
    a, b = g.dense(), h.dense()
    assert ns.distance(g, h, "FRO") == pytest.approx(np.linalg.norm(a - b))
    assert ns.distance(g, h, "HAM") == pytest.approx(np.abs(a - b).sum() / 42)
    union = np.maximum(a, b).sum()
    assert ns.distance(g, h, "JAC") == pytest.approx(union and 1 - np.minimum(a, b).sum() / union)


@given(graphs(n=7, weighted=True), graphs(n=7, weighted=True))
def test_matrix_distances_with_weights(g, h):
    def entropy(rho, q):
        values = np.linalg.eigvalsh(rho)
        return (
            scipy.stats.entropy(values, base=2) if q == 1 else np.log2((values**q).sum()) / (1 - q)
        )

    def affinity(graph):
        a = graph.dense()
        eps = 1 / (1 + a.sum(axis=1).max())
        return np.abs(np.linalg.inv(np.eye(7) + eps**2 * np.diag(a.sum(axis=1)) - eps * a))

    def renormalised(graph):
        inverse = np.linalg.pinv(laplacian(graph), rtol=1e-10)
        r = np.add.outer(inverse.diagonal(), inverse.diagonal()) - 2 * inverse
        return np.where(np.equal.outer(graph.components, graph.components), r / (r + 1), 1)

    kernels = [scipy.linalg.expm(-0.3 * laplacian(graph)) for graph in (g, h)]
    a, b = (kernel / kernel.trace() for kernel in kernels)
    for q in (1, 0.5):
        expected = entropy((a + b) / 2, q) - (entropy(a, q) + entropy(b, q)) / 2
        assert ns.distance(g, h, "QJS", beta=0.3, q=q) ** 2 == pytest.approx(expected, abs=1e-10)
    expected = np.linalg.norm(np.sqrt(affinity(g)) - np.sqrt(affinity(h)))
    assert ns.distance(g, h, "DCN") == pytest.approx(expected, abs=1e-7)
    expected = np.abs(renormalised(g) - renormalised(h)).sum()
    assert ns.distance(g, h, "RRP", p=1) == pytest.approx(expected, abs=1e-9)


def test_ipsen_mikhailov_with_huge_weights():
    g, h = (ns.as_graph(nx.to_numpy_array(graph) * 1e12) for graph in (PATH, nx.cycle_graph(4)))
    # Peaks this far apart do not overlap. The eigenvalue 2 cancels once, which leaves four.
    masses = np.array([1, 1, 1, 1]) / 3
    assert ns.distance(g, h, "IPM") == pytest.approx(np.sqrt(masses @ masses / (0.16 * np.pi)))


@given(graphs(n=8, directed=True), graphs(n=8))
def test_distributions_with_direction(g, h):
    a, b = g.to_networkx(), h.to_networkx().to_directed()
    degrees = [Counter((it.in_degree[v], it.out_degree[v]) for v in it) for it in (a, b)]
    assert ns.distance(g, h, "DJS") == pytest.approx(jsd(*degrees), abs=1e-12)
    x, y = (graph.dense()[~np.eye(8, dtype=bool)] for graph in (g, h))
    hx, hy, hxy = (scipy.stats.entropy(list(Counter(it).values())) for it in (x, y, 2 * x + y))
    if hx + hy:
        assert ns.distance(g, h, "NMI") == pytest.approx(
            1 - 2 * (hx + hy - hxy) / (hx + hy), abs=1e-12
        )


def test_what_is_undefined_and_why():
    cases = [
        (nx.empty_graph(4), nx.complete_graph(4), "NMI", "entropy"),
        (nx.empty_graph(4), PATH, "OND", "no edges"),
        (nx.empty_graph(1), nx.empty_graph(1), "JAC", "fewer than two"),
        (nx.empty_graph(4), PATH, "REP", "disconnected"),
        (PATH, STAR, "NBD", "2-core"),
        (nx.cycle_graph(4), nx.cycle_graph(5), "NBD:keep=outliers", "above"),
        (PATH, STAR, "QJS:beta=1e4", "underflows"),
        (PATH, STAR, "SGD:vectors=5", "fewer than"),
        (np.eye(4)[::-1] * -1, PATH, "LSD", "negative weights"),
    ]
    for g, h, distance, reason in cases:
        with pytest.raises(ns.Undefined, match=reason):
            ns.distance(g, h, distance)
    assert ns.distance(np.eye(4)[::-1] * -1, nx.empty_graph(4), "FRO") == 2


def test_complete_graphs_that_differ_only_in_weights():
    a, b = (np.abs(np.corrcoef(np.random.default_rng(seed).random((6, 20)))) for seed in (0, 1))
    table = ns.compare(a, b, "all").set_index("distance")
    blind = [it.label for it in BUILT_IN if not it.weights]
    assert table.note[blind].str.contains("`threshold=` or `density=`").all()
    assert (table.value[[it.label for it in BUILT_IN if it.weights]] > 0).all()
    assert ns.distance(a, a[::-1, ::-1], "POR") == 0


def test_options():
    assert ns.distance(PATH, STAR, "POR:weighting=pairs") == pytest.approx(0.598288970, abs=1e-9)
    assert ns.distance(PATH, STAR, "HIM", xi=1e12) == pytest.approx(ns.distance(PATH, STAR, "HAM"))
    # Both are bipartite, so their smallest and their largest eigenvalues agree.
    for label in ("LSD", "LGJ", "LLE"):
        for which in ("smallest", "largest"):
            assert ns.distance(PATH, STAR, label, k=1, which=which) == pytest.approx(0, abs=1e-9)
        assert ns.distance(PATH, STAR, label, k=2) > 0.1
    spectrum = np.abs(ns.describe(KARATE, "nonbacktracking-spectrum"))
    outliers, _ = ns.describe(KARATE, "NBD", raw=True, keep="outliers")
    assert len(outliers) == (spectrum > np.sqrt(spectrum[0])).sum() < len(spectrum)
    a, b = (ns.describe(graph, "DNB", raw=True) for graph in (KARATE, nx.petersen_graph()))
    assert ns.distance(KARATE, nx.petersen_graph(), "DNB/chebyshev") == np.abs(a - b).max()


@pytest.mark.parametrize(
    "graph",
    [KARATE, nx.star_graph(20), nx.cycle_graph(17), nx.grid_2d_graph(6, 6), nx.hypercube_graph(4)],
)
def test_sgd_is_a_graph_invariant(graph):
    for seed in range(3):
        for scale in ("range", "norm"):
            assert ns.distance(graph, renamed(graph, seed), "SGD", scale=scale) < 1e-9


def test_sgd_has_the_published_scale():
    g, h = (ns.sample("ws", n=300, k=10, p=0.1, index=i) for i in (0, 1))
    assert ns.distance(g, h, "SGD") == pytest.approx(0.05, rel=0.25)
    assert ns.distance(g, h, "SGD", scale="norm") == pytest.approx(0.005, rel=0.4)


@given(graphs(), graphs())
def test_kruglov_serves_other_descriptors(g, h):
    a, b = (ns.describe(graph, "laplacian-spectrum") for graph in (g, h))
    name = "laplacian-spectrum/kruglov"
    assert ns.distance(g, h, name) == pytest.approx(
        scipy.stats.wasserstein_distance(a, b), abs=1e-9
    )
    squares = scipy.stats.energy_distance(a, b) ** 2 / 2
    assert ns.distance(g, h, name, p=2) == pytest.approx(squares, abs=1e-9)


def test_any_descriptor_with_any_metric_that_fits():
    g, h = KARATE, nx.gnm_random_graph(34, 78, seed=0)
    assert ns.distance(g, h, "laplacian-gaussian/root-jsd") == ns.distance(g, h, "LGJ")
    assert ns.distance(g, h, "laplacian-gaussian/euclidean") > ns.distance(g, h, "LLE")
    assert 0 < ns.distance(g, h, "laplacian-lorentzian/root-jsd") < ns.distance(g, h, "LGJ")
    a, b = (ns.describe(graph, "affinities").ravel() for graph in (g, h))
    expected = scipy.spatial.distance.jensenshannon(a, b, 2) ** 2
    assert ns.distance(g, h, "affinities/jsd") == pytest.approx(expected)
    with pytest.raises(ns.InputError, match="those that fit: wasserstein"):
        ns.distance(g, h, "nonbacktracking-spectrum/jsd")


@given(st.integers(0, 10**6), st.integers(1, 25), st.integers(1, 25), st.booleans())
def test_small_transport_plans_are_as_cheap_as_pots(seed, n, m, with_ties):
    rng = np.random.default_rng(seed)
    supply, demand = (rng.integers(0, 4, size) + (np.arange(size) == 0.0) for size in (n, m))
    supply, demand = supply / supply.sum(), demand / demand.sum()
    costs = rng.integers(0, 3, (n, m)).astype(float) if with_ties else rng.random((n, m))
    plan = cheapest_plan(supply, demand, costs)
    assert plan.min() >= 0
    assert [*plan.sum(axis=1), *plan.sum(axis=0)] == pytest.approx([*supply, *demand], abs=1e-13)
    assert np.vdot(plan, costs) == pytest.approx(ot.emd2(supply, demand, costs), abs=1e-12)
    assert np.array_equal(compiled(cheapest_plan)(supply, demand, costs), plan)
