"""The engine: one object that samples, describes and evaluates for the whole of a command."""

from __future__ import annotations

import logging
import math
import operator
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

from netspace.common.arrays import Ints, batches
from netspace.common.docstrings import shared_parameters
from netspace.common.errors import Failed, StoreError, require
from netspace.common.outcomes import Missing, Outcomes
from netspace.engine import probes
from netspace.engine.backends import ExecutorLike
from netspace.engine.batches import BatchResult
from netspace.engine.evaluator import Evaluator
from netspace.engine.pair_sets import Matrix, PairGrid, PairList
from netspace.engine.pairs import GraphsInHand, takes_long
from netspace.engine.pool import Call, Job, Pool, WorkerDied
from netspace.engine.progress import progress_bar
from netspace.engine.samples import DescribedSample, SampleDescriber
from netspace.engine.sampling import Sampler
from netspace.engine.worker import Pickled
from netspace.graph.alignment import Nodes, align
from netspace.graph.dataset import Dataset
from netspace.graph.graph import Graph
from netspace.graph.packing import unpack_graph
from netspace.plugins.binding import BoundDistance, Identity, identity, is_stable
from netspace.plugins.parts import FunctionPart
from netspace.plugins.points import Point, Series
from netspace.plugins.registry import current_registry

if TYPE_CHECKING:
    from netspace.engine.series import SampledPairs
    from netspace.engine.storage import RunStorage
    from netspace.store.store import Store

StoreLike: TypeAlias = "str | os.PathLike[str] | Store"
Item = TypeVar("Item")
Result = TypeVar("Result")

REUSE_COUNTS = (
    "results_computed",
    "results_reused",
    "graphs_sampled",
    "graphs_reused",
    "descriptors_reused",
)
_SAMPLES_A_BATCH = 25
_POINTS_A_PROBE = 50

_shared: ContextVar[Runner | None] = ContextVar("netspace_runner", default=None)
log = logging.getLogger("netspace")


