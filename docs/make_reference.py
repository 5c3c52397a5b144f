"""Write the reference pages from the source: the catalogue, the commands and the Python API."""

import inspect
import io
import os
import re
import textwrap
from contextlib import redirect_stdout
from functools import cached_property
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import typer

import netspace as ns
from netspace.api.plugins import doc_of, option_text, traits
from netspace.plugins.registry import installed_registry
from netspace.plugins.selection import resolve_distance
from netspace_cli.main import app, run

FOLDER = Path(__file__).with_name("reference")
TOPICS = {
    "Comparing and testing": ("netspace.api", "netspace.stats", "netspace.reports"),
    "Graphs and files": ("netspace.api.inputs", "netspace.graph", "netspace.io"),
    "Figures": ("netspace.plots",),
    "Runs and stores": ("netspace.engine", "netspace.store"),
    "Studies": ("netspace.studies",),
    "Writing plugins": ("netspace.plugins", "netspace.api.plugins", "netspace.common.arrays"),
    "Errors and helpers": ("netspace.common",),
}
"""By the longest beginning of the module that defines a name."""
MODULES = ("netspace.learn", "netspace.testing", "netspace.numerics")
CATALOGUE_INTRODUCTION = """\
# Catalogue

This page has the built-in distances and ensembles, as `netspace plugins show NAME` prints them.

A is the adjacency matrix, k the degrees and L = diag(k) - A. ‖·‖ is the Frobenius norm. JSD is the
Jensen-Shannon divergence, in bits unless stated. [Choosing a distance](../start/choosing.md)
explains the traits. "Hartle et al. (2020)" is *Network comparison and the within-ensemble graph
distance*, and the first 20 distances are its Table I.
"""
API_INTRODUCTION = """\
# Python API

This page has what `help()` prints for each public function and class. The examples assume
`import netspace as ns`, `import networkx as nx` and `import numpy as np`. They leave out the `ns.`
before the name that they illustrate. [Plugins](plugins.md) covers `ns.hookimpl` and the types of
options, such as `ns.Probability`.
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
    sections = [CATALOGUE_INTRODUCTION, "## Distances\n"]
    for distance in distances:
        options = _options(resolve_distance(distance).declared)
        facts = {"Traits": traits(distance), "Options": options}
        sections.append(_section(registry, f"{distance.label}: `{distance.name}`", distance, facts))
    sections.append("## Ensembles\n")
    for ensemble in ensembles:
        facts = {"Parameters": _options(ensemble.options)}
        sections.append(_section(registry, f"`{ensemble.name}`", ensemble, facts))
    return "\n".join(sections)


def _command_names(command, names=()):
    if names:
        yield names
    for name, inner in sorted(getattr(command, "commands", {}).items()):
        yield from _command_names(inner, (*names, name))


@patch.dict(os.environ, COLUMNS="80")
def commands():
    """Options that several commands have alike are given once, under the first."""
    sections = [
        "# Commands\n\nThis page has what `netspace COMMAND --help` prints for each command.\n"
    ]
    first_with = {}
    for names in [(), *_command_names(typer.main.get_command(app))]:
        with redirect_stdout(io.StringIO()) as printed:
            run([*names, "--help"])
        title, parts = " ".join(["netspace", *names]), []
        for part in printed.getvalue().strip().split("\n\n"):
            heading, first = part.split("\n")[0], first_with.setdefault(part, title)
            is_shared = first != title and part.count("\n") > 5
            parts.append(f"{heading} as in `{first}`" if is_shared else part)
        text = "\n\n".join(parts)
        sections.append(f"## {title}\n\n```text\n{text}\n```\n")
    return "\n".join(sections)


def _prose(text):
    """A docstring's text as Markdown, in which a star or a bracket is only that."""
    pieces = re.split(r"(`[^`]+`)", text.replace("``", "`"))
    pieces[::2] = [
        re.sub(r"([*\[\]])", r"\\\1", piece).replace("<", "&lt;") for piece in pieces[::2]
    ]
    return "".join(pieces)


