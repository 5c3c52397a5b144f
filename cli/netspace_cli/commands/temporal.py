"""`netspace temporal`"""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli import reading as groups
from netspace_cli.commands.matrix import distance_option, only_one, with_names
from netspace_cli.data import Data, store_for
from netspace_cli.printing import notice, print_table


@dataclass(frozen=True)
class Reading(groups.ContactReading, groups.Reading):
    """The options for contact lists and those for ready snapshots, which have some in common."""

    def of(self, group: type[Any]) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(group)}

    def refuse_all_but(self, names: list[str], reason: str) -> None:
        for field in fields(self):
            unused = field.name in names or getattr(self, field.name) == field.default
            ns.require(unused, f"`{field.name}=` {reason}")


@options.with_groups
def temporal(
    paths: Annotated[
        list[str],
        Argument(
            metavar="DATA...",
            help="Contact lists, or folders or archives of them. With --snapshots, networks or "
            "@NAME.",
        ),
    ],
    *,
    window: Annotated[
        str | None,
        Option(
            metavar="LENGTH",
            help="Such as 20s, 1h or 7d; the calendar's day, week, month or year; or a number.",
        ),
    ] = None,
    snapshots: Annotated[
        bool, Option("--snapshots", help="Take each network as a snapshot, in natural order.")
    ] = False,
    start: Annotated[
        str | None, Option(metavar="TIME", help="Begin at this date, time or snapshot.")
    ] = None,
    end: Annotated[
        str | None,
        Option(metavar="TIME", help="Stop before this date or time, or at this snapshot."),
    ] = None,
    distance: Annotated[
        list[str] | None, distance_option("SGD for the period, and JAC for changes")
    ] = None,
    approximate: options.Approximate = False,
    counts: Annotated[
        bool, Option("--counts", help="Weight edges by their number of contacts.")
    ] = False,
    neighbours: Annotated[int, Option(help="Nearest snapshots to take for each.")] = 5,
    permutations: Annotated[int, Option(help="Random orders to test the period against.")] = 999,
    seed: options.Seed = 0,
    plot: options.Plot = None,
    changes: Annotated[
        Path | None, options.file_option("--changes", "Save the changes and outliers as CSV.")
    ] = None,
    matrix: Annotated[
        Path | None, options.file_option("--matrix", "Save the snapshots' distances as CSV.")
    ] = None,
    sizes: Annotated[
        Path | None, options.file_option("--sizes", "Save each window's start and size as CSV.")
    ] = None,
    data: Data,
    db: options.OptionalDb = None,
    format: options.Output = "table",
    reading: Reading,
    running: options.Running,
) -> int:
    """Find the period and the changes of a network in time.

    For example: netspace temporal contacts.dat --window 1h --plot period.png
    netspace temporal years/ --snapshots --changes changes.csv
    """
    chosen = only_one(running.distances(distance, approximate)) if distance else None
    ns.require(snapshots != (window is not None), "give either --window LENGTH or --snapshots")
    db = store_for(db, *paths) if snapshots else db
    if snapshots:
        source = _snapshots(paths, reading, data, db)
    else:
        source = _contacts(paths, reading, data, counts)
    for_defaults: dict[str, Any] = {"approximate": approximate, "max_nodes": running.max_nodes}
    with running.runner(db):
        found = ns.temporal(
            source,
            window,
            chosen,
            time=reading.time,
            start=start,
            end=end,
            directed=bool(reading.directed) and not snapshots,
            counts=counts,
            neighbours=neighbours,
            permutations=permutations,
            seed=seed,
            **({} if chosen else for_defaults),
        )
    for path, table in ((matrix, found.matrix), (sizes, found.windows)):
        if path:
            ns.save_table(with_names(table, "window"), path)
            notice(f"wrote {path}")
    if changes:
        ns.save_table(found.changes, changes)
        notice(f"wrote {changes}")
    if plot:
        found.plot(plot)
        notice(f"wrote {plot}")
    print_table(found.lags, format)
    for line in (*found.changes_text.split("\n"), found.period_text):  # last, for a terminal
        notice(line)
    return int(any(table.attrs["failed"] for table in (found.matrix, found.change_matrix)))


def _snapshots(paths: list[str], reading: Reading, data: Data, db: str | None) -> "ns.Dataset":
    keywords = reading.of(groups.Reading)
    reading.refuse_all_but([*keywords, "time"], "is for contact lists, not for --snapshots")
    return data.load(paths, groups.Reading(**keywords), db)


def _contacts(paths: list[str], reading: Reading, data: Data, counts: bool) -> Any:
    ns.require(not (counts and reading.weight), "give --counts or --weight, not both")
    keywords = reading.of(groups.ContactReading)
    keywords |= {"weight": reading.weight, "unweighted": reading.unweighted or counts}
    reading.refuse_all_but([*keywords, "directed"], "needs --snapshots")
    ns.require(data == Data(), "--table, --on and --where need --snapshots")
    return ns.read_contacts(paths, **keywords)
