from html.parser import HTMLParser

import numpy as np
import pytest

import netspace as ns
from netspace.studies.scorecard import properties

PLUGIN = """
import netspace as ns

@ns.descriptor("edge-count", kind="vector")
def edges(graph):
    if graph.n > 200:
        raise RuntimeError("too many for me")
    return [float(graph.m)]

@ns.hookimpl
def netspace_distances():
    return [ns.Distance("edges", label="=<b>&", descriptor=edges, metric="euclidean")]
"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)

    def every(self, tag, attribute):
        return [its[attribute] for name, its in self.tags if name == tag and attribute in its]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("scorecard")


@pytest.fixture(scope="module")
def card(folder):
    return ns.scorecard("HAM", pairs=50, db=folder / "lab.db", html=folder / "ham.html", jobs=0)


def test_hamming_scores_what_its_closed_form_says(card):
    found = card.set_index(["ensemble", "property"])
    assert len(found) == 15
    assert found.verdict["gnp", "Complement symmetry"] == "yes"
    assert found.verdict["rgg", "Maximum near p = 1/2"] == "yes"
    assert found.verdict["gnp", "Trend with n"] == "no"
    assert found.trend["gnk", "Trend with n"] == "falls"
    assert found.verdict["gnk", "Detects the giant 1-core"] == "no"
    assert found.verdict["ws", "Small-world > random"] == "no"


def test_the_page_stands_alone_and_has_a_curve_behind_each_cell(card, folder):
    page = Page(folder / "ham.html")
    assert page.every("td", "class") == [it.replace(" ", "-") for it in card.verdict]
    assert page.every("a", "href") == [*(f"#{it}" for it in page.every("figure", "id")), "#top"]
    assert len(page.every("polygon", "points")) == 15
    assert not [tag for tag, its in page.tags if tag == "script" or "src" in its]


def test_reproduce_reuses_the_scorecards_sweeps(card, folder, cli):
    ran = cli("reproduce -d HAM --pairs 50 -j 0 --dry-run --db", folder / "lab.db")
    assert " 0 are missing" in ran.err


def test_the_cost_is_measured_when_every_result_is_stored(card, folder, cli):
    ran = cli("scorecard -d HAM --pairs 50 -j 0 --db", folder / "lab.db")
    assert (ran.status, ran.err.count("results: 0 computed")) == (0, 1)
    head, first, *_, cost = (line.split() for line in ran.out.splitlines())
    assert head == ["ensemble", "property", "HAM", "evidence"]
    assert first[:4] == ["gnp", "Complement", "symmetry", "yes"]
    assert float(cost[3]) > 0


def test_loose_plugins_and_combinations_are_scored_and_labels_stay_text(cli, tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    chosen = "--plugin mine.py -d edges -d degree/euclidean"
    ran = cli(f"scorecard {chosen} --pairs 10 -j 0 --format csv --html a.html")
    assert (ran.status, "too many for me" in ran.err) == (1, True)
    mine, combined = (rows for _, rows in ran.table.groupby("distance", sort=False))
    assert mine.distance.iloc[0] == "'=<b>&"
    assert (mine.failed.any(), combined.failed.any()) == (True, False)
    assert set(ran.table.verdict) == {"not enough data"}
    assert Page(tmp_path / "a.html").texts.count("=<b>&") == 2


@pytest.mark.parametrize(
    ("line", "message"), [("-d HAN", "did you mean"), ("--html a.py", "must end in .html")]
)
def test_bad_input_is_refused_before_any_work(cli, tmp_path, line, message):
    assert message in cli(f"scorecard -j 0 {line}").error
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "overlay"), [("Path length sensitivity", 0), ("Clustering sensitivity", 1)]
)
def test_the_quick_windows_hold_the_steepest_falls(name, overlay):
    (part,) = ns.Study.read(3).parts
    p = [point.values["p"] for point in part.plan.points[::2]]
    plan = ns.SweepPlan("ws", **part.plan.points[0].values | {"p": p})
    steepest = np.diff(part.overlays[overlay].measure(plan, ns.Runner(jobs=0))).argmin()
    (asked,) = (asked for asked in properties(full=False) if asked["name"] == name)
    low, high = asked["settings"]["within"]
    assert low <= np.sqrt(p[steepest] * p[steepest + 1]) <= high
