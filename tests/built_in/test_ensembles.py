"""Each ensemble against its own law. Means must lie within four standard errors."""

from collections import Counter
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
import scipy

import netspace as ns
from netspace.plugins.registry import installed_registry
from netspace.testing import check_ensemble
from netspace_plugins.ensembles import geometric, hyperbolic, pa, scm


def samples(name, count, **parameters):
    return [ns.sample(name, index=index, **parameters) for index in range(count)]


def assert_mean(values, expected):
    assert abs(np.mean(values) - expected) <= 4 * scipy.stats.sem(values)


def transitivity(graph):
    a = graph.dense()
    return np.vdot(a @ a, a) / (graph.degrees @ (graph.degrees - 1))


@pytest.mark.parametrize("name", [it.name for it in installed_registry().all("ensemble")])
def test_every_ensemble_conforms(name):
    check_ensemble(name)


@pytest.mark.parametrize("p", [0.1, 0.5, 0.9])
def test_closed_forms_for_gnp(p):
    n = 120
    summary = ns.sweep("gnp", n=n, p=p, pairs=60, distances="JAC,HAM,FRO", jobs=0)
    forms = [(1 - p) / (1 - p / 2), 2 * p * (1 - p), np.sqrt(n * (n - 1) * 2 * p * (1 - p))]
    assert ((summary["mean"] - forms).abs() < 4 * summary["sem"]).all()


def test_gnp_and_gnk_have_binomial_edges_spread_evenly():
    for graphs in (samples("gnp", 1500, n=8, p=2 / 7), samples("gnk", 1500, n=8, k=2)):
        edges = [graph.m for graph in graphs]
        assert_mean(edges, 8)
        assert np.var(edges) == pytest.approx(28 * 2 / 7 * 5 / 7, rel=0.15)
        each = sum(graph.dense() for graph in graphs)[np.triu_indices(8, 1)]
        assert scipy.stats.chisquare(each).pvalue > 0.001
    assert_mean([transitivity(it) for it in samples("gnp", 40, n=150, p=0.2)], 0.2)


def test_rgg():
    graphs = samples("rgg", 200, n=100, p=0.2)
    assert_mean([graph.m / 4950 for graph in graphs], 0.2)
    # A node's neighbours are independent and uniform around it, so 3/4 is exact for each node.
    assert_mean([nx.clustering(graph.to_networkx(), 0) for graph in graphs], 0.75)
    assert_mean(
        [graph.dense().diagonal(1).mean() for graph in graphs], 0.2
    )  # labels are not sorted


def test_ws_starts_as_the_lattice_and_loses_its_clustering():
    lattice = ns.sample("ws", n=30, k=6, p=0)
    assert lattice == ns.as_graph(nx.circulant_graph(30, [1, 2, 3]))
    graphs = samples("ws", 10, n=600, k=8, p=0.2)
    assert all(graph.m == 2400 and graph.degrees.min() >= 4 for graph in graphs)
    # The formula leaves out triangles made by chance, of order k/n.
    assert np.mean([*map(transitivity, graphs)]) == pytest.approx(18 / 28 * 0.8**3, rel=0.05)


def assert_same_law(ours, theirs):
    ours, theirs = Counter(ours), Counter(map(ns.as_graph, theirs))
    common = [graph for graph, total in (ours + theirs).items() if total >= 10]
    table = [[counts[graph] for graph in common] for counts in (ours, theirs)]
    assert np.sum(table) > ours.total()  # most of the samples take part
    assert scipy.stats.chi2_contingency(table).pvalue > 0.001


@pytest.mark.parametrize(("n", "k", "p"), [(5, 2, 0.5), (6, 4, 0.7), (5, 4, 1)])
def test_ws_has_the_law_of_networkx(n, k, p):
    theirs = (nx.watts_strogatz_graph(n, k, p, seed=i) for i in range(3000))
    assert_same_law(samples("ws", 3000, n=n, k=k, p=p), theirs)


