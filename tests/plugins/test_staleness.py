"""Code that has changed never meets the values that were stored for its former self."""

import importlib
import sys
import threading
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

import netspace as ns
from netspace.common.keys import key_of
from netspace.plugins.fingerprints import fingerprint
from support import finish, start

G, H = (ns.sample("gnk", n=100, k=6, index=index) for index in (0, 1))
K = 80
SETTINGS = {"k": 80}


def expected(k):
    first, second = (ns.describe(graph, "laplacian-spectrum")[:k] for graph in (G, H))
    return pytest.approx(np.linalg.norm(first - second))


def spectral(function, **traits):
    lowest = ns.descriptor("lowest", needs=["laplacian-spectrum"], **traits)(function)
    return ns.Distance("lowest", descriptor=lowest, metric="euclidean")


def by_global(spectrum):
    return spectrum[:K]


def by_helper(spectrum):
    return by_global(spectrum)


class Cut:
    def apply(self, spectrum):
        return spectrum[: SETTINGS["k"]]


CUT = Cut()


def by_object(spectrum):
    return CUT.apply(spectrum)


def by_nested_code(spectrum):
    return np.array([value for i, value in enumerate(spectrum) if i < K])


@pytest.mark.parametrize("jobs", [0, 1])
@pytest.mark.parametrize(
    "function", [by_global, by_helper, by_object, by_nested_code, lambda s: s[:K]]
)
def test_a_function_is_keyed_on_what_it_reads(function, jobs, monkeypatch, caplog):
    caplog.set_level("INFO")
    distance = spectral(function, keep=True)
    for k in (80, 40, 80):
        monkeypatch.setattr(sys.modules[__name__], "K", k)
        monkeypatch.setitem(SETTINGS, "k", k)
        assert ns.compare(G, H, distance, db="a.db", jobs=jobs).value[0] == expected(k)
    assert ("0 computed" in caplog.messages[-1]) == (function.__name__ != "<lambda>")


def test_a_closure_is_not_reused_between_the_calls_of_one_runner():
    cut = [80]
    distance = spectral(lambda spectrum: spectrum[: cut[0]])
    with ns.Runner("a.db", jobs=0):
        for cut[0] in (80, 40):
            assert ns.compare(G, H, distance).value[0] == expected(cut[0])


def test_a_distance_that_was_resolved_before_the_change_is_refused(monkeypatch):
    resolved = ns.resolve_distances(spectral(by_global))
    monkeypatch.setattr(sys.modules[__name__], "K", 40)
    with pytest.raises(ns.InputError, match="resolve it again"):
        ns.compare(G, H, resolved, db="a.db", jobs=0)


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Write a module of the user's and import it, or import it again."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    names = set()

    def write(name, text):
        Path(f"{name}.py").write_text(dedent(text))
        importlib.invalidate_caches()
        names.add(name)
        known = name in sys.modules
        return importlib.reload(sys.modules[name]) if known else importlib.import_module(name)

    yield write
    for name in names:
        del sys.modules[name]


@pytest.mark.parametrize(
    "text",
    [
        "import helper\ndef cut(s): return helper.cut(s)",
        "def cut(s):\n    from helper import cut\n    return cut(s)",
    ],
)
def test_an_edited_helper_is_noticed_here_and_by_idle_workers(module, text):
    module("helper", "")
    distance = spectral(module("mine", text).cut)
    for k in (80, 40):
        module("helper", f"def cut(s): return s[:{k}]")
        assert ns.compare(G, H, distance, db="a.db", jobs=1).value[0] == expected(k)


def test_the_key_is_the_text_only_while_that_is_what_runs(module):
    text = "def cut(s):\n    return s[:80]\n"
    assert fingerprint(module("mine", text).cut) == key_of(text)
    running = module("other", text.replace("80", "70")).cut
    Path("other.py").write_text(edited := text.replace("80", "400"))
    assert fingerprint(running) not in (None, key_of(edited))


LOCK = threading.Lock()


def test_what_cannot_be_hashed_has_no_key():
    def locked(spectrum):
        return LOCK and spectrum

    def from_file(spectrum):
        return open("cut.txt")  # noqa: PTH123

    def from_path(spectrum):
        return Path("cut.txt").read_text()

    assert list(map(fingerprint, [locked, from_file, from_path])) == [None] * 3


def edges_by_rate(graph):
    return np.array([graph.m * np.loadtxt("rates.txt")[int(graph.n > 100)]])


def test_a_data_file_that_a_library_reads_leaves_no_stale_value():
    """Only the rate for large graphs changes, which the store's fixed pairs cannot notice."""
    priced = ns.Descriptor("priced", edges_by_rate)
    distance = ns.Distance("priced", descriptor=priced, metric="euclidean")
    pair = [ns.sample("gnm", n=200, m=m) for m in (10, 11)]
    for rate in (1, 5):
        Path("rates.txt").write_text(f"1 {rate}")
        assert ns.compare(*pair, distance, db="lab.db", jobs=0)["value"].tolist() == [rate]


PLUGIN = """
import os
import netspace as ns
{before}

@ns.descriptor("lowest", needs=["laplacian-spectrum"], keep=True)
def lowest(spectrum):
    return {body}

@ns.hookimpl
def netspace_distances():
    return [ns.Distance("lowest", descriptor=lowest, metric="euclidean")]
"""


@pytest.mark.parametrize("jobs", [0, 1])
def test_a_loose_file_imports_its_sibling_and_is_keyed_on_it(monkeypatch, jobs):
    Path("plugins").mkdir()
    Path("plugins/mine.py").write_text(
        PLUGIN.format(before="from cuts import cut", body="cut(spectrum)")
    )
    monkeypatch.setenv("NETSPACE_PLUGINS", "plugins/mine.py")
    for k in (80, 40):
        Path("plugins/cuts.py").write_text(f"def cut(s): return s[:{k}]")
        assert ns.compare(G, H, "lowest", db="a.db", jobs=jobs).value[0] == expected(k)


def test_an_edit_to_an_installed_plugin_that_only_large_graphs_show(install):
    for name, graph in (("g", G), ("h", H)):
        ns.save_graph(graph, f"{name}.graphml")
    sweep = "sweep gnk k=6 --pairs 3 -j 0 --db a.db n="
    compare = "compare g.graphml h.graphml -j 0 --db a.db --format csv -d lowest"
    install("ours", PLUGIN.format(before="", body="spectrum[:80]"))
    finish(start(f"{sweep}20,100 -d lowest"))
    finish(start(compare))
    install("ours", PLUGIN.format(before="", body="spectrum[:40]"))
    # Passing on small graphs earns no trust for large ones.
    assert "0 computed" in finish(start(f"{sweep}20 -d lowest"))[1]
    for line in (f"{sweep}100 -d lowest", compare):
        assert "lowest behaves differently" in finish(start(line), 2)[1]
    out, _ = finish(start(f"{compare}/minkowski"))  # new results, but from a kept descriptor
    assert float(out.splitlines()[1].split(",")[1]) == expected(40)
