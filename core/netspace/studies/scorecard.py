"""The paper's Table III, computed for any distance."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from netspace.common.output import check_output, replacing
from netspace.engine.runner import running
from netspace.plugins.binding import BoundDistance
from netspace.plugins.selection import Distances, resolve_distances
from netspace.studies.cost import seconds_per_pair
from netspace.studies.curves import Curve
from netspace.studies.page import milliseconds, render_page
from netspace.studies.properties import Cell, properties, timing_point
from netspace.studies.rules import in_words
from netspace.studies.study import Study

PAGE_FORMATS = (".html", ".htm")


def scorecard(
    distances: Distances = None,
    *,
    full: bool = False,
    pairs: int | None = None,
    seed: int = 0,
    db: Any = None,
    html: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    executor: Any = None,
    max_nodes: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Which of 15 properties of the paper's ensembles each distance shows, and what a pair costs.

    There is a row for each distance and property, whose `verdict` is yes, weak, no or not enough
    data, beside its `evidence`. The sweeps are those of `Study.read(1)` to `Study.read(6)`, so a
    `db` serves both. `full` is the paper's scale. `html` is a page to write, with every curve.
    """
    card = Scorecard.of(distances, full=full, pairs=pairs, seed=seed, max_nodes=max_nodes)
    return card.run(db=db, html=html, jobs=jobs, executor=executor, progress=progress)


@dataclass(frozen=True)
class Scorecard:
    """What a scorecard will compute. Making one refuses bad input, and starts no work."""

    measures: list[BoundDistance]
    studies: dict[int, Study]
    full: bool

    def __repr__(self) -> str:
        return f"<Scorecard of {', '.join(measure.label for measure in self.measures)}>"

    @classmethod
    def of(
        cls, distances: Distances, *, full: bool, max_nodes: int | None, **settings: Any
    ) -> Scorecard:
        measures = resolve_distances(distances, max_nodes=max_nodes)
        studies = {
            figure: Study.read(figure, full=full, distances=measures, **settings)
            for figure in sorted({it.figure for it in properties(full)})
        }
        return cls(measures, {k: _sweeps_only(it) for k, it in studies.items()}, full)

    def estimate(self) -> pd.DataFrame:
        """For each point, the results `stored` and `missing`, and the `seconds` to come."""
        return pd.concat([study.estimate() for study in self.studies.values()])

    @staticmethod
    def overview(table: pd.DataFrame) -> pd.DataFrame:
        """A row for each property and a column for each distance; a lone one has its evidence."""
        by_distance = [rows for _, rows in table.groupby("distance", sort=False)]
        first = by_distance[0]
        columns = [
            ["ensemble", *first["ensemble"], ""],
            ["property", *first["property"], "Milliseconds a pair"],
        ]
        for rows in by_distance:
            verdicts = map(in_words, rows["verdict"], rows["trend"])
            cost = milliseconds(rows["seconds_per_pair"].iloc[0])
            columns.append([rows["distance"].iloc[0], *verdicts, cost])
        if len(by_distance) == 1:
            columns.append(["evidence", *first["evidence"], f"on {table.attrs['timed_on']}"])
        names, *lines = zip(*columns, strict=True)
        return pd.DataFrame(lines, columns=list(names))

    def run(
        self,
        *,
        html: str | os.PathLike[str] | None = None,
        db: Any = None,
        jobs: int | None = None,
        executor: Any = None,
        progress: bool = False,
    ) -> pd.DataFrame:
        if html is not None:
            check_output(Path(html), PAGE_FORMATS)
        point = timing_point(self.full)
        with running("", db, jobs, executor, progress) as runner:
            cells = self._cells()
            seconds = seconds_per_pair(self.measures, point, runner)
        if html is not None:
            with replacing(Path(html)) as draft:
                draft.write_text(render_page(cells, seconds, str(point)), encoding="utf-8")
        table = pd.DataFrame([cell.row for cell in cells])
        table["seconds_per_pair"] = table["distance"].map(seconds)
        table.attrs["timed_on"] = str(point)
        return table

    def _cells(self) -> list[Cell]:
        summaries = {figure: study.run() for figure, study in self.studies.items()}
        asked, cells = properties(self.full), []
        for label in (measure.label for measure in self.measures):
            for it in asked:
                rows = summaries[it.figure]
                rows = rows[(rows["ensemble"] == it.ensemble) & (rows["distance"] == label)]
                curve = Curve.of(rows, self.studies[it.figure].axis)
                cells.append(Cell(label, it, rows, curve, it.judge(curve)))
        return cells


def _sweeps_only(study: Study) -> Study:
    """No rule reads an overlay, and measuring one takes time."""
    return replace(study, parts=[replace(part, overlays=[]) for part in study.parts])