@pytest.mark.parametrize("alpha", [-3, 0, 1, 2.5])
def test_pa_draws_one_target_after_another_by_degree(alpha):
    def histories(edges, new, chance):
        if new == 6:
            yield ns.Graph.from_edges(6, *np.transpose(edges)), chance
            return
        odds = np.bincount(np.ravel(edges)) ** float(alpha)
        for a, b in permutations(range(new), 2):
            step = odds[a] / odds.sum() * odds[b] / (odds.sum() - odds[a])
            yield from histories([*edges, (a, new), (b, new)], new + 1, chance * step)

    law = Counter()
    for graph, chance in histories([(0, 1), (0, 2), (1, 2)], 3, 1.0):
        law[graph] += 4000 * chance
    seen = Counter(samples("pa", 4000, n=6, m=2, alpha=alpha))
    common = [graph for graph in law if law[graph] >= 5]
    observed, expected = ([counts[graph] for graph in common] for counts in (seen, law))
    rest = [4000 - sum(observed)], [4000 - sum(expected)]
    if rest[1][0] > 1:
        observed, expected = observed + rest[0], expected + rest[1]
    assert set(seen) <= set(law)
    assert scipy.stats.chisquare(observed, expected, sum_check=False).pvalue > 0.001


def test_pa_from_a_star_has_the_law_of_networkx():
    (from_star,), rng = pa.pa.variants, np.random.default_rng(0)
    ours = [from_star(rng, n=6, m=2, alpha=1) for _ in range(1500)]
    assert_same_law(ours, [nx.barabasi_albert_graph(6, 2, seed) for seed in range(1500)])


def test_pa_degrees_at_large_n():
    degrees = ns.sample("pa", n=20_000, m=2, alpha=1).degrees
    assert np.bincount(degrees)[2:5] / 20_000 == pytest.approx([1 / 2, 1 / 5, 1 / 10], abs=0.01)
    assert np.sort(ns.sample("pa", n=2000, m=2, alpha=20).degrees)[-2] > 1990
    assert (ns.sample("pa", n=2000, m=2, alpha=-20).degrees == 4).mean() > 0.9


@pytest.mark.parametrize("gamma", [2.01, 2.1, 2.3, 3, 6])
def test_scm_fits_each_expected_degree(gamma):
    for seed in range(15):
        wanted = scm.feasible_degrees(np.random.default_rng(seed), 200, 12, gamma)
        odds = np.outer(*[scm.fit_fitnesses(wanted)] * 2)
        np.fill_diagonal(odds, 0)
        assert np.abs((odds / (1 + odds)).sum(axis=1) - wanted).max() < 1e-6


def test_scm_joins_each_pair_with_its_odds():
    x, rng = np.array([9, 4, 1.2, 0.5, 0.45, 0.4, 0.3, 0.3, 0.2, 0.1]), np.random.default_rng(0)
    assert 0 < (x * x.sum() > len(x)).sum() < len(x)  # both routes are taken
    pairs = np.triu_indices(len(x), 1)
    chances = (np.outer(x, x) / (1 + np.outer(x, x)))[pairs]
    seen = np.mean([scm.join(rng, x).dense()[pairs] for _ in range(4000)], axis=0)
    assert (np.abs(seen - chances) < 4 * np.sqrt(chances * (1 - chances) / 4000)).all()


def test_scm_degrees():
    assert_mean([graph.degrees.mean() for graph in samples("scm", 40, n=200, k=6, gamma=5)], 6)
    drawn = scm.pareto_degrees(np.random.default_rng(0), 5000, 12, 3)
    assert scipy.stats.kstest(drawn, scipy.stats.pareto(2, scale=6).cdf).pvalue > 0.001
    large = ns.sample("scm", n=50_000, k=6, gamma=4, fit="sparse")
    assert large.degrees.mean() == pytest.approx(6, rel=0.02)


