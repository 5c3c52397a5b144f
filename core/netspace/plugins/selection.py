"""What users write for a distance, such as `POR`, `quantum:q=2` or `paper`, as measures."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeAlias

from netspace.errors import InputError, require
from netspace.graph import Graph
from netspace.keys import key_of
from netspace.notation import split_names, split_options
from netspace.plugins.catalog import Catalog
from netspace.plugins.kinds import ALIGNED_KINDS
from netspace.plugins.loading import current_catalog
from netspace.plugins.measures import Measure, build_measure, descriptor_chain, resolve
from netspace.plugins.options import Option
from netspace.plugins.parts import Descriptor, Distance, Metric

DistanceLike: TypeAlias = str | Distance | Measure | Callable[[Any, Any], float]
Distances: TypeAlias = DistanceLike | Iterable[DistanceLike] | None

_APPROXIMATE = Option("approximate", bool, False)


def select(distances: Distances = None, *, approximate: bool = False) -> list[Measure]:
    """The measures named, each once. With `approximate`, the approximation of any that has one."""
    catalog = current_catalog()
    if distances is None:
        distances = "paper"
    if isinstance(distances, str) or not isinstance(distances, Iterable):
        distances = [distances]
    chosen = [
        _measure(catalog, each, {}, approximate)
        for given in distances
        for each in _expand(catalog, given)
    ]
    require(chosen, "no distance was chosen")
    measures = list({measure.key: measure for measure in chosen}.values())
    labels = [measure.label for measure in measures]
    for label in labels:
        require(labels.count(label) == 1, f"two different distances are both called {label!r}")
    return measures


def select_one(distance: DistanceLike, **options: Any) -> Measure:
    """One measure, with options given as keywords or in its text."""
    catalog = current_catalog()
    named = _expand(catalog, distance)
    require(len(named) == 1, f"{distance!r} names {len(named)} distances, and one is needed here")
    return _measure(catalog, named[0], options, False)


def select_descriptor(descriptor: str | Descriptor, **options: Any) -> Measure:
    """A measure that stands for a descriptor alone, with the limits and traits of its users."""
    catalog = current_catalog()
    if isinstance(descriptor, str):
        name, written = split_options(descriptor)
        descriptor, options = find_descriptor(catalog, name), {**written, **options}
    unused = Metric("none", lambda a, b: 0, kinds=[descriptor.kind])
    traits: dict[str, Any] = traits_of(catalog, descriptor) | {"connected": False}
    alone = Distance(descriptor.name, descriptor=descriptor, metric=unused, **traits)
    return build_measure(catalog, alone, options, ())


def _expand(catalog: Catalog, given: DistanceLike) -> list[DistanceLike]:
    if not isinstance(given, str):
        return [given]
    if (name := given.strip().lower()) in ("paper", "all"):
        return [it for it in catalog.all("distance") if it.paper or name == "all"]
    if len(names := split_names(given)) > 1:
        return [each for name in names for each in _expand(catalog, name)]
    return [given]


def _measure(
    catalog: Catalog, given: DistanceLike, options: Mapping[str, Any], approximate: bool
) -> Measure:
    if isinstance(given, Measure):
        require(not options, f"{given.label} has its options already")
        return given
    if isinstance(given, str):
        name, written = split_options(given)
        distance = _combination(catalog, name) if "/" in name else catalog.choose("distance", name)
        given, options = distance, {**written, **options}
    elif not isinstance(given, Distance):
        given = _of_function(given)
    spelt = tuple(sorted((name, str(value)) for name, value in options.items()))
    return _bound(catalog, given, spelt, approximate)


@lru_cache(maxsize=512)
def _bound(
    catalog: Catalog, distance: Distance, spelt: tuple[tuple[str, str], ...], by_default: bool
) -> Measure:
    options = dict(spelt)
    rough = distance.approximation
    if not _APPROXIMATE.coerce(options.pop("approximate", by_default and rough is not None)):
        parts = tuple(_part(catalog, part) for part in distance.parts)
        return build_measure(catalog, distance, options, parts)
    label = distance.label or distance.name
    if rough is None:
        raise InputError(f"{label} has no approximation")
    exact = _bound(catalog, distance, (), False)
    measure = _bound(
        catalog,
        replace(rough, name=distance.name, label=label, paper=distance.paper),
        tuple(options.items()),
        False,
    )
    changed = measure.label.removeprefix(label).replace(":", ",", 1)
    return replace(
        measure,
        label=f"{label}:approximate=true{changed}",
        key=key_of("approximate", exact.key, measure.key),
        approximate=True,
    )


def _part(catalog: Catalog, part: str | Distance) -> Measure:
    """A distance within another. It keeps its meaning even if a second plugin claims its name."""
    if isinstance(part, Distance) or "/" in part:
        return _measure(catalog, part, {}, False)
    name, options = split_options(part)
    return _measure(catalog, catalog.find("distance", name), options, False)


def find_descriptor(catalog: Catalog, name: str) -> Descriptor:
    """The descriptor of this name, or that of the distance of this name."""
    distance = catalog.get("distance", name)
    if catalog.get("descriptor", name) is None and distance and distance.descriptor:
        found: Descriptor = resolve(catalog, "descriptor", distance.descriptor)
    else:
        found = catalog.choose("descriptor", name)
    return found


def traits_of(catalog: Catalog, descriptor: Descriptor) -> dict[str, Any]:
    """How a descriptor used on its own sees graphs: as the distances that use it do."""
    own = catalog.owners.get(descriptor)
    # Other people's plugins have no say, so that installing one changes no value and no key.
    chains = {
        variant: descriptor_chain(catalog, variant.descriptor)
        for distance in catalog.all("distance")
        if catalog.owners[distance].built_in or catalog.owners[distance] == own
        for variant in (distance, distance.approximation)
        if variant and variant.descriptor
    }
    direct = [distance for distance, chain in chains.items() if chain[0] is descriptor]
    users = direct or [distance for distance, chain in chains.items() if descriptor in chain]
    traits: dict[str, Any] = {
        "aligned": descriptor.kind in ALIGNED_KINDS or any(it.aligned for it in direct),
        "connected": bool(direct) and all(it.connected for it in direct),
    }
    for trait in ("weights", "signed", "direction"):
        traits[trait] = any(getattr(distance, trait) for distance in users)
    return traits | ({"cost": users[0].cost, "order": users[0].order} if users else {})


@lru_cache(maxsize=512)
def _combination(catalog: Catalog, text: str) -> Distance:
    descriptor_name, _, metric_name = text.partition("/")
    descriptor = find_descriptor(catalog, descriptor_name.strip())
    metric = catalog.choose("metric", metric_name.strip())
    name = f"{descriptor.name}/{metric.name}"
    return Distance(name, descriptor=descriptor, metric=metric, **traits_of(catalog, descriptor))


def _of_function(function: Any) -> Distance:
    """A plain function of two networkx graphs. It has no version, so it is never stored."""
    require(
        callable(function) and not isinstance(function, Descriptor | Metric),
        f"{function!r} is not a distance: give a name, an ns.Distance or a function of two graphs",
    )

    def call(a: Graph, b: Graph) -> Any:
        return function(a.to_networkx(), b.to_networkx())

    name = getattr(function, "__name__", type(function).__name__)
    metric = Metric(name, call, kinds=["graph"])
    return Distance(
        name, descriptor="graph", metric=metric, weights=True, signed=True, direction=True,
        cost="linear",
    )  # fmt: skip
