"""Options and parameters, and those that are lists."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import netspace as ns
from netspace.plugins.options import Option

MATRIX = [[0.5, 0.1], [0.1, 0.5]]


@pytest.mark.parametrize(
    ("kind", "expected", "spellings", "refused"),
    [
        (int, 1000, [1000, "1000", "1e3", 1000.0, np.int32(1000)], [1.5, True, "x", None, [1]]),
        (int, 10**18 + 1, [10**18 + 1, str(10**18 + 1)], ["inf"]),
        (float, 0.3, [0.1 + 0.2, "0.30", np.float64(0.3)], [np.nan, "inf", True, 10**400]),
        (float, 1.0, [1, "1"], [""]),
        (bool, True, [True, "Yes", 1, np.True_], ["on", 2]),
        (str, "3", ["3", 3], []),
    ],
)
def test_every_spelling_gives_one_value(kind, expected, spellings, refused):
    option = Option("x", kind)
    assert {repr(option.coerce(given)) for given in spellings} == {repr(expected)}
    for given in refused:
        with pytest.raises(ns.InputError, match="is not allowed: x must be"):
            option.coerce(given)


def test_well_typed_values_do_not_import_pydantic():
    script = """
import sys, netspace as ns
g = ns.sample("sbm", sizes=[4, 4], probabilities=[[1, 0.5], [0.5, 1]])
h = ns.sample("gnp", n=8, p=1)
ns.distance(g, h, "QJS", beta=0.5, q=1, max_nodes=100)
ns.compare(g, h, "JAC,POR", jobs=0)
sys.exit("pydantic" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        *((one, ["[4,6]"]) for one in ([4, 6], (4.0, 6), np.array([4, 6]), " [4, 6]", "4,6")),
        *((two, ["[4,6]", "[5,5]"]) for two in ([[4, 6], [5, 5]], "[[4,6],[5,5]]", "[4,6],[5,5]")),
    ],
)
def test_a_list_is_one_value_and_a_list_of_lists_is_a_grid(sizes, expected):
    plan = ns.SweepPlan("sbm", sizes=sizes, probabilities="[[.5,.1],[.1,.50]]")
    assert [point.values["sizes"] for point in plan.points] == expected
    assert (
        plan.points[0].key == ns.SweepPlan("sbm", sizes=[4, 6], probabilities=MATRIX).points[0].key
    )


@pytest.mark.parametrize("sizes", [4, [], [4, 0], [4, 1.5], [4, True], "[4,6", "[4,x]", {4, 6}])
def test_a_bad_list_is_refused(sizes):
    with pytest.raises(ns.InputError, match="sizes must be a list, with each entry an integer"):
        ns.sample("sbm", sizes=sizes, probabilities=MATRIX)


def test_lists_pass_through_a_sweep_a_store_and_its_filters(cli):
    line = "sweep sbm sizes=[4,6],[5,5] probabilities=[[.5,.1],[.1,.5]] -d JAC --pairs 3 -j 0"
    assert cli(f"{line} --format csv --plot a.png").table.sizes.tolist() == ["[4,6]", "[5,5]"]
    again = ns.sweep(
        "sbm",
        sizes=[5, 5],
        probabilities=MATRIX,
        distances="JAC",
        pairs=3,
        db="netspace.db",
        jobs=0,
    )
    assert again.attrs["reuse"]["results_reused"] == 3
    assert cli("results sbm sizes=[4,6] --format csv").table.sizes.tolist() == ["[4,6]"]
    with ns.Store("netspace.db") as store:
        assert len(store.results(sizes=[[4, 6], [5, 5]], probabilities=np.array(MATRIX))) == 2
        assert len(store.results(sizes=[6, 4])) == 0
        g, _ = store.graphs("sbm", pair=0, sizes=[5, 5])
    assert g == ns.sample("sbm", sizes=[5, 5], probabilities=MATRIX)


def test_between_takes_lists_with_spaces():
    blocks = f"sbm sizes=[[4, 6], [5, 5]] probabilities={MATRIX}"
    table = ns.between("gnp n=10 p=0.3", blocks, "DJS", samples=4, permutations=9, jobs=0)
    assert table.sizes.tolist() == ["[4,6]", "[5,5]"]
    assert ns.plot_between(table).axes


HALVES = """
import netspace as ns

@ns.ensemble("halves")
def halves(rng, *, sizes: list[int], p: float):
    return ns.sample("sbm", sizes=sizes, probabilities=[[p, 0], [0, p]], seed=rng.integers(999))

@ns.hookimpl
def netspace_ensembles():
    return [halves]
"""


def test_a_study_draws_a_curve_for_each_list(monkeypatch):
    Path("halves.py").write_text(HALVES)
    monkeypatch.setenv("NETSPACE_PLUGINS", "halves.py")
    Path("a.toml").write_text(
        '[[sweep]]\nensemble = "halves"\nsizes = [[4, 6], [5, 5]]\np = [0.3, 0.6]\n'
    )
    study = ns.Study.read("a.toml", distances="HAM", pairs=3)
    legend = study.plot(study.run(jobs=0)).legends[0].get_texts()
    assert [text.get_text() for text in legend[:2]] == ["sizes=[4,6]", "sizes=[5,5]"]


def test_a_distance_may_have_a_list_as_an_option():
    @ns.descriptor("moments")
    def moments(graph, *, powers: list[int] = [1], scale: float = 1):  # noqa: B006
        return scale * np.array([(graph.degrees**power).sum() for power in powers])

    distance = ns.Distance("moments", descriptor=moments, metric="manhattan")
    triangle, empty = (ns.sample("gnp", n=3, p=p) for p in (1, 0))
    assert ns.distance(triangle, empty, distance) == 6
    assert ns.distance(triangle, empty, distance, powers=np.array([1, 2]), scale=2) == 36
