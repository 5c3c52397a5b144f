import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

import netspace as ns
from netspace.stats.geometry import MAX_IN_TRIANGLES, check_triangles

seeds = st.integers(0, 2**32)


def planar(count, seed=0):
    return squareform(pdist(np.random.default_rng(seed).normal(size=(count, 2))))


def arbitrary(count, seed=0):
    return squareform(np.random.default_rng(seed).random(count * (count - 1) // 2))


def named(matrix, names):
    return pd.DataFrame(matrix, index=names, columns=names)


def placed(found):
    return pdist(found.coordinates[["x", "y"]])


def stress_of(points, given):
    return np.linalg.norm(pdist(points) - squareform(given)) / np.linalg.norm(squareform(given))


@given(st.integers(2, 40), seeds, st.sampled_from([1e-9, 1, 1e9]))
def test_a_planted_plane_is_recovered(count, seed, unit):
    matrix = planar(count, seed) * unit
    found = ns.map_networks(matrix)
    assert found.stress < 1e-7
    assert placed(found) == pytest.approx(squareform(matrix), abs=1e-6 * unit)
    assert (found.triangles.violated, found.euclidean) == (0, True)


def test_a_large_planted_plane_is_recovered():
    found = ns.map_networks(planar(520))
    assert found.stress < 1e-7
    assert found.correlation == pytest.approx(1)


@given(st.integers(4, 15), seeds)
def test_the_reported_stress_is_that_of_the_points_and_a_minimum(count, seed):
    matrix = arbitrary(count, seed)
    found = ns.map_networks(matrix)
    points = found.coordinates.to_numpy()
    assert found.stress == pytest.approx(stress_of(points, matrix), abs=1e-9)
    assert found.correlation == pytest.approx(np.corrcoef(pdist(points), squareform(matrix))[0, 1])
    nudges = np.random.default_rng(seed).normal(scale=1e-2, size=(20, count, 2))
    assert min(stress_of(points + nudge, matrix) for nudge in nudges) > found.stress


@given(st.integers(3, 25), seeds)
def test_the_corrected_matrix_passes_the_euclidean_test_and_only_just(count, seed):
    matrix = arbitrary(count, seed) ** 3
    found = ns.map_networks(matrix, corrected=True)
    centring = np.eye(count) - 1 / count
    assert found.kappa == pytest.approx(
        np.linalg.eigvalsh(centring @ matrix @ centring)[-1], abs=1e-9
    )
    assert ns.map_networks(found.matrix).euclidean
    short = matrix + 0.99 * found.kappa * (1 - np.eye(count))
    assert ns.map_networks(short).euclidean == found.euclidean


@given(st.integers(2, 12), seeds)
def test_violated_triangles_are_counted_once_each(count, seed):
    matrix = arbitrary(count, seed)
    triples = itertools.combinations(range(count), 3)
    sides = [sorted([matrix[i, j], matrix[j, k], matrix[i, k]]) for i, j, k in triples]
    found = check_triangles(matrix)
    assert (found.checked, found.violated) == (len(sides), sum(c > a + b for a, b, c in sides))


def test_the_euclidean_test_does_not_imply_the_triangle_inequality():
    found = ns.map_networks([[0, 1, 4], [1, 0, 1], [4, 1, 0]])
    assert (found.euclidean, found.triangles.violated) == (True, 1)


def test_points_on_a_line_violate_no_triangle_by_rounding():
    assert check_triangles(squareform(pdist(np.arange(30)[:, None] * 0.1))).violated == 0


def test_a_sample_of_triangles_is_called_one():
    found = check_triangles(arbitrary(MAX_IN_TRIANGLES + 1))
    assert "drawn at random" in str(found)
    assert found.violated / found.checked == pytest.approx(1 / 2, abs=0.01)  # for uniform sides


@pytest.mark.parametrize("linkage", ["average", "complete", "single"])
def test_planted_clusters_are_found_and_stand_together(linkage):
    groups = np.arange(30) % 3
    points = 20 * np.eye(3)[groups] + np.random.default_rng(0).normal(size=(30, 3))
    found = ns.map_networks(squareform(pdist(points)), clusters=3, linkage=linkage)
    assert found.coordinates["cluster"].tolist() == list(groups + 1)
    assert np.count_nonzero(np.diff(groups[found.order])) == 2


def test_clusters_range_from_one_to_all_and_never_part_equal_graphs():
    def cut(matrix, clusters):
        return ns.map_networks(matrix, clusters=clusters).coordinates["cluster"].tolist()

    assert cut(planar(4), 1) == [1, 1, 1, 1]
    assert cut(planar(4), 4) == [1, 2, 3, 4]
    assert cut([[0, 0, 1], [0, 0, 1], [1, 1, 0]], 3) == [1, 1, 2]


@pytest.mark.parametrize("count", [2, 5, 210])
@pytest.mark.parametrize("distance", [0, 1])
def test_equal_distances_give_a_map(count, distance):
    found = ns.map_networks(distance * (1 - np.eye(count)))
    assert np.isnan(found.correlation)
    assert (placed(found) > 1e-3).all() if distance else not placed(found).any()


def test_classes_go_by_name_or_in_order():
    matrix = named(planar(3), ["a", "b", "c"])
    by_name = {"c": "z", "a": "x", "b": "y", "dropped": "w"}
    for classes in (by_name, pd.Series(by_name), ["x", "y", "z"]):
        assert list(ns.map_networks(matrix, classes=classes).coordinates["class"]) == list("xyz")


@pytest.mark.parametrize("analysis", [ns.map_networks, ns.find_period])
@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (np.zeros((2, 3)), "square"),
        ([1, 2, 3], "square"),
        ([], "square"),
        ([["a", "b"], ["c", "d"]], "only numbers"),
        ([[0, -1], [-1, 0]], "negative"),
        ([[0, np.inf], [np.inf, 0]], "not finite"),
        ([[0, 1], [2, 0]], "from 1 to 0, 2, differs"),
        ([[1, 0.5], [0.5, 1]], "similarities"),
        (pd.DataFrame(planar(2), ["a", "b"], ["b", "a"]), "same order"),
        (named([[0, 1, np.nan], [1, 0, 1], [np.nan, 1, 0]], list("abc")), "At fault: c"),
    ],
)
def test_what_is_no_distance_matrix_is_refused(analysis, matrix, cause):
    with pytest.raises(ns.InputError, match=cause):
        analysis(matrix)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"clusters": 0}, "from 1 to 3"),
        ({"clusters": 4}, "from 1 to 3"),
        ({"linkage": "averag"}, "did you mean 'average'"),
        ({"classes": [1]}, "1 classes for 3"),
        ({"classes": {0: 1, 1: 1}}, "no class is given for 2"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(ns.InputError, match=cause):
        ns.map_networks(planar(3), **options)


def test_the_given_matrix_is_left_alone():
    matrix = arbitrary(6)
    ns.map_networks(matrix, corrected=True)
    assert (matrix == arbitrary(6)).all()


def test_the_figure_orders_the_heat_map_and_names_points_without_overlap():
    names = [f"network {i}" for i in range(25)]
    found = ns.map_networks(named(planar(25), names))
    _, heat, plane, fit = _panels(found.plot())
    ordered = found.matrix.iloc[found.order, found.order]
    assert np.allclose(heat.images[0].get_array(), ordered)
    assert [it.get_text() for it in heat.get_yticklabels()] == list(ordered.index)
    assert [it.get_text() for it in plane.texts] == names
    boxes = [it.get_window_extent() for it in plane.texts]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert len(fit.collections[0].get_offsets()) == 25 * 24 // 2


def _panels(figure):
    left, right = figure.subfigs
    return [*left.axes[:2], *right.axes[:2]]


def test_a_long_chain_of_equal_graphs_is_drawn_and_coloured_by_class():
    classes = np.arange(1100) % 2
    figure = ns.map_networks(np.zeros((1100, 1100)), classes=list(classes)).plot("map.png")
    tree, _, plane, _ = _panels(figure)
    assert len(tree.collections[0].get_segments()) == 1099
    assert [it.get_text() for it in plane.get_legend().get_texts()] == ["0", "1"]
