"""A graph under evaluation: its reduced forms, and the descriptors computed from them so far."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np

from netspace.arrays import Floats, read_only
from netspace.errors import TooLarge, Undefined
from netspace.evaluation.limits import limit_note
from netspace.graph import Graph
from netspace.outcomes import Gap
from netspace.plugins.measures import Measure, Step
from netspace.plugins.parts import Distance

Slot = tuple[str, bool, bool]
"""A step's key, and whether the graph that it saw had weights and direction."""
Described = dict[Slot, Any]
"""Descriptors' values, or the gaps that they left."""


def reduced(graph: Graph, *, weights: bool, direction: bool) -> Graph:
    """A graph without what a distance cannot use."""
    graph = graph if weights else graph.as_unweighted()
    return graph if direction else graph.as_undirected()


class Subject:
    """Computes each descriptor of one graph at most once, and holds it until told to forget it."""

    def __init__(self, graph: Graph, known: Described, planned: Collection[str] = ()) -> None:
        self.graph = graph
        self.described: Described = {slot: read_only(value) for slot, value in known.items()}
        self.worth_keeping: Described = {}
        """What was computed here and is meant for the store."""
        self._planned = planned
        self._objections: dict[Measure, Gap | None] = {}
        self._views = {(graph.weighted, graph.directed): graph}

    def view(self, distance: Distance) -> Graph:
        """The graph as a distance sees it. Distances that see the same one share descriptors."""
        if self.graph.weights is None and not self.graph.directed:
            return self.graph
        used = distance.weights and self.graph.weighted, distance.direction and self.graph.directed
        if used not in self._views:
            self._views[used] = reduced(self.graph, weights=used[0], direction=used[1])
        return self._views[used]

    def objection(self, measure: Measure, limit: int) -> Gap | None:
        """Why this graph, whatever its partner, has no value under a measure."""
        if measure not in self._objections:
            self._objections[measure] = self._objection(measure, limit)
        return self._objections[measure]

    def _objection(self, measure: Measure, limit: int) -> Gap | None:
        distance = measure.distance
        if self.graph.n < 2:
            return Gap(Undefined.status, "a graph has fewer than two nodes")
        if distance.weights and not distance.signed and self._has_negative_weights:
            advice = "use --negative drop or --negative abs"
            return Gap(Undefined.status, f"a graph has negative weights: {advice}")
        if distance.connected and not self.view(distance).connected:
            advice = "--largest-component keeps the largest part"
            return Gap(Undefined.status, f"a graph is disconnected: {advice}")
        if self.graph.n > limit:
            return Gap(TooLarge.status, f"{self.graph.n:,} nodes, and {limit_note(measure, limit)}")
        return None

    @cached_property
    def _has_negative_weights(self) -> bool:
        return self.graph.weights is not None and bool(self.graph.weights.min() < 0)

    @cached_property
    def weight_profile(self) -> Floats:
        """The sorted weights and strengths, which relabelling does not change."""
        graph = self.graph.as_directed()
        strengths = np.bincount(graph.ends[0], graph.edge_weights, graph.n)
        return np.concatenate([np.sort(graph.edge_weights), np.sort(strengths)])

    def describe(self, step: Step, view: Graph) -> Any:
        """A step's value on one view of the graph, or the `Gap` that it leaves."""
        if not step.needs:
            return view
        slot = step.key, view.weights is not None, view.directed
        if slot not in self.described:
            value = self.described[slot] = self._compute(step, view)
            if step.descriptor.keep and step.stable and not isinstance(value, Gap):
                self.worth_keeping[slot] = value
        return self.described[slot]

    def _compute(self, step: Step, view: Graph) -> Any:
        function, needs, options = step.descriptor.function, step.needs, step.options
        for source, shortcut in step.via:
            if source.key in self._planned:
                function, needs, options = shortcut, (source,), {}
        arguments = []
        for need in needs:
            arguments.append(self.describe(need, view))
            if isinstance(arguments[-1], Gap):
                return arguments[-1]
        try:
            return read_only(function(*arguments, **options))
        except (Exception, SystemExit) as error:
            return Gap.of(error, f"the descriptor {step.descriptor.name}")

    def forget(self, keys: Collection[str]) -> None:
        """Free the descriptors of these steps."""
        for slot in [slot for slot in self.described if slot[0] in keys]:
            del self.described[slot]
