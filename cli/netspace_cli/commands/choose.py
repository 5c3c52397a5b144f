"""`netspace choose`"""

from typing import Annotated

from typer import Option

import netspace as ns
from netspace_cli import options
from netspace_cli.data import Data, Sources, store_for
from netspace_cli.printing import notice, print_table
from netspace_cli.reading import Reading


@options.with_groups
def choose(
    paths: Sources,
    *,
    by: Annotated[
        str,
        Option(
            metavar="COLUMN",
            help="The column to predict. A column of subjects makes it test-retest identification.",
        ),
    ],
    subject: Annotated[
        str | None,
        Option(
            metavar="COLUMN", help="Which graphs are of one subject, and are left out together."
        ),
    ] = None,
    categorical: Annotated[
        str | None, Option(metavar="COLUMN", help="Take this column's numbers as categories.")
    ] = None,
    numeric: Annotated[
        str | None, Option(metavar="COLUMN", help="Take this column's numbers as amounts.")
    ] = None,
    distance: options.Distances = None,
    permutations: Annotated[int, Option(help="Permutations behind each p-value.")] = 999,
    seed: options.Seed = 0,
    nodes: options.Nodes = "same",
    data: Data,
    db: options.OptionalDb = None,
    plot: options.Plot = None,
    format: options.Output = "table",
    reading: Reading,
    running: options.Running,
) -> int:
    """Rank distances by how well nearest neighbours predict a column.

    For example: netspace choose scans/ --table participants.tsv --by group
    """
    distances = running.distances(distance) if distance else None
    db = store_for(db, *paths)
    graphs = data.load(paths, reading, db)
    with running.runner(db):
        table = ns.choose(
            graphs,
            distances=distances,
            by=by,
            subject=subject,
            categorical=categorical or (),
            numeric=numeric or (),
            permutations=permutations,
            seed=seed,
            nodes=nodes,
            max_nodes=running.max_nodes,
        )
    print_table(table, format)
    notice(table.attrs["verdict"])
    if plot:
        ns.plot_choice(table, plot)
        notice(f"wrote {plot}")
    return int((table["status"] == ns.Failed.status).any())
