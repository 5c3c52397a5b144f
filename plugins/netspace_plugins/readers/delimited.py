"""Delimited text, which may hold an edge list or an adjacency matrix."""

import re

import numpy as np

import netspace as ns

from . import adjacency, columns, edgelist


def read(file: ns.Source, options: ns.ReadOptions) -> ns.Graph:
    table = file.table(options.header)
    if options.source is None and options.target is None and _is_matrix(table):
        return adjacency.from_table(file, table)
    return edgelist.from_table(file, table, options)


def _is_matrix(table: ns.Table) -> bool:
    if edgelist.konect_kind(table) or (table.width < 3 and len(table.head) > 2):
        return False
    if table.names:
        labels = table.sample(0)
        if len(labels) > 1 and set(labels) <= set(table.names[1:]):
            return True
        return (
            not columns.named_ends(table.names) and table.width > 3 and adjacency.is_square(table)
        )
    if table.width > 3 or not table.is_numeric(0):
        return table.width > 3 and adjacency.is_square(table)
    return len(table.head) == table.width > 1 and _is_tiny_matrix(table)


def _is_tiny_matrix(table: ns.Table) -> bool:
    """Three rows of three numbers may also be three weighted edges."""
    cells = table.numbers(range(table.width))
    if not np.isfinite(cells).all():
        return False
    if (cells[:, :2] % 1).any():
        return True
    symmetric = np.array_equal(cells, cells.T) and table.width == 3
    like_matrix = symmetric or not cells.diagonal().any() or set(cells.flat) <= {0, 1}
    pairs = {frozenset(row) for row in cells[:, :2].tolist()}
    like_list = sum(len(pair) == 2 for pair in pairs) == len(cells)
    ns.require(
        not (like_matrix and like_list),
        "it could be an edge list or a matrix: give --input-format edgelist|adjacency",
    )
    return like_matrix


def _companions(file: ns.Source) -> list[str]:
    if konect := re.fullmatch(r"out\.(.+)", file.path.name):
        return [f"{kind}.{konect[1]}" for kind in ("meta", "ent", "rel") if file.start[:1] == b"%"]
    return ["nodes.csv", "gprops.csv"] if edgelist.is_netzschleuder(file) else []


READER = ns.Reader(
    "table",
    read,
    "Delimited text: an edge list or an adjacency matrix, whichever it is.",
    companions=_companions,
    fallback=True,
)
