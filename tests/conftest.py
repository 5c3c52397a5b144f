import io
import os
import pty
import termios
import threading
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from rich.cells import cell_len

import netspace as ns
from netspace_cli.main import run
from postgres_server import programs, running_server

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_folder_and_settings(tmp_path, monkeypatch):
    """No test sees the developer's store or plugins, or leaves a file behind."""
    monkeypatch.chdir(tmp_path)
    for name in ("NETSPACE_DB", "NETSPACE_PLUGINS"):
        monkeypatch.setenv(name, "")


@pytest.fixture(scope="session")
def shared():
    """Published data, which is not part of the repository."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the published data is not beside the checkout")
    return folder


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def table(self):
        return pd.read_csv(io.StringIO(self.out))

    @property
    def error(self):
        """The one line that bad input must end in."""
        assert self.status == 2, self
        (line,) = [line for line in self.err.splitlines() if line.startswith("error: ")]
        assert "Traceback" not in self.err
        return line


@pytest.fixture
def read(tmp_path):
    def read_content(content, name="graph.txt", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return ns.read(tmp_path / name, **options)

    return read_content


@pytest.fixture
def cli(capsys):
    """Run a command line in this process: `cli("compare a.txt b.txt", "--null", "gnp n=9 p=1")`."""

    def invoke(line, *more):
        capsys.readouterr()
        status = run([*line.split(), *map(os.fspath, more)])
        return Ran(status, *capsys.readouterr())

    return invoke


@pytest.fixture
def terminal(monkeypatch):
    """Run a command line in this process with a real terminal as its output, and give its lines."""
    monkeypatch.delenv("COLUMNS", raising=False)

    def invoke(line, *more, width=80):
        screen, device = pty.openpty()
        termios.tcsetwinsize(device, (40, width))
        shown = bytearray()

        def watch():
            with suppress(OSError):  # Linux ends a terminal's output with an error
                while chunk := os.read(screen, 1 << 16):
                    shown.extend(chunk)

        watcher = threading.Thread(target=watch)
        watcher.start()
        with os.fdopen(device, "w", encoding="utf-8") as stream, redirect_stdout(stream):
            status = run([*line.split(), *map(os.fspath, more)])
        watcher.join()
        os.close(screen)
        lines = shown.decode().splitlines()
        assert status == 0
        assert max(map(cell_len, lines)) <= width
        return lines

    return invoke


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install a module with an entry point, for the processes that a test starts."""
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")

    def write(module, text, site="site"):
        (info := tmp_path / site / f"{module}-1.0.dist-info").mkdir(parents=True, exist_ok=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[netspace]\n{module} = {module}\n")
        (info.parent / f"{module}.py").write_text(text)
        monkeypatch.setenv("PYTHONPATH", str(info.parent))
        return str(info.parent)

    return write


@pytest.fixture(scope="session")
def postgres():
    if not programs():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Postgres is not installed")
    with running_server() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path):
    """The address of an empty store."""
    if request.param == "sqlite":
        return str(tmp_path / "a store?.db")
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def small_fits(monkeypatch):
    """Few models and samples, also for the fits within a report, which has no option for that."""
    fit = ns.fit

    def small_fit(graph, models=None, **options):
        return fit(graph, models or ["ws", "gnk"], **options | {"samples": 50})

    monkeypatch.setattr(ns, "fit", small_fit)
