"""What runs inside a worker process."""

import os
import signal
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from netspace.workers.parcels import unpack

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


def run(caller: int, function: Callable[..., Any], parcel: bytes, *arguments: Any) -> Any:
    """One call. A thread of the caller's own process must leave its settings alone."""
    if os.getpid() != caller:
        _use_one_thread()
    return function(unpack(parcel), *arguments)


def check(parcel: bytes) -> None:
    """Raise if this worker cannot run what the parcel holds."""
    unpack(parcel)
