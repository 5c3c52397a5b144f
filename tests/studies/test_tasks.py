"""`scorecard --tasks`, on distances whose scores are known beforehand."""

from pathlib import Path

import numpy as np
import pytest

import netspace as ns
from netspace.studies.tasks import Tasks

PLUGIN = """
import netspace as ns

@ns.descriptor("node-count")
def nodes(graph):
    if graph.n > 300:
        raise RuntimeError("too many for me")
    return [float(graph.n)]

@ns.hookimpl
def netspace_distances():
    return [ns.Distance("nodes", label="<b>&", descriptor=nodes, metric="euclidean")]
"""


@ns.descriptor("nearly-node-count")
def nearly_node_count(graph):
    return np.array([graph.n * (1 + 1e-15 * (graph.m % 5)), 0.0])


@pytest.fixture(scope="module")
def card():
    by_size = ns.Distance("by size", descriptor=nearly_node_count, metric="euclidean")
    table = ns.scorecard(["LPD", "JAC", "REP", by_size], tasks=True, pairs=2, seed=77, jobs=0)
    return table.set_index(["distance", "task"])


def test_the_default_for_unrelated_graphs_tells_the_families_apart(card):
    assert card.score["LPD", "families"] >= 0.9
    assert card.score["LPD", "size"] >= 0.9


def test_counting_edges_tracks_rewiring_and_cannot_tell_which_were_lost(card):
    assert card.score["JAC", "rewiring"] == pytest.approx(1)
    assert card.score["JAC", "change"] == pytest.approx(0.5, abs=0.1)
    assert "bridge 1.00" in card.note["REP", "change"]


def test_aligned_distances_get_no_score_on_unrelated_graphs(card):
    rows = card.loc["JAC"].loc[["families", "size"]]
    assert rows.score.isna().all()
    assert rows.note.str.contains("do not correspond").all()


def test_a_distance_that_sees_only_size_is_at_chance_or_worse(card):
    rows = card.loc["by size"]
    assert rows.score[["rewiring", "change", "size"]].tolist() == [0, 0.5, 0]
    assert rows.score["families"] == pytest.approx(rows.chance["families"], abs=0.01)


def test_each_family_comes_at_each_size_and_density():
    graphs = Tasks.of(full=False, repeats=1, seed=0).by_name["families"].graphs
    assert [graph.n for graph in graphs] == [200, 200, 400, 400] * 7
    assert [graph.degrees.mean() for graph in graphs] == pytest.approx([8, 16] * 14, rel=0.1)


def test_the_command_scores_a_plugin_and_reports_its_failures(cli):
    Path("mine.py").write_text(PLUGIN)
    ran = cli("scorecard --tasks --plugin mine.py -d nodes -d DJS --pairs 1 -j 0 --html a.html")
    assert (ran.status, "too many for me" in ran.err) == (1, True)
    head, mine, _, chance = (line.split() for line in ran.out.splitlines())
    assert head == ["distance", "families", "rewiring", "change", "size"]
    assert (mine, chance[:2]) == (["<b>&", "0", "0.5"], ["by", "chance"])
    assert "&lt;b&gt;&amp;" in Path("a.html").read_text("utf-8")


def test_bad_repeats_are_refused_and_a_dry_run_computes_nothing(cli):
    assert "repeats" in cli("scorecard --tasks --pairs 0").error
    ran = cli("scorecard --tasks --pairs 1 --dry-run")
    assert (ran.out, "412 pairs" in ran.err) == ("", True)
