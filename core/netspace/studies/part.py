"""One `[[sweep]]` of a study: its plan, and what is drawn beside its curves."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netspace.api.sweep import SweepPlan
from netspace.common.errors import require
from netspace.engine.runner import Runner
from netspace.graph.graph import Graph
from netspace.plugins.points import find_ensemble
from netspace.plugins.selection import resolve_distance
from netspace.studies import fields
from netspace.studies.fields import Table, field, listed
from netspace.studies.formulas import formula_value
from netspace.studies.overlays import Overlay

CLOSED_FORM = "closed_form"


def read_preset(table: Table, full: bool) -> Table:
    """A `[[sweep]]` at one scale. The keys of the other are checked too, before they are needed."""
    ensemble = find_ensemble(field(table, "ensemble", fields.TEXT))
    keys = [*ensemble.options, "pairs", "design", "closed_forms", "overlay"]
    fields.allow_only(table, [*keys, "ensemble", "full"])
    with fields.within("under full"):
        fields.allow_only(field(table, "full", fields.TABLE, {}), keys)
    return fields.preset(table, full)


def read_plan(table: Table, folder: Path, pairs: int | None, **settings: Any) -> SweepPlan:
    """The plan of a `[[sweep]]`. `pairs`, if given, takes the place of its own."""
    ensemble = find_ensemble(table["ensemble"])
    parameters = {
        name: folder / field(table, name, fields.TEXT)
        if option.type is Graph
        else field(table, name, fields.VALUES)
        for name, option in ensemble.options.items()
        if name in table
    }
    own_pairs = field(table, "pairs", fields.NUMBER, None)
    design = field(table, "design", fields.TEXT, None)
    pairs = own_pairs if pairs is None else pairs
    return SweepPlan(ensemble, pairs=pairs, design=design, **settings, **parameters)


def axis_values(plan: SweepPlan, name: str) -> set[float]:
    """The numbers that a parameter takes in a plan."""
    values = (point.values.get(name) for point in plan.points)
    return {it for it in values if isinstance(it, int | float) and not isinstance(it, bool)}


@dataclass(frozen=True)
class Part:
    """A plan, with its overlays and each closed form's value at each of its points."""

    plan: SweepPlan
    closed_forms: Mapping[str, list[float]]
    overlays: list[Overlay]

    @classmethod
    def of(cls, table: Table, plan: SweepPlan, axis: str) -> Part:
        along = len(axis_values(plan, axis))
        require(along > 1, f"{axis} is the figure's axis, so it needs a list or a range of numbers")
        with fields.within("overlay"):
            tables = listed(field(table, "overlay", fields.TABLES, []))
            require(not tables or along == len(plan.points), f"only {axis} may vary in its sweep")
            overlays = [Overlay.of(it, plan.points[0], axis) for it in tables]
        formulas = field(table, "closed_forms", fields.TABLE, {})
        with fields.within("closed_forms"):
            closed_forms = {
                resolve_distance(name).label: [
                    formula_value(field(formulas, name, fields.TEXT), point.values)
                    for point in plan.points
                ]
                for name in formulas
            }
        return cls(plan, closed_forms, overlays)

    def run(self, runner: Runner) -> pd.DataFrame:
        """The sweep's summary, with a column for the closed forms and one for each overlay."""
        plan = self.plan
        summary = plan.run()
        labels = [measure.label for measure in plan.distances]
        if set(labels) & set(self.closed_forms):
            unknown = [np.nan] * len(plan.points)
            values = [self.closed_forms.get(label, unknown) for label in labels]
            summary[CLOSED_FORM] = np.ravel(values, order="F")
        for overlay in self.overlays:
            measured = overlay.measure(plan.points, plan.seed, runner)
            summary[overlay.column] = measured.repeat(len(labels))
        return summary
