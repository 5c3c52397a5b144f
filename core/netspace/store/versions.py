"""Check a store's schema, and create or upgrade it through the migrations."""

import logging

import sqlalchemy as sa

from netspace.common.errors import InputError, NoStore, require
from netspace.common.notation import some_of
from netspace.store import schema
from netspace.store.database import Address, Database

FIRST, HEAD = "0001", "0002"
"""The oldest and newest migrations. They are numbered, so opening a store needs no alembic."""
VERSION_TABLE = "netspace_schema"
_SCHEMA_LOCK = int.from_bytes(b"netspace") >> 1

log = logging.getLogger("netspace")


def open_database(address: Address | None, *, create: bool = False) -> Database:
    """A store to read or, with `create`, one that is ready for whatever this user may write."""
    database = Database(address, create=create)
    try:
        found = database.read(lambda connection: _revision(connection, database))
        if found is None and not create:
            raise NoStore(f"{database.name} holds no netspace store yet: run a sweep")
        if found is None:
            found = upgrade(database)[1]
        require(found in (FIRST, HEAD), _too_old(database))
        database.is_current = found == HEAD
        if create and database.writable:
            prepare_to_write(database)
    except BaseException:
        database.close()
        raise
    return database


def prepare_to_write(database: Database) -> None:
    """Upgrade a file. A lab decides for itself, since an upgrade locks out older netspaces."""
    if not database.is_current:
        require(database.writable and not database.is_postgres, _too_old(database))
        upgrade(database)
        log.info(f"{database.name}: upgraded to schema {HEAD}, as `netspace db upgrade` does")
        database.is_current = True


def _too_old(database: Database) -> str:
    return f"{database.name} has an older schema: its owner must run `netspace db upgrade`"


def upgrade(database: Database) -> tuple[str | None, str]:
    """Bring the schema up to date, in one transaction. Returns the revisions before and after."""
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    def migrate(connection: sa.Connection) -> tuple[str | None, str]:
        if database.is_postgres:  # simultaneous first opens would race
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_SCHEMA_LOCK)))
        before = _revision(connection, database)
        config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
        config.set_main_option("script_location", "netspace_migrations:.")
        try:
            command.upgrade(config, "head")
        except CommandError:
            raise InputError(f"{database.name} has the unknown schema {before!r}") from None
        return before, HEAD

    return database.write(migrate)


def _revision(connection: sa.Connection, database: Database) -> str | None:
    """The schema's revision, or None where a store could be created."""
    inspector = sa.inspect(connection)
    names = {*inspector.get_table_names(), *inspector.get_view_names()}
    if database.path:
        # SQLite notices a missing page, but would read the lost end of one as zeros.
        page = connection.exec_driver_sql("PRAGMA page_size").scalar_one()
        if database.path.stat().st_size % page and VERSION_TABLE in names:
            raise database.damaged("its end is missing")
    if VERSION_TABLE not in names:
        # A Postgres database may be shared with other tools. A file is someone else's.
        is_free = database.is_postgres or not names
        require(is_free, f"{database.name} is not a netspace store: it has other tables")
        require(not names & schema.NAMES, _in_the_way(database, names & schema.NAMES))
        return None
    found = connection.scalar(
        sa.select(sa.column("version_num")).select_from(sa.table(VERSION_TABLE))
    )
    require(
        str(found) <= HEAD,
        f"{database.name} has a newer schema than this netspace knows: "
        "run `pip install --upgrade` with the path or git URL that netspace came from",
    )
    return str(found)


def _in_the_way(database: Database, names: set[str]) -> str:
    return (
        f"{database.name} has another tool's {some_of(sorted(names))}, and netspace needs that "
        "name: run `CREATE SCHEMA netspace` there, and add ?options=-csearch_path%3Dnetspace to "
        "the store's URL"
    )
