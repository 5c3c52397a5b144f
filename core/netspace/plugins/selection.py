"""What users write for a distance, such as `POR`, `quantum:q=2` or `paper`, made ready to run."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, replace
from functools import lru_cache
from typing import Any, TypeAlias

from netspace.common.docstrings import shared_parameters
from netspace.common.errors import InputError, require
from netspace.common.keys import key_of
from netspace.common.notation import as_lists, spell, split_names, split_options
from netspace.graph.dataset import numbered_apart
from netspace.graph.graph import Graph
from netspace.plugins.binding import BoundDistance, bind_distance, descriptor_chain, look_up
from netspace.plugins.kinds import ALIGNED_KINDS
from netspace.plugins.options import Option, Range
from netspace.plugins.parts import Descriptor, Distance, Metric
from netspace.plugins.registry import Registry, current_registry

DistanceLike: TypeAlias = str | Distance | BoundDistance | Callable[[Any, Any], float]
Distances: TypeAlias = DistanceLike | Iterable[DistanceLike] | None

_APPROXIMATE = Option("approximate", bool, False)
_MAX_NODES = Option("max_nodes", int, None, Range(2))
_GROUPS: dict[str, Callable[[Distance], object]] = {
    "all": lambda distance: True,
    "paper": lambda distance: distance.paper,
    "aligned": lambda distance: resolve_distance(distance).aligned,
    "unaligned": lambda distance: not resolve_distance(distance).aligned,
}


@shared_parameters
def resolve_distances(
    distances: Distances = None, *, approximate: bool = False, max_nodes: int | None = None
) -> list[BoundDistance]:
    """Look up distances and check their options, without computing anything.

    Parameters
    ----------
    $distances $approximate $max_nodes

    Returns
    -------
    list of BoundDistance
        Each distance once, in the order given.

    Examples
    --------
    >>> resolve_distances(["jaccard", "QJS:beta=0.5"])
    [<Distance JAC>, <Distance QJS:beta=0.5>]
    """
    registry = current_registry()
    if distances is None:
        distances = "paper"
    if isinstance(distances, str) or not isinstance(distances, Iterable):
        distances = [distances]
    singles = [single for given in distances for single in _expand(registry, given)]
    by_key: dict[str, BoundDistance] = {}
    for single in dict.fromkeys(_with_functions_named(singles)):
        bound = _limited(_bind(registry, single, {}, approximate), max_nodes)
        by_key[bound.key] = bound
    require(by_key, "no distance was chosen")
    labels = [bound.label for bound in by_key.values()]
    for label in labels:
        require(labels.count(label) == 1, f"two different distances are both called {label!r}")
    return list(by_key.values())


def resolve_distance(
    distance: DistanceLike, /, *, max_nodes: int | None = None, **options: Any
) -> BoundDistance:
    """One distance, with options given as keywords or in its text."""
    registry = current_registry()
    named = _expand(registry, distance)
    require(len(named) == 1, f"{distance!r} names {len(named)} distances, and one is needed here")
    return _limited(_bind(registry, named[0], options, False), max_nodes)


@shared_parameters
def resolve_descriptor(
    descriptor: str | Descriptor, /, *, max_nodes: int | None = None, **options: Any
) -> BoundDistance:
    """Look up a descriptor and check its options, without computing anything.

    Parameters
    ----------
    descriptor : str or Descriptor
        A descriptor, its name, or the name of a distance that uses it.
    $max_nodes $options

    Returns
    -------
    BoundDistance
        One without a metric, which has the limits and traits of the distances that use it.
    """
    registry = current_registry()
    if isinstance(descriptor, str):
        name, written = split_options(descriptor)
        descriptor, options = _find_descriptor(registry, name), {**written, **options}
    no_metric = Metric("none", _no_metric, kinds=[descriptor.kind])
    traits: dict[str, Any] = _traits_of(registry, descriptor) | {"connected": False}
    alone = Distance(descriptor.name, descriptor=descriptor, metric=no_metric, **traits)
    bound = bind_distance(registry, alone, options)
    del bound.outside_parts[no_metric]
    return _limited(bound, max_nodes)


def _no_metric(a: Any, b: Any) -> float:
    return 0


def is_group(name: str) -> bool:
    """Whether a name stands for a group of distances, as `all` does."""
    return name.strip().lower() in _GROUPS


def _limited(distance: BoundDistance, max_nodes: int | None) -> BoundDistance:
    if max_nodes is None:
        return distance
    return replace(distance, max_nodes=_MAX_NODES.coerce(max_nodes))


def _expand(registry: Registry, given: DistanceLike) -> list[DistanceLike]:
    """The single distances that a group's name, or a list in one text, stands for."""
    if not isinstance(given, str):
        return [given]
    if belongs := _GROUPS.get(given.strip().lower()):
        return list(filter(belongs, registry.all("distance")))
    if len(names := split_names(given)) > 1:
        return [single for name in names for single in _expand(registry, name)]
    return [given]


