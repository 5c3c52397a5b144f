"""Outside values are from vegan 2.7.5's `adonis2(..., by = "margin")` and `betadisper`."""

import logging
from contextlib import contextmanager, suppress

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netspace as ns
from cohorts import cohort, noise, real, study

TWO = ["a", "b"] * 6


def regress(data, distances="FRO", permutations=99, **options):
    return ns.regress(data, distances=distances, permutations=permutations, jobs=0, **options)


def rows(table, distance="FRO"):
    return table[table["distance"] == distance].set_index("term")


def test_terms_spread_and_pairs_have_vegans_values():
    table = regress(study(), "FRO,HAM", 199, by="site", adjust="ill,age")
    fro, ham, terms = rows(table), rows(table, "HAM"), ["site", "ill", "age"]
    assert fro.loc[terms, "df"].tolist() == [2, 1, 1]
    assert fro.loc[terms, "f"].tolist() == pytest.approx([0.85980523, 7.06356301, 2.80107039])
    assert fro.loc[terms, "r2"].tolist() == pytest.approx([0.05576678, 0.22907058, 0.09083841])
    assert (fro.loc[terms, "p_value"] <= 0.01).tolist() == [False, True, True]
    assert ham.loc[terms, "f"].tolist() == pytest.approx([0.78488578, 5.65142630, 2.80289820])
    assert [each.loc["site", "spread_f"] for each in (fro, ham)] == pytest.approx(
        [0.76548908, 1.08796697]
    )
    assert fro.loc["site: a vs c", ["f", "graphs"]].tolist() == pytest.approx([0.97081650, 16])


def test_the_adhd_cohort_has_vegans_values(shared):
    data = real(shared, "adhd")
    found = rows(regress(data, permutations=9999, by="Group", adjust=["Sex", "Age"]))
    assert found["f"].tolist() == pytest.approx([1.9925048, 0.7171519, 1.2929032])
    assert found.loc["Group", "r2"] == pytest.approx(0.04097996)
    assert found.loc["Group", "spread_f"] == pytest.approx(2.26736, abs=1e-5)
    assert found["p_value"].tolist() == pytest.approx([0.021, 0.78, 0.19], rel=0.15)
    assert regress(data, by="Group")["f"].item() == pytest.approx(2.578149)


def test_a_column_that_varies_within_subjects_is_tested_within_them():
    found = rows(regress(study(), by="visit", adjust="ill", subject="who"))
    assert found.loc["visit", ["f", "r2"]].tolist() == pytest.approx([3.28226790, 0.08689581])
    assert (found["p_value"] <= 0.05).all()


def test_more_graphs_of_the_same_subjects_are_no_more_evidence():
    who = np.repeat(np.arange(12), [1, 2, 5] * 4)
    once = regress(cohort(noise(12), x=TWO), by="x")
    often = regress(cohort(noise(12)[who], x=np.array(TWO)[who], who=who), by="x", subject="who")
    columns = ["f", "p_value"]
    assert often[columns].to_numpy() == pytest.approx(once[columns].to_numpy())


def test_subjects_own_trends_are_no_common_trend():
    who, time = np.divmod(np.arange(50), 5)
    drifts = time[:, None] * noise(10, 1)[who]
    data = cohort(noise(50) + drifts, time=time, who=who)
    found = regress(data, by="time", numeric="time", subject="who").iloc[0]
    assert found["p_value"] > 0.05
    assert "F alone has p = 0.01" in found["note"]


