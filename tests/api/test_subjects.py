import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netspace as ns
from netspace.api.groups import Group
from netspace.api.subjects import match_subjects


def match(a, b):
    return match_subjects(*(Group("", graphs=dict.fromkeys(names.split())) for names in (a, b)))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("sub-01_ses-1 sub-02_ses-1 sub-10_ses-1", "sub-01_ses-2 sub-02_ses-2 sub-10_ses-2"),
        ("pre_1 pre_2 pre_10", "S001post S002post S010post"),
        ("annPre bobPre de_la_cruzPre", "ann-after bob-after de-la-cruz-after"),
        ("ctl_t1_01 pat_t1_01 pat_t1_02", "ctl_t2_01 pat_t2_01 pat_t2_02"),
        ("3fa9_a 77b_a c0c1_a", "3fa9_b 77b_b c0c1_b"),
    ],
)
def test_names_match_on_the_part_that_varies_in_any_order(a, b):
    reordered = " ".join(reversed(b.split()))
    assert match(a, reordered) == dict(zip(a.split(), b.split(), strict=True))


@pytest.mark.parametrize(
    ("a", "b", "cause"),
    [
        ("s11_a s12_a s13_a", "s21_b s22_b s23_b", "too few match"),
        ("ann bob cy", "x y z", r"no partner: ann \(A\)"),
        ("s1_2020 s2_2021 s3_2019", "s1_2022 s2_2023 s3_2024", "too few match"),
        ("s1_a s01_a s2_a", "s1_b s2_b s3_b", "whether s1_a and s01_a are one subject"),
    ],
)
def test_what_is_unclear_is_refused(a, b, cause):
    with pytest.raises(ns.InputError, match=cause):
        match(a, b)


def test_a_subject_missing_on_each_side_shifts_no_pair(caplog):
    before = [ns.sample("gnp", n=16, p=0.3, index=i).to_networkx() for i in range(20)]
    after = [nx.compose(graph, nx.star_graph(5)) for graph in before]
    a = {f"sub-{i:02}_ses-1": before[i] for i in range(20) if i != 1}
    b = {f"sub-{i:02}_ses-2": after[i] for i in range(20) if i != 18}
    table = ns.between(a, b, "HAM", paired=True, jobs=0)
    complete = [[side[i] for i in range(20) if i not in (1, 18)] for side in (before, after)]
    pd.testing.assert_frame_equal(table, ns.between(*complete, "HAM", paired=True, jobs=0))
    assert table["p_value"][0] < 0.001
    assert "no partner: sub-18_ses-1 (A), sub-01_ses-2 (B)" in caplog.text


def test_positions_are_never_taken_for_names():
    graphs = [ns.sample("gnp", n=8, p=0.5, index=i) for i in range(5)]
    np.save("before.npy", [graph.dense() for graph in graphs])
    np.save("after.npy", [graph.dense() for graph in graphs[1:]])
    for sides in ((graphs, graphs[1:]), ("before.npy", "after.npy")):
        with pytest.raises(ns.InputError, match="one size, not 5 and 4"):
            ns.between(*sides, "HAM", paired=True)
    with pytest.raises(ns.InputError, match="one side have none"):
        ns.between(graphs, dict(enumerate(graphs, 1)), "HAM", paired=True)


def test_several_scans_of_one_subject_are_not_taken_as_independent():
    def scans(people, sessions):
        names = [f"sub-{person:02}_ses-{session}" for person in people for session in sessions]
        return {name: ns.sample("gnp", n=9, p=0.5, index=i) for i, name in enumerate(names)}

    once, twice = scans(range(1, 6), [1]), scans(range(10, 15), [1, 2])
    assert len(ns.between(once, scans(range(10, 15), [1]), "DJS", permutations=9, jobs=0)) == 1
    with pytest.raises(ns.InputError, match=r"10 graphs of .* are of 5 subjects"):
        ns.between(once, twice, "DJS", jobs=0)
    data = ns.Dataset(once | twice).with_columns({"ill": [0] * 5 + [1] * 10})
    with pytest.raises(ns.InputError, match="of 5 subjects"):
        ns.between(data, by="ill", distances="DJS", jobs=0)
    with pytest.raises(ns.InputError, match="by their names, these 15 graphs are of 10 subjects"):
        ns.regress(data, by="ill", distances="DJS", jobs=0)
