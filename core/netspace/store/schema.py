"""The tables as the code sees them. Only the migrations create them."""

from typing import Any

import sqlalchemy as sa

from netspace.common.errors import Failed, Undefined

STATUSES = ("ok", Undefined.status, Failed.status)
"""By their codes in `results.status`."""
OK, UNDEFINED, FAILED = range(3)

PAIR_SHIFT = 32
"""A pair of graphs is one integer, lower id · 2³² + higher id, so it needs no table."""

metadata = sa.MetaData()


def _column(name: str, *what: Any, **how: Any) -> sa.Column[Any]:
    return sa.Column(name, *what, **{"nullable": False, **how})


def _reference(name: str, table: str, **how: Any) -> sa.Column[Any]:
    return _column(name, sa.Integer, sa.ForeignKey(f"{table}.id"), **how)


def _keyed(name: str, *columns: sa.Column[Any], key: Any = sa.Text) -> sa.Table:
    """A table whose rows have a small id for this store, and a key that is the same in any."""
    identity = _column("id", sa.Integer, primary_key=True), _column("key", key, unique=True)
    return sa.Table(name, metadata, *identity, *columns)


runs = _keyed(
    "runs",
    _column("started", sa.DateTime(timezone=True)),
    _column("finished", sa.DateTime(timezone=True), nullable=True),
    _column("author", sa.Text),
    _column("host", sa.Text),
    _column("command", sa.Text),
    _column("versions", sa.JSON),
)
points = _keyed(
    "points",
    _column("ensemble", sa.Text),
    _column("version", sa.Integer),
    _column("source", sa.Text, nullable=True),
    _column("parameters", sa.JSON),
)
distances = _keyed(
    "distances",
    _column("name", sa.Text),
    _column("label", sa.Text),
    _column("version", sa.Integer),
    _column("options", sa.JSON),
    _column("paper", sa.Integer, nullable=True),
    _column("transient", sa.Boolean),
)
graphs = _keyed(
    "graphs",
    _column("nodes", sa.BigInteger),
    _column("edges", sa.BigInteger),
    _column("data", sa.LargeBinary),
    key=sa.LargeBinary,
)
series = _keyed(
    "series",
    _reference("point_id", "points"),
    _column("seed", sa.BigInteger),
    _column("design", sa.Text),
    _column("block", sa.Integer),
)
probes = sa.Table(
    "probes", metadata, _column("key", sa.Text, primary_key=True), _column("readings", sa.JSON)
)
samples = sa.Table(
    "samples",
    metadata,
    _reference("point_id", "points", primary_key=True),
    _column("seed", sa.BigInteger, primary_key=True),
    _column("number", sa.BigInteger, primary_key=True),
    _reference("graph_id", "graphs"),
    sqlite_with_rowid=False,
)
pairings = sa.Table(
    "pairings",
    metadata,
    _reference("series_id", "series", primary_key=True),
    _column("number", sa.BigInteger, primary_key=True),
    _column("sample_a", sa.BigInteger),
    _column("sample_b", sa.BigInteger),
    _column("pair", sa.BigInteger),
    sqlite_with_rowid=False,
)
descriptors = sa.Table(
    "descriptors",
    metadata,
    _reference("graph_id", "graphs", primary_key=True),
    _column("key", sa.Text, primary_key=True),
    _column("name", sa.Text),
    _column("data", sa.LargeBinary),
)
# The one huge table: its columns are in an order that Postgres need not pad.
results = sa.Table(
    "results",
    metadata,
    _column("pair", sa.BigInteger, primary_key=True),
    _reference("distance_id", "distances", primary_key=True),
    _reference("run_id", "runs"),
    _column("value", sa.Double, nullable=True),
    _column("noise", sa.Double, nullable=True),
    _column("status", sa.SmallInteger),
    _column("note", sa.Text, nullable=True),
    sqlite_with_rowid=False,
)


def pair_id(a: Any, b: Any) -> Any:
    """The id of each unordered pair of graph ids, given as arrays."""
    swap = (a > b) * (a - b)
    return (a - swap) << PAIR_SHIFT | (b + swap)
