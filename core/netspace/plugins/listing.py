"""Describe the catalogue, from the plugins' own docstrings and signatures."""

import inspect
import textwrap
from typing import Any

from netspace.errors import InputError, one_line, unknown
from netspace.notation import spell
from netspace.plugins.catalog import KINDS, Catalog, Kind
from netspace.plugins.measures import Measure, fitting_metrics
from netspace.plugins.options import REQUIRED, Option
from netspace.plugins.parts import Distance
from netspace.plugins.selection import select_one

_ORDER: tuple[Kind, ...] = ("ensemble", "distance", "descriptor", "metric", "reader")


def doc_of(catalog: Catalog, part: Any) -> str:
    """A part's documentation. A distance without any borrows its descriptor's."""
    if isinstance(part, Distance) and not part.doc:
        held = part.descriptor
        return getattr(
            catalog.get("descriptor", held) if isinstance(held, str) else held, "doc", ""
        )
    return inspect.cleandoc(part.doc or "")


def listing(catalog: Catalog) -> dict[str, list[dict[str, str]]]:
    """A row for each part, by kind."""
    return {kind: [_row(catalog, kind, part) for part in catalog.all(kind)] for kind in _ORDER}


def _row(catalog: Catalog, kind: Kind, part: Any) -> dict[str, str]:
    summary = textwrap.shorten(doc_of(catalog, part).partition("\n")[0], 100, placeholder="…")
    row = {"name": part.name}
    if kind == "distance":
        row |= {"label": part.label or part.name, "traits": " ".join(traits(part))}
    if kind == "descriptor":
        return row | {"kind": part.kind, "fits": ", ".join(fitting_metrics(catalog, part))}
    return row | {"summary": summary}


def traits(distance: Distance) -> list[str]:
    flags = [it for it in ("aligned", "weights", "direction", "connected") if getattr(distance, it)]
    return [distance.cost, *flags, *["approximable"] * bool(distance.approximation)]


def explain(catalog: Catalog, name: str) -> str:
    """All that is known of each part with this name or label."""
    found = [(kind, catalog.choose(kind, name)) for kind in _ORDER if catalog.get(kind, name)]
    if not found:
        parts = [part for kind in KINDS for part in catalog.all(kind)]
        names = [it for part in parts for it in (part.name, getattr(part, "label", "")) if it]
        raise unknown("plugin", name, names)
    return "\n\n".join(_page(catalog, kind, part) for kind, part in found)


def _page(catalog: Catalog, kind: Kind, part: Any) -> str:
    owner = catalog.owners[part]
    label = f" ({part.label})" if getattr(part, "label", "") else ""
    version = f", version {part.version}" if hasattr(part, "version") else ""
    facts = {}
    options: dict[str, Option] = getattr(part, "options", {})
    if kind == "distance":
        try:
            facts, options = _distance_facts(measure := select_one(part)), measure.declared
        except InputError as error:
            facts = {"broken": one_line(error)}
    elif kind == "descriptor":
        facts = {"kind": part.kind, "fits": ", ".join(fitting_metrics(catalog, part)) or "none"}
    elif kind == "metric":
        facts = {"fits": ", ".join(part.kinds) or "only its own distance"}
    lines = [f"{fact}: {text}" for fact, text in facts.items()]
    if options:
        lines += ["parameters:" if kind == "ensemble" else "options:"]
        lines += [f"  {option_text(option)}" for option in options.values()]
    heading = f"{kind} {part.name}{label}{version}, from {owner.package or owner.name}"
    body = "\n\n".join(it for it in (doc_of(catalog, part), "\n".join(lines)) if it)
    return f"{heading}\n\n{textwrap.indent(body, '  ')}"


def option_text(option: Option) -> str:
    default = "" if option.default is REQUIRED else f"={spell(option.default)}"
    return f"{option.name}{default} ({option.expected})"


def _distance_facts(measure: Measure) -> dict[str, str]:
    from netspace.evaluation.limits import node_limit

    return {
        "descriptors": ", ".join(dict.fromkeys(it.descriptor.name for it in measure.final_steps)),
        "metric": measure.metric.name,
        "traits": ", ".join(traits(measure.distance)),
        "limit": f"{node_limit(measure):,} nodes on this machine",
    }
