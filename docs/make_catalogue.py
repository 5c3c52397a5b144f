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
    paragraphs = [
        text for text in doc_of(registry, part).split("\n\n") if not text.startswith(">>>")
    ]
    lines = [f"- {name}: {', '.join(values)}" for name, values in facts.items() if values]
    return "\n\n".join([f"### {heading}", *paragraphs, "\n".join(lines)]) + "\n"


def _options(options):
    return ["`{}` {}".format(*option_text(option).split(" ", 1)) for option in options.values()]


def catalogue():
    registry = installed_registry()
    distances, ensembles = (
        [part for part in registry.all(kind) if registry.owners[part].built_in]
        for kind in ("distance", "ensemble")
    )
    sections = [INTRODUCTION, "## Distances\n"]
    for distance in distances:
        options = _options(resolve_distance(distance).declared)
        facts = {"Traits": traits(distance), "Options": options}
        sections.append(_section(registry, f"{distance.label}: `{distance.name}`", distance, facts))
    sections.append("## Ensembles\n")
    for ensemble in ensembles:
        facts = {"Parameters": _options(ensemble.options)}
        sections.append(_section(registry, f"`{ensemble.name}`", ensemble, facts))
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(catalogue(), "utf-8")
