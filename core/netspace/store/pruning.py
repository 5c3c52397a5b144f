"""The removal of what is no longer wanted."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from netspace.common.arrays import batches
from netspace.common.errors import require
from netspace.store import schema
from netspace.store.database import Database
from netspace.store.filters import matching_distances, matching_points
from netspace.store.records import current_user
from netspace.store.schema import descriptors, distances, pairings, points, probes, results, runs

_KEY_LENGTH = 32
_PROBED = sa.func.substr(probes.c.key, 1, _KEY_LENGTH)
"""The key of the distance, descriptor or point that a probe guards. A suffix may follow it."""
_IDS_A_STATEMENT = 5_000


@dataclass(frozen=True)
class Pruning:
    """A removal that has not happened yet."""

    database: Database
    removes: dict[str, int] = field(default_factory=Counter)
    """How many rows of each sort would go."""
    deletions: list[sa.Delete] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Pruning that would remove {dict(self.removes)}>"

    def apply(self) -> None:
        """Remove it all, in one transaction."""
        self.database.write(lambda connection: [*map(connection.execute, self.deletions)])
        if not self.database.is_postgres:  # Postgres reuses the space, and vacuums by itself
            self.database.outside_transaction("VACUUM")


def plan_pruning(
    database: Database,
    wanted: str | Iterable[str] | None,
    *,
    of_descriptors: bool,
    ensemble: str | None,
    outdated: bool,
    everyone: bool,
) -> Pruning:
    require(
        wanted or of_descriptors or ensemble or outdated,
        "say what to prune: `descriptors=True`, `distances=`, `ensemble=` or `outdated=True`",
    )
    require(not (wanted and ensemble), "prune a distance or an ensemble, not both at once")
    plan = Pruning(database)
    # Only runs that exist now, so that nothing goes that the plan did not mention.
    last_run = database.rows(sa.select(sa.func.max(runs.c.id)))[0][0] or 0
    own_runs = sa.select(runs.c.id).where(runs.c.id <= last_run)
    if not everyone:
        own_runs = own_runs.where(runs.c.author == current_user())
    is_own = results.c.run_id.in_(own_runs)
    if of_descriptors:
        query: Any = sa.select(descriptors.c.name, sa.func.count()).group_by(descriptors.c.name)
        for name, rows in sorted(database.rows(query)):
            plan.removes[f"cached {name}"] += rows
        plan.deletions.append(sa.delete(descriptors))
    if ensemble:
        chosen = matching_points(database, ensemble, {})
        ids = [point["id"] for point in chosen if not (outdated and point["latest"])]
        for batch in batches(ids, _IDS_A_STATEMENT):
            _plan_points(plan, batch, is_own)
    elif wanted or outdated:
        chosen = matching_distances(database, wanted)
        ids = [distance["id"] for distance in chosen if not (outdated and distance["latest"])]
        _plan_distances(plan, ids, is_own)
    _plan_descriptor_probes(plan, of_descriptors)
    return plan


def _plan_results(plan: Pruning, doomed: sa.ColumnElement[bool]) -> None:
    by = distances.c.label, runs.c.author
    query = sa.select(*by, sa.func.count()).select_from(results.join(distances).join(runs))
    for label, author, rows in sorted(plan.database.rows(query.where(doomed).group_by(*by))):
        plan.removes[f"{label} results by {author}"] += rows
    plan.deletions.append(sa.delete(results).where(doomed))


def _plan_rows(
    plan: Pruning, what: str, table: sa.Table, doomed: Any, counted: Any | None = None
) -> None:
    """`counted` finds the doomed rows as things stand, before the plan's earlier deletions."""
    query = sa.select(sa.func.count()).select_from(table)
    if rows := plan.database.rows(query.where(doomed if counted is None else counted))[0][0]:
        plan.removes[what] += rows
    plan.deletions.append(sa.delete(table).where(doomed))


def _plan_distances(plan: Pruning, ids: list[int], is_own: sa.ColumnElement[bool]) -> None:
    _plan_results(plan, results.c.distance_id.in_(ids) & is_own)

    def guards_none_of(kept: Any) -> Any:
        used = sa.select(results.c.distance_id).where(kept).distinct()
        unused = distances.c.id.in_(ids) & distances.c.id.not_in(used)
        return _PROBED.in_(sa.select(distances.c.key).where(unused))

    # With no result left to protect, a probe would only refuse the edited plugin.
    _plan_rows(plan, "tripwires", probes, guards_none_of(sa.true()), guards_none_of(~is_own))


def _plan_descriptor_probes(plan: Pruning, of_descriptors: bool) -> None:
    cached = sa.select(sa.func.substr(descriptors.c.key, 1, _KEY_LENGTH))
    is_descriptor = _PROBED.not_in(sa.select(distances.c.key)) & ~probes.c.key.contains(":numpy-")
    is_descriptor &= _PROBED.not_in(sa.select(points.c.key))
    unused = is_descriptor & _PROBED.not_in(cached)
    _plan_rows(plan, "tripwires", probes, unused, is_descriptor if of_descriptors else unused)


def _plan_points(plan: Pruning, ids: list[int], is_own: sa.ColumnElement[bool]) -> None:
    """Everything that was drawn from these points. Their graphs stay, as others may share them."""
    series, samples = schema.series, schema.samples
    in_series = pairings.c.series_id.in_(sa.select(series.c.id).where(series.c.point_id.in_(ids)))
    paired = results.c.pair.in_(sa.select(pairings.c.pair).where(in_series))
    others = sa.select(runs.c.author).join(results).where(paired, ~is_own).distinct()
    authors = sorted(row.author for row in plan.database.rows(others))
    require(not authors, f"{', '.join(authors)} used these samples: that needs `everyone=True`")
    shared = results.c.pair.in_(sa.select(pairings.c.pair).where(~in_series))
    named = results.c.run_id.in_(sa.select(plan.database.readable(schema.inputs).c.run_id))
    _plan_results(plan, paired & is_own & ~shared & ~named)
    _plan_rows(plan, "pairings", pairings, in_series)
    _plan_rows(plan, "series", series, series.c.point_id.in_(ids))
    _plan_rows(plan, "samples", samples, samples.c.point_id.in_(ids))
    keys = sa.select(points.c.key).where(points.c.id.in_(ids))
    _plan_rows(plan, "tripwires", probes, _PROBED.in_(keys))
    _plan_rows(plan, "points", points, points.c.id.in_(ids))
