"""The options of every command that takes a set of networks with a table about them."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli.printing import Format, print_table
from netspace_cli.reading import Reading

if TYPE_CHECKING:
    import pandas as pd

_MOST_CLASSES = 8

Sources = Annotated[
    list[str],
    Argument(
        metavar="DATA...",
        help="Network files, folders, archives or collections, or @NAME for a stored dataset.",
    ),
]
Where = Annotated[
    list[str] | None,
    Option(
        metavar="CONDITION",
        help='Keep the graphs whose rows meet it: sex=F, genotype!=A,B, "age>=10" or age=8..12. '
        "Repeat it for several.",
    ),
]


@dataclass(frozen=True)
class Data:
    """The table about some networks, and which of them to take."""

    table: Annotated[
        Path | None,
        Option(metavar="FILE", help="A row for each graph, with its name or an id in its name."),
    ] = None
    on: Annotated[
        str | None, Option(metavar="COLUMNS", help="The table's ids, if it is unclear which.")
    ] = None
    where: Where = None

    def load(self, sources: list[str], reading: Reading, db: str | None) -> "ns.Dataset":
        return ns.load_dataset(
            sources,
            self.table,
            on=self.on or (),
            where=self.where or (),
            db=db,
            **reading.keywords,
        )


def store_for(db: str | None, *sources: str | Path | None) -> str | None:
    """The store of a command that needs none, unless it names a dataset: then the default one."""
    texts = [str(source) for source in sources]
    names_dataset = any(text.startswith("@") and not Path(text).exists() for text in texts)
    return db or (options.DEFAULT_STORE if names_dataset else None)


def colours(dataset: "ns.Dataset", column: str) -> dict[str, Any]:
    """Each graph's class for a map. A measurement with many values is cut at its quartiles."""
    import pandas as pd

    cells = dataset.column(column)
    if cells.dtype.kind in "iuf" and cells.nunique() > _MOST_CLASSES:
        quarters = cells.groupby(pd.qcut(cells, 4, duplicates="drop"), observed=True)
        ranges = zip(quarters.transform("min"), quarters.transform("max"), strict=True)
        labels = pd.Series([f"{low:.4g} to {high:.4g}" for low, high in ranges], cells.index)
    else:
        labels = cells.map(lambda cell: f"{cell:.12g}" if isinstance(cell, float) else str(cell))
    return dict(labels.where(cells.notna(), "unknown"))


def print_against(
    graphs: "ns.Dataset",
    against: "ns.Dataset",
    distance: "ns.BoundDistance",
    count: int | None,
    nodes: Any,
    undefined: Any,
    format: Format,
) -> int:
    """Print the distances from some graphs to others, or only the nearest. Gives the exit status."""
    if count is None:
        table = ns.pairwise(graphs, distance, against, nodes=nodes, undefined=undefined)
        print_table(with_graph_column(table), format)
    else:
        table = ns.nearest(graphs, against, distance, count, nodes=nodes, undefined=undefined)
        print_table(table, format)
    return int(bool(table.attrs["failed"]))


def with_graph_column(table: "pd.DataFrame") -> "pd.DataFrame":
    """The graphs' names as the first column, under a heading that no other column has."""
    heading = "graph"
    while heading in table.columns:
        heading += "_"
    return table.rename_axis(heading).reset_index()
