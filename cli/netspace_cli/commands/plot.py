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
    ns.plot(table if x or ns.plot_axis(table) else filters.table(raw=True), output, x=x)
    notice(f"wrote {output}")
