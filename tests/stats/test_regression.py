"""The fast routes of the permutation tests, against the same tests done the slow way."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from cohorts import SOURCES, TARGETS, noise
from netspace.stats import regression
from netspace.stats.design import Design, Term
from netspace.stats.edges import EdgeModel
from netspace.stats.significance import batch_sizes, shuffles, unwatched

ENDS = np.column_stack([SOURCES, TARGETS])


def unbalanced():
    group = Term("group", np.repeat([0, 1, 2], [4, 6, 10]), ("a", "b", "c"))
    return Design((group, Term("sex", np.arange(20) % 3 // 2, ("f", "m"))))


def hat(*columns):
    matrix = np.column_stack([np.ones(len(columns[0])), *columns])
    return matrix @ np.linalg.pinv(matrix)


def refitted(values, design, permutations):
    """Each permutation's residuals from the whole model, and the term's fitted values."""
    group, sex = design.terms
    whole, reduced = hat(group.columns, sex.columns), hat(sex.columns)
    draws = design.model(group).draws("permute", permutations, 0, 1, unwatched)
    orders = np.concatenate([orders for orders, _ in draws])
    moved = (values - reduced @ values)[np.argsort(orders)]
    return moved - whole @ moved, (whole - reduced) @ moved, whole, reduced


def test_every_permutation_has_the_statistics_of_a_refitted_model():
    design, values = unbalanced(), noise(20)
    residuals, fitted, whole, reduced = refitted(values, design, 30)
    term, by_graph = (fitted**2).sum(axis=(1, 2)), (residuals**2).sum(axis=2)
    welch = by_graph @ ((whole - reduced).diagonal() / (1 - whole.diagonal())) * 16 / 2

    products = regression.inner_products(squareform(pdist(values)))
    found = regression.fit_terms(products, design, design.terms, 30, 0)["group"].statistics
    assert found[0] == pytest.approx(term / (term + by_graph.sum(axis=1)))
    assert found[1] == pytest.approx(term / (term + welch))


def test_edges_have_the_p_values_of_a_refitted_model():
    design, values = unbalanced(), noise(20) * np.repeat([0.5, 1], 10)[:, None]
    residuals, fitted, *_ = refitted(values, design, 99)
    f = (fitted**2).sum(axis=1) / 2 / ((residuals**2).sum(axis=1) / 16)

    model = EdgeModel(values, design, 99, 0)
    alone, adjusted = model.edge_p_values()
    assert model.f == pytest.approx(f[0])
    assert alone == pytest.approx((f >= f[0]).mean(axis=0))
    assert adjusted == pytest.approx((f.max(axis=1)[:, None] >= f[0]).mean(axis=0))


def test_a_small_noisy_group_is_not_taken_for_a_shifted_one():
    group = Term("group", np.repeat([0, 1], [8, 32]), ("a", "b"))
    design, alarms = Design((group,)), []
    for seed in range(40):
        values = noise(40, seed) * np.repeat([2.5, 1], [8, 32])[:, None]
        products = regression.inner_products(squareform(pdist(values)))
        test = regression.fit_terms(products, design, [group], 39, seed)["group"]
        (plain, *others), _ = regression.term_p_values([test])
        edges = EdgeModel(values, design, 39, seed)
        adjusted = edges.edge_p_values()[1], edges.node_tests(ENDS)[3][1]
        adjusted += (edges.subnetworks(ENDS, 3)[1],)
        alarms.append([plain[0], np.max(others), *(p.min(initial=1) for p in adjusted)])
    plain, *guarded = (np.array(alarms) <= 0.05).mean(axis=0)
    assert plain > 0.9
    assert max(guarded) <= 0.15


def test_shuffles_stay_in_their_blocks_and_reach_every_order():
    blocks = np.array([2, 0, 2, 1, 0, 2])
    orders = shuffles(blocks, 300, np.random.default_rng(0))
    assert (blocks[orders] == blocks).all()
    assert (np.sort(orders) == np.arange(6)).all()
    assert len(np.unique(orders, axis=0)) == 2 * 6


def test_batches_are_small_and_add_up():
    done = []
    sizes = list(batch_sizes(1000, 30_000, done.append))
    assert done == sizes
    assert (sum(sizes), max(sizes)) == (1000, 34)
