"""Addresses, connections and transactions, with what differs between SQLite and Postgres."""

from __future__ import annotations

import logging
import os
import re
import sqlite3
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any, TypeAlias, TypeVar
from urllib.parse import quote

import sqlalchemy as sa

from netspace.common.errors import InputError, NoStore, StoreError, require
from netspace.common.notation import redact
from netspace.store import schema

RETRY_VARIABLE, RETRY_SECONDS = "NETSPACE_RETRY_SECONDS", 300

_PASSING_STATES = ("08", "57P", "40001", "40P01", "53300")
"""Postgres: lost connection, shutdown, serialisation, deadlock, too many connections."""
_READ_SETTINGS = """
SELECT set_config('random_page_cost', '1.1', true), set_config('DateStyle', 'ISO', true),
       set_config('extra_float_digits', '3', true)"""
"""For one transaction, so that a pooler may share the connection. The default page cost has
Postgres scan every pairing to find one series, the driver reads only ISO dates, and a server may
be set to round floats."""
_MAY_WRITE = """
SELECT has_table_privilege('results', 'INSERT') AND current_setting('transaction_read_only') = 'off'
"""
_DAMAGED_STATES = ("XX001", "XX002")
_SQLITE_PAGE = 512
_KEEP_ALIVE = {
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
    "tcp_user_timeout": "60000",
}

T = TypeVar("T")


Address: TypeAlias = str | os.PathLike[str]

_ADVICE = "give a path or postgresql://USER:PASSWORD@HOST/NAME"
_MEANT_FOR_POSTGRES = re.compile(
    r"(?i)(^|[\s;])(host|hostaddr|server|port|dbname|database|user|service)\s*=|^postgres(ql)?:"
)

log = logging.getLogger("netspace")


class Database:
    """A SQLite file or a Postgres database. With no address, a temporary one."""

    def __init__(self, address: Address | None, *, create: bool = False) -> None:
        url = None if address is None else parse_address(os.fspath(address))
        self.is_postgres = isinstance(url, sa.URL)
        self.path = url if isinstance(url, Path) else None
        self.name = redact(os.fspath(address or "the temporary store"))
        self.is_current = True
        """False for a store of the first schema, which can be read as it is."""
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
        return self._retrying(work, _READ_SETTINGS if self.is_postgres else "BEGIN")

    def write(self, work: Callable[[sa.Connection], T]) -> T:
        """Like `read`. SQLite takes its write lock first, as it cannot wait for it later."""
        return self._retrying(work, None if self.is_postgres else "BEGIN IMMEDIATE")

    @cached_property
    def writable(self) -> bool:
        """Whether this user may add to the store."""
        if self.is_postgres:
            return bool(self.rows(sa.text(_MAY_WRITE))[0][0])
        # SQLite puts its journal beside the file.
        places = [self.path, self.path.resolve().parent] if self.path else []
        return all(os.access(place, os.W_OK) for place in places)

    def readable(self, table: sa.Table) -> sa.FromClause:
        """A table to select from. What an older store lacks reads as NULL, or as no rows."""
        lacking = [column for column in table.c if schema.is_new(column)]
        if self.is_current or not lacking:
            return table
        nulls = {column.name: sa.cast(None, column.type).label(column.name) for column in lacking}
        query = sa.select(*(nulls.get(column.name, column) for column in table.c))
        return (query.where(sa.false()) if len(nulls) == len(table.c) else query).subquery()

    def damaged(self, cause: str) -> StoreError:
        return StoreError(f"{self.name} is damaged ({cause}): copy it again, or restore a backup")

    def rows(self, query: sa.Executable) -> list[Any]:
        return self.read(lambda connection: list(connection.execute(query)))

    def tuples(self, query: sa.Executable) -> Sequence[Any]:
        """Rows of plain numbers and text as the driver gives them, in a third of the time."""
        return self.read(lambda connection: plain_rows(connection.execute(query)))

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
        code = getattr(error.orig, "sqlite_errorname", None) or getattr(error.orig, "sqlstate", "")
        if code == "SQLITE_NOTADB":
            return InputError(f"{self.name} is not a netspace store")
        if str(code).startswith(("SQLITE_CORRUPT", *_DAMAGED_STATES)):
            return self.damaged(cause)
        if not self._reached:
            return StoreError(f"cannot open {self.name}: {cause}")
        return StoreError(f"{self.name}: {cause}. What was stored before this is intact")


def plain_rows(result: sa.CursorResult[Any]) -> Sequence[Any]:
    """A statement's rows as the driver's own tuples."""
    with result:
        try:
            return result.cursor.fetchall()
        except sqlite3.Error as error:  # SQLite reads only as rows are asked for
            raise sa.exc.DBAPIError(None, None, error) from None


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


def _postgres_engine(url: sa.URL) -> sa.Engine:
    # A pooler gives each transaction any connection, where a prepared statement may not exist.
    # Without an encoding, a SQL_ASCII database would give its text as bytes.
    settings = {"prepare_threshold": None, "client_encoding": "utf8"}
    try:
        url = url.set(query={**_KEEP_ALIVE, **url.query})
        return sa.create_engine(url, connect_args=settings, hide_parameters=True)
    except (sa.exc.ArgumentError, ValueError):
        raise malformed_url() from None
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
    location = f"{sqlite_uri(path.resolve())}?mode={'rwc' if create else 'rw'}" if path else ""

    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(
            location, timeout=20, isolation_level=None, check_same_thread=False, uri=True
        )
        connection.execute("PRAGMA foreign_keys = ON")
        connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)  # as on any build
        return connection

    pool = sa.QueuePool if path else sa.StaticPool
    return sa.create_engine("sqlite://", creator=connect, poolclass=pool, hide_parameters=True)


def parse_address(address: str) -> sa.URL | Path:
    """The messages here never repeat the address, since its password cannot be told apart."""
    if "://" not in address:
        is_path = address and redact(address) == address and not _MEANT_FOR_POSTGRES.search(address)
        require(is_path, f"the store's address is unclear: {_ADVICE}")
        return Path(address).expanduser()
    require(address.count("@") <= 1, "in a store's URL, write an @ in the password as %40")
    try:
        url = sa.make_url(address)
    except (sa.exc.ArgumentError, ValueError):
        raise malformed_url() from None
    if url.get_backend_name() == "sqlite" and url.database:
        return Path(url.database)
    require(url.get_backend_name() in ("postgres", "postgresql"), f"unknown database: {_ADVICE}")
    return url.set(drivername="postgresql+psycopg")


def malformed_url() -> InputError:
    return InputError(f"the store's URL is malformed, perhaps in its port: {_ADVICE}")


def sqlite_uri(path: PurePath) -> str:
    """An absolute path for SQLite, which takes a network share's server only within the path."""
    text = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{text}" if text.startswith("/") else f"file:///{text}"
