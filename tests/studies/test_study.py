import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import netspace as ns
from netspace.studies.formulas import formula_value

STUDY = """\
title = "Tiny"
distances = ["HAM", "JAC"]
marks = [0.5]

[[sweep]]
ensemble = "gnp"
n = 12
p = "lin:0.1:0.9:3"
pairs = 4
full = { n = 16 }
closed_forms = { hamming = "2 * p * (1 - p)" }
"""
OVERLAY = '[[sweep.overlay]]\nstatistic = "clustering"\nrelative_to = 1\n'


@pytest.fixture
def write(tmp_path):
    def to_file(text=STUDY, name="tiny.toml", encoding="utf-8"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return to_file


def grid(part, axis):
    return [point.values[axis] for point in part.plan.points]


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


@pytest.mark.parametrize(
    ("figure", "ensembles", "fixed", "axis", "values"),
    [
        (1, ["gnp", "rgg"], {"n": 500}, "p", np.arange(0.02, 1, 0.04)),
        (2, ["gnk"], {"n": 500}, "k", np.geomspace(1e-4, 499, 100)),
        (3, ["ws"], {"n": 500, "k": 8}, "p", np.geomspace(1e-4, 1, 100)),
        (4, ["scm"], {"n": 1000, "k": 12}, "gamma", np.arange(2.01, 6.02, 0.05)),
        (5, ["pa"], {"n": 500, "m": 2}, "alpha", np.arange(-5, 5.01, 0.05)),
        (6, ["gnp", "gnk"], {}, "n", np.geomspace(31, 2000, 21).round()),
    ],
)
def test_full_is_the_papers_table_ii(figure, ensembles, fixed, axis, values):
    study = ns.Study.read(figure, full=True)
    assert (study.name, study.axis) == (f"figure-{figure}-full", axis)
    assert [part.plan.points[0].ensemble.name for part in study.parts] == ensembles
    for part in study.parts:
        assert grid(part, axis) == pytest.approx(values, abs=1e-9)
        assert fixed.items() <= part.plan.points[0].values.items()
        assert (part.plan.pairs, part.plan.design.name) == (1000, "independent")
        assert len(part.plan.distances) == 20


def test_figure_1_meets_its_closed_forms():
    study = ns.Study.read(1, distances="JAC,HAM,FRO", pairs=40)
    table = study.run(jobs=0)
    gnp = table[table.ensemble == "gnp"]
    assert gnp["mean"].tolist() == pytest.approx(gnp.closed_form.tolist(), rel=0.06)
    assert {"gnp", "rgg", "closed form"} <= set(legend(study.plot(table)))


@pytest.mark.parametrize(("figure", "marks"), [(2, [1, 2]), (4, [3])])
def test_transitions_are_marked(figure, marks):
    study = ns.Study.read(figure, distances="HAM", pairs=10)
    (axes,) = study.plot(study.run(jobs=0)).axes
    assert [it.get_xdata()[0] for it in axes.lines if it.get_linestyle() == ":"] == marks


def test_figure_3_has_the_small_world_curves():
    study = ns.Study.read(3, distances="HAM", pairs=10)
    table = study.run(jobs=0)
    length, clustering = table["overlay L/L₀"], table["overlay C/C₀"]
    sparse = table.p <= 0.1
    # A triangle survives if its three edges do, and any other closes by chance, with odds k/n.
    whole, lattice = (1 - table.p[sparse]) ** 3, 9 / 14
    expected = whole + (1 - whole) * (table.k / table.n)[sparse] / lattice
    assert clustering[sparse].tolist() == pytest.approx(expected.tolist(), abs=0.015)
    assert length.iloc[0] > 0.98
    assert length[table.p == 0.1].item() < 0.5
    _, behind = study.plot(table).axes
    assert [it.get_ydata().tolist() for it in behind.lines] == [[*length], [*clustering]]


def test_figure_6_names_each_curve_by_its_own_parameter():
    study = ns.Study.read(6, distances="HAM", pairs=10)
    table = study.run(jobs=0)
    assert list(table.columns[:5]) == ["ensemble", "n", "p", "k", "distance"]
    assert legend(study.plot(table))[:2] == ["gnp p=0.1", "gnk k=6"]


def test_a_study_gives_what_the_sweep_gives(write):
    table = ns.Study.read(write(), full=True, seed=3).run(jobs=0)
    swept = ns.sweep("gnp", n=16, p=[0.1, 0.5, 0.9], pairs=4, seed=3, distances="HAM,JAC", jobs=0)
    pd.testing.assert_frame_equal(table.drop(columns="closed_form"), swept)
    assert table.closed_form[::2].tolist() == pytest.approx([0.18, 0.5, 0.18])
    assert table.closed_form[1::2].isna().all()


def test_the_manuals_example_runs(write):
    page = (Path(__file__).parents[2] / "docs/guides/studies.md").read_text(encoding="utf-8")
    study = ns.Study.read(write(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]))
    assert {"closed form", "p = 0.1", "C/C₀ (right axis)"} <= set(
        legend(study.plot(study.run(jobs=0)))
    )


