import numpy as np
import pandas as pd
import pytest

from netspace.studies.rules import Curve, judge
from netspace.studies.scorecard import properties

X = np.linspace(0, 1, 21)
MIDDLE = {"within": (0.4, 0.6), "around": (0.2, 0.8)}
START = {"within": (0, 0.3)}
ENDS = {"within": (0, 0.1), "against": (0.9, 1)}


def bump(at, width=0.08):
    return np.exp(-(((X - at) / width) ** 2))


def curve(mean, sd=0.01, pairs=100, x=X, block=1):
    rows = pd.DataFrame({"x": x, "mean": mean, "sd": sd, "pairs": pairs})
    return Curve.of(rows.assign(sem=rows.sd / np.sqrt(rows.pairs)), "x", block)


def verdict_on(curve, asked):
    return judge(curve, asked["rule"], **asked["settings"]).verdict


@pytest.mark.parametrize(
    ("rule", "settings", "mean", "verdict"),
    [
        ("symmetry", {"about": 0.5}, bump(0.5) + 0.05 * X, "yes"),
        ("symmetry", {"about": 0.5}, bump(0.5) + 0.15 * X, "weak"),
        ("symmetry", {"about": 0.5}, bump(0.4), "no"),
        ("symmetry", {"about": 0.95}, bump(0.5), "not enough data"),
        ("trend", {}, X, "yes"),
        ("trend", {}, bump(0.5), "weak"),
        ("trend", {}, 1 + 0.05 * X, "no"),
        ("trend", {}, 0 * X, "no"),
        ("peak", MIDDLE, bump(0.45), "yes"),
        ("peak", MIDDLE, bump(0.5) + 0.999 * bump(0.9), "weak"),
        ("peak", MIDDLE, 0.999 * bump(0.5) + bump(0.9), "weak"),
        ("peak", MIDDLE, 0.8 * bump(0.5) + bump(0.9), "no"),
        ("peak", {"within": (2, 3), "around": (1, 4)}, X, "not enough data"),
        ("landmark", MIDDLE, bump(0.5), "yes"),
        ("landmark", MIDDLE, 0.3 * bump(0.5) + bump(0.9), "weak"),
        ("landmark", MIDDLE, 0.05 * bump(0.5) + bump(0.9), "no"),
        ("landmark", MIDDLE, 1 - bump(0.5), "weak"),
        ("landmark", MIDDLE, 1 - np.tanh((X - 0.5) * 9), "weak"),
        ("landmark", MIDDLE, X, "no"),
        # What a distance that is only noise gives: 0 where the graphs are equal, and else constant.
        ("landmark", MIDDLE, (X % 1 > 0) + 0.001 * bump(0.5), "no"),
        ("decay", START, np.exp(-3 * X), "yes"),
        ("decay", START, bump(0.2, 0.2), "weak"),
        ("decay", START, bump(0) + 0.5 * bump(0.7), "no"),
        ("decay", START, X, "no"),
        ("excess", ENDS, 1 - X, "yes"),
        ("excess", ENDS, bump(0.5) + 0.05 * (1 - X), "weak"),
        ("excess", ENDS, X, "no"),
    ],
)
def test_each_rule_on_shapes_whose_answer_is_plain(rule, settings, mean, verdict):
    assert judge(curve(mean), rule, **settings).verdict == verdict


def test_a_trend_has_a_direction():
    trends = [judge(curve(mean), "trend").trend for mean in (X, 1 - X, bump(0.5))]
    assert trends == ["rises", "falls", "both ways"]


def test_a_peak_in_the_spread_is_a_weak_sign():
    finding = judge(curve(X, sd=0.01 + 0.3 * bump(0.5)), "landmark", **MIDDLE)
    assert finding[:2] == ("weak", "a peak in the standard deviation at x = 0.5")


@pytest.mark.parametrize(("noisy", "lift"), [(20, 0), (10, 1)], ids=["at the end", "in the middle"])
def test_one_noisy_point_does_not_deny_a_decay(noisy, lift):
    is_noisy = np.arange(len(X)) == noisy
    falling = curve(np.exp(-3 * X) + lift * is_noisy, sd=np.where(is_noisy, 5, 0.01))
    assert judge(falling, "decay", **START).verdict == "not enough data"


def test_few_blocks_or_much_noise_is_not_enough_data():
    for poor in (curve(X, pairs=4), curve(X, pairs=40, block=10), curve(X, sd=9)):
        assert judge(poor, "trend").verdict == "not enough data"


@pytest.mark.parametrize(("points", "pairs"), [(13, 5), (13, 50), (100, 10), (200, 1000)])
@pytest.mark.parametrize("law", ["normal", "exponential", "lognormal"])
def test_flat_noise_scores_no_yes(points, pairs, law):
    rng = np.random.default_rng(0)
    for asked in properties(full=True) * 4:
        low, high = {1: (0, 1), 4: (2.01, 6), 5: (-5, 5)}.get(asked["figure"], (1e-4, 1e2))
        x = (np.geomspace if asked.get("log") else np.linspace)(low, high, points)
        values = getattr(rng, law)(size=(points, pairs)) + 5 * (law == "normal")
        flat = curve(values.mean(axis=1), values.std(axis=1, ddof=1), pairs, x)
        assert verdict_on(flat, asked) != "yes", asked


@pytest.fixture(scope="module")
def showing(shared):
    """The distances that a property's rule gives these verdicts, on the published curves."""
    table = pd.read_csv(shared / "reference" / "published.csv")
    by_name = {asked["name"]: asked for asked in properties(full=True)}

    def those(name, verdicts=("yes",), ensemble=None):
        asked = by_name[name]
        rows = table[table.figure == asked["figure"]]
        rows = rows[rows.ensemble == (ensemble or asked["ensemble"])]
        return {
            label
            for label, points in rows.groupby("distance")
            if verdict_on(curve(points["mean"], points.sd, points.pairs, points.value), asked)
            in verdicts
        }

    return those


def test_the_papers_five_are_symmetric_and_peak_at_one_half(showing):
    five = {"HAM", "HIM", "FRO", "POD", "DJS"}
    assert showing("Complement symmetry") == five
    assert showing("Maximum near p = 1/2", ensemble="gnp") >= five
    assert showing("Maximum near p = 1/2") >= five


def test_published_dcn_does_not_decay_with_gamma_though_most_do(showing):
    assert "DCN" in showing("Monotonic decay with gamma", ["no"])
    assert len(showing("Monotonic decay with gamma", ["yes", "weak"])) > 10


def test_most_published_distances_peak_between_alpha_1_and_2(showing):
    peaking = showing("Maximum at 1 < alpha <= 2")
    assert len(peaking) > 10
    assert "DCN" not in peaking


def test_the_small_world_findings_of_the_papers_prose(showing):
    larger_when_random = "JAC HAM HIM FRO POD DJS QJS DCN NBD DNB"
    assert showing("Small-world > random", ["no"]) >= set(larger_when_random.split())
    assert "POR" in showing("Path length sensitivity")
    assert "CSE" in showing("Clustering sensitivity", ["yes", "weak"])
    assert "HAM" in showing("Clustering sensitivity", ["no"])
