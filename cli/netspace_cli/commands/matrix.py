"""`netspace matrix`"""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli.data import Data, Sources, colours, print_against, store_for, with_graph_column
from netspace_cli.printing import notice, print_table
from netspace_cli.reading import Reading

DEFAULT_DISTANCE = "portrait"
"""It has a value for graphs of any sizes and labels, connected or not."""


def distance_option(default: str) -> Any:
    """A list, so that a second `-d` is refused and does not silently replace the first."""
    text = f"A name or label, with options as quantum:beta=0.5. Default: {default}."
    return Option("-d", "--distance", metavar="NAME", help=text)


def only_one(distances: list["ns.BoundDistance"]) -> "ns.BoundDistance":
    ns.require(len(distances) == 1, f"this command takes one distance, not {len(distances)}")
    return distances[0]


@options.with_groups
def matrix(
    paths: Sources,
    *,
    distance: Annotated[list[str] | None, distance_option(DEFAULT_DISTANCE)] = None,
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
    """Measure one distance between every two networks, and map them."""
    chosen = only_one(running.distances(distance or DEFAULT_DISTANCE, approximate))
    db = store_for(db, *paths, *(against or ()))
    mapped = check or plot or coordinates or corrected or clusters is not None
    ns.require(against or nearest is None, "--nearest needs --against DATA")
    ns.require(plot or coordinates or not color, "--color needs --plot or --coordinates")
    ns.require(not (against and mapped), "a map needs all pairs, which --against does not give")
    graphs = data.load(against or paths, reading, db)
    if against:
        new = ns.load_dataset(paths, db=db, **reading.keywords)
        with running.runner(db):
            return print_against(new, graphs, chosen, nearest, nodes, undefined, format)
    classes = colours(graphs, color) if color else graphs.classes
    if mapped:
        ns.check_map(len(graphs), clusters)
    with running.runner(db):
        table = ns.pairwise(graphs, chosen, nodes=nodes, undefined=undefined)
    notice(f"{chosen.label} between every two of {len(table):,} graphs")
    print_table(with_graph_column(table), format)
    if mapped:
        found = ns.map_networks(
            table, clusters=clusters, classes=classes, linkage=linkage, corrected=corrected
        )
        _deliver(found, plot, coordinates)
    return int(bool(table.attrs["failed"]))


def _deliver(found: "ns.NetworkMap", plot: Path | None, coordinates: Path | None) -> None:
    for line in str(found).split("\n"):
        notice(line)
    if coordinates:
        ns.save_table(with_graph_column(found.coordinates), coordinates)
        notice(f"wrote {coordinates}")
    if plot:
        found.plot(plot)
        notice(f"wrote {plot}")