def test_a_graph_is_found_beside_its_study(write):
    write("1 2\n2 3\n3 4\n4 5\n", "lab/path.txt")
    text = '[[sweep]]\nensemble = "rewire"\ngraph = "path.txt"\nshare = [0, 1]\n'
    (part,) = ns.Study.read(write(text, "lab/mine.toml")).parts
    assert part.plan.points[0].original.m == 4


def test_a_bom_and_crlf_change_nothing(write):
    plain = ns.Study.read(write()).run(jobs=0)
    windows = ns.Study.read(write(STUDY.replace("\n", "\r\n"), encoding="utf-8-sig")).run(jobs=0)
    pd.testing.assert_frame_equal(plain, windows)


def test_another_encoding_is_named(write):
    with pytest.raises(ns.InputError, match="not UTF-8"):
        ns.Study.read(write(encoding="utf-16"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("title", "titel", "did you mean 'title'"),
        ("[[sweep]]", "[[sweeps]]", "did you mean 'sweep'"),
        ("pairs = 4", "pair = 4", "sweep 1: unknown key 'pair': did you mean 'pairs'"),
        ("pairs = 4", "pairs = 0", "pairs must be"),
        ("pairs = 4", "pairs = true", "pairs must be a number"),
        ("pairs = 4", 'design = "poled"', "did you mean 'pooled'"),
        ("ensemble", "ensemlbe", "ensemble is missing"),
        ('"gnp"', '"gnpp"', "did you mean 'gnp'"),
        ('"JAC"', '"JAK"', "did you mean 'JAC'"),
        ('"JAC"', "3", "distances must be"),
        ("n = 12", "", "gnp needs n="),
        ("n = 12", "n = { 12 = 1 }", "n must be a value"),
        ("n = 12", "n = 12 12", r"not valid TOML.*line 7"),
        ("n = 16", "pairs = []", "under full: pairs must be a number"),
        (STUDY, STUDY + OVERLAY.replace("relative_to", "relative"), "did you mean 'relative_to'"),
        (STUDY, STUDY + OVERLAY.replace("relative_to = 1", ""), "relative_to is missing"),
        ('"2 * p * (1 - p)"', "2", "closed_forms: hamming must be text"),
        ("n = 16", "nn = 16", "under full: unknown key 'nn'"),
        ("0.9:3", "1.5:3", "p=1.5 is not allowed"),
        ('"lin:0.1:0.9:3"', "0.5", "no number varies"),
        ("[0.5]", '["half"]', "marks must be"),
        ("[0.5]", "[nan]", "marks must be"),
        ("marks = [0.5]", 'axis = "n"', "n is the figure's axis"),
        ("marks = [0.5]", 'axis = "q"', "unknown axis"),
        ('n = 12\np = "lin:0.1:0.9:3"', 'n = "lin:9:39:31"\np = "lin:0:1:32"', "31 curves"),
        ("hamming =", "haming =", "did you mean 'hamming'"),
        ("2 * p", "2 * q", "closed_forms: unknown parameter 'q'"),
        (STUDY, "", r"no \[\[sweep\]\]"),
        (STUDY, STUDY + OVERLAY * 2, "same label"),
        (STUDY, STUDY + OVERLAY.replace("clustering", "cluster"), "did you mean 'clustering'"),
        (STUDY, STUDY + OVERLAY.replace("= 1", "= 2"), "overlay: gnp: p=2 is not allowed"),
        (STUDY, STUDY.replace("12", "[9, 12]") + OVERLAY, "only p may vary"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_fault_is_named_on_reading(write, old, new, message):
    with pytest.raises(ns.InputError, match=rf"tiny\.toml: .*{message}"):
        ns.Study.read(write(STUDY.replace(old, new)))


def test_formulas_are_arithmetic():
    assert formula_value(" -n ** 2 / sqrt(4) + log(exp(p))", {"n": 3, "p": 0.5}) == -4
    assert np.isnan(formula_value("1 / p", {"p": 0}))
    assert np.isnan(formula_value("9 ** 9 ** 9", {}))


@pytest.mark.parametrize(
    "formula",
    ["open('made', 'w')", "p.real", "[p][0]", "p ^ 2", "'1'", "sqrt(p, p)", "", "-" * 9999 + "1"],
    ids=lambda text: text[:20],
)
def test_formulas_are_never_code(formula, tmp_path):
    with pytest.raises(ns.InputError, match="is not a formula"):
        formula_value(formula, {"p": 0.5})
    assert not any(tmp_path.iterdir())


def test_reproduce_estimates_writes_and_resumes(cli, write, tmp_path):
    first = cli("reproduce -j 0 --pairs 2", write())
    assert first.err.startswith("0 results are stored and 12 are missing: about")
    second = cli("reproduce -j 0 --image svg", write())
    assert second.err.startswith("12 results are stored and 12 are missing")
    assert "12 computed, 12 reused" in second.err
    assert (first.status, second.status) == (0, 0)
    written = {it.name for it in (tmp_path / "figures").iterdir()}
    assert written == {"tiny.png", "tiny.svg", "tiny.csv"}
    assert pd.read_csv("figures/tiny.csv").pairs.tolist() == [4] * 6


def test_reproduce_says_which_curves_lack_pairs(cli, write):
    ran = cli("reproduce -j 0 -d HAM,REP", write())
    undefined = pd.read_csv("figures/tiny.csv").undefined.sum()
    assert f"tiny leaves out the pairs that have no value: {undefined} for REP\n" in ran.err


def test_a_dry_run_covers_all_six_and_writes_nothing(cli, tmp_path):
    ran = cli("reproduce -j 0 -d HAM --pairs 10 --dry-run")
    points = sum(len(it.plan.points) for i in range(1, 7) for it in ns.Study.read(i).parts)
    assert f"{10 * points:,} are missing" in ran.err
    assert not any(tmp_path.iterdir())


def test_a_copy_is_the_same_study_and_never_overwrites(cli, tmp_path):
    mine = tmp_path / "mine.toml"
    assert cli("reproduce 5 --copy mine.toml").status == 0
    assert mine.read_text(encoding="utf-8") == cli("reproduce 5 --show").out
    assert grid(*ns.Study.read(mine).parts, "alpha") == grid(*ns.Study.read(5).parts, "alpha")
    mine.write_text("edited")
    assert "exists already" in cli("reproduce 5 --copy mine.toml").error
    assert mine.read_text() == "edited"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tiny.toml 7", "neither a figure's number (1, 2, 3, 4, 5, 6) nor a file"),
        ("--show", "take one study"),
        ("tiny.toml lab/tiny.toml", "both write tiny.csv"),
        ("tiny.toml -o tiny.toml", "is an input too"),
        ("tiny.toml -o .", "tiny.csv is not a study's table"),
    ],
)
def test_reproduce_refuses_before_any_work(cli, write, tmp_path, line, message):
    for name in ("tiny.toml", "lab/tiny.toml", "tiny.csv"):
        write(name=name)
    assert message in cli(f"reproduce -j 0 {line}").error
    assert not (tmp_path / "netspace.db").exists()
