"""What every ensemble must do."""

from collections.abc import Callable, Mapping
from itertools import islice, product
from typing import Any

import numpy as np

from netspace.api.inputs import with_graphs_read
from netspace.common.errors import InputError, one_line
from netspace.engine.probes import fixed_graph
from netspace.graph.graph import Graph
from netspace.graph.packing import pack_graph, unpack_graph
from netspace.plugins.options import REQUIRED, Option
from netspace.plugins.parts import Ensemble
from netspace.plugins.points import Point, find_ensemble
from netspace.testing.evidence import Broken

_SAMPLES = 6


def small_point(ensemble: str | Ensemble, given: Mapping[str, Any]) -> Point:
    """A point with the given parameters, and small values that are accepted for the rest."""
    ensemble = find_ensemble(ensemble)
    open_ = [
        it for it in ensemble.options.values() if it.default is REQUIRED and it.name not in given
    ]
    refusal = None
    for values in islice(product(*map(_candidates, open_)), 1000):
        try:
            return Point.of(
                ensemble,
                {it.name: v for it, v in zip(open_, values, strict=True)}
                | with_graphs_read(ensemble, given),
            )
        except InputError as error:
            refusal = refusal or error
    raise InputError(f"{refusal}. Give values for {ensemble.name}'s parameters, as NAME=VALUE")


def _candidates(option: Option) -> list[Any]:
    if isinstance(option.allowed, tuple):
        return list(option.allowed)
    if option.name == "n":
        return [30]
    by_type: dict[type, list[Any]] = {int: [4, 2, 30], float: [3.0, 0.3, 1.0], bool: [False]}
    return (
        [fixed_graph(20, 20, "given")] if option.type is Graph else by_type.get(option.type, [""])
    )


def _draw(point: Point, index: int) -> Graph:
    try:
        return point.sample(0, index)
    except Exception as error:
        raise Broken(f"sample {index} of {point} raised {one_line(error)}") from None


def _samples_vary(point: Point) -> None:
    if len({_draw(point, index) for index in range(5 * _SAMPLES)}) == 1:
        raise Broken(f"every sample of {point} is g: draw from the rng given", g=_draw(point, 0))


def _seed_decides(point: Point) -> None:
    """Neither the global generators nor the samples drawn before may matter."""
    first = [_draw(point, index) for index in range(_SAMPLES)]
    for index in reversed(range(_SAMPLES)):
        if (again := _draw(point, index)) != first[index]:
            finding = f"sample {index} of {point} was g, and then h: use only the rng given"
            raise Broken(finding, g=first[index], h=again)


def _size_as_stated(point: Point) -> None:
    if point.size:
        graphs = [_draw(point, index) for index in range(_SAMPLES)]
        found = np.mean([(graph.n, graph.m) for graph in graphs], axis=0)
        if (found > 2 * np.array(point.size) + 10).any():
            finding = f"{point} states {point.size} nodes and edges, but has about {found.round()}"
            raise Broken(finding, g=graphs[0])


def _store_round_trip(point: Point) -> None:
    graph = _draw(point, 0)
    if (back := unpack_graph(pack_graph(graph).data)) != graph:
        raise Broken("g is read back as h: build graphs with ns.Graph.from_edges", g=graph, h=back)
    if (rebuilt := graph.with_edges(*graph.ends, graph.weights)) != graph:
        raise Broken("g is not in standard form, h: use ns.Graph.from_edges", g=graph, h=rebuilt)


CHECKS: dict[str, Callable[[Point], None]] = {
    "samples vary": _samples_vary,
    "the seed decides": _seed_decides,
    "size as stated": _size_as_stated,
    "store round trip": _store_round_trip,
}
