import logging
import xml.etree.ElementTree as ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netspace as ns


def summary(x, mean, sd=0.0, distance="D", **more):
    columns = {"ensemble": "e", "x": x, **more, "distance": distance, "mean": mean, "sd": sd}
    rest = {"sem": 0.01, "pairs": 9, "undefined": 0, "failed": 0, "too_large": 0, "version": 1}
    return pd.DataFrame(columns | rest | {"design": "independent", "key": "k"})


def raw(values):
    columns = {"ensemble": "e", "x": 1, "seed": 0, "distance": "D", "value": values}
    return pd.DataFrame(columns | {"status": "ok", "version": 1, "design": "pooled", "key": "k"})


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def maxima(axes):
    return [tuple(line.get_xydata()[0]) for line in axes.lines if line.get_marker() == "v"]


def test_a_panel_has_the_mean_its_band_the_spread_and_both_maxima():
    (axes,) = ns.plot(summary([3, 1, 2], [2.0, 1.0, 5.0], sd=[1.5, 0.5, 1.0])).axes
    mean, spread = axes.lines[:2]
    assert mean.get_xydata().tolist() == [[1, 1], [2, 5], [3, 2]]
    assert (spread.get_ydata().tolist(), spread.get_linestyle()) == ([0.5, 1, 1.5], "--")
    band = axes.collections[0].get_paths()[0].vertices[:, 1]
    assert (band.min(), band.max()) == pytest.approx((0.99, 5.01))
    assert maxima(axes) == [(2, 5), (3, 1.5)]


def test_the_maximum_of_a_negligible_spread_is_not_marked():
    (axes,) = ns.plot(summary([1, 2, 3], [1.0, 5.0, 2.0], sd=[0.01, 0.01, 0.02])).axes
    assert maxima(axes) == [(2, 5)]


@pytest.mark.parametrize(
    ("x", "mean", "scales"),
    [
        ([1, 2, 3, 4], [1, 2, 3, 4], ("linear", "linear")),
        ([1, 10, 100, 1000], [1, 2, 3, 4], ("log", "linear")),
        ([0, 0.01, 0.1, 1], [0, 0, 0, 0], ("symlog", "linear")),
        ([1, 2, 3, 4], [1, 1e-3, 1e-6, 1e-9], ("linear", "log")),
    ],
)
def test_axes_are_logarithmic_where_the_numbers_call_for_it(x, mean, scales):
    (axes,) = ns.plot(summary(x, mean)).axes
    assert (axes.get_xscale(), axes.get_yscale()) == scales
    assert axes.get_ylim()[0] < min(mean) <= max(mean) < axes.get_ylim()[1]


def test_a_short_logarithmic_axis_has_plain_numbers():
    (axes,) = ns.plot(summary([30, 60, 120, 240], 1.0)).axes
    assert {"50", "100", "200"} <= {label.get_text() for label in axes.get_xticklabels()}


def test_a_point_between_gaps_shows_on_a_fine_grid():
    mean = np.r_[np.nan, 1.0, np.nan, np.ones(40)]
    (axes,) = ns.plot(summary(range(43), mean)).axes
    assert axes.lines[0].get_markevery() == [1]


def test_joined_tables_give_a_curve_each():
    figure = ns.plot(pd.concat([summary([1, 2, 3], 1.0, n=n) for n in (10, 20)]))
    assert legend(figure)[:2] == ["n=10", "n=20"]


def test_versions_are_never_one_curve():
    old, new = summary([1, 2], 1.0), summary([1, 2], 2.0).assign(version=2, key="new")
    assert legend(ns.plot(pd.concat([old, new])))[:2] == ["version 1 (k)", "version 2 (new)"]


def test_an_empty_panel_says_why():
    (axes,) = ns.plot(summary([1, 2], np.nan).assign(pairs=0, too_large=9)).axes
    assert [text.get_text() for text in axes.texts] == ["too large"]


def test_a_histogram_of_stepped_values_is_not_combed():
    values = np.arange(61).repeat(10) / 4950
    (axes,) = ns.plot(raw(values)).axes
    counts = axes.patches[0].get_data().values
    assert counts.sum() == len(values)
    assert len(set(counts[:-1])) == 1
    assert axes.lines[0].get_xdata()[0] == pytest.approx(values.mean())


@pytest.mark.parametrize("values", [[0.0] * 5, [3.0], [1, 1 + 1e-15], [0.1, 0.25, 0.9, np.pi]])
def test_a_histogram_counts_every_pair(values):
    (axes,) = ns.plot(raw(values)).axes
    assert axes.patches[0].get_data().values.sum() == len(values)


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_the_suffix_chooses_the_format(tmp_path, suffix, start):
    ns.plot(summary([1, 2], 1.0), tmp_path / f"a.{suffix}")
    assert (tmp_path / f"a.{suffix}").read_bytes().startswith(start)


@pytest.mark.filterwarnings("error")
def test_users_text_stays_text_and_fits(tmp_path):
    text = r"$\nonsense$ <b>&"
    table = summary([1, 2], 1.0, distance=f"{text}/{'long' * 30}")
    ns.plot(table, tmp_path / "a.svg", title=text * 9)
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (summary([], []), {}, "nothing to plot"),
        (summary([1], [1]), {}, "no number varies"),
        (summary([1, 2], 1.0), {"x": "xx"}, "did you mean 'x'"),
        (summary([1, 2], 1.0, fit="exact"), {"x": "fit"}, "not a number"),
        (summary(range(31), 1.0, n=range(31)), {}, "31 curves"),
        (summary([1, 2], 1.0), {"path": "a.gif"}, "must end in"),
    ],
)
def test_what_cannot_be_drawn_is_refused(table, options, message):
    with pytest.raises(ns.InputError, match=message):
        ns.plot(table, **options)


def test_a_figure_offers_itself_to_a_notebook():
    image, _ = ns.plot(summary([1, 2], 1.0))._repr_png_()
    assert image.startswith(b"\x89PNG")


def test_a_title_names_the_file_and_never_its_hash(tmp_path):
    ns.save_graph(nx.karate_club_graph(), tmp_path / "karate.graphml")
    given = {"graph": tmp_path / "karate.graphml", "share": [0.1, 0.5]}
    table = ns.sweep("rewire", **given, pairs=2, distances="JAC", jobs=0, db="lab.db")
    assert ns.plot(table).get_suptitle() == "rewire graph=karate.graphml keep_degrees=true"
    with ns.Store("lab.db") as store:
        assert ns.plot(store.results()).get_suptitle() == "rewire keep_degrees=true"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", ["png", "pdf"])
def test_names_in_any_script_draw_without_warnings(suffix, caplog):
    # Of the fonts that come with matplotlib only STIX has ⌖, and no font has U+10FFFF.
    names = ["東京", "दिल्ली", "Ελλάδα ⌖", "😀\t", "\U0010ffff"]
    matrix = pd.DataFrame(abs(np.arange(5.0) - np.arange(5.0)[:, None]), names, names)
    figure = ns.map_networks(matrix, classes=names).plot(f"map.{suffix}")
    ns.plot(summary([1, 2], 1.0, distance=names[2]), f"sweep.{suffix}", title=" ".join(names))
    drawn = {label.get_text() for axes in figure.axes for label in axes.get_yticklabels()}
    assert {"Ελλάδα ⌖", r"\U0010ffff"} <= drawn
    assert [record for record in caplog.records if record.levelno >= logging.WARNING] == []
