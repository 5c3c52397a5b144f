"""Ensembles whose parameters are not fixed, but drawn anew from ranges for each sample."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from netspace.common.arrays import Array, Floats
from netspace.common.errors import require
from netspace.common.keys import key_of
from netspace.common.notation import spell, spread
from netspace.graph.graph import Graph
from netspace.plugins.options import Option
from netspace.plugins.points import UNSEEN, Point

_AT_EACH_END = 0.05
"""The share of samples at the very end of a range, where models often change abruptly."""


@dataclass(frozen=True)
class Prior:
    """The values that a parameter may have, laid out on positions from 0 to 1.

    They cover either a range or a few `choices`.
    """

    low: float
    high: float
    logarithmic: bool = False
    whole: bool = False
    choices: tuple[float, ...] = ()

    @property
    def discrete(self) -> bool:
        return self.whole or bool(self.choices)

    def values(self, positions: Array) -> Floats:
        """The values at these positions."""
        if self.choices:
            places = np.clip(positions * len(self.choices), 0, len(self.choices) - 1)
            return np.asarray(np.take(self.choices, places.astype(int)), dtype=float)
        start, stop = self._ends
        scaled = start + positions * (stop - start)
        values = np.clip(np.exp(scaled) if self.logarithmic else scaled, self.low, self.high)
        return np.asarray(values.round() if self.whole else values, dtype=float)

    def positions(self, values: Array) -> Floats:
        """The positions of these values."""
        if self.choices:
            return (np.searchsorted(self.choices, values) + 0.5) / len(self.choices)
        start, stop = self._ends
        scaled = np.log(values) if self.logarithmic else values
        return np.asarray((scaled - start) / (stop - start), dtype=float)

    @property
    def _ends(self) -> tuple[float, float]:
        margin = 0.5 if self.whole else 0  # so that rounding does not slight the two ends
        start, stop = self.low - margin, self.high + margin
        return (math.log(start), math.log(stop)) if self.logarithmic else (start, stop)

    def __str__(self) -> str:
        if self.choices:
            return ",".join(map(spell, self.choices))
        return f"{'log' if self.logarithmic else 'lin'}:{spell(self.low)}:{spell(self.high)}"


def prior_or_value(option: Option, given: Any) -> Any:
    """A `Prior` for a range such as `log:1e-3:1` or for several values, or else the one value."""
    if option.type is Graph:
        return option.coerce(given)
    is_range = isinstance(given, str) and given.lower().startswith(("lin:", "log:"))
    has_count = is_range and given.count(":") == 3
    if is_range and not has_count:
        require(given.count(":") == 2, f"{given!r} is not a range: write {given[:4]}LOW:HIGH")
        values = [option.coerce(end) for end in given.split(":")[1:]]
    else:
        whole = option.type is int
        values = [option.coerce(each) for each in spread(given, whole=whole, depth=option.depth)]
    require(values, f"{option.name} has no values")
    if all(value == values[0] for value in values):
        return values[0]
    require(
        option.type in (int, float) and None not in values,
        f"only numbers can be estimated: give each value of {option.name} as a model of its own",
    )
    low, high = min(values), max(values)
    if has_count or not is_range:
        return Prior(low, high, whole=option.type is int, choices=tuple(sorted(set(values))))
    logarithmic = given.lower().startswith("log:")
    require(low > 0 or not logarithmic, f"{given!r} needs ends above 0")
    return Prior(low, high, logarithmic, whole=option.type is int)


@dataclass(frozen=True, eq=False)
class RangedPoint(Point):
    """A point with a `Prior` in place of some parameters. Its samples are simple graphs.

    The seed and a sample's number decide its parameters, so those need not be stored. Sample 0
    lies in the middle of every range, which makes it a fair probe of the ensemble. The ensemble's
    function and its variants draw the samples in turn.

    With `mean_degrees`, each sample gains or loses random edges until it has one of those.
    """

    mean_degrees: Prior | None = field(default=None, kw_only=True)

    @property
    def priors(self) -> dict[str, Prior]:
        return {name: each for name, each in self.parameters.items() if isinstance(each, Prior)}

    @property
    def values(self) -> dict[str, Any]:
        written = {name: str(prior) for name, prior in self.priors.items()}
        if self.ensemble.variants:
            written["variants"] = str(len(self.ensemble.variants))
        return super().values | written | {"mean degree": str(self.mean_degrees or "its own")}

    @property
    def size(self) -> None:
        return None

    def positions(self, seed: int, start: int, stop: int) -> Floats:
        """For each of these samples, the position of each parameter that has a prior."""
        stream = np.random.PCG64(int(key_of("ranges", self.ensemble.name, seed), 16))
        stream.advance(start * len(self.priors))
        positions = np.random.Generator(stream).random((stop - start, len(self.priors)))
        continuous = np.array([not prior.discrete for prior in self.priors.values()], dtype=bool)
        stretched = (positions[:, continuous] - _AT_EACH_END) / (1 - 2 * _AT_EACH_END)
        positions[:, continuous] = stretched.clip(0, 1)
        if start == 0:
            positions[0] = 0.5
        return positions

    def at(self, positions: Floats) -> Point:
        """The point at these positions. It is refused if its parameters do not go together."""
        parameters = dict(self.parameters)
        for (name, prior), position in zip(self.priors.items(), positions, strict=True):
            value = float(prior.values(position))
            parameters[name] = self.ensemble.options[name].coerce(
                int(value) if prior.whole else value
            )
        point = Point(self.ensemble, parameters, self.identity, self.third_party)
        point.check()
        return point

    def sample(self, seed: int, index: int) -> Graph:
        point = self.at(self.positions(seed, index, index + 1)[0])
        functions = self.ensemble.functions
        function = functions[index % len(functions)]
        if function is not self.ensemble.function:
            point = replace(point, ensemble=replace(self.ensemble, function=function))
        graph = point.sample(seed, UNSEEN + index).as_unweighted().as_undirected()
        if self.mean_degrees is None:
            return graph
        rng = np.random.default_rng(int(key_of("edges", self.values, seed, index), 16))
        mean_degree = float(self.mean_degrees.values(np.array(rng.random())))
        return _with_edge_count(rng, graph, round(mean_degree * graph.n / 2))

    def __str__(self) -> str:
        settings = (f"{name}={spell(self.values[name])}" for name in self.parameters)
        return " ".join([self.ensemble.name, *settings])


def _with_edge_count(rng: np.random.Generator, graph: Graph, count: int) -> Graph:
    """A graph after it has lost or gained edges, chosen uniformly."""
    count = min(count, graph.n * (graph.n - 1) // 2)
    codes = rng.permutation(graph.codes)
    while len(codes) < count:
        low, high = np.sort(rng.integers(graph.n, size=(2, count)), axis=0)
        offered = np.setdiff1d((low * graph.n + high)[low < high], codes)
        codes = np.concatenate([codes, rng.permutation(offered)])
    return Graph(graph.labels, np.sort(codes[:count]))
