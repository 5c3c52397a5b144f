"""Connections and transactions, with what differs between SQLite and Postgres kept here."""

from __future__ import annotations

import logging
import os
import sqlite3
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa

from netspace.common.errors import InputError, NoStore, StoreError, require
from netspace.common.notation import redact

RETRY_VARIABLE, RETRY_SECONDS = "NETSPACE_RETRY_SECONDS", 300

_PASSING_STATES = ("08", "57P", "40001", "40P01", "53300")
"""Postgres: lost connection, shutdown, serialisation, deadlock, too many connections."""
_TRUST_INDEXES = "SET LOCAL random_page_cost = 1.1"
"""The default, made for spinning disks, has Postgres scan every pairing to find one series."""
_SQLITE_PAGE = 512
_KEEP_ALIVE = {
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
    "tcp_user_timeout": "60000",
}

T = TypeVar("T")
Address = str | os.PathLike[str]

log = logging.getLogger("netspace")


class Database:
    """A SQLite file or a Postgres database. With no address, a temporary one."""

    def __init__(self, address: Address | None, *, create: bool = False) -> None:
        url = None if address is None else _parse(os.fspath(address))
        self.is_postgres = isinstance(url, sa.URL)
        self.path = url if isinstance(url, Path) else None
        self.name = redact(os.fspath(address or "the temporary store"))
        self._reached = False
        if isinstance(url, sa.URL):
            self.name = redact(url.render_as_string().replace("+psycopg", "", 1))
            self.engine = _postgres_engine(url)
        else:
            self.engine = _sqlite_engine(url, self.name, create)

    def close(self) -> None:
        self.engine.dispose()

    def read(self, work: Callable[[sa.Connection], T]) -> T:
        """Run `work` in a transaction. It may be run again, so it must be repeatable."""
        return self._retrying(work, _TRUST_INDEXES if self.is_postgres else "BEGIN")

    def write(self, work: Callable[[sa.Connection], T]) -> T:
        """Like `read`. SQLite takes its write lock first, as it cannot wait for it later."""
        return self._retrying(work, None if self.is_postgres else "BEGIN IMMEDIATE")

    def rows(self, query: sa.Executable) -> list[Any]:
        return self.read(lambda connection: list(connection.execute(query)))

    def tuples(self, query: sa.Executable) -> Sequence[Any]:
        """Rows of plain numbers and text as the driver gives them, in a third of the time."""

        def fetch(connection: sa.Connection) -> Sequence[Any]:
            with connection.execute(query) as result:
                try:
                    return result.cursor.fetchall()
                except sqlite3.Error as error:  # SQLite reads only as rows are asked for
                    raise sa.exc.DBAPIError(None, None, error) from None

        return self.read(fetch)

    def outside_transaction(self, statement: str) -> None:
        """Run one of the SQLite statements that no transaction may hold."""
        self._retrying(lambda _: None, statement)

    def _retrying(self, work: Callable[[sa.Connection], T], begin: str | None) -> T:
        deadline, pause = None, 0.1
        while True:
            try:
                with self.engine.begin() as connection:
                    self._reached = True
                    if begin:
                        connection.exec_driver_sql(begin)
                    return work(connection)
            except sa.exc.DBAPIError as error:
                cause = redact(" ".join(str(error.orig).split("\n")[0].split()))
                if not (self._reached and _may_pass(error)):
                    raise self._final(error, cause) from None
                if deadline is None:
                    deadline = time.monotonic() + (patience := _retry_seconds())
                    log.warning(f"{self.name}: {cause}; trying again for {patience:g} s")
                if time.monotonic() >= deadline:
                    raise self._final(error, cause) from None
                time.sleep(pause := min(2 * pause, 2))

    def _final(self, error: sa.exc.DBAPIError, cause: str) -> Exception:
        if getattr(error.orig, "sqlite_errorname", "") == "SQLITE_NOTADB":
            return InputError(f"{self.name} is not a netspace store")
        if not self._reached:
            return StoreError(f"cannot open {self.name}: {cause}")
        return StoreError(f"{self.name}: {cause}. What was stored before this is intact")


def _may_pass(error: sa.exc.DBAPIError) -> bool:
    if isinstance(error.orig, sqlite3.Error):
        return getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY")
    state = getattr(error.orig, "sqlstate", None)
    if state is None:
        return isinstance(error, sa.exc.OperationalError | sa.exc.InterfaceError)
    return bool(state.startswith(_PASSING_STATES))


def _retry_seconds() -> float:
    text = os.environ.get(RETRY_VARIABLE, str(RETRY_SECONDS))
    require(text.replace(".", "", 1).isdecimal(), f"{RETRY_VARIABLE} must be a number of seconds")
    return float(text)


def _parse(address: str) -> sa.URL | Path:
    """The messages here never repeat the address, since its password cannot be told apart."""
    advice = "give a path or postgresql://USER:PASSWORD@HOST/NAME"
    if "://" not in address:
        require(address and redact(address) == address, f"the store's address is unclear: {advice}")
        return Path(address).expanduser()
    require(address.count("@") <= 1, "in a store's URL, write an @ in the password as %40")
    try:
        url = sa.make_url(address)
    except (sa.exc.ArgumentError, ValueError):
        raise InputError(f"the store's URL is malformed: {advice}") from None
    if url.get_backend_name() == "sqlite" and url.database:
        return Path(url.database)
    require(url.get_backend_name() in ("postgres", "postgresql"), f"unknown database: {advice}")
    return url.set(drivername="postgresql+psycopg")


def _postgres_engine(url: sa.URL) -> sa.Engine:
    try:
        return sa.create_engine(url.set(query={**_KEEP_ALIVE, **url.query}), hide_parameters=True)
    except ImportError:
        raise InputError("Postgres needs psycopg: install netspace's extra `postgres`") from None


def _sqlite_engine(path: Path | None, name: str, create: bool) -> sa.Engine:
    """The rollback journal is kept, because WAL is unsafe on network file systems."""
    if path:
        require(not path.is_dir(), f"{name} is a folder, not a store")
        require(path.parent.is_dir(), f"the folder of {name} does not exist")
        if not (create or path.exists()):
            raise NoStore(f"there is no store at {name}: run a sweep, or give `db=`")
        # SQLite itself would take a very short file for an empty database, and write over it.
        too_short = path.exists() and 0 < path.stat().st_size < _SQLITE_PAGE
        require(not too_short, f"{name} is not a netspace store")
    location = f"{path.resolve().as_uri()}?mode={'rwc' if create else 'rw'}" if path else ""

    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(
            location, timeout=20, isolation_level=None, check_same_thread=False, uri=True
        )
        connection.execute("PRAGMA foreign_keys = ON")
        connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)  # as on any build
        return connection

    pool = sa.QueuePool if path else sa.StaticPool
    return sa.create_engine("sqlite://", creator=connect, poolclass=pool, hide_parameters=True)
