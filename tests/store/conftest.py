import os

import pytest

from postgres_server import programs, running_server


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
