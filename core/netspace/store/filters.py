"""Choose among what a store holds, from its own rows and with no plugin."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa

from netspace.common.errors import InputError, require, unknown
from netspace.common.keys import key_of
from netspace.common.notation import (
    as_lists,
    depth_of,
    rounded,
    spell,
    split_names,
    split_options,
    spread,
)
from netspace.store import schema
from netspace.store.database import Database
from netspace.store.records import Row, select_in
from netspace.store.results import Group, Selection, StoredSeries


def select(
    database: Database,
    ensemble: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    distances: str | Iterable[str] | None = None,
    seed: Any = None,
    runs: Sequence[int] | None = None,
    design: str | None = None,
) -> Selection:
    """Everything that matches. A name that the store has never seen is refused."""
    chosen = matching_distances(database, distances)
    points = {point["id"]: point for point in matching_points(database, ensemble, parameters or {})}
    groups: dict[tuple[int, str], Group] = {}
    for row in _series(database, points):
        is_wanted = (seed is None or matches(row.seed, seed)) and design in (None, row.design)
        if is_wanted and row.last is not None:
            group = Group(points[row.point_id], row.design, row.block, [])
            series = StoredSeries(row.id, row.seed, np.full(len(chosen), row.last + 1))
            groups.setdefault((row.point_id, row.design), group).series.append(series)
    ordered = sorted(groups.values(), key=lambda group: (_order(group.point), group.design))
    return Selection(database, ordered if chosen else [], chosen, runs)


def matching_runs(database: Database, run: int | None, author: str | None) -> list[int] | None:
    """The ids of the runs with this number and by this author, or None for every run."""
    if run is None and author is None:
        return None
    authors = dict(database.rows(sa.select(schema.runs.c.id, schema.runs.c.author)))
    require(
        run is None or run in authors, f"there is no run {run}: `netspace db status` lists them"
    )
    if author is not None and author not in authors.values():
        raise unknown("author", author, sorted(set(authors.values())))
    return [
        each for each, name in authors.items() if run in (None, each) and author in (None, name)
    ]


def _series(database: Database, points: Iterable[int]) -> list[Any]:
    series, pairings = schema.series, schema.pairings
    last = sa.select(sa.func.max(pairings.c.number)).where(pairings.c.series_id == series.c.id)
    query = sa.select(series, last.scalar_subquery().label("last")).order_by(series.c.seed)
    return database.read(lambda connection: select_in(connection, query, series.c.point_id, points))


def _order(point: Row) -> tuple[Any, ...]:
    values = [
        (0, value, "") if isinstance(value, int | float) else (1, 0, str(value))
        for value in point["parameters"].values()
    ]
    return point["ensemble"], point["version"], point["source"] or "", values


def matching_points(
    database: Database, ensemble: str | None, parameters: Mapping[str, Any]
) -> list[Row]:
    points = stored_points(database)
    if ensemble is not None:
        names = {point["ensemble"] for point in points}
        points = [point for point in points if point["ensemble"].lower() == ensemble.lower()]
        if not points:
            raise unknown("stored ensemble", ensemble, sorted(names))
    known = sorted({name for point in points for name in point["parameters"]})
    for name, wanted in parameters.items():
        if name not in known:
            raise unknown("stored parameter", name, known)
        having = (point for point in points if name in point["parameters"])
        points = [point for point in having if matches(point["parameters"][name], wanted)]
    return points


def matching_distances(database: Database, wanted: str | Iterable[str] | None) -> list[Row]:
    """A name or label takes every stored variant of a distance, and options narrow that."""
    stored = stored_distances(database)
    stored.sort(key=lambda row: (row["paper"] or 1000, row["label"], row["version"], row["key"]))
    texts = [wanted] if isinstance(wanted, str) else list(wanted or ["all"])
    chosen = {}
    for text in (each for given in texts for each in split_names(given)):
        name, options = split_options(text)
        named = [row for row in stored if name.lower() in map(str.lower, _names(row))]
        if not named and name.lower() not in ("all", "paper"):
            raise unknown("stored distance", name, [each for row in stored for each in _names(row)])
        for row in named:
            if all(matches(row["options"].get(option), value) for option, value in options.items()):
                chosen[row["id"]] = row
    return list(chosen.values())


def _names(distance: Row) -> list[str]:
    label, _, options = distance["label"].partition(":")
    in_paper = distance["paper"] and not options
    return [distance["name"], label, "all", *(["paper"] if in_paper else [])]


def matches(value: Any, wanted: Any) -> bool:
    """Whether a value is among those wanted, or within `LOW..HIGH` or a slice, ends included."""
    if isinstance(wanted, str) and ".." in wanted:
        wanted = slice(*(end or None for end in wanted.split("..", 1)))
    if not isinstance(value, int | float) or isinstance(value, bool):
        value = as_lists(value)
        items = spread(wanted, depth=depth_of(value))
        return spell(value).lower() in (spell(item).lower() for item in items)
    if isinstance(wanted, slice):
        low, high = (value if end is None else number(end) for end in (wanted.start, wanted.stop))
        return low <= value <= high
    return value in map(number, spread(wanted, whole=isinstance(value, int)))


def number(given: Any) -> float:
    """A number as the store holds it."""
    try:
        return int(given) if str(given).isdecimal() else rounded(float(given))
    except (TypeError, ValueError):
        raise InputError(f"{given!r} is not a number, a list or a range like 0.1..0.5") from None


def ensemble_key(point: Row) -> str:
    """What the points of one variant of an ensemble have in common."""
    return key_of(point["ensemble"], point["version"], point["source"])


def stored_distances(database: Database) -> list[Row]:
    """The rows of `distances`, each with `latest`. Other options make another distance."""
    table = database.readable(schema.distances)
    rows = [row._asdict() for row in database.rows(sa.select(table).where(~table.c.transient))]

    def plugin(row: Row) -> Hashable:
        return row["name"], row["label"], bool(row["options"].get("approximate"))

    return _mark_latest(database, rows, plugin, variant=lambda row: row["key"])


def stored_points(database: Database) -> list[Row]:
    """The rows of `points`, each with `latest`."""
    rows = [row._asdict() for row in database.rows(sa.select(schema.points))]
    return _mark_latest(database, rows, plugin=lambda row: row["ensemble"], variant=ensemble_key)


def _mark_latest(
    database: Database,
    rows: list[Row],
    plugin: Callable[[Row], Hashable],
    variant: Callable[[Row], str],
) -> list[Row]:
    """The rows with `latest`: whether theirs is their plugin's highest version, run most recently.

    Each edit of a plugin is stored apart, as a variant. Undoing one makes the earlier the latest.
    """
    uses, runs = database.readable(schema.uses), schema.runs
    query = sa.select(uses.c.key, sa.func.max(runs.c.started)).group_by(uses.c.key)
    last_run = dict(database.rows(query.join_from(uses, runs, runs.c.id == uses.c.run_id)))
    keys = {row["id"]: variant(row) for row in rows}

    def recency(row: Row) -> tuple[Any, ...]:
        started = last_run.get(keys[row["id"]])  # the first schema recorded no uses
        return row["version"], started is not None, started or 0, row["id"]

    latest = {plugin(row): keys[row["id"]] for row in sorted(rows, key=recency)}
    return [row | {"latest": latest[plugin(row)] == keys[row["id"]]} for row in rows]
