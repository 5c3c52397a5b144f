"""The paper's Table III, or the scores on four practical tasks, computed for any distance."""

from __future__ import annotations

import math
import os
import time
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import netspace as ns
from netspace.common.docstrings import shared_parameters
from netspace.reports.pages import PAGE_FORMATS, write_page
from netspace.studies.files import Source, Table, preset
from netspace.studies.rules import Curve, judge, windows
from netspace.studies.study import Study
from netspace.studies.tasks import Tasks

_COLUMNS = ["distance", "ensemble", "property", "verdict", "trend", "evidence", "failed"]
_TIMED_PAIRS = 3


@shared_parameters
def scorecard(
    distances: ns.Distances = None,
    *,
    tasks: bool = False,
    full: bool = False,
    pairs: int | None = None,
    seed: int = 0,
    db: ns.StoreLike | None = None,
    html: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    executor: ns.ExecutorLike | None = None,
    max_nodes: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Find which of 15 properties of the paper's ensembles each distance shows, and its cost.

    The sweeps are those of ``Study.read(1)`` to ``Study.read(6)``, so one store serves both.

    Parameters
    ----------
    $distances
    tasks : bool, default False
        Instead of the properties, score four jobs: telling model `families` apart, tracking
        `rewiring`, noticing a planted `change`, and staying small across `size`.
    full : bool, default False
        Run at the paper's scale instead of the quick preset, or repeat the tasks 20 times, not 5.
    pairs : int, optional
        The pairs at each point, in place of each study's own, or the repeats of the tasks.
    $seed $db
    html : str or path, optional
        A page to write, with the curve behind each verdict.
    $jobs $executor $max_nodes $progress

    Returns
    -------
    DataFrame
        A row for each `distance`, `ensemble` and `property`. Its `verdict` is "yes", "weak", "no"
        or "not enough data", beside any `trend`, the `evidence`, the pairs that `failed` and the
        `seconds_per_pair`.

        With `tasks`, a row for each `distance` and `task`. Its `score` is at best 1, and is NaN
        where the distance cannot do the task. Beside it are the score by `chance`, the `pairs`
        with a value, those `undefined` and `failed`, and a `note`.

    See Also
    --------
    Scorecard : Check a scorecard and estimate its cost without running it.
    """
    card = Scorecard.of(
        distances, tasks=tasks, full=full, pairs=pairs, seed=seed, max_nodes=max_nodes
    )
    return card.run(db=db, html=html, jobs=jobs, executor=executor, progress=progress)


@dataclass(frozen=True)
class Scorecard:
    """What a scorecard would compute. Make one with `Scorecard.of`.

    Attributes
    ----------
    distances : list of BoundDistance
        The distances to score.
    studies : dict of int to Study
        The sweeps behind the verdicts, by the number of their figure.
    full : bool
        Whether they are at the paper's scale.
    tasks : Tasks or None
        The tasks to score in place of the studies.

    Examples
    --------
    >>> list(ns.Scorecard.of("POR").studies)
    [1, 2, 3, 4, 5, 6]
    """

    distances: list[ns.BoundDistance]
    studies: dict[int, Study]
    full: bool
    tasks: Tasks | None = None

    def __repr__(self) -> str:
        return f"<Scorecard of {', '.join(distance.label for distance in self.distances)}>"

    @classmethod
    def of(
        cls,
        distances: ns.Distances = None,
        *,
        tasks: bool = False,
        full: bool = False,
        pairs: int | None = None,
        seed: int = 0,
        max_nodes: int | None = None,
    ) -> Scorecard:
        """Plan a scorecard. This refuses bad input, and starts no work.

        Parameters
        ----------
        distances, tasks, full, pairs, seed, max_nodes
            As in `scorecard`.

        Returns
        -------
        Scorecard
        """
        chosen = ns.resolve_distances(distances, max_nodes=max_nodes)
        if tasks:
            return cls(chosen, {}, full, Tasks.of(full, pairs, seed))
        studies = {}
        for figure in sorted({question["figure"] for question in properties(full)}):
            study = Study.read(figure, full=full, distances=chosen, pairs=pairs, seed=seed)
            # No rule reads an overlay, and measuring one takes time.
            parts = [replace(part, overlays=[]) for part in study.parts]
            studies[figure] = replace(study, parts=parts)
        return cls(chosen, studies, full)

    def estimate(self) -> pd.DataFrame:
        """Say what the enclosing `Runner`'s store has, and what the rest would cost.

        Returns
        -------
        DataFrame
            For each point, the results `stored` and `missing`, and the `seconds` to come.
        """
        ns.require(not self.tasks, "the tasks have no estimate: most distances take seconds")
        return pd.concat([study.estimate() for study in self.studies.values()])

    @staticmethod
    def overview(table: pd.DataFrame) -> pd.DataFrame:
        """Lay out a scorecard as the paper does.

        Parameters
        ----------
        table : DataFrame
            What `scorecard` or `run` returned.

        Returns
        -------
        DataFrame
            A row for each property and a column for each distance. A lone one has its evidence.
            For tasks, a row for each distance and a column for each task, above the chance scores.
            A lone distance has a row for each task, with its note.
        """
        if "task" in table:
            return _task_overview(table)
        by_distance = [rows for _, rows in table.groupby("distance", sort=False)]
        first = by_distance[0]
        # Not a dictionary, since a distance may have the name of another column.
        names = ["ensemble", "property"]
        columns = [[*first["ensemble"], ""], [*first["property"], "Milliseconds a pair"]]
        for rows in by_distance:
            verdicts = map(_in_words, rows["verdict"], rows["trend"])
            names.append(rows["distance"].iloc[0])
            columns.append([*verdicts, _milliseconds(rows["seconds_per_pair"].iloc[0])])
        if len(by_distance) == 1:
            names.append("evidence")
            columns.append([*first["evidence"], f"on {table.attrs['timed_on']}"])
        return pd.DataFrame(zip(*columns, strict=True), columns=names)

    @shared_parameters
    def run(
        self,
        *,
        html: str | os.PathLike[str] | None = None,
        db: ns.StoreLike | None = None,
        jobs: int | None = None,
        executor: ns.ExecutorLike | None = None,
        progress: bool = False,
    ) -> pd.DataFrame:
        """Run the sweeps, judge their curves and time each distance, or else run the tasks.

        Parameters
        ----------
        html : str or path, optional
            A page to write, with the curve behind each verdict.
        $db $jobs $executor $progress

        Returns
        -------
        DataFrame
            The table that `scorecard` returns.
        """
        if html is not None:
            ns.check_output(Path(html), PAGE_FORMATS)
        if self.tasks:
            with ns.Runner.join(db, jobs, executor, progress) as runner:
                scores = self.tasks.run(runner, self.distances)
            if html is not None:
                rows = [row.to_dict("records") for _, row in scores.groupby("distance", sort=False)]
                write_page(Path(html), "tasks.html", rows=rows)
            return scores
        parameters = preset(Source.built_in("scorecard").parse()["cost"], self.full)
        ensemble = parameters.pop("ensemble")
        timed_on = " ".join([ensemble, *(f"{name}={value}" for name, value in parameters.items())])
        with ns.Runner.join(db, jobs, executor, progress) as runner:
            summaries = {figure: study.run() for figure, study in self.studies.items()}
            seconds = {}
            for distance in self.distances:  # one at a time, so that none competes for a core
                (best,) = runner.map(partial(_best_time, ensemble, parameters), [distance])
                seconds[distance.label] = math.nan if best is None else best
        questions = properties(self.full)
        cells = [
            self._cell(label, question, summaries[question["figure"]])
            for label in seconds
            for question in questions
        ]
        if html is not None:
            _write_page(Path(html), cells, seconds, timed_on)
        table = pd.DataFrame(cells, columns=_COLUMNS)
        table["seconds_per_pair"] = table["distance"].map(seconds)
        table.attrs["timed_on"] = timed_on
        return table

    def _cell(self, label: str, question: Table, summary: pd.DataFrame) -> dict[str, Any]:
        """What one distance shows of one property: a row of the table, and what the page draws."""
        from netspace.plots.sweeps import fixed_settings

        study, ensemble = self.studies[question["figure"]], question["ensemble"]
        plan = next(part.plan for part in study.parts if part.plan.ensemble.name == ensemble)
        rows = summary[(summary["ensemble"] == ensemble) & (summary["distance"] == label)]
        curve = Curve.of(rows, study.axis, plan.design.block)
        finding = judge(curve, question["rule"], **question["settings"])
        return {
            "distance": label,
            "ensemble": ensemble,
            "property": question["name"],
            **finding._asdict(),
            "failed": int(rows["failed"].sum()),
            "words": _in_words(finding.verdict, finding.trend),
            "curve": curve,
            "windows": windows(question["settings"]),
            "log": question.get("log", False),
            "sweep": f"{fixed_settings(rows)}; up to {rows['pairs'].max():,} pairs a point",
        }


def _task_overview(table: pd.DataFrame) -> pd.DataFrame:
    table = table.round({"score": 2, "chance": 2})
    by_distance = [rows for _, rows in table.groupby("distance", sort=False)]
    first = by_distance[0]
    if len(by_distance) == 1:
        return first[["distance", "task", "score", "chance", "note"]]
    lines = [[rows["distance"].iloc[0], *rows["score"]] for rows in by_distance]
    return pd.DataFrame(
        [*lines, ["by chance", *first["chance"]]], columns=["distance", *first["task"]]
    )


def properties(full: bool) -> list[Table]:
    """The scorecard's rows, with their windows where they lie at the quick or the full sizes."""
    return [preset(table, full) for table in Source.built_in("scorecard").parse()["property"]]


def _best_time(ensemble: str, parameters: Table, distance: ns.BoundDistance) -> float:
    """The seconds for one pair, descriptors included. A stored result would take none."""
    times = []
    for pair in range(_TIMED_PAIRS):
        g, h = (ns.sample(ensemble, index=2 * pair + side, **parameters) for side in (0, 1))
        started = time.perf_counter()
        try:
            ns.distance(g, h, distance)
        except ns.NoValue:
            continue
        times.append(time.perf_counter() - started)
    return min(times, default=math.nan)


def _write_page(
    path: Path, cells: list[dict[str, Any]], seconds: dict[str, float], timed_on: str
) -> None:
    numbered = [cell | {"number": number} for number, cell in enumerate(cells)]
    columns = {label: [cell for cell in numbered if cell["distance"] == label] for label in seconds}
    write_page(
        path,
        "scorecard.html",
        columns=columns,
        rows=list(zip(*columns.values(), strict=True)),
        costs={label: _milliseconds(cost) for label, cost in seconds.items()},
        timed_on=timed_on,
    )


def _in_words(verdict: str, trend: str) -> str:
    return f"{verdict}, {trend}" if trend else verdict


def _milliseconds(seconds: float) -> str:
    if math.isnan(seconds):
        return "no value"
    two_digits = float(f"{1000 * seconds:.2g}")
    return f"{two_digits:,g}"
