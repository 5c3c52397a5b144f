"""A point is an ensemble with its parameters fixed. A series is a point's samples, in pairs."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from netspace.common.arrays import Ints
from netspace.common.errors import InputError, require, unknown
from netspace.common.keys import key_of
from netspace.common.notation import MAX_POINTS, spell, spread
from netspace.graph.convert import from_object
from netspace.graph.graph import Graph
from netspace.plugins.binding import Identity, identity, is_built_in, is_stable
from netspace.plugins.options import Option, Range, bind
from netspace.plugins.parts import Ensemble
from netspace.plugins.registry import current_registry

MAX_EDGES = 100_000_000
SEED = Option("seed", int, 0, Range(0, 10**18))
ORIGINAL = -1
"""The number of the sample that is an ensemble's own graph parameter."""
UNSEEN = 10**9
"""No sweep reaches this sample, so those from here on are none of the graphs that a user saved."""
FEWEST_PAIRS = 100
_FEWEST_BLOCKS = 60


@dataclass(frozen=True, eq=False)
class Point:
    """An ensemble with checked parameters, defaults included."""

    ensemble: Ensemble
    parameters: dict[str, Any]
    identity: Identity
    third_party: bool

    @classmethod
    def of(cls, ensemble: str | Ensemble, given: Mapping[str, Any]) -> "Point":
        """Check the parameters, alone and together, before anything is sampled."""
        ensemble, registry = find_ensemble(ensemble), current_registry()
        parameters = bind(ensemble.name, ensemble.options, given, "parameter")
        third_party = not is_built_in(registry, ensemble)
        point = cls(ensemble, parameters, identity(registry, ensemble), third_party)
        point.check()
        return point

    def check(self) -> None:
        """Refuse parameters that do not go together, or that would make too large a graph."""
        try:
            _, edges = self.size or (0, 0)
            require(edges <= MAX_EDGES, f"about {edges:.3g} edges; the limit is {MAX_EDGES:,}")
            if self.ensemble.check:
                self.ensemble.check(**self.parameters)
        except InputError as error:
            raise InputError(f"{self}: {error}") from None

    @property
    def values(self) -> dict[str, Any]:
        """The parameters as they are stored and shown, each a number or a text."""
        return {name: _as_cell(value) for name, value in self.parameters.items()}

    @cached_property
    def key(self) -> str:
        return key_of("point", self.identity, self.values)

    @property
    def stable(self) -> bool:
        return is_stable(self.identity)

    @property
    def size(self) -> tuple[float, float] | None:
        """The expected nodes and edges of a sample, if the ensemble states them."""
        return self.ensemble.size(**self.parameters) if self.ensemble.size else None

    @property
    def likely_size(self) -> tuple[float, float]:
        """`size`, or a guess for an ensemble that does not state it."""
        nodes = self.parameters.get("n")
        return self.size or ((nodes, 10 * nodes) if isinstance(nodes, int) else (1000, 10_000))

    @property
    def original(self) -> Graph:
        """The graph that the ensemble is made from."""
        graphs = (value for value in self.parameters.values() if isinstance(value, Graph))
        return next(graphs).with_attributes({})

    def sample(self, seed: int, index: int) -> Graph:
        """The graph that this point, seed and index decide, without node attributes."""
        ensemble = self.ensemble
        stream = key_of("sample", ensemble.name, ensemble.version, self.values, seed, index)
        drawn = ensemble(np.random.default_rng(int(stream, 16)), **self.parameters)
        return from_object(drawn).with_attributes({})

    def __str__(self) -> str:
        settings = (f"{name}={spell(value)}" for name, value in self.values.items())
        return " ".join([self.ensemble.name, *settings])


def _as_cell(value: Any) -> Any:
    """A graph stands as a hash of its content, and a list as it would be typed."""
    if isinstance(value, Graph):
        return f"graph:{value.key.hex()[:16]}"
    return spell(value) if isinstance(value, list) else value


def find_ensemble(ensemble: str | Ensemble) -> Ensemble:
    if isinstance(ensemble, Ensemble):
        return ensemble
    require(
        isinstance(ensemble, str), f"{ensemble!r} is not an ensemble: give a name or an Ensemble"
    )
    found: Ensemble = current_registry().choose("ensemble", ensemble)
    return found


def graph_parameters(ensemble: Ensemble) -> list[str]:
    """The names of the parameters that take a graph."""
    return [name for name, option in ensemble.options.items() if option.type is Graph]


def grid(ensemble: Ensemble, parameters: Mapping[str, Any]) -> list[Point]:
    """Every distinct combination of the given values, each checked before any is used."""
    axes = {}
    for name, given in parameters.items():
        if name not in ensemble.options:
            raise unknown(f"{ensemble.name} parameter", name, ensemble.options)
        option = ensemble.options[name]
        if option.type is Graph:
            axes[name] = [from_object(given)]
        else:
            axes[name] = spread(given, whole=option.type is int, depth=option.depth)
        require(axes[name], f"{name} has no values")
    size = math.prod(map(len, axes.values()))
    require(size <= MAX_POINTS, f"the grid has {size:,} points, and the limit is {MAX_POINTS:,}")
    combinations = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
    points = (Point.of(ensemble, combination) for combination in combinations)
    return list({point.key: point for point in points}.values())


def varying_parameters(points: list[Point]) -> list[str]:
    """The parameters that differ among some points of one ensemble."""
    values = [point.values for point in points]
    names = values[0] if values else []
    return [name for name in names if any(row[name] != values[0][name] for row in values)]


@dataclass(frozen=True)
class Design:
    """Which samples are paired. Each block of pairs is independent of the other blocks."""

    name: str
    block: int
    members: Callable[[Ints], Ints]
    """The two samples of each pair, given the pairs' numbers from 0."""

    @property
    def ample_pairs(self) -> int:
        """Enough pairs for mean ± 1.96 sem to be about a 95% interval, for skewed distances too."""
        return max(FEWEST_PAIRS, _FEWEST_BLOCKS * self.block)

    def whole_blocks(self, pairs: Ints | int) -> Ints:
        """A count of pairs, rounded up to whole blocks."""
        return np.asarray(np.ceil(pairs / self.block) * self.block, dtype=np.int64)


def _independent(pairs: Ints) -> Ints:
    return np.column_stack([2 * pairs, 2 * pairs + 1])


def _pooled(pairs: Ints) -> Ints:
    """All ten pairs among each five samples."""
    blocks, places = np.divmod(pairs, 10)
    among_five = np.transpose(np.triu_indices(5, 1))
    return np.asarray(5 * blocks[:, None] + among_five[places])


def _with_original(pairs: Ints) -> Ints:
    return np.column_stack([np.full_like(pairs, ORIGINAL), pairs])


DESIGNS = {
    "independent": Design("independent", 1, _independent),
    "pooled": Design("pooled", 10, _pooled),
    "original": Design("original", 1, _with_original),
}


def choose_design(name: str | None, ensemble: Ensemble) -> Design:
    """By default, samples made from a graph are compared with it, and others with each other."""
    has_original = bool(graph_parameters(ensemble))
    name = name or ("original" if has_original else "independent")
    if name not in DESIGNS:
        raise unknown("design", name, DESIGNS)
    require(
        has_original or name != "original",
        f"the design 'original' needs an ensemble made from a graph, and {ensemble.name} is not",
    )
    return DESIGNS[name]


@dataclass(frozen=True)
class Series:
    """The endless sequence of pairs that a point, a seed and a design decide."""

    point: Point
    seed: int
    design: Design

    @property
    def key(self) -> str:
        return key_of("series", self.point.key, self.seed, self.design.name)
