"""Four jobs that people have for a distance, each as pairs of graphs and a way to score them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import count, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

import netspace as ns
from netspace.studies.files import Source, Table, preset

_COLUMNS = ["distance", "task", "score", "chance", "pairs", "undefined", "failed", "note"]
_MOST_REPEATS = 100
_DEGREE_TOLERANCE = 0.1
_LEAST_COVERAGE = 0.9
"""With fewer of its pairs than this, a score would describe another, easier task."""
_TIE = 1e-9
"""Values this close, relative to their size, differ only by rounding."""


class Task(NamedTuple):
    """Pairs of positions in `graphs`, and what turns their distances into a score and a note."""

    graphs: list[ns.Graph]
    pairs: ns.Ints
    score: Callable[[ns.Floats], tuple[float, str]]
    chance: float
    one_node_set: bool


@dataclass(frozen=True)
class Tasks:
    """The tasks at one scale and seed."""

    settings: Table
    repeats: int
    seed: int

    @classmethod
    def of(cls, full: bool, repeats: int | None, seed: int) -> Tasks:
        settings = preset(Source.built_in("tasks").parse(), full)
        repeats = settings["repeats"] if repeats is None else repeats
        ns.require(
            isinstance(repeats, int | np.integer) and 1 <= repeats <= _MOST_REPEATS,
            f"with `tasks=True`, `pairs=` counts repeats, from 1 to {_MOST_REPEATS}",
        )
        return cls(settings, repeats, seed)

    @cached_property
    def by_name(self) -> dict[str, Task]:
        models = Models(self.settings["models"], self.seed)
        families, size = family_tasks(models, self.repeats, self.settings["families"])
        return {
            "families": families,
            "rewiring": _rewiring_task(models, self.repeats, self.settings["rewiring"]),
            "change": _change_task(models, self.repeats, self.settings["change"]),
            "size": size,
        }

    @property
    def extent(self) -> str:
        """The work, in words."""
        tasks = {id(task.pairs): task for task in self.by_name.values()}.values()
        graphs = [graph for task in tasks for graph in task.graphs]
        pairs, largest = sum(len(task.pairs) for task in tasks), max(graph.n for graph in graphs)
        return f"the tasks have {pairs:,} pairs of {len(graphs):,} graphs of up to {largest} nodes"

    def run(self, runner: ns.Runner, distances: list[ns.BoundDistance]) -> pd.DataFrame:
        """A row for each distance and task."""
        rows = {}
        evaluated: dict[int, Any] = {}  # two tasks share their pairs
        for name, task in self.by_name.items():
            able = [each for each in distances if task.one_node_set or not each.aligned]
            if able and id(task.pairs) not in evaluated:
                evaluated[id(task.pairs)] = runner.evaluate(task.graphs, task.pairs, able)
            for distance in distances:
                row = {"distance": distance.label, "task": name, "chance": task.chance}
                if distance in able:
                    row |= _scored(task, evaluated[id(task.pairs)][:, able.index(distance)])
                else:
                    note = "it matches nodes, and these graphs' nodes do not correspond"
                    row |= {"score": np.nan, "pairs": 0, "undefined": 0, "failed": 0, "note": note}
                rows[distance.label, name] = row
        ordered = [rows[each.label, name] for each, name in product(distances, self.by_name)]
        return pd.DataFrame(ordered, columns=_COLUMNS)


def _scored(task: Task, outcomes: Any) -> dict[str, Any]:
    lacking = np.isnan(outcomes.values)
    reasons = Counter(outcomes.missing[lacking].tolist())
    failures = [reason for reason in reasons if reason.status == ns.Failed.status]
    failed = sum(reasons[reason] for reason in failures)
    score, notes = np.nan, []
    if 1 - lacking.mean() >= _LEAST_COVERAGE:
        score, detail = task.score(_ranks(outcomes.values))
        notes.append(detail)
    if reasons:
        reason = failures[0] if failures else reasons.most_common(1)[0][0]
        notes.append(f"no value on {lacking.sum():,} of {len(lacking):,} pairs: {reason.note}")
    return {
        "score": score,
        "pairs": int((~lacking).sum()),
        "undefined": int(lacking.sum()) - failed,
        "failed": failed,
        "note": "; ".join(filter(None, notes)),
    }


def _ranks(values: ns.Floats) -> ns.Floats:
    """Each value's place among the distinct ones, so that rounding breaks no tie. NaN stays."""
    order = np.argsort(values)
    ordered = values[order]
    rises = np.diff(ordered) > _TIE * (ordered[1:] + np.nanmax(values) / 1000)
    ranks = np.empty(len(values))
    ranks[order] = np.concatenate([[0], rises.cumsum()])
    return np.where(np.isnan(values), np.nan, ranks)


