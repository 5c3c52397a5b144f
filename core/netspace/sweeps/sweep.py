"""The within-ensemble distance over a grid of parameters."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from netspace.evaluation.limits import limit_note
from netspace.plugins.parts import Ensemble
from netspace.plugins.selection import Distances
from netspace.progress import progress_bar
from netspace.running.session import Session, open_session, point_row
from netspace.store import schema
from netspace.store.tables import Group, Selection, Series
from netspace.sweeps.filling import Filler, Stop
from netspace.sweeps.plan import Plan
from netspace.sweeps.precision import pairs_needed, report_shortfall
from netspace.workers.pool import Pool

log = logging.getLogger("netspace")


def sweep(
    ensemble: str | Ensemble,
    /,
    *,
    pairs: int | None = None,
    seed: int = 0,
    distances: Distances = None,
    db: Any = None,
    design: str | None = None,
    precision: float | None = None,
    approximate: bool = False,
    jobs: int | None = None,
    executor: Any = None,
    max_nodes: int | None = None,
    progress: bool = False,
    raw: bool = False,
    **parameters: Any,
) -> pd.DataFrame:
    """The mean distance between samples of an ensemble, at each point of a grid.

    Each parameter is a value, a list, or a range such as `"log:1e-4:1:9"`. The result has a row for
    each point and distance, or with `raw` for each pair too. Its `attrs["reuse"]` counts what was
    computed and what `db` already had.

    `pairs` is 100 by default. With `precision`, each distance gets the pairs that it needs for that
    relative standard error, up to `pairs` (10,000 by default). `design="pooled"` takes all ten
    pairs in each block of five graphs, and its defaults are 600 and 60,000.

    >>> sweep("gnp", n=20, p=[0, 1], pairs=3, distances="HAM", jobs=0)[["p", "mean", "pairs"]]
         p  mean  pairs
    0  0.0   0.0      3
    1  1.0   0.0      3
    """
    plan = Plan.of(
        ensemble, parameters, pairs=pairs, seed=seed, distances=distances, design=design,
        precision=precision, approximate=approximate, max_nodes=max_nodes,
    )  # fmt: skip
    summary, each_pair = run_plan(plan, db, Pool(jobs, executor), progress=progress, raw=raw)
    return summary if each_pair is None else each_pair


def run_plan(
    plan: Plan, db: Any, pool: Pool, *, progress: bool = False, raw: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """A sweep's summary, and on request its raw results."""
    if db is not None and not plan.points[0].stable:
        log.warning(f"{plan.points[0].ensemble.name} has no stable identity, so nothing is stored")
        db = None
    pool.reserve(plan.memory_per_worker)
    with pool, open_session(db, plan.command, plan.evaluator, pool) as session:
        stops = _stops(plan, session)
        filler = Filler(session, plan)

        def fill(title: str) -> Selection:
            total = sum(int(stop.counts.max()) - stop.filled for stop in stops)
            with progress_bar(title, total, progress) as advance:
                pool.drive(filler.jobs(stops, advance))
            return _selection(plan, session, stops)

        name = plan.points[0].ensemble.name
        selection = fill(f"{name}, pilot" if plan.precision else name)
        if plan.precision:
            counts = pairs_needed(plan, plan.precision, selection.summary())
            for stop, its_counts in zip(stops, counts.reshape(len(stops), -1), strict=True):
                stop.counts = its_counts
            selection = fill(name)
        summary = _with_missing(selection.summary(), stops)
        outcomes = int(summary[["pairs", "undefined", "failed"]].to_numpy().sum())
        summary.attrs["reuse"] = session.report(outcomes)
        _report_gaps(plan, summary)
        each_pair = selection.raw() if raw else None
    if each_pair is not None:
        each_pair.attrs = summary.attrs
    return summary, each_pair


def _stops(plan: Plan, session: Session) -> list[Stop]:
    point_ids = session.register_points(plan.points)
    design = {"seed": plan.seed, "design": plan.design.name, "block": plan.design.block}
    rows = [
        {"key": plan.series_key(point), "point_id": point_id, **design}
        for point, point_id in zip(plan.points, point_ids, strict=True)
    ]
    ids = zip(plan.points, point_ids, session.ledger.register(schema.series, rows), strict=True)
    return [Stop(*its, np.full(len(session.distances), plan.first_pairs)) for its in ids]


def _selection(plan: Plan, session: Session, stops: Sequence[Stop]) -> Selection:
    """Exactly this sweep's pairs, whatever else is stored."""
    groups = [
        Group(
            point_row(stop.point),
            plan.design.name,
            plan.design.block,
            [Series(stop.series_id, plan.seed, stop.counts)],
        )
        for stop in stops
    ]
    return Selection(session.ledger.database, groups, session.distances)


def _with_missing(summary: pd.DataFrame, stops: Sequence[Stop]) -> pd.DataFrame:
    """Count the pairs that the store has no row for: those not sampled, and those too large."""
    unsampled = [(np.array(it.unsampled)[:, None] < it.counts).sum(axis=0) for it in stops]
    summary["failed"] += np.concatenate(unsampled)
    wanted = np.concatenate([stop.counts for stop in stops])
    summary["too_large"] = wanted - summary[["pairs", "undefined", "failed"]].sum(axis=1)
    return summary


def _report_gaps(plan: Plan, summary: pd.DataFrame) -> None:
    plan.evaluator.report_failures()
    if plan.precision:
        report_shortfall(plan, plan.precision, summary)
    past = set(summary["distance"][summary["too_large"] > 0])
    for measure, limit in zip(plan.evaluator.measures, plan.evaluator.limits, strict=True):
        if measure.label in past:
            log.warning(f"{measure.label} was too large: {limit_note(measure, limit)}")
