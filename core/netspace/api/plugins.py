"""Describe the catalogue, from the plugins' own docstrings and signatures."""

import inspect
import re
import textwrap
import tomllib
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, Literal

from netspace.common.errors import InputError, one_line, require, unknown
from netspace.common.notation import spell
from netspace.plugins.binding import BoundDistance, fitting_metrics
from netspace.plugins.options import REQUIRED, Option
from netspace.plugins.parts import Distance
from netspace.plugins.registry import KINDS, Kind, Registry, current_registry
from netspace.plugins.selection import resolve_distance

_ORDER: tuple[Kind, ...] = ("ensemble", "distance", "descriptor", "metric", "reader")


def doc_of(registry: Registry, part: Any) -> str:
    """A part's documentation. A distance without any borrows its descriptor's."""
    if isinstance(part, Distance) and not part.doc:
        held = part.descriptor
        return getattr(
            registry.get("descriptor", held) if isinstance(held, str) else held, "doc", ""
        )
    return inspect.cleandoc(part.doc or "")


def find_plugin(kind: Kind, name: str) -> Any:
    """Look up a registered plugin.

    Parameters
    ----------
    kind : {"ensemble", "descriptor", "metric", "distance", "reader"}
        What to look for.
    name : str
        Its name or label, in any case.

    Returns
    -------
    Ensemble, Descriptor, Metric, Distance or Reader

    Examples
    --------
    >>> list(find_plugin("ensemble", "ws").options)
    ['n', 'k', 'p']
    """
    if kind not in KINDS:
        raise unknown("kind of plugin", kind, KINDS)
    return current_registry().choose(kind, name)


def list_plugins() -> dict[str, list[dict[str, str]]]:
    """List all that the installed and loose plugins offer.

    Returns
    -------
    dict of str to list of dict
        For each of "ensemble", "distance", "descriptor", "metric" and "reader", a row for each
        part, with its `name` and a few facts.
    """
    registry = current_registry()
    return {kind: [_row(registry, kind, part) for part in registry.all(kind)] for kind in _ORDER}


def _row(registry: Registry, kind: Kind, part: Any) -> dict[str, str]:
    summary = textwrap.shorten(doc_of(registry, part).partition("\n")[0], 100, placeholder="…")
    row = {"name": part.name}
    if kind == "distance":
        row |= {"label": part.label or part.name, "traits": " ".join(traits(part))}
    if kind == "descriptor":
        return row | {"kind": part.kind, "fits": ", ".join(fitting_metrics(registry, part))}
    return row | {"summary": summary}


def traits(distance: Distance) -> list[str]:
    """A distance's cost, and each trait that it declares."""
    declared = {
        "aligned": distance.aligned,
        "weights": distance.weights,
        "direction": distance.direction,
        "connected": distance.connected,
        "approximable": distance.approximation,
    }
    return [distance.cost, *(trait for trait, holds in declared.items() if holds)]


def show_plugin(name: str) -> str:
    """Describe a distance, an ensemble or any other part of a plugin.

    Parameters
    ----------
    name : str
        Its name or label.

    Returns
    -------
    str
        The definition, options and limits of each part that has this name.
    """
    registry = current_registry()
    found = [(kind, registry.choose(kind, name)) for kind in _ORDER if registry.get(kind, name)]
    if not found:
        parts = [part for kind in KINDS for part in registry.all(kind)]
        labels = [part.label for part in parts if getattr(part, "label", "")]
        raise unknown("plugin", name, [*(part.name for part in parts), *labels])
    return "\n\n".join(_page(registry, kind, part) for kind, part in found)


def _page(registry: Registry, kind: Kind, part: Any) -> str:
    owner = registry.owners[part]
    label = f" ({part.label})" if getattr(part, "label", "") else ""
    version = f", version {part.version}" if hasattr(part, "version") else ""
    facts = {}
    options: dict[str, Option] = getattr(part, "options", {})
    if kind == "distance":
        try:
            bound = resolve_distance(part)
            facts, options = _distance_facts(bound), bound.declared
        except InputError as error:
            facts = {"broken": one_line(error)}
    elif kind == "descriptor":
        facts = {"kind": part.kind, "fits": ", ".join(fitting_metrics(registry, part)) or "none"}
    elif kind == "metric":
        facts = {"fits": ", ".join(part.kinds) or "only its own distance"}
    lines = [f"{fact}: {text}" for fact, text in facts.items()]
    if options:
        lines += ["parameters:" if kind == "ensemble" else "options:"]
        lines += [f"  {option_text(option)}" for option in options.values()]
    heading = f"{kind} {part.name}{label}{version}, from {owner.package or owner.name}"
    body = "\n\n".join(filter(None, [doc_of(registry, part), "\n".join(lines)]))
    return f"{heading}\n\n{textwrap.indent(body, '  ')}"


def option_text(option: Option) -> str:
    """An option with its default and what it takes, as in `beta=0.1 (a number, above 0)`."""
    default = "" if option.default is REQUIRED else f"={spell(option.default)}"
    return f"{option.name}{default} ({option.expected})"


def _distance_facts(bound: BoundDistance) -> dict[str, str]:
    return {
        "descriptors": ", ".join(
            dict.fromkeys(final.definition.name for final in bound.final_descriptors)
        ),
        "metric": bound.metric.name,
        "traits": ", ".join(traits(bound.definition)),
        "limit": f"{bound.node_limit:,} nodes on this machine",
    }


def new_plugin(name: str, kind: Literal["distance", "ensemble"], parent: Path) -> Path:
    """Write an installable plugin package, with its tests.

    Parameters
    ----------
    name : str
        The name of the new folder, and of what the plugin offers.
    kind : {"distance", "ensemble"}
        What it offers.
    parent : Path
        Where to make the folder.

    Returns
    -------
    Path
        The folder.
    """
    require(
        re.fullmatch(r"[A-Za-z]([A-Za-z0-9_-]{0,58}[A-Za-z0-9])?", name),
        f"{name!r} will not do as a name: use a letter, then letters, digits, - or _",
    )
    taken = any(current_registry().get(other, name) for other in ("distance", "ensemble"))
    require(not taken and name.lower() not in ("all", "paper"), f"the name {name!r} is taken")
    folder = parent / name
    require(not folder.exists(), f"{folder} exists already")
    module = f"{name.lower().replace('-', '_')}_netspace"
    layout = {
        "pyproject.toml": "pyproject",
        "README.md": "readme",
        f"{module}/__init__.py": kind,
        f"tests/test_{module}.py": f"test_{kind}",
    }
    example = (
        f"ws n=100 k=8 p=log:1e-3:1:7 -d {name}"
        if kind == "distance"
        else f"{name} n=100 p=0.1,0.3"
    )
    templates = tomllib.loads((files(__package__) / "new_plugin.toml").read_text("utf-8"))
    for path, template in layout.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        filled = Template(templates[template]).substitute(
            name=name, module=module, kind=kind, example=example
        )
        (folder / path).write_text(filled, "utf-8")
    return folder
