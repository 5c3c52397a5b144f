"""What runs in a worker, and how plugins get there: by name if installed, or else by value."""

import ctypes
import io
import marshal
import os
import pickle
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from netspace.common.errors import InputError
from netspace.common.modules import is_user_module
from netspace.plugins.parts import Distance, FunctionPart
from netspace.plugins.registry import Kind, installed_registry, kind_of

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_PR_SET_PDEATHSIG = 1
_FILE_CLOCK_TICK = 0.02

Reference = tuple[Kind, str, int, str]
"""An installed part's kind, name and version, and the plugin that offers it."""


class Pickled:
    """Distances or a point, pickled once however many calls use them."""

    def __init__(self, content: Any) -> None:
        self.content = content

    @cached_property
    def data(self) -> bytes | None:
        """None if it cannot be pickled, and so can only run in this process.

        The user's own modules go along, as this process has them. A worker that imported them
        would miss a global that has been set since, or could see a later edit.
        """
        by_value = _dump(self.content, user_modules=True)
        return by_value or _dump(self.content, user_modules=False)


def _dump(content: Any, *, user_modules: bool) -> bytes | None:
    import cloudpickle

    already_by_value = cloudpickle.list_registry_pickle_by_value()
    registered: dict[str, ModuleType] = {}

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, value: Any) -> Reference | None:
            if user_modules and isinstance(value, ModuleType | FunctionType | type):
                name = value.__name__ if isinstance(value, ModuleType) else value.__module__
                if name not in already_by_value and _is_user_source(name):
                    cloudpickle.register_pickle_by_value(sys.modules[name])
                    registered[name] = sys.modules[name]
            return _reference(value)

        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, CodeType):  # cloudpickle drops the file's name from tracebacks
                return marshal.loads, (marshal.dumps(value),)
            return super().reducer_override(value)

    stream = io.BytesIO()
    try:
        Pickler(stream).dump(content)
    except Exception:
        return None
    finally:
        for module in registered.values():
            cloudpickle.unregister_pickle_by_value(module)
    return stream.getvalue()


def _is_user_source(module: str) -> bool:
    file = str(getattr(sys.modules.get(module), "__file__", ""))
    return file.endswith(".py") and is_user_module(module)


def _reference(part: object) -> Reference | None:
    if not isinstance(part, Distance | FunctionPart):
        return None
    registry, kind = installed_registry(), kind_of(part)
    if registry.get(kind, part.name) is not part:
        return None
    return kind, part.name, part.version, registry.owners[part].name


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, reference: Reference) -> Any:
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
def _unpickle(data: bytes) -> Any:
    try:
        return _Unpickler(io.BytesIO(data)).load()
    except ImportError as error:
        raise InputError(f"a worker on {socket.gethostname()} lacks a module: {error}") from None


def check(data: bytes) -> None:
    """Raise if this worker cannot run what is pickled."""
    _unpickle(data)


def run(
    caller: int, function: Callable[..., Any], data: bytes, threads: int, *arguments: Any
) -> Any:
    """One call, with this many BLAS threads."""
    if os.getpid() == caller:  # a thread of the caller's own must leave its settings alone
        return function(_unpickle(data), *arguments)
    _use_one_thread()
    _forget_edited_modules()
    if threads == 1:
        return function(_unpickle(data), *arguments)
    import threadpoolctl

    import_module("scipy.linalg")  # it brings a BLAS of its own
    with threadpoolctl.threadpool_limits(threads):
        return function(_unpickle(data), *arguments)


def start_local_worker(parent: int) -> None:
    """Leave Ctrl-C and standard output to the parent, and never outlive it."""
    import psutil

    def follow() -> None:
        try:
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.25)
        finally:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(OSError):
        os.dup2(2, 1)
    sys.stdout = sys.stderr
    if sys.platform == "linux":  # the thread cannot act while compiled code holds Python's lock
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=follow, daemon=True).start()


@cache
def _use_one_thread() -> None:
    """Limit the BLAS libraries that are loaded, and any that will be."""
    if any(os.environ.get(name) != "1" for name in ONE_THREAD):
        import threadpoolctl

        os.environ.update(ONE_THREAD)
        threadpoolctl.threadpool_limits(1)


_last_check = [time.time()]


def _forget_edited_modules() -> None:
    """A worker outlives a run, and a plugin may import a helper that has been edited since."""
    since, _last_check[0] = _last_check[0], time.time()
    for name in filter(_may_be_edited, list(sys.modules)):
        with suppress(OSError):
            if Path(sys.modules[name].__file__ or "").stat().st_mtime > since - _FILE_CLOCK_TICK:
                del sys.modules[name]
                invalidate_caches()


@cache
def _may_be_edited(module: str) -> bool:
    return module != "__main__" and _is_user_source(module)
