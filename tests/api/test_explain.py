"""Where two graphs differ, and descriptors that a person can read."""

import networkx as nx
import numpy as np
import pytest

import netspace as ns

BEFORE = nx.Graph(nx.karate_club_graph().edges.keys())
AFTER = BEFORE.copy()
AFTER.remove_edges_from([(0, 1), (0, 2), (0, 31)])
AFTER.add_edge(16, 26)
ALIGNED = [each.label for each in ns.resolve_distances("aligned") if each.label != "GEO"]
UNALIGNED = [each.label for each in ns.resolve_distances("unaligned")]
UNALIGNED += ["POR:weights=length", "DJS/earth-mover", "LSD/cosine", "laplacian-spectrum/kruglov"]


@pytest.fixture(autouse=True)
def in_this_process():
    with ns.Runner(jobs=0):
        yield


def shares(table, *keys):
    return table.set_index(list(keys))["share"].to_dict()


def test_changed_edges_share_the_jaccard_distance_equally():
    edges = ns.explain(BEFORE, AFTER, "JAC", level="edges")
    assert shares(edges, "source", "target", "change") == {
        (0, 1, "lost"): 0.25,
        (0, 2, "lost"): 0.25,
        (0, 31, "lost"): 0.25,
        (16, 26, "gained"): 0.25,
    }
    nodes = ns.explain(BEFORE, AFTER)
    assert nodes.iloc[0].to_dict() == {
        "node": 0,
        "gained": 0,
        "lost": 3,
        "kept": 13,
        "share": 3 / 8,
    }
    assert len(nodes) == 34


@pytest.mark.parametrize("label", ALIGNED)
@pytest.mark.parametrize("level", ["nodes", "edges"])
def test_shares_add_up_to_one_whichever_graph_comes_first(label, level):
    keys = ["node"] if level == "nodes" else ["source", "target"]
    there = ns.explain(BEFORE, AFTER, label, level=level)
    back = ns.explain(AFTER, BEFORE, label, level=level)
    assert there["share"].sum() == pytest.approx(1)
    assert there["share"].min() >= 0
    large = [table[table["share"] > 1e-9].dropna() for table in (there, back)]
    assert shares(large[0], *keys) == pytest.approx(shares(large[1], *keys), abs=1e-5)
    assert there[keys[0]].iloc[0] in (0, 16, 26)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    ("label", "term"),
    [
        ("FRO", lambda a, b: (a - b) ** 2),
        ("HAM", lambda a, b: abs(a - b)),
        ("adjacency/minkowski:p=3", lambda a, b: abs(a - b) ** 3),
        ("COR", lambda a, b: ((a - a.mean()) / a.std() - (b - b.mean()) / b.std()) ** 2),
    ],
)
def test_a_nodes_share_is_that_of_its_row_and_column(label, term, directed):
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 9, 9)) * (rng.random((2, 9, 9)) < 0.3)
    a, b = (a, b) if directed else (a + a.T, b + b.T)
    pairs, terms = ~np.eye(9, dtype=bool), np.zeros((9, 9))
    a, b = a * pairs, b * pairs
    if label.startswith("adjacency"):
        label = ns.Distance(
            "cubes", descriptor="adjacency", metric="minkowski", defaults={"p": 3}, weights=True,
            direction=True,
        )  # fmt: skip
    terms[pairs] = term(a[pairs], b[pairs])
    expected = (terms.sum(axis=0) + terms.sum(axis=1)) / (2 * terms.sum())
    assert shares(ns.explain(a, b, label), "node") == pytest.approx(dict(enumerate(expected)))


def test_a_plugin_with_a_metric_of_its_own_is_explained_by_undoing_changes():
    own = ns.metric("own", kinds=["matrix"])(lambda a, b: np.abs(a - b).sum())
    plugin = ns.Distance("mine", descriptor="adjacency", metric=own)
    for level, keys in (("nodes", ["node"]), ("edges", ["source", "target"])):
        found, expected = (ns.explain(BEFORE, AFTER, each, level=level) for each in (plugin, "HAM"))
        assert shares(found, *keys) == pytest.approx(shares(expected, *keys))

    own = ns.metric("own", kinds=["histogram"])(lambda a, b: np.abs(a - b).sum())
    plugin = ns.Distance("mine", descriptor="degree-distribution", metric=own)
    found, expected = (ns.explain(BEFORE, AFTER, each) for each in (plugin, "DJS/manhattan"))
    assert shares(found, "degree") == pytest.approx(shares(expected, "degree"))


