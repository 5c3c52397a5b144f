"""A study is one figure: some sweeps along a shared axis, with marks, closed forms and overlays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from netspace.api.sweep import SweepPlan
from netspace.common.errors import require, unknown
from netspace.common.output import parameter_columns
from netspace.engine.runner import running
from netspace.plugins.selection import Distances, resolve_distances
from netspace.studies import fields
from netspace.studies.fields import field, listed
from netspace.studies.part import Part, axis_values, read_plan, read_preset
from netspace.studies.sources import Source, StudyLike, figure_numbers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from netspace.plots.style import Target

_KEYS = ["title", "distances", "seed", "axis", "marks", "sweep"]


@dataclass(frozen=True)
class Study:
    """One of the paper's figures, or a TOML file like them. Reading it checks all of it.

    >>> study = ns.Study.read(1, distances="HAM", pairs=10)
    >>> table = study.run(jobs=0)
    >>> float(table["p"][table["mean"].idxmax()])
    0.5
    """

    name: str
    title: str
    axis: str
    marks: list[float]
    parts: list[Part]

    def __repr__(self) -> str:
        return f"<Study {self.name}: {self.title}>"

    @classmethod
    def read(
        cls,
        study: StudyLike,
        *,
        full: bool = False,
        distances: Distances = None,
        pairs: int | None = None,
        seed: int | None = None,
        max_nodes: int | None = None,
    ) -> Study:
        """A figure's number, or a path. `distances`, `pairs` and `seed` override the file's.

        With `full`, each sweep takes the values under its key `full`: the paper's scale.
        """
        source = Source.of(study)
        measures = None if distances is None else resolve_distances(distances)
        with fields.within(source.name if str(study).isdecimal() else str(study)):
            table = source.parse()
            fields.allow_only(table, _KEYS)
            own_seed = field(table, "seed", fields.NUMBER, 0)
            own_distances = field(table, "distances", fields.TEXTS, None)
            settings = {
                "distances": measures or resolve_distances(own_distances),
                "seed": own_seed if seed is None else seed,
                "max_nodes": max_nodes,
            }
            axis, parts = _read_parts(table, source, full, pairs, settings)
            marks = listed(field(table, "marks", fields.NUMBERS, []))
            title = field(table, "title", fields.TEXT, "")
        return cls(source.name + "-full" * full, title, axis, marks, parts)

    @staticmethod
    def figures() -> list[int]:
        """The numbers of the paper's figures, which are built in."""
        return figure_numbers()

    @staticmethod
    def source(study: StudyLike) -> Source:
        """A study's TOML: its `text`, which `copy_to(path)` writes to a new file."""
        return Source.of(study)

    def estimate(
        self, *, db: Any = None, jobs: int | None = None, executor: Any = None
    ) -> pd.DataFrame:
        """For each point, the results `stored` and `missing`, and the `seconds` to come."""
        with running("", db, jobs, executor):
            return pd.concat([part.plan.estimate() for part in self.parts], ignore_index=True)

    def run(
        self,
        *,
        db: Any = None,
        jobs: int | None = None,
        executor: Any = None,
        progress: bool = False,
    ) -> pd.DataFrame:
        """The sweeps' summaries as one table. What `db` has is reused, and the rest is stored."""
        with running("", db, jobs, executor, progress) as runner:
            summaries = [part.run(runner) for part in self.parts]
        first = dict.fromkeys(name for it in summaries for name in parameter_columns(it))
        table = pd.concat(summaries, ignore_index=True)
        return table[list(dict.fromkeys(["ensemble", *first, *table.columns]))]

    def plot(self, table: pd.DataFrame, path: Target = None) -> Figure:
        """Draw the table that `run` gave. `path` may end in .png, .svg or .pdf."""
        from netspace.studies.figure import plot_study

        return plot_study(self, table, path)


def _read_parts(
    table: fields.Table, source: Source, full: bool, pairs: int | None, settings: dict[str, Any]
) -> tuple[str, list[Part]]:
    sweeps = listed(field(table, "sweep", fields.TABLES, []))
    require(sweeps, "it has no [[sweep]]")
    parts: list[Part] = []
    axis = field(table, "axis", fields.TEXT, None)
    for number, written in enumerate(sweeps, 1):
        with fields.within(f"sweep {number}"):
            sweep = read_preset(written, full)
            plan = read_plan(sweep, source.folder, pairs, **settings)
            axis = _axis(plan, axis)
            parts.append(Part.of(sweep, plan, axis))
    _check_drawable(parts, axis)
    return axis, parts


def _axis(plan: SweepPlan, given: str | None) -> str:
    """The parameter that was given, or else the number with the most values."""
    names = list(plan.points[0].values)
    if given is not None and given not in names:
        raise unknown("axis", given, names)
    require(plan.axes, "no number varies: give one a list or a range")
    return given or max(names, key=lambda name: len(axis_values(plan, name)))


def _check_drawable(parts: Sequence[Part], axis: str) -> None:
    """Refuse now what could otherwise be refused only after all the work."""
    from netspace.plots.sweeps import check_curve_count

    curves = {
        (point.ensemble.name, part.plan.design.name, *(point.values | {axis: None}).items())
        for part in parts
        for point in part.plan.points
    }
    check_curve_count(len(curves))
    labels = [overlay.label for part in parts for overlay in part.overlays]
    require(len(set(labels)) == len(labels), "two overlays have the same label")
