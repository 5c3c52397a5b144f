"""The tables as the code sees them. Only the migrations create them."""

from typing import Any

import numpy as np
import sqlalchemy as sa

from netspace.common.errors import Failed, Undefined

STATUSES = ("ok", Undefined.status, Failed.status)
"""By their codes in `results.status`."""
OK, UNDEFINED, FAILED = range(3)

PAIR_SHIFT = 32
"""A pair of graphs is one integer, lower id · 2³² + higher id, so it needs no table."""

SAME_NODES = "same"
"""In `forms.nodes`, for graphs that were not aligned."""

metadata = sa.MetaData()


def storable(text: str) -> str:
    """Text with an escape for each NUL and lone surrogate, which databases cannot hold."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


class AnyText(sa.TypeDecorator[str]):
    """Text from outside, such as a file's name or a plugin's error."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return None if value is None else storable(value)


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
    _column("author", AnyText),
    _column("host", AnyText),
    _column("command", AnyText),
    _column("versions", sa.JSON),
    _column("note", AnyText, nullable=True),
)
points = _keyed(
    "points",
    _column("ensemble", AnyText),
    _column("version", sa.Integer),
    _column("source", AnyText, nullable=True),
    _column("parameters", sa.JSON),
)
distances = _keyed(
    "distances",
    _column("name", AnyText),
    _column("label", AnyText),
    _column("version", sa.Integer),
    _column("options", sa.JSON),
    _column("paper", sa.Integer, nullable=True),
    _column("transient", sa.Boolean),
    _column("sees_attributes", sa.Boolean, server_default=sa.false()),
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
    _column("pair", sa.BigInteger, index=True),
    sqlite_with_rowid=False,
)
descriptors = sa.Table(
    "descriptors",
    metadata,
    _reference("graph_id", "graphs", primary_key=True),
    _column("key", sa.Text, primary_key=True),
    _column("name", AnyText),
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
    _column("note", AnyText, nullable=True),
    sqlite_with_rowid=False,
)

_FIRST_TABLES = frozenset(metadata.tables)

# Graphs by name, as a dataset holds them or a run read them. A set never changes.
sets = _keyed("graph_sets")
members = sa.Table(
    "graph_set_members",
    metadata,
    _reference("set_id", "graph_sets", primary_key=True),
    _column("position", sa.Integer, primary_key=True),
    _column("name", AnyText),
    _column("graph_key", sa.LargeBinary, index=True),
    _column("plain_key", sa.LargeBinary, index=True),  # without its node attributes
)
# Results are kept under the graphs that a distance saw. Those are the plain ones, unless the
# distance sees attributes or the graphs were aligned, and then this table leads to them.
forms = sa.Table(
    "graph_forms",
    metadata,
    _column("graph_key", sa.LargeBinary, primary_key=True),
    _reference("distance_id", "distances", primary_key=True),
    _column("nodes", sa.Text, primary_key=True),
    _column("seen_key", sa.LargeBinary, index=True),
)
datasets = sa.Table(
    "graph_datasets",
    metadata,
    _column("key", sa.Text, primary_key=True),
    _column("name", AnyText, unique=True),
    _reference("set_id", "graph_sets"),
    _column("added", sa.DateTime(timezone=True)),
    _column("author", AnyText),
    _column("source", AnyText),
    _column("reading", sa.JSON),
    _column("note", AnyText, nullable=True),
)
annotations = sa.Table(
    "graph_annotations",
    metadata,
    _column(
        "dataset_key", sa.Text, sa.ForeignKey(datasets.c.key, ondelete="CASCADE"), primary_key=True
    ),
    _column("position", sa.Integer, primary_key=True),
    _column("positional", sa.Boolean),
    _column("cells", sa.JSON),
)
inputs = sa.Table(
    "run_inputs",
    metadata,
    _reference("run_id", "runs", primary_key=True),
    _column("number", sa.Integer, primary_key=True),
    _reference("set_id", "graph_sets"),
    _column("source", AnyText),
    _column("reading", sa.JSON),
)
# The variants of distances and ensembles that each run used, even if it computed nothing.
uses = sa.Table(
    "run_plugins",
    metadata,
    _reference("run_id", "runs", primary_key=True),
    _column("key", sa.Text, primary_key=True),
)

NAMES = {*metadata.tables, "tidy_results", "dataset_graphs", "dataset_results", "pair_results"}
"""Of the tables and the views."""


def is_new(column: sa.Column[Any]) -> bool:
    """Whether a store of the first schema lacks this column."""
    added_later = column is runs.c.note or column is distances.c.sees_attributes
    return added_later or column.table.name not in _FIRST_TABLES


def pair_id(a: Any, b: Any) -> Any:
    """The id of each unordered pair of graph ids, given as arrays."""
    return np.minimum(a, b) << PAIR_SHIFT | np.maximum(a, b)


def pair_ends(pair: Any) -> tuple[Any, Any]:
    """The lower and the higher graph id of each pair."""
    lower, higher = divmod(pair, 1 << PAIR_SHIFT)
    return lower, higher
