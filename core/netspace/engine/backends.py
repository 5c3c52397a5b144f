"""Where calls go: a pool of local processes, a Dask cluster, or any executor."""

import os
import sys
import warnings
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import TYPE_CHECKING, Any, TypeAlias

from netspace.common.errors import InputError, NetspaceError, one_line
from netspace.common.machine import cores
from netspace.engine import worker

if TYPE_CHECKING:
    from distributed import Client

ExecutorLike: TypeAlias = "Executor | Client | str"

_IDLE_SECONDS = 60
# Without these glibc returns each freed n×n array to the system, and faults it in again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}


class Backend:
    """A user's executor, which netspace neither starts nor stops."""

    def __init__(self, executor: Executor, size: int | None) -> None:
        self._executor = executor
        self._size = size or getattr(executor, "_max_workers", None) or cores()

    @property
    def size(self) -> int:
        """How many calls can run at once."""
        return self._size

    def submit(self, *call: Any) -> Future[Any]:
        try:
            return self._executor.submit(worker.run, os.getpid(), *call)
        except BrokenExecutor as error:  # seen here first if a worker died a moment ago
            future: Future[Any] = Future()
            future.set_exception(error)
            return future

    def check(self, data: bytes) -> None:
        """Refuse workers that lack a plugin now, where they can be asked, and not midway."""

    def is_death(self, error: BaseException | None) -> bool:
        """Whether an error means that the worker died."""
        return isinstance(error, BrokenExecutor)

    def recover(self) -> None:
        """Be ready for calls again after a death."""
        raise NetspaceError("a worker died and broke the executor: what was stored is kept")

    def close(self, *, interrupted: bool) -> None:
        """Give back what was taken."""


class LocalBackend(Backend):
    """Processes on this machine. They need no `__main__` guard, and wait a minute for more work."""

    _idle: dict[tuple[Any, ...], Any] = {}  # noqa: RUF012

    def __init__(self, size: int) -> None:
        self._setting = size, os.getpid(), *sys.path
        super().__init__(self._idle.pop(self._setting, None) or self._start(size), size)

    @staticmethod
    def _start(size: int) -> Any:
        import loky

        # loky renews a worker that has grown or idled, which is no concern of the user's.
        warnings.filterwarnings("ignore", "A worker (stopped|was restarted) while some jobs")
        return loky.ProcessPoolExecutor(
            size,
            timeout=_IDLE_SECONDS,
            initializer=worker.start_local_worker,
            initargs=(os.getpid(),),
            env=_KEEP_MEMORY | worker.ONE_THREAD,
        )

    def recover(self) -> None:
        self.close(interrupted=True)
        self._executor = self._start(self.size)

    def close(self, *, interrupted: bool) -> None:
        executor: Any = self._executor
        if interrupted or self._idle.setdefault(self._setting, executor) is not executor:
            executor.shutdown(kill_workers=True)


class DaskBackend(Backend):
    """A Dask client, or a scheduler's address. Dask itself reruns the calls of a lost worker."""

    def __init__(self, client: Any) -> None:
        self._owned = isinstance(client, str)
        self._client = _connect(client) if self._owned else client
        super().__init__(self._client.get_executor(pure=False), 1)

    @property
    def size(self) -> int:
        return max(1, sum(self._client.nthreads().values()))  # a cluster grows as its jobs start

    def check(self, data: bytes) -> None:
        for error in self._client.run(worker.check, data, on_error="return").values():
            if isinstance(error, NetspaceError):
                raise error

    def is_death(self, error: BaseException | None) -> bool:
        return isinstance(error, sys.modules["distributed"].KilledWorker)

    def recover(self) -> None:
        pass

    def close(self, *, interrupted: bool) -> None:
        self._executor.shutdown(wait=False)
        if self._owned:
            self._client.close()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: install netspace's extra `cluster`") from None
    try:
        return Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {one_line(error)}") from None


def backend_of(executor: ExecutorLike, size: int | None) -> Backend:
    """The backend for what a user gave as `executor`."""
    if isinstance(executor, Executor):
        return Backend(executor, size)
    if isinstance(executor, str) or hasattr(executor, "get_executor"):
        return DaskBackend(executor)
    raise InputError("executor must be a concurrent.futures.Executor, a Dask client or an address")
