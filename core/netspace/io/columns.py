"""Which row of a list of edges or contacts is its header, and which columns hold the nodes."""

import re
from collections.abc import Collection

import numpy as np

from netspace.common.arrays import Array
from netspace.common.errors import require
from netspace.graph.columns import named_ends, source_and_target, words
from netspace.io.cells import counts_rows, is_fraction, is_number
from netspace.io.layout import with_evident_header
from netspace.io.tables import SPACES, Table

Column = str | int | None

GIVE_ENDS = "give `source=` and `target=`"
_COMPARED_ROWS = 100_000
_OPENING_ROWS = 8
"""So many rows are hardly in order by chance."""
_NUMBER_AS_NAME = re.compile(r"0|(19|20)\d\d")
"""pandas heads a series with 0, and people a column with its year."""
_DEFAULT_NAMES = re.compile(r"(V|X|Var|[Nn]ode_?)1,(?:\1)2")


def with_header_settled(table: Table, header: bool | None, given: Collection[Column]) -> Table:
    """The table with its header, if it has one. `given` are the columns that the user named."""
    first = table.head[0]
    asked = {name.casefold() for name in given if isinstance(name, str) and not name.isdecimal()}
    names = {name.lstrip("#%").casefold() for name in first}
    if header is not False and (source_and_target(first) or asked & names):
        return table.with_header()
    in_doubt = (
        f"the first row, {', '.join(first)[:60]!r}, may be a header or data: "
        "give `header=True` or `header=False`"
    )
    require(header is not None or not _may_lack_first_cell(first), in_doubt)
    table = with_evident_header(table, header)
    if table.names or header is False or len(table.head) == 1:
        return table
    is_header = _is_header(table)
    require(is_header is not None, in_doubt)
    return table.with_header() if is_header else table


def _may_lack_first_cell(row: list[str]) -> bool:
    """Whether a blank is followed by numbers, and not by those that pandas heads columns with."""
    corner, *others = row
    is_numbering = others[:2] == ["0", "1"] and counts_rows(others)
    return not corner and all(map(is_number, others)) and not is_numbering


def _is_header(table: Table) -> bool | None:
    """Whether a first row that is of one kind with the others is a header. None if both fit."""
    first, *rest = table.head
    if first[0] == "0" and counts_rows(first):
        return _is_numbered_header(table)
    if _declares_size(table):
        return None
    values = [cell for cell in first[2:] if is_number(cell) or re.match(r"\d+[-/.:]\d", cell)]
    if any(map(is_number, first[:2])) or not all(map(_NUMBER_AS_NAME.fullmatch, values)):
        return False
    shapes = {_shape(cell) for row in rest for cell in row[:2]} - {None}
    in_series = not shapes.isdisjoint(map(_shape, first[:2]))
    names_pair = first[0].isidentifier() and named_ends(first[:2])
    if (in_series and not names_pair) or _comes_again(table):
        return None if _DEFAULT_NAMES.fullmatch(",".join(first[:2])) else False
    if in_series:
        return None
    if ",".join(first[:2]).lower() == "a,b" and len(rest[0][0]) == 1:  # the alphabet goes on
        return False
    named = named_ends(first) or _DEFAULT_NAMES.match(",".join(first)) or "id" in words(first[0])
    return True if named and (not values or first[0] == "level_0") else None


def _is_numbered_header(table: Table) -> bool | None:
    """Whether 0,1 or 0,1,2 is how pandas heads columns without names, and no edge from node 0."""
    sources, targets = table.sample(0)[1:], table.sample(1)[1:]
    if not any(map(is_number, sources)) or not any(map(is_number, targets)):
        return True
    if table.comments:  # which pandas does not write
        return False
    spaced = table.delimiter == SPACES  # as pandas seldom writes, and most other programs do
    if table.width > 2:
        weights = table.sample(2)[1:]
        return False if spaced and not all("." in weight for weight in weights) else None
    rows = [row for row in table.head if len(row) == 2 and all(map(str.isdecimal, row))]
    pairs = [(int(source), int(target)) for source, target in rows]
    if (0, 1) in pairs[1:]:  # the graph has that edge either way
        return False
    if _only_first_lacks_reverse(table):
        return True
    is_path = sources == ["1", *targets[:-1]]
    is_star = (sources[0], targets[0]) == ("0", "2")
    has_both_nodes = is_path or is_star or {"0", "1"} <= {*sources, *targets}
    if not (spaced or has_both_nodes) or _is_out_of_place(pairs):
        return None
    if not spaced:
        table.notes.append("the first row, 0,1, is taken for an edge, unless `header=True`")
    return False