def test_an_aligned_vector_has_an_entry_for_each_node():
    degrees = ns.descriptor("degrees")(lambda graph: graph.degrees)
    plugin = ns.Distance("mine", descriptor=degrees, metric="euclidean", aligned=True)
    assert shares(ns.explain(BEFORE, AFTER, plugin), "node")[0] == pytest.approx(9 / 14)


@pytest.mark.parametrize("label", UNALIGNED)
def test_every_other_distance_shows_its_descriptors(label):
    table = ns.explain(BEFORE, nx.les_miserables_graph(), label)
    assert table["share"].sum() == pytest.approx(1)
    assert table["share"].is_monotonic_decreasing
    assert not (table.select_dtypes("integer").abs() > 2**31).any().any()
    assert "drawing" not in table.attrs  # the graphs have no node in common
    figure = ns.plot_explanation(table)
    assert figure.axes[0].has_data()


def test_the_entries_of_a_divergence_are_its_terms():
    table = ns.explain(nx.path_graph(4), nx.star_graph(3), "DJS").set_index("degree")
    assert table[["a", "b"]].sort_index().to_numpy().tolist() == [[0.5, 0.75], [0.5, 0], [0, 0.25]]
    assert table["share"][2] * table.attrs["value"] == pytest.approx(0.25)


@pytest.mark.parametrize("aligned", [False, True])
def test_each_graph_is_described_once(aligned, tmp_path):
    calls = tmp_path / "calls"

    def degrees(graph):
        with calls.open("a") as file:
            file.write("x")
        return graph.dense().sum(axis=0)

    descriptor = ns.Descriptor("counted", degrees, kind="vector")
    distance = ns.Distance("counted", descriptor=descriptor, metric="euclidean", aligned=aligned)
    ns.explain(BEFORE, AFTER, distance)
    assert calls.read_text() == "xx"


def test_node_sets_that_differ_need_a_choice():
    g, h = nx.path_graph("abc"), nx.path_graph("abcd")
    with pytest.raises(ns.Undefined, match="node sets differ"):
        ns.explain(g, h, level="edges")
    table = ns.explain(g, h, level="edges", nodes="union")
    assert shares(table, "source", "target") == {("c", "d"): 1}


def test_what_cannot_be_explained_says_why():
    with pytest.raises(ns.Undefined, match="nothing to explain"):
        ns.explain(BEFORE, BEFORE, "JAC")
    with pytest.raises(ns.InputError, match="does not match nodes by label"):
        ns.explain(BEFORE, AFTER, "POR", level="nodes")


def test_the_figure_has_the_edges_gained_lost_and_kept():
    figure = ns.plot_explanation(ns.explain(BEFORE, AFTER))
    legend = [text.get_text() for text in figure.axes[0].get_legend().get_texts()]
    assert legend == ["kept (75)", "lost (3)", "gained (1)"]


def test_descriptors_name_their_entries():
    star = nx.star_graph("habc")
    assert ns.describe(star, "DJS").to_dict() == {1: 0.75, 3: 0.25}
    assert ns.describe(nx.DiGraph([(0, 1)]), "DJS").to_dict() == {(0, 1): 0.5, (1, 0): 0.5}
    assert ns.describe(star, "DKS").to_dict() == {(1, 3): 1}
    assert ns.describe(star, "OND").to_dict() == {
        ("degree 1, core 1, layer 0", "degree 3, core 1, layer 1"): 1
    }
    assert ns.describe(star, "POR").index.names == ["path length", "nodes at that length"]
    assert ns.describe(star, "node-features").loc["h", "degree"] == 3
    assert ns.describe(star, "NES")["degree", "mean"] == 1.5
    trace = ns.describe(star, "heat-trace", start=1, stop=4, times=3)
    assert trace.index.tolist() == pytest.approx([1, 2, 4])
    assert trace.iloc[0] == pytest.approx(1 + 2 / np.e + np.e**-2)
    for label in ("LGJ", "LLE", "IPM"):
        density = ns.describe(BEFORE, label)
        assert np.trapezoid(density, density.index) == pytest.approx(1, abs=0.02)


def test_plugins_still_get_the_raw_value():
    bins = ns.descriptor("bins", needs=["degree-distribution"])(lambda found: found.bins >> 32)
    assert ns.describe(nx.star_graph(3), bins).tolist() == [1, 3]
    assert isinstance(ns.describe(nx.star_graph(3), "DJS", raw=True), ns.Histogram)
