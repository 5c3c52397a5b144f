"""The manual is run, so that it cannot drift."""

import re
import runpy
import shlex
from itertools import takewhile
from pathlib import Path

import networkx as nx
import pytest
from typer.main import get_command

import netspace as ns
from netspace.plugins import hooks
from netspace_cli.main import app
from support import sql

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


RUN = "files sweeps comparing store datasets plugins maps temporal between null-models"
RUN += " approximations cohorts fit"


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in RUN.split())])
def test_python_examples_run(page):
    assert blocks(page, "python")
    exec("\n".join(blocks(page, "python")), {})
    for query in blocks(page, "sql"):
        assert sorted((p, pairs) for p, _, _, pairs in sql("lab.db", query)) == [
            (0.01, 8),
            (0.1, 8),
        ]


def command_lines(page):
    """The arguments of each use of netspace in a page's shell examples."""
    found = []
    for block in blocks(page, "sh"):
        for line in block.replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            if "netspace" in words and words[0] not in ("cd", "git"):
                arguments = words[words.index("netspace") + 1 :]
                found.append(list(takewhile(lambda word: word not in (">", "|", "&&"), arguments)))
    return found


def parse(arguments):
    """The command that the real parser chooses, and its values."""
    command = get_command(app)
    arguments = [word for word in arguments if word != "--debug"]
    while hasattr(command, "commands"):
        command = command.commands[arguments.pop(0)]
    return command.name, command.make_context(command.name, arguments).params


def scaled_down(arguments):
    """The same command, with few pairs of small graphs and no worker processes."""
    name, values = parse(arguments)
    smaller = [re.sub(r"^n=\d{3,}$", "n=30", word) for word in arguments]
    smaller = [re.sub(r"^(\w+=l(?:in|og):.+):\d+$", r"\1:3", word) for word in smaller]
    limits = {"jobs": 0, "pairs": 2, "samples": 19, "permutations": 99}
    if name == "fit":
        limits["samples"] = 50
    for option in limits.keys() & values.keys():
        if option != "samples" or name != "compare" or values["null"]:
            smaller += [f"--{option}", str(limits[option])]
    return smaller


MINE = """
import netspace as ns

@ns.hookimpl
def netspace_distances():
    return [ns.Distance("mine", descriptor="edges", metric="hamming")]
"""
ONLY_PARSED = {"reproduce", "scorecard"}
"""Their studies fix the graphs' sizes, so they take minutes. tests/studies runs them."""


def write_stand_ins(page, monkeypatch):
    """The files that the examples name."""
    for seed, name in enumerate(["a", "b"]):
        graph = nx.connected_watts_strogatz_graph(20, 4, 0.3, seed=seed)
        nx.write_gml(graph, f"{name}.gml")
        nx.write_edgelist(graph, f"{name}.csv", delimiter=",", data=False)
    for rewiring, folder in [(0.2, "networks"), (0.1, "patients"), (0.9, "controls")]:
        Path(folder).mkdir()
        for seed in range(4):
            graph = nx.connected_watts_strogatz_graph(12, 4, rewiring, seed=seed)
            nx.write_gml(graph, f"{folder}/{seed}.gml")
    contacts = [f"{3600 * hour} hub n{i}" for hour in range(24) for i in range(2 + hour % 4)]
    Path("contacts.dat").write_text("\n".join(["time source target", *contacts]))
    Path("mine.py").write_text(MINE)
    text = "\n".join(blocks(page, "sh"))
    for store, cue in [("laptop.db", "laptop.db"), ("netspace.db", "netspace results")]:
        if cue in text:
            ns.sweep("ws", n=30, k=8, p=[0.01, 0.1], pairs=8, distances="POR", db=store, jobs=0)
    # In place of installing the tutorial's package.
    monkeypatch.syspath_prepend(ROOT / "examples/gcd11")
    Path("gcd.py").write_text("from gcd11_netspace import netspace_distances\n")


@pytest.mark.parametrize("page", list(filter(command_lines, PAGES)), ids=lambda page: page.name)
def test_shell_examples_run(page, cli, monkeypatch):
    write_stand_ins(page, monkeypatch)
    for arguments in command_lines(page):
        name, values = parse(arguments)
        if name in ONLY_PARSED:
            ns.resolve_distances(values["distance"])
            continue
        ran = cli("", *scaled_down(arguments))
        assert ran.status == 0, (arguments, ran.err)
        if arguments == ["plugins", "new", "gcd11"]:
            monkeypatch.setenv("NETSPACE_PLUGINS", "gcd.py")


def test_the_tutorial_shows_the_example_as_it_is():
    example = (ROOT / "examples/gcd11/gcd11_netspace/__init__.py").read_text("utf-8")
    assert [block in example for block in blocks("docs/tutorial.md", "python")] == [True, True]


def test_the_catalogue_is_current():
    made = runpy.run_path(str(ROOT / "docs/make_catalogue.py"))
    assert made["PAGE"].read_text("utf-8") == made["catalogue"]()


def test_every_hook_is_documented_and_every_page_listed():
    text = (ROOT / "docs/plugins.md").read_text("utf-8")
    assert [name for name in dir(hooks) if name.startswith("netspace_") and name not in text] == []
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [
                re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings
            ]