def _only_first_lacks_reverse(table: Table) -> bool:
    """Whether the other rows list each edge both ways, as the entries of a symmetric matrix do."""
    sources, targets = table.values(0)[1:], table.values(1)[1:]
    if len(sources) < 6 or object in (sources.dtype, targets.dtype):
        return False
    if sources.sum() != targets.sum():  # which spares most lists the sorting
        return False
    forward, backward = np.lexsort((targets, sources)), np.lexsort((sources, targets))
    return np.array_equal(sources[forward], targets[backward]) and np.array_equal(
        targets[forward], sources[backward]
    )


def _is_out_of_place(pairs: list[tuple[int, int]]) -> bool:
    """A list starts with 0,1 because it is sorted or grows from there. Whether this one is not."""
    if len(pairs) <= _OPENING_ROWS:
        return False
    opening = np.array(pairs[:_OPENING_ROWS])
    sort_keys = *opening.T, opening.min(axis=1), opening.max(axis=1)
    if any((key[1:] >= key[:-1]).all() for key in sort_keys):
        return False
    seen = {0, 1}
    for pair in pairs[1:_OPENING_ROWS]:
        if seen.isdisjoint(pair) and min(pair) != max(seen) + 1:
            return True
        seen.update(pair)
    return False


def _declares_size(table: Table) -> bool:
    """Whether the first row fits as the numbers of nodes and of edges."""
    first, *rest = table.head
    ids = [cell for row in rest for cell in row[:2]]
    if len(rest) < 3 or len(set(first[:-1])) != 1 or not all(map(str.isdecimal, first + ids)):
        return False
    return max(map(int, ids)) <= int(first[0]) and int(first[-1]) == len(table) - 1


def _shape(name: str) -> str | None:
    """What the names of a series, such as n1 and n20, have in common."""
    return re.sub(r"\d+", "0", name) if len(name) > 1 else None


def _comes_again(table: Table) -> bool:
    first, *rest = table.head
    if {cell for row in rest for cell in row[:2]}.intersection(first[:2]):
        return True
    _, positions = table.nodes(0, 1, allow_missing=True)
    return bool(np.isin(positions[:, 1:], positions[:, 0]).any())


def data_columns(table: Table) -> list[int]:
    """Without the empty ones, and the row numbers that pandas and R write before the others."""
    filled = [i for i in range(table.width) if table.sample(i)]
    if table.names:
        unnamed = table.names[0] == "" or table.names[0].startswith("Unnamed: ")
        return filled[1:] if unnamed and filled[0] == 0 and table.is_numeric(0) else filled
    names_follow = len(filled) > 2 and not any(map(table.is_numeric, filled[1:3]))
    return filled[1:] if names_follow and counts_rows(table.sample(0)) else filled


def find_ends(table: Table, source: Column, target: Column, free: list[int]) -> tuple[int, int]:
    """The columns of the nodes among the free ones: those given, those named, or the first two."""
    names = [name if i in free else "" for i, name in enumerate(table.names or [])]
    named = named_ends(names)
    if source is not None or target is not None:
        usual = named or (*free, 0, 1)
        ends = (
            usual[0] if source is None else table.column(source, "`source=`"),
            usual[1] if target is None else table.column(target, "`target=`"),
        )
        require(ends[0] != ends[1], "`source=` and `target=` must differ")
        return ends
    require(len(free) > 1, "it has no two columns of nodes")
    first, second = named or free[:2]
    if not source_and_target(names):
        for column in first, second:
            sample = table.sample(column)
            require(
                not (all(map(is_number, sample)) and any(map(is_fraction, sample))),
                f"column {table.title(column)} holds fractions: if they name nodes, {GIVE_ENDS}",
            )
    others = [column for column in free if column not in (first, second)]
    doubt = (_doubt_of_names if named else _doubt_of_order)(table, first, second, others)
    require(not doubt, f"{doubt}: {GIVE_ENDS}")
    return first, second


