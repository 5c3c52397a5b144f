"""The descriptors behind `fit`, against networkx."""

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
def test_local_profiles(graph):
    theirs = graph.to_networkx()
    rows = [
        dict(theirs.degree),
        nx.clustering(theirs),
        nx.triangles(theirs),
        nx.average_neighbor_degree(theirs),
        {node: len(nx.descendants_at_distance(theirs, node, 2)) for node in theirs},
    ]
    expected = np.array([profile(np.array([*row.values()])) for row in rows])
    assert ns.describe(graph, "local-profiles") == pytest.approx(expected, abs=1e-9)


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


@pytest.mark.parametrize("edges", [0, 1, 5])
def test_a_large_graph_may_have_fewer_than_nine_modes(edges):
    graph = ns.Graph.from_edges(400, 2 * np.arange(edges), 2 * np.arange(edges) + 1)
    assert ns.describe(graph, "relaxation-times") == pytest.approx(
        [0.5] * edges + [0] * (9 - edges)
    )
