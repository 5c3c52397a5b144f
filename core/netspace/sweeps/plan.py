"""A sweep's arguments, checked and put in order."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from netspace.errors import require
from netspace.keys import key_of
from netspace.notation import spell
from netspace.plugins.options import Option, Range
from netspace.plugins.parts import Ensemble
from netspace.plugins.points import SEED, Point
from netspace.plugins.selection import Distances, select
from netspace.running.evaluator import Evaluator
from netspace.sweeps.designs import FEWEST_PAIRS, Design, choose_design
from netspace.sweeps.grids import grid

_PAIRS = Option("pairs", int, None, Range(1, 10**8), optional=True)
_PRECISION = Option("precision", float, None, Range(0, 1, above=True), optional=True)
_PILOTS_AT_MOST = 100
"""With a precision, the default cap on the pairs is this many times the pilot."""


@dataclass(frozen=True)
class Plan:
    """What a sweep will compute. Making one refuses bad input, and starts no work."""

    points: list[Point]
    evaluator: Evaluator
    seed: int
    design: Design
    pairs: int
    """At each point; with a precision, at most."""
    precision: float | None

    @classmethod
    def of(
        cls,
        ensemble: str | Ensemble,
        parameters: Mapping[str, Any],
        *,
        pairs: int | None = None,
        seed: int = 0,
        distances: Distances = None,
        design: str | None = None,
        precision: float | None = None,
        approximate: bool = False,
        max_nodes: int | None = None,
    ) -> Plan:
        evaluator = Evaluator(select(distances, approximate=approximate), max_nodes)
        points = grid(ensemble, parameters)
        chosen, precision = choose_design(design, points[0].ensemble), _PRECISION.coerce(precision)
        pairs = _PAIRS.coerce(pairs) or chosen.ample_pairs * (_PILOTS_AT_MOST if precision else 1)
        require(
            not precision or pairs >= FEWEST_PAIRS,
            f"a precision needs a pilot, so pairs must be at least {FEWEST_PAIRS}",
        )
        whole = int(chosen.whole_blocks(pairs))
        return cls(points, evaluator, SEED.coerce(seed), chosen, whole, precision)

    @property
    def first_pairs(self) -> int:
        """The pairs that every distance gets: all of them, or the pilot."""
        return min(self.pairs, self.design.ample_pairs) if self.precision else self.pairs

    @property
    def has_axis(self) -> bool:
        """Whether a number varies over the grid, so that the results make curves."""
        first = self.points[0].values
        numbers = [name for name, value in first.items() if type(value) in (int, float)]
        return any(point.values[it] != first[it] for point in self.points for it in numbers)

    @property
    def memory_per_worker(self) -> int:
        return max(self.evaluator.memory_needed(*size_of(point)) for point in self.points)

    def series_key(self, point: Point) -> str:
        return key_of("series", point.key, self.seed, self.design.name)

    @property
    def command(self) -> str:
        """The sweep in brief, for the store's history. It never holds the store's address."""
        words = ["sweep", self.points[0].ensemble.name]
        for name in self.points[0].values:
            values = list(dict.fromkeys(spell(point.values[name]) for point in self.points))
            shown = values if len(values) <= 4 else [values[0], f"…({len(values)})…", values[-1]]
            words.append(f"{name}={','.join(shown)}")
        words += [f"--pairs {self.pairs} --seed {self.seed} --design {self.design.name}"]
        words += [f"--precision {self.precision}"] if self.precision else []
        return " ".join([*words, "-d", ",".join(it.label for it in self.evaluator.measures)])


def size_of(point: Point) -> tuple[float, float]:
    """A sample's expected nodes and edges, or a guess for an ensemble that does not state them."""
    nodes = point.parameters.get("n")
    return point.size or ((nodes, 10 * nodes) if isinstance(nodes, int) else (1000, 10_000))