def test_repeated_ids_need_a_decision():
    data = cohort(noise(12), x=TWO, participant_id=np.arange(12) // 2)
    with pytest.raises(ns.InputError, match='12 graphs are of 6 subjects: give `subject="partic'):
        regress(data, by="x")
    assert regress(data, by="x", subject="none")["status"].item() == "ok"


def test_a_curved_effect_of_a_covariate_is_not_put_down_to_the_groups():
    group = np.repeat([0, 1], 20)
    age = np.linspace(-1, 1, 40)
    data = cohort(noise(40) + 3 * np.outer(np.sin(3 * age), noise(1, 1)), x=group, age=age)
    found = regress(data, by="x", adjust="age").iloc[0]
    assert found["p_value"] > 0.05
    assert "a curved effect" in found["note"]
    as_covariate = rows(regress(data, by="age", adjust="x")).loc["x"]
    assert as_covariate["p_value"] == found["p_value"]


def test_density_can_be_adjusted_for():
    chances = np.linspace(0.1, 0.4, 24)
    graphs = [ns.sample("gnp", n=30, p=p, index=i) for i, p in enumerate(chances)]
    data = ns.Dataset(graphs).with_columns({"dense": chances > 0.25})
    assert regress(data, "DJS", by="dense")["p_value"].item() == 0.01
    assert regress(data, "DJS", by="dense", adjust="density")["p_value"].iloc[0] > 0.05


def test_pairs_single_out_the_group_that_differs():
    group = np.repeat(list("abc"), 8)
    found = rows(regress(cohort(noise(24) + (group == "c")[:, None], x=group), by="x"))
    assert found.index.tolist() == ["x", "x: a vs b", "x: a vs c", "x: b vs c"]
    assert found["p_adjusted"].iloc[1] > 0.05
    assert found["p_adjusted"].iloc[2:].tolist() == pytest.approx([0.03, 0.03])


def test_unequal_spread_and_outliers_are_named():
    departures = noise(24) * np.repeat([1.3, 1], 12)[:, None]
    table = regress(cohort(departures, x=np.repeat(["wide", "tight"], 12)), by="x")
    assert "unequal spread: wide varies more than tight" in table["note"].item()
    assert table.attrs["outliers"] == {"FRO": []}
    departures[5] *= 3
    table = regress(cohort(departures, x=TWO * 2), by="x")
    assert table.attrs["outliers"] == {"FRO": ["g5"]}
    assert "outlying: g5" in table["note"].item()


def test_graphs_without_a_value_are_counted_and_named(caplog):
    age = [None, *np.linspace(8, 9, 11)]
    data = cohort(noise(12), x=[*TWO[:-1], " n/a"], age=age)
    table = regress(data, by="x", adjust="age")
    assert "2 of 12 graphs are left out, for lack of a value in 'x', 'age': g0, g11" in caplog.text
    pd.testing.assert_frame_equal(table, regress(data[1:11], by="x", adjust="age"))


@pytest.mark.parametrize(
    ("values", "options", "df", "warning"),
    [
        ([1, 2, 3] * 4, {}, 2, "taken as categories"),
        ([1, 2, 3] * 4, {"numeric": "x"}, 1, ""),
        ([101, 102, 103] * 4, {}, 2, "taken as categories"),
        ([10, 20, 40] * 4, {"numeric": "x"}, 1, ""),
        ([0.5, 1.5, 4] * 4, {}, 1, ""),
        ([0.5, 1.5, 4] * 4, {"categorical": "x"}, 2, ""),
        ([str(i / 2) for i in range(12)], {}, 1, ""),
        (["a", "b ", " a", "b"] * 3, {}, 1, ""),
        (["AA", "Aa", "aa"] * 4, {"categorical": "x"}, 2, ""),
        (pd.date_range("2020-01-01", periods=12), {}, 1, ""),
        ([f"2020-01-{day}" for day in [*range(10, 20), 10, 11]], {}, 1, ""),
        (["2020-01-10", "2020-03-10", "2021-01-10"] * 4, {}, 2, ""),
    ],
)
def test_how_a_column_is_read(values, options, df, warning, caplog):
    caplog.set_level(logging.WARNING, "netspace")
    assert regress(cohort(noise(12), x=values), by="x", **options)["df"].iloc[0] == df
    assert warning in caplog.text if warning else not caplog.text


def test_many_whole_numbers_are_read_by_their_heading_or_refused():
    values = np.arange(30) % 10 + 101
    data = cohort(noise(30), ScannerID=values, age_at_scan=values, x=values)
    assert regress(data, by="age_at_scan")["df"].item() == 1
    assert regress(data, by="ScannerID", permutations=1)["df"].iloc[0] == 9
    with pytest.raises(ns.InputError, match='could be codes or amounts: give `categorical="x"`'):
        regress(data, by="x")


def test_a_score_from_0_is_not_cut_into_many_categories():
    score = np.arange(40) % 10
    data = cohort(noise(40), MoCA=score, PHQ9=score, x=score, subject=score)
    for heading in ("MoCA", "PHQ9"):
        assert regress(data, by=heading, subject="none")["df"].item() == 1
    assert regress(data, by="subject", permutations=1)["df"].iloc[0] == 9
    with pytest.raises(ns.InputError, match="could be codes or amounts"):
        regress(data, by="x", subject="none")


def test_a_covariate_in_doubt_is_categories_where_that_costs_little():
    data = cohort(noise(40), x=np.arange(40) % 10 + 20, y=np.arange(40) // 20)
    assert rows(regress(data, by="y", adjust="x")).loc["x", "df"] == 9
    with pytest.raises(ns.InputError, match="could be codes or amounts"):
        regress(data[:30], by="y", adjust="x")


def test_dates_in_another_spelling_are_not_taken_as_categories():
    data = cohort(noise(12), x=[f"{day}/01/2020" for day in [*range(1, 11), 1, 2]])
    with pytest.raises(ns.InputError, match="write its dates as 2024-01-31"):
        regress(data, by="x")


def test_the_effect_of_a_coded_site_is_not_put_down_to_the_groups():
    site, group = np.repeat([101, 102, 103], 10), np.repeat([0, 1, 0], [11, 8, 11])
    data = cohort(noise(30) + 3 * np.outer(site == 102, noise(1, 1)), x=group, place=site)
    found = rows(regress(data, by="x", adjust="place"))
    assert found.loc["x", "f"] < 2
    assert found.loc["place", ["df", "p_value"]].tolist() == [2, 0.01]


@pytest.mark.parametrize("test", [ns.regress, ns.choose, ns.explain])
def test_graphs_of_two_kinds_and_copies_are_refused(test):
    graphs = list(cohort(noise(12)).values())
    one_way = [graph.with_edges(*graph.ends, graph.weights, directed=True) for graph in graphs]
    for given_graphs, cause in [
        ([*graphs[:11], graphs[11].as_unweighted()], "11 of 12 graphs are weighted.* from 11:"),
        (graphs[:6] + one_way[6:], "6 of 12 graphs are directed"),
        (graphs[:6] * 2, r"copies, weight for weight \(6 of 0, "),
    ]:
        with pytest.raises(ns.InputError, match=cause):
            test(ns.Dataset(given_graphs).with_columns({"x": TWO}), by="x")


def test_small_graphs_may_lack_weights_or_direction_by_chance():
    rng = np.random.default_rng(0)
    counts = rng.poisson(0.6, (12, 4, 4))
    counts[0] = 1 - np.eye(4)
    data = ns.Dataset(counts).with_columns({"x": TWO})
    assert (data[0].weighted, data[0].directed) == (False, False)
    assert regress(data, by="x")["graphs"].item() == 12


def test_a_categorical_column_of_pandas_stays_one():
    table = pd.DataFrame({"id": [f"g{i}" for i in range(12)], "x": pd.Categorical([5, 7, 9] * 4)})
    assert regress(cohort(noise(12)), table=table, by="x")["df"].iloc[0] == 2


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"y": TWO}, {"adjust": "y"}, "'x', 'y' cannot be told apart"),
        (
            {"site": list("pqrq") * 3, "age": noise(12)[:, 0]},
            {"adjust": "age,site"},
            "columns 'x', 'site' cannot",
        ),
        ({}, {"adjust": "density"}, "'density' has the same value"),
        ({"x": ["a"] * 12}, {}, "'x' has the same value"),
        ({"x": list("abcdefghijkl")}, {}, "too few to estimate 'x': 'x' has 12 categories"),
        ({"x": [None] * 12}, {}, "every graph lacks a value in 'x'"),
        ({"x": [*range(11), "?"]}, {}, "should hold numbers, but has '.'"),
        ({"x": [*range(11), np.inf]}, {}, "infinite for g11"),
        ({"x": ["m", "M", "F"] * 4}, {}, "alike but for case"),
        ({}, {"adjust": "x"}, "given twice"),
        ({"age": range(12)}, {"adjust": "agee"}, "did you mean 'age'"),
        ({"who": TWO}, {"subject": "who"}, "too few subjects"),
        (
            {"who": np.arange(12) // 2, "age": np.arange(12) + 0.5},
            {"subject": "who", "adjust": "age"},
            "within subjects, 'x' cannot be told apart from 'age'",
        ),
    ],
)
def test_designs_that_cannot_be_estimated_are_refused(columns, options, message):
    with pytest.raises(ns.InputError, match=message):
        regress(cohort(noise(12), **{"x": TWO} | columns), by="x", **options)


