"""A task is the unit of work: these measures on these pairs of these graphs."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

import numpy as np

from netspace.arrays import Array, Ints
from netspace.evaluation.pairs import measure_in_bulk, measure_pair
from netspace.evaluation.subjects import Described, Subject
from netspace.graph import Graph
from netspace.outcomes import Estimate, Gap, Outcomes
from netspace.packing import unpack_graph
from netspace.plugins.measures import Measure


@dataclass(frozen=True)
class Task:
    """Everything that a worker needs besides the measures. Graphs may come packed."""

    graphs: Sequence[Graph | bytes]
    pairs: Ints
    """Positions in `graphs`, a row for each pair."""
    wanted: Array
    """Which measures to evaluate on each pair."""
    limits: Sequence[int]
    known: dict[int, Described] = field(default_factory=dict)
    """Descriptors that need not be computed, by the graph's position."""
    export: bool = False
    """Whether to hand back the descriptors that reached a metric, for use in other tasks."""


@dataclass
class Answer:
    """What a task gives."""

    outcomes: Outcomes
    worth_keeping: dict[int, Described] = field(default_factory=dict)
    exported: dict[int, Described] = field(default_factory=dict)
    seconds: float = 0.0

    def absorb(self, other: "Answer", cells: Array) -> None:
        """Take in the answer to a part of the same task."""
        self.outcomes[cells] = other.outcomes[cells]
        self.seconds += other.seconds
        for ours, theirs in (
            (self.worth_keeping, other.worth_keeping),
            (self.exported, other.exported),
        ):
            for position, described in theirs.items():
                ours.setdefault(position, {}).update(described)


def evaluate(measures: tuple[Measure, ...], task: Task) -> Answer:
    """Run a task, holding only the descriptors of the pairs in hand that are still needed."""
    started = time.perf_counter()
    answer = Answer(Outcomes.empty(*task.wanted.shape))
    with np.errstate(all="ignore"):  # what matters shows as a value that is not finite
        for rows in _groups(task):
            _evaluate_group(measures, task, rows, answer)
    answer.seconds = time.perf_counter() - started
    return answer


def _groups(task: Task) -> Iterator[range]:
    """Runs of pairs that share graphs, and so descriptors."""
    starts = [0]
    if len(task.pairs) <= 2 * len(task.graphs):
        seen: set[int] = set()
        for row, pair in enumerate(task.pairs.tolist()):
            if row and seen.isdisjoint(pair):
                starts.append(row)
                seen.clear()
            seen.update(pair)
    return (range(*bounds) for bounds in pairwise([*starts, len(task.pairs)]))


@lru_cache(maxsize=64)
def _lifetimes(measures: tuple[Measure, ...]) -> tuple[frozenset[str], list[set[str]]]:
    """The keys of all steps, and for each measure those that nothing after it needs."""
    last_use = {step.key: i for i, measure in enumerate(measures) for step in measure.steps}
    for i, measure in enumerate(measures):
        for source, _ in (route for step in measure.steps for route in step.via):
            if source.key in last_use:
                last_use[source.key] = max(last_use[source.key], i)
    spent = [{key for key, last in last_use.items() if last == i} for i in range(len(measures))]
    return frozenset(last_use), spent


def _evaluate_group(measures: tuple[Measure, ...], task: Task, rows: range, answer: Answer) -> None:
    pairs, wanted = task.pairs[rows.start : rows.stop], task.wanted[rows.start : rows.stop]
    columns = np.flatnonzero(wanted.any(axis=0)).tolist()
    planned, spent = _lifetimes(tuple(measures[column] for column in columns))
    subjects = {}
    for position in set(pairs[wanted.any(axis=1)].ravel().tolist()):
        graph = task.graphs[position]
        graph = unpack_graph(graph) if isinstance(graph, bytes) else graph
        subjects[position] = Subject(graph, task.known.get(position, {}), planned)

    outcomes = answer.outcomes[rows.start : rows.stop]
    for column, done_with in zip(columns, spent, strict=True):
        measure, limit = measures[column], task.limits[column]
        left = wanted[:, column].nonzero()[0]
        if len(left) > 2 * len(subjects):
            values = outcomes.values[left, column] = measure_in_bulk(
                measure, subjects, pairs[left], limit
            )
            left = left[np.isnan(values)]
        for row, (a, b) in zip(left.tolist(), pairs[left].tolist(), strict=True):
            outcome = measure_pair(measure, subjects[a], subjects[b], limit)
            if isinstance(outcome, Gap):
                outcomes.gaps[row, column] = outcome
            else:
                outcomes.values[row, column] = outcome
                if isinstance(outcome, Estimate):
                    outcomes.noises[row, column] = outcome.noise
        for position, subject in subjects.items():
            if task.export:
                final = {step.key for step in measure.final_steps}
                exported = answer.exported.setdefault(position, {})
                exported.update((s, it) for s, it in subject.described.items() if s[0] in final)
            subject.forget(done_with)
    for position, subject in subjects.items():
        if subject.worth_keeping:
            answer.worth_keeping.setdefault(position, {}).update(subject.worth_keeping)
