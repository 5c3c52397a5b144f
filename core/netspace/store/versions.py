"""Check a store's schema, and create or upgrade it through the migrations."""

import sqlalchemy as sa

from netspace.common.errors import InputError, NoStore, require
from netspace.store import schema
from netspace.store.database import Address, Database

HEAD = "0001"
"""The newest migration. They are numbered in order, so opening a store needs no alembic."""
VERSION_TABLE = "netspace_schema"
_SCHEMA_LOCK = int.from_bytes(b"netspace") >> 1


def open_database(address: Address | None, *, create: bool = False) -> Database:
    """A database whose schema is the current one."""
    database = Database(address, create=create)
    try:
        found = database.read(lambda connection: _revision(connection, database))
        if found is None and create:
            found = upgrade(database)[1]
        if found is None:
            raise NoStore(f"{database.name} holds no netspace store yet: run a sweep")
        require(found == HEAD, f"{database.name} has an older schema: run `netspace db upgrade`")
    except BaseException:
        database.close()
        raise
    return database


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
    tables = set(sa.inspect(connection).get_table_names())
    if VERSION_TABLE not in tables:
        # A Postgres database may be shared with other tools. A file is someone else's.
        in_the_way = tables & set(schema.metadata.tables) if database.is_postgres else tables
        require(not in_the_way, f"{database.name} is not a netspace store: it has other tables")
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
