"""Make a distance ready to run: look up its parts, bind their options and fix its key."""

from __future__ import annotations

import inspect
import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

from netspace.common.errors import InputError, require
from netspace.common.keys import key_of
from netspace.common.machine import total_memory
from netspace.common.notation import spell
from netspace.graph.graph import Graph
from netspace.plugins.fingerprints import fingerprint
from netspace.plugins.kinds import ALIGNED_KINDS
from netspace.plugins.options import Option, bind
from netspace.plugins.parts import Descriptor, Distance, Function, FunctionPart, Metric
from netspace.plugins.registry import Kind, Registry

GRAPH = Descriptor("graph", lambda graph: graph, kind="graph", needs=())
"""The root of every chain of descriptors."""

Identity = tuple[str, int, str | None]
"""What a key holds of a part: its name, its version and, unless it is installed, its source."""

_UNSTABLE = "unstable:"
_one_off_sources: WeakKeyDictionary[FunctionPart, str] = WeakKeyDictionary()
"""For code that has no lasting identity. What is stored under one is removed after each call."""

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
    stable : bool
        Whether the key will mean the same code in another run, so that results may be stored.
    declared : dict
        Each option's type, range and default.
    descriptor, parts, metric, metric_options
        What it is made of, with their own options.
    outside_parts : dict
        Its descriptors and metrics that are not netspace's own. Each that was passed directly has
        the identity that it had when it was bound.
    max_nodes : int or None
        The user's own size limit.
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
    metric_options: dict[str, Any] = field(default_factory=dict)
    outside_parts: dict[FunctionPart, Identity | None] = field(default_factory=dict)
    max_nodes: int | None = None

    def __repr__(self) -> str:
        return f"<Distance {self.label}>"

    @property
    def third_party(self) -> bool:
        """Whether any of its code is not netspace's own."""
        return bool(self.outside_parts)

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
        """A graph without the node attributes that this distance has not declared.

        Parameters
        ----------
        graph : Graph

        Returns
        -------
        Graph
        """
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
        if self.definition.cost == "cubic":
            return min(self._limit_by_time, math.isqrt(total_memory() // _BYTES_PER_ENTRY))
        return self._limit_by_time

    @property
    def _limit_by_time(self) -> int:
        return _NODE_LIMITS[self.definition.cost] // self.definition.order

    @property
    def limit_note(self) -> str:
        """The limit and the ways around it, in words."""
        ways = "raise it with `max_nodes=`"
        if self.max_nodes is None and self.node_limit < self._limit_by_time:
            ways = "more would not fit in this machine's memory, but `max_nodes=` insists"
        if self.definition.approximation:
            ways += ", or estimate the distance with `approximate=True`"
        return f"the limit is {self.node_limit:,} nodes: {ways}"

    def memory_needed(self, nodes: float, edges: float) -> int:
        """Roughly the bytes that a pair of graphs of this size takes: none past the limit.

        Parameters
        ----------
        nodes, edges : float

        Returns
        -------
        int
        """
        if nodes > self.node_limit:
            return 0
        dense = _BYTES_PER_ENTRY * nodes**2 if self.definition.cost == "cubic" else 0
        return int(dense + _BYTES_PER_EDGE * (nodes + edges))


def identity(registry: Registry, part: FunctionPart | Distance) -> Identity:
    source: str | None = None
    if owner := registry.owners.get(part):
        source = owner.source
    elif isinstance(part, FunctionPart) and part is not GRAPH:
        function = part.function
        named = inspect.isfunction(function) and function.__name__ != "<lambda>"
        source = fingerprint(*part.functions) if named and not function.__closure__ else None
        source = source or _one_off_sources.setdefault(part, _UNSTABLE + os.urandom(16).hex())
    return part.name, part.version, source


def is_stable(*identities: Identity) -> bool:
    return not any((source or "").startswith(_UNSTABLE) for _, _, source in identities)


def is_built_in(registry: Registry, part: FunctionPart) -> bool:
    return part is GRAPH or (part in registry.owners and registry.owners[part].built_in)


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


def _option_names(
    registry: Registry, parts: list[FunctionPart]
) -> tuple[dict[str, Option], dict[FunctionPart, dict[str, str]]]:
    """The options of a distance with these parts, and what each part's own are called there.

    A name belongs to the first part that has it. Another part shares the value only if it comes
    from the same author and declares the option alike. Otherwise its option is `PART.NAME`.
    """
    declared: dict[str, Option] = {}
    authors: dict[str, object] = {}
    names: dict[FunctionPart, dict[str, str]] = {}
    for part in parts:
        author = "netspace" if is_built_in(registry, part) else registry.owners.get(part)
        names[part] = {}
        for name, option in part.options.items():
            free = declared.get(name, option) == option and authors.get(name, author) == author
            full_name = names[part][name] = name if free else f"{part.name}.{name}"
            declared[full_name], authors[full_name] = replace(option, name=full_name), author
    return declared, names


def _bind_descriptor(
    registry: Registry,
    given: str | Descriptor,
    values: Mapping[FunctionPart, dict[str, Any]],
    identities: Mapping[FunctionPart, Identity],
) -> BoundDescriptor:
    descriptor = look_up(registry, "descriptor", given)
    defaults = {name: option.default for name, option in descriptor.options.items()}
    options = values.get(descriptor, defaults)
    needs = tuple(_bind_descriptor(registry, need, values, identities) for need in descriptor.needs)
    via = tuple(
        (_bind_descriptor(registry, source, values, identities), shortcut)
        for source, shortcut in descriptor.via.items()
    )
    own = identities.get(descriptor) or identity(registry, descriptor)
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
    functions: list[FunctionPart] = [*dict.fromkeys(chain), metric]
    declared, option_names = _option_names(registry, functions)
    label = distance.label or distance.name
    defaults = {name: option.default for name, option in declared.items()} | {**distance.defaults}
    options = bind(label, declared, {**defaults, **given})
    changed = [
        f"{name}={spell(value)}" for name, value in options.items() if value != defaults[name]
    ]
    values = {
        part: {name: options[full_name] for name, full_name in names.items()}
        for part, names in option_names.items()
    }

    identities = {part: identity(registry, part) for part in functions}
    outside = {
        part: None if part in registry.owners else identities[part]
        for part in functions
        if not is_built_in(registry, part)
    }
    for part in parts:
        outside |= part.outside_parts
    descriptor = _bind_descriptor(registry, chain[0], values, identities) if chain else None
    inputs: tuple[BoundDescriptor | BoundDistance, ...] = (descriptor,) if descriptor else parts
    aligned = (
        distance.aligned
        or any(part.aligned for part in parts)
        or bool(chain and chain[0].kind in ALIGNED_KINDS)
    )
    traits = [aligned, distance.weights, distance.signed, distance.direction, distance.connected]
    own = identity(registry, distance), identities[metric]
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
        metric_options=values[metric],
        outside_parts=outside,
    )


def fitting_metrics(registry: Registry, descriptor: Descriptor) -> list[str]:
    return [metric.name for metric in registry.all("metric") if descriptor.kind in metric.kinds]
