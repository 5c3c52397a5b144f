"""Compute each of a graph's descriptors once, and hold many graphs' in bounded memory."""

from __future__ import annotations

import pickle
import tempfile
import threading
from collections import Counter, OrderedDict
from collections.abc import Collection
from functools import cached_property
from typing import IO, Any, NamedTuple

import cloudpickle
import numpy as np

from netspace.common.arrays import Floats, read_only
from netspace.common.errors import TooLarge, Undefined
from netspace.common.machine import free_memory
from netspace.common.outcomes import Missing
from netspace.graph.graph import Graph
from netspace.plugins.binding import BoundDescriptor, BoundDistance
from netspace.plugins.parts import Distance

_CACHE_BYTES = 1 << 30
_SHORT_TUPLE = 16
_OBJECT_OVERHEAD = 4
"""Python's numbers and containers take about this many times the bytes of their pickle."""


class DescriptorKey(NamedTuple):
    """Which descriptor, and whether the graph that it saw had weights and direction."""

    descriptor: str
    weighted: bool
    directed: bool


DescriptorValues = dict[DescriptorKey, Any]
"""One graph's descriptors. A `Missing` stands in for any that has no value."""


class DescribedGraph:
    """A graph with the descriptors computed from it so far.

    `planned` has the keys of all that will be computed, which decides whether a descriptor may
    take one of its shortcuts.
    """

    def __init__(
        self, graph: Graph, known: DescriptorValues, planned: Collection[str] = ()
    ) -> None:
        self.graph = graph
        self.values = {key: read_only(value) for key, value in known.items()}
        self.to_store: DescriptorValues = {}
        """What was computed here and is worth keeping."""
        self._planned = planned
        self._obstacles: dict[BoundDistance, Missing | None] = {}
        self._views = {(graph.weighted, graph.directed): graph}

    def view(self, distance: Distance) -> Graph:
        """The graph as a distance sees it. Distances that see the same one share descriptors."""
        weighted = distance.weights and self.graph.weighted
        directed = distance.direction and self.graph.directed
        if (weighted, directed) not in self._views:
            graph = self.graph if weighted else self.graph.as_unweighted()
            self._views[weighted, directed] = graph if directed else graph.as_undirected()
        return self._views[weighted, directed]

    def obstacle(self, distance: BoundDistance) -> Missing | None:
        """Why this graph, whatever its partner, has no value under a distance."""
        if distance not in self._obstacles:
            self._obstacles[distance] = self._find_obstacle(distance)
        return self._obstacles[distance]

    def _find_obstacle(self, distance: BoundDistance) -> Missing | None:
        traits = distance.definition
        if self.graph.n < 2:
            return Missing(Undefined.status, "a graph has fewer than two nodes")
        if traits.weights and not traits.signed and self._has_negative_weights:
            advice = 'use `negative="drop"` or `negative="abs"`'
            return Missing(Undefined.status, f"a graph has negative weights: {advice}")
        if traits.connected and not self.view(traits).connected:
            advice = "`largest_component=True` keeps the largest part"
            return Missing(Undefined.status, f"a graph is disconnected: {advice}")
        if self.graph.n > distance.node_limit:
            return Missing(TooLarge.status, f"{self.graph.n:,} nodes, and {distance.limit_note}")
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

    def describe(self, descriptor: BoundDescriptor, view: Graph) -> Any:
        """A descriptor's value on one view of the graph, or a `Missing`."""
        if not descriptor.needs:
            return view
        key = DescriptorKey(descriptor.key, view.weighted, view.directed)
        if key not in self.values:
            value = self.values[key] = self._compute(descriptor, view)
            if descriptor.definition.keep and descriptor.stable and not isinstance(value, Missing):
                self.to_store[key] = value
        return self.values[key]

    def _compute(self, descriptor: BoundDescriptor, view: Graph) -> Any:
        function = descriptor.definition.function
        needs, options = descriptor.needs, descriptor.options
        for source, shortcut in descriptor.via:
            if source.key in self._planned:
                function, needs, options = shortcut, (source,), {}
        arguments = []
        for need in needs:
            argument = self.describe(need, view)
            if isinstance(argument, Missing):
                return argument
            arguments.append(argument)
        try:
            return read_only(function(*arguments, **options))
        except (Exception, SystemExit) as error:
            return Missing.from_error(error, f"the descriptor {descriptor.definition.name}")

    def forget(self, descriptor_keys: Collection[str]) -> None:
        """Free these descriptors' values."""
        for key in [key for key in self.values if key.descriptor in descriptor_keys]:
            del self.values[key]


class DescriptorCache:
    """Descriptors by graph. What does not fit in memory waits in a private temporary file."""

    def __init__(self) -> None:
        self.largest: Counter[str] = Counter()
        """For each descriptor's key, the bytes of its largest value."""
        self._in_memory: dict[int, DescriptorValues] = {}
        self._file_offsets: dict[int, int] = {}
        self._room = min(_CACHE_BYTES, free_memory() // 4)
        self._file: IO[bytes] | None = None

    def close(self) -> None:
        if self._file:
            self._file.close()

    def __setitem__(self, graph: int, values: DescriptorValues) -> None:
        sizes = Counter({key.descriptor: size_of(value) for key, value in values.items()})
        self.largest |= sizes
        size = sizes.total()
        if size <= self._room:
            self._room -= size
            self._in_memory[graph] = values
            return
        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        self._file_offsets[graph] = self._file.seek(0, 2)
        cloudpickle.dump(values, self._file)

    def __getitem__(self, graph: int) -> DescriptorValues:
        if graph in self._in_memory or self._file is None:
            return self._in_memory[graph]
        self._file.seek(self._file_offsets[graph])
        values: DescriptorValues = pickle.load(self._file)
        return values


class RecentDescriptors:
    """Descriptors that outlive a runner. Past a limit, those unused for longest are dropped."""

    def __init__(self) -> None:
        self._graphs: OrderedDict[bytes, tuple[DescriptorValues, int]] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def recall(self, graph: Graph, descriptor_keys: Collection[str]) -> DescriptorValues:
        values, _ = self._graphs.get(graph.full_key, ({}, 0))
        return {key: value for key, value in values.items() if key.descriptor in descriptor_keys}

    def keep(self, graph: Graph, described: DescriptorValues) -> None:
        new = {key: value for key, value in described.items() if not isinstance(value, Missing)}
        with self._lock:
            values, size = self._graphs.pop(graph.full_key, ({}, 0))
            added = sum(size_of(value) for key, value in new.items() if key not in values)
            self._graphs[graph.full_key] = values | new, size + added
            self._bytes += added
            while self._bytes > _CACHE_BYTES:
                _, (_, size) = self._graphs.popitem(last=False)
                self._bytes -= size


RECENT = RecentDescriptors()
"""This process's, for the runners that ask to remember."""


def size_of(value: Any) -> int:
    """Roughly the bytes that a descriptor takes. Raises if it cannot be pickled."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        return value.nbytes
    if isinstance(value, tuple) and len(value) <= _SHORT_TUPLE:
        return sum(map(size_of, value))
    if isinstance(value, int | float | Missing):
        return 0
    arrays: list[pickle.PickleBuffer] = []
    rest = cloudpickle.dumps(value, 5, buffer_callback=arrays.append)
    return _OBJECT_OVERHEAD * len(rest) + sum(memoryview(array).nbytes for array in arrays)
