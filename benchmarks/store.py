"""Queries on a store of 10 million results: 500 points, 1,000 pairs each, 20 distances.

A real sweep makes the first pair of each point. SQL then copies it to the other 999, under new pair
ids and with the values varied, so the rows have their real shape and no graphs stand behind them.
"""

import sys
from collections.abc import Iterator
from functools import partial

from harness import HERE, Row, cli, timed

import netspace as ns

sys.path.append(str(HERE.parent / "tests"))
from postgres_server import programs, running_server

FIGURE = "ws", "n=12", "k=4", "p=lin:0.5:1:100"
_MORE_PAIRS = """
WITH RECURSIVE numbers(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM numbers WHERE i < 999)
INSERT INTO pairings SELECT id, i, 2 * i, 2 * i + 1, (id * 2000 + 2 * i) * 4294967297 + 1
FROM series, numbers ORDER BY id, i"""
_MORE_RESULTS = """
INSERT INTO results (pair, distance_id, run_id, value, status, note)
SELECT copy.pair, distance_id, run_id, value * (1 + copy.number / 997.0), status, note
FROM pairings copy JOIN pairings first ON first.series_id = copy.series_id AND first.number = 0
JOIN results ON results.pair = first.pair WHERE copy.number > 0 ORDER BY 1, 2"""


def rows() -> Iterator[Row]:
    yield from _measure("SQLite", "big.db")
    if programs():
        with running_server() as server:
            yield from _measure("Postgres", server.new_database())


def _measure(name: str, db: str) -> Iterator[Row]:
    ns.sweep("ws", n=[12, 13, 14, 15, 16], k=4, p="lin:0.5:1:100", pairs=1, db=db)
    with ns.Store(db) as store:
        before = store.status().bytes
        for statement in (_MORE_PAIRS, _MORE_RESULTS, *["ANALYZE"] * store.database.is_postgres):
            store.database.write(lambda connection, it=statement: connection.exec_driver_sql(it))
        status = store.status()
        results = status.runs["results"].sum()
        name += f", {results / 1e6:.0f} million results"
        note = f"{(status.bytes - before) / results:.0f} bytes a result, indexes included"
        yield Row(
            "results, one point",
            name,
            "Python",
            timed(partial(store.results, "ws", n=12, p=1)),
            note=note,
        )
        yield Row("results, a figure", name, "Python", timed(partial(store.results, "ws", n=12)))
    lines = {
        "results, one point": ("results", "ws", "n=12", "p=1"),
        "results, a figure": ("results", "ws", "n=12"),
        "sweep, a repeat of 100,000 pairs": ("sweep", *FIGURE, "--pairs", 1000),
        "db status": ("db", "status"),
    }
    for what, line in lines.items():
        yield Row(what, name, "CLI", min(cli(*line, "--db", db).seconds for _ in range(2)))
