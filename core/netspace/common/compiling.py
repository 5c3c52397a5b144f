"""Loops compiled by numba, which a process imports only when it first needs one."""

import inspect
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

_START_UP_SECONDS = 1.0
"""About what it costs to import numba and load code that it has cached."""
_LONGEST_WAIT_SECONDS = 60
_REORDERING = {"fastmath": {"reassoc", "contract", "arcp", "nsz"}, "error_model": "numpy"}

_seconds_without = 0.0
_one_thread = threading.Lock()


def worth_compiling(seconds: float) -> bool:
    """Decide between compiled loops and a plain route that gives exactly the same result.

    Small jobs take the plain route until together they have cost as much as starting numba.
    So a one-off call never waits for it, and a long run loses about a second at most. Routes that
    round differently must be chosen by the input alone, or values would depend on what ran before.

    Parameters
    ----------
    seconds : float
        Roughly what this job takes by the plain route.

    Returns
    -------
    bool
    """
    global _seconds_without
    _seconds_without += seconds
    return _seconds_without > _START_UP_SECONDS


def compiled(loops: Callable[..., Any], *, reorder: bool = False) -> Callable[..., Any]:
    """Compile a function with numba, which is imported only now.

    The machine code is cached beside the source or, if that is read-only, in the user's cache
    folder. Of several processes that need it at once, one compiles and the others wait. Where
    nothing can be written, each compiles for itself.

    Parameters
    ----------
    loops : callable
        A function at the top level of a module, in the subset of Python that numba accepts. It may
        call other plain functions of that module.
    reorder : bool
        Let the compiler reorder arithmetic, so that the processor works on many entries at once.
        Rounding then depends on the processor, and a division by zero gives infinity or NaN.

    Returns
    -------
    callable
        It releases Python's lock while it runs.
    """
    with _one_thread:
        return _compiled(loops, reorder)


@cache
def _compiled(loops: Callable[..., Any], reorder: bool) -> Callable[..., Any]:
    import numba

    options: dict[str, Any] = {"nogil": True, **(_REORDERING if reorder else {})}
    _admit_helpers(loops)
    try:
        dispatcher: Any = numba.njit(loops, cache=True, **options)
    except RuntimeError:  # no folder for the cache
        in_memory: Callable[..., Any] = numba.njit(loops, **options)
        return in_memory
    if inspect.isfunction(dispatcher):  # NUMBA_DISABLE_JIT is set
        return loops

    def call(*arguments: Any) -> Any:
        if not dispatcher.overloads:
            _load_or_compile(dispatcher, tuple(map(numba.typeof, arguments)))
        return dispatcher(*arguments)

    return call


def _load_or_compile(dispatcher: Any, types: tuple[Any, ...]) -> None:
    with _one_thread:
        dispatcher.targetctx.refresh()  # most of numba's start-up, so it is done before the wait
        lock = Path(dispatcher.stats.cache_path, f"{dispatcher.__name__}.lock")
        with _in_turn(lock), suppress(OSError):  # on a full disk the code is kept in memory
            dispatcher.compile(types)


def _admit_helpers(function: Callable[..., Any]) -> None:
    """Let numba call the functions of the same module that this one names."""
    for name in function.__code__.co_names:
        helper = function.__globals__.get(name)
        is_neighbour = inspect.isfunction(helper) and helper.__module__ == function.__module__
        if is_neighbour and helper is not function:
            _admit(helper)


@cache
def _admit(helper: Callable[..., Any]) -> None:
    from numba.extending import register_jitable

    register_jitable(forceinline=True)(helper)
    _admit_helpers(helper)


@contextmanager
def _in_turn(lock: Path) -> Iterator[None]:
    """Hold SQLite's lock on a file, as it works on every system and ends with a killed process."""
    with ExitStack() as stack:
        with suppress(sqlite3.Error):  # going ahead without it only wastes time
            connection = sqlite3.connect(lock, timeout=_LONGEST_WAIT_SECONDS)
            stack.enter_context(closing(connection)).execute("BEGIN EXCLUSIVE")
        yield
