"""Choose among what a store holds, from its own rows and with no plugin."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa

from netspace.common.errors import InputError, require, unknown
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
from netspace.store.results import Group, Selection, StoredSeries
from netspace.store.statements import Row, select_in
from netspace.store.variants import stored_distances, stored_points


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
        if (seed is None or matches(row.seed, seed)) and design in (None, row.design):
            group = Group(points[row.point_id], row.design, row.block, [])
            series = StoredSeries(row.id, row.seed, np.full(len(chosen), (row.last or 0) + 1))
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
