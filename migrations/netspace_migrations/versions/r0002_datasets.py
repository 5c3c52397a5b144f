"""Datasets, and the names of the graphs that runs read. No row of the first schema changes."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_STATUS = "CASE results.status WHEN 0 THEN 'ok' WHEN 1 THEN 'undefined' ELSE 'failed' END"
_OUTCOME = f"""
distances.label AS distance, distances.version AS distance_version, distances.key AS distance_key,
results.value, {_STATUS} AS status, results.noise, results.note, results.run_id AS run, runs.author
"""

_DATASET_GRAPHS = """
CREATE VIEW dataset_graphs AS
SELECT datasets.name AS dataset, members.name AS graph, members.position, graphs.nodes,
       graphs.edges, annotations.cells AS annotations
FROM graph_datasets datasets
JOIN graph_set_members members ON members.set_id = datasets.set_id
JOIN graph_annotations annotations
  ON annotations.dataset_key = datasets.key AND annotations.position = members.position
JOIN graphs ON graphs.key = members.graph_key
"""

_PAIR = """
CASE WHEN graph_a.id < graph_b.id THEN graph_a.id * 4294967296 + graph_b.id
     ELSE graph_b.id * 4294967296 + graph_a.id END
"""
_MEMBER_PAIRS = """
graph_datasets datasets
JOIN graph_set_members a ON a.set_id = datasets.set_id
JOIN graph_set_members b ON b.set_id = datasets.set_id AND a.position < b.position
"""
# CROSS JOIN fixes the order for SQLite, which would otherwise start from all the results.
_DATASET_RESULTS = f"""
CREATE VIEW dataset_results AS
SELECT datasets.name AS dataset, a.name AS a, b.name AS b, 'same' AS nodes, {_OUTCOME}
FROM {_MEMBER_PAIRS}
JOIN graphs graph_a ON graph_a.key = a.plain_key
JOIN graphs graph_b ON graph_b.key = b.plain_key
CROSS JOIN results
JOIN distances ON distances.id = results.distance_id
JOIN runs ON runs.id = results.run_id
WHERE results.pair = {_PAIR} AND NOT distances.transient AND NOT distances.sees_attributes
UNION ALL
SELECT datasets.name, a.name, b.name, form_a.nodes, {_OUTCOME}
FROM {_MEMBER_PAIRS}
JOIN graph_forms form_a ON form_a.graph_key = a.graph_key
JOIN graph_forms form_b ON form_b.graph_key = b.graph_key
  AND form_b.distance_id = form_a.distance_id AND form_b.nodes = form_a.nodes
JOIN graphs graph_a ON graph_a.key = form_a.seen_key
JOIN graphs graph_b ON graph_b.key = form_b.seen_key
CROSS JOIN results
JOIN distances ON distances.id = results.distance_id
JOIN runs ON runs.id = results.run_id
WHERE results.pair = {_PAIR} AND results.distance_id = form_a.distance_id
"""

_NAME_IN_RUN = """
COALESCE(
  (SELECT min(members.name) FROM graph_set_members members
   WHERE members.plain_key = {graph}.key AND NOT distances.sees_attributes AND EXISTS
     (SELECT 1 FROM run_inputs WHERE run_id = results.run_id AND set_id = members.set_id)),
  (SELECT min(members.name) FROM graph_forms forms
   JOIN graph_set_members members ON members.graph_key = forms.graph_key
   WHERE forms.seen_key = {graph}.key AND forms.distance_id = results.distance_id AND EXISTS
     (SELECT 1 FROM run_inputs WHERE run_id = results.run_id AND set_id = members.set_id)),
  {key})
"""

_COPY_GRANTS = """
SELECT format('GRANT %s ON %s TO %s', privilege_type, CAST(:new AS text),
              CASE grantee WHEN 0 THEN 'PUBLIC' ELSE CAST(CAST(grantee AS regrole) AS text) END)
FROM pg_class, aclexplode(COALESCE(relacl, acldefault('r', relowner)))
WHERE pg_class.oid = CAST(:old AS regclass)
  AND (relkind <> 'S' OR privilege_type IN ('SELECT', 'UPDATE', 'USAGE'))
