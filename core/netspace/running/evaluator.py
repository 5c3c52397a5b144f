"""Evaluate tasks on workers, so that a plugin that kills one spoils only its own values."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from netspace.arrays import Array
from netspace.errors import Failed
from netspace.evaluation.limits import memory_needed, node_limit
from netspace.evaluation.tasks import Answer, Task, evaluate
from netspace.outcomes import Gap, Outcomes
from netspace.plugins.measures import Measure
from netspace.workers.parcels import Parcel
from netspace.workers.pool import Call, Job, WorkerDied

_DEATHS_IN_A_ROW = 10
"""After this many, a distance is not tried again in the run: each death costs a restart."""

log = logging.getLogger("netspace")


class Evaluator:
    """The measures of one run, with what has gone wrong with each."""

    def __init__(self, measures: Sequence[Measure], max_nodes: int | None) -> None:
        self.measures = tuple(measures)
        self.parcel = Parcel(self.measures)
        self.limits = [node_limit(measure, max_nodes) for measure in measures]
        self._deaths: dict[int, int] = {}
        """For each measure that has killed a worker, how often since it last did not."""
        self._failures: Counter[int] = Counter()
        self._first_failures: dict[int, str] = {}

    def memory_needed(self, nodes: float, edges: float) -> int:
        """Roughly the bytes that a worker needs for a pair of this size."""
        within = (
            it for it, limit in zip(self.measures, self.limits, strict=True) if nodes <= limit
        )
        return max((memory_needed(measure, nodes, edges) for measure in within), default=0)

    def evaluate(self, task: Task) -> Job[Answer]:
        """The answer to a task, taken apart as far as need be to find what kills workers."""
        answer = Answer(Outcomes.empty(*task.wanted.shape))
        deadly = np.isin(np.arange(len(self.measures)), list(self._deaths))
        if (task.wanted & ~deadly).any() and not (yield from self._try(task, ~deadly, answer)):
            for column in np.flatnonzero(task.wanted.any(axis=0) & ~deadly).tolist():
                only = np.arange(len(deadly)) == column
                deadly[column] = not (yield from self._try(task, only, answer))
        for row, column in np.argwhere(task.wanted & deadly).tolist():
            yield from self._try_cell(task, row, column, answer)
        return answer

    def _try(self, task: Task, cells: Array, answer: Answer) -> Job[bool]:
        wanted = task.wanted & cells
        try:
            part = yield Call(evaluate, self.parcel, (replace(task, wanted=wanted),))
        except WorkerDied:
            return False
        answer.absorb(part, wanted)
        return True

    def _try_cell(self, task: Task, row: int, column: int, answer: Answer) -> Job[None]:
        cell = np.zeros_like(task.wanted)
        cell[row, column] = True
        note = "it killed its worker (a crash, an exit, or too little memory)"
        if self._deaths.setdefault(column, 0) >= _DEATHS_IN_A_ROW:
            note = f"not tried, since it had killed {_DEATHS_IN_A_ROW} workers in a row"
        elif (yield from self._try(task, cell, answer)):
            self._deaths[column] = 0
            return
        self._deaths[column] += 1
        answer.outcomes.gaps[row, column] = Gap(Failed.status, note)

    def count_failures(self, outcomes: Outcomes) -> None:
        for row, column in np.argwhere(outcomes.having(Failed.status)).tolist():
            self._failures[column] += 1
            self._first_failures.setdefault(column, outcomes.gaps[row, column].note)

    def report_failures(self) -> None:
        for column, count in sorted(self._failures.items()):
            label, note = self.measures[column].label, self._first_failures[column]
            log.warning(f"{label} failed on {count:,} {'pair' if count == 1 else 'pairs'}: {note}")