@shared_parameters
class Runner:
    """The workers and the store that several calls share.

    Every netspace function makes a runner for itself. Inside a ``with`` block, those that are
    given no `db`, `jobs` or `executor` of their own use this one instead, and a store records
    them together as one run.

    Parameters
    ----------
    $db $jobs $executor $progress
    note : str, optional
        Your own words about the run, which the store keeps with it.
    remember : bool, default False
        Keep up to 1 GB of sets' descriptors in this process, for later runners that ask the same.

    Examples
    --------
    >>> with ns.Runner(jobs=0):
    ...     table = ns.compare(nx.path_graph(4), nx.star_graph(3), "JAC")
    ...     summary = ns.sweep("gnp", n=20, p=0.5, pairs=3, distances="JAC")
    """

    def __init__(
        self,
        db: StoreLike | None = None,
        jobs: int | None = None,
        executor: ExecutorLike | None = None,
        progress: bool = False,
        note: str | None = None,
        remember: bool = False,
    ) -> None:
        self.address = db if db is None or isinstance(db, str | os.PathLike) else db.address
        self.progress, self.note, self.remember = progress, note, remember
        self.counts: Counter[str] = Counter()
        self.pool = Pool(jobs, executor)
        self.inputs: list[Dataset] = []
        """The named graphs that the run has read, until its store records them."""
        self._command = ""
        self._storages: dict[bool, RunStorage] = {}
        self._evaluators: dict[tuple[Any, ...], Evaluator] = {}
        self._checked_points: set[str] = set()

    def __enter__(self) -> Runner:
        self._token = _shared.set(self)
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        _shared.reset(self._token)
        with ExitStack() as stack:
            for storage in self._storages.values():
                stack.callback(storage.close, finished=error is None)
            self.pool.close(interrupted=error is not None)
        if error is None and self._storages:
            self._report()

    @staticmethod
    @shared_parameters
    def join(
        db: StoreLike | None = None,
        jobs: int | None = None,
        executor: ExecutorLike | None = None,
        progress: bool = False,
        remember: bool = False,
    ) -> AbstractContextManager[Runner]:
        """Choose a runner as netspace's own functions do, for a function built on them.

        Parameters
        ----------
        $db $jobs $executor $progress
        remember : bool, default False
            As for a new runner.

        Returns
        -------
        context manager
            It gives the enclosing runner, or a new one if there is none or if `db`, `jobs` or
            `executor` is given.
        """
        return running("", db, jobs, executor, progress, remember)

    @property
    def storage(self) -> RunStorage | None:
        """This run's access to the user's store, which is opened on first use, or None."""
        return None if self.address is None else self._storage(lasting=True)

    def reword(self, command: str, fuller: str) -> None:
        """Describe the present call more fully, unless it is part of another command.

        Parameters
        ----------
        command : str
            How the call began its description, before it had read its graphs.
        fuller : str
            What the store's history should say.
        """
        if self._command == command:
            self._command = fuller

    def sample(self, point: Point, seed: int, numbers: Sequence[int]) -> list[Graph]:
        """The samples that a sweep with this seed has under these numbers.

        Parameters
        ----------
        point : Point
            An ensemble with a value for each parameter.
        seed : int
            The sweep's seed.
        numbers : sequence of int
            The samples' numbers.

        Returns
        -------
        list of Graph
        """
        self.pool.check(Pickled(point))
        storage = self.storage if point.stable else None
        self._check_points([point], storage)
        point_id = storage.point_ids([point])[0] if storage else -1
        sampler = Sampler(point, seed)
        packed: dict[int, bytes] = {}

        def job(batch: list[int]) -> Job[int]:
            if storage:
                stored, drawn = yield from sampler.stored(storage, point_id, batch)
                data = storage.records.graph_data({graph.id for graph in stored.values()})
                packed.update({number: data[graph.id] for number, graph in stored.items()})
            else:
                drawn = yield from sampler.draw(batch)
                packed.update({number: graph.data for number, graph in drawn.graphs.items()})
            for failure in drawn.failures.values():
                raise Failed(failure.note) from failure.cause
            return len(batch)

        jobs = map(job, batches(numbers, _SAMPLES_A_BATCH))
        self.drive("sampling graphs", len(numbers), jobs, start_here=not point.third_party)
        return [unpack_graph(packed[number]) for number in numbers]

    def describe(self, graphs: Sequence[Graph], descriptor: BoundDistance) -> list[Any]:
        """A resolved descriptor's value on each graph, or the `Missing` that says why not.

        Parameters
        ----------
        graphs : sequence of Graph
            Equal ones are described once.
        descriptor : BoundDistance
            A descriptor with its options.

        Returns
        -------
        list
        """
        unique, positions = _distinct_graphs(list(map(descriptor.with_own_attributes, graphs)))
        values: dict[int, Any] = {}

        def keep(members: Ints, result: BatchResult) -> None:
            for row, member in enumerate(members.tolist()):
                described = result.described.get(row, {}).values()
                values[member] = result.outcomes.missing[row, 0] or next(iter(described))

        in_hand = self._in_hand(unique, [descriptor])
        in_hand.describe(np.arange(len(unique)), np.array([True]), keep)
        return [values[position] for position in positions.tolist()]

    def describe_samples(
        self,
        samples: Sequence[tuple[Point, Sequence[int]]],
        seed: int,
        descriptors: Sequence[BoundDistance],
        size: int,
    ) -> list[dict[int, DescribedSample | Missing]]:
        """Describe samples without weights or direction, and hold none of them for long.

        Parameters
        ----------
        samples : sequence of (Point, sequence of int)
            Points, each with the numbers of its samples.
        seed : int
            The samples' seed.
        descriptors : sequence of BoundDistance
            Descriptors with their options. Without any, the samples are only measured.
        size : int
            Roughly a sample's nodes plus edges.

        Returns
        -------
        list of dict
            For each point and number, the sample's size and values, or why it was not drawn.
        """
        self.pool.check(Pickled((descriptors, [point for point, _ in samples])))
        describers = []
        jobs: list[Job[int]] = []
        for point, numbers in samples:
            storage = self.storage if point.stable else None
            self._check_points([point], storage)
            evaluator = self._evaluator(descriptors, storage) if descriptors else Evaluator([])
            describers.append(SampleDescriber(point, seed, evaluator, storage))
            jobs += describers[-1].jobs(numbers, size)
        outside = [each.third_party for each in descriptors]
        outside += [point.third_party for point, _ in samples]
        total = sum(len(numbers) for _, numbers in samples)
        self.drive("sampling models", total, jobs, start_here=not any(outside))
        return [dict(sorted(describer.found.items())) for describer in describers]

    def evaluate(
        self,
        graphs: Sequence[Graph],
        pairs: Ints,
        distances: Sequence[BoundDistance],
        nodes: Nodes = "same",
    ) -> Outcomes:
        """The outcome of each distance on each pair of positions in `graphs`.

        Parameters
        ----------
        graphs : sequence of Graph
            Equal ones are evaluated once.
        pairs : array of shape (pairs, 2)
            Positions in `graphs`.
        distances : sequence of BoundDistance
            As `resolve_distances` gives them.
        nodes : {"same", "union", "common"}, default "same"
            The nodes that aligned distances use. Other distances ignore it.

        Returns
        -------
        Outcomes
            With a row for each pair and a column for each distance.
        """
        parts = [
            (columns, self._evaluate(seen, pairs, [distances[column] for column in columns]))
            for columns, seen in self._as_seen(graphs, distances, nodes)
        ]
        if len(parts) == 1:
            return parts[0][1]
        outcomes = Outcomes.empty(len(pairs), len(distances))
        for columns, part in parts:
            outcomes[:, columns] = part
        return outcomes

    def evaluate_matrices(
        self,
        rows: Sequence[Graph],
        columns: Sequence[Graph],
        distances: Sequence[BoundDistance],
        nodes: Nodes = "same",
    ) -> list[Matrix]:
        """As `evaluate`, for each of some graphs with each of others, with no list of the pairs.

        Parameters
        ----------
        rows, columns : sequence of Graph
            If `columns` is empty, the rows are compared with each other.
        distances : sequence of BoundDistance
            As `resolve_distances` gives them.
        nodes : {"same", "union", "common"}, default "same"
            The nodes that aligned distances use. Other distances ignore it.

        Returns
        -------
        list of Matrix
            For each distance the `values`, and the `reasons` why any are missing.
        """
        matrices: dict[int, Matrix] = {}
        for chosen, seen in self._as_seen([*rows, *columns], distances, nodes):
            unique, positions = _distinct_graphs(seen)
            of_rows, of_columns = np.split(positions, [len(rows)])
            grid = PairGrid(of_rows, of_columns if columns else of_rows, len(chosen))
            self._in_hand(unique, [distances[each] for each in chosen]).evaluate(grid)
            matrices.update(zip(chosen, grid.matrices(), strict=True))
        return [matrices[each] for each in range(len(distances))]

    def sampled_pairs(
        self, series: Sequence[Series], distances: Sequence[BoundDistance]
    ) -> SampledPairs:
        """A sweep's pairs, not yet evaluated. They go to a temporary store if there is no other.

        Parameters
        ----------
        series : sequence of Series
            The pairs of each point, seed and design.
        distances : sequence of BoundDistance
            As `resolve_distances` gives them.

        Returns
        -------
        SampledPairs
        """
        from netspace.engine.series import SampledPairs

        points = [each.point for each in series]
        self.pool.check(Pickled((distances, points[0])))
        storage = self._storage(lasting=self.address is not None and points[0].stable)
        database = storage.records.database
        if not database.writable:  # a sweep is summarised from its store
            raise StoreError(f"{database.name} is read-only for you, and a sweep must write to it")
        evaluator = self._evaluator(distances, storage)
        self.pool.reserve(max(evaluator.memory_needed(*point.likely_size) for point in points))
        self._check_points(points, storage)
        return SampledPairs(series, evaluator, storage)

    def evaluate_samples(self, sampled: SampledPairs, counts: Ints, title: str) -> None:
        """Evaluate the first pairs of each series, up to a count for each series and distance.

        Parameters
        ----------
        sampled : SampledPairs
            As `sampled_pairs` gives them.
        counts : array of shape (series, distances)
            How many pairs each needs in all.
        title : str
            For the progress bar.
        """
        total = sampled.pairs_to_add(counts)
        self.drive(f"{title}: comparing pairs", total, sampled.jobs(counts))

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result | None]:
        """Call a function on each item, on the workers.

        Parameters
        ----------
        function : callable
            It takes one item. An exception that it raises is raised here.
        items : iterable
            They and the results travel as pickles.

        Returns
        -------
        list
            The results in order, with None for any call that killed its worker.
        """
        calls = [partial(function, item) for item in items]
        results: list[Result | None] = [None] * len(calls)

        def job(position: int) -> Job[int]:
            with suppress(WorkerDied):
                results[position] = yield Call(operator.call, Pickled(calls[position]), ())
            return 1

        self.drive("running calls", len(calls), map(job, range(len(calls))))
        return results

    def drive(
        self,
        title: str,
        total: int,
        jobs: Iterable[Job[int]],
        *,
        start_here: bool = False,
        in_turn: bool = False,
    ) -> None:
        """Run jobs under a progress bar, which each moves by the count that it returns.

        Parameters
        ----------
        title : str
            For the progress bar.
        total : int
            The sum of the jobs' counts.
        jobs : iterable of generators
            Each yields calls for the workers, and is sent their results.
        start_here : bool, default False
            Keep short work in this process.
        in_turn : bool, default False
            Let no two jobs overlap.
        """
        groups = [[job] for job in jobs] if in_turn else [jobs]
        token = _shared.set(None)  # a plugin that calls netspace here must not join this run
        try:
            with progress_bar(title, total, self.progress) as advance:
                for together in groups:
                    self.pool.drive(together, advance, start_here=start_here)
        finally:
            _shared.reset(token)

    def _as_seen(
        self, graphs: Sequence[Graph], distances: Sequence[BoundDistance], nodes: Nodes
    ) -> Iterator[tuple[list[int], Sequence[Graph]]]:
        """The positions of distances that see the same nodes and attributes, and what they see."""
        alike: dict[tuple[Any, ...], list[int]] = {}
        for position, distance in enumerate(distances):
            realigned = distance.aligned and nodes != "same"
            alike.setdefault((realigned, distance.attributes), []).append(position)
        for positions in alike.values():
            chosen = [distances[position] for position in positions]
            seen = [chosen[0].with_own_attributes(graph) for graph in graphs]
            aligned = align(seen, nodes, needed=chosen[0].aligned)
            if storage := self.storage:
                storage.record_forms(chosen, graphs, aligned, nodes)
            yield positions, aligned

    def _evaluate(
        self, graphs: Sequence[Graph], pairs: Ints, distances: Sequence[BoundDistance]
    ) -> Outcomes:
        back = None
        if self.address is not None or len(graphs) > 2:  # hashing two huge graphs would not pay
            graphs, positions = _distinct_graphs(graphs)
            if len(graphs) < len(positions):
                pairs, back = _distinct_pairs(positions[pairs], len(graphs))
        listed = PairList(pairs, len(distances))
        self._in_hand(graphs, distances).evaluate(listed)
        return listed.outcomes if back is None else listed.outcomes[back]

    def _in_hand(self, graphs: Sequence[Graph], distances: Sequence[BoundDistance]) -> GraphsInHand:
        self.pool.check(Pickled(distances))
        evaluator = self._evaluator(distances, self.storage)
        largest = max(graphs, key=lambda graph: graph.n)
        self.pool.reserve(evaluator.memory_needed(largest.n, largest.m))
        # Short work stays in this process, unless someone else's plugin could bring it down.
        trusted = not any(distance.third_party for distance in distances)
        start_here = trusted and not takes_long(graphs, distances)
        drive = partial(self.drive, start_here=start_here)
        return GraphsInHand(graphs, evaluator, drive, self.remember)

    def _storage(self, *, lasting: bool) -> RunStorage:
        from netspace.engine.storage import RunStorage  # SQLAlchemy is slow to import

        if lasting not in self._storages:
            address = self.address if lasting else None
            self._storages[lasting] = RunStorage(address, self.counts, self.note)
        self._storages[lasting].record(self._command)
        while lasting and self.inputs:
            self._storages[lasting].record_input(self.inputs.pop(0))
        return self._storages[lasting]

    def _evaluator(
        self, distances: Sequence[BoundDistance], storage: RunStorage | None
    ) -> Evaluator:
        """The evaluator of these distances, which are checked when they are first used."""
        key = (storage, *distances)
        if key not in self._evaluators:
            evaluator = Evaluator(distances, storage)
            if storage and storage.lasting:
                for distance in distances:
                    _check_unchanged(distance.outside_parts)
                evaluator.edited = probes.edited_keys(storage.records, distances)
                trusted = not any(distance.third_party for distance in distances)
                job = probes.check_distances(storage.records, distances)
                self.drive("checking distances", 1, [job], start_here=trusted)
            self._evaluators[key] = evaluator
        return self._evaluators[key]

    def _check_points(self, points: Sequence[Point], storage: RunStorage | None) -> None:
        """Refuse ensembles that no longer draw what is stored."""
        new = [point for point in points if point.key not in self._checked_points]
        self._checked_points.update(point.key for point in new)
        if new and storage and storage.lasting:
            _check_unchanged({new[0].ensemble: new[0].identity} if new[0].third_party else {})
            size = min(_POINTS_A_PROBE, math.ceil(len(new) / self.pool.size))
            jobs = (probes.check_points(storage.records, batch) for batch in batches(new, size))
            self.drive("checking points", len(new), jobs, start_here=not new[0].third_party)

    def _report(self) -> None:
        log.info(
            "results: {:,} computed, {:,} reused; graphs: {:,} sampled, {:,} reused; "
            "descriptors: {:,} reused".format(*(self.counts[name] for name in REUSE_COUNTS))
        )
        if damaged := self.counts["descriptors_damaged"]:
            log.warning(f"{damaged:,} damaged cached descriptors were found, and not used")


