"""What a user gives as a store: a path, or a Postgres URL."""

import os
import re
from pathlib import Path, PurePath
from urllib.parse import quote

import sqlalchemy as sa

from netspace.common.errors import InputError, require
from netspace.common.notation import redact

Address = str | os.PathLike[str]

_ADVICE = "give a path or postgresql://USER:PASSWORD@HOST/NAME"
_MEANT_FOR_POSTGRES = re.compile(
    r"(?i)(^|[\s;])(host|hostaddr|server|port|dbname|database|user|service)\s*=|^postgres(ql)?:"
)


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
