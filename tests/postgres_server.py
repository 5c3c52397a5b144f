"""A throwaway Postgres server on a free loopback port, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path


def programs():
    """The folder that holds initdb and pg_ctl, or None."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    return found[-1] and Path(found[-1]).resolve().parent


class Server:
    password = "tell-n0-one"

    def __init__(self, home):
        self.home = home
        self.user = "nobody" if os.geteuid() == 0 else None  # Postgres refuses to run as root
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.port = free.getsockname()[1]
        (home / "password").write_text(self.password)
        if self.user:
            shutil.chown(home, self.user)
        self._run("initdb", "-Ulab", "-Ascram-sha-256", "--pwfile=password", "-N", "-EUTF8")
        with (home / "data" / "postgresql.conf").open("a") as file:
            file.write(f"port = {self.port}\nlisten_addresses = '127.0.0.1'\n")
            file.write("unix_socket_directories = ''\nfsync = off\n")

    def _run(self, program, *arguments):
        command = [programs() / program, "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self.home, user=self.user, check=True, stdout=subprocess.DEVNULL
        )

    def control(self, action):
        self._run("pg_ctl", "-w", "-l", "log", "-m", "immediate", action)

    def url(self, database, user="lab", password=password):
        return f"postgresql://{user}:{password}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement, database="postgres"):
        import psycopg

        with psycopg.connect(self.url(database), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self):
        self.execute(f"CREATE DATABASE {(name := 'test_' + uuid.uuid4().hex)}")
        return self.url(name)


@contextmanager
def running_server():
    with tempfile.TemporaryDirectory() as home:
        server = Server(Path(home))
        server.control("start")
        try:
            yield server
        finally:
            server.control("stop")
