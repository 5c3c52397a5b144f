import logging
from collections import Counter
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netspace as ns
from netspace.api.defaults import correspondence


def samples(ensemble, count=8, seed=0, **parameters):
    return [ns.sample(ensemble, n=24, seed=seed, index=i, **parameters) for i in range(count)]


def relabelled(graphs):
    rng = np.random.default_rng(0)
    orders = [rng.permutation(graph.n) for graph in graphs]
    return [
        ns.as_graph(graph.dense()[np.ix_(order, order)])
        for graph, order in zip(graphs, orders, strict=True)
    ]


def correlation_matrices(count=8):
    """Of 14 signals that mix the same three sources, rounded so that a few entries are 0."""
    rng = np.random.default_rng(0)
    mixing = rng.normal(size=(14, 3))
    signals = (mixing @ rng.normal(size=(3, 40)) + rng.normal(size=(14, 40)) for _ in range(count))
    return [np.corrcoef(signal).round(2) for signal in signals]


RINGS, RANDOM = samples("ws", k=4, p=0.2), samples("gnk", k=4)
SIGNED = correlation_matrices()
ABSOLUTE = [np.abs(matrix) for matrix in SIGNED]
GROWING = [nx.path_graph(n) for n in range(10, 14)]


@pytest.mark.parametrize(
    ("graphs", "nodes", "label", "reason"),
    [
        (RINGS, "same", "JAC", "the nodes correspond"),
        (relabelled(RINGS), "same", "LPD", "do not correspond"),
        (RANDOM, "same", "LPD", "do not correspond"),
        (SIGNED, "same", "COR", "signed"),
        ([matrix * (abs(matrix) > 0.4) for matrix in SIGNED], "same", "COR", "signed"),
        (ABSOLUTE, "same", "COR", "nearly all pairs"),
        (GROWING, "same", "LPD", 'nodes="union"'),
        (GROWING, "union", "JAC", "the nodes correspond"),
        ([nx.empty_graph(5), nx.complete_graph(5)], "same", "LPD", "nothing shows"),
        (RINGS[:1], "same", "LPD", "nothing shows"),
    ],
)
def test_a_matrix_gets_the_distance_that_suits_it(caplog, graphs, nodes, label, reason):
    caplog.set_level(logging.INFO, "netspace")
    table = ns.pairwise(graphs, nodes=nodes, jobs=0)
    assert table.attrs["distance"] == label
    assert table.equals(ns.pairwise(graphs, label, nodes=nodes, jobs=0))
    assert f"the distance is {label}, since" in caplog.text
    assert reason in caplog.text


def test_correspondence_is_the_median_correlation_of_the_pairs_that_join_two_groups():
    weights = [graph.dense()[np.triu_indices(24, 1)] for graph in RINGS + RANDOM]
    correlations = np.corrcoef(weights)
    among = correlations[np.triu_indices(8, 1)]
    assert correspondence(RINGS).correlation == pytest.approx(np.median(among))
    assert correspondence(RINGS, RANDOM).correlation == pytest.approx(
        np.median(correlations[:8, 8:])
    )
    many = samples("ws", 30, k=4, p=0.5)
    assert correspondence(many) == correspondence(many[::-1])


def test_a_set_does_not_differ_from_its_relabelled_copies():
    table = ns.between(RINGS, relabelled(RINGS), permutations=199, jobs=0)
    assert len(table) == 11
    assert not table["aligned"].any()
    assert table["p_adjusted"].min() > 0.5
    asked = ns.between(RINGS, relabelled(RINGS), "JAC", permutations=199, jobs=0)
    assert asked["aligned"][0]
    assert asked["p_value"][0] < 0.05


def test_aligned_distances_stay_where_nodes_correspond_and_between_ensembles():
    for sides in ((RINGS[:3], RINGS[3:6]), ("gnk n=12 k=4", "gnk n=12 k=5")):
        table = ns.between(*sides, samples=3, permutations=9, jobs=0)
        assert (len(table), table["aligned"].sum()) == (20, 9)


def test_correlation_matrices_get_cor_in_every_default_set(cli):
    for number in (0, 1):
        np.save(f"{number}.npy", ABSOLUTE[number])
    tables = [
        cli("compare 0.npy 1.npy -j 0 --format csv").table,
        ns.against_null(*SIGNED[:2], samples=2, jobs=0),
    ]
    for table in tables:
        assert len(table) == 21
        assert table.set_index("distance")["status"]["COR"] == "ok"
    assert len(ns.compare(*RINGS[:2], jobs=0)) == 20


