"""The models that `fit` weighs, and which of their samples match a network's size and density."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, islice
from typing import Any

import numpy as np

from netspace.api.inputs import with_graphs_read
from netspace.api.models import ModelLike, is_model, parse_model
from netspace.common.arrays import Floats, Ints, distinct
from netspace.common.errors import Failed, InputError, Undefined, require, unknown
from netspace.common.notation import spell
from netspace.common.outcomes import Missing
from netspace.engine.runner import Runner
from netspace.graph.graph import Graph
from netspace.plugins.binding import identity, is_built_in
from netspace.plugins.options import Option, Range, bind
from netspace.plugins.points import Point, graph_parameters
from netspace.plugins.ranges import Prior, RangedPoint, prior_or_value
from netspace.plugins.registry import current_registry

_RUNG = math.log(2) / 8
"""Densities are rounded to a ladder with this step, so that similar networks share all samples."""
_NEAR_ENOUGH = 1.015
"""A model that misses a network's edges by less than this factor is taken as it is."""
_COARSE_UP_TO = 30
"""A whole number that sets the density cannot match it closely unless it is larger than this."""
_REACH = 1.6
"""No model is matched to a density that is this many times too high or too low for it."""
_TRIALS, _SCAN_STEPS, _SCAN_TRIALS = 48, 64, 3
_DRAWS_A_SAMPLE = 1000
_REFUSALS_IN_A_ROW = 100


@dataclass(frozen=True)
class Candidate:
    """A model with its ranges. `density` names the parameter that is still to be matched."""

    title: str
    point: RangedPoint
    density: str | None


@dataclass(frozen=True)
class Matched:
    """The samples of a candidate that stand in for a network.

    `density` names any parameter that was matched to the mean degree `degree`. A small whole number
    is fixed in `point`, and `own_degree` is then the mean degree that it gives, if that is so far
    off that the samples gain or lose random edges.
    """

    point: RangedPoint
    numbers: Ints
    positions: Floats
    degree: float
    density: str | None = None
    own_degree: float | None = None


def candidates_for(models: ModelLike | Iterable[ModelLike] | None, graph: Graph) -> list[Candidate]:
    """These models, or by default the ensembles that declare plausible ranges."""
    given: Any = [models] if isinstance(models, str) or is_model(models) else models
    if given is None:
        given = [each for each in current_registry().all("ensemble") if each.plausible is not None]
    require(isinstance(given, Iterable), f"{given!r} is neither a model nor a list of models")
    candidates = [_candidate(model, graph) for model in given]
    require(candidates, "there are no models to fit")
    for first, second in combinations(candidates, 2):
        same = first.title == second.title or first.point.key == second.point.key
        require(not same, f"the model {second.title} is given twice")
    return candidates


def _candidate(model: ModelLike, graph: Graph) -> Candidate:
    """A model with the network's size, and plausible ranges for whatever else it leaves open."""
    ensemble, given = parse_model(model)
    options, density = ensemble.options, ensemble.density
    plausible = ensemble.plausible(graph.n) if callable(ensemble.plausible) else ensemble.plausible
    settings: dict[str, Any] = dict.fromkeys(graph_parameters(ensemble), graph)
    if "n" in options:
        settings["n"] = graph.n
    if density in options:
        settings[density] = _any_density(options[density])
    settings |= {**(plausible or {}), **with_graphs_read(ensemble, given)}
    for name in {*settings, density or None} - {*options, None}:
        raise unknown(f"{ensemble.name} parameter", str(name), options)
    lacking = [name for name in options if options[name].required and name not in settings]
    require(
        not lacking,
        f"{ensemble.name} declares no plausible range for {', '.join(lacking)}: give each a value "
        f'or a range, as in "{ensemble.name} {"".join(lacking[:1])}=lin:LOW:HIGH"',
    )
    try:
        parsed = {name: prior_or_value(options[name], value) for name, value in settings.items()}
    except InputError as error:
        raise InputError(f"{ensemble.name}: {error}") from None
    require(
        parsed.get("n", graph.n) == graph.n,
        f"{ensemble.name}: leave out n, which is the network's {graph.n:,}",
    )
    open_ = {name: each for name, each in parsed.items() if isinstance(each, Prior)}
    lowest = parsed | {name: prior.low for name, prior in open_.items()}
    parameters = bind(ensemble.name, options, lowest, "parameter") | open_
    if not open_:
        Point.of(ensemble, parameters)
    registry = current_registry()
    point = RangedPoint(
        ensemble, parameters, identity(registry, ensemble), not is_built_in(registry, ensemble)
    )
    return Candidate(_title(point, given), point, density if density in open_ else None)


