"""The rows of the scorecard, as the package's data describes them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import pandas as pd

from netspace.plugins.points import Point
from netspace.studies.curves import Curve
from netspace.studies.fields import preset
from netspace.studies.rules import Finding, judge
from netspace.studies.sources import Source


@dataclass(frozen=True)
class Property:
    """A question about the curve of one ensemble in one of the figures."""

    name: str
    figure: int
    ensemble: str
    rule: str
    settings: dict[str, Any]
    log: bool = False
    """Whether the curve is best drawn on a logarithmic axis."""

    def judge(self, curve: Curve) -> Finding:
        return judge(curve, self.rule, **self.settings)


@dataclass(frozen=True)
class Cell:
    """What one distance shows of one property, with the rows of the summary behind it."""

    distance: str
    asked: Property
    summary: pd.DataFrame
    curve: Curve
    finding: Finding

    @property
    def row(self) -> dict[str, Any]:
        return {
            "distance": self.distance,
            "ensemble": self.asked.ensemble,
            "property": self.asked.name,
            "verdict": self.finding.verdict,
            "trend": self.finding.trend,
            "evidence": self.finding.evidence,
            "failed": int(self.summary["failed"].sum()),
        }


def properties(full: bool) -> list[Property]:
    """The properties, with their landmarks where they lie at the quick or the full sizes."""
    return [Property(**preset(it, full)) for it in _data()["property"]]


def timing_point(full: bool) -> Point:
    """Where the cost of a pair is measured."""
    parameters = preset(_data()["cost"], full)
    return Point.of(parameters.pop("ensemble"), parameters)


def _data() -> dict[str, Any]:
    return Source.built_in("scorecard").parse()
