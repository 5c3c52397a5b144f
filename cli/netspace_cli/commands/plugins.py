"""`netspace plugins`"""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli.printing import notice, print_page, print_rows, print_table, print_text

app = typer.Typer(help="See, write and check plugins.", rich_markup_mode=None)


@app.command("list")
def list_(
    trait: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Only distances with this trait: aligned, unaligned, weights, signed, direction, "
            "attributes, connected, approximable, linear, quadratic or cubic. Write no-NAME for "
            "those without it. Repeat it to ask for several.",
        ),
    ] = None,
    plugin: options.Plugins = None,
    format: options.Output = "table",
) -> None:
    """List the ensembles, distances, descriptors, metrics and readers.

    For example: netspace plugins list --trait weights --trait unaligned
    """
    sections = ns.list_plugins(trait or ())
    if not any(sections.values()):
        notice("no distance has all of those traits")
    if format == "table":
        for i, (kind, rows) in enumerate(sections.items()):
            if i:
                print_text()
            names = [kind, *list(rows[0])[1:]] if rows else [kind]
            print_rows([name.upper() for name in names], [list(row.values()) for row in rows])
    else:
        records = [{"plugin": kind, **row} for kind, rows in sections.items() for row in rows]
        if format == "json":
            print_text(json.dumps(records, indent=1))
        else:
            import pandas as pd

            print_table(pd.DataFrame(records), format)


@app.command()
def show(
    name: Annotated[str, Argument(help="A name or a label.")], plugin: options.Plugins = None
) -> None:
    """Show a plugin's definition, options and limits.

    For example: netspace plugins show POR
    """
    print_page(ns.show_plugin(name))


@app.command()
def new(
    name: Annotated[str, Argument(help="The name of the folder and of what it offers.")],
    kind: Annotated[Literal["distance", "ensemble"], Option(help="What it offers.")] = "distance",
) -> None:
    """Write an installable plugin package, with its tests.

    For example: netspace plugins new triangles
    """
    folder = ns.new_plugin(name, kind, Path())
    notice(f"wrote {folder}/. Next: pip install -e ./{folder} && netspace plugins check {name}")


@app.command()
def check(
    name: Annotated[str, Argument(help="A distance, DESCRIPTOR/METRIC, or an ensemble.")],
    parameters: Annotated[
        list[str] | None,
        Argument(metavar="[NAME=VALUE]...", help="For an ensemble, the point to check it at."),
    ] = None,
    plugin: options.Plugins = None,
) -> int:
    """Run the conformance kit on a distance or an ensemble.

    For example: netspace plugins check mine --plugin mine.py
    """
    from netspace.testing import run_checks

    _, given = options.ensemble_and_parameters([name, *(parameters or [])])
    verdicts = run_checks(name, **given)
    print_rows(["check", "result"], [(verdict.check, verdict.result) for verdict in verdicts])
    for verdict in verdicts:
        if verdict.evidence:
            print_text(f"\n{verdict.check} failed for {name}:\n{verdict.evidence}")
    return int(any(verdict.evidence for verdict in verdicts))
