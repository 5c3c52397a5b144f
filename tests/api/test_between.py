from itertools import combinations, product
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netspace as ns
from netspace.plots.between import plot_between

SPARSE, DENSE = "gnp n=16 p=0.2", "gnp n=16 p=0.5"


def between(a, b, distances="HAM", **options):
    defaults = {"samples": 8, "permutations": 999, "jobs": 0}
    return ns.between(a, b, distances, **defaults | options)


def gnp(count, p, seed=0, n=16):
    return [ns.sample("gnp", n=n, p=p, seed=seed, index=i) for i in range(count)]


def save(folder, graphs, names=None):
    Path(folder).mkdir()
    for name, graph in zip(names or range(len(graphs)), graphs, strict=True):
        nx.write_graphml(graph.to_networkx(), f"{folder}/{name}.graphml")


def energy(matrix, a, b):
    within = (np.mean([matrix[pair] for pair in combinations(side, 2)]) for side in (a, b))
    return 2 * matrix[np.ix_(a, b)].mean() - sum(within)


def test_the_table_against_every_split_worked_out_plainly():
    graphs = gnp(3, 0.25) + gnp(5, 0.35)
    matrix = ns.pairwise(graphs, "DJS").to_numpy()
    splits = [energy(matrix, a, np.setdiff1d(range(8), a)) for a in combinations(range(8), 3)]
    row = between(graphs[:3], graphs[3:], "DJS", permutations=20_000).iloc[0]
    assert row["within_a"] == pytest.approx(matrix[:3, :3].sum() / 6)
    assert row["between"] == pytest.approx(matrix[:3, 3:].mean())
    assert row["energy"] == pytest.approx(splits[0])
    assert row["p_value"] == pytest.approx(np.mean(np.array(splits) >= splits[0]), abs=0.01)

    first, second = np.triu_indices(8, 1)
    across = (first < 3) & (second >= 3)
    weights = np.select([across, second < 3], [2 / 15, 1 / 3], 1 / 10)
    moments = np.cov(matrix[first, second], across, aweights=weights)
    assert row["effect"] == pytest.approx(moments[0, 1] / np.sqrt(moments.diagonal().prod()))


def test_paired_against_every_swap_worked_out_plainly():
    a, b = gnp(5, 0.25), gnp(5, 0.3)
    matrix = ns.pairwise(a + b, "DJS").to_numpy()
    swaps = [np.array(it) for it in product([0, 5], repeat=5)]
    energies = np.array([energy(matrix, np.arange(5) + it, np.arange(5) + 5 - it) for it in swaps])
    row = between(a, b, "DJS", paired=True, permutations=20_000).iloc[0]
    assert row["p_value"] == pytest.approx((energies >= energies[0] - 1e-12).mean(), abs=0.01)
    assert row["between"] == pytest.approx(matrix[:5, 5:][~np.eye(5, dtype=bool)].mean())


def test_pairing_finds_a_change_that_the_subjects_hide():
    before = {f"s{i}": graph for i, graph in enumerate(gnp(12, 0.3))}
    after = {name: nx.Graph(graph.to_networkx()) for name, graph in reversed(before.items())}
    for graph in after.values():
        graph.add_edges_from([(0, i) for i in range(1, 6)])
    assert between(before, after)["p_value"][0] > 0.5
    assert between(before, after, paired=True)["p_value"][0] < 0.01

    renamed = {f"{name}-after": after[name] for name in before}
    assert between(before, renamed, paired=True)["p_value"][0] < 0.01


def test_por_tells_small_worlds_apart_and_distances_are_ranked():
    table = between("ws n=100 k=8 p=0.01", "ws n=100 k=8 p=0.1", "HAM,POR")
    assert table["distance"].tolist() == ["POR", "HAM"]
    assert table["p_adjusted"][0] <= 0.005


def test_mutag_classes_differ(cli, shared):
    mutag = str(shared / "data/collections/MUTAG")
    options = "between -d DJS,JAC -j 0 --permutations 999 --format csv"
    table = cli(options, mutag).table
    assert table["status"].tolist() == ["ok", "undefined"]
    assert table.loc[0, ["p_adjusted", "graphs_a", "graphs_b"]].tolist() == [0.001, 63, 125]
    chosen = cli(options, f"{mutag} class=1", f"{mutag} class=-1").table
    assert chosen["within_b"][0] == pytest.approx(table["within_a"][0])


