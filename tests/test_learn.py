"""The transformers in scikit-learn's own machinery."""

import pickle

import networkx as nx
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils import estimator_checks

import netspace as ns
from netspace.learn import DescriptorTransformer, DistanceTransformer, KernelTransformer

GRAPHS = [nx.gnp_random_graph(20, 0.15 + 0.35 * (i % 2), seed=i) for i in range(24)]
CLASSES = [i % 2 for i in range(24)]
NEAREST = KNeighborsClassifier(3, metric="precomputed")
TRANSFORMERS = [
    DistanceTransformer("DJS", jobs=0),
    KernelTransformer("DJS", jobs=0),
    DescriptorTransformer("DJS", jobs=0),
]


@pytest.mark.parametrize(
    "graphs",
    [GRAPHS, np.array([nx.to_numpy_array(g) for g in GRAPHS]), ns.Dataset(GRAPHS)],
    ids=["list", "stack", "dataset"],
)
def test_pipelines_tell_sparse_graphs_from_dense_ones(graphs):
    distances, kernel, features = TRANSFORMERS
    for model in (
        make_pipeline(distances, NEAREST),
        make_pipeline(kernel, SVC(kernel="precomputed")),
        make_pipeline(features, StandardScaler(), LogisticRegression()),
    ):
        assert cross_val_score(model, graphs, CLASSES, cv=3, error_score="raise").min() == 1


def test_a_pairwise_table_goes_straight_into_cross_validation():
    table = ns.pairwise({f"g{i}": graph for i, graph in enumerate(GRAPHS)}, "DJS", jobs=0)
    assert cross_val_score(NEAREST, table, CLASSES, error_score="raise").min() == 1
    assert table["g1"]["g2"] == pytest.approx(ns.distance(GRAPHS[1], GRAPHS[2], "DJS"))


def test_a_search_describes_each_graph_once(tmp_path, monkeypatch):
    calls, plugin = tmp_path / "calls", tmp_path / "counted.py"
    plugin.write_text(f"""
import netspace as ns

@ns.descriptor("edge-count")
def edge_count(graph):
    with open({str(calls)!r}, "a") as file:
        file.write("x")
    return graph.degrees.sum(keepdims=True)

@ns.hookimpl
def netspace_distances():
    return [ns.Distance("counted", descriptor=edge_count, metric="euclidean")]
""")
    monkeypatch.setenv("NETSPACE_PLUGINS", str(plugin))
    model = make_pipeline(KernelTransformer("counted", jobs=0), SVC(kernel="precomputed"))
    search = GridSearchCV(model, {"kerneltransformer__gamma": [0.5, 2]}, cv=3)
    assert search.fit(GRAPHS, CLASSES).best_score_ == 1
    assert len(calls.read_text()) == len(GRAPHS)


def test_a_closure_that_changes_between_fits_is_not_remembered():
    scale = [1]
    scaled = ns.descriptor("scaled")(lambda graph: np.array([scale[0] * graph.m]))
    model = DistanceTransformer(ns.Distance("d", descriptor=scaled, metric="manhattan"), jobs=0)
    before = model.fit_transform(GRAPHS)
    scale[0] = 2
    assert before.any()
    assert np.array_equal(model.fit_transform(GRAPHS), 2 * before)


@pytest.mark.parametrize(
    "model",
    [
        *TRANSFORMERS,
        DistanceTransformer("HAM", nodes="union", jobs=0),
        DescriptorTransformer("edges", nodes="union", jobs=0),
    ],
)
def test_a_new_graph_does_not_depend_on_the_other_new_ones(model):
    fitted = clone(model).fit(GRAPHS[:8])
    alone = fitted.transform(GRAPHS[8:10])
    in_company = fitted.transform([*GRAPHS[8:10], nx.complete_graph(40)])
    assert in_company[:2] == pytest.approx(alone)
    assert pickle.loads(pickle.dumps(fitted)).transform(GRAPHS[8:10]) == pytest.approx(alone)
    assert len(fitted.get_feature_names_out()) == alone.shape[1]
    assert clone(model).fit_transform(GRAPHS[:8]) == pytest.approx(fitted.transform(GRAPHS[:8]))


@pytest.mark.parametrize("name", ["DJS", "LSD", "laplacian-spectrum", "edges", "adjacency"])
def test_features_are_lined_up_as_a_metric_sees_them(name):
    other = GRAPHS[1] if name in ("edges", "adjacency") else nx.star_graph(5)
    a, b = DescriptorTransformer(name, jobs=0).fit_transform([GRAPHS[0], other])
    both_directions = 2 if name == "edges" else 1
    expected = ns.distance(GRAPHS[0], other, f"{name}/manhattan")
    assert both_directions * np.abs(a - b).sum() == pytest.approx(expected)


def test_the_default_distance_suits_the_training_graphs():
    rings = [ns.sample("ws", n=30, k=4, p=0.1, seed=seed) for seed in range(4)]
    assert DistanceTransformer().fit(rings).distance_ == "JAC"
    assert not ns.resolve_distances(DistanceTransformer().fit(GRAPHS).distance_)[0].aligned


@pytest.mark.parametrize("model", TRANSFORMERS)
def test_scikit_learns_checks_that_need_no_table_of_numbers(model):
    for check in (
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
        estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
        estimator_checks.check_mixin_order,
        estimator_checks.check_valid_tag_types,
        estimator_checks.check_transformers_unfitted,
    ):
        check(type(model).__name__, model)
    with pytest.raises(NotFittedError):
        clone(model).transform(GRAPHS)
