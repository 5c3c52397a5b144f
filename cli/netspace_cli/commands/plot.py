"""`netspace plot`"""

from pathlib import Path
from typing import Annotated

from typer import Option

import netspace as ns
from netspace_cli import options
from netspace_cli.commands.results import Filters
from netspace_cli.printing import notice


@options.with_groups
def plot(
    *,
    filters: Filters,
    output: Annotated[Path, options.figure_option("-o", "--output")],
    x: Annotated[
        str | None, Option("--x", help="The parameter along the axis. Default: the most varied.")
    ] = None,
) -> None:
    """Draw stored results: curves, or histograms for a single point.

    For example: netspace plot ws n=500 -o ws.pdf
    """
    table = filters.table()
    ns.require("ensemble" in table, "plot draws sweeps: for your own graphs, use matrix --plot")
    if not (x or ns.plot_axis(table)):
        table = filters.table(raw=True)
    if "latest" in table:  # the legend tells variants apart by their keys
        marks = table["latest"].map({True: " (latest)", False: ""})
        table = table.assign(key=table["key"] + marks)
    ns.plot(table, output, x=x)
    notice(f"wrote {output}")
