"""Named graphs, the table about them, and choosing among them."""

from pathlib import PurePath

import networkx as nx
import pandas as pd
import pytest

import netspace as ns


def dataset(*names, **more):
    return ns.Dataset({name: nx.path_graph(size) for size, name in enumerate(names, 2)}, **more)


def joined(names, ids, **other_columns):
    table = pd.DataFrame({**other_columns, "id": ids, "row": [f"r{i}" for i in range(len(ids))]})
    return dataset(*names).with_table(table).annotations["row"]


@pytest.fixture
def cohort():
    table = pd.DataFrame({"sex": ["F", "M", "F", None], "age": [8, 12, None, 30]}, list("abcd"))
    return dataset(*"abcd", table=table)


def test_it_is_indexed_sliced_and_masked(cohort):
    assert ns.GraphSet is ns.Dataset
    assert cohort[1] is cohort["b"] is cohort[-3]
    assert 1 not in cohort
    assert list(cohort[1:3]) == ["b", "c"]
    assert cohort[["d", 0]].table["age"].tolist() == [30, 8]
    assert list(cohort[cohort.table.sort_values("age", ascending=False)["age"] > 10]) == ["b", "d"]
    assert cohort.table.loc["b", "nodes":].tolist() == [3, 2, 2 / 3, 2]
    with pytest.raises(KeyError):
        cohort["e"]


@pytest.mark.parametrize(
    ("condition", "names"),
    [
        ("sex=F", "ac"),
        ("sex == 'F'", "ac"),
        ("sex!=F", "b"),
        ("sex=F,M", "abc"),
        ("age>=12", "bd"),
        ("age=..12", "ab"),
        ("age=8,30", "ad"),
        ("sex=F and nodes>2", "c"),
    ],
)
def test_where(cohort, condition, names):
    assert "".join(cohort.where(condition)) == names


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("sax=F", "did you mean 'sex'"),
        ("sex!=f", "did you mean 'F'"),
        ("sex>1", "no number"),
        ("age>old", "with a number"),
        ("age>99", "no graph has age>99"),
        ("__import__('os')", "not a condition"),
    ],
)
def test_a_bad_condition_is_refused(cohort, condition, cause):
    with pytest.raises(ns.InputError, match=cause):
        cohort.where(condition)


@pytest.mark.parametrize(
    ("names", "ids", "rows"),
    [
        (["sub-1_dti", "sub-10_dti"], ["sub-10", "sub-1"], ["r1", "r0"]),
        (
            ["sub-01_ses-1", "sub-01_ses-2", "sub-02_ses-1"],
            ["sub-02", "sub-01"],
            ["r1", "r1", "r0"],
        ),
        (["a", "a_b"], ["a_b", " a "], ["r1", "r0"]),
        (["sub-007", "sub-012"], [12.0, 7.0], ["r1", "r0"]),
        (["mouse3", "mouse31"], [31, 3], ["r1", "r0"]),
        (["NCI1/1", "NCI1/2"], [2, 1], ["r1", "r0"]),
        (["s-1", "s-1b"], ["s-1"], ["r0", None]),
    ],
)
def test_rows_find_their_graphs(names, ids, rows):
    assert joined(names, ids) == rows


def test_a_table_with_a_row_for_each_session():
    names, ids = ["s-a_ses-2", "s-a_ses-1", "s-b_ses-1"], ["s-a", "s-a", "s-b"]
    assert joined(names, ids, session=["ses-1", "ses-2", "ses-1"]) == ["r1", "r0", "r2"]
    with pytest.raises(ns.InputError, match="on="):
        joined(names, ids, group=[1, 2, 1])


def test_a_count_in_another_column_is_not_taken_for_an_id():
    assert joined(["s-a_ses-1", "s-b_ses-1"], ["s-b", "s-a"], visits=[1, 2]) == ["r1", "r0"]


@pytest.mark.parametrize(
    ("names", "ids", "others", "cause"),
    [
        (["sub-01_ses-1", "sub-02_ses-1"], [1, 2], {}, "matches 2 rows"),
        (["sub-77_ses-1", "sub-78_ses-1"], [1, 2], {}, "only the number 1"),
        (["a", "b"], ["a", "a", "b"], {}, "matches 2 rows"),
        (["a", "b"], ["a", "b"], {"twin": ["b", "a"]}, "both match"),
        (["a", "b"], ["x", "y"], {}, "no row of the table matches"),
    ],
)
def test_an_unclear_match_is_refused(names, ids, others, cause):
    with pytest.raises(ns.InputError, match=cause):
        joined(names, ids, **others)


def test_several_columns_may_identify_a_row():
    table = pd.DataFrame({"id": ["s-1", "s-1"], "visit": ["post", "pre"], "score": [5, 3]})
    data = dataset("s-1_pre", "s-1_post").with_table(table, on="id,visit")
    assert data.table["score"].tolist() == [3, 5]


def test_leftovers_are_named(caplog):
    assert joined(["a", "b"], ["a", "z"]) == ["r0", None]
    assert caplog.messages == [
        "graphs with no row in the table: b",
        "rows of the table with no graph: z",
    ]


def test_folders_classes_and_file_names():
    paths = {"a": PurePath("study/ill/old/a.gml"), "b": PurePath("study/well/b.gml")}
    table = pd.DataFrame({"file": ["well/b.gml", "a.gml"]})
    data = dataset("a", "b", classes={"a": "1", "b": "2"}, paths=paths, table=table)
    assert data.annotations == {
        "class": ["1", "2"],
        "folder": ["ill/old", "well"],
        "folder_1": ["ill", "well"],
        "folder_2": ["old", None],
        "file": ["a.gml", "well/b.gml"],
    }
    second = data.where(folder="well")
    assert (second.classes, second.annotations["folder"]) == ({"b": "2"}, ["well"])
