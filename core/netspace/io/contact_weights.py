"""Which column of a contact list holds the weights."""

from collections.abc import Collection
from typing import NamedTuple

from netspace.common.errors import require
from netspace.graph.columns import IDENTITY_WORDS, NO_MEASURE_WORDS, weight_name, words
from netspace.io.columns import Column, data_columns
from netspace.io.tables import Table

_AMOUNT_WORDS = {"w", "weight", "count", "score", "strength", "amount", "duration", "rating"}
_COUNT_HEADINGS = {"n", "counts", "weights", "freq", "frequency"}
_NO_AMOUNT_WORDS = {
    *NO_MEASURE_WORDS,
    *IDENTITY_WORDS,
    *("end", "stop", "terminus", "room", "place", "location", "site", "channel", "code"),
}


class WeightColumn(NamedTuple):
    """A column of numbers, and whether the table shows that they are weights."""

    position: int
    certain: bool


def weight_column(
    table: Table, given: Column, time: Collection[int], nodes: tuple[int, int]
) -> WeightColumn | None:
    """The column that is given or named as weights, or else the only other one, if numeric."""
    if given is not None:
        position = table.column(given, "`weight=`")
        require(position not in (*time, *nodes), "`weight=` names a column of times or nodes")
        return WeightColumn(position, certain=True)
    spare = [column for column in data_columns(table) if column not in (*time, *nodes)]
    names = {column: table.names[column] if table.names else "" for column in spare}
    numeric = [column for column in spare if table.is_numeric(column)]
    usual_name = weight_name(names[column] for column in numeric)
    named = [column for column in numeric if names[column] == usual_name] or [
        column for column in numeric if _AMOUNT_WORDS.intersection(words(names[column]))
    ]
    if named:
        return WeightColumn(named[0], certain=len(named) == 1)
    if len(spare) == len(numeric) == 1 and _NO_AMOUNT_WORDS.isdisjoint(words(names[spare[0]])):
        # KONECT and SNAP write the weight between the nodes and the time, and no header.
        is_between = max(nodes) < spare[0] < min(time)
        is_count = names[spare[0]].casefold() in _COUNT_HEADINGS
        return WeightColumn(spare[0], certain=is_count or (is_between and not table.names))
    return None
