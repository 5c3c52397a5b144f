"""Run the checks and gather their verdicts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from netspace.errors import NetspaceError, require, unknown
from netspace.notation import split_options
from netspace.plugins.loading import current_catalog
from netspace.plugins.parts import Ensemble
from netspace.plugins.selection import DistanceLike, select_one
from netspace.testing import distances, ensembles
from netspace.testing.evidence import Broken
from netspace.workers.parcels import Parcel
from netspace.workers.pool import Call, Job, Pool, WorkerDied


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
    catalog = current_catalog()
    if catalog.get("ensemble", name):
        return _verdicts(ensembles.small_point(name, parameters), ensembles.CHECKS, 1)
    if "/" not in name and not catalog.get("distance", split_options(name)[0]):
        parts = [*catalog.all("distance"), *catalog.all("ensemble")]
        raise unknown("distance or ensemble", name, [part.name for part in parts])
    require(not parameters, "write a distance's options after its name, as in quantum:beta=0.5")
    return _distance_verdicts(name, 1)


def _distance_verdicts(distance: DistanceLike, jobs: int) -> list[Verdict]:
    measure = select_one(distance)
    verdicts = _verdicts(measure, distances.CHECKS, jobs)
    if measure.distance.approximation:
        rough = _verdicts(select_one(distance, approximate=True), distances.CHECKS, jobs)
        verdicts += [Verdict(f"approximation: {it.check}", it.evidence) for it in rough]
    return verdicts


def _verdicts(subject: Any, checks: dict[str, Callable[[Any], None]], jobs: int) -> list[Verdict]:
    evidence, parcel = dict.fromkeys(checks, ""), Parcel(subject)

    def run(name: str) -> Job[None]:
        try:
            evidence[name] = yield Call(_evidence, parcel, (checks[name],))
        except WorkerDied:
            evidence[name] = "it killed its worker"

    with Pool(jobs) as pool:
        pool.drive(map(run, checks))
    return [Verdict(*item) for item in evidence.items()]


def _evidence(subject: Any, check: Callable[[Any], None]) -> str:
    try:
        check(subject)
    except (Broken, NetspaceError) as error:
        return str(error)
    return ""


def _insist(verdicts: list[Verdict]) -> None:
    if failures := [f"{it.check}: {it.evidence}" for it in verdicts if it.evidence]:
        raise AssertionError("\n\n".join(failures))
