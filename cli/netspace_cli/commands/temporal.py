"""`netspace temporal`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli.commands.matrix import distance_option, only_one, with_names
from netspace_cli.printing import notice, print_table
from netspace_cli.reading import ContactReading

DEFAULT_DISTANCE = "eigenvector"
"""That of Shimada et al., whose analysis this is."""


@options.with_groups
def temporal(
    paths: Annotated[list[Path], Argument(help="Contact lists, or folders or archives of them.")],
    *,
    window: Annotated[
        str, Option(metavar="LENGTH", help="Such as 20s, 15min, 1h or 7d, or a bare number.")
    ],
    distance: Annotated[list[str] | None, distance_option(DEFAULT_DISTANCE)] = None,
    approximate: options.Approximate = False,
    directed: Annotated[bool, Option("--directed", help="Keep each contact's direction.")] = False,
    counts: Annotated[bool, Option("--counts", help="Weight edges by their contacts.")] = False,
    neighbours: Annotated[int, Option(help="Nearest snapshots to take for each.")] = 5,
    permutations: Annotated[int, Option(help="Random orders to test the period against.")] = 999,
    seed: options.Seed = 0,
    plot: options.Plot = None,
    matrix: Annotated[
        Path | None, options.file_option("--matrix", "Save the snapshots' distances as CSV.")
    ] = None,
    sizes: Annotated[
        Path | None, options.file_option("--sizes", "Save each window's start and size as CSV.")
    ] = None,
    db: options.OptionalDb = None,
    format: options.Output = "table",
    reading: ContactReading,
    running: options.Running,
) -> int:
    """Cut contacts into snapshots, and test them for a period.

    For example: netspace temporal contacts.dat --window 1h --plot period.png
    """
    chosen = only_one(running.distances(distance or DEFAULT_DISTANCE, approximate))
    contacts = ns.read_contacts(paths, **asdict(reading))
    with running.runner(db):
        found = ns.temporal(
            contacts,
            window,
            chosen,
            directed=directed,
            counts=counts,
            neighbours=neighbours,
            permutations=permutations,
            seed=seed,
        )
    for path, table in ((matrix, found.matrix), (sizes, found.windows)):
        if path:
            ns.save_table(with_names(table, "window"), path)
            notice(f"wrote {path}")
    if plot:
        found.plot(plot)
        notice(f"wrote {plot}")
    print_table(found.lags, format)
    notice(str(found))  # last, where a terminal shows it
    return int(bool(found.matrix.attrs["failed"]))
