"""Make a distance ready to run: look up its parts, bind their options and fix its key."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from netspace.common.errors import InputError, require
from netspace.common.keys import key_of
from netspace.common.machine import total_memory
from netspace.common.notation import spell
from netspace.graph.graph import Graph
from netspace.plugins.kinds import ALIGNED_KINDS
from netspace.plugins.options import Option, bind
from netspace.plugins.parts import UNSTABLE, Descriptor, Distance, Function, FunctionPart, Metric
from netspace.plugins.registry import Kind, Registry

GRAPH = Descriptor("graph", lambda graph: graph, kind="graph", needs=())
"""The root of every chain of descriptors."""

Identity = tuple[str, int, str | None]
"""What a key holds of a part: its name, its version and, unless it is installed, its source."""

_NODE_LIMITS = {"linear": 100_000_000, "quadratic": 200_000, "cubic": 12_000}
"""Sizes at which a pair takes minutes."""
_BYTES_PER_ENTRY = 8 * 14
"""At the peak, a cubic distance holds about 14 n×n arrays for a pair, workspace included."""
_BYTES_PER_EDGE = 200


@dataclass(frozen=True, eq=False)
class BoundDescriptor:
    """A descriptor with its options and its needs filled in."""

    definition: Descriptor
    options: dict[str, Any]
    needs: tuple[BoundDescriptor, ...]
    via: tuple[tuple[BoundDescriptor, Function], ...]
    key: str
    stable: bool
    """Whether the key will mean the same code in another run, so that values may be stored."""

    def chain(self) -> Iterator[BoundDescriptor]:
        """This descriptor and all that it needs."""
        yield self
        for need in self.needs:
            yield from need.chain()


@dataclass(frozen=True, eq=False, repr=False)
class BoundDistance:
    """A distance with its options filled in, as `resolve_distances` returns it.

    It can be given wherever a distance is taken.

    Attributes
    ----------
    definition : Distance
        What the plugin declared.
    label : str
        The distance's label, followed by any options that are not the default.
    options : dict
        The value of every option.
    aligned : bool
        Whether it matches nodes by label.
    approximate : bool
        Whether its values are estimates.
    key : str
        The name under which a store keeps its results.
    """

    definition: Distance
    label: str
    options: dict[str, Any]
    declared: dict[str, Option]
    descriptor: BoundDescriptor | None
    parts: tuple[BoundDistance, ...]
    metric: Metric
    key: str
    stable: bool
    aligned: bool
    approximate: bool = False
    third_party: bool = False
    """Some of it comes from a plugin that is not netspace's own."""
    max_nodes: int | None = None

    def __repr__(self) -> str:
        return f"<Distance {self.label}>"

    @cached_property
    def metric_options(self) -> dict[str, Any]:
        """The options that are the metric's."""
        return {name: self.options[name] for name in self.metric.options}

    @cached_property
    def attributes(self) -> frozenset[str] | None:
        """The names of the node attributes that it may see, or None for all of them."""
        declared = self.definition.attributes
        if declared == "all" or any(part.attributes is None for part in self.parts):
            return None
        names = declared(**self.options) if callable(declared) else declared
        own = frozenset([names] if isinstance(names, str) else names)
        return own.union(*(part.attributes or () for part in self.parts))

    def with_own_attributes(self, graph: Graph) -> Graph:
        """A graph without the node attributes that this distance has not declared."""
        if self.attributes is None or self.attributes.issuperset(graph.attributes):
            return graph
        seen = self.attributes.intersection(graph.attributes)
        return graph.with_attributes({name: graph.attributes[name] for name in seen})

    @cached_property
    def final_descriptors(self) -> tuple[BoundDescriptor, ...]:
        """The descriptors whose values reach a metric."""
        if self.descriptor:
            return (self.descriptor,)
        return tuple(final for part in self.parts for final in part.final_descriptors)

    @cached_property
    def descriptors(self) -> tuple[BoundDescriptor, ...]:
        """The final descriptors and all that they need, each once."""
        by_key = {link.key: link for final in self.final_descriptors for link in final.chain()}
        return tuple(by_key.values())

    @cached_property
    def version(self) -> int:
        """A number that rises whenever the version of anything in the distance does."""
        parts: set[Distance | FunctionPart] = {bound.definition for bound in self.descriptors}
        for distance in (self, *self.parts):
            parts |= {distance.definition, distance.metric}
        return 1 + sum(part.version - 1 for part in parts)

    @cached_property
    def node_limit(self) -> int:
        """The most nodes that it accepts on this machine, unless the user has set a number."""
        if self.max_nodes is not None:
            return self.max_nodes
        limit = _NODE_LIMITS[self.definition.cost] // self.definition.order
        if self.definition.cost == "cubic":
            return min(limit, math.isqrt(total_memory() // _BYTES_PER_ENTRY))
        return limit

    @property
    def limit_note(self) -> str:
        """The limit and the ways around it, in words."""
        ways = "raise it with `max_nodes=`"
        if self.definition.approximation:
            ways += ", or estimate the distance with `approximate=True`"
        return f"the limit is {self.node_limit:,} nodes: {ways}"

    def memory_needed(self, nodes: float, edges: float) -> int:
        """Roughly the bytes that a pair of graphs of this size takes: none past the limit."""
        if nodes > self.node_limit:
            return 0
        dense = _BYTES_PER_ENTRY * nodes**2 if self.definition.cost == "cubic" else 0
        return int(dense + _BYTES_PER_EDGE * (nodes + edges))


def identity(registry: Registry, part: FunctionPart | Distance) -> Identity:
    source: str | None = None
    if owner := registry.owners.get(part):
        source = owner.source
    elif isinstance(part, FunctionPart) and part is not GRAPH:
        source = part.source
    return part.name, part.version, source


def is_stable(*identities: Identity) -> bool:
    return not any((source or "").startswith(UNSTABLE) for _, _, source in identities)


def look_up(registry: Registry, kind: Kind, part: Any) -> Any:
    """The part itself, whether it was given as an object or by name."""
    if not isinstance(part, str):
        return part
    return GRAPH if (kind, part) == ("descriptor", "graph") else registry.find(kind, part)


def descriptor_chain(
    registry: Registry, given: str | Descriptor, needed_by: tuple[Descriptor, ...] = ()
) -> list[Descriptor]:
    """A descriptor and all that it needs."""
    descriptor = look_up(registry, "descriptor", given)
    require(descriptor not in needed_by, f"the descriptor {descriptor.name!r} needs itself")
    chain = [descriptor]
    for need in descriptor.needs:
        chain += descriptor_chain(registry, need, (*needed_by, descriptor))
    return chain


def _declared_options(parts: list[Any]) -> dict[str, Option]:
    """The options of several parts. Parts that use one name share its value."""
    declared: dict[str, Option] = {}
    for part in parts:
        for name, option in part.options.items():
            declared.setdefault(name, option)
    return declared


def _bind_descriptor(
    registry: Registry, given: str | Descriptor, values: Mapping[str, Any]
) -> BoundDescriptor:
    descriptor = look_up(registry, "descriptor", given)
    options = {
        name: values.get(name, option.default) for name, option in descriptor.options.items()
    }
    needs = tuple(_bind_descriptor(registry, need, values) for need in descriptor.needs)
    via = tuple(
        (_bind_descriptor(registry, source, values), shortcut)
        for source, shortcut in descriptor.via.items()
    )
    own = identity(registry, descriptor)
    key = key_of("descriptor", own, options, [need.key for need in needs])
    stable = is_stable(own) and all(need.stable for need in needs)
    return BoundDescriptor(descriptor, options, needs, via, key, stable)


def bind_distance(
    registry: Registry,
    distance: Distance,
    given: Mapping[str, Any],
    parts: tuple[BoundDistance, ...] = (),
) -> BoundDistance:
    """Bind a distance to the given options. `parts` are its parts, already bound."""
    metric: Metric = look_up(registry, "metric", distance.metric)
    chain = descriptor_chain(registry, distance.descriptor) if distance.descriptor else []
    if chain and chain[0].kind not in metric.kinds:
        fitting = ", ".join(fitting_metrics(registry, chain[0])) or "none"
        raise InputError(
            f"the metric {metric.name!r} does not fit {chain[0].name!r}, which is of kind "
            f"{chain[0].kind}; those that fit: {fitting}"
        )
    declared = _declared_options([*chain, metric])
    label = distance.label or distance.name
    defaults = {name: option.default for name, option in declared.items()} | {**distance.defaults}
    options = bind(label, declared, {**defaults, **given})
    changed = [
        f"{name}={spell(value)}" for name, value in options.items() if value != defaults[name]
    ]

    descriptor = _bind_descriptor(registry, chain[0], options) if chain else None
    inputs: tuple[BoundDescriptor | BoundDistance, ...] = (descriptor,) if descriptor else parts
    aligned = (
        distance.aligned
        or any(part.aligned for part in parts)
        or bool(chain and chain[0].kind in ALIGNED_KINDS)
    )
    traits = [aligned, distance.weights, distance.signed, distance.direction, distance.connected]
    own = identity(registry, distance), identity(registry, metric)
    owners = [registry.owners.get(part) for part in (distance, metric, *chain)]
    return BoundDistance(
        definition=distance,
        label=f"{label}:{','.join(changed)}" if changed else label,
        options=options,
        declared={name: replace(declared[name], default=defaults[name]) for name in declared},
        descriptor=descriptor,
        parts=parts,
        metric=metric,
        key=key_of("distance", own, traits, options, [each.key for each in inputs]),
        stable=is_stable(*own) and all(each.stable for each in inputs),
        aligned=aligned,
        third_party=any(owner and not owner.built_in for owner in owners)
        or any(part.third_party for part in parts),
    )


def fitting_metrics(registry: Registry, descriptor: Descriptor) -> list[str]:
    return [metric.name for metric in registry.all("metric") if descriptor.kind in metric.kinds]
