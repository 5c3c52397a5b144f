import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netspace as ns

MATRIX = np.array([[0, 3, -1, 0], [3, 0, 1, 0], [-1, 1, 0, 7], [0, 0, 7, 0]])


@pytest.mark.parametrize(
    ("options", "weights"),
    [
        ({"negative": "drop"}, [3, 1, 7]),
        ({"negative": "abs", "weights": "log"}, [2, 1, 1, 3]),
        ({"weights": "mean"}, [1, -1 / 3, 1 / 3, 7 / 3]),
        ({"threshold": 3, "weights": "max"}, [3 / 7, 1]),
        ({"density": 1 / 3, "unweighted": True}, [1, 1]),
        ({"density": 0.5, "negative": "abs", "ties": "keep"}, [3, 1, 1, 7]),
        ({"threshold": 5, "directed": True}, [7, 7]),
    ],
)
def test_overrides(options, weights):
    assert ns.prepare(MATRIX, **options).edge_weights == pytest.approx(weights)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"weights": "log"}, "`negative="),
        ({"weights": "cube"}, "`weights="),
        ({"density": 10}, "`density="),
        ({"density": 0.1, "threshold": 1}, "not both"),
    ],
)
def test_bad_overrides_name_the_keyword(options, cause):
    with pytest.raises(ns.InputError, match=cause):
        ns.prepare(MATRIX, **options)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.permutations(range(9)))
def test_a_tie_between_components_does_not_depend_on_labels(order):
    def degrees(labels):
        path_and_star = ns.Graph.from_edges(labels, [0, 1, 2, 4, 4, 4], [1, 2, 3, 5, 6, 7])
        return sorted(ns.prepare(path_and_star, largest_component=True).degrees)

    assert degrees(order) == degrees(range(9))
    assert len(degrees(order)) == 4


def counts():
    """Of 190 pairs, 10 weigh 3, 30 weigh 2 and 60 weigh 1."""
    sources, targets = (ends[:100] for ends in np.triu_indices(20, 1))
    return ns.Graph.from_edges(20, sources, targets, [3] * 10 + [2] * 30 + [1] * 60)


def test_a_density_among_ties_is_refused_with_those_within_reach():
    with pytest.raises(ns.InputError, match=r"within reach are 0\.0526 and 0\.211: .*`ties="):
        ns.prepare(counts(), density=0.1)
    kept = {
        ties: ns.prepare(counts(), density=0.1, ties=ties) for ties in ("keep", "drop", "random")
    }
    assert [graph.m for graph in kept.values()] == [40, 10, 19]
    assert sorted(kept["random"].weights) == [2] * 9 + [3] * 10
    assert ns.prepare(counts(), density=0.1, ties="random") == kept["random"]


@pytest.mark.parametrize(("wanted", "kept"), [(39, 40), (42, 40), (104, 100)])
def test_a_density_may_be_missed_by_a_twentieth(wanted, kept):
    assert ns.prepare(counts(), density=wanted / 190).m == kept


def test_a_density_out_of_reach_is_refused():
    with pytest.raises(ns.InputError, match=r"out of reach: all edges make 0\.526"):
        ns.prepare(counts(), density=0.8)
    with pytest.raises(ns.InputError, match="keeps no edge"):
        ns.prepare(counts(), density=0.001)
    assert ns.prepare(counts(), density=0.8, ties="keep").m == 100