"""


def _pair_results(hexadecimal: str) -> str:
    key_a, key_b = hexadecimal.format("graph_a.key"), hexadecimal.format("graph_b.key")
    return f"""
CREATE VIEW pair_results AS
SELECT {_NAME_IN_RUN.format(graph="graph_a", key=key_a)} AS a,
       {_NAME_IN_RUN.format(graph="graph_b", key=key_b)} AS b,
       {key_a} AS a_key, {key_b} AS b_key, {_OUTCOME}
FROM results
JOIN graphs graph_a ON graph_a.id = results.pair / 4294967296
JOIN graphs graph_b ON graph_b.id = (results.pair & 4294967295)
JOIN distances ON distances.id = results.distance_id
JOIN runs ON runs.id = results.run_id
WHERE NOT distances.transient
"""


def _required(name: str, *what: Any, **how: Any) -> sa.Column[Any]:
    return sa.Column(name, *what, nullable=False, **how)


def _id_in(table: str, name: str, **how: Any) -> sa.Column[Any]:
    return _required(name, sa.Integer, sa.ForeignKey(f"{table}.id"), **how)


def _create_tables() -> list[sa.Table]:
    return [
        op.create_table(
            "graph_sets",
            _required("id", sa.Integer, primary_key=True),
            _required("key", sa.Text, unique=True),
        ),
        op.create_table(
            "graph_set_members",
            _id_in("graph_sets", "set_id", primary_key=True),
            _required("position", sa.Integer, primary_key=True),
            _required("name", sa.Text),
            _required("graph_key", sa.LargeBinary, index=True),
            _required("plain_key", sa.LargeBinary, index=True),
        ),
        op.create_table(
            "graph_forms",
            _required("graph_key", sa.LargeBinary, primary_key=True),
            _id_in("distances", "distance_id", primary_key=True),
            _required("nodes", sa.Text, primary_key=True),
            _required("seen_key", sa.LargeBinary, index=True),
        ),
        op.create_table(
            "graph_datasets",
            _required("key", sa.Text, primary_key=True),
            _required("name", sa.Text, unique=True),
            _id_in("graph_sets", "set_id"),
            _required("added", sa.DateTime(timezone=True)),
            _required("author", sa.Text),
            _required("source", sa.Text),
            _required("reading", sa.JSON),
            sa.Column("note", sa.Text),
        ),
        op.create_table(
            "graph_annotations",
            _required(
                "dataset_key",
                sa.Text,
                sa.ForeignKey("graph_datasets.key", ondelete="CASCADE"),
                primary_key=True,
            ),
            _required("position", sa.Integer, primary_key=True),
            _required("positional", sa.Boolean),
            _required("cells", sa.JSON),
        ),
        op.create_table(
            "run_inputs",
            _id_in("runs", "run_id", primary_key=True),
            _required("number", sa.Integer, primary_key=True),
            _id_in("graph_sets", "set_id"),
            _required("source", sa.Text),
            _required("reading", sa.JSON),
        ),
        op.create_table(
            "run_plugins",
            _id_in("runs", "run_id", primary_key=True),
            _required("key", sa.Text, primary_key=True),
        ),
    ]


def _grant_like(old: str, *names: str) -> None:
    """Whoever could use the store before can use all of it afterwards."""
    connection = op.get_bind()
    for new in names:
        for grant in connection.scalars(sa.text(_COPY_GRANTS), {"old": old, "new": new}).all():
            connection.exec_driver_sql(grant, execution_options={"no_parameters": True})


def upgrade() -> None:
    is_postgres = op.get_bind().dialect.name == "postgresql"
    op.add_column("runs", sa.Column("note", sa.Text))
    op.add_column("distances", _required("sees_attributes", sa.Boolean, server_default=sa.false()))
    op.create_index("ix_pairings_pair", "pairings", ["pair"])
    tables = _create_tables()
    op.execute(_DATASET_GRAPHS)
    op.execute(_DATASET_RESULTS)
    op.execute(_pair_results("encode({}, 'hex')" if is_postgres else "lower(hex({}))"))
    if is_postgres:
        _grant_like("results", *(table.name for table in tables))
        _grant_like("tidy_results", "dataset_graphs", "dataset_results", "pair_results")
        _grant_like("runs_id_seq", "graph_sets_id_seq")
