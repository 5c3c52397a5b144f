"""Describe the catalogue, from the plugins' own docstrings and signatures."""

import inspect
import re
import textwrap
import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, Literal, get_args

from netspace.common.errors import InputError, one_line, require, unknown
from netspace.common.notation import spell
from netspace.plugins.binding import BoundDistance, fitting_metrics
from netspace.plugins.options import REQUIRED, Option
from netspace.plugins.parts import Cost, Distance
from netspace.plugins.registry import KINDS, Kind, Registry, current_registry, unknown_part
from netspace.plugins.selection import is_group, resolve_distance

_ORDER: tuple[Kind, ...] = ("ensemble", "distance", "descriptor", "metric", "reader")
_TRAITS: dict[str, Callable[[Distance], object]] = {
    "aligned": lambda distance: distance.aligned,
    "weights": lambda distance: distance.weights,
    "signed": lambda distance: distance.signed,
    "direction": lambda distance: distance.direction,
    "attributes": lambda distance: distance.attributes,
    "connected": lambda distance: distance.connected,
    "approximable": lambda distance: distance.approximation,
}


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


def list_plugins(trait: str | Iterable[str] = ()) -> dict[str, list[dict[str, str]]]:
    """List all that the installed and loose plugins offer, or the distances with some traits.

    Parameters
    ----------
    trait : str or list of str, optional
        List only the distances that have all of these: "aligned", "weights", "signed",
        "direction", "attributes", "connected", "approximable", "linear", "quadratic" or "cubic".
        Put "no-" before one for the distances that lack it. "unaligned" is "no-aligned".

    Returns
    -------
    dict of str to list of dict
        For each of "ensemble", "distance", "descriptor", "metric" and "reader", a row for each
        part, with its `name` and a few facts. With `trait` there is only "distance".

    Examples
    --------
    >>> [row["label"] for row in list_plugins(["signed", "unaligned"])["distance"]]
    ['ADJ']
    """
    registry = current_registry()
    texts = [trait] if isinstance(trait, str) else trait
    wanted = [_read_trait(word) for text in texts for word in text.replace(",", " ").split()]
    if not wanted:
        return {
            kind: [_row(registry, kind, each) for each in registry.all(kind)] for kind in _ORDER
        }
    chosen = [
        distance
        for distance in registry.all("distance")
        if all((name in traits(distance)) == holds for name, holds in wanted)
    ]
    return {"distance": [_row(registry, "distance", distance) for distance in chosen]}


def _read_trait(word: str) -> tuple[str, bool]:
    """A trait's name, and whether a distance is to have it or to lack it."""
    text = "no-aligned" if word.lower() == "unaligned" else word.lower()
    name, known = text.removeprefix("no-"), [*_TRAITS, *get_args(Cost)]
    if name not in known:
        raise unknown("trait", name, known)
    return name, name == text


def _row(registry: Registry, kind: Kind, part: Any) -> dict[str, str]:
    summary = textwrap.shorten(doc_of(registry, part).partition("\n")[0], 100, placeholder="…")
    row = {"name": part.name}
    if kind == "distance":
        row |= {"label": part.label or part.name, "traits": " ".join(traits(part))}
    if kind == "descriptor":
        return row | {"kind": part.kind, "fits": ", ".join(fitting_metrics(registry, part))}
    return row | {"summary": summary}


def traits(distance: Distance) -> list[str]:
    """A distance's cost, and its traits. Its descriptor alone may make it aligned."""
    with suppress(InputError):  # a broken distance is listed all the same
        distance = replace(distance, aligned=resolve_distance(distance).aligned)
    return [distance.cost, *(trait for trait, holds in _TRAITS.items() if holds(distance))]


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
        raise unknown_part("plugin", name, [part for kind in KINDS for part in registry.all(kind)])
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
    require(not taken and not is_group(name), f"the name {name!r} is taken")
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
