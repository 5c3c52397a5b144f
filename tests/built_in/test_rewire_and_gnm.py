from collections import Counter
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import netspace as ns
from netspace_plugins.ensembles.gnm import gnm
from netspace_plugins.ensembles.rewire import rewire


@st.composite
def graphs(draw):
    n = draw(st.integers(2, 12))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    ends = np.nonzero(rng.random((n, n)) < draw(st.sampled_from([0, 0.1, 0.4, 1])))
    weights = rng.normal(size=len(ends[0])) if draw(st.booleans()) else None
    labels = [f"node {i}" for i in range(n)]
    return ns.Graph.from_edges(labels, *ends, weights, directed=draw(st.booleans()))


def degrees(graph):
    if graph.directed:
        return [np.bincount(end, minlength=graph.n).tolist() for end in graph.ends]
    return graph.degrees.tolist()


def kept_share(graph, sample):
    return np.isin(sample.codes, graph.codes).mean()


def assert_uniform(draw, graphs):
    counts = Counter(draw() for _ in range(20 * len(graphs)))
    assert set(counts) == set(graphs)
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


def all_graphs(n, m, directed):
    pairs = (permutations if directed else combinations)(range(n), 2)
    return [
        ns.Graph.from_edges(n, *np.transpose(edges), directed=directed)
        for edges in combinations(pairs, m)
    ]


@given(graphs(), st.sampled_from([0, 0.3, 1]), st.booleans())
def test_rewire_keeps_what_it_promises(graph, share, keep_degrees):
    sample = ns.sample("rewire", graph=graph, share=share, keep_degrees=keep_degrees)
    assert sample.labels.tolist() == graph.labels.tolist()
    assert (sample.directed, sample.weighted) == (graph.directed, graph.weighted)
    assert sorted(sample.edge_weights) == sorted(graph.edge_weights)
    assert not keep_degrees or degrees(sample) == degrees(graph)
    before, after = (set(zip(it.codes, it.edge_weights, strict=True)) for it in (graph, sample))
    assert len(before - after) <= round(share * graph.m)


@pytest.mark.parametrize("keep_degrees", [True, False])
@pytest.mark.parametrize("share", [0.1, 0.5, 1])
def test_a_sparse_graph_loses_the_share_asked_for(share, keep_degrees):
    lattice = ns.sample("ws", n=2000, k=4, p=0)
    sample = ns.sample("rewire", graph=lattice, share=share, keep_degrees=keep_degrees)
    assert kept_share(lattice, sample) == pytest.approx(1 - share, abs=0.006)


def test_a_dense_graph_and_one_with_hubs_are_forgotten():
    for graph in ns.sample("rgg", n=100, p=0.9), ns.sample("pa", n=1000, m=3, alpha=1.3):
        first, second = (ns.sample("rewire", graph=graph, index=i) for i in (0, 1))
        assert kept_share(graph, first) == pytest.approx(kept_share(second, first), abs=0.02)
        assert kept_share(graph, first) < 0.92


@pytest.mark.parametrize(
    ("edges", "directed"),
    [
        ([(0, 1), (0, 2), (0, 3), (1, 4), (2, 5)], False),
        ([(0, 1), (0, 2), (1, 3), (4, 1), (2, 4)], True),
    ],
)
def test_every_graph_with_the_degrees_is_equally_likely(edges, directed):
    graph = ns.Graph.from_edges(np.max(edges) + 1, *np.transpose(edges), directed=directed)
    alike = [it for it in all_graphs(graph.n, graph.m, directed) if degrees(it) == degrees(graph)]
    assert len(alike) > 3
    rng = np.random.default_rng(0)
    assert_uniform(lambda: rewire(rng, graph=graph), alike)


@pytest.mark.parametrize(("n", "directed"), [(4, False), (3, True)])
def test_every_graph_with_the_edge_count_is_equally_likely(n, directed):
    rng, graphs = np.random.default_rng(0), all_graphs(n, 3, directed)
    assert_uniform(lambda: gnm(rng, n=n, m=3, directed=directed), graphs)
    assert_uniform(lambda: rewire(rng, graph=graphs[0], keep_degrees=False), graphs)


def test_the_seed_decides_and_the_order_of_the_file_does_not():
    club = nx.karate_club_graph()
    backwards = nx.Graph(reversed(list(club.edges(data=True))))
    assert ns.sample("rewire", graph=club) == ns.sample("rewire", graph=backwards)
    assert ns.sample("rewire", graph=club) != ns.sample("rewire", graph=club, seed=1)


def test_gnm_refuses_more_edges_than_pairs():
    assert ns.sample("gnm", n=4, m=12, directed=True).complete
    with pytest.raises(ns.InputError, match="at most 6"):
        ns.sample("gnm", n=4, m=7)


def test_a_sweep_of_the_share_is_against_the_original(cli):
    nx.write_gml(nx.les_miserables_graph(), "les.gml")
    table = cli("sweep rewire graph=les.gml share=lin:0:1:3 -d JAC,DJS --pairs 5 -j 0 --format csv")
    means = table.table.pivot(index="share", columns="distance", values="mean")
    assert means["JAC"][0] == 0 < means["JAC"][0.5] < means["JAC"][1]
    assert (means["DJS"] == 0).all()