@pytest.mark.parametrize(
    ("degrees", "feasible"),
    [([1, 1, 1], True), ([2, 1, 1], False), ([1.9, 1, 1], True), ([2.5, 2.5, 1, 1], False)],
)
def test_feasibility_is_strict(degrees, feasible):
    assert scm.is_feasible(np.array(degrees, dtype=float)) == feasible


def assert_pairs_joined_with(chances, graphs):
    """Each pair's count against its binomial law, with the level shared among the pairs."""
    pairs = np.triu_indices(len(chances), 1)
    counts = sum(graph.dense() for graph in graphs)[pairs]
    law = scipy.stats.binom(len(graphs), chances[pairs])
    assert np.minimum(law.cdf(counts), law.sf(counts - 1)).min() > 0.001 / len(counts)
    assert_mean([graph.m for graph in graphs], chances[pairs].sum())


def test_sbm_has_the_law_of_networkx():
    sizes, matrix = [2, 2], [[0.8, 0.3], [0.3, 0.5]]
    theirs = (nx.stochastic_block_model(sizes, matrix, seed=i, sparse=False) for i in range(1000))
    assert_same_law(samples("sbm", 1000, sizes=sizes, probabilities=matrix), theirs)


def test_sbm_joins_each_pair_by_its_blocks():
    sizes, matrix = [3, 1, 5], np.array([[1, 0.1, 0], [0.1, 0.4, 0.7], [0, 0.7, 0.25]])
    block = np.arange(3).repeat(sizes)
    graphs = samples("sbm", 500, sizes=sizes, probabilities=matrix)
    assert_pairs_joined_with(matrix[np.ix_(block, block)], graphs)


def test_planted_shares_its_edges_as_mixing_says():
    block = np.arange(3).repeat([4, 4, 3])
    chances = np.where(block[:, None] == block, 0.75 * 16.5 / 15, 0.25 * 16.5 / 40)
    assert_pairs_joined_with(chances, samples("planted", 500, n=11, k=3, blocks=3, mixing=0.25))


@pytest.mark.parametrize(("k", "dimensions"), [(6, 1), (6, 2), (55, 2), (45, 3), (6, 10)])
def test_geometric_has_mean_degree_k_even_where_balls_overlap(k, dimensions):
    graphs = samples("geometric", 100, n=60, k=k, dimensions=dimensions)
    assert_mean([graph.degrees.mean() for graph in graphs], k)


def test_geometric_in_a_box_has_mean_degree_k_and_the_clustering_of_networkx():
    (in_a_box,), rng = geometric.geometric.variants, np.random.default_rng(0)
    radius = 0.3
    k = 59 * (np.pi * radius**2 - 8 / 3 * radius**3 + radius**4 / 2)
    ours = [in_a_box(rng, n=60, k=k, dimensions=2) for _ in range(100)]
    theirs = [nx.transitivity(nx.random_geometric_graph(60, radius, seed=i)) for i in range(100)]
    assert_mean([graph.degrees.mean() for graph in ours], k)
    assert_mean(np.subtract([*map(transitivity, ours)], theirs), 0)
    assert in_a_box(rng, n=10, k=9, dimensions=6).complete


def test_geometric_has_the_radius_and_clustering_of_disks():
    segments = 4 * (0.36 * np.arccos(0.5 / 0.6) - 0.5 * np.sqrt(0.36 - 0.25))
    assert geometric.radius_for(0.36 * np.pi - segments, 2) == pytest.approx(0.6, rel=1e-3)
    graphs = samples("geometric", 200, n=100, k=12, dimensions=2)
    clustering = [graph.to_igraph().transitivity_local_undirected(0) for graph in graphs]
    assert_mean(clustering, 1 - 3 * np.sqrt(3) / (4 * np.pi))