def _bind(
    registry: Registry, given: DistanceLike, options: Mapping[str, Any], approximate: bool
) -> BoundDistance:
    if isinstance(given, BoundDistance):
        require(not options, f"{given.label} has its options already")
        return given
    if isinstance(given, str):
        name, written = split_options(given)
        options = {**written, **options}
        given = _combination(registry, name) if "/" in name else registry.choose("distance", name)
    elif not isinstance(given, Distance):
        given = _from_function(given, _function_name(given))
    # With its type, since a cache takes 1, 1.0 and True for one value.
    typed = ((name, type(value).__name__, _hashable(value)) for name, value in options.items())
    hashable = tuple(sorted(typed))
    # The key of an object that was passed directly depends on what its functions read just now.
    if given in registry.owners:
        return _bind_cached(registry, given, hashable, approximate)
    return _bind_afresh(registry, given, hashable, approximate)


def _hashable(value: Any) -> Any:
    return value if isinstance(value, int | float | str) else spell(as_lists(value))


def _bind_afresh(
    registry: Registry,
    distance: Distance,
    given: tuple[tuple[str, str, Any], ...],
    prefer_approximation: bool,
) -> BoundDistance:
    options = {name: value for name, _, value in given}
    if distance.extension:
        return _bind_extended(registry, distance, options, prefer_approximation)
    return _bind_own(registry, distance, options, prefer_approximation)


_bind_cached = lru_cache(maxsize=512)(_bind_afresh)


def _bind_extended(
    registry: Registry, distance: Distance, options: dict[str, Any], approximate: bool
) -> BoundDistance:
    """The distance's extension if one of the options that it adds is changed, or else its own."""
    assert distance.extension
    extension = replace(distance.extension, name=distance.name, label=distance.label)
    extended = _bind(registry, extension, options, approximate)
    own = _bind_own(registry, distance, {}, extended.approximate).declared
    added = {name: option for name, option in extended.declared.items() if name not in own}
    if any(extended.options[name] != option.default for name, option in added.items()):
        return extended
    others = {name: value for name, value in options.items() if name not in added}
    return replace(_bind_own(registry, distance, others, approximate), declared=own | added)


def _bind_own(
    registry: Registry, distance: Distance, options: dict[str, Any], prefer_approximation: bool
) -> BoundDistance:
    by_default = prefer_approximation and distance.approximation is not None
    if _APPROXIMATE.coerce(options.pop("approximate", by_default)):
        return _bind_approximation(registry, distance, options)
    parts = tuple(_bind_part(registry, part) for part in distance.parts)
    return bind_distance(registry, distance, options, parts)


def _bind_approximation(
    registry: Registry, distance: Distance, options: Mapping[str, Any]
) -> BoundDistance:
    label = distance.label or distance.name
    if distance.approximation is None:
        raise InputError(f"{label} has no approximation")
    exact = _bind(registry, distance, {}, False)
    # A plain `Distance` first, since a plugin's subclass may take other arguments.
    traits = {field.name: getattr(distance.approximation, field.name) for field in fields(Distance)}
    renamed = replace(Distance(**traits), name=distance.name, label=label, paper=distance.paper)
    bound = _bind(registry, renamed, options, False)
    other_options = bound.label.removeprefix(label).replace(":", ",", 1)
    return replace(
        bound,
        label=f"{label}:approximate=true{other_options}",
        key=key_of("approximate", exact.key, bound.key),
        approximate=True,
    )


