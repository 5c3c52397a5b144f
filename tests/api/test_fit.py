"""`fit` with few samples of small graphs. benchmarks/calibration_fit.py has its error rates."""

import logging
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netspace as ns
from netspace.api.models import parse_model
from netspace.plugins.ranges import _with_edge_count
from support import count, renamed

SMALL_WORLD = nx.watts_strogatz_graph(60, 6, 0.15, seed=1)
RANDOM = nx.gnm_random_graph(60, 180, seed=2)
TABLES = ["models", "parameters", "properties", "draws", "bands"]


def fit(graph, models, **more):
    return ns.fit(graph, models, **{"samples": 60, "jobs": 0, **more})


def row(found, model):
    return found.models.set_index("model").loc[model]


def interval(found, model, parameter):
    rows = found.parameters.set_index(["model", "parameter"])
    return tuple(rows.loc[(model, parameter), ["low", "high"]])


def assert_same(found, expected):
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(found, name), getattr(expected, name))


@pytest.fixture(scope="module")
def small_world():
    return fit(SMALL_WORLD, ["gnk", "ws"])


def test_it_names_the_model_and_covers_its_parameter(small_world):
    assert small_world.best == "ws"
    assert small_world.models["probability"].sum() == pytest.approx(1)
    assert row(small_world, "ws")["probability"] > 0.9
    assert "clustering" in row(small_world, "gnk")["misses"]
    low, high = interval(small_world, "ws", "p")
    assert 0.03 < low < 0.15 < high < 0.6
    assert interval(small_world, "ws", "k") == (6, 6)
    assert str(small_world).startswith("ws could have made this network")


def test_every_default_model_is_fitted():
    found = fit(nx.powerlaw_cluster_graph(40, 3, 0.9, seed=0), None, samples=50)
    families = "duplication geometric gnk holme-kim hyperbolic pa planted rgg scm ws"
    assert sorted(found.models["model"]) == families.split()
    assert set(found.models["status"]) == {"ok"}
    assert found.best == "holme-kim"


def test_a_winner_that_does_not_fit_is_not_the_answer():
    found = fit(SMALL_WORLD, ["gnk", "pa"])
    assert found.best is None
    assert (found.models["fit_p_value"] <= 0.05).all()
    assert str(found).startswith("None of these models fits")
    assert "clustering" in str(found)
    (mean_degree,) = found.parameters.query("model == 'gnk'")["estimate"]
    assert mean_degree == pytest.approx(6, abs=0.2)  # its many triangles do not pull it up


def test_models_that_coincide_share_the_probability():
    found = fit(RANDOM, ["gnk", "gnp", "gnm", "rgg"], samples=100)
    shares = found.models.set_index("model")["probability"]
    assert shares[["gnk", "gnp", "gnm"]].between(0.2, 0.5).all()
    assert "Not rejected either" in str(found)


@pytest.mark.parametrize(
    ("model", "graph"),
    [
        ("pa alpha=1", nx.barabasi_albert_graph(80, 12, seed=0)),
        ("geometric dimensions=2", nx.random_geometric_graph(80, 0.3, seed=0)),
    ],
)
def test_a_model_is_not_rejected_for_networkxs_convention(model, graph):
    ensemble, settings = parse_model(model)
    own_convention = replace(ensemble, name="own", variants=())
    found = fit(graph, [model, (own_convention, settings)])
    assert found.best == model
    assert found.models["fit_p_value"].iloc[1] <= 0.05


def test_points_on_a_ring_are_told_from_their_nearest_neighbour_among_the_models():
    found = fit(ns.sample("rgg", n=80, p=0.08), "hyperbolic")
    assert "small subgraphs" in row(found, "hyperbolic")["misses"]


def test_names_of_nodes_and_the_order_of_models_do_not_matter(small_world):
    assert_same(fit(renamed(SMALL_WORLD), ["ws", "gnk"]), small_world)


def test_workers_and_stores_change_nothing_and_a_second_network_reuses(small_world, db, caplog):
    assert_same(fit(SMALL_WORLD, ["gnk", "ws"], db=db, jobs=1), small_world)
    caplog.set_level(logging.INFO, "netspace")
    assert_same(fit(SMALL_WORLD, ["gnk", "ws"], db=db), small_world)
    described = count(db, "descriptors")
    fit(RANDOM, ["gnk", "ws"], db=db)
    assert caplog.text.count("graphs: 0 sampled") == 2
    assert count(db, "descriptors") == described + 5  # the new network's own

    stored = count(db, "samples")
    fit(nx.gnm_random_graph(60, 196, seed=0), "gnk", db=db)
    assert 0 < count(db, "samples") - stored < 30  # a little denser, so most are shared


