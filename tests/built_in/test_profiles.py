"""The descriptors behind `fit`, against networkx."""

from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import netspace as ns
from netspace.numerics import profile
from support import graphs


def test_a_profile_holds_the_means_of_its_bands():
    cuts = [1, 3, 10, 20, 35, 50, 65, 80, 90, 97, 99]
    values = np.random.default_rng(0).exponential(size=100)
    assert profile(values) == pytest.approx([*map(np.mean, np.split(np.sort(values), cuts))])
    assert profile(np.array([5, 1]), np.array([1, 9])) == pytest.approx([1] * 9 + [5] * 3)


@given(graphs())
def test_node_profiles(graph):
    theirs = graph.to_networkx()
    rows = [
        dict(theirs.degree),
        nx.clustering(theirs),
        nx.triangles(theirs),
        nx.average_neighbor_degree(theirs),
        {node: len(nx.descendants_at_distance(theirs, node, 2)) for node in theirs},
    ]
    expected = np.array([profile(np.array([*row.values()])) for row in rows])
    assert ns.describe(graph, "node-profiles") == pytest.approx(expected, abs=1e-9)


@given(graphs())
def test_subgraph_counts(graph):
    theirs = graph.to_networkx()
    by_degrees = Counter(
        "".join(sorted(str(degree) for _, degree in theirs.subgraph(nodes).degree))
        for size in (3, 4)
        for nodes in combinations(theirs, size)
    )
    wedge, triangle, path, claw, hole, paw, diamond, clique = (
        by_degrees[each] for each in ["112", "222", "1122", "1113", "2222", "1223", "2233", "3333"]
    )
    assert ns.describe(graph, "subgraph-counts").tolist() == [
        wedge,
        triangle,
        path + 4 * hole,
        3 * claw + 4 * hole,
        2 * hole + diamond,
        diamond + 6 * clique,
        paw + 4 * diamond + 12 * clique,
    ]


@pytest.mark.parametrize(
    ("graph", "error"),
    [
        (nx.gnm_random_graph(40, 45, seed=0), 1e-12),
        (nx.planted_partition_graph(4, 100, 0.03, 0.003, seed=0), 0.01),
        (nx.gnm_random_graph(400, 8000, seed=0), 0.01),
        (nx.star_graph(400), 0.01),
        (nx.empty_graph(400), 1e-12),
    ],
)
def test_community_modes(graph, error):
    adjacency = nx.to_numpy_array(graph)
    raised = adjacency.sum(axis=0) + (adjacency.sum(axis=0).mean() or 1)
    expected = np.linalg.eigvalsh(2 * adjacency / np.sqrt(np.outer(raised, raised)))[::-1][:9]
    assert ns.describe(graph, "community-modes") == pytest.approx(expected, abs=error)


def exact(graph):
    spectrum = nx.normalized_laplacian_spectrum(graph)
    return profile(spectrum), 1 / spectrum[nx.number_connected_components(graph) :][:9]


def test_small_spectra_are_exact():
    graph = nx.gnm_random_graph(40, 45, seed=0)
    assert nx.number_of_isolates(graph)
    spectrum, times = exact(graph)
    assert ns.describe(graph, "spectral-profile") == pytest.approx(spectrum, abs=1e-9)
    assert ns.describe(graph, "relaxation-times") == pytest.approx(times)


@pytest.mark.parametrize(
    "graph",
    [
        nx.planted_partition_graph(4, 100, 0.08, 0.002, seed=0),
        nx.gnm_random_graph(400, 600, seed=0),
    ],
)
def test_larger_spectra_are_close(graph):
    spectrum, times = exact(graph)
    errors = np.abs(ns.describe(graph, "spectral-profile") - spectrum)
    assert errors[1:-1].max() < 0.04
    assert errors.max() < 0.1  # the outermost bands hold four eigenvalues, and smoothing shows
    assert ns.describe(graph, "relaxation-times") == pytest.approx(times, rel=0.1)


def test_the_short_relaxation_times_of_a_dense_graph_are_close():
    graph = nx.planted_partition_graph(4, 100, 0.2, 0.06, seed=0)
    assert ns.describe(graph, "relaxation-times") == pytest.approx(exact(graph)[1], rel=0.01)


@pytest.mark.parametrize("edges", [0, 1, 5])
def test_a_large_graph_may_have_fewer_than_nine_modes(edges):
    graph = ns.Graph.from_edges(400, 2 * np.arange(edges), 2 * np.arange(edges) + 1)
    assert ns.describe(graph, "relaxation-times") == pytest.approx(
        [0.5] * edges + [0] * (9 - edges)
    )
