"""Tables about graphs or about nodes."""

from __future__ import annotations

import logging
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from netspace.common.arrays import Array
from netspace.common.errors import require
from netspace.common.notation import some_of
from netspace.graph.attributes import at_positions, attribute_array
from netspace.graph.columns import words
from netspace.graph.graph import Graph
from netspace.graph.labels import label_array
from netspace.io.cells import is_missing, is_number
from netspace.io.sources import blaming, sources
from netspace.io.tables import Table
from netspace.plugins.readers import ReadOptions

if TYPE_CHECKING:
    import pandas as pd

_KEY_WORDS = {"id", "index", "node", "vertex", "label", "name", "roi", "region"}
_NO_CATEGORY = {"", "n/a", "N/A", "NA", "#N/A", "NaN"}

log = logging.getLogger("netspace")


def read_table(
    path: str | os.PathLike[str], *, variable: str | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """Read a table that has a header, such as a list of participants or an atlas.

    A column holds numbers if that loses nothing, so ids such as 007 stay text. Blanks, `n/a` and
    `NA` are missing values, but for a name in a column of distinct ones.

    Parameters
    ----------
    path : str or path
        Delimited text, a workbook or a Parquet file, which may be compressed.
    variable : str, optional
        The sheet of a workbook that has several.
    encoding : str, optional
        That of a text that is not UTF-8.

    Returns
    -------
    pandas.DataFrame
    """
    import pandas as pd

    file, *others = sources(path, encoding)
    with blaming(file.path):
        require(not others, f"it is one of {len(others) + 1} files in {path}: give just one")
        sheets = file.sheets(ReadOptions(variable=variable))
        require(len(sheets) == 1, f"give `variable=` one of its sheets: {some_of(list(sheets))}")
        table = next(iter(sheets.values())).table(header=True)
        names = [name or f"column {i + 1}" for i, name in enumerate(table.names or [])]
        repeated = sorted({name for name in names if names.count(name) > 1})
        require(not repeated, f"several columns have the name {some_of(repeated)}")
        return pd.DataFrame({name: _column(table, i) for i, name in enumerate(names)})


def _column(table: Table, column: int) -> Array:
    texts = table.texts(column)
    written = [text for text in set(texts) if not is_missing(text)]
    if all(is_number(text) and not _is_code(text) for text in written):
        return attribute_array(table.numbers([column])[:, 0]).copy()
    wrong = sorted(text for text in written if not is_number(text))
    if 0 < 2 * len(wrong) < len(written):
        log.warning("column %s is read as text, since it has %r", table.title(column), wrong[0])
    names_rows = column == 0 and len(set(texts)) == len(texts)
    gaps = {""} if names_rows else _NO_CATEGORY
    return np.array([None if text in gaps else text for text in texts], dtype=object)


def _is_code(text: str) -> bool:
    """Whether a number would lose a leading zero or some of its digits."""
    return text.isdecimal() and ((text[0] == "0" and len(text) > 1) or len(text) > 15)


@dataclass(frozen=True)
class NodeTable:
    """Attributes for the nodes of any number of graphs."""

    columns: dict[str, Array]
    keys: dict[str, dict[str, int]]
    """For each column that could name the nodes, the row of each label."""

    @classmethod
    def load(cls, given: str | os.PathLike[str] | pd.DataFrame, encoding: str | None) -> NodeTable:
        if isinstance(given, str | os.PathLike):
            given = read_table(given, encoding=encoding)
        elif given.index.name or given.index.tolist() != list(range(len(given))):
            given = given.reset_index(allow_duplicates=True)
        columns, keys = {}, {}
        for name, values in given.items():
            cells = values.astype(object).where(values.notna(), None).tolist()
            columns[str(name)] = attribute_array(cells)
            rows = {str(label): i for i, label in enumerate(label_array(cells).tolist())}
            # A rank, too, may have each node's number once.
            says_so = len(columns) == 1 or _KEY_WORDS.intersection(words(str(name)))
            if len(rows) == len(given) and (says_so or columns[str(name)].dtype == object):
                keys[str(name)] = rows
        return cls(columns, keys)

    def _shift(self, graph: Graph) -> int:
        """What to add to a node's number, where the graph counts from 0 and the table from 1."""
        if graph.positional:
            return 0 if any("0" in rows for rows in self.keys.values()) else 1
        if graph.labels.dtype == object or not graph.n or graph.labels[0] not in (0, 1):
            return 0
        for shift in (0, 1 - 2 * int(graph.labels[0])):
            shifted = set(map(str, (graph.labels + shift).tolist()))
            if any(rows.keys() == shifted for rows in self.keys.values()):
                return shift
        return 0

    def annotate(self, graph: Graph, notes: list[str], *, allow_missing: bool) -> Graph:
        """The graph with the attributes, matched by the first column that has its labels."""
        shift = self._shift(graph)
        if shift and not graph.positional:
            notes.append(
                f"the node table counts from {int(shift > 0)}, so node 1 is its {1 + shift}"
            )
        labels = list(map(str, (graph.labels + shift if shift else graph.labels).tolist()))
        found = {
            name: np.array([rows.get(label, -1) for label in labels])
            for name, rows in self.keys.items()
        }
        key = max(found, key=lambda name: np.sum(found[name] >= 0), default=None)
        rows = np.full(graph.n, -1) if key is None else found[key]
        in_order = graph.positional and all(len(c) == graph.n for c in self.columns.values())
        if (rows < 0).any() and in_order:
            key, rows = None, np.arange(graph.n)
            notes.append("the node table's rows are taken in order, as the nodes have no labels")
        if key is not None and labels[:1] == ["0"]:
            counted = {str(number + 1) for number in range(len(self.keys[key]))}
            require(
                self.keys[key].keys() != counted,
                f"the nodes count from 0, and the node table's column {key!r} from 1 to "
                f"{len(counted):,}, which is not their number: give it a row for every node",
            )
        require((rows >= 0).any(), "no column of the node table has its nodes' labels, once each")
        require(
            allow_missing or (rows >= 0).all(),
            f"the node table's column {key!r} lacks the nodes "
            f"{some_of([labels[i] for i in np.flatnonzero(rows < 0)])}: "
            'mend it, or give `missing="absent"` if they have no attributes',
        )
        others = {name: values for name, values in self.columns.items() if name != key}
        return graph.with_attributes({**graph.attributes, **at_positions(others, rows)})