def connectomes(seed, boost):
    """Six modules of 15 regions, with log-normal weights that are `boost` times higher in one."""
    rng, modules = np.random.default_rng(seed), np.arange(90) // 15
    inside = modules[:, None] == modules
    scale = np.where(inside, np.where(modules == 0, boost, 1), 0.3)
    for _ in range(20):
        present = rng.random((90, 90)) < np.where(inside, 0.8, 0.15)
        upper = np.triu(present * scale * rng.lognormal(0, 0.4, (90, 90)), 1)
        yield upper + upper.T


def test_connectomes_that_differ_in_one_module_and_those_that_do_not():
    distances = "FRO,JAC,IPM,DCN,POR"
    changed = between(connectomes(0, 1), connectomes(1, 1.3), distances).set_index("distance")
    assert changed["p_adjusted"][["FRO", "IPM"]].max() <= 0.01
    assert changed["p_adjusted"]["POR"] > 0.05
    assert changed["note"]["POR"] == "weights ignored"
    assert between(connectomes(0, 1), connectomes(1, 1), distances)["p_adjusted"].min() > 0.05


def test_false_alarms_keep_their_level_when_graphs_are_left_out():
    tables = [
        between(gnp(6, 0.3, seed, 12), gnp(9, 0.3, -seed % 997, 12), "REP,HAM", permutations=99)
        for seed in range(1, 61)
    ]
    p_values = pd.concat(tables).groupby("distance")["p_value"]
    assert (pd.concat(tables)["graphs_b"] < 9).sum() > 20
    assert p_values.mean().tolist() == pytest.approx([0.5, 0.5], abs=0.11)
    assert np.mean([table["p_adjusted"].min() <= 0.1 for table in tables]) < 0.2


def test_a_graph_with_no_value_is_left_out_of_that_distance_alone():
    a, b, broken = gnp(5, 0.5), gnp(5, 0.6), gnp(1, 0.02)
    table = between(a + broken, b, "REP,HAM").set_index("distance")
    assert table["graphs_a"].to_dict() == {"REP": 5, "HAM": 6}
    assert "1 of 11 graphs left out: a graph is disconnected" in table["note"]["REP"]
    assert table["energy"]["REP"] == pytest.approx(between(a, b, "REP")["energy"][0])
    paired = between(a + broken, b + gnp(1, 0.7), "REP", paired=True)
    assert paired.loc[0, ["graphs_a", "graphs_b"]].tolist() == [5, 5]
    assert between(broken * 3, b, "REP")["status"][0] == "undefined"


def test_a_constant_distance_is_no_evidence():
    star = nx.star_graph(9)
    stars = [nx.relabel_nodes(star, {0: i, i: 0}) for i in range(10)]
    table = between(stars[:5], stars[5:], "DJS,LSD,HAM,IPM")
    assert (table[["p_value", "p_adjusted"]] == 1).all(axis=None)
    assert table["effect"].isna().all()


def test_no_sample_is_paired_with_itself():
    def twins(g, h):
        return float(set(g.edges) == set(h.edges))

    assert between(DENSE, DENSE, twins)["between"][0] == 0
    assert between(DENSE, gnp(8, 0.5), twins)["between"][0] == 0
    assert between(DENSE, "gnp n=16 p=0.4,0.5", twins)["between"].tolist() == [0, 0]


@pytest.mark.parametrize("nodes", ["same", "union"])
def test_a_range_on_either_side_is_its_points_one_by_one(nodes):
    sides = "gnp n=16,20 p=0.1,0.3", SPARSE
    ahead, behind = between(*sides, nodes=nodes), between(*sides[::-1], nodes=nodes)
    assert ahead[["n", "p"]].to_numpy().tolist() == [[16, 0.1], [16, 0.3], [20, 0.1], [20, 0.3]]
    alone = [between(f"gnp n={n} p={p}", SPARSE, nodes=nodes) for n, p in ahead[["n", "p"]].values]
    columns = ["within_a", "within_b", "between", "energy", "effect"]
    np.testing.assert_allclose(ahead[columns], pd.concat(alone)[columns])
    np.testing.assert_allclose(behind["within_b"], ahead["within_a"])