@pytest.mark.parametrize("temperature", [0.2, 0.8])
def test_hyperbolic_joins_each_pair_by_its_distance(temperature):
    rng, radius = np.random.default_rng(0), 9
    angles, radii = rng.uniform(0, 2 * np.pi, 40), radius - rng.exponential(1.5, 40)
    apart = np.pi - np.abs(np.pi - np.abs(angles[:, None] - angles)) + np.eye(40)
    distances = radii[:, None] + radii + 2 * np.log(apart / 2)
    graphs = [hyperbolic.join(rng, angles, radius - radii, radius, temperature) for _ in range(400)]
    assert_pairs_joined_with(scipy.special.expit((radius - distances) / (2 * temperature)), graphs)
    cold = hyperbolic.join(rng, angles, radius - radii, radius, 0)
    assert (np.triu(cold.dense(), 1) == np.triu(distances < radius, 1)).all()


@pytest.mark.parametrize(
    ("k", "gamma", "temperature"),
    [(6, 2, 0), (6, 2.2, 0.95), (6, 3, 0.01), (6, 3, 0.1), (1, 20, 0.5), (49, 3, 0.5)],
)
def test_hyperbolic_has_mean_degree_k(k, gamma, temperature):
    graphs = samples("hyperbolic", 120, n=100, k=k, gamma=gamma, temperature=temperature)
    assert_mean([graph.degrees.mean() for graph in graphs], k)


def test_hyperbolic_degrees_have_exponent_gamma():
    degrees = ns.sample("hyperbolic", n=30_000, k=10, gamma=2.5, temperature=0.4).degrees
    tail = degrees[degrees >= 40]
    assert 1 + 1 / np.log(tail / 39.5).mean() == pytest.approx(2.5, abs=0.2)


@pytest.mark.parametrize(("n", "m", "triads"), [(6, 2, 0.6), (6, 3, 0.5)])
def test_holme_kim_has_the_law_of_networkx(n, m, triads):
    theirs = (nx.powerlaw_cluster_graph(n, m, triads, seed=i) for i in range(1500))
    assert_same_law(samples("holme-kim", 1500, n=n, m=m, triads=triads), theirs)


@pytest.mark.parametrize("keep", [0.1, 0.6])
def test_duplication_has_the_law_of_networkx(keep):
    theirs = (nx.duplication_divergence_graph(5, keep, seed=i) for i in range(1500))
    assert_same_law(samples("duplication", 1500, n=5, keep=keep), theirs)


@pytest.mark.parametrize(
    ("name", "parameters", "generator"),
    [
        ("holme-kim", {"n": 100, "m": 4, "triads": 0.7}, nx.powerlaw_cluster_graph),
        ("duplication", {"n": 100, "keep": 0.45}, nx.duplication_divergence_graph),
    ],
)
def test_grown_graphs_are_like_those_of_networkx(name, parameters, generator):
    theirs = [ns.as_graph(generator(*parameters.values(), seed=i)) for i in range(100)]
    ours = samples(name, 100, **parameters)
    for statistic in (lambda graph: graph.m, lambda graph: graph.degrees.max(), transitivity):
        test = scipy.stats.mannwhitneyu([*map(statistic, ours)], [*map(statistic, theirs)])
        assert not test.pvalue < 0.001  # it has none where all values tie


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("sbm sizes=[2,3] probabilities=[[1,0],[0]]", "2 × 2 matrix"),
        ("sbm sizes=[2,3] probabilities=[[1,0],[0.5,1]]", "symmetric"),
        ("sbm sizes=[1] probabilities=[[1]]", "add up to"),
        ("planted n=10 k=5 blocks=5 mixing=0.1", "within blocks"),
        ("planted n=10 k=2 blocks=1 mixing=0.1", "between blocks"),
        ("geometric n=10 k=10 dimensions=2", "at most n - 1"),
        ("hyperbolic n=10 k=2 gamma=3 temperature=1", "less than 1"),
        ("holme-kim n=3 m=3 triads=0", "less than n"),
        ("duplication n=1000000 keep=0.9", "the limit is"),
    ],
)
def test_parameters_that_do_not_go_together_are_refused(model, message):
    name, *words = model.split()
    with pytest.raises(ns.InputError, match=message):
        ns.sample(name, **ns.parse_parameters(words))
