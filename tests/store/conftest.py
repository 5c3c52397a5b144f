"""A throwaway Postgres server, and a store of either kind."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest

PASSWORD = "tell-n0-one"


def _postgres_programs():
    on_path = shutil.which("initdb")
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [*filter(None, [on_path])]
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Postgres is not installed")
    return Path(found[-1]).resolve().parent


class Server:
    password = PASSWORD

    def __init__(self, home):
        self.programs, self.home = _postgres_programs(), home
        self.user = "nobody" if os.geteuid() == 0 else None  # Postgres refuses to run as root
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.port = free.getsockname()[1]
        (home / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(home, self.user)
        self._run(
            "initdb", "-U", "lab", "-A", "scram-sha-256", "--pwfile", "password", "-N", "-E", "UTF8"
        )
        settings = (
            f"port = {self.port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n"
        )
        with (home / "data" / "postgresql.conf").open("a") as file:
            file.write(settings + "fsync = off\n")

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self.home, user=self.user, check=True, stdout=subprocess.DEVNULL
        )

    def control(self, action):
        self._run("pg_ctl", "-w", "-l", "log", "-m", "immediate", action)

    def url(self, database, user="lab", password=PASSWORD):
        return f"postgresql://{user}:{password}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement, database="postgres"):
        import psycopg

        with psycopg.connect(self.url(database), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self):
        self.execute(f"CREATE DATABASE {(name := 'test_' + uuid.uuid4().hex)}")
        return self.url(name)


@pytest.fixture(scope="session")
def postgres():
    with tempfile.TemporaryDirectory() as home:
        server = Server(Path(home))
        server.control("start")
        yield server
        server.control("stop")


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path):
    """The address of an empty store."""
    if request.param == "sqlite":
        return str(tmp_path / "a store?.db")
    return request.getfixturevalue("postgres").new_database()
