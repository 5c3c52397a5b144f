"""Each kind of report, as text and in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netspace as ns

HOSTILE = '</script><img src=x onerror="document.title=1">'
PROBE = """
const column = (table, name) => [...table.tHead.rows[0].cells].find((c) => c.textContent == name);
const table = [...document.querySelectorAll("table")].find((each) => column(each, "age"));
const ages = () => [...table.tBodies[0].rows].map(
  (row) => Number(row.cells[column(table, "age").cellIndex].textContent));
const found = {};
column(table, "age").click();
found.ascending = ages();
column(table, "age").click();
found.descending = ages();
const points = [...document.querySelectorAll(".map circle")];
const colours = () => new Set(points.map((point) => point.getAttribute("fill"))).size;
found.byGroup = colours();
const choice = document.querySelector(".map select");
choice.value = "age";
choice.dispatchEvent(new Event("change"));
found.byAge = colours();
points[0].dispatchEvent(new Event("pointerenter"));
found.named = document.querySelector(".map output").textContent;
found.overflow = document.documentElement.scrollWidth - document.documentElement.clientWidth;
found.broken = [...document.images].filter((image) => !image.naturalWidth).length;
found.title = document.title;
document.body.textContent = JSON.stringify(found);
"""


def cohort(effect):
    """Twenty-four weighted scans. The ill are mostly male, and differ at the node 0."""
    rng = np.random.default_rng(0)
    ill = np.arange(24) % 2
    scans = rng.random((10, 10)) + 0.2 * rng.random((24, 10, 10))
    scans[:, 0] += effect * ill[:, None]
    names = [HOSTILE, *(f"scan{i}" for i in range(1, 24))]
    columns = {
        "group": np.where(ill, "ill", HOSTILE),
        "sex": np.where(ill ^ (np.arange(24) < 3), "M", "F"),
        "age": rng.permutation(24) + 2,
    }
    return ns.Dataset(dict(zip(names, scans + scans.mT, strict=True))).with_columns(columns)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "study.html"
    return ns.report(cohort(0.5), by="group", path=path, jobs=0), path


def test_a_study_reports_its_effect_and_what_could_explain_it(study):
    findings, path = study
    assert findings[1].startswith("The networks go with group")
    assert "does not allow for sex" in findings[1]
    assert "most strongly 0" in findings[3]
    page = path.read_text()
    assert "Hartle et al." in page
    assert "ns.report(graphs, by=" in page
    assert HOSTILE not in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)


def test_nothing_is_claimed_of_noise():
    findings = ns.report(cohort(0), by="group", jobs=0)
    assert [finding.split()[0] for finding in findings[1:]] == ["Nothing", "No", "No"]


def test_the_page_works_in_a_browser_at_a_phones_width(study, tmp_path):
    browser = shutil.which("chromium")
    if not browser:
        assert not os.environ.get("CI"), "Chromium is not installed"
        pytest.skip("Chromium is not installed")
    narrow = "<style>html { width: 360px; overflow-x: auto }</style>"
    script = f"<script>addEventListener('load', () => {{{PROBE}}})</script>"
    page = tmp_path / "page.html"
    page.write_text(study[1].read_text() + narrow + script)
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    flags = ["--headless", "--disable-gpu", "--no-first-run", f"--user-data-dir={tmp_path}/profile"]
    command = [browser, *as_root, *quiet, *flags, "--window-size=360,800", "--dump-dom"]
    dom = subprocess.run([*command, page.as_uri()], capture_output=True, text=True, timeout=120)
    found = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom.stdout, re.DOTALL)[1]))
    assert found["ascending"] == found["descending"][::-1] == list(range(2, 26))
    assert (found["byGroup"], found["byAge"]) == (2, 24)
    assert found["named"].startswith(HOSTILE)
    assert (found["overflow"], found["broken"], found["title"]) == (0, 0, "24 networks")


def test_quality_checks_name_the_doubtful_files():
    graphs = {f"g{seed}": nx.gnm_random_graph(30, 90 + seed, seed=seed) for seed in range(12)}
    graphs |= {"copy": graphs["g0"], "thin": nx.gnm_random_graph(30, 12, seed=1)}
    first, *_ = ns.report(graphs, jobs=0)
    assert "edge for edge: g0 and copy." in first
    assert "Outlying in edges: thin." in first


def test_two_networks(cli, small_fits):
    before = nx.relabel_nodes(nx.connected_watts_strogatz_graph(30, 4, 0.2, seed=1), "n{}".format)
    after = before.copy()
    after.add_edges_from(("n0", f"n{i}") for i in range(10, 14))
    nx.write_gml(before, "before.gml")
    nx.write_gml(after, "after.gml")
    ran = cli("report before.gml after.gml -o pair.html -j 0")
    assert "before is closer to after than to random networks" in ran.out
    assert "4 appeared and 0 went. The nodes with the largest shares of JAC are n0," in ran.out
    page = Path("pair.html").read_text()
    assert "netspace report before.gml after.gml -o pair.html -j 0" in page
    assert page.count("<img") == 3


def test_two_networks_too_small_for_a_test_or_a_fit():
    findings = " ".join(ns.report(nx.path_graph(3), nx.path_graph(2), jobs=0))
    assert "They cannot be set against chance" in findings
    assert "They share 2 labels" in findings
    page = Path("report.html").read_text()
    assert "random forest" not in page
    assert "distances=" not in page


def test_two_networks_are_compared_without_what_only_one_has():
    arcs = nx.DiGraph([(0, 1, {"weight": 5}), (1, 2, {"weight": 9})])
    findings = " ".join(ns.report(nx.path_graph(3), arcs, jobs=0))
    assert "the same network, edge for edge, but for the weights or direction" in findings

    def distances_against(other):
        ns.report(nx.path_graph(4), other, jobs=0)
        return Path("report.html").read_text().partition("How far apart they are</h2>")[2]

    end = "<h2>Which model"
    assert (
        distances_against(arcs).partition(end)[0]
        == distances_against(nx.path_graph(3)).partition(end)[0]
    )


def test_a_store(cli):
    with ns.Runner("lab.db", jobs=0, note=f"{HOSTILE} postgresql://ada:secret@db/lab"):
        ns.sweep("gnp", n=[10, 20], p=[0.2, 0.4, 0.6], pairs=3, distances="JAC")
    with ns.Store("lab.db") as store:
        store.add_dataset("scans", cohort(0))
    ran = cli("report --db lab.db -o lab.html")
    assert "18 results of 1 distance" in ran.out
    assert "1 dataset: scans" in ran.out
    page = Path("lab.html").read_text()
    assert page.count("<img") == 2
    assert HOSTILE not in page
    assert "secret" not in page


def test_a_wrong_column_is_an_error_and_no_page():
    with pytest.raises(ns.InputError, match="grup"):
        ns.report(cohort(0), table=pd.DataFrame({"id": list(cohort(0))}), by="grup", jobs=0)
    assert not Path("report.html").exists()
