import runpy
from datetime import timedelta
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netspace as ns


def contacts(rows, **options):
    return ns.read_contacts(pd.DataFrame(rows, columns=["t", "i", "j"]), **options)


def stars(hours, period=4, step=3600):
    return [(step * hour, 0, 1 + leaf) for hour in hours for leaf in range(1 + hour % period)]


def analyse(rows, window="1h", distance="DJS", **options):
    return ns.temporal(contacts(rows), window, distance, jobs=0, **options)


def test_windows_are_half_open_from_the_first_contact_and_empty_ones_keep_their_place():
    found = analyse([(100, 1, 2), (3699, 3, 4), (3699, 2, 1), (3700, 1, 2), (14_500, 1, 2)])
    assert found.windows.to_dict("list") == {
        "start": [100, 3700, 7300, 10_900, 14_500],
        "contacts": [3, 1, 0, 0, 1],
        "nodes": [4, 2, 0, 0, 2],
        "edges": [2, 1, 0, 0, 1],
        "largest_component": [2, 2, 0, 0, 2],
    }
    assert list(found.matrix.index) == [0, 1, 4]
    assert found.consecutive.dropna().to_dict() == {1: found.matrix.loc[0, 1]}


@pytest.mark.parametrize("origin", [0, 1_700_000_000])
def test_rounding_moves_no_contact_across_a_boundary(origin):
    found = analyse([(round(origin + i / 10, 1), 1, 2) for i in range(50)], "100ms")
    assert found.windows["contacts"].tolist() == [1] * 50


@pytest.mark.parametrize(
    ("distance", "nodes"), [("JAC", "abcdef"), ("POR", "abcde"), ("SGD", "abc")]
)
def test_a_snapshot_holds_what_the_distance_needs(distance, nodes):
    rows = [(0, "a", "b"), (0, "b", "c"), (0, "d", "e"), (3600, "a", "f"), (3600, "a", "b")]
    found = analyse(rows, distance=distance)
    first, second = found.snapshots.values()
    assert first.labels.tolist() == list(nodes)
    assert found.matrix.loc[0, 1] == pytest.approx(ns.distance(first, second, distance))


