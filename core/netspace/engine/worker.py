"""What runs in a worker, and how plugins get there: by name if installed, or else by value."""

import io
import os
import pickle
import signal
import socket
import threading
import time
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from typing import Any

from netspace.common.errors import InputError, one_line
from netspace.plugins.parts import Distance, FunctionPart
from netspace.plugins.registry import Kind, installed_registry


class Pickled:
    """Distances or a point, pickled once however many calls use them."""

    def __init__(self, content: Any) -> None:
        self.content = content

    @cached_property
    def data(self) -> bytes:
        import cloudpickle

        class Packer(cloudpickle.Pickler):  # type: ignore[misc]
            persistent_id = staticmethod(_reference)

        stream = io.BytesIO()
        try:
            Packer(stream).dump(self.content)
        except (pickle.PicklingError, TypeError) as error:
            advice = "pass jobs=0 to compute in this process"
            raise InputError(
                f"a plugin cannot go to workers ({one_line(error)}): {advice}"
            ) from None
        return stream.getvalue()


def _reference(part: object) -> tuple[Kind, str, int, str] | None:
    if not isinstance(part, Distance | FunctionPart):
        return None
    registry = installed_registry()
    kind: Any = type(part).__name__.lower()
    if registry.get(kind, part.name) is not part:
        return None
    return kind, part.name, part.version, registry.owners[part].name


class _Unpacker(pickle.Unpickler):
    def persistent_load(self, reference: tuple[Kind, str, int, str]) -> Any:
        kind, name, version, plugin = reference
        part = installed_registry().get(kind, name)
        if part is None or part.version != version:
            has = "lacks" if part is None else f"has version {part.version}, not {version}, of"
            raise InputError(
                f"a worker on {socket.gethostname()} {has} the {kind} {name!r}: "
                f"install the same {plugin} there"
            )
        return part


@lru_cache(maxsize=8)
def unpack(data: bytes) -> Any:
    """A pickled object, in a worker."""
    try:
        return _Unpacker(io.BytesIO(data)).load()
    except ImportError as error:
        raise InputError(f"a worker on {socket.gethostname()} lacks a module: {error}") from None


ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


def start_local_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and never outlive it, even if it is killed outright."""
    import psutil

    def follow() -> None:
        try:
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.25)
        finally:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()


@cache
def _use_one_thread() -> None:
    """Limit the BLAS libraries that are loaded, and any that will be."""
    if any(os.environ.get(name) != "1" for name in ONE_THREAD):
        import threadpoolctl

        os.environ.update(ONE_THREAD)
        threadpoolctl.threadpool_limits(1)


def run(caller: int, function: Callable[..., Any], pickled: bytes, *arguments: Any) -> Any:
    """One call. A thread of the caller's own process must leave its settings alone."""
    if os.getpid() != caller:
        _use_one_thread()
    return function(unpack(pickled), *arguments)


def check(pickled: bytes) -> None:
    """Raise if this worker cannot run what is pickled."""
    unpack(pickled)
