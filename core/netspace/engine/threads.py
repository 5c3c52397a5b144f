"""Describe a pair's two graphs side by side, where the process has BLAS threads to share out.

The costliest descriptors, those of matrices larger than the graph's own, gain little from BLAS
threads, and two at once take half the time. A worker has one BLAS thread, and goes in turn.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from importlib import import_module
from typing import Any

from netspace.common.outcomes import Missing

Work = Callable[[], Any]
DoBoth = Callable[[Work, Work], list[Any]]

SIZES = range(250, 2_500)
"""With fewer nodes NumPy keeps Python's lock. With more, LAPACK's own threads do as well."""


def in_turn(first: Work, second: Work) -> list[Any]:
    """A gap in the first decides the pair, so the second is then spared."""
    found = first()
    return [found, found if isinstance(found, Missing) else second()]


@contextmanager
def shared_threads() -> Iterator[DoBoth]:
    """Yields the way to do two pieces of work. The BLAS limit is global, so one thread sets it."""
    threads = min((library["num_threads"] for library in _blas().info()), default=1)
    if threads < 2 or threading.current_thread() is not threading.main_thread():
        yield in_turn
    else:
        with _blas().limit(limits=threads // 2):
            yield _at_once


def _at_once(first: Work, second: Work) -> list[Any]:
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as helper:
        future = helper.submit(copy_context().run, second)
        return [first(), future.result()]


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    import_module("scipy.linalg")  # it brings a BLAS of its own
    return ThreadpoolController().select(user_api="blas")
