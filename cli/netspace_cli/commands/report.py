"""`netspace report`"""

import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli.cohort import Covariates
from netspace_cli.data import Data, store_for
from netspace_cli.flags import as_flags
from netspace_cli.layout import harmless
from netspace_cli.printing import notice, print_page
from netspace_cli.reading import Reading


@options.with_groups
def report(
    context: typer.Context,
    paths: Annotated[
        list[str] | None,
        Argument(metavar="[A B | DATA...]", help="Two networks or a set. Default: the store."),
    ] = None,
    *,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="For a set: the column to test and explain.")
    ] = None,
    covariates: Covariates,
    output: Annotated[
        Path, Option("-o", "--output", metavar="FILE", help="The page to write.")
    ] = Path("report.html"),
    seed: options.Seed = 0,
    nodes: options.Nodes = "same",
    data: Data,
    db: options.OptionalDb = None,
    reading: Reading,
    running: options.Running,
) -> None:
    """Write one page of findings on two networks, a set of them, or a store.

    For example: netspace report a.gml b.gml -o pair.html
    netspace report scans/ --table participants.tsv --by group -o study.html
    netspace report --db lab.db -o lab.html
    """
    db = store_for(db, *paths) if paths else db or options.DEFAULT_STORE
    with running.runner(db if paths else None):
        findings = ns.report(
            paths or None,
            path=output,
            table=data.table,
            by=by,
            **covariates.keywords,
            reading={"on": data.on or (), "where": data.where or (), **reading.keywords},
            nodes=nodes,
            seed=seed,
            db=None if paths else db,
            command=shlex.join(["netspace", *map(ns.redact, context.obj)]),
            reword=as_flags,
        )
    print_page("\n\n".join(harmless(as_flags(finding)) for finding in findings))
    notice(f"wrote {output}")