def test_a_range_is_adjusted_for_its_points(caplog):
    chances = [0.1, 0.19, 0.26, 0.6]
    columns = ["distance", "p_value", "p_adjusted"]
    table = between(SPARSE, ("gnp", {"n": 16, "p": chances}), "DJS,HAM")
    alone = pd.concat([between(SPARSE, f"gnp n=16 p={p}", "DJS,HAM")[columns] for p in chances])
    assert table["p_value"].tolist() == alone["p_value"].tolist()
    for label, rows in alone.groupby("distance"):
        stepped = np.maximum.accumulate(np.sort(rows["p_adjusted"]) * [4, 3, 2, 1]).clip(max=1)
        adjusted = table.loc[table["distance"] == label, "p_adjusted"].to_numpy()
        assert adjusted[np.argsort(rows["p_adjusted"])] == pytest.approx(stepped)
    assert "could be significant" not in caplog.text
    between(gnp(1, 0.9), "gnp n=16 p=0.1,0.2", samples=30)
    assert "no adjusted p-value can be much below 0.065" in caplog.text


def test_weights_or_direction_on_one_side_alone_are_no_difference():
    a, b, rng = gnp(8, 0.3), gnp(8, 0.3, seed=1), np.random.default_rng(0)
    weighted = [graph.with_edges(*graph.ends, rng.uniform(2, 9, graph.m)) for graph in a]
    directed = [graph.with_edges(*graph.ends, directed=True) for graph in a]
    plain = between(a, b, "FRO,JAC")
    assert plain["p_adjusted"].min() > 0.05
    for side in (weighted, directed):
        pd.testing.assert_frame_equal(between(side, b, "FRO,JAC"), plain)
    assert between("gnp n=16 p=0.3", weighted, "FRO")["p_value"][0] > 0.05
    with pytest.raises(ns.InputError, match="only 4 of 8 graphs are weighted"):
        between(weighted[:4] + a[4:], weighted)
    with pytest.raises(ns.InputError, match="copies, weight for weight"):
        between(weighted[:4] * 2, weighted[4:])


def test_a_model_takes_the_labels_of_real_networks(caplog):
    real = [nx.relabel_nodes(it.to_networkx(), "region {}".format) for it in gnp(8, 0.2, seed=5)]
    assert between(SPARSE, real)["p_value"][0] > 0.05
    assert between(real, DENSE)["p_value"][0] < 0.01
    row = between("gnp n=34 p=0.14", nx.karate_club_graph(), "DJS", samples=40).iloc[0]
    assert row["p_value"] == pytest.approx(1 / 41, abs=0.015)
    assert np.isnan(row["within_b"])
    assert "only one side is weighted" in caplog.text


def test_a_store_is_reused_and_without_one_nothing_is_kept(cli):
    line, sides = "between -d HAM --samples 6 -j 0 --format csv", (SPARSE, DENSE)
    fresh = cli(line, *sides)
    assert not list(Path().iterdir())
    ns.sweep("gnp", n=16, p=[0.2, 0.5], pairs=3, distances="HAM", db="lab.db", jobs=0)
    assert "72 computed, 6 reused" in cli(f"{line} --db lab.db", *sides).err
    again = cli(f"{line} --db lab.db", *sides)
    assert "results: 0 computed" in again.err
    pd.testing.assert_frame_equal(again.table, fresh.table)


def test_a_failure_spoils_only_its_distance():
    def broken(g, h):
        return 1 / (g.number_of_edges() % 2)

    table = between(SPARSE, DENSE, [broken, "HAM"])
    assert table["status"].tolist() == ["ok", "failed"]
    assert table["p_adjusted"].isna().tolist() == [False, True]


def test_folders_patterns_and_figures(cli):
    save("ill", gnp(6, 0.5))
    save("well", gnp(6, 0.2))
    ran = cli("between ill well/*.graphml -d DJS -j 0 --paired --plot rank.png --format csv")
    assert ran.table["p_value"][0] == pytest.approx(2 / 64, abs=0.01)
    assert Path("rank.png").read_bytes().startswith(b"\x89PNG")

    table = between(SPARSE, "gnp n=16 p=0.1,0.2,0.6", "DJS")
    curve = plot_between(table).axes[0].lines[0]
    np.testing.assert_allclose(curve.get_xydata(), table[["p", "energy"]])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gnp n=9 p=0.1,0.2", "gnp n=9 p=0.1,0.3"], "only one side may be a range"),
        ([SPARSE, "three", "--paired"], "two sets of networks"),
        (["three", "other", "--paired"], "no partner: 1 (A), 2 (A), x (B), y (B)"),
        (["three", "three/0.graphml", "--paired"], "not 3 and 1"),
        (["three/0.graphml", "three/1.graphml"], "use compare"),
        (["three"], "classes"),
        ([SPARSE], "a second side is needed"),
        (["tree/", "three"], "no file or folder 'tree/'"),
        (["gnp n=9", "three"], "gnp needs p="),
        (["gnp n='9", "three"], "quote"),
        ([SPARSE, DENSE, "--samples", "1"], "samples must be"),
        ([SPARSE, DENSE, "--samples", "9000"], "the limit is"),
    ],
)
def test_bad_input(cli, arguments, cause):
    save("three", gnp(3, 0.5))
    save("other", gnp(3, 0.4), ["0", "x", "y"])
    assert cause in cli("between", *arguments).error


