"""A matrix that is filled in blocks has the values of its pairs."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st

import netspace as ns
from netspace import numerics
from netspace.common.outcomes import Outcomes
from netspace.engine import pairs
from netspace.engine.bulk import fills_blocks
from netspace.engine.pair_sets import PairGrid
from netspace_plugins.metrics import kruglov


def reweighted(graph, seed, spread):
    weights = 1 + spread * np.random.default_rng(seed).random(graph.m)
    return graph.with_edges(*graph.ends, weights)


RINGS = [ns.sample("ws", n=14, k=4, p=0.4, index=index) for index in range(12)]
SETS = {
    "plain": RINGS,
    "sparse and unlike": [ns.sample("gnk", n=60, k=1 + i / 2, index=i) for i in range(10)],
    "weighted": [reweighted(graph, seed, 3) for seed, graph in enumerate(RINGS)],
    # Two tight clusters far apart, which centring alone would not keep exact.
    "near-equal": [reweighted(RINGS[seed % 2], seed, 1e-5) for seed in range(12)],
    "mixed": [
        *RINGS[:6],
        RINGS[6].with_edges(*RINGS[6].ends, directed=True),
        ns.Graph.from_edges(14, [], []),
        ns.sample("gnp", n=14, p=1),
        ns.sample("gnp", n=9, p=0.5),
    ],
}


def alone(g, h, distance):
    try:
        return ns.distance(g, h, distance)
    except ns.Undefined:
        return np.nan


@pytest.mark.parametrize("distance", ns.resolve_distances("all"), ids=lambda bound: bound.label)
def test_a_matrix_has_the_values_of_its_pairs(distance):
    for name, graphs in SETS.items():
        if name == "near-equal" and not fills_blocks(distance):
            continue
        matrix = ns.pairwise(graphs, distance, undefined="empty", jobs=0).to_numpy()
        for row in (0, 7):
            expected = [alone(graphs[row], other, distance) for other in graphs]
            expected[row] *= 0
            assert matrix[row] == pytest.approx(expected, rel=1e-8, abs=1e-14, nan_ok=True), name


@pytest.mark.parametrize("distance", ["EMD", "WLD", "LPD", "DKS"])
def test_small_tiles_give_the_same_matrix(distance, monkeypatch, caplog):
    complete = SETS["mixed"][-2]
    awkward = [ns.Graph.from_edges(1, [], []), *SETS["mixed"], RINGS[0]]
    awkward += [reweighted(complete, seed, 3) for seed in (0, 1)]
    expected = ns.pairwise(awkward, distance, undefined="empty", jobs=0)
    monkeypatch.setattr(pairs, "_BLOCK_GRAPHS", 4)
    found = ns.pairwise(awkward, distance, undefined="empty", jobs=0)
    np.testing.assert_allclose(found, expected, atol=1e-9)
    assert found.equals(found.T)
    assert set(Counter(caplog.messages).values()) == {2}


def test_the_compiled_block_of_samples_has_the_values_of_its_pairs(monkeypatch):
    monkeypatch.setattr(kruglov, "_COMPILED_FROM", 0)
    rng = np.random.default_rng(0)
    samples = np.empty(5, dtype=object)
    for place, n in enumerate((2, 6, 6, 9, 14)):
        samples[place] = np.sort(rng.random((2, n - 1, n)))
    expected = [[kruglov.kruglov(a, b) for b in samples] for a in samples[1:]]
    assert kruglov.kruglov.block(samples[1:], samples) == pytest.approx(
        np.array(expected), abs=1e-15
    )


SOME_GRAPHS = st.lists(st.integers(0, 6), min_size=1, max_size=9).map(np.array)


@given(SOME_GRAPHS, SOME_GRAPHS, st.integers(1, 5))
def test_a_grid_asks_for_each_pair_once_and_fills_every_cell(rows, columns, side):
    def value(a, b):
        return 10.0 * np.minimum(a, b) + np.maximum(a, b)

    grid, asked = PairGrid(rows, columns, 1), []
    for slots in grid.tiles(grid.wanted[:, 0], side):
        outcomes = Outcomes.empty(len(slots), 1)
        outcomes.values[:, 0] = value(*grid.ends(slots).T)
        grid.keep(slots, grid.wanted[slots], outcomes)
        asked += outcomes.values[:, 0].tolist()
    expected = value(rows[:, None], columns)
    assert np.array_equal(grid.matrices()[0].values, expected)
    assert sorted(asked) == np.unique(expected).tolist()


def test_sets_that_overlap_store_each_pair_once():
    rows, columns = [RINGS[i] for i in (2, 0, 2, 1)], [RINGS[i] for i in (3, 1, 0, 1)]
    expected = [[ns.distance(g, h, "HAM") for h in columns] for g in rows]
    for computed, reused in ((8, 0), (0, 8)):
        with ns.Runner("lab.db", jobs=0) as runner:
            assert ns.pairwise(rows, "HAM", columns).to_numpy() == pytest.approx(np.array(expected))
        counts = runner.counts
        assert (counts["results_computed"], counts["results_reused"]) == (computed, reused)


def test_a_matrix_of_estimates_gives_the_noise_of_its_unequal_pairs(caplog):
    graphs = [ns.sample("ws", n=40, k=4, p=0.4, index=index) for index in range(3)]
    noises = [ns.distance(*pair, "LSD", approximate=True).noise for pair in combinations(graphs, 2)]
    ns.pairwise([*graphs, graphs[0]], "LSD", approximate=True, jobs=0)
    assert f"the median noise is {np.median(noises):.2g}, and" in caplog.text
    assert "of 3 pairs" in caplog.text


def test_matrices_that_memory_cannot_hold_are_refused_at_once(monkeypatch):
    monkeypatch.setattr("netspace.api.pairwise.total_memory", lambda: 2000)
    with pytest.raises(ns.InputError, match="fewer distances at a time"):
        ns.pairwise(RINGS, ["HAM", "JAC"])


def test_a_plugin_fills_blocks_and_leaves_cells_to_its_function():
    calls = []

    def block(a, b):
        calls.append(a.shape[0] * b.shape[0])
        differences = np.abs(a - b.T)
        return np.where(differences < 2, np.nan, differences)

    @ns.metric("apart", block=block)
    def apart(a, b):
        calls.append(1)
        return abs(a - b).item()

    edges = ns.descriptor("size")(lambda graph: np.array([graph.m]))
    graphs = [ns.sample("gnm", n=9, m=m) for m in range(20)]
    matrix = ns.pairwise(graphs, ns.Distance("d", descriptor=edges, metric=apart), jobs=0)
    assert np.array_equal(matrix, np.abs(np.subtract.outer(range(20), range(20))))
    assert calls.count(400) == 1
    assert 20 + 19 <= len(calls) - calls.index(400) - 1 < 80  # symmetry is checked before that


@given(st.integers(0, 10**6), st.sampled_from([0.01, 0.1, 1]), st.booleans())
def test_the_sums_agree_with_scipy(seed, density, sparse):
    rng = np.random.default_rng(seed)
    a, b = (rng.random((rows, 400)) * (rng.random((rows, 400)) < density) for rows in (5, 7))
    a[:, 0] = b[:, 0] = 1
    weights, cdist = 1 + rng.random(400), scipy.spatial.distance.cdist
    rows = (*(map(scipy.sparse.csr_array, (a, b)) if sparse else (a, b)), weights)
    for found, expected in (
        (numerics.squared_distances(*rows), cdist(a, b, "sqeuclidean", w=weights)),
        (numerics.absolute_distances(*rows), cdist(a, b, "cityblock", w=weights)),
        (numerics.jensen_shannon(*rows), cdist(a * weights, b * weights, "jensenshannon") ** 2),
    ):
        known = ~np.isnan(found)
        assert known[expected > 1e-3].all()
        assert found[known] == pytest.approx(expected[known], rel=1e-9)
