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
        ([(0, 1, 2)], np.timedelta64(1, "M"), {}, "months and years"),
        ([(0, 1, 2)], "1M", {}, "months and years"),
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


def test_the_example_finds_its_daily_rhythm_as_the_command_does(cli, capsys):
    runpy.run_path(Path(__file__).parents[2] / "examples/temporal_contacts.py")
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
