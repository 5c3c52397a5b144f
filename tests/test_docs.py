"""The manual is run, so that it cannot drift."""

import re
import runpy
from pathlib import Path

import pytest

from netspace.plugins import hooks
from support import sql

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


RUN = "sweeps comparing store plugins maps temporal between null-models approximations"


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{it}.md" for it in RUN.split())])
def test_python_examples_run(page):
    assert blocks(page, "python")
    exec("\n".join(blocks(page, "python")), {})
    for query in blocks(page, "sql"):
        assert sorted((p, pairs) for p, _, _, pairs in sql("lab.db", query)) == [
            (0.01, 8),
            (0.1, 8),
        ]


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
                re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings
            ]
