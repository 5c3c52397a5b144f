"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_TIDY_RESULTS = """
CREATE VIEW tidy_results AS
SELECT points.ensemble, points.parameters, points.version AS ensemble_version,
       points.key AS point_key, series.seed, series.design, pairings.number AS pair,
       pairings.number / series.block AS block, distances.label AS distance,
       distances.version AS distance_version, distances.key AS distance_key, results.value,
       CASE results.status WHEN 0 THEN 'ok' WHEN 1 THEN 'undefined' ELSE 'failed' END AS status,
       results.noise, results.note, results.run_id AS run
FROM points
JOIN series ON series.point_id = points.id
JOIN pairings ON pairings.series_id = series.id
JOIN results ON results.pair = pairings.pair
JOIN distances ON distances.id = results.distance_id
WHERE NOT distances.transient
"""


def _required(name: str, *what: Any, **how: Any) -> sa.Column[Any]:
    return sa.Column(name, *what, nullable=False, **how)


def _id_in(table: str, name: str, **how: Any) -> sa.Column[Any]:
    return _required(name, sa.Integer, sa.ForeignKey(f"{table}.id"), **how)


def _create_keyed(name: str, key: Any, *columns: sa.Column[Any]) -> None:
    identity = _required("id", sa.Integer, primary_key=True), _required("key", key, unique=True)
    op.create_table(name, *identity, *columns)


def upgrade() -> None:
    _create_keyed(
        "runs",
        sa.Text,
        _required("started", sa.DateTime(timezone=True)),
        sa.Column("finished", sa.DateTime(timezone=True)),
        *(_required(name, sa.Text) for name in ("author", "host", "command")),
        _required("versions", sa.JSON),
    )
    _create_keyed(
        "points",
        sa.Text,
        _required("ensemble", sa.Text),
        _required("version", sa.Integer),
        sa.Column("source", sa.Text),
        _required("parameters", sa.JSON),
    )
    _create_keyed(
        "distances",
        sa.Text,
        *(_required(name, sa.Text) for name in ("name", "label")),
        _required("version", sa.Integer),
        _required("options", sa.JSON),
        sa.Column("paper", sa.Integer),
        _required("transient", sa.Boolean),
    )
    _create_keyed(
        "graphs",
        sa.LargeBinary,
        *(_required(name, sa.BigInteger) for name in ("nodes", "edges")),
        _required("data", sa.LargeBinary),
    )
    _create_keyed(
        "series",
        sa.Text,
        _id_in("points", "point_id"),
        _required("seed", sa.BigInteger),
        _required("design", sa.Text),
        _required("block", sa.Integer),
    )
    op.create_table(
        "probes", _required("key", sa.Text, primary_key=True), _required("readings", sa.JSON)
    )
    op.create_table(
        "samples",
        _id_in("points", "point_id", primary_key=True),
        *(_required(name, sa.BigInteger, primary_key=True) for name in ("seed", "number")),
        _id_in("graphs", "graph_id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "pairings",
        _id_in("series", "series_id", primary_key=True),
        _required("number", sa.BigInteger, primary_key=True),
        *(_required(name, sa.BigInteger) for name in ("sample_a", "sample_b", "pair")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "descriptors",
        _id_in("graphs", "graph_id", primary_key=True),
        _required("key", sa.Text, primary_key=True),
        _required("name", sa.Text),
        _required("data", sa.LargeBinary),
    )
    op.create_table(
        "results",
        _required("pair", sa.BigInteger, primary_key=True),
        _id_in("distances", "distance_id", primary_key=True),
        _id_in("runs", "run_id"),
        *(sa.Column(name, sa.Double) for name in ("value", "noise")),
        _required("status", sa.SmallInteger),
        sa.Column("note", sa.Text),
        sqlite_with_rowid=False,
    )
    op.execute(_TIDY_RESULTS)