def test_the_errors_are_those_of_leaving_out_each_graph_in_turn():
    a, b = gnp(4, 0.25), gnp(6, 0.4)
    row = between(a, b, "DJS").iloc[0]

    def without_each(graphs):
        return [graphs[:i] + graphs[i + 1 :] for i in range(len(graphs))]

    in_a = pd.concat(between(rest, b, "DJS") for rest in without_each(a))
    in_b = pd.concat(between(a, rest, "DJS") for rest in without_each(b))
    columns = ["energy", "effect"]
    errors = np.sqrt(3 * in_a[columns].var(ddof=0) + 5 * in_b[columns].var(ddof=0))
    assert row["energy_sem"] == pytest.approx(errors["energy"])
    reach = 3.182446 * errors["effect"] / (1 - row["effect"] ** 2)  # Student's t at 3 degrees
    assert row["effect_high"] == pytest.approx(np.tanh(np.arctanh(row["effect"]) + reach))

    pairs = zip(without_each(a), without_each(b[:4]), strict=True)
    subjects = pd.concat(between(*rest, "DJS", paired=True) for rest in pairs)
    paired = between(a, b[:4], "DJS", paired=True)
    assert paired["energy_sem"][0] == pytest.approx(np.sqrt(3 * subjects["energy"].var(ddof=0)))
    assert between(a[:2], b, "DJS")[["energy_sem", "effect_low"]].isna().all(axis=None)


def test_the_figure_has_intervals_the_graphs_and_a_mark_on_aligned_rows():
    table = between(gnp(20, 0.3), gnp(15, 0.33, seed=1), "HAM,DJS")
    effects, graphs = plot_between(table).axes
    assert {label.get_text() for label in effects.get_yticklabels()} == {"HAM †", "DJS"}
    intervals = [segment[:, 0] for segment in effects.collections[0].get_segments()]
    np.testing.assert_allclose(intervals, table[["effect_low", "effect_high"]])
    assert table["effect_high"].max() < effects.get_xlim()[1] < 0.6
    assert [len(side.get_offsets()) for side in graphs.collections] == [20, 15]
    assert len(plot_between(pd.DataFrame(table.to_dict())).axes) == 1


def test_the_graphs_are_drawn_as_far_apart_as_they_are():
    def size_gap(g, h):
        return abs(len(g) - len(h))

    table = between(map(nx.path_graph, [3, 4, 5]), map(nx.path_graph, [10, 14]), size_gap)
    a, b = (np.array(side)[:, 0] for side in table.attrs["map"]["points"])
    assert sorted(np.abs(a)) == pytest.approx([2.2, 3.2, 4.2])
    assert sorted(np.abs(b)) == pytest.approx([2.8, 6.8])


def test_titles_name_files_and_not_paths_or_hashes(tmp_path):
    for folder in ("ill", "well"):
        Path(folder).mkdir()
        save(f"{folder}/scans", gnp(3, 0.5))

    def titles(a, b):
        attrs = between(a, b).attrs
        return attrs["a"], attrs["b"]

    scans = tmp_path / "ill/scans"
    assert titles(scans, tmp_path / "well/scans") == ("ill/scans", "well/scans")
    assert titles(f"{scans}/", f"{scans}/*.graphml") == ("scans", "scans/*.graphml")
    model = "rewire", {"graph": scans / "0.graphml", "share": 0.5}
    assert titles(model, SPARSE) == ("rewire graph=0.graphml share=0.5", SPARSE)
    title = ns.against_null(*gnp(2, 0.5), model, "JAC", samples=3, jobs=0).attrs["model"]
    assert "graph=0.graphml" in title.split()


def test_sides_that_name_the_same_subjects_are_pointed_out(caplog):
    a, b = ({f"sub-{i}_ses-{s}": nx.path_graph(4 * s + i) for i in range(4)} for s in (1, 2))
    ns.between(a, b, "DJS", paired=True, permutations=9, jobs=0)
    assert "on both sides" not in caplog.text
    ns.between(a, b, "DJS", permutations=9, jobs=0)
    assert "4 subjects are on both sides" in caplog.text
