"""Timing, and the peers' own environment."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import psutil

from netspace.engine.worker import ONE_THREAD

HERE = Path(__file__).parent
DATA = Path(os.environ.get("NETSPACE_DATA", HERE.parents[1] / "shared" / "data"))
"""Real networks, which belong to their publishers. Rows that need them are skipped without them."""

_PEERS = [
    "bctpy==0.6.1",
    "netrd==0.3.0",
    "netlsd==1.0.2",
    "grakel==0.1.11",
    "orbit-count==0.1.0",
    "setuptools",
]


@dataclass(frozen=True)
class Row:
    """One line of the table."""

    what: str
    input: str
    interface: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""


def timed(work: Callable[[], Any], budget: float = 0.5) -> float:
    """The best of as many goes as fit in the budget. A slow one runs once."""
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) < 200):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_bytes: int
    """The most memory that the process and its workers held together."""
    output: str

    @property
    def memory(self) -> str:
        return f"{self.peak_bytes / 1e9:.2f} GB"


def run(*command: Any, one_core: bool = False, cwd: Path | None = None) -> Finished:
    """Run a command to its end, sampling its memory."""
    environment = os.environ | (ONE_THREAD if one_core else {})
    environment.pop("NETSPACE_DB", None)
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(
            list(map(str, command)), stdout=out, stderr=err, env=environment, cwd=cwd
        )
        while True:
            with contextlib.suppress(psutil.TimeoutExpired):
                status = process.wait(0.2)
                break
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
        seconds = time.perf_counter() - started
        out.seek(0), err.seek(0)
        if status:
            raise RuntimeError(f"{command} exited with {status}:\n{err.read()}")
        return Finished(seconds, peak, out.read())


def cli(*arguments: Any, **how: Any) -> Finished:
    return run(sys.executable, "-m", "netspace_cli", *arguments, **how)


@cache
def peer_python() -> Path:
    """The interpreter of an environment that holds the peers and not netspace."""
    home = HERE / ".peers"
    python = home / "bin" / "python"
    if not (ready := home / "ready").exists() or ready.read_text().split() != _PEERS:
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *_PEERS], check=True)
        ready.write_text(" ".join(_PEERS))
    return python


def ask_peer(script: str, *arguments: Any, one_core: bool = False) -> Any:
    """Run one of `peers/` in the peers' environment, and return the JSON that it prints."""
    finished = run(
        peer_python(), "-W", "ignore", HERE / "peers" / script, *arguments, one_core=one_core
    )
    return json.loads(finished.output)
