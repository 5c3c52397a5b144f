"""`netspace between`"""

from typing import Annotated

from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli.data import Data, store_for
from netspace_cli.printing import notice, print_table
from netspace_cli.reading import Reading


@options.with_groups
def between(
    a: Annotated[
        str,
        Argument(
            help='An ensemble, as "ws n=200 k=8 p=0.1", which may hold a range; or a folder, '
            'a collection, @DATASET, a quoted pattern or "COLLECTION class=NAME".'
        ),
    ],
    b: Annotated[
        str | None, Argument(help="Another. Without it, A is divided by class, or --by.")
    ] = None,
    *,
    distance: options.Distances = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Divide A by this column, which has two values.")
    ] = None,
    samples: Annotated[int, Option(help="Graphs to draw from an ensemble.")] = 30,
    permutations: Annotated[int, Option(help="Permutations of the graphs.")] = 9_999,
    paired: Annotated[
        bool, Option("--paired", help="Both sides hold the same subjects, matched by name.")
    ] = False,
    seed: options.Seed = 0,
    nodes: options.Nodes = "same",
    approximate: options.Approximate = False,
    data: Data,
    db: options.OptionalDb = None,
    plot: options.Plot = None,
    format: options.Output = "table",
    reading: Reading,
    running: options.Running,
) -> int:
    """Test whether two ensembles or sets of networks differ, and rank the distances.

    For example: netspace between "ws n=200 k=8 p=0.1" "gnk n=200 k=8"
    """
    distances = running.distances(distance, approximate) if distance else None
    db = store_for(db, a, b)
    first: str | ns.Dataset = a
    second: str | ns.Dataset | None = b
    if data.table or data.on or data.where:
        first, second = data.load([a], reading, db), b and data.load([b], reading, db)
    with running.runner(db):
        table = ns.between(
            first,
            second,
            distances,
            by=by,
            samples=samples,
            permutations=permutations,
            paired=paired,
            seed=seed,
            nodes=nodes,
            approximate=approximate,
            max_nodes=running.max_nodes,
            reading=reading.keywords,
        )
    if plot:
        ns.plot_between(table, plot)
        notice(f"wrote {plot}")
    print_table(table, format)
    return int((table["status"] == ns.Failed.status).any())
