"""`netspace matrix`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

import netspace as ns
from netspace_cli import options
from netspace_cli.data import Data, Sources, store_for
from netspace_cli.printing import notice, print_table
from netspace_cli.reading import Reading

if TYPE_CHECKING:
    import pandas as pd

_MOST_CLASSES = 8
_DISTANCES = Option(
    "-d",
    "--distance",
    metavar="NAME",
    help="A name or label, with options as quantum:beta=0.5, or several. Default: JAC if the "
    "nodes correspond, COR for correlation matrices, and otherwise LPD.",
)


def distance_option(default: str) -> Any:
    """A list, so that a second `-d` is refused and does not silently replace the first."""
    text = f"A name or label, with options as quantum:beta=0.5. Default: {default}."
    return Option("-d", "--distance", metavar="NAME", help=text)


def only_one(distances: list["ns.BoundDistance"]) -> "ns.BoundDistance":
    ns.require(len(distances) == 1, f"this command takes one distance, not {len(distances)}")
    return distances[0]


def with_names(table: "pd.DataFrame", *headings: str) -> "pd.DataFrame":
    """The index as the first columns, under headings that no other column has."""
    unused = []
    for heading in headings:
        while heading in table.columns:
            heading += "_"
        unused.append(heading)
    return table.rename_axis(unused).reset_index()


@options.with_groups
def matrix(
    paths: Sources,
    *,
    distance: Annotated[list[str] | None, _DISTANCES] = None,
    nodes: options.Nodes = "same",
    approximate: options.Approximate = False,
    undefined: Annotated[
        Literal["raise", "drop", "empty"],
        Option(help="If cells have no value: stop, drop the graphs at fault, or leave them empty."),
    ] = "raise",
    check: Annotated[
        bool, Option("--check", help="Report the triangle and Euclidean tests, and the stress.")
    ] = False,
    plot: options.Plot = None,
    clusters: Annotated[
        int | None, Option(metavar="COUNT", help="Cut the tree into at most this many clusters.")
    ] = None,
    coordinates: Annotated[
        Path | None,
        options.file_option("--coordinates", "Save the map, and any clusters and classes, as CSV."),
    ] = None,
    linkage: Annotated[
        Literal["average", "complete", "single"], Option(help="How the tree joins clusters.")
    ] = "average",
    corrected: Annotated[
        bool, Option("--corrected", help="Map the distances after the Euclidean correction.")
    ] = False,
    color: Annotated[
        str | None, Option(metavar="COLUMN", help="Colour the map by this column of the table.")
    ] = None,
    against: Annotated[
        list[str] | None,
        Option(metavar="DATA", help="Compare with these, to which --table and --where then apply."),
    ] = None,
    nearest: Annotated[
        int | None, Option(metavar="COUNT", help="List only the nearest of those --against.")
    ] = None,
    data: Data,
    db: options.OptionalDb = None,
    format: options.Output = "table",
    reading: Reading,
    running: options.Running,
) -> int:
    """Measure distances between every two networks, and map them.

    For example: netspace matrix networks/ --clusters 2 --plot map.png
    """
    chosen = running.distances(distance, approximate) if distance else None
    mapped = check or plot or coordinates or corrected or clusters is not None
    if mapped and chosen:
        ns.require(len(chosen) == 1, f"a map takes one distance, not {len(chosen)}")
    ns.require(against or nearest is None, "--nearest needs --against DATA")
    ns.require(plot or coordinates or not color, "--color needs --plot or --coordinates")
    ns.require(not (against and mapped), "a map needs all pairs, which --against does not give")
    db = store_for(db, *paths, *(against or ()))
    graphs = data.load(against or paths, reading, db)
    rows = ns.load_dataset(paths, db=db, **reading.keywords) if against else graphs
    others = graphs if against else None
    classes = _colours(graphs, color) if color else graphs.classes
    if mapped:
        ns.check_map(len(graphs), clusters)
    shared: dict[str, Any] = {
        "nodes": nodes,
        "undefined": undefined,
        "approximate": approximate,
        "max_nodes": running.max_nodes,
    }
    with running.runner(db):
        if nearest is not None:
            if chosen:  # which has its options already
                del shared["approximate"]
            one = only_one(chosen) if chosen else None
            neighbours = ns.nearest(rows, graphs, one, nearest, **shared)
            print_table(neighbours, format)
            return int(bool(neighbours.attrs["failed"]))
        if chosen:
            tables = list(ns.pairwise(rows, chosen, others, **shared).values())
        else:
            tables = [ns.pairwise(rows, None, others, **shared)]
    for table in tables:
        pairs = f"every two of {len(table):,}"
        if against:
            pairs = f"{len(table):,} and {len(table.columns):,}"
        notice(f"{table.attrs['distance']} between {pairs} graphs")
    if len(tables) == 1:
        print_table(with_names(tables[0], "graph"), format)
    else:
        print_table(_stacked(tables, list(graphs)), format)
    if mapped:
        found = ns.map_networks(
            tables[0], clusters=clusters, classes=classes, linkage=linkage, corrected=corrected
        )
        _deliver(found, plot, coordinates)
    return int(any(table.attrs["failed"] for table in tables))


def _colours(dataset: "ns.Dataset", column: str) -> "pd.Series[Any]":
    """Each graph's class for a map. A measurement with many values is cut at its quartiles."""
    import pandas as pd

    cells = dataset.column(column)
    known = cells.dropna()
    if known.dtype.kind not in "iuf":
        labels = known.astype(str).sort_values()
    elif known.nunique() <= _MOST_CLASSES:
        labels = known.sort_values().map("{:.12g}".format)
    else:
        below = known.rank(method="min") - 1
        quarters = known.sort_values().groupby(4 * below // len(known))
        labels = quarters.transform("min").map("{:.4g} to ".format)
        labels += quarters.transform("max").map("{:.4g}".format)
    in_order = [*labels, *["unknown"] * (len(cells) - len(known))]
    labels = labels.reindex(cells.index, fill_value="unknown")
    return labels.astype(pd.CategoricalDtype(list(dict.fromkeys(in_order)))).rename(column)


def _stacked(tables: list["pd.DataFrame"], names: list[str]) -> "pd.DataFrame":
    """One matrix below another, with each row's distance and graph in front."""
    import pandas as pd

    stacked = pd.concat({table.attrs["distance"]: table for table in tables})
    stacked = stacked[[name for name in names if name in stacked.columns]]
    return with_names(stacked, "distance", "graph")


def _deliver(found: "ns.NetworkMap", plot: Path | None, coordinates: Path | None) -> None:
    for line in str(found).split("\n"):
        notice(line)
    if coordinates:
        ns.save_table(with_names(found.coordinates, "graph"), coordinates)
        notice(f"wrote {coordinates}")
    if plot:
        found.plot(plot)
        notice(f"wrote {plot}")
