"""Run the checks and gather their verdicts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from netspace.common.errors import NetspaceError, require, unknown
from netspace.common.notation import split_options
from netspace.engine.runner import Runner
from netspace.plugins.parts import Ensemble
from netspace.plugins.registry import current_registry
from netspace.plugins.selection import DistanceLike, resolve_distance
from netspace.testing import distances, ensembles
from netspace.testing.evidence import Broken


@dataclass(frozen=True)
class Verdict:
    """The result of one check. A failure's evidence shows the graphs and the values."""

    check: str
    evidence: str = ""

    @property
    def result(self) -> str:
        return "FAILED" if self.evidence else "ok"


def check_distance(distance: DistanceLike) -> None:
    """Raise an `AssertionError` with the evidence unless a distance passes every check."""
    _insist(_distance_verdicts(distance, 0))


def check_ensemble(ensemble: str | Ensemble, /, **parameters: Any) -> None:
    """The same for an ensemble. Small values are found for any parameters that are left out."""
    _insist(_verdicts(ensembles.small_point(ensemble, parameters), ensembles.CHECKS, 0))


def run_checks(name: str, /, **parameters: Any) -> list[Verdict]:
    """The verdicts on a named distance or ensemble, from a worker that it is free to crash."""
    registry = current_registry()
    if registry.get("ensemble", name):
        return _verdicts(ensembles.small_point(name, parameters), ensembles.CHECKS, 1)
    if "/" not in name and not registry.get("distance", split_options(name)[0]):
        parts = [*registry.all("distance"), *registry.all("ensemble")]
        raise unknown("distance or ensemble", name, [part.name for part in parts])
    require(not parameters, "write a distance's options after its name, as in quantum:beta=0.5")
    return _distance_verdicts(name, 1)


def _distance_verdicts(distance: DistanceLike, jobs: int) -> list[Verdict]:
    measure = resolve_distance(distance)
    verdicts = _verdicts(measure, distances.CHECKS, jobs)
    if measure.definition.approximation:
        rough = _verdicts(resolve_distance(distance, approximate=True), distances.CHECKS, jobs)
        verdicts += [Verdict(f"approximation: {it.check}", it.evidence) for it in rough]
    return verdicts


def _verdicts(subject: Any, checks: dict[str, Callable[[Any], None]], jobs: int) -> list[Verdict]:
    with Runner(jobs=jobs) as runner:
        found = runner.map(partial(_evidence, subject), checks.values())
    return [
        Verdict(name, "it killed its worker" if evidence is None else evidence)
        for name, evidence in zip(checks, found, strict=True)
    ]


def _evidence(subject: Any, check: Callable[[Any], None]) -> str:
    try:
        check(subject)
    except (Broken, NetspaceError) as error:
        return str(error)
    return ""


def _insist(verdicts: list[Verdict]) -> None:
    if failures := [f"{it.check}: {it.evidence}" for it in verdicts if it.evidence]:
        raise AssertionError("\n\n".join(failures))
