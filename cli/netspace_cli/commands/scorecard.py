"""`netspace scorecard`"""

from pathlib import Path
from typing import Annotated

from typer import Option

import netspace as ns
from netspace_cli import options
from netspace_cli.commands.reproduce import DryRun, Full, Pairs
from netspace_cli.commands.sweep import say_cost
from netspace_cli.printing import notice, print_table


@options.with_groups
def scorecard(
    *,
    distance: options.Distances = None,
    tasks: Annotated[
        bool,
        Option(
            "--tasks",
            help="Score four practical jobs instead: families, rewiring, change and size. "
            "--pairs then counts repeats: 5, or 20 with --full.",
        ),
    ] = False,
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
    """Benchmark distances on the 15 properties of the paper's Table III, or on four tasks.

    The default is a quick preset. For example: netspace scorecard -d POR --html por.html
    netspace scorecard --tasks -d NES -d EMD
    """
    if html:
        ns.check_output(html, (".html", ".htm"))
    card = ns.Scorecard.of(
        distance, tasks=tasks, full=full, pairs=pairs, seed=seed, max_nodes=running.max_nodes
    )
    with running.runner(db):
        if not card.tasks:
            say_cost(card.estimate())
        elif dry_run:
            notice(card.tasks.extent)
        if dry_run:
            return 0
        table = card.run(html=html)
    if html:
        notice(f"wrote {html}")
    if tasks and format == "table" and len(card.distances) > 1:
        for row in table[(table["undefined"] > 0) | (table["failed"] > 0)].itertuples():
            notice(f"{row.distance!s}, {row.task!s}: {row.note!s}")
    print_table(card.overview(table) if format == "table" else table, format)
    return int(table["failed"].any())
