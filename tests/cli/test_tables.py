import json
import math
import os
import re
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.cells import cell_len

from netspace_cli import layout
from netspace_cli.printing import print_table
from netspace_cli.terminal import for_terminal, with_error

SWEEP = "sweep gnp n=12 p=0,0.3,0.9 --pairs 6 -d JAC,SGD -j 0"


def write_paths(names):
    Path("nets").mkdir()
    for count, name in enumerate(names, 3):
        nx.write_edgelist(nx.path_graph(count), f"nets/{name}.txt", data=False)


def test_a_sweep_reads_as_distances_by_grid_values(terminal, cli):
    lines, table = terminal(SWEEP), cli(f"{SWEEP} --format csv").table
    assert lines[0] == "gnp n=12: mean ± standard error over 6 pairs"
    assert lines[2].split() == ["distance", "name", "p=0", "p=0.3", "p=0.9"]
    assert lines[3].split()[:2] == ["JAC", "jaccard"]
    shown = [tuple(map(float, cell)) for cell in re.findall(r"(\S+) ± (\S+)", lines[3])]
    expected = table[table.distance == "JAC"][["mean", "sem"]].to_numpy()
    assert shown == [pytest.approx(tuple(row), abs=1e-3) for row in expected]
    assert re.fullmatch(r"SGD +eigenvector +undefined +\*.*", lines[4])
    undefined = table["undefined"][3]
    assert f"* SGD has no value on some of these 6 pairs: {undefined} undefined" in lines


def test_redirected_output_keeps_every_column(cli):
    table = cli(f"{SWEEP} --format csv").table
    for format in ("table", "markdown", "latex"):
        lines = cli(f"{SWEEP} --format {format}").out.splitlines()
        (header,) = (line for line in lines if "ensemble" in line)
        assert re.findall(r"\w+", header.replace("\\_", "_")) == list(table)
        assert sum("gnp" in line for line in lines) == len(table)


def test_a_repeated_note_is_said_once_and_marks_its_rows(terminal):
    write_paths("ab")
    lines = terminal("compare nets/a.txt nets/b.txt -d JAC,DJS,HAM -j 0")
    assert [line.split()[0] for line in lines if line.endswith("[1]")] == ["JAC", "HAM"]
    assert lines[-1] == "[1] the node sets differ: use --nodes union or --nodes common"


def test_a_matrix_is_shown_then_numbered_then_summarised(terminal):
    write_paths(f"東京-subject-{number}" for number in range(6))
    line = "matrix nets -d DJS -j 0"
    assert terminal(line, width=200)[0].count("東京") == 6
    assert terminal(line)[0].split() == ["graph", *"123456"]
    summary = "\n".join(terminal(line, width=60))
    assert re.search(r"Furthest: [\d.]+, 東京-subject-0 and 東京-subject-5", summary)
    assert "--format csv > matrix.csv" in summary


def test_other_commands_fit(terminal):
    terminal(SWEEP)
    terminal("sweep ws n=12,14 k=4 p=log:1e-3:1:13 --pairs 1 -d JAC -j 0")
    for line in ("results", "results --raw", "results --quantiles 0.5", "db status"):
        assert "gnp" in "".join(terminal(line))
    assert "kruglov" in "".join(terminal("plugins list"))
    assert "beta=0.1" in "".join(terminal("plugins show QJS"))
    sides = "gnp n=12 p=0.2,0.4", "gnp n=12 p=0.5"
    assert "p_adjusted" in "".join(terminal("between -d DJS,SGD --samples 4 -j 0", *sides))


def test_versions_are_never_one_row(cli):
    old = cli(f"{SWEEP} --format csv").table.query("distance == 'JAC'")
    lines = for_terminal(pd.concat([old, old.assign(version=9, key="new")]), 100)
    assert [line.split()[0] for line in lines if " JAC " in line] == [str(old.version[0]), "9"]


@given(
    st.lists(st.text("ab 東\n\x1b", max_size=150), min_size=3, max_size=3),
    st.integers(1, 20),
    st.integers(40, 120),
)
def test_any_table_fits_and_loses_no_number(texts, count, width):
    numbers = {f"measure_{i}": [1001.0 + i, 2001.0 + i, 3001.0 + i] for i in range(count)}
    lines = for_terminal(pd.DataFrame({"who": texts, **numbers, "note": texts[::-1]}), width)
    assert max(map(cell_len, lines)) <= width
    assert {f"{value:g}" for row in numbers.values() for value in row} <= set(
        " ".join(lines).split()
    )
    assert "\x1b" not in "".join(lines)


@given(st.floats(1e-30, 1e30), st.floats(1e-8, 10))
def test_a_mean_is_rounded_to_well_within_its_error(mean, share):
    parts = re.fullmatch(r"\(?(\S+) ± ([^)]+)\)?(e.+)?", with_error(mean, mean * share))
    shown = [float(number + (parts[3] or "")) for number in (parts[1], parts[2])]
    assert shown == pytest.approx([mean, mean * share], rel=0, abs=0.06 * mean * share)


@given(st.text("a_ |*`[]()<>&#;~$!\\", min_size=1).filter(lambda text: text == text.strip()))
def test_markdown_renders_as_the_text_itself(text):
    lines = layout.markdown(layout.columns_of(pd.DataFrame({"name": [text], "value": [1]})))
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse("\n".join(lines))
    cells = [
        [(part.type, part.content) for part in token.children] for token in tokens if token.children
    ]
    assert cells[2:] == [[("text", text)], [("text", "1")]]


def test_latex_escapes_users_text(capsys):
    print_table(pd.DataFrame({"a_b": [r"[\input{x}] & 5% ~^#$"], "p": [0.5]}), "latex")
    assert capsys.readouterr().out.splitlines() == [
        r"\begin{tabular}{lr}",
        r"\hline",
        r"a\_b & p \\",
        r"\hline",
        r"{[}\textbackslash{}input\{x\}] \& 5\% \textasciitilde{}\textasciicircum{}\#\$ & 0.5 \\",
        r"\hline",
        r"\end{tabular}",
    ]


def test_json_is_valid_with_infinite_values(capsys):
    print_table(pd.DataFrame({"f": [math.inf, -math.inf, math.nan, 2.5]}), "json")
    rows = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert [row["f"] for row in rows] == ["Infinity", "-Infinity", None, 2.5]


def test_a_file_name_that_is_not_utf8_prints(cli):
    write_paths([os.fsdecode(b"caf\xe9"), "tea"])
    for format in ("table", "csv", "json"):
        assert r"\xe9" in cli(f"matrix nets -d DJS -j 0 --format {format}").out
    assert r"th\xe9" in cli("matrix", os.fsdecode(b"th\xe9")).error
