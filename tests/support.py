"""Helpers that several test modules share."""

import random
import subprocess
import sys
import time
from contextlib import closing

import networkx as nx
import pandas as pd
import sqlalchemy as sa
from hypothesis import strategies as st

import netspace as ns
from netspace.store.versions import open_database

NETSPACE = [sys.executable, "-m", "netspace_cli"]


@st.composite
def graphs(draw, n=None, weighted=False, directed=False):
    n = n or draw(st.integers(2, 12))
    nodes = st.integers(0, n - 1)
    edges = draw(st.lists(st.tuples(nodes, nodes), max_size=3 * n, unique=True))
    weights = [draw(st.sampled_from([0.5, 1, 2, 3.25])) for _ in edges] if weighted else None
    ends = [[edge[end] for edge in edges] for end in (0, 1)]
    return ns.Graph.from_edges(n, *ends, weights, directed=directed)


def shuffled(graph, seed=0):
    """The same labelled networkx graph, written down in another order."""
    rng, copy = random.Random(seed), nx.Graph()
    copy.add_nodes_from(rng.sample(list(graph), len(graph)))
    copy.add_edges_from((b, a) for a, b in rng.sample(list(graph.edges), graph.size()))
    return copy


def renamed(graph, seed=0):
    """An isomorphic networkx graph."""
    return nx.relabel_nodes(graph, dict(zip(graph, shuffled(graph, seed), strict=True)))


def start(line, *more, **how):
    """Begin a command in a process of its own."""
    how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **how}
    return subprocess.Popen([*NETSPACE, *line.split(), *map(str, more)], **how)


def finish(process, status=0):
    out, err = process.communicate(timeout=240)
    assert process.returncode == status, err
    assert "Traceback" not in err
    return out, err


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.1)
    return found


def count(db, table="results"):
    """The rows of a table, or 0 before the store exists."""
    try:
        return sql(db, f"SELECT count(*) FROM {table}")[0][0]
    except ns.InputError:
        return 0


def sql(db, statement, **values):
    def run(connection):
        result = connection.execute(sa.text(statement), values)
        return result.all() if result.returns_rows else None

    with closing(open_database(db)) as database:
        return (database.read if statement.startswith("SELECT") else database.write)(run)


def raw(db, *arguments, **filters):
    with ns.Store(db) as store:
        return store.results(*arguments, raw=True, **filters)


def assert_same_values(found, expected):
    """Two tables of results agree, whichever runs made them and in whatever order."""

    def tidy(table):
        table = table.drop(columns="run", errors="ignore")
        order = [
            it for it in table if it in ("ensemble", "n", "k", "p", "seed", "pair", "distance")
        ]
        return table.sort_values(order, ignore_index=True)

    assert len(expected)
    pd.testing.assert_frame_equal(tidy(found), tidy(expected), rtol=1e-9, atol=1e-12)
