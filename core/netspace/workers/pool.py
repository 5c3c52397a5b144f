"""Drive jobs: generators that yield calls for workers and are sent the results."""

from __future__ import annotations

import logging
import math
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from netspace.errors import NetspaceError
from netspace.machine import cores, free_memory
from netspace.plugins.options import Option, Range
from netspace.workers.backends import Backend, LocalBackend, backend_of
from netspace.workers.parcels import Parcel

JOBS = Option("jobs", int, None, Range(0, 1024), optional=True)
_BYTES_PER_WORKER = 250 << 20

log = logging.getLogger("netspace")


class Call(NamedTuple):
    """`function(parcel's content, *arguments)`, to be run by a worker."""

    function: Callable[..., Any]
    parcel: Parcel
    arguments: tuple[Any, ...]


T = TypeVar("T")
Job = Generator[Call, Any, T]


class WorkerDied(Exception):
    """Thrown into a job whose call killed its worker even when it ran alone."""


class Pool:
    """Runs jobs with a bounded number in flight, so memory does not grow with their number.

    `jobs=0` computes in this process. With `patience`, so do the first seconds of any work, which
    spares small tasks the start of processes.
    """

    def __init__(
        self, jobs: int | None = None, executor: Any = None, *, patience: float = 0
    ) -> None:
        self._jobs: int | None = JOBS.coerce(jobs)
        self._executor = executor
        self._backend: Backend | None = None
        self._bytes_each = _BYTES_PER_WORKER
        self._seconds_here = 0.0
        if executor is None and not self._jobs:
            self._seconds_here = math.inf if self._jobs == 0 else patience

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self._backend:
            self._backend.close(interrupted=error is not None)

    def reserve(self, size: int) -> None:
        """Say how many bytes a call may need, so that no more workers start than memory holds."""
        self._bytes_each = max(self._bytes_each, _BYTES_PER_WORKER + size)

    @property
    def size(self) -> int:
        """How many calls will run at once."""
        if self._backend or self._executor is not None:
            return self.backend.size
        if self._jobs is not None:
            return max(1, self._jobs)
        return max(1, min(cores(), free_memory() // self._bytes_each))

    @property
    def backend(self) -> Backend:
        if self._backend is None:
            local = self._executor is None
            self._backend = (
                LocalBackend(self.size) if local else backend_of(self._executor, self._jobs)
            )
        return self._backend

    def check(self, parcel: Parcel) -> None:
        if self._executor is not None:
            self.backend.check(parcel)

    def drive(self, jobs: Iterable[Job[None]]) -> None:
        """Run every job to its end. Jobs are taken only as there is room for them."""
        waiting = iter(jobs)
        self._drive_here(waiting)
        running: dict[Future[Any], tuple[Job[None], Call]] = {}

        def resume(job: Job[None], result: Any) -> None:
            with suppress(StopIteration):
                call = job.throw(result) if isinstance(result, WorkerDied) else job.send(result)
                running[self._submit(call)] = job, call

        if job := next(waiting, None):
            resume(job, None)
        while job or running:
            # A few calls wait their turn, so that no worker idles while this process writes.
            room = self.size * 3 // 2 + 1
            while len(running) < room and (job := next(waiting, None)):
                resume(job, None)
            done, _ = wait(running, return_when=FIRST_COMPLETED)
            if any(self._died(future) for future in done):
                done, _ = wait(running)
                self.backend.recover()
            finished = [(future, *running.pop(future)) for future in done]
            for each, result in [(each, self._result(it, call)) for it, each, call in finished]:
                resume(each, result)

    def _drive_here(self, waiting: Iterator[Job[None]]) -> None:
        """The first job is not timed: it may pay for imports, which each worker would repeat."""
        charge = 0
        while self._seconds_here > 0 and (job := next(waiting, None)):
            started, result = time.perf_counter(), None
            with suppress(StopIteration):
                while True:
                    function, parcel, arguments = job.send(result)
                    result = function(parcel.content, *arguments)
            self._seconds_here -= charge * (time.perf_counter() - started)
            charge = 1

    def _submit(self, call: Call) -> Future[Any]:
        return self.backend.submit(call.function, call.parcel.data, *call.arguments)

    def _died(self, future: Future[Any]) -> bool:
        try:
            return self.backend.is_death(future.exception())
        except CancelledError:
            problem = "the executor or scheduler was lost: what was stored is kept"
            raise NetspaceError(problem) from None

    def _result(self, future: Future[Any], call: Call) -> Any:
        """One death fails every call in flight, so each is run again alone to see which it was."""
        if self._died(future) and self._died(future := self._submit(call)):
            self.backend.recover()
            return WorkerDied()
        return future.result()
