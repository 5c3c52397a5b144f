"""`netspace datasets`"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli.commands.db import Yes, confirmed
from netspace_cli.commands.matrix import with_names
from netspace_cli.data import Data, Sources, Where
from netspace_cli.printing import notice, print_table
from netspace_cli.reading import Reading

app = typer.Typer(help="Keep your own networks in the store, as @NAME.", rich_markup_mode=None)

Name = Annotated[str, Argument(help="The dataset's name.")]


@app.command()
@options.with_groups
def add(
    name: Name,
    sources: Sources,
    *,
    data: Data,
    note: Annotated[str | None, Option(help="Your own words about the dataset.")] = None,
    db: options.Db = "",
    reading: Reading,
    plugin: options.Plugins = None,
) -> None:
    """Store networks and a table about them under a name. It never replaces another dataset.

    For example: netspace datasets add mice scans/ --table participants.csv
    """
    dataset = data.load(sources, reading, db)
    with ns.Store(db, create=True) as store:
        is_new = store.add_dataset(name, dataset, note=note)
        done = "added to" if is_new else "unchanged, as it is already in"
        notice(f"@{name.removeprefix('@')}: {len(dataset):,} graphs, {done} {store.name}")


@app.command("list")
def list_datasets(db: options.Db = "", format: options.Output = "table") -> None:
    """The stored datasets, and who added them, when and from where.

    For example: netspace datasets list --db lab.db
    """
    with ns.Store(db) as store:
        table = store.datasets()
    print_table(table, format)
    if table.empty:
        notice("there are no datasets yet: `netspace datasets add` stores one")


@app.command()
def show(
    name: Name, where: Where = None, db: options.Db = "", format: options.Output = "table"
) -> None:
    """A dataset's table, with a row for each graph.

    For example: netspace datasets show mice --where sex=female
    """
    print_table(with_names(_stored(name, where, db).table, "graph"), format)


@app.command()
def export(
    name: Name,
    folder: Annotated[Path, Argument(help="A new or empty folder.")],
    where: Where = None,
    db: options.Db = "",
) -> None:
    """Write a dataset's graphs as GraphML files, and its table as CSV.

    For example: netspace datasets export mice copy/
    """
    dataset = _stored(name, where, db)
    ns.save_dataset(dataset, folder)
    notice(f"wrote {len(dataset):,} graphs to {folder / 'graphs'}, and {folder / 'table.csv'}")


@app.command()
def remove(
    name: Name,
    everyone: Annotated[
        bool, Option("--everyone", help="Even if someone else added it or has used it.")
    ] = False,
    yes: Yes = False,
    db: options.Db = "",
) -> int:
    """Remove a dataset's name and table, after asking. Its graphs' results stay.

    For example: netspace datasets remove mice
    """
    with ns.Store(db) as store:
        if not (yes or confirmed(f"Remove {store.dataset(name).source!r} from {store.name}?")):
            notice("nothing was removed")
            return 1
        store.remove_dataset(name, everyone=everyone)
    notice(f"removed @{name.removeprefix('@')}")
    return 0


def _stored(name: str, where: list[str] | None, db: str) -> "ns.Dataset":
    with ns.Store(db) as store:
        dataset = store.dataset(name)
    return dataset.where(*where) if where else dataset