def _bind_part(registry: Registry, part: str | Distance) -> BoundDistance:
    """A distance within another. It keeps its meaning even if a second plugin claims its name."""
    if isinstance(part, Distance) or "/" in part:
        return _bind(registry, part, {}, False)
    name, options = split_options(part)
    return _bind(registry, registry.find("distance", name), options, False)


def _find_descriptor(registry: Registry, name: str) -> Descriptor:
    """The descriptor of this name, or that of the distance of this name."""
    distance = registry.get("distance", name)
    if registry.get("descriptor", name) is None and distance and distance.descriptor:
        found: Descriptor = look_up(registry, "descriptor", distance.descriptor)
    else:
        found = registry.choose("descriptor", name)
    return found


def _traits_of(registry: Registry, descriptor: Descriptor) -> dict[str, Any]:
    """How a descriptor used on its own sees graphs: as it says, and as its distances do."""
    owner = registry.owners.get(descriptor)
    # Other people's plugins have no say, so that installing one changes no value and no key.
    chains = {
        variant: descriptor_chain(registry, variant.descriptor)
        for distance in registry.all("distance")
        if registry.owners[distance].built_in or registry.owners[distance] == owner
        for exact in filter(None, (distance, distance.extension))
        for variant in (exact, exact.approximation)
        if variant and variant.descriptor
    }
    direct_users = [distance for distance, chain in chains.items() if chain[0] is descriptor]
    users = direct_users or [distance for distance, chain in chains.items() if descriptor in chain]
    traits: dict[str, Any] = {
        "aligned": descriptor.kind in ALIGNED_KINDS or any(user.aligned for user in direct_users),
        "connected": bool(direct_users) and all(user.connected for user in direct_users),
    }
    for trait in ("weights", "signed", "direction"):
        traits[trait] = trait in descriptor.sees or any(getattr(user, trait) for user in users)
    if users:
        traits |= {trait: getattr(users[0], trait) for trait in ("cost", "order", "attributes")}
    return traits


@lru_cache(maxsize=512)
def _combination(registry: Registry, text: str) -> Distance:
    """The distance that `DESCRIPTOR/METRIC` stands for."""
    descriptor_name, _, metric_name = text.partition("/")
    descriptor = _find_descriptor(registry, descriptor_name.strip())
    metric = registry.choose("metric", metric_name.strip())
    name = f"{descriptor.name}/{metric.name}"
    return Distance(name, descriptor=descriptor, metric=metric, **_traits_of(registry, descriptor))


def _function_name(function: object) -> str:
    return getattr(function, "__name__", type(function).__name__)


def _with_functions_named(distances: list[DistanceLike]) -> list[DistanceLike]:
    """Plain functions as distances. Those of one name are told apart by class, or by number."""
    functions: list[Any] = []
    for given in distances:
        if not isinstance(given, str | Distance | BoundDistance) and given not in functions:
            functions.append(given)
    names = [_function_name(function) for function in functions]
    names = [
        f"{type(function.__self__).__name__}.{name}"
        if names.count(name) > 1 and inspect.ismethod(function)
        else name
        for function, name in zip(functions, names, strict=True)
    ]
    made = list(map(_from_function, functions, numbered_apart(names)))
    return [made[functions.index(given)] if given in functions else given for given in distances]


def _from_function(function: Any, name: str) -> Distance:
    """A plain function of two networkx graphs. It has no version, so it is never stored."""
    require(
        callable(function) and not isinstance(function, Descriptor | Metric),
        f"{function!r} is not a distance: give a name, an ns.Distance or a function of two graphs",
    )

    def call(a: Graph, b: Graph) -> Any:
        return function(a.to_networkx(), b.to_networkx())

    return Distance(
        name,
        descriptor="graph",
        metric=Metric(name, call, kinds=["graph"]),
        weights=True,
        signed=True,
        direction=True,
        attributes="all",
        cost="linear",
    )
