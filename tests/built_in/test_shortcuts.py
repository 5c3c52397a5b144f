"""The routes that only large, long or special jobs take give what the plain ones give."""

import math

import networkx as nx
import numpy as np
import pytest
from networkx.algorithms.threshold import threshold_graph

import netspace as ns
from netspace.common import compiling
from netspace_plugins.descriptors.spectral_estimates import products
from netspace_plugins.distances import eigenvector

RING = ns.sample("ws", n=200, k=6, p=0.1)


@pytest.mark.parametrize(
    ("ensemble", "parameters"),
    [
        ("pa", {"n": 200, "m": 2, "alpha": 1}),
        ("pa", {"n": 50, "m": 1, "alpha": -3}),
        ("pa", {"n": 60, "m": 7, "alpha": 20}),
        ("rewire", {"graph": RING, "share": 0.5}),
        ("rewire", {"graph": nx.les_miserables_graph()}),
        ("rewire", {"graph": nx.gnp_random_graph(30, 0.4, seed=0, directed=True)}),
        ("rewire", {"graph": nx.path_graph(2)}),
    ],
)
def test_compiled_samplers_draw_the_same_graphs(monkeypatch, ensemble, parameters):
    def samples(work_so_far):
        monkeypatch.setattr(compiling, "_seconds_without", work_so_far)
        return [ns.sample(ensemble, seed=seed, **parameters) for seed in range(10)]

    assert samples(math.inf) == samples(-math.inf)


@pytest.mark.parametrize(
    "graph",
    [
        RING,
        ns.sample("gnk", n=1500, k=12),
        ns.sample("gnk", n=300, k=2),
        nx.barbell_graph(40, 0),
        nx.star_graph(63),
        nx.complete_graph(64),
        nx.les_miserables_graph(),
    ],
)
def test_compiled_estimates_differ_only_by_rounding(monkeypatch, graph):
    def estimates():
        vibrations = ns.describe(graph, "vibrations-estimate", probes=40, width=1)
        return ns.describe(graph, "heat-trace-estimate"), vibrations.masses

    traces, masses = estimates()
    monkeypatch.setattr(products, "_ENTRIES_TO_COMPILE", 0)
    compiled_traces, compiled_masses = estimates()
    np.testing.assert_allclose(compiled_traces, traces, rtol=0, atol=2e-6 * traces.max())
    np.testing.assert_allclose(compiled_masses, masses, rtol=0, atol=1e-5)


def test_heat_traces_stop_early_where_few_eigenvalues_are_small(monkeypatch):
    steps, advance = [], products.CompiledProducts.advance
    monkeypatch.setattr(products, "_ENTRIES_TO_COMPILE", 0)
    monkeypatch.setattr(
        products.CompiledProducts, "advance", lambda *given: steps.append(1) or advance(*given)
    )
    ns.describe(ns.sample("gnk", n=1500, k=12), "heat-trace-estimate", probes=32)
    assert 5 < len(steps) < 10


def test_approximations_take_the_smallest_graphs():
    graphs = [nx.path_graph(4), nx.star_graph(3), nx.complete_graph(4), nx.empty_graph(4)]
    for g, h in [(graphs[0], other) for other in graphs] + [(nx.path_graph(2), nx.empty_graph(2))]:
        exact, found = (ns.compare(g, h, approximate=flag, jobs=0) for flag in (False, True))
        assert found["status"].tolist() == exact["status"].tolist()
        errors = (found["value"] - exact["value"]).abs().fillna(0)
        assert (errors <= 4 * found["noise"].fillna(0) + 1e-7).all()


@pytest.mark.parametrize(
    "graph",
    [
        nx.complete_graph(12),
        nx.complete_multipartite_graph(2, *[1] * 10),  # a complete graph less one edge
        nx.complete_multipartite_graph(2, 3, 5),
        nx.star_graph(7),
        *(threshold_graph(list(steps)) for steps in ("ddiiddiid", "diidddiidd", "dddiiidid")),
    ],
)
def test_interchangeable_nodes_need_no_search_for_a_canonical_order(monkeypatch, graph):
    with monkeypatch.context() as patch:
        patch.setattr(eigenvector, "_degrees_decide", lambda graph: False)
        searched = ns.describe(graph, "eigenvector-samples")
    monkeypatch.delattr(ns.Graph, "to_igraph")
    found = ns.describe(graph, "eigenvector-samples")
    np.testing.assert_allclose(np.sort(found, axis=0), np.sort(searched, axis=0), atol=1e-9)


def test_equal_degrees_alone_do_not_spare_the_search():
    for graph in (nx.cycle_graph(6), nx.complete_bipartite_graph(3, 3), nx.path_graph(4)):
        assert not eigenvector._degrees_decide(ns.as_graph(graph))
