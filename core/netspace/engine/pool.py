"""Drive jobs: generators that yield calls for workers and are sent the results."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from typing import Any, NamedTuple, TypeVar

from netspace.common.errors import NetspaceError
from netspace.common.machine import cores, free_memory
from netspace.engine.backends import Backend, ExecutorLike, LocalBackend, backend_of
from netspace.engine.worker import Pickled
from netspace.plugins.options import Option, Range

DEATHS_IN_A_ROW = 10
"""After this many, a plugin is not tried again in the run: each death costs a restart."""

_JOBS = Option("jobs", int, None, Range(0, 1024), optional=True)
_BYTES_PER_WORKER = 250 << 20
_SECONDS_HERE = 1.0
"""About what it costs to start the workers, and so how long it pays to do without them."""


class Call(NamedTuple):
    """`function(plugins.content, *arguments)`, to be run by a worker."""

    function: Callable[..., Any]
    plugins: Pickled
    arguments: tuple[Any, ...]
    alone: bool = False
    """It is the only call in flight, and so may use the BLAS threads of all the workers."""


Result = TypeVar("Result")
Job = Generator[Call, Any, Result]


class WorkerDied(Exception):
    """Thrown into a job whose call killed its worker even when it ran alone."""


class Pool:
    """Runs jobs with a bounded number in flight, so memory does not grow with their number.

    With `jobs=0` it computes in this process.
    """

    def __init__(self, jobs: int | None = None, executor: ExecutorLike | None = None) -> None:
        self._jobs: int | None = _JOBS.coerce(jobs)
        self._executor = executor
        self._backend: Backend | None = None
        self._bytes_each = _BYTES_PER_WORKER
        self._seconds_here = 0.0

    def close(self, *, interrupted: bool) -> None:
        if self._backend:
            self._backend.close(interrupted=interrupted)
            self._backend = None

    def reserve(self, size: int) -> None:
        """Say how many bytes a call may need, so that no more workers run than memory holds."""
        if _BYTES_PER_WORKER + size > self._bytes_each:
            self._bytes_each = _BYTES_PER_WORKER + size
            if isinstance(self._backend, LocalBackend) and self._local_size() < self.size:
                self.close(interrupted=True)

    @property
    def size(self) -> int:
        """How many calls will run at once."""
        if self._backend or self._executor is not None:
            return self.backend.size
        return self._local_size()

    def _local_size(self) -> int:
        if self._jobs is not None:
            return max(1, self._jobs)
        return max(1, min(cores(), free_memory() // self._bytes_each))

    @property
    def backend(self) -> Backend:
        if self._backend is None:
            if self._executor is None:
                self._backend = LocalBackend(self.size)
            else:
                self._backend = backend_of(self._executor, self._jobs)
        return self._backend

    def check(self, plugins: Pickled) -> None:
        """Refuse workers elsewhere that lack these plugins."""
        if self._executor is not None and plugins.data is not None:
            self.backend.check(plugins.data)

    def drive(
        self, jobs: Iterable[Job[int]], advance: Callable[[int], None], *, start_here: bool = False
    ) -> None:
        """Run every job to its end, and pass on the count that each returns.

        With `start_here`, the first second of work stays in this process unless the user has
        asked for workers, which spares small tasks the start of processes.
        """
        waiting = iter(jobs)
        if self._executor is None and self._jobs == 0:
            for job in waiting:
                advance(_run_here(job))
        elif self._executor is None and self._jobs is None and start_here:
            self._start_here(waiting, advance)
        self._drive_workers(waiting, advance)

    def _start_here(self, waiting: Iterator[Job[int]], advance: Callable[[int], None]) -> None:
        """The first job is not timed: it may pay for imports, which each worker would repeat."""
        timed = False
        while self._seconds_here < _SECONDS_HERE and (job := next(waiting, None)):
            started = time.perf_counter()
            advance(_run_here(job))
            if timed:
                self._seconds_here += time.perf_counter() - started
            timed = True

    def _drive_workers(self, waiting: Iterator[Job[int]], advance: Callable[[int], None]) -> None:
        running: dict[Future[Any], tuple[Job[int], Call]] = {}

        def resume(job: Job[int], result: Any) -> None:
            try:
                call = job.throw(result) if isinstance(result, WorkerDied) else job.send(result)
            except StopIteration as end:
                advance(end.value)
            else:
                running[self._submit(call)] = job, call

        def fill() -> None:
            # A few calls wait their turn, so that no worker idles while this process writes.
            while (not running or len(running) <= self.size * 3 // 2) and (
                job := next(waiting, None)
            ):
                resume(job, None)

        fill()
        while running:
            done, _ = wait(running, return_when=FIRST_COMPLETED)
            if any(self._died(future) for future in done):
                done, _ = wait(running)
                self.backend.recover()
            finished = {future: running.pop(future) for future in done}
            results = [self._result(future, call) for future, (_, call) in finished.items()]
            for (job, _), result in zip(finished.values(), results, strict=True):
                resume(job, result)
            fill()

    def _submit(self, call: Call) -> Future[Any]:
        if call.plugins.data is None:  # it cannot be pickled, whatever the size of the work
            future: Future[Any] = Future()
            future.set_result(call.function(call.plugins.content, *call.arguments))
            return future
        threads = (self._jobs or cores()) if call.alone and self._executor is None else 1
        return self.backend.submit(call.function, call.plugins.data, threads, *call.arguments)

    def _died(self, future: Future[Any]) -> bool:
        try:
            error = future.exception()
            return error is not None and self.backend.is_death(error)
        except CancelledError:
            problem = "the executor or scheduler was lost: what was stored is kept"
            raise NetspaceError(problem) from None

    def _result(self, future: Future[Any], call: Call) -> Any:
        """One death fails every call in flight, so each is run again alone to see which it was."""
        if self._died(future):
            future = self._submit(call)
            if self._died(future):
                self.backend.recover()
                return WorkerDied()
        return future.result()


def _run_here(job: Job[int]) -> int:
    result = None
    while True:
        try:
            call = job.send(result)
        except StopIteration as end:
            return int(end.value)
        result = call.function(call.plugins.content, *call.arguments)
