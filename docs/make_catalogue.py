"""Write catalogue.md from the built-in plugins' docstrings and signatures."""

from pathlib import Path

from netspace.api.plugins import doc_of, option_text, traits
from netspace.plugins.registry import installed_registry
from netspace.plugins.selection import resolve_distance

PAGE = Path(__file__).with_name("catalogue.md")
INTRODUCTION = """\
# Catalogue

The built-in distances and ensembles, as `netspace plugins show NAME` prints them.

A is the adjacency matrix, k the degrees and L = diag(k) - A. ‖·‖ is the Frobenius norm. JSD is the
Jensen-Shannon divergence, in bits unless stated. [Comparing](comparing.md) explains the traits.
"Hartle et al. (2020)" is *Network comparison and the within-ensemble graph distance*, and the
first 20 distances are its Table I.
"""


def _section(registry, heading, part, facts):
    paragraphs = [it for it in doc_of(registry, part).split("\n\n") if not it.startswith(">>>")]
    lines = [f"- {name}: {', '.join(values)}" for name, values in facts.items() if values]
    return "\n\n".join([f"### {heading}", *paragraphs, "\n".join(lines)]) + "\n"


def _options(options):
    return ["`{}` {}".format(*option_text(it).split(" ", 1)) for it in options.values()]


def catalogue():
    registry = installed_registry()
    distances, ensembles = (
        [part for part in registry.all(kind) if registry.owners[part].built_in]
        for kind in ("distance", "ensemble")
    )
    sections = [INTRODUCTION, "## Distances\n"]
    for it in distances:
        facts = {"Traits": traits(it), "Options": _options(resolve_distance(it).declared)}
        sections.append(_section(registry, f"{it.label}: `{it.name}`", it, facts))
    sections.append("## Ensembles\n")
    for it in ensembles:
        sections.append(
            _section(registry, f"`{it.name}`", it, {"Parameters": _options(it.options)})
        )
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(catalogue(), "utf-8")