def test_a_perfect_fit_and_nothing_left_to_explain():
    data = cohort(np.outer([0, 1] * 6, noise(1)), x=TWO, y=np.repeat(["p", "q", "q"], 4))
    found = rows(regress(data, by="x", adjust="y"))
    assert found.loc["x", ["f", "note"]].tolist() == [np.inf, "a perfect fit"]
    assert found.loc["x", "p_value"] <= 0.02
    assert found.loc["y", ["r2", "p_value"]].tolist() == [0, 1]
    assert found.loc["y", "note"] == "the other columns leave nothing to explain"


def test_a_distance_keeps_the_graphs_on_which_it_has_values():
    graphs = [nx.connected_watts_strogatz_graph(12, 4, 0.5, seed=i) for i in range(12)]
    graphs[3].remove_edges_from(list(graphs[3].edges(0)))
    data = ns.Dataset(graphs).with_columns({"x": TWO})
    table = regress(data, "REP,DJS", by="x").set_index("distance")
    assert table["graphs"].to_dict() == {"REP": 11, "DJS": 12}
    alone = regress(data[[i != 3 for i in range(12)]], "REP", by="x")
    assert table.loc["REP", "f"] == pytest.approx(alone["f"].item())


def test_a_constant_distance_has_no_test():
    data = ns.Dataset([nx.cycle_graph(5)] * 12).with_columns({"x": TWO})
    table = regress(data, by="x")
    assert table[["status", "note"]].to_numpy().tolist() == [
        ["undefined", "the distance is constant"]
    ]
    with pytest.raises(ns.InputError, match="nothing to draw"):
        ns.plot_regress(table)


