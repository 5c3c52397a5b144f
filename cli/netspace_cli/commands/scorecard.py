"""`netspace scorecard`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from netspace.output import check_writable
from netspace_cli import options
from netspace_cli.commands.reproduce import DryRun, Full, Pairs, say_estimate
from netspace_cli.printing import notice, print_rows, print_table

if TYPE_CHECKING:
    import pandas as pd


@options.with_groups
def scorecard(
    *,
    distance: options.Distances = None,
    full: Full = False,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write a page with the curve behind each cell.")
    ] = None,
    pairs: Pairs = None,
    seed: options.Seed = 0,
    db: options.Db = "",
    dry_run: DryRun = False,
    format: options.Output = "table",
    running: options.Running,
) -> int:
    """Benchmark distances on the 15 properties of the paper's Table III.

    The default is a quick preset. For example: netspace scorecard -d POR --html por.html
    """
    from netspace.studies.scorecard import PAGE_FORMATS, Scorecard

    if html:
        check_writable(html, PAGE_FORMATS)
    card = Scorecard.of(distance, full=full, pairs=pairs, seed=seed, max_nodes=running.max_nodes)
    say_estimate(card.studies.values(), db, running)
    if dry_run:
        return 0
    table = card.run(db=db, html=html, jobs=running.jobs, executor=running.scheduler, progress=True)
    if html:
        notice(f"wrote {html}")
    if format == "table":
        _print_card(table)
    else:
        print_table(table, format)
    return int(table["failed"].any())


def _print_card(table: "pd.DataFrame") -> None:
    """A row for each property and a column for each distance; a lone one has room for evidence."""
    from netspace.studies.page import milliseconds
    from netspace.studies.rules import in_words

    by_distance = [rows for _, rows in table.groupby("distance", sort=False)]
    first = by_distance[0]
    columns = [
        ["ensemble", *first["ensemble"], ""],
        ["property", *first["property"], "Milliseconds a pair"],
    ]
    for rows in by_distance:
        verdicts = map(in_words, rows["verdict"], rows["trend"])
        cost = milliseconds(rows["seconds_per_pair"].iloc[0])
        columns.append([rows["distance"].iloc[0], *verdicts, cost])
    if len(by_distance) == 1:
        columns.append(["evidence", *first["evidence"], f"on {table.attrs['timed_on']}"])
    names, *lines = zip(*columns, strict=True)
    print_rows(names, lines)