class Models:
    """Draws the models of the tasks' file, each sample under a number of its own."""

    def __init__(self, models: Table, seed: int) -> None:
        self._models, self._seed, self._numbers = models, seed, count()

    def sample(self, model: Table, **parameters: Any) -> ns.Graph:
        """A sample of the `ensemble` that a table names, with the table's other values."""
        given = {name: value for name, value in model.items() if name != "ensemble"} | parameters
        return ns.sample(model["ensemble"], seed=self._seed, index=next(self._numbers), **given)

    def generator(self) -> np.random.Generator:
        return np.random.default_rng([self._seed, next(self._numbers)])

    def draw(self, name: str, nodes: int, degree: float) -> ns.Graph:
        """A sample whose mean degree is within a tenth of the one asked for."""
        model = dict(self._models[name])
        if source := model.pop("from_model", None):
            return self.sample(model, graph=self.draw(source, nodes, degree))
        free, bounds = model.pop("sets_degree"), model.pop("between")
        ensemble = ns.find_plugin("ensemble", model["ensemble"])
        fixed = {option: model[option] for option in ensemble.options if option in model}
        edges = nodes * degree / 2
        value = scipy.optimize.brentq(
            lambda value: ensemble.size(n=nodes, **fixed, **{free: value})[1] - edges, *bounds
        )
        model[free] = round(value) if ensemble.options[free].type is int else round(value, 4)
        while True:
            graph = self.sample(model, n=nodes)
            if abs(graph.m / edges - 1) <= _DEGREE_TOLERANCE:
                return graph


def family_tasks(models: Models, repeats: int, settings: Table) -> tuple[Task, Task]:
    """Tell families apart across sizes and densities; stay small between two sizes of a model."""
    cases = list(product(settings["models"], settings["nodes"], settings["degrees"])) * repeats
    graphs = [models.draw(*case) for case in cases]
    columns = map(np.array, zip(*cases, strict=True))
    same_family, same_size, same_degree = (column[:, None] == column for column in columns)
    upper = np.triu_indices(len(graphs), 1)
    related = same_family[upper]

    def by_family(values: ns.Floats) -> tuple[float, str]:
        from sklearn.metrics import average_precision_score

        known = ~np.isnan(values)
        return float(average_precision_score(related[known], -values[known])), ""

    def by_size(values: ns.Floats) -> tuple[float, str]:
        matrix = scipy.spatial.distance.squareform(values, checks=False)
        resized = same_family & ~same_size & same_degree
        unrelated = ~same_family & same_size & same_degree
        rows = zip(matrix, resized, unrelated, strict=True)
        margins = [np.subtract.outer(row[far], row[near]) for row, near, far in rows]
        return _share_positive(np.array(margins)), ""

    pairs = np.column_stack(upper)
    return (
        Task(graphs, pairs, by_family, float(related.mean()), one_node_set=False),
        Task(graphs, pairs, by_size, 0.5, one_node_set=False),
    )


def _rewiring_task(models: Models, repeats: int, settings: Table) -> Task:
    """Grow with the share of a graph's edges that have been moved."""
    shares, names = settings["shares"], settings["models"]
    series = []
    for name in names * repeats:
        graph = models.draw(name, settings["nodes"], settings["degree"])
        copies = [models.sample(settings["by"], graph=graph, share=share) for share in shares]
        series.append([graph, *copies])

    def score(values: ns.Floats) -> tuple[float, str]:
        trends = np.array([_trend(row) for row in values.reshape(len(series), -1)])
        return _summed_up(dict(zip(names, trends.reshape(repeats, -1).mean(axis=0), strict=True)))

    return Task(*_from_originals(series), score, 0.0, one_node_set=True)