@pytest.mark.parametrize("graphs", [SIGNED, ABSOLUTE])
def test_a_test_leaves_out_just_the_distances_that_these_weights_leave_undefined(graphs):
    sides, options = (graphs[:3], graphs[3:6]), {"permutations": 9, "jobs": 0}
    named = ns.between(*sides, "paper,COR", **options).query("status == 'ok'")
    pd.testing.assert_frame_equal(ns.between(*sides, **options), named)
    assert "COR" in set(named["distance"]) <= set(ns.suitable_distances(graphs))


@pytest.mark.parametrize("others", [None, SIGNED[:2]])
def test_the_advice_is_never_to_drop_most_graphs(others):
    with pytest.raises(ns.Undefined, match=r'most of the graphs.*`distance="COR"`') as raised:
        ns.pairwise(SIGNED, "JAC", others, jobs=0)
    assert 'undefined="drop"' not in str(raised.value)
    with pytest.raises(ns.InputError, match="most of the graphs: choose another distance"):
        ns.map_networks(ns.pairwise(SIGNED, "JAC", undefined="empty", jobs=0))


RIVAL = """
import netspace as ns

@ns.hookimpl
def netspace_distances():
    traits = {"descriptor": "edges", "metric": "hamming", "paper": 1}
    return [ns.Distance("a-rival", default_for="corresponding", **traits)]
"""


def test_a_plugin_changes_no_default(monkeypatch):
    Path("rival.py").write_text(RIVAL)
    monkeypatch.setenv("NETSPACE_PLUGINS", "rival.py")
    assert "a-rival" in labels("aligned")
    assert ns.pairwise(RINGS, jobs=0).attrs["distance"] == "JAC"
    assert len(ns.compare(*RINGS[:2], jobs=0)) == 20


def test_the_mice_fall_into_their_four_strains(cli, shared):
    folder = shared / "data/cohorts/mice"
    ran = cli("matrix -j 0 --clusters 4 --coordinates xy.csv", folder / "edgelists.tar.xz")
    assert "the distance is JAC" in ran.err
    found = pd.read_csv("xy.csv")
    strains = pd.read_csv(folder / "participants.csv", index_col=0)["genotype"]
    members = Counter(zip(found["cluster"], strains[found["graph"].str[:9]], strict=True))
    assert list(members.values()) == [8] * 4


def test_each_row_that_uses_weights_says_when_only_one_graph_has_them():
    club = nx.karate_club_graph()
    notes = ns.compare(club, nx.Graph(list(club.edges)), "JAC,LSD,POR", jobs=0)["note"]
    assert notes.str.contains("only one graph is weighted").tolist() == [True, True, False]
    for other in (club, nx.create_empty_copy(club)):
        assert ns.compare(club, other, "JAC", jobs=0)["note"][0] == ""


def labels(text):
    return [distance.label for distance in ns.resolve_distances(text)]


def test_names_and_options_mix_in_one_list():
    assert labels("POR,quantum:beta=0.5") == ["POR", "QJS:beta=0.5"]
    assert labels("QJS:beta=0.5,q=2, JAC,QJS:q=2") == ["QJS:beta=0.5,q=2", "JAC", "QJS:q=2"]
    assert len(labels("QJS:q=2,paper")) == 21
    with pytest.raises(ns.InputError, match="expected NAME=VALUE, not '5'"):
        labels("POR,QJS:beta=0,5")


def test_the_groups_aligned_and_unaligned_divide_all():
    assert sorted(labels("aligned") + labels("unaligned")) == sorted(labels("all"))
    assert {"JAC", "HIM", "COR"} <= set(labels("aligned"))
    assert "POR" in labels("unaligned")


def test_several_distances_give_their_own_tables_from_one_description():
    calls = Counter()

    @ns.descriptor("counted", kind="matrix")
    def counted(graph):
        calls[graph] += 1
        return graph.dense()

    two = [ns.Distance(name, descriptor=counted, metric=name) for name in ("euclidean", "canberra")]
    assert list(ns.pairwise(RINGS, two, jobs=0)) == ["euclidean", "canberra"]
    assert list(calls.values()) == [1] * len(RINGS)
    for label, table in ns.pairwise(RINGS, "JAC,QJS:beta=0.5", RANDOM[:2], jobs=0).items():
        assert table.equals(ns.pairwise(RINGS, label, RANDOM[:2], jobs=0))
    with pytest.raises(ns.InputError, match="beta: give an option with the name of its distance"):
        ns.pairwise(RINGS, "JAC,QJS", beta=0.5)