def test_a_sweep_shares_a_store_with_fits():
    fit(SMALL_WORLD, "ws", db="lab.db")
    ns.sweep("ws", n=60, k=6, p=0.1, pairs=2, distances="DJS", db="lab.db", jobs=0)
    with ns.Store("lab.db") as store:
        assert store.results("ws", p="0.01..1")["pairs"].tolist() == [2]


def test_weights_and_direction_are_named_as_left_out(small_world):
    rich = nx.DiGraph((a, b, {"weight": 1 + a + b}) for a, b in SMALL_WORLD.edges)
    found = fit(rich, ["gnk", "ws"])
    assert_same(found, small_world)
    assert "Weights are left out" in str(found)
    assert "Direction is left out" in str(found)
    assert "left out" not in str(small_world)


@pytest.mark.parametrize(("k", "change", "word"), [(6, -25, "lose"), (4, 18, "gain")])
def test_a_degree_between_whole_numbers_is_matched_with_random_edges(k, change, word):
    graph = ns.as_graph(nx.watts_strogatz_graph(60, k, 0.02, seed=0))
    found = fit(_with_edge_count(np.random.default_rng(0), graph, graph.m + change), ["ws", "gnk"])
    assert found.best == "ws"
    assert f"is {k}, so its samples {word} random edges" in str(found)


def test_a_whole_number_just_past_the_small_ones_is_matched_as_it_is():
    found = fit(nx.watts_strogatz_graph(60, 32, 0.05, seed=0), "ws")
    assert interval(found, "ws", "k") == (32, 32)


def test_a_dense_network_is_matched_near_the_limit_of_a_parameter():
    found = fit(nx.watts_strogatz_graph(40, 34, 0.05, seed=0), ["ws", "gnk"])
    assert found.best == "ws"
    assert set(found.models["status"]) == {"ok"}


def test_ranges_and_values_override_and_a_range_that_cuts_is_named():
    found = fit(SMALL_WORLD, ["ws p=log:1e-3:1e-2", ("ws", {"p": [0.15, 0.9]}), "gnk k=12"])
    assert found.best == "ws p=0.15,0.9"
    assert interval(found, found.best, "p") == (0.15, 0.15)
    assert "mean degree" in row(found, "gnk k=12")["misses"]
    assert "p may lie outside its range" in row(found, "ws p=log:0.001:0.01")["note"]


def test_a_model_of_lists_is_tested_as_given():
    sizes, chances = [20, 30], [[0.4, 0.02], [0.02, 0.3]]
    graph = nx.stochastic_block_model(sizes, chances, seed=0)
    model = "sbm sizes=[20,30] probabilities=[[0.4,0.02],[0.02,0.3]]"
    found = fit(graph, [model, "gnk", model.replace("20,", "90,")])
    assert found.best == model
    assert "its graphs have 120 nodes" in str(found)


def test_a_model_that_cannot_reach_the_density_is_set_aside():
    found = fit(nx.gnm_random_graph(80, 25, seed=0), ["gnk", "duplication"])
    assert found.best == "gnk"
    assert row(found, "duplication")["status"] == "undefined"
    assert "duplication could not be fitted" in str(found)


@ns.ensemble("two-cliques", density="links", plausible={"share": "lin:0.1:0.5"})
def two_cliques(rng, *, n: int, links: ns.Probability, share: ns.Probability):
    """It does not state its size, so the density is found by drawing."""
    side = np.arange(n) < share * n
    joined = np.triu((side[:, None] == side) & (rng.random((n, n)) < links), 1)
    return ns.Graph.from_edges(n, *joined.nonzero())


def test_a_plugin_is_fitted_without_stating_its_size():
    found = fit(ns.sample(two_cliques, n=60, links=0.4, share=0.3), [two_cliques, "gnk"])
    assert found.best == "two-cliques"
    for name, truth in {"links": 0.4, "share": 0.3}.items():
        low, high = interval(found, "two-cliques", name)
        assert truth - 0.1 < low < truth < high < truth + 0.1


@ns.ensemble("shortcuts", density="reach", plausible={"p": "lin:0:1"})
def shortcuts(rng, *, n: int, reach: ns.Count, p: ns.Probability):
    ns.require(2 * reach < n, "the ring is too short")
    return nx.newman_watts_strogatz_graph(n, 2 * reach, p, seed=int(rng.integers(2**31)))


def test_a_whole_number_stays_open_where_another_parameter_adds_edges():
    found = fit(ns.sample(shortcuts, n=40, reach=3, p=0.05), shortcuts, samples=100)
    assert found.best == "shortcuts"
    assert interval(found, "shortcuts", "reach") == (3, 3)