def test_default_distances_are_aligned_only_where_nodes_correspond():
    unrelated = ns.Dataset([nx.gnm_random_graph(14, 30, seed=i) for i in range(6)])
    labels = set(regress(unrelated.with_columns({"x": TWO[:6]}), None, by="x")["distance"])
    assert "POR" in labels
    assert not labels & {"JAC", "FRO"}
    assert {"COR", "FRO"} <= set(regress(cohort(noise(12), x=TWO), None, by="x")["distance"])


def test_the_map_has_the_covariates_taken_out():
    sex = np.repeat([0, 1], 6)
    data = cohort(noise(12) + np.outer(9 * sex, noise(1, 1)) + np.outer([0, 3] * 6, noise(1, 2)))
    table = regress(data.with_columns({"x": TWO, "sex": sex}), by="x", adjust="sex")
    x = np.array(table.attrs["map"]["x"])
    assert np.corrcoef(x, sex)[0, 1] == pytest.approx(0, abs=1e-6)
    assert abs(np.corrcoef(x, [0, 1] * 6)[0, 1]) > 0.99
    drawn = ns.plot_regress(table).axes[1].collections
    assert drawn[1].get_offsets()[:, 0].tolist() == x[1::2].tolist()


@pytest.mark.parametrize("options", [{"by": "site", "adjust": "age"}, {"by": "age"}])
def test_the_progress_bar_ends_full(options, monkeypatch):
    left = []

    @contextmanager
    def bar(title, total, shown):
        left.append(total)
        yield lambda count: left.append(left[-1] - count)

    monkeypatch.setattr("netspace.api.regress.progress_bar", bar)
    ns.plot_regress(regress(study(), "FRO,HAM", subject="who", **options), "figure.svg")
    assert (min(left), left[-1]) == (0, 0)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=30)
@given(st.integers(3, 14), st.integers(0, 10**6), st.booleans(), st.booleans())
def test_any_small_design_is_tested_or_refused(count, seed, repeated, tied):
    rng = np.random.default_rng(seed)
    columns = {
        name: rng.choice(list("abcd")[: rng.integers(2, 5)], count)
        if rng.random() < 0.6
        else rng.normal(size=count)
        for name in ("x", "y")
    }
    departures = noise(count, seed)[rng.integers(3, size=count) if tied else slice(None)]
    data = cohort(departures, who=rng.integers(count - 1, size=count), **columns)
    options = {"by": "x", "adjust": ["y"][: seed % 2], "subject": "who" if repeated else None}
    with suppress(ns.InputError):
        tested = regress(data, "FRO,HAM", 19, **options).query("status == 'ok'")
        assert tested["p_value"].between(0.05, tested["p_adjusted"]).all()
        assert (tested["p_adjusted"] <= 1).all()
        level = ["nodes", "edges", "subnetworks"][seed % 3]
        found = ns.explain(data, level=level, permutations=19, **options)
        assert found["p_adjusted"].between(0.05, 1).all()


def test_the_command(cli, tmp_path):
    data = study()
    (tmp_path / "scans").mkdir()
    for name, graph in data.items():
        np.save(f"scans/{name}.npy", graph.dense())
    data.table[["site", "ill", "age"]].to_csv("table.csv", index_label="scan")
    line = "regress scans --table table.csv --by site -d FRO -j 0 --permutations 99"
    ran = cli(f"{line} --adjust ill --adjust age --format csv --plot figure.png")
    assert ran.table["f"].iloc[0] == pytest.approx(0.85980523)
    assert (tmp_path / "figure.png").exists()
    assert "--categorical site" in cli(f"{line} --numeric site").error
