"""Finding a distance by its traits, or by what netrd calls it."""

import re
from pathlib import Path

import pytest

import netspace as ns

PAGE = (Path(__file__).parents[2] / "docs/start/netrd.md").read_text("utf-8")
CLASSES = dict(re.findall(r"(?m)^\| `(\w+)` \| `([\w-]+)`", PAGE))


def test_the_page_has_all_of_netrds_classes():
    assert len(CLASSES) == 21


@pytest.mark.parametrize(("theirs", "ours"), CLASSES.items())
def test_netrds_name_leads_to_the_same_distance(theirs, ours):
    try:
        found = ns.find_plugin("distance", theirs)
    except ns.InputError as error:
        found = ns.find_plugin("distance", re.search(r"did you mean '(.*)'", str(error))[1])
    assert found.name == ours


def test_show_suggests_it_too(cli):
    assert "did you mean 'jaccard'" in cli("plugins show JaccardDistance").error


def test_listing_by_trait(cli):
    def labels(line):
        return set(cli(f"plugins list --format csv {line}").table.label)

    assert labels("--trait attributes") == {"WLD"}
    assert labels("--trait signed --trait no-direction") == {"GEO", "ADJ"}
    assert labels("--trait unaligned") == {each.label for each in ns.resolve_distances("unaligned")}
    assert "did you mean 'weights'" in cli("plugins list --trait weighted").error
    assert "no distance" in cli("plugins list --trait linear,cubic").err