def current_runner() -> Runner | None:
    """The runner of the enclosing ``with`` block, if there is one."""
    return _shared.get()


@contextmanager
def running(
    command: str,
    db: StoreLike | None,
    jobs: int | None,
    executor: ExecutorLike | None,
    progress: bool = False,
    remember: bool = False,
) -> Iterator[Runner]:
    """The runner for one public call. `command` describes the call for the store's history."""
    shared = _shared.get()
    has_own_settings = db is not None or jobs is not None or executor is not None
    context = nullcontext(shared) if shared and not has_own_settings else Runner(db, jobs, executor)
    with context as runner:
        before = runner.progress, runner.remember, runner._command
        runner.progress = runner.progress or progress
        runner.remember = runner.remember or remember
        runner._command = runner._command or command  # a call made by another is part of that one
        try:
            yield runner
        finally:
            runner.progress, runner.remember, runner._command = before
        if not runner._command:
            for storage in runner._storages.values():
                storage.discard_transient()


def _check_unchanged(parts: Mapping[FunctionPart, Identity | None]) -> None:
    """Refuse a plan whose keys were made before a global or a helper that it reads changed."""
    registry = current_registry()
    for part, earlier in parts.items():
        require(
            earlier is None or not is_stable(earlier) or identity(registry, part) == earlier,
            f"what {part.name} reads has changed since it was resolved: resolve it again",
        )


def _distinct_pairs(pairs: Ints, graphs: int) -> tuple[Ints, Ints]:
    """Each unordered pair once, and the position of each given one among those."""
    codes = np.minimum(*pairs.T) * graphs + np.maximum(*pairs.T)
    codes, back = np.unique(codes, return_inverse=True)
    return np.column_stack(np.divmod(codes, graphs)), back


def _distinct_graphs(graphs: Sequence[Graph]) -> tuple[list[Graph], Ints]:
    """Each graph once, and the position of each given one among those."""
    by_key = {graph.full_key: graph for graph in graphs}
    positions = {key: position for position, key in enumerate(by_key)}
    return list(by_key.values()), np.array([positions[graph.full_key] for graph in graphs])