def _markdown(docstring):
    summary, *sections = re.split(r"(?m)^(\w[\w ]*)\n-{3,}\n", docstring or "")
    summary, prompt, example = summary.partition(">>>")
    parts = [_prose(summary.strip())]
    sections += ["Examples", prompt + example] if prompt else []
    for heading, body in zip(sections[::2], sections[1::2], strict=True):
        if heading == "Examples":
            text = f"```pycon\n{body.strip()}\n```"
        elif heading in ("Notes", "References"):
            text = _prose(body.strip())
        else:
            text = "\n".join(map(_entry, re.split(r"\n(?=\S)", body.strip())))
        parts.append(f"**{heading}**\n\n{text}")
    return "\n\n".join(parts)


def _entry(text):
    first, _, rest = text.partition("\n")
    name, _, kind = first.partition(" : ")
    words = " ".join(rest.split())
    after = f" ({_prose(kind)})" if kind and words else f": {_prose(kind)}" if kind else ""
    line = f"- `{name}`{after}" + (f": {_prose(words)}" if words else "")
    return textwrap.fill(line, 120, subsequent_indent="  ", break_on_hyphens=False)


def _argument(parameter):
    """Without its type, and with dots for a default that has no short and stable spelling."""
    default = parameter.default
    is_plain = default in (parameter.empty, None) or type(default) in (bool, int, float, str)
    return parameter.replace(annotation=parameter.empty, default=default if is_plain else ...)


def _call(name, value):
    if inspect.isclass(value) and issubclass(value, Exception):
        return ""
    bare = [
        _argument(each)
        for each in inspect.signature(value).parameters.values()
        if each.name != "self" and not each.name.startswith("_")
    ]
    call = f"{name}{inspect.Signature(bare)}".replace("=Ellipsis", "=...")
    line = textwrap.fill(call, 90, subsequent_indent="    ", break_on_hyphens=False)
    return f"```text\n{line}\n```\n\n"


def _documented(name, value):
    parts = [f"### {name}\n\n{_call(name, value)}{_markdown(inspect.getdoc(value))}\n"]
    for member, inner in vars(value).items() if inspect.isclass(value) else ():
        is_property = isinstance(inner, property | cached_property)
        if member.startswith("_") or not (is_property or inspect.isroutine(inner)):
            continue
        inner, title = getattr(value, member), f"{value.__name__}.{member}"
        if inner.__doc__:  # `getdoc` alone would also give what another library's base class says
            text = inspect.getdoc(inner)
            call = "" if is_property else _call(title, inner)
            parts.append(f"#### {title}\n\n{call}{_markdown(text)}\n")
    return "\n".join(parts)


def _public(module):
    values = {name: getattr(module, name) for name in sorted(module.__all__, key=str.lower)}
    return {
        name: value
        for name, value in values.items()
        if inspect.isfunction(value) or inspect.isclass(value)
        if value.__name__ == name and value.__module__.startswith("netspace")
    }


def api():
    topic_of = {start: topic for topic, starts in TOPICS.items() for start in starts}
    sections = {topic: [] for topic in TOPICS}
    for name, value in _public(ns).items():
        start = max(filter(value.__module__.startswith, topic_of), key=len)
        sections[topic_of[start]].append(_documented(f"ns.{name}", value))
    for module in MODULES:
        sections[module] = [_documented(*named) for named in _public(import_module(module)).items()]
    topics = ["\n".join([f"## {topic}\n", *parts]) for topic, parts in sections.items()]
    return "\n".join([API_INTRODUCTION, *topics])


PAGES = {"catalogue.md": catalogue, "commands.md": commands, "api.md": api}

if __name__ == "__main__":
    for page, make in PAGES.items():
        (FOLDER / page).write_text(make(), "utf-8")
