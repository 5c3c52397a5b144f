"""A measure is a distance made ready to run: names resolved, options bound and key fixed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from netspace.errors import InputError, require
from netspace.keys import key_of
from netspace.notation import spell
from netspace.plugins.catalog import Catalog, Kind
from netspace.plugins.kinds import ALIGNED_KINDS
from netspace.plugins.options import Option, bind
from netspace.plugins.parts import UNSTABLE, Descriptor, Distance, Function, FunctionPart, Metric

GRAPH = Descriptor("graph", lambda graph: graph, kind="graph", needs=())
"""The root of every chain of descriptors."""


@dataclass(frozen=True, eq=False)
class Step:
    """A descriptor with its options and its needs filled in."""

    descriptor: Descriptor
    options: dict[str, Any]
    needs: tuple[Step, ...]
    via: tuple[tuple[Step, Function], ...]
    key: str
    stable: bool
    """Whether the key will mean the same code in another run, so that values may be stored."""

    def chain(self) -> Iterator[Step]:
        """This step and all that it needs."""
        yield self
        for need in self.needs:
            yield from need.chain()


@dataclass(frozen=True, eq=False)
class Measure:
    """A distance with its options filled in."""

    distance: Distance
    label: str
    """The distance's label, followed by any options that are not the default."""
    options: dict[str, Any]
    declared: dict[str, Option]
    step: Step | None
    parts: tuple[Measure, ...]
    metric: Metric
    key: str
    stable: bool
    aligned: bool
    approximate: bool = False
    foreign: bool = False
    """Some of it comes from a plugin that is not netspace's own."""

    @cached_property
    def metric_options(self) -> dict[str, Any]:
        return {name: self.options[name] for name in self.metric.options}

    @cached_property
    def final_steps(self) -> tuple[Step, ...]:
        """The steps whose values reach a metric."""
        own = (self.step,) if self.step else ()
        return own + tuple(step for part in self.parts for step in part.final_steps)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return tuple({it.key: it for step in self.final_steps for it in step.chain()}.values())

    @cached_property
    def version(self) -> int:
        """A number that rises whenever the version of anything in the measure does."""
        own: list[Any] = [self.distance, self.metric, *(step.descriptor for step in self.steps)]
        own += [it for part in self.parts for it in (part.distance, part.metric)]
        return 1 + sum(part.version - 1 for part in set(own))


def identity(catalog: Catalog, part: FunctionPart | Distance) -> tuple[str, int, str | None]:
    """What a key holds of a part: its name and version and, unless it is installed, its source."""
    source: str | None = None
    if owner := catalog.owners.get(part):
        source = owner.source
    elif isinstance(part, FunctionPart) and part is not GRAPH:
        source = part.source
    return part.name, part.version, source


def is_stable(*identities: tuple[str, int, str | None]) -> bool:
    return not any((source or "").startswith(UNSTABLE) for _, _, source in identities)


def resolve(catalog: Catalog, kind: Kind, part: Any) -> Any:
    """The part itself, whether it was given as an object or by name."""
    if not isinstance(part, str):
        return part
    return GRAPH if (kind, part) == ("descriptor", "graph") else catalog.find(kind, part)


def descriptor_chain(
    catalog: Catalog, given: str | Descriptor, within: tuple[Descriptor, ...] = ()
) -> list[Descriptor]:
    """A descriptor and all that it needs."""
    descriptor = resolve(catalog, "descriptor", given)
    require(descriptor not in within, f"the descriptor {descriptor.name!r} needs itself")
    chains = [descriptor_chain(catalog, need, (*within, descriptor)) for need in descriptor.needs]
    return [descriptor, *(it for chain in chains for it in chain)]


def declared_options(parts: list[Any]) -> dict[str, Option]:
    """The options of several parts. Parts that use one name share its value."""
    declared: dict[str, Option] = {}
    for part in parts:
        for name, option in part.options.items():
            declared.setdefault(name, option)
    return declared


def build_step(catalog: Catalog, given: str | Descriptor, values: Mapping[str, Any]) -> Step:
    descriptor = resolve(catalog, "descriptor", given)
    options = {name: values.get(name, it.default) for name, it in descriptor.options.items()}
    needs = tuple(build_step(catalog, need, values) for need in descriptor.needs)
    via = tuple((build_step(catalog, name, values), way) for name, way in descriptor.via.items())
    own = identity(catalog, descriptor)
    key = key_of("descriptor", own, options, [need.key for need in needs])
    stable = is_stable(own) and all(need.stable for need in needs)
    return Step(descriptor, options, needs, via, key, stable)


def build_measure(
    catalog: Catalog, distance: Distance, given: Mapping[str, Any], parts: tuple[Measure, ...]
) -> Measure:
    """Bind a distance to the given options. `parts` are the measures of its parts."""
    metric: Metric = resolve(catalog, "metric", distance.metric)
    chain = descriptor_chain(catalog, distance.descriptor) if distance.descriptor else []
    if chain and chain[0].kind not in metric.kinds:
        raise misfit(catalog, chain[0], metric)
    declared = declared_options([*chain, metric])
    label = distance.label or distance.name
    defaults = {name: it.default for name, it in declared.items()} | dict(distance.defaults)
    options = bind(label, declared, {**defaults, **given})
    changed = [f"{name}={spell(it)}" for name, it in options.items() if it != defaults[name]]

    step = build_step(catalog, chain[0], options) if chain else None
    inner: tuple[Step | Measure, ...] = (step,) if step else parts
    aligned = distance.aligned or any(part.aligned for part in parts)
    aligned = aligned or bool(chain and chain[0].kind in ALIGNED_KINDS)
    traits = [aligned, distance.weights, distance.signed, distance.direction, distance.connected]
    own = identity(catalog, distance), identity(catalog, metric)
    owners = [catalog.owners.get(part) for part in (distance, metric, *chain)]
    return Measure(
        distance=distance,
        label=f"{label}:{','.join(changed)}" if changed else label,
        options=options,
        declared={name: replace(it, default=defaults[name]) for name, it in declared.items()},
        step=step,
        parts=parts,
        metric=metric,
        key=key_of("distance", own, traits, options, [each.key for each in inner]),
        stable=is_stable(*own) and all(each.stable for each in inner),
        aligned=aligned,
        foreign=any(it and not it.built_in for it in owners) or any(it.foreign for it in parts),
    )


def fitting_metrics(catalog: Catalog, descriptor: Descriptor) -> list[str]:
    return [metric.name for metric in catalog.all("metric") if descriptor.kind in metric.kinds]


def misfit(catalog: Catalog, descriptor: Descriptor, metric: Metric) -> InputError:
    fitting = ", ".join(fitting_metrics(catalog, descriptor)) or "none"
    return InputError(
        f"the metric {metric.name!r} does not fit {descriptor.name!r}, which is of kind "
        f"{descriptor.kind}; those that fit: {fitting}"
    )