def _any_density(option: Option) -> str:
    """A range of six decades, as far as the parameter allows."""
    allowed = option.allowed if isinstance(option.allowed, Range) else Range()
    high = min(allowed.high, 1e6 if option.type is int else 1e4)
    low = max(high / 1e6, 1 if option.type is int else 0)
    if low not in allowed:
        low = allowed.low + (low if allowed.above else 0)
    return f"log:{spell(float(low))}:{spell(float(high))}"


def _title(point: RangedPoint, given: Mapping[str, Any]) -> str:
    shown = [name for name in given if name not in graph_parameters(point.ensemble)]
    words = (f"{name}={spell(point.values[name])}" for name in shown)
    return " ".join([point.ensemble.name, *words])


class Matcher:
    """Chooses samples with about a network's density, by measuring a few trial samples.

    A sample is the same graph whichever network it is chosen for, so a store serves them all.
    Raises `Undefined` where a model cannot be matched, and `Failed` where its code fails.
    """

    def __init__(self, runner: Runner, graph: Graph, samples: int, seed: int) -> None:
        self._runner, self._graph, self._samples, self._seed = runner, graph, samples, seed
        rung = round(math.log(2 * graph.m / graph.n) / _RUNG)
        self._degree = math.exp(rung * _RUNG)
        self._edges = self._degree * graph.n / 2

    def match(self, candidate: Candidate) -> Matched:
        point, name = candidate.point, candidate.density
        if name is None:
            return self._any_valid(point, self._samples)
        values, edges = self._scan(point, name)
        if not len(values) or not edges[0] / _REACH < self._edges < edges[-1] * _REACH:
            raise self._out_of_reach()
        prior, nearest = point.priors[name], np.abs(np.log(edges / self._graph.m)).argmin()
        if prior.choices or (prior.whole and values[nearest] <= _COARSE_UP_TO):
            fixed = _fixed(point, name, values[nearest])
            _, trials = self._measure(fixed, self._any_valid(fixed, _TRIALS).numbers.tolist())
            # Where edges scatter by half a step, several values may give the network's density.
            if np.ptp(trials) < trials.mean() / max(values[nearest], 1) / 2:
                return replace(self._match_coarsely(fixed, trials), density=name)
        return replace(self._match_finely(point, name, values, edges), density=name)

    def _scan(self, point: RangedPoint, name: str) -> tuple[Floats, Floats]:
        """Values of the parameter and their edges, rising until they are well past the network."""
        prior = point.priors[name]
        grid = prior.values(np.linspace(0, 1, _SCAN_STEPS))
        if prior.whole and not prior.choices:
            grid = np.append(grid, np.arange(prior.low, min(prior.high, 2 * _COARSE_UP_TO) + 1))
        found = []
        for value in distinct(grid).tolist():
            fixed = _fixed(point, name, value)
            if (edges := self._typical_edges(fixed)) is not None:
                found.append((value, max(edges, 0.5)))
                if edges > 3 * self._edges:
                    break
        values, edges_at = np.array(found).reshape(-1, 2).T
        return values, edges_at

    def _typical_edges(self, point: RangedPoint) -> float | None:
        """What the ensemble states, or else what it draws. None if it refuses the parameters."""
        positions = point.positions(self._seed, 0, 4 * _SCAN_TRIALS)
        valid = list(islice(_valid(point, np.arange(len(positions)), positions), _SCAN_TRIALS))
        if not valid:
            return None
        if point.ensemble.size:
            return float(np.mean([each.likely_size[1] for _, each in valid]))
        return float(self._measure(point, [number for number, _ in valid])[1].mean())

    def _match_coarsely(self, point: RangedPoint, edges: Floats) -> Matched:
        """For a model whose trials all have about these edges, whatever its other parameters."""
        if edges.min() / _NEAR_ENOUGH <= self._graph.m <= edges.max() * _NEAR_ENOUGH:
            return self._any_valid(point, self._samples)
        ends = (float(f"{self._degree * math.exp(side * _RUNG):.4g}") for side in (-1, 1))
        adjusted = replace(point, mean_degrees=Prior(next(ends), next(ends)))
        own_degree = 2 * float(edges.mean()) / self._graph.n
        return replace(self._any_valid(adjusted, self._samples), own_degree=own_degree)

    def _match_finely(
        self, point: RangedPoint, name: str, values: Floats, edges: Floats
    ) -> Matched:
        """Regress the trials' edges on their parameters, and take those predicted to be close.

        Close means within 2.5 times the scatter, or the range would cut the intervals short.
        """
        positions = point.positions(self._seed, 0, _DRAWS_A_SAMPLE * max(self._samples, _TRIALS))
        column = list(point.priors).index(name)
        drawn = point.priors[name].values(positions[:, column])
        highest = values[-1] + 2 * np.ptp(values[-2:])  # the scan met only refusals past its end

        def within(factor: float) -> Ints:
            below, above = edges < self._edges / factor, edges > self._edges * factor
            low, high = values[below].max(initial=values[0]), values[above].min(initial=highest)
            return np.flatnonzero((low <= drawn) & (drawn <= high))

        def terms(numbers: Ints) -> Floats:
            squares = np.delete(positions[numbers], column, axis=1) ** 2
            return np.column_stack([np.ones(len(numbers)), positions[numbers], squares])

        trials = self._first_valid(point, _TRIALS, within(1.3), positions).numbers
        trials, measured = self._measure(point, trials.tolist())
        excess = np.log(np.maximum(measured, 0.5) / self._edges)
        slopes = np.linalg.lstsq(terms(trials), excess)[0]
        scatter = (excess - terms(trials) @ slopes).std()
        possible = within(3)
        close = np.abs(terms(possible) @ slopes) < _RUNG + 2.5 * scatter
        return self._first_valid(point, self._samples, possible[close], positions)

    def _any_valid(self, point: RangedPoint, count: int) -> Matched:
        """The first samples of a point that needs no more matching."""
        positions = point.positions(self._seed, 0, _REFUSALS_IN_A_ROW * count)
        try:
            return self._first_valid(point, count, np.arange(len(positions)), positions)
        except Undefined:
            try:
                for row in positions:
                    point.at(row)
            except InputError as refusal:
                raise Undefined(f"it refuses most of its ranges, as at {refusal}") from None
            raise

    def _first_valid(
        self, point: RangedPoint, count: int, among: Ints, positions: Floats
    ) -> Matched:
        """The first of these samples whose parameters go together."""
        valid = islice(_valid(point, among[among > 0], positions), count)
        numbers = np.array([number for number, _ in valid], dtype=np.int64)
        if 2 * len(numbers) < count:
            raise self._out_of_reach()
        return Matched(point, numbers, positions[numbers], self._degree)

    def _measure(self, point: RangedPoint, numbers: list[int]) -> tuple[Ints, Floats]:
        """Those of these samples that could be drawn, and their edges."""
        size = self._graph.n + self._graph.m
        (found,) = self._runner.describe_samples([(point, numbers)], self._seed, [], size)
        failures = [each for each in found.values() if isinstance(each, Missing)]
        if 2 * len(failures) > len(found):
            raise Failed(failures[0].note) from failures[0].cause
        drawn = [
            (number, each.edges) for number, each in found.items() if not isinstance(each, Missing)
        ]
        kept, edges = np.transpose(drawn)
        return kept, edges.astype(float)

    def _out_of_reach(self) -> Undefined:
        nodes, degree = self._graph.n, 2 * self._graph.m / self._graph.n
        return Undefined(
            f"its ranges give no graphs of {nodes:,} nodes and mean degree {degree:.3g}"
        )


def _fixed(point: RangedPoint, name: str, value: float) -> RangedPoint:
    option = point.ensemble.options[name]
    return replace(point, parameters=point.parameters | {name: option.coerce(option.type(value))})


def _valid(point: RangedPoint, numbers: Ints, positions: Floats) -> Iterator[tuple[int, Point]]:
    """Those of these samples whose parameters go together, until it seems that no more do."""
    refusals = 0
    for number in map(int, numbers):
        if refusals == _REFUSALS_IN_A_ROW:
            return
        try:
            found = point.at(positions[number])
        except InputError:
            refusals += 1
        else:
            refusals = 0
            yield number, found
