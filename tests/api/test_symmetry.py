from pathlib import Path

import networkx as nx
import pytest

import netspace as ns

PATHS = {f"path {n}": nx.path_graph(n) for n in range(12, 3, -1)}


def ratio(g, h):
    return len(g) / len(h)


def difference(g, h):
    return len(g) - len(h)


def tiny(g, h):
    return 1e-9 * ratio(g, h)


def only_downward(g, h):
    if len(g) < len(h):
        raise ns.Undefined("the first is the smaller")
    return difference(g, h)


@pytest.mark.parametrize("function", [ratio, difference, tiny, only_downward])
def test_an_asymmetric_function_is_refused_wherever_pairs_are_mirrored(function):
    graphs = list(PATHS.values())
    calls = [
        lambda: ns.pairwise(graphs, function, jobs=0),
        lambda: ns.pairwise(graphs, ["DJS", function], others=graphs[:2], jobs=0),
        lambda: ns.between(graphs[:4], graphs[4:], function, jobs=0),
    ]
    for call in calls:
        with pytest.raises(ns.InputError, match=f"{function.__name__} is not symmetric"):
            call()


PLUGIN = """
import netspace as ns

@ns.metric("ratio", kinds=["graph"])
def ratio(a, b):
    return a.n / b.n

@ns.hookimpl
def netspace_distances():
    return [ns.Distance("ratio", descriptor="graph", metric=ratio, cost="linear")]
"""


def test_an_asymmetric_plugin_never_reaches_a_store(monkeypatch):
    Path("ratio.py").write_text(PLUGIN)
    monkeypatch.setenv("NETSPACE_PLUGINS", "ratio.py")
    graphs = {"short": nx.path_graph(4), "long": nx.path_graph(8)}
    assert ns.compare(*graphs.values(), "ratio", jobs=0)["value"][0] == 0.5
    for function in (ns.compare, ns.against_null):
        with pytest.raises(ns.InputError, match="ratio is not symmetric"):
            function(*graphs.values(), distances="ratio", db="lab.db", jobs=0)
    with pytest.raises(ns.InputError, match=r"short to long it is 0\.5, and the other way it is 2"):
        ns.pairwise(graphs, "ratio", db="lab.db", jobs=1)


def test_rounding_is_not_asymmetry_and_the_check_is_short():
    calls = []

    def gap(g, h):
        calls.append(1)
        return abs(len(g) - len(h)) * (1 + 1e-12 * len(g))

    assert ns.pairwise(PATHS, gap, jobs=0).loc["path 4", "path 9"] == pytest.approx(5)
    assert len(calls) == 45 + 20