def test_direction_and_counts_are_kept_on_request():
    def first(**options):
        rows = [(0, 1, 2), (1, 2, 1), (2, 1, 2), (3, 2, 3), (4, 3, 3)]
        return analyse(rows, distance="FRO", **options).snapshots[0].dense().tolist()

    assert first() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    assert first(counts=True) == [[0, 3, 0], [3, 0, 1], [0, 1, 0]]
    assert first(counts=True, directed=True) == [[0, 2, 0], [1, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    "window",
    [
        "1h",
        "60 min",
        "0.5h 1800s",
        "1 Hour",
        timedelta(hours=1),
        pd.Timedelta("1h"),
        np.timedelta64(60, "m"),
    ],
)
def test_the_period_is_stated_in_time(window):
    found = analyse(stars(range(40)), window, permutations=99)
    assert found.period == timedelta(hours=4)
    assert str(found) == "period: 4 hours (4 windows) with DJS, p = 0.01"
    assert repr(found) == f"<TemporalAnalysis of 40 windows of 1 hour; {found}>"
    assert repr(found.periodicity) == "<Periodicity: a period of 4 steps, p = 0.01>"


def test_a_bare_window_is_in_the_units_of_the_times():
    rows = stars(range(40), step=2)
    assert analyse(rows, 2).period == 8
    assert "period: 8 time units" in str(analyse(rows, "2"))
    for window in (2, "48h"):
        assert ns.temporal(contacts(rows, time_unit="d"), window, "DJS").period == timedelta(8)


def test_the_order_of_rows_and_ends_changes_nothing():
    rows = stars(range(40))
    mixed = [(t, j, i) for t, i, j in np.random.default_rng(0).permutation(rows)]
    assert analyse(mixed).lags.equals(analyse(rows).lags)


def test_a_long_gap_does_not_hide_the_period():
    assert analyse(stars([*range(21), *range(70, 95)])).period == timedelta(hours=4)


def test_a_single_snapshot_has_no_period_and_can_be_drawn():
    found = analyse([(0, 1, 2)])
    assert (found.period, len(found.lags)) == (None, 0)
    assert "has 1" in str(found)
    found.plot("one.png")
    assert Path("one.png").read_bytes().startswith(b"\x89PNG")


def test_relabelled_copies_of_one_graph_have_no_period():
    labels = [np.random.default_rng(seed).permutation(10) for seed in range(3)]
    edges = nx.krackhardt_kite_graph().edges
    rows = [(3600 * hour, *labels[hour % 3][list(edge)]) for hour in range(30) for edge in edges]
    assert "equally far apart" in str(analyse(rows, distance="SGD"))


def test_snapshots_without_a_value_count_as_empty(caplog):
    rows = stars(range(12)) + [(3600 * hour, 1, 2) for hour in range(12) if hour % 4]
    found = analyse(rows, distance="NBD")
    assert list(found.matrix.index) == [hour for hour in range(12) if hour % 4]
    assert "count as empty: 3" in caplog.text


@pytest.mark.parametrize(
    ("rows", "window", "options", "cause"),
    [
        ([(0, 1, 2), (365 * 86_400, 1, 2)], "1s", {}, "31,536,001 windows of 1 second"),
        ([(t, 1, 2) for t in range(20_001)], "1s", {}, "20,001 windows hold contacts"),
        ([(0, 1, 1)], "1h", {}, "with itself"),
        ([(1_700_000_000_000, 1, 2)], "1h", {}, "time_unit='ms'"),
        ([(45_302.01, 1, 2), (45_309.5, 1, 2)], "1h", {}, "spreadsheet's dates"),
        ([("2024-01-01", 1, 2)], "24", {}, "needs a unit"),
        ([(0, 1, 2)], "0h", {}, "above 0"),
        ([(0, 1, 2)], "-1h", {}, "such as 20s"),
        ([(0, 1, 2)], "1,5h", {}, "such as 20s"),
        ([(0, 1, 2)], "1h30", {}, "such as 20s"),
        ([(0, 1, 2)], np.timedelta64(1, "M"), {}, "need dates"),
        ([(0, 1, 2)], "1.5 months", {}, "whole ones"),
        ([(0, 1, 2)], None, {}, "or `snapshots=True`"),
        ([(0, 1, 2)], "1h", {"start": "2024-01-01"}, "must be a number"),
        ([(0, 1, 2)], "1h", {"start": 5}, "they run from 0 to 0"),
        ([("2024-01-01", 1, 2)], "1h", {"end": "01/02/2024"}, "must be a date"),
        ([(1_700_000_000, 1, 2)], "1h", {"start": "20230101"}, "must be a date"),
        ([(0, 1, 2)], "1 huor", {}, "unknown unit"),
        ([(0, 1, 2)], "1h", {"counts": True}, "ignores weights"),
        ([(t // 20, t, -t) for t in range(4000)], 1, {"distance": "DCN"}, "not aligned"),
    ],
)
def test_bad_requests_name_the_cause(rows, window, options, cause):
    with pytest.raises(ns.InputError, match=cause):
        analyse(rows, window, **options)


def test_the_figure_shows_gaps_in_place_unless_they_are_most_of_it():
    def cells(hours):
        return analyse(stars(hours)).plot().subfigs[1].axes[0].images[0].get_array()

    assert cells([0, 1, 3]).mask.all(axis=0).tolist() == [False, False, True, False]
    assert cells([0, 1, 30]).shape == (3, 3)


def test_the_example_finds_its_daily_rhythm_as_the_command_does(cli, capsys, monkeypatch):
    examples = Path(__file__).parents[2] / "examples"
    monkeypatch.syspath_prepend(examples)  # as Python does for a script
    runpy.run_path(examples / "temporal_contacts.py")
    statement = capsys.readouterr().out.splitlines()[0]
    assert statement.startswith("period: 24 hours")
    assert Path("office.png").exists()

    ran = cli(
        "temporal office.csv --window 1h -d POR -j 0 --format csv --matrix m.csv --sizes s.csv"
    )
    assert (ran.status, ran.err.splitlines()[-1]) == (0, statement)
    assert list(ran.table.columns) == ["lag", "count", "z"]
    assert ran.table["count"].sum() == 5 * 168
    assert ns.find_period(pd.read_csv("m.csv", index_col=0)).period == 24
    assert pd.read_csv("s.csv")["start"][0] == pd.read_csv("office.csv")["time"].min()


def test_the_command_names_the_option_for_a_doubtful_column(cli):
    Path("c.txt").write_text("1 2 3\n2 3 1\n3 1 2\n")
    assert "c.txt: the time may be in column 1 or 3" in cli("temporal c.txt --window 1").error
    assert "no period found with SGD" in cli("temporal c.txt --window 1 --time 3").err


def starts(found):
    return [str(time)[:10] for time in found.times]


DAYS = ["2024-01-31 23:59:59", "2024-02-01 00:00:00", "2024-02-29 12:00:00", "2024-04-02 08:00:00"]


@pytest.mark.parametrize("unix", [False, True])
@pytest.mark.parametrize(
    ("window", "options", "first", "counts"),
    [
        ("month", {}, "2024-01-01", [1, 2, 0, 1]),
        ("1M", {"start": "2024-02", "end": "2024-04-02 08:00"}, "2024-02-01", [2]),
        ("quarter", {}, "2024-01-01", [3, 1]),
        ("3mo", {"start": "2023-11-01"}, "2023-11-01", [1, 3]),
        ("1y", {"start": 2023}, "2023-01-01", [0, 4]),
        ("week", {"end": pd.Timestamp("2024-02-02")}, "2024-01-29", [2]),
        ("day", {"end": "2024-02-02"}, "2024-01-31", [1, 1]),
        ("1d", {"end": "2024-02-02"}, "2024-01-31", [2]),
        ("30d", {"start": "2024-01-02"}, "2024-01-02", [1, 2, 0, 1]),
    ],
)
def test_windows_follow_the_calendar_and_the_span(window, options, first, counts, unix):
    times = [int(pd.Timestamp(day).timestamp()) for day in DAYS] if unix else DAYS
    found = analyse([(time, 1, 2) for time in times], window, **options)
    assert (starts(found)[0], found.windows["contacts"].tolist()) == (first, counts)


def test_a_period_of_months_is_an_offset():
    months = pd.date_range("2015-01-01", periods=60, freq="MS")
    found = analyse([(str(months[t]), i, j) for t, i, j in stars(range(60), 12, 1)], "month")
    assert found.period == pd.DateOffset(months=12)
    assert found.period_text.startswith("period: 1 year (12 windows)")


def test_one_false_date_is_pointed_out(caplog):
    analyse([(-(10**7), 0, 1), *stars(range(60))], permutations=19)
    assert "all but 1 of the contacts are from 0 on" in caplog.text


def regimes(count=30, change=18, odd=8):
    """From `change` on, nodes 0 and 1 meet everyone. At `odd`, nodes 5 to 9 do."""
    rng = np.random.default_rng(0)
    usual = np.where(rng.random((50, 50)) < 0.15, 0.8, 0.02)
    for step in range(count):
        chances = usual.copy()
        for node in [0, 1] * (step >= change) + [5, 6, 7, 8, 9] * (step == odd):
            chances[node] = chances[:, node] = 0.95
        yield nx.from_numpy_array(np.triu(rng.random((50, 50)) < chances, 1), edge_attr=None)


def test_changes_come_with_their_dates_and_nodes():
    days = pd.date_range("2024-03-01", periods=30)
    rows = [
        (day, *edge) for day, graph in zip(days, regimes(), strict=True) for edge in graph.edges
    ]
    found = analyse(rows, "day", None, permutations=19)
    assert (found.distance, found.change_matrix.attrs["distance"]) == ("SGD", "JAC")
    assert found.changes[["window", "time", "kind"]].to_numpy().tolist() == [
        [8, days[8], "outlier"],
        [18, days[18], "change"],
    ]
    outlier, change = (nodes.split(", ") for nodes in found.changes["nodes"])
    assert (set(outlier), set(change[:2])) == (set("56789"), {"0", "1"})
    assert found.changed_nodes.groupby("window")["share"].sum().tolist() == pytest.approx([1, 1])
    assert "change at 2024-03-19 (window 18) with JAC" in str(found)
    assert "Mar" in [label.get_text() for label in found.plot().axes[0].get_xticklabels()]


def test_ready_snapshots_give_the_same_from_files_a_store_and_a_stack(cli):
    graphs = list(regimes())
    for year, graph in enumerate(graphs, 1):
        nx.write_gml(graph, f"year{year}.gml")
    files = sorted(map(str, Path().glob("*.gml")))  # as a shell would: 1, 10, 11
    stack = np.array([nx.to_numpy_array(graph) for graph in graphs])
    expected = ns.temporal(stack, distance="JAC", jobs=0).changes
    assert expected["window"].tolist() == [8, 18]

    assert cli("datasets add years", *files).status == 0
    for data in (files, ["@years"]):
        ran = cli("temporal --snapshots -d JAC -j 0 --changes c.csv", *data)
        saved = pd.read_csv("c.csv")
        assert (ran.status, saved["time"].tolist()) == (0, ["year9", "year19"])
        assert saved["p_value"].tolist() == pytest.approx(expected["p_value"].tolist())
        assert "change at year19 (window 18) with JAC" in ran.err


def ready(names, **options):
    graphs = {name: nx.path_graph(3 + size) for size, name in enumerate(names)}
    return ns.temporal(graphs, distance="JAC", jobs=0, **options).times.dropna().to_dict()


def test_the_order_of_ready_snapshots():
    assert ready(["egg", "larva", "adult"]) == {0: "egg", 1: "larva", 2: "adult"}
    assert ready([2002, 2001, 2005, 2003]) == {0: 2001, 1: 2002, 2: 2003, 4: 2005}
    assert ready(["2024-01-02", "2023-12-31"]) == {0: "2023-12-31", 1: "2024-01-02"}
    assert ready(["d1", "d2", "d3", "d4"], start="d2", end="d3") == {0: "d2", 1: "d3"}
    data = ns.Dataset({"a": nx.path_graph(3), "b": nx.path_graph(4)}).with_columns({"age": [9, 2]})
    found = ns.temporal(data, time="age", jobs=0)
    assert (found.times.tolist(), found.windows["edges"].tolist()) == ([2, 9], [3, 2])
    assert found.changes_text.endswith("the test needs 8 snapshots, and has 2")


@pytest.mark.parametrize("names", [["01-12-2023", "02-01-2024"], ["t0.5", "t0.25"]])
def test_a_doubtful_order_is_refused(names):
    with pytest.raises(ns.InputError, match="open to doubt"):
        ready(names)


@pytest.mark.parametrize(
    "names",
    [
        "mail_Nov2023 mail_Dec2023 mail_Jan2024 mail_Mar2024",
        "2023_september 2023_october 2023_november 2024_january",
        "11-2023 12-2023 01-2024 03-2024",
        "Q3_2023 Q4_2023 Q1_2024 Q3_2024",
        "2020-W52 2020-W53 2021-W01 2021-W03",
        "30.12.2023 31.12.2023 01.01.2024 03.01.2024",
        "12-30-2023 12-31-2023 1-1-2024 1-3-2024",
        "30Dec2023 31Dec2023 1Jan2024 3Jan2024",
    ],
)
def test_dates_in_names_give_the_order_and_the_gaps(names):
    assert ready(sorted(names.split())) == dict(zip([0, 1, 2, 4], names.split(), strict=True))


@pytest.mark.parametrize(
    "names", ["week9_2023 week52_2023 week1_2024", "week1_day2_2024 week13_day1_2024"]
)
def test_counts_beside_a_year_are_no_dates(names):
    assert ready(sorted(names.split())) == dict(enumerate(names.split()))


def test_many_names_in_alphabetical_order_are_refused_unless_they_count():
    with pytest.raises(ns.InputError, match="alphabetical order"):
        ready(["apr", "aug", "feb", "jan", "jul", "jun", "mar"])
    for names in ([f"wave_{c}" for c in "abcdefg"], [f"{i}_{c}" for i, c in enumerate("gfedcba")]):
        assert list(ready(names).values()) == names


@pytest.mark.parametrize(
    "names",
    [
        ["2023-11", "2023-12", "2024-01", "2024-03"],
        ["net_202311", "net_202312", "net_202401", "net_202403"],
        ["2024-01-31", "2024-02-29", "2024-03-31", "2024-05-31"],
        ["20240228", "20240229", "20240301", "20240303"],
        ["2024-01-01 22:00", "2024-01-01 23:00", "2024-01-02 00:00", "2024-01-02 02:00"],
        ["sub07_t0.5", "sub07_t1.0", "sub07_t1.5", "sub07_t2.5"],
    ],
)
def test_a_missing_time_is_an_empty_window(names):
    assert list(ready(names)) == [0, 1, 2, 4]


def test_the_turn_of_a_year_is_no_gap_between_quarters():
    assert list(ready(["2023Q2", "2023Q3", "2023Q4", "2024Q1"])) == [0, 1, 2, 3]


def slowly_changing(days, change=np.inf):
    """Each day, 5% of the node pairs are drawn anew. On the day `change`, half of them are."""
    rng = np.random.default_rng(0)
    edges = rng.random((40, 40)) < 0.2
    for day in range(days[-1] + 1):
        redrawn = rng.random((40, 40)) < (0.5 if day == change else 0.05)
        edges = np.where(redrawn, rng.random((40, 40)) < 0.2, edges)
        if day in days:
            yield np.triu(edges, 1) + np.triu(edges, 1).T


@pytest.mark.parametrize("source", ["dates", "numbers", "column"])
def test_a_long_interval_is_no_change_and_hides_no_other(source):
    days = np.cumsum([2] * 12 + [15] + [2] * 22).tolist()
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")
    names = {"dates": dates.strftime("%Y-%m-%d"), "numbers": days, "column": range(35)}[source]
    data = ns.Dataset(dict(zip(map(str, names), slowly_changing(days, days[25]), strict=True)))
    time = "date" if source == "column" else None
    data = data.with_columns({"date": dates})
    found = ns.temporal(data, distance="JAC", time=time, permutations=19, jobs=0)
    assert found.changes["window"].tolist() == [25]
    assert ns.find_changes(found.matrix)["window"].tolist() == [12, 25]  # without the times


ROWS = [(0, "a", "b", 2), (1, "b", "a", 3), (2, "b", "c", 4), (3, "a", "c", 0), (70, "a", "b", 1)]


@pytest.mark.parametrize(
    ("header", "row", "options", "weights"),
    [
        ("time,source,target,Weight", "{t},{i},{j},{w}", {}, [5, 4]),
        ("t,i,j,amount,currency", "{t},{i},{j},{w},EUR", {}, [5, 4]),
        ("% asym", "{i} {j} {w} {t}", {"time": 4}, [5, 4]),
        ("", "{t} {i} {j} {w}", {"weight": 4, "time": 1}, [5, 4]),
        ("t,i,j,weight", "{t},{i},{j},{w}", {"unweighted": True}, [1, 1, 1]),
        ("t,i,j,weight", "{t},{i},{j},7", {}, [1, 1, 1]),
        ("t,i,j,group", "{t},{i},{j},{w}", {}, [1, 1, 1]),
        ("i,j,channel,t", "{i},{j},{w},{t}", {}, [1, 1, 1]),
        ("t,i,j,n", "{t},{i},{j},{w}", {}, [5, 4]),
    ],
)
def test_the_weights_of_contacts_add_up(header, row, options, weights):
    lines = [row.format(t=t, i=i, j=j, w=w) for t, i, j, w in reversed(ROWS)]
    Path("c.txt").write_text("\n".join([header, *lines]))
    found = ns.temporal(ns.read_contacts("c.txt", **options), 60, "FRO", start=0, end=99, jobs=0)
    assert found.snapshots[0].edge_weights.tolist() == weights


def test_a_column_before_the_time_is_no_weight_for_its_place_alone():
    table = pd.DataFrame(ROWS, columns=["t", "i", "j", "x"])[["i", "j", "x", "t"]]
    with pytest.raises(ns.InputError, match="may hold weights"):
        ns.temporal(table, 60, "FRO", jobs=0)
    for answer, weights in (({"weight": "x"}, [5, 4]), ({"unweighted": True}, [1, 1, 1])):
        found = ns.temporal(table, 60, "FRO", jobs=0, **answer)
        assert found.snapshots[0].edge_weights.tolist() == weights
    with pytest.raises(ns.InputError, match="yet to be read"):
        ns.temporal(ns.read_contacts(table, weight="x"), 60, unweighted=True)


def test_signed_contacts_get_advice_that_can_be_followed():
    table = pd.DataFrame(ROWS, columns=["t", "i", "j", "rating"]).replace({"rating": {4: -4}})
    with pytest.raises(ns.InputError, match='`unweighted=True`, or `distance="correlation"`'):
        ns.temporal(table, 60, "JAC", jobs=0)


def test_counts_that_happen_to_be_1_are_no_lack_of_weights(caplog):
    caplog.set_level("INFO", "netspace")
    rows = [(t, "a", other) for t, others in enumerate(["bbc", "bc", "bcc"]) for other in others]
    assert len(ns.temporal(rows, 1, "JAC", counts=True, jobs=0).matrix) == 3
    assert "are weighted" not in caplog.text


def test_the_command_asks_whether_an_unnamed_column_holds_weights(cli):
    pd.DataFrame(ROWS, columns=["t", "i", "j", "x"]).to_csv("c.csv", index=False)
    command = "temporal c.csv --window 60 -d FRO -j 0 --matrix m.csv"
    assert "column 'x' may hold weights: give --weight" in cli(command).error
    for option, squares in {"--weight x": 32, "--unweighted": 2, "--counts": 3}.items():
        assert cli(f"{command} {option}").status == 0
        assert pd.read_csv("m.csv")["1"][0] == pytest.approx(np.sqrt(2 * squares))


def weighted_contacts(weights):
    """A row of weights for each step, on the node pairs of a complete graph of 30 nodes."""
    steps, pairs = np.nonzero(weights)
    sources, targets = (ends[pairs] for ends in np.triu_indices(30, 1))
    return pd.DataFrame({"t": steps, "i": sources, "j": targets, "weight": weights[steps, pairs]})


def test_a_period_and_a_change_in_the_weights_alone_are_found():
    rng = np.random.default_rng(0)
    edges, steps = rng.random(435) < 0.2, np.arange(36)[:, None]
    noise = edges * rng.uniform(1, 2, (36, 435))
    rhythm = noise * (1 + rng.random((4, 435)))[steps.ravel() % 4]
    found = ns.temporal(weighted_contacts(rhythm), 1, jobs=0, permutations=39)
    assert (found.period, found.distance, len(found.changes)) == (4, "JAC", 0)
    switch = noise * np.where(steps < 20, 1, 1 + rng.random(435))
    found = ns.temporal(weighted_contacts(switch), 1, jobs=0, permutations=39)
    assert (found.period, found.changes["window"].tolist()) == (None, [20])


def test_a_few_huge_weights_hide_no_change():
    rng = np.random.default_rng(0)
    chances = rng.beta(0.4, 2, (2, 435)).repeat(15, axis=0)
    weights = (rng.random(chances.shape) < chances) * rng.lognormal(0, 3, chances.shape)
    found = ns.temporal(weighted_contacts(weights), 1, jobs=0, permutations=39)
    assert found.changes_text.startswith("change at 15 (window 15) with JAC of log weights")


def test_small_weighted_snapshots_have_a_value_under_a_distance_that_ignores_weights():
    rows = pd.DataFrame({"t": range(4), "i": 0, "j": [1, 2, 3, 4], "weight": [2, 3, 4, 5]})
    assert ns.temporal(rows, 1, "POR", jobs=0).matrix.shape == (4, 4)


def test_signed_snapshots_are_compared_by_their_correlation():
    weights = np.random.default_rng(0).normal(size=(9, 6, 6))
    found = ns.temporal(weights + weights.transpose(0, 2, 1), jobs=0)
    assert found.change_matrix.attrs["distance"] == "COR"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "either --window LENGTH or --snapshots"),
        ("--window 1 --threshold 2", "--threshold needs --snapshots"),
        ("--window 1 --where a=1", "need --snapshots"),
        ("--snapshots --time-unit s", "--time-unit is for contact lists"),
    ],
)
def test_the_command_refuses_options_that_it_would_ignore(cli, options, cause):
    Path("c.txt").write_text("a b 1\n")
    assert cause in cli(f"temporal c.txt {options}").error


def test_enron_breaks_twice_and_its_false_dates_make_no_period(shared):
    emails = ns.read_contacts(shared / "data/temporal/enron.txt.xz", time=1)
    found = ns.temporal(emails, "7d", jobs=0, permutations=199)
    clearest = found.changes.nsmallest(2, "p_value")["time"].sort_values()
    errors = clearest.to_numpy() - pd.to_datetime(["1999-12-08", "2001-05-25"])
    assert abs(errors).max() < pd.Timedelta(weeks=3)
    assert found.period is None