def _trend(values: ns.Floats) -> float:
    """Spearman's correlation of the values with their order, or 0 if they are all alike."""
    known = values[~np.isnan(values)]
    if len(set(known)) < 2:
        return 0.0
    return float(scipy.stats.spearmanr(known, np.arange(len(known))).statistic)


def _change_task(models: Models, repeats: int, settings: Table) -> Task:
    """Find the loss of bridges or of a hub greater than that of as many random edges."""
    changes = {"bridge": _lose_bridges, "hub": _lose_hub}
    trials = range(repeats * settings["trials_a_repeat"])
    series = [change(models, settings) for change, _ in product(changes.values(), trials)]

    def score(values: ns.Floats) -> tuple[float, str]:
        to_changed, to_control = values[0::2], values[1::2]
        margins = (to_changed - to_control).reshape(len(changes), -1)
        return _summed_up(dict(zip(changes, map(_share_positive, margins), strict=True)))

    return Task(*_from_originals(series), score, 0.5, one_node_set=True)


def _lose_bridges(models: Models, settings: Table) -> list[ns.Graph]:
    """Two halves that lose all their bridges but one."""
    half = settings["nodes"] // 2
    halves = [models.draw(settings["model"], half, settings["degree"]) for _ in range(2)]
    left, right = models.generator().choice(half, (2, settings["bridges"]), replace=False)
    return _with_loss(models, settings, halves, np.array([left, half + right]), kept=1)


def _lose_hub(models: Models, settings: Table) -> list[ns.Graph]:
    """A graph with one more node, a hub that falls to the mean degree."""
    nodes, degree = settings["nodes"], settings["degree"]
    spokes = models.generator().choice(nodes, settings["hub_degree"], replace=False)
    planted = np.array([spokes, np.full_like(spokes, nodes)])
    graph = models.draw(settings["model"], nodes, degree)
    return _with_loss(models, settings, [graph], planted, kept=degree)


def _with_loss(
    models: Models, settings: Table, parts: list[ns.Graph], planted: ns.Ints, kept: int
) -> list[ns.Graph]:
    """Parts with planted edges; a noisy copy that kept few of those; and one that lost others."""

    def joined(graphs: list[ns.Graph], more_ends: ns.Ints) -> ns.Graph:
        shifted = [np.add(graph.ends, place * graph.n) for place, graph in enumerate(graphs)]
        nodes = max(sum(graph.n for graph in graphs), int(planted.max()) + 1)
        sources, targets = np.hstack([*shifted, more_ends])
        return ns.Graph.from_edges(nodes, sources, targets)

    # The noise stays within each part, or it would build new bridges.
    changed, control = (
        [models.sample(settings["noise"], graph=part) for part in parts] for _ in range(2)
    )
    unmoved = np.flatnonzero(np.isin(control[0].codes, parts[0].codes))
    lost = models.generator().choice(unmoved, planted.shape[1] - kept, replace=False)
    control[0] = control[0].with_edges(*np.delete(control[0].ends, lost, axis=1))
    return [joined(parts, planted), joined(changed, planted[:, :kept]), joined(control, planted)]


def _from_originals(series: list[list[ns.Graph]]) -> tuple[list[ns.Graph], ns.Ints]:
    """The graphs of equally long series, and the pairs of each first one with those after it."""
    graphs = [graph for each in series for graph in each]
    places = np.arange(len(graphs)).reshape(len(series), -1)
    return graphs, np.array([(first, other) for first, *others in places for other in others])


def _share_positive(margins: ns.Floats) -> float:
    """A tie counts as half, and so does a comparison that lacks a value."""
    return float((1 + np.sign(np.nan_to_num(margins)).mean()) / 2)


def _summed_up(parts: dict[str, float]) -> tuple[float, str]:
    note = ", ".join(f"{name} {score:z.2f}" for name, score in parts.items())
    return float(np.mean(list(parts.values()))), note
