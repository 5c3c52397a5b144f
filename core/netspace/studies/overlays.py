"""A statistic of the sampled graphs, drawn behind the distances to show where structure changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from netspace.common.arrays import Floats
from netspace.common.errors import Failed, one_line, unknown
from netspace.engine.runner import Runner
from netspace.plugins.points import Point
from netspace.studies import fields
from netspace.studies.fields import Table, field

_SAMPLES = 50
_STATISTICS: dict[str, Callable[[Any], float]] = {
    "path-length": lambda graph: graph.average_path_length(),
    "clustering": lambda graph: graph.transitivity_avglocal_undirected(mode="zero"),
}


@dataclass(frozen=True)
class Overlay:
    """The mean of a statistic at each point, over its mean at a reference point."""

    label: str
    statistic: str
    reference: Point

    @classmethod
    def of(cls, table: Table, point: Point, axis: str) -> "Overlay":
        """From an `[[overlay]]` table, for a sweep through `point` along `axis`."""
        fields.allow_only(table, ["label", "statistic", "relative_to"])
        statistic = field(table, "statistic", fields.TEXT)
        if statistic not in _STATISTICS:
            raise unknown("statistic", statistic, _STATISTICS)
        moved = point.parameters | {axis: field(table, "relative_to", fields.NUMBER)}
        label = field(table, "label", fields.TEXT, statistic)
        return cls(label, statistic, Point.of(point.ensemble, moved))

    @property
    def column(self) -> str:
        return f"overlay {self.label}"

    def measure(self, points: Sequence[Point], seed: int, runner: Runner) -> Floats:
        """The overlay's value at each point, or NaN where it has none."""
        average = partial(_mean, statistic=self.statistic, seed=seed)
        means = runner.map(average, [self.reference, *points])
        if None in means:
            raise Failed(f"the overlay {self.label} killed its worker")
        return np.asarray(np.array(means[1:]) / (means[0] or np.nan))


def _mean(point: Point, statistic: str, seed: int) -> float:
    try:
        graphs = (point.sample(seed, index).as_undirected() for index in range(_SAMPLES))
        return float(np.mean([_STATISTICS[statistic](it.to_igraph()) for it in graphs]))
    except Exception as error:
        raise Failed(f"{statistic} could not be measured at {point}: {one_line(error)}") from None
