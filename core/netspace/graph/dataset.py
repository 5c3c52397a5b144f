"""Named graphs with a table about them, and readable names for those that come from files."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from numbers import Integral
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from netspace.common.errors import require, unknown
from netspace.common.notation import readable_name, some_of
from netspace.graph.convert import from_object
from netspace.graph.graph import Graph

if TYPE_CHECKING:
    import pandas as pd


class Dataset(Mapping[str, Graph]):
    """Graphs by name, in order, with a table that has a row for each.

    A name or a position gives one graph. A slice, a list of names or positions, or a mask such as
    ``data.table["age"] > 10`` gives a smaller dataset.

    Parameters
    ----------
    graphs : mapping or list
        Graphs, or networkx or igraph graphs or matrices. Those in a list are named by position.
    classes : mapping, optional
        Each graph's class, which becomes the column `class`.
    table : DataFrame, optional
        Facts about the graphs, which are matched to them as in `with_table`.
    paths : mapping, optional
        The file that each graph was read from. Subfolders become the column `folder`.
    reading : mapping, optional
        The options of `read_set` that were not left at their defaults.

    Attributes
    ----------
    source : str
        Where the graphs came from, such as a folder or ``"@NAME"``, if that is known.

    See Also
    --------
    load_dataset : Make one from files, or take one from a store.

    Examples
    --------
    >>> import pandas as pd
    >>> scans = {"sub-01_dti": nx.path_graph(3), "sub-02_dti": nx.star_graph(3)}
    >>> data = Dataset(scans, table=pd.DataFrame({"id": ["sub-02", "sub-01"], "age": [9, 14]}))
    >>> data.table["age"].tolist(), list(data.where("age>10"))
    ([14, 9], ['sub-01_dti'])
    """

    def __init__(
        self,
        graphs: Mapping[Any, Any] | Iterable[Any],
        classes: Mapping[str, str] | None = None,
        *,
        table: pd.DataFrame | None = None,
        paths: Mapping[str, PurePath] | None = None,
        reading: Mapping[str, object] | None = None,
    ):
        named = graphs.items() if isinstance(graphs, Mapping) else enumerate(graphs)
        self._graphs: dict[Any, Graph] = {name: from_object(graph) for name, graph in named}
        self.classes: dict[str, str] | None = None if classes is None else dict(classes)
        self.paths = dict(paths or {})
        self.reading = dict(reading or {})
        self.source = ""
        self._columns = _folder_columns(self.paths)
        """For each column that is not derived from the graphs, its cells by name."""
        if table is not None:
            self._join(table, ())

    @overload
    def __getitem__(self, which: str | int) -> Graph: ...

    @overload
    def __getitem__(self, which: slice | Iterable[Any]) -> Dataset: ...

    def __getitem__(self, which: Any) -> Graph | Dataset:
        if isinstance(which, slice):
            return self._subset(list(self)[which])
        if isinstance(which, str | tuple) or not isinstance(which, Iterable):
            return self._graphs[self._name(which)]
        chosen = list(which)
        if not chosen or not all(isinstance(item, bool | np.bool_) for item in chosen):
            return self._subset([self._name(item) for item in chosen])
        require(len(chosen) == len(self), f"a mask needs {len(self):,} values, not {len(chosen):,}")
        # A Series carries names, and may have been sorted since it left the table.
        names = list(which.keys()) if hasattr(which, "keys") else []
        kept = dict(zip(names if set(names) == set(self) else self, chosen, strict=True))
        return self._subset([name for name in self if kept[name]])

    def __contains__(self, name: object) -> bool:
        return name in self._graphs

    def __iter__(self) -> Iterator[str]:
        return iter(self._graphs)

    def __len__(self) -> int:
        return len(self._graphs)

    def __repr__(self) -> str:
        source = f" from {self.source}" if self.source else ""
        columns = f", with {some_of(list(self.annotations))}" if self.annotations else ""
        return f"<Dataset: {len(self):,} graphs{source}{columns}>"

    @property
    def annotations(self) -> dict[str, list[Any]]:
        """The columns of `table` that cannot be worked out from the graphs."""
        columns = self._columns if self.classes is None else {"class": self.classes} | self._columns
        return {column: [cells.get(name) for name in self] for column, cells in columns.items()}

    @property
    def table(self) -> pd.DataFrame:
        """A new table by name: the annotations, `nodes`, `edges`, `density` and `total_weight`."""
        import pandas as pd

        graphs = self._graphs.values()
        columns = self.annotations
        columns.setdefault("nodes", [graph.n for graph in graphs])
        columns.setdefault("edges", [graph.m for graph in graphs])
        columns.setdefault("density", [graph.density for graph in graphs])
        columns.setdefault("total_weight", [float(graph.edge_weights.sum()) for graph in graphs])
        return pd.DataFrame(columns, index=pd.Index(list(self), tupleize_cols=False))

    def column(self, name: str) -> pd.Series[Any]:
        """One column of the table.

        Parameters
        ----------
        name : str
            An unknown one is refused, with the nearest that exists.

        Returns
        -------
        Series
        """
        table = self.table
        if name not in table:
            raise unknown("column", name, table.columns)
        return table[name]

    def with_table(self, table: pd.DataFrame, on: str | Sequence[str] = ()) -> Dataset:
        """The same graphs with a table's columns added, in place of any with the same names.

        A row belongs to the graph that has its id as its name or file name, or else to the graphs
        whose names contain the id, as ``sub-01_ses-1_dti`` does ``sub-01``. A warning names the
        rows and graphs that are left over, and an unclear match is refused.

        Parameters
        ----------
        table : DataFrame
            Its index counts as a column, unless it only numbers the rows.
        on : str or list of str, optional
            The column of ids, or several that identify a row together. By default it is the one
            that matches best.

        Returns
        -------
        Dataset
        """
        joined = copy(self)
        joined._join(table, on)
        return joined

    def with_columns(self, columns: Mapping[str, Sequence[Any]]) -> Dataset:
        """The same graphs with more columns, in place of any with the same names.

        Parameters
        ----------
        columns : mapping
            For each new column, a value for each graph, in order.

        Returns
        -------
        Dataset
        """
        extended = copy(self)
        extended._add_columns(columns)
        return extended

    def where(self, /, *conditions: str, **values: Any) -> Dataset:
        """The graphs whose rows meet every condition. An empty cell meets none.

        Parameters
        ----------
        *conditions : str
            Such as ``"sex=F"``, ``"genotype!=B6,BTBR"``, ``"age>=10"`` or ``"age=8..12"``.
        **values
            For a column, the value or the list of values to keep.

        Returns
        -------
        Dataset
            It is never empty: conditions that no graph meets are refused.
        """
        from netspace.graph.annotations import rows_meeting

        return self[rows_meeting(self.table, conditions, values)]

    def _name(self, which: Any) -> Any:
        """A number is a position, unless the graphs are named by numbers."""
        if which in self._graphs:
            return which
        if isinstance(which, Integral) and -len(self) <= int(which) < len(self):
            names = list(self._graphs)
            if not any(isinstance(name, Integral) for name in names):
                return names[int(which)]
        raise KeyError(which)

    def _subset(self, names: Sequence[Any]) -> Dataset:
        subset = copy(self)
        subset._graphs = {name: self._graphs[name] for name in names}
        subset.paths = {name: self.paths[name] for name in names if name in self.paths}
        if self.classes is not None:
            subset.classes = {name: self.classes[name] for name in names}
        return subset

    def _join(self, table: pd.DataFrame, on: str | Sequence[str]) -> None:
        from netspace.graph.annotations import joined_columns

        self._add_columns(joined_columns(list(self), self.paths, table, on))

    def _add_columns(self, columns: Mapping[str, Sequence[Any]]) -> None:
        self._columns = dict(self._columns)
        for column, cells in columns.items():
            require(len(cells) == len(self), f"the column {column!r} needs {len(self):,} values")
            self._columns[column] = dict(zip(self, cells, strict=True))
        if "class" in columns:
            classes = {name: str(cell) for name, cell in self._columns["class"].items()}
            self.classes = None if None in list(columns["class"]) else classes


GraphSet = Dataset


def _folder_columns(paths: Mapping[str, PurePath]) -> dict[str, dict[Any, Any]]:
    """The subfolders that tell the files apart: whole, and level by level if there are several."""
    parents = {path: PurePath(path).parent.parts for path in set(paths.values())}
    folders = {name: parents[path] for name, path in paths.items()}
    shared = len(os.path.commonprefix(list(parents.values())))  # noqa: RUF071
    below = {name: parts[shared:] for name, parts in folders.items() if parts[shared:]}
    if not below:
        return {}
    columns = {"folder": {name: PurePath(*parts).as_posix() for name, parts in below.items()}}
    if any(len(parts) > 1 for parts in below.values()):
        for name, parts in below.items():
            for level, part in enumerate(parts, 1):
                columns.setdefault(f"folder_{level}", {})[name] = part
    return columns


def short_names(paths: Sequence[PurePath]) -> list[str]:
    """The files' stems if those tell them apart, and otherwise as much of the paths as does."""
    paths = [PurePath(readable_name(str(path))) for path in paths]
    stems = [path.name if path.stem == "out" else path.stem for path in paths]  # KONECT: out.NAME
    if len(set(stems)) == len(set(paths)):
        return stems
    for depth in range(1, max(len(path.parts) for path in paths) + 1):
        names = [PurePath(*path.parts[-depth:]).as_posix() for path in paths]
        if len(set(names)) == len(set(paths)):
            break
    return names


def numbered_apart(names: Sequence[str]) -> list[str]:
    """The names with (2), (3) and so on after those that repeat."""
    taken, repeats = dict[str, None](), Counter[str]()
    for name in names:
        unique = name
        while unique in taken:
            repeats[name] += 1
            unique = f"{name} ({repeats[name] + 1})"
        taken[unique] = None
    return list(taken)
