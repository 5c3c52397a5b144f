import copy
import pickle

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st

import netspace as ns
from netspace.graph.packing import pack_descriptor, pack_graph, unpack_descriptor, unpack_graph
from support import graphs

ANY_GRAPH = graphs() | graphs(weighted=True) | graphs(weighted=True, directed=True)


@given(ANY_GRAPH, st.data())
def test_round_trips(graph, data):
    labels = st.lists(
        st.text(max_size=3) | st.integers(), min_size=graph.n, max_size=graph.n, unique_by=str
    )
    named = ns.Graph.from_edges(
        data.draw(labels), *graph.ends, graph.weights, directed=graph.directed
    )
    for original in (graph, named):
        assert ns.as_graph(original.to_networkx()) == original
        assert ns.as_graph(original.to_igraph()) == original
        assert unpack_graph(pack_graph(original).data) == original
        assert pickle.loads(pickle.dumps(original)) == original
    assert (graph.sparse.toarray() == graph.dense()).all()
    for matrix in (graph.dense(), graph.sparse):
        assert ns.from_matrix(matrix, directed=graph.directed) == graph
        assert graph.directed or ns.as_graph(matrix) == graph


def test_a_label_is_its_text():
    forms = [[7, 10, 2], ["7", "10", "2"], [7.0, np.int32(10), "2"], np.array([7, 10, 2], np.uint8)]
    assert len({ns.Graph.from_edges(labels, [0], [1]) for labels in forms}) == 1
    assert ns.Graph.from_edges(["007", "7"], [0], [1]).labels.tolist() == ["007", "7"]
    mixed = ns.Graph.from_edges([10, 2, "NA"], [0], [1])
    assert mixed.on_nodes([2, 10]) == ns.Graph.from_edges([2, 10], [0], [1])
    with pytest.raises(ns.InputError, match="two nodes have the label '7'"):
        ns.as_graph(nx.Graph([(7, "7")]))


def test_repeats_loops_and_zeros():
    rows = [0, 0, 1, 1, 2, 2, 3], [1, 1, 0, 2, 1, 2, 0]
    graph = ns.Graph.from_edges(4, *rows, [1, 2, 5, 6, 0, 9, 0])
    assert (graph.weights.tolist(), graph.loops, graph.n) == ([4, 6], 1, 4)
    assert not ns.Graph.from_edges(4, *rows).weighted
    assert not ns.as_graph(nx.MultiGraph([(0, 1), (0, 1)])).weighted
    twice = nx.MultiGraph([(0, 1, {"weight": 2}), (1, 0, {"weight": 3})])
    assert ns.as_graph(twice).weights.tolist() == [5]
    assert ns.Graph.from_edges(2, [0], [1], [1.0]) == ns.Graph.from_edges(2, [1], [0])


def test_matrices():
    rounded = np.corrcoef(np.random.default_rng(0).random((5, 9))) + 1e-17 * np.tri(5)
    assert not ns.as_graph(rounded).directed
    assert ns.as_graph(np.roll(np.eye(3), 1, axis=0)).directed
    frame = pd.DataFrame([[2, 0], [0, 2]], index=["a", "b"], columns=["b", "a"])
    assert ns.as_graph(frame) == ns.Graph.from_edges(["a", "b"], [0], [1], [2])


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.ones((2, 3)), "square"),
        (np.array([[0, np.nan, 1], [1, 0, 1], [1, 1, 0]]), "missing or infinite"),
        (np.array([[0, 1j], [1, 0]]), "real numbers"),
        (nx.Graph([(0, 1, {"weight": "heavy"})]), "real numbers"),
        ({1: 2}, "a dict is not a graph"),
    ],
)
def test_bad_graphs(source, cause):
    with pytest.raises(ns.InputError, match=cause):
        ns.as_graph(source)


def test_users_objects_are_not_changed():
    graph = nx.karate_club_graph()
    graph.add_edge(3, 3)
    matrix = nx.to_numpy_array(graph)
    sparse = scipy.sparse.coo_array(([1, 2, 0, 4], ([0, 0, 1, 2], [1, 1, 2, 0])), shape=(3, 3))
    labels = np.array([3, 1, 2])
    objects = graph, matrix, sparse, igraph.Graph.Famous("Zachary")
    before = copy.deepcopy(objects)
    for each in (*objects, ns.Graph.from_edges(labels, [0], [1])):
        ns.compare(each, each, "all", jobs=0)
    assert nx.utils.graphs_equal(graph, before[0])
    assert (matrix == before[1]).all()
    assert matrix.flags.writeable
    assert labels.flags.writeable
    assert sparse.data.tolist() == [1, 2, 0, 4]
    assert objects[3].vs.attributes() == before[3].vs.attributes()


def test_descriptors_are_sealed_and_never_pickled():
    value = (np.arange(3), np.array([1j]))
    data = pack_descriptor(value, b"here")
    assert [array.tolist() for array in unpack_descriptor(data, b"here")] == [[0, 1, 2], [1j]]
    assert unpack_descriptor(data, b"there") is None
    assert unpack_descriptor(data[:-1], b"here") is None
    assert pack_descriptor(np.array([{}]), b"here") is None


@pytest.mark.parametrize("n", [1, 2, 33, 64, 65])
def test_components_are_numbered_by_their_first_node(n):
    for graph in (nx.path_graph(n), nx.gnp_random_graph(n, 0.02, seed=n, directed=True)):
        parts = sorted(nx.connected_components(graph.to_undirected()), key=min)
        expected = [next(i for i, it in enumerate(parts) if node in it) for node in range(n)]
        assert ns.as_graph(graph).components.tolist() == expected
