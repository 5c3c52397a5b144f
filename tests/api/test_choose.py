"""Ranking distances by how well they predict a column."""

import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import r2_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import netspace as ns

RNG = np.random.default_rng(0)


def scans(centres, noise=1.0):
    """Weighted graphs on one node set, each its centre plus noise."""
    matrices = np.asarray(centres) + noise * RNG.random((len(centres), 12, 12))
    return ns.Dataset(list(matrices + matrices.mT))


def choose(data, distances, **options):
    table = ns.choose(data, distances=distances, jobs=0, permutations=199, **options)
    return table.set_index("distance")


def test_accuracies_are_those_of_scikit_learn():
    group, age = np.arange(40) % 2, RNG.uniform(8, 20, 40)
    pattern = RNG.random((12, 12))
    data = scans([(0.35 * g + 0.04 * a) * pattern for g, a in zip(group, age, strict=True)])
    data = data.with_columns({"group": group, "age": age})
    matrix = ns.pairwise(data, "FRO", jobs=0)

    def predicted(model, y):
        return cross_val_predict(model(5, metric="precomputed"), matrix, y, cv=LeaveOneOut())

    right = (predicted(KNeighborsClassifier, group) == group).mean()
    assert 0.5 < right < 1
    assert choose(data, "FRO", by="group")["accuracy"]["FRO"] == pytest.approx(right)
    explained = r2_score(age, predicted(KNeighborsRegressor, age))
    assert choose(data, "FRO", by="age")["accuracy"]["FRO"] == pytest.approx(explained)


def test_the_distance_that_sees_the_difference_wins():
    graphs = [ns.sample("ws", n=60, k=6, p=p, index=i) for p in (0.1, 0.9) for i in range(20)]
    data = ns.Dataset(graphs).with_columns({"kind": ["tidy"] * 20 + ["rewired"] * 20})
    noise = ns.descriptor("noise")(lambda graph: np.frombuffer(graph.key[:2], np.uint8))
    blind = ns.Distance("blind", descriptor=noise, metric="euclidean")
    table = choose(data, [blind, "NES"], by="kind")
    assert table.index.tolist() == ["NES", "blind", "size and density", "chance"]
    assert table["as_good"].tolist() == [True, False, False, False]
    assert table.loc["NES", ["accuracy", "corrected", "high"]].tolist() == pytest.approx([1, 1, 1])
    assert 0.8 < table["low"]["NES"] < 0.95
    assert table["accuracy"]["size and density"] < 0.7  # all ties, in graphs sorted by kind
    assert "beyond the noise" in table.attrs["verdict"]
    assert len(ns.plot_choice(table.reset_index()).axes[0].get_yticks()) == 2


def test_a_column_of_subjects_is_identification():
    people = np.repeat(np.arange(101, 141), 2)
    data = scans(np.repeat(RNG.random((40, 12, 12)), 2, axis=0), 0.3)
    table = choose(data.with_columns({"subject": people}), "COR,FRO", by="subject")
    assert table["accuracy"].tolist()[:2] == pytest.approx([1, 1])
    assert table["accuracy"]["chance"] == 1 / 40
    assert "within the noise" in table.attrs["verdict"]


def test_a_subjects_other_scans_do_not_vote():
    people = np.repeat(np.arange(20), 6)
    data = scans(np.repeat(RNG.random((20, 12, 12)), 6, axis=0), 0.1)
    data = data.with_columns({"subject": people, "group": people % 2})
    assert choose(data, "FRO", by="group", subject="none")["accuracy"]["FRO"] == pytest.approx(1)
    assert choose(data, "FRO", by="group", subject="subject")["p_adjusted"]["FRO"] > 0.05
    with pytest.raises(ns.InputError, match="subject="):
        choose(data, "FRO", by="group")


def test_the_best_of_many_on_noise_is_marked_down():
    def hashed(place):
        byte = ns.descriptor(f"b{place}")(lambda g: np.frombuffer(g.key, np.uint8)[[place]])
        return ns.Distance(f"d{place}", descriptor=byte, metric="euclidean")

    data = ns.Dataset([nx.gnp_random_graph(9, 0.5, seed=i) for i in range(40)])
    rng, winners = np.random.default_rng(1), []
    for _ in range(12):
        shuffled = data.with_columns({"y": rng.permutation(40) % 2})
        winners.append(choose(shuffled, list(map(hashed, range(12))), by="y").iloc[0])
    assert np.mean([row["accuracy"] for row in winners]) > 0.6
    assert np.mean([row["corrected"] for row in winners]) < 0.55
    assert sum(row["p_adjusted"] <= 0.05 for row in winners) <= 2
