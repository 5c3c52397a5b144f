"""The conformance kit, on plugins with planted faults."""

import re
from pathlib import Path

import numpy as np
import pytest

import netspace as ns
from netspace.testing import check_distance, check_ensemble, run_checks

PLUGIN = """
import netspace as ns

@ns.descriptor("mine-size")
def size(graph):
    {body}

@ns.hookimpl
def netspace_distances():
    return [ns.Distance("mine", descriptor=size, metric="manhattan")]
"""


def planted(describe, metric="euclidean"):
    return ns.Distance("planted", descriptor=ns.descriptor("planted")(describe), metric=metric)


@pytest.mark.parametrize(
    ("distance", "check"),
    [
        (lambda g, h: max(0, g.size() - h.size()) + abs(len(g) - len(h)), "symmetry"),
        (planted(lambda graph: graph.degrees), "relabelling"),
        (planted(lambda graph: np.sort(graph.degrees) / np.float64(graph.m)), "empty graphs"),
        (planted(lambda graph: graph.m + np.random.default_rng().random(1) / 1e8), "determinism"),
        (lambda g, h: 1 + abs(g.size() - h.size()), "identity"),
        (lambda g, h: 0, "ordinary graphs"),
        (
            planted(
                lambda graph: np.sort(graph.degrees),
                ns.metric("total", broadcasts=True)(lambda a, b: np.abs(a - b).sum()),
            ),
            "many pairs at once",
        ),
    ],
)
def test_the_kit_catches_planted_faults_and_shows_the_graphs(distance, check):
    with pytest.raises(AssertionError, match=rf"(?m)^{check}: .*\n  g = ns.Graph.from_edges\("):
        check_distance(distance)


def test_the_kit_catches_ensembles_that_ignore_their_generator():
    unseeded = ns.ensemble("e")(lambda rng: np.random.default_rng().random((9, 9)) < 0.3)
    with pytest.raises(AssertionError, match="the seed decides"):
        check_ensemble(unseeded)
    with pytest.raises(AssertionError, match="samples vary"):
        check_ensemble(ns.ensemble("e")(lambda rng: np.random.default_rng(0).random((9, 9)) < 0.3))


def test_the_check_command(cli):
    Path("mine.py").write_text(PLUGIN.format(body="return graph.degrees"))
    ran = cli("plugins check mine --plugin mine.py")
    assert ran.status == 1
    assert "declare aligned=True" in ran.out
    assert cli("plugins check ws k=6").status == 0
    assert "did you mean 'ws'" in cli("plugins check wss").error


@pytest.mark.parametrize("body", ["1 / 0", "raise ns.Undefined('never')"])
def test_no_check_is_ok_without_a_value(monkeypatch, body):
    Path("mine.py").write_text(PLUGIN.format(body=body))
    monkeypatch.setenv("NETSPACE_PLUGINS", "mine.py")
    results = {verdict.check: verdict.result for verdict in run_checks("mine")}
    assert set(results.values()) == {"FAILED", "no value"}
    assert results["ordinary graphs"] == "FAILED"
    assert results["identity"] == results["symmetry"] == results["relabelling"] == "no value"


def test_an_ensemble_that_raises_is_shown_with_its_line():
    @ns.ensemble("e")
    def faulty(rng):
        return 1 / 0

    line = faulty.function.__code__.co_firstlineno + 2
    with pytest.raises(AssertionError, match=rf"ZeroDivisionError.*test_kit.py, line {line}"):
        check_ensemble(faulty)


def test_declared_attributes_are_given_and_follow_their_nodes():
    def coloured(describe):
        descriptor = ns.descriptor("coloured")(describe)
        return ns.Distance("c", descriptor=descriptor, metric="euclidean", attributes=["colour"])

    check_distance(
        coloured(lambda graph: np.sort(graph.attributes["colour"] * (1 + (graph.degrees > 2))))
    )
    by_position = coloured(lambda graph: graph.attributes["colour"])
    with pytest.raises(AssertionError, match=r"^relabelling") as failure:
        check_distance(by_position)
    g, h = (eval(code) for code in re.findall(r"  [gh] = (.*)", str(failure.value))[:2])
    assert f"d(g, h) = {ns.distance(g, h, by_position):.10g}," in str(failure.value)


@ns.descriptor("storable", keep=True)
def storable(graph):
    return np.sort(graph.degrees)


@ns.descriptor("unstorable", kind="own", needs=[storable], keep=True)
def unstorable(degrees):
    return {"largest": degrees.max()}


def test_keep_is_judged_by_what_the_store_reuses():
    check_distance(ns.Distance("d", descriptor=storable, metric="euclidean"))
    gap = ns.metric("gap", kinds=["own"])(lambda a, b: abs(a["largest"] - b["largest"]))
    with pytest.raises(AssertionError, match=r"^store round trip: .*unstorable.*reused 1 of 2"):
        check_distance(ns.Distance("d", descriptor=unstorable, metric=gap))
