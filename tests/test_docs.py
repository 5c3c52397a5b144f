"""The manual is run, so that it cannot drift."""

import re
import runpy
import shlex
import shutil
import tarfile
from itertools import takewhile
from pathlib import Path

import pytest
from typer.main import get_command

from netspace.plugins import hooks
from netspace_cli.main import app
from support import sql

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
TUTORIAL, LAB = DOCS / "start/tutorial.md", DOCS / "guides/lab.md"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def for_each(pages):
    return pytest.mark.parametrize("page", list(pages), ids=lambda page: page.name)


@for_each(page for page in PAGES if blocks(page, "python") and page not in (TUTORIAL, LAB))
def test_python_examples_run(page, small_fits):
    exec("\n".join(blocks(page, "python")), {})
    for query in blocks(page, "sql"):
        counts = [(p, pairs) for p, _, _, pairs in sql("lab.db", query)]
        assert sorted(counts) == [(0.01, 8), (0.1, 8)]


def test_the_tutorial_shows_the_example_as_it_is():
    example = (ROOT / "examples/gcd11/gcd11_netspace/__init__.py").read_text("utf-8")
    assert [block in example for block in blocks(TUTORIAL, "python")] == [True, True]


def test_the_cluster_example_imports():
    """Its sweep needs SLURM, and stands under a `__main__` guard."""
    (example,) = blocks(LAB, "python")
    exec(example, {"__name__": "example"})


def command_lines(page):
    """The arguments of each use of netspace in a page's shell examples."""
    found = []
    for block in blocks(page, "sh"):
        for line in block.replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            if "netspace" in words and words[0] != "cd":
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
    smaller = [re.sub(r"\bn=\d{3,}\b", "n=30", word) for word in arguments]
    smaller = [re.sub(r"(=l(?:in|og):[^:]+:[^:]+):\d+$", r"\1:3", word) for word in smaller]
    limits = {"jobs": 0, "pairs": 2, "samples": 19, "permutations": 99}
    if name == "compare" and not values["null"]:
        del limits["samples"]
    if name == "explain" and not values["by"]:
        del limits["permutations"]
    if values.get("precision"):
        limits["pairs"] = 100  # the smallest pilot
    if name in ("sweep", "reproduce", "between", "regress", "choose") and not values["distance"]:
        smaller += ["-d", "DJS"]
    # Studies fix their graphs' sizes, so they are only planned here. tests/studies runs them.
    if name in ("reproduce", "scorecard"):
        smaller += ["--dry-run"]
    for option in limits.keys() & values.keys():
        smaller += [f"--{option}", str(limits[option])]
    return smaller


@pytest.fixture(scope="module")
def written_samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    runpy.run_path(str(ROOT / "examples/make_samples.py"))["write_samples"](folder)
    return folder


@pytest.fixture
def samples(written_samples):
    """The sample files, in the test's own folder."""
    shutil.copytree(written_samples, ".", dirs_exist_ok=True)


@for_each(filter(command_lines, PAGES))
def test_shell_examples_run(page, samples, small_fits, cli, monkeypatch):
    for arguments in command_lines(page):
        ran = cli("", *scaled_down(arguments))
        assert ran.status == 0, (arguments, ran.err)
        if arguments == ["plugins", "new", "gcd11"]:  # in place of installing the finished package
            monkeypatch.syspath_prepend(ROOT / "examples/gcd11")
            Path("gcd.py").write_text("from gcd11_netspace import netspace_distances\n")
            monkeypatch.setenv("NETSPACE_PLUGINS", "gcd.py")


@for_each(PAGES)
def test_every_example_names_its_language(page):
    """One that does not would escape the tests above."""
    assert "```" not in re.findall(r"(?m)^```.*", page.read_text("utf-8"))[::2]


def test_the_samples_hold_what_the_first_steps_say(samples, cli):
    def table(line):
        return cli(f"{line} --format csv --jobs 0").table

    assert table("explain a.gml b.csv -d JAC")["node"][0] == 0
    assert table("compare a.gml b.csv -d JAC --null rewire")["p_value"][0] == 0.01
    nodes = table("explain scans/ --table participants.tsv --by group --permutations 99")
    assert nodes["node"][0] == "region01"
    assert "period: 24 hours" in cli("temporal contacts.dat --window 1h --jobs 0").err
    assert "change at 2012" in cli("temporal years/ --snapshots --jobs 0").err


def test_the_study_shows_what_its_commands_print(shared, cli):
    with tarfile.open(shared / "data/cohorts/adhd/matrices.tar.xz") as archive:
        archive.extractall("scans", filter="data")
    shutil.copy(shared / "data/cohorts/adhd/participants.tsv", ".")
    for block in blocks(DOCS / "start/study.md", "console"):
        command, shown = block.removeprefix("$ netspace ").split("\n", 1)
        ran = cli(f"{command} --jobs 0")
        assert set(shown.split()) - set((ran.out + ran.err).split()) == set()


@pytest.mark.parametrize("name", ["catalogue.md", "commands.md", "api.md"])
def test_the_reference_is_current(name):
    make = runpy.run_path(str(DOCS / "make_reference.py"))["PAGES"][name]
    is_current = (DOCS / "reference" / name).read_text("utf-8") == make()
    assert is_current, "run `python docs/make_reference.py`"


def test_every_hook_is_documented():
    text = (DOCS / "reference/plugins.md").read_text("utf-8")
    assert [name for name in dir(hooks) if name.startswith("netspace_") and name not in text] == []


@for_each([ROOT / "README.md", DOCS / "index.md"])
def test_every_page_is_listed(page):
    text = page.read_text("utf-8")
    paths = [other.relative_to(DOCS).as_posix() for other in DOCS.glob("*/*.md")]
    assert [path for path in paths if path not in text] == []


@for_each(PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [
                re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings
            ]
