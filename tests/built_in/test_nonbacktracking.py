"""The iteration for the non-backtracking spectrum, against LAPACK."""

import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import netspace as ns
from netspace_plugins.descriptors.nonbacktracking import iterating, solving

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


@pytest.fixture
def errors(monkeypatch):
    """The full comparison's own graphs and measures."""
    monkeypatch.syspath_prepend(BENCHMARKS)
    return SimpleNamespace(**runpy.run_path(str(BENCHMARKS / "spectrum_errors.py")))


def assert_agrees(row):
    assert row["eigenvalue"] < 1e-7
    assert row["NBD"] < 1e-8
    assert row["DNB"] == 0


def test_it_agrees_on_every_kind_of_graph(errors):
    rng = np.random.default_rng(0)
    graphs = [*errors.ensembles(120, rng), *errors.structured(120, rng)]
    rows = [row for _, graph in graphs if (row := errors.compare(graph))["iterated"]]
    assert sum(not row["fell back"] for row in rows) >= 10
    for row in rows:
        assert_agrees(row)


@pytest.mark.parametrize(("m", "alpha"), [(2, 1.4), (4, 1.5)])
def test_often_repeated_eigenvalues_need_no_fallback(errors, m, alpha):
    row = errors.compare(ns.sample("pa", n=300, m=m, alpha=alpha))
    assert row["iterated"]
    assert not row["fell back"]
    assert_agrees(row)


def test_a_defective_eigenvalue_falls_back(errors):
    """2√3 is an eigenvalue of this torus four times over, and each gives a double root."""
    torus = nx.convert_node_labels_to_integers(nx.grid_2d_graph(12, 12, periodic=True))
    torus.add_edge(0, 2)
    row = errors.compare(ns.as_graph(torus))
    assert row["fell back"]
    assert row["eigenvalue"] < 1e-15


@pytest.mark.parametrize(
    "spoil",
    [
        lambda roots: roots + 1e-6 * (roots == roots[roots.imag.argmax()]),
        lambda roots: roots + 1e-5 * (roots == roots[roots.real.argmax()]),
        lambda roots: np.where(abs(roots.imag) > roots.imag.max() - 1e-6, 1, roots),
        lambda roots: np.append(roots[1:], np.nan),
    ],
    ids=["one is off", "a real one is off", "a conjugate pair is missing", "one is no number"],
)
def test_the_checks_refuse_wrong_roots(monkeypatch, spoil):
    adjacency = ns.sample("gnp", n=60, p=0.2).dense()
    excess, solve = adjacency.sum(axis=1) - 1, iterating._eigenvalues
    assert iterating.checked_roots(adjacency, excess) is not None
    monkeypatch.setattr(iterating, "_eigenvalues", lambda *matrix: spoil(solve(*matrix)))
    assert iterating.checked_roots(adjacency, excess) is None


def test_values_are_the_same_to_the_bit_whatever_the_jobs_and_the_store():
    def sweep(distances, pairs, **running):
        grid = {"n": solving.ITERATED_SIZES.start, "k": 6, "p": 0.2}
        summary = ns.sweep("ws", **grid, distances=distances, pairs=pairs, **running)
        return summary[["distance", "mean", "sd"]].to_dict("records")

    with threadpool_limits(1):
        here = sweep("NBD,DNB", 2, jobs=0)
    sweep("DNB", 1, jobs=1, db="lab.db")
    assert sweep("NBD,DNB", 2, jobs=2, db="lab.db") == here


def test_a_small_comparison_does_not_start_numba():
    program = """
import sys
import netspace as ns
ns.compare(*(ns.sample("gnk", n=100, k=8, index=index) for index in (0, 1)), jobs=0)
sys.exit("numba" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