def _doubt_of_names(table: Table, source: int, target: int, others: list[int]) -> str | None:
    """A last column called `source` may say where the data are from."""
    if source < target or table.is_numeric(target):
        return None
    targets = spread(table, target)
    rivals = [i for i in others if i < target and overlap(spread(table, i), targets)]
    if rivals and not overlap(spread(table, source), targets):
        return f"the sources may be in column {table.title(rivals[0])}"
    return None


def _doubt_of_order(table: Table, first: int, second: int, others: list[int]) -> str | None:
    """Why the first two columns may not be those of the nodes."""
    if not table.names and not others:
        has_marks = all(re.fullmatch(r"[(\[][^)\]]*|.*:", cell) for cell in table.sample(first))
        doubt = "its first column has brackets or colons, unless they are part of names"
        return doubt if has_marks else None
    sources, targets = spread(table, first), spread(table, second)
    shared = overlap(sources, targets)
    if table.names:
        is_id = words(table.names[first]) in (["id"], ["suid"])
        names_rows = len(_distinct(sources)) == len(sources) > 3 and len(_distinct(targets)) > 1
        if (is_id and others) or ((is_id or names_rows) and not shared):
            return "its first column names each row, as in a table about nodes or graphs"
        if first and table.delimiter == SPACES and '"' not in table.text and not table.names[0]:
            return "its first column may number the rows, or its first line be a title"
    if not others:
        return None
    third = spread(table, others[0])
    if shared and not table.is_numeric(others[0]):
        names = _distinct(third) - {""}
        new_names = names - _distinct(sources) - _distinct(targets)
        if 2 * len(new_names) <= len(names):
            return 'a third column holds nodes, so it may be `format="adjlist"`. If not'
    sample = table.sample(first)
    is_chain = table.sample(second)[:-1] == sample[1:]
    if counts_rows(sample) and len(sample) > 3 and not is_chain and are_partners(targets, third):
        return "its first column may number the rows"
    # An overlap is at most 1, so columns that share a third of their values have no rival.
    may_have_rival = len(table.head) > 10 and 3 * shared < 1 and are_partners(targets, third)
    if may_have_rival and overlap(targets, third) > max(3 * shared, 0.25):
        return "its first column looks like a time, a layer or an id"
    alike = table.is_numeric(first) == table.is_numeric(second)
    weight_follows = len(others) == 1 and table.is_numeric(others[0]) and (alike or not table.names)
    if not weight_follows and not (alike and shared):
        return "it is not clear which columns hold the nodes"
    return None


def spread(table: Table, column: int) -> Array:
    """A column's values, from rows all over the table if it is long."""
    values = table.values(column)
    return values[:: len(values) // _COMPARED_ROWS + 1]


def overlap(one: Array, other: Array) -> float:
    """The share of two columns' distinct values that are in both."""
    if (one.dtype == object) != (other.dtype == object):
        one, other = one.astype(str), other.astype(str)
    these, those = _distinct(one), _distinct(other)
    return len(these & those) / len(these | those)


def _distinct(values: Array) -> set[object]:
    import pandas as pd

    return set(pd.unique(values).tolist())


def are_partners(one: Array, other: Array) -> bool:
    """Whether two columns share values and, as nodes do, seldom have the same one in a row."""
    if (one.dtype == object) != (other.dtype == object):
        return False
    if other.dtype.kind == "f" and (other % 1).any():
        return False
    (these, counts), (those, other_counts) = (
        np.unique(c, return_counts=True) for c in (one, other)
    )
    _, here, there = np.intersect1d(these, those, return_indices=True)
    by_chance = counts[here] @ other_counts[there] / len(one)
    return bool(np.sum(one == other) < by_chance / 2)
