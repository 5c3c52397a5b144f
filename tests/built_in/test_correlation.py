import networkx as nx
import numpy as np
import pytest

import netspace as ns


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("unit", [None, 1, 1e-200, 1e200])
@pytest.mark.parametrize("density", [0.3, 1])
def test_it_is_pearsons_over_all_node_pairs(directed, unit, density):
    rng = np.random.default_rng(0)
    matrices = rng.normal(size=(40, 9, 9)) * (rng.random((40, 9, 9)) < density)
    if not directed:
        matrices = np.triu(matrices) + np.triu(matrices).transpose(0, 2, 1)
    if unit is None:
        matrices = (matrices > 0).astype(float)
    expected = 1 - np.corrcoef(matrices[:, ~np.eye(9, dtype=bool)])
    graphs = list(matrices * (unit or 1))
    np.testing.assert_allclose(ns.pairwise(graphs, "COR", jobs=0), expected, atol=1e-12)
    assert ns.distance(*graphs[:2], "COR") == pytest.approx(expected[0, 1])


@pytest.mark.parametrize("weight", [0, 1, 0.3])
def test_a_constant_graph_has_no_correlation(weight):
    with pytest.raises(ns.Undefined, match="same weight on every pair"):
        ns.distance(np.full((5, 5), weight), nx.path_graph(5), "COR")
