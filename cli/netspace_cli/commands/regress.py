"""`netspace regress`"""

from typing import TYPE_CHECKING, Annotated

from typer import Option

import netspace as ns
from netspace_cli import options
from netspace_cli.cohort import Covariates
from netspace_cli.data import Data, Sources, store_for
from netspace_cli.printing import notice, print_table
from netspace_cli.reading import Reading

if TYPE_CHECKING:
    import pandas as pd


@options.with_groups
def regress(
    paths: Sources,
    *,
    by: Annotated[
        str, Option(metavar="COLUMN", help="The column of interest: groups or a number.")
    ],
    covariates: Covariates,
    distance: options.Distances = None,
    permutations: Annotated[int, Option(help="Permutations behind each p-value.")] = 9_999,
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
    """Test whether networks go with a column of a table, allowing for others.

    For example: netspace regress scans/ --table participants.tsv --by group --adjust sex,age
    """
    distances = running.distances(distance, approximate) if distance else None
    db = store_for(db, *paths)
    graphs = data.load(paths, reading, db)
    with running.runner(db):
        table = ns.regress(
            graphs,
            distances=distances,
            by=by,
            **covariates.keywords,
            permutations=permutations,
            seed=seed,
            nodes=nodes,
            approximate=approximate,
            max_nodes=running.max_nodes,
        )
    print_table(_abridged(table) if format == "table" and not distance else table, format)
    if plot:
        ns.plot_regress(table, plot)
        notice(f"wrote {plot}")
    return int((table["status"] == ns.Failed.status).any())


def _abridged(table: "pd.DataFrame") -> "pd.DataFrame":
    """Every term under twenty distances is more than anyone reads."""
    undefined = table["status"] == ns.Undefined.status
    valued = table["distance"].isin(table["distance"][~undefined])
    if valued.any() and not valued.all():
        notice(f"{', '.join(table['distance'][~valued].unique())} are undefined: -d NAME says why")
        table = table[valued]
    distance, term = table["distance"].iloc[0], table["term"].iloc[0]
    shown = (table["term"] == term) | (table["distance"] == distance)
    if not shown.all():
        notice(f"the other terms are shown for {distance} alone: --format csv has every row")
    rows: pd.DataFrame = table[shown]
    return rows
