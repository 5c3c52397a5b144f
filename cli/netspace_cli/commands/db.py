"""`netspace db`"""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli.commands.results import Filters
from netspace_cli.printing import notice, print_rows, print_table, print_text, size_text

app = typer.Typer(help="Look after a store.", rich_markup_mode=None)

Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask.")]


@app.command()
def status(
    db: options.Db = "",
    format: Annotated[Literal["table", "json"], Option(help="The form of the output.")] = "table",
) -> None:
    """What is stored, how big it is, and who ran what, when, with which versions.

    For example: netspace db status --db lab.db
    """
    with ns.Store(db) as store:
        found, name = store.status(), store.name
    parts = "tables", "ensembles", "distances", "datasets", "runs"
    tables = {part: getattr(found, part) for part in parts}
    if format == "json":
        texts = {
            part: table.to_json(orient="records", date_format="iso")
            for part, table in tables.items()
        }
        records = {key: json.loads(text) for key, text in texts.items()}
        print_text(json.dumps({"store": name, "bytes": found.bytes, **records}, indent=1))
        return
    print_text(f"{name}: {size_text(found.bytes)}")
    for table in tables.values():
        if len(table):
            print_text()
            print_table(table)


@app.command()
def upgrade(db: options.Db = "") -> None:
    """Bring a store's schema up to date, or create it.

    For example: netspace db upgrade --db lab.db
    """
    before, after = ns.Store.upgrade(db)
    done = "created at" if before is None else "already at" if before == after else "upgraded to"
    notice(f"{db}: {done} schema {after}")


@app.command()
def merge(
    source: Annotated[str, Argument(help="The store to copy from. It is not changed.")],
    db: options.Db = "",
) -> int:
    """Add what another store has to this one. Exits 1 if they disagree.

    For example: netspace db merge laptop.db --db lab.db
    """
    with ns.Store(source) as other, ns.Store(db, create=True) as store:
        report = store.merge(other)
    print_rows(["table", "added"], list(report.added.items()), [False, True])
    for what, count in report.disagreements.items():
        notice(f"disagreement ({count:,}): {what}; {store.name} keeps its own")
    return int(bool(report.disagreements))


@app.command()
@options.with_groups
def export(
    path: Annotated[
        Path, Argument(help="A .csv or .parquet file.", rich_help_panel=options.OUTPUT)
    ],
    *,
    filters: Filters,
) -> None:
    """Write every stored result to one file, or those that match as in `results`.

    For example: netspace db export results.csv
    """
    source, keywords = filters.arguments()
    with ns.Store(filters.db) as store:
        notice(f"wrote {store.export(path, source, **keywords):,} results to {path}")


@app.command()
def prune(
    distance: Annotated[
        list[str] | None,
        Option("-d", "--distance", metavar="NAME", help="Remove this distance's results."),
    ] = None,
    descriptors: Annotated[
        bool, Option("--descriptors", help="Remove cached descriptors, which can be recomputed.")
    ] = False,
    ensemble: Annotated[
        str | None, Option(metavar="NAME", help="Remove this ensemble's samples and their results.")
    ] = None,
    outdated: Annotated[
        bool,
        Option("--outdated", help="Spare each latest variant. Alone, it takes every distance."),
    ] = False,
    everyone: Annotated[
        bool, Option("--everyone", help="Remove results from everyone's runs, not only one's own.")
    ] = False,
    yes: Yes = False,
    db: options.Db = "",
) -> int:
    """Remove cached descriptors, a distance's results or an ensemble's samples, after asking.

    For example: netspace db prune --descriptors
    """
    with ns.Store(db) as store:
        pruning = store.prune(
            distance,
            descriptors=descriptors,
            ensemble=ensemble,
            outdated=outdated,
            everyone=everyone,
        )
        if not pruning.removes:
            spared_others = (distance or outdated) and not everyone
            advice = "; others' results need --everyone" if spared_others else ""
            notice(f"nothing to remove{advice}")
            return 0
        print_rows(["to remove", "rows"], list(pruning.removes.items()), [False, True])
        if not (yes or confirmed(f"Remove these from {store.name}?")):
            notice("nothing was removed")
            return 1
        pruning.apply()
    notice(f"removed {sum(pruning.removes.values()):,} rows")
    return 0


def confirmed(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