@ns.ensemble("broken", density="k", plausible={})
def broken(rng, *, n: int, k: float):
    raise RuntimeError("no luck")


def test_a_failing_model_spoils_no_other():
    found = fit(RANDOM, [broken, "gnk"])
    assert (found.best, row(found, "broken")["status"]) == ("gnk", "failed")
    assert "no luck" in row(found, "broken")["note"]
    with pytest.raises(ns.Failed, match="no luck"):
        fit(RANDOM, broken)


FEATURES = """
import netspace as ns

@ns.descriptor("early-share", properties=["share of the first half"])
def early_share(graph):
    return graph.degrees[: graph.n // 2].sum() / graph.degrees.sum()

@ns.descriptor("fussy", properties=["fuss"])
def fussy(graph):
    raise ns.Undefined("never")

@ns.hookimpl
def netspace_descriptors():
    return [early_share, fussy]
"""


def test_a_plugin_adds_a_property(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(FEATURES)
    monkeypatch.setenv("NETSPACE_PLUGINS", "mine.py")
    hubs_first = sorted(RANDOM, key=RANDOM.degree, reverse=True)
    graph = nx.relabel_nodes(RANDOM, {node: i for i, node in enumerate(hubs_first)})
    found = fit(graph, "gnk", samples=200)
    assert row(found, "gnk")["misses"] == "share of the first half"
    assert "The descriptor fussy is left out" in str(found)
    assert "share of the first half: missed" in [axes.get_title() for axes in found.plot().axes]


@pytest.mark.parametrize(
    ("graph", "models", "more", "message"),
    [
        (nx.path_graph(5), None, {}, "at least 10 nodes"),
        (nx.empty_graph(20), None, {}, "no edges"),
        (nx.complete_graph(20), None, {}, "complete"),
        (np.corrcoef(np.random.default_rng(0).random((12, 9))), None, {}, "`density=0.1`"),
        (RANDOM, [], {}, "no models"),
        (RANDOM, ["ws", "WS"], {}, "given twice"),
        (RANDOM, "ws q=1", {}, "ws parameter"),
        (RANDOM, "ws n=10", {}, "leave out n"),
        (RANDOM, "ws p=log:0:1", {}, "ends above 0"),
        (RANDOM, "ws p=lin:0:2", {}, "at most 1"),
        (RANDOM, "ws p=lin:0", {}, "lin:LOW:HIGH"),
        (RANDOM, "ws k=5", {}, "must be even"),
        (RANDOM, "ws k=5 p=0.1", {}, "must be even"),
        (RANDOM, "scm fit=exact,sparse", {}, "a model of its own"),
        (RANDOM, "sbm", {}, "no plausible range for sizes"),
        (RANDOM, "gnk", {"samples": 5}, "at least 50"),
        (RANDOM, "gnk", {"features": ["portrait"]}, "no feature"),
    ],
)
def test_bad_input_is_refused(graph, models, more, message):
    with pytest.raises(ns.InputError, match=message):
        fit(graph, models, **more)


def test_a_huge_network_is_refused():
    with pytest.raises(ns.TooLarge, match="at most 50,000"):
        fit(ns.sample("gnk", n=50_001, k=1), None)


def test_the_figure_shows_the_models_the_parameters_and_the_bands(small_world, tmp_path):
    figure = small_world.plot("fit.svg")
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == ["ws", "gnk"]
    assert [axes.get_xlabel()[:3] for axes in figure.axes[1:3]] == ["k =", "p ="]
    panels = {axes.get_title(): axes for axes in figure.axes}
    assert {"degree", "clustering", "spectrum"} <= set(panels)
    degrees = [degree for _, degree in SMALL_WORLD.degree]
    drawn = panels["degree"].lines[0].get_ydata()
    assert (drawn[0], drawn[-1]) == pytest.approx((min(degrees), max(degrees)))
    assert (tmp_path / "fit.svg").stat().st_size


def test_the_command(cli, small_world):
    nx.write_gml(SMALL_WORLD, "a.gml")
    ran = cli("fit a.gml --model gnk --model ws --samples 60 -j0 --format csv --parameters p.csv")
    assert ran.status == 0
    assert ran.table["probability"].tolist() == pytest.approx(small_world.models["probability"])
    pd.testing.assert_frame_equal(pd.read_csv("p.csv"), small_world.parameters)
    assert "ws could have made this network" in ran.err
    assert "needs ends above 0" in cli("fit a.gml --model", "ws p=log:0:1").error
