"""The ways to read a table as a graph. Each is tested, and exactly one must fit."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from netspace.common.errors import InputError, require
from netspace.graph.graph import Graph
from netspace.io.cells import is_entry
from netspace.io.edge_lists import EdgeList
from netspace.io.matrices import incidence_graph, matrices
from netspace.io.tables import WIDEST_LIST, Table
from netspace.plugins.readers import ReadOptions

_AS_LIST = 'an edge list (`format="edgelist"`)'


@dataclass(frozen=True)
class _Reading:
    """A way to read a table that fits its shape."""

    what: str
    """What the table would be, and the options that say so."""
    likely: bool
    """Whether the cells, too, are as they usually are in such a table."""
    build: Callable[[], Graph | dict[str, Graph]]


def table_graphs(table: Table, options: ReadOptions, kind: str | None) -> Graph | dict[str, Graph]:
    """The graph in a table, or its layers. `kind` is "edgelist", "adjacency" or "incidence"."""
    require(table.width > 1, "it has one column, so it is neither an edge list nor a matrix")
    if kind == "incidence":
        return incidence_graph(table, options)
    columns = (options.source, options.target, options.layer)
    if kind == "edgelist" or (not kind and any(column is not None for column in columns)):
        return EdgeList.find(table, options, promised=True).build()

    if not kind and EdgeList.is_declared(table):
        readings = []
    else:
        readings = [
            _Reading(matrix.description, matrix.likely, partial(matrix.build, options))
            for matrix in matrices(table, options.header)
        ]
    as_list = None
    if not kind:
        try:
            edges = EdgeList.find(table, options, promised=False)
        except InputError as error:
            as_list = error
        else:
            if not readings:
                return edges.build()
            readings.append(_Reading(_AS_LIST, edges.likely, edges.build))
    if not readings:
        raise _no_reading(table, as_list)
    likely = [reading for reading in readings if reading.likely]
    require(likely or not as_list, f"it may be {readings[0].what}. As an edge list, {as_list}")
    fitting = likely or readings
    require(len(fitting) == 1, f"it may be {' or '.join(reading.what for reading in fitting)}")
    return fitting[0].build()


def _no_reading(table: Table, as_list: InputError | None) -> InputError:
    """The error for a table that fits no reading. It speaks of matrices if it is mostly numbers."""
    body = [cell for row in table.head[1:] for cell in row[1:]]
    is_wide = table.width > WIDEST_LIST
    if as_list and not is_wide and (table.width < 3 or not body or not all(map(is_entry, body))):
        return as_list
    rows = len(table.head)
    with suppress(InputError):
        rows = len(table)
    if as_list and table.width < 5 and rows > table.width + 1:
        return InputError(
            f'{as_list}. If its rows and columns are nodes, give `format="incidence"`'
        )
    problem = "are no square matrix: is it truncated, or has it more than labels around it?"
    if rows == table.width:
        problem = "have different labels, so it is no adjacency matrix."
    return InputError(
        f"its {rows:,} rows and {table.width:,} columns {problem} If rows and columns are "
        'different nodes, give `format="incidence"`'
        + (f". As an edge list, {as_list}" if as_list else "")
    )
